"""Sets up the checkout's `.venv` with nothing but Python itself.

An old Python must get as far as the version check, so this file keeps to the syntax of 3.6.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"MissLens needs Python 3.11 or later; this is {sys.version.split()[0]}.")

import debian_packages

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
_PINS = ROOT / "packaging" / "pinned.txt"
_PINNED_PYTHON = (3, 11)
_INSTALLED = VENV / "installed.txt"
_UNFINISHED = VENV / "unfinished"


def prepare(*extras: str, window: bool = True) -> None:
    """Make `.venv` hold MissLens and the pinned versions of its dependencies, and those of `extras`."""
    try:
        wanted, installed = {_fingerprint(), *extras}, _installed()
        ready = wanted <= installed
        must_create = not ready and not _is_usable()
        # Debian keeps the part of Python that puts pip into an environment in a package of its own.
        pip_package = f"python3.{sys.version_info.minor}-venv"
        lacks_pip = must_create and find_spec("ensurepip") is None
        needed = [*(debian_packages.QT if window else ()), *([pip_package] if lacks_pip else ())]
        if not debian_packages.provide(*needed) and lacks_pip:
            sys.exit(f"This Python cannot make an environment. On Debian or Ubuntu, install {pip_package}.")
        if not ready:
            print("Setting up .venv; this takes a minute or two, once.", file=sys.stderr)
            if must_create:
                venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
                installed = set()
            if not installed:
                _INSTALLED.unlink(missing_ok=True)
            _install(extras)
            _INSTALLED.write_text("\n".join(sorted(wanted | installed)))
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to finish setting up.", file=sys.stderr)
        sys.exit(130)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{VENV} could not be set up: {error}")


def run(program: str, *arguments: str, cwd: Path | None = None) -> int:
    """Run one of the environment's programs and give its exit status."""
    child = subprocess.Popen([str(PROGRAMS / program), *arguments], cwd=cwd)
    try:
        return child.wait()
    except KeyboardInterrupt:
        # Ctrl+C reached the program too. It may be saving, so it is waited for and not killed.
        child.wait()
        sys.exit(130)


def _fingerprint() -> str:
    place = os.fsencode(f"{ROOT} {sys.version_info[:2]}")
    return hashlib.sha256(_PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + place).hexdigest()


def _installed() -> set[str]:
    """The fingerprint and the extras, if they still describe the environment."""
    if not (_INSTALLED.exists() and all(shutil.which(name, path=PROGRAMS) for name in ("python", "misslens"))):
        return set()
    words = set(_INSTALLED.read_text().split())
    return words if _fingerprint() in words else set()


def _is_usable() -> bool:
    """Its programs hold the path where it was made: after a move they fail, and in a copy they run the original."""
    pip, as_utf8 = [str(PROGRAMS / "pip"), "--version"], {**os.environ, "PYTHONIOENCODING": "utf-8"}
    try:
        answer = subprocess.check_output(pip, stderr=subprocess.DEVNULL, env=as_utf8).decode(errors="replace")
    except (OSError, subprocess.CalledProcessError):
        return False
    return os.path.normcase(f" from {VENV}") in os.path.normcase(answer)


def _install(extras: tuple[str, ...]) -> None:
    # pip would read brackets in the checkout's path as extras, so the path is relative.
    project = f".[{','.join(extras)}]" if extras else "."
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:", "-e", project]
    if _UNFINISHED.exists():
        # pip can take a half-written package for an installed one.
        install.append("--ignore-installed")
    _UNFINISHED.touch()
    failed = run("python", *install, "--constraint", str(_PINS), cwd=ROOT)
    if failed and sys.version_info[:2] > _PINNED_PYTHON:
        print("The pinned versions did not install on this Python; trying the newest that do.", file=sys.stderr)
        failed = run("python", *install, cwd=ROOT)
    if failed:
        sys.exit("The dependencies could not be installed; pip's message is above. Run the same command to try again.")
    _UNFINISHED.unlink()
