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
from minimum_systems import unmet_need_here

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")

_PINS_FILE = ROOT / "packaging" / "pinned.txt"
_PINNED_PYTHON = (3, 11)
"""The Python that the pinned versions were chosen for."""
_RECEIPT_FILE = VENV / "installed.txt"
"""Lists what is installed: the checkout's fingerprint at the time, and the names of the extras."""
_UNFINISHED_MARKER = VENV / "unfinished"
"""Exists from the start of an installation until it succeeds."""
_INTERRUPTED_STATUS = 130


def prepare(*extras: str, window: bool = True) -> None:
    """Makes `.venv` hold MissLens and the pinned versions of its dependencies, and those of `extras`.

    With `window`, it also provides the system libraries that Qt needs.
    """
    try:
        _set_up(extras, window=window)
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to finish setting up.", file=sys.stderr)
        sys.exit(_INTERRUPTED_STATUS)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{VENV} could not be set up: {error}")


def run(program: str, *arguments: str, cwd: Path | None = None) -> int:
    """Runs one of the environment's programs and returns its exit status."""
    # An editable install is found through a .pth file. In an iCloud folder that is marked hidden, and Python skips it.
    import_path = [str(ROOT / "desktop_app"), os.environ.get("PYTHONPATH")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, import_path))}
    process = subprocess.Popen([str(PROGRAMS / program), *arguments], cwd=cwd, env=environment)
    try:
        return process.wait()
    except KeyboardInterrupt:
        # Ctrl+C reached the program too. It may be saving, so it is waited for and not killed.
        process.wait()
        sys.exit(_INTERRUPTED_STATUS)


def _set_up(extras: tuple[str, ...], *, window: bool) -> None:
    unmet_need = unmet_need_here()
    if unmet_need:
        sys.exit(f"MissLens needs {unmet_need}")

    wanted = {_fingerprint(), *extras}
    installed = _read_receipt()
    is_up_to_date = wanted <= installed
    needs_new_venv = not is_up_to_date and not _venv_is_usable()

    _provide_system_packages(window=window, needs_new_venv=needs_new_venv)
    if is_up_to_date:
        return

    print("Setting up .venv; this takes a minute or two, once.", file=sys.stderr)
    if needs_new_venv:
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
        installed = set()
    if not installed:
        # A receipt that is still true is kept, so that the app can start even if an extra fails to install.
        _RECEIPT_FILE.unlink(missing_ok=True)
    _install_with_pip(extras)
    _RECEIPT_FILE.write_text("\n".join(sorted(wanted | installed)))


def _provide_system_packages(*, window: bool, needs_new_venv: bool) -> None:
    # Debian keeps the part of Python that puts pip into an environment in a package of its own.
    pip_package = f"python3.{sys.version_info.minor}-venv"
    lacks_pip = needs_new_venv and find_spec("ensurepip") is None
    packages = []
    if window:
        packages.extend(debian_packages.QT_PACKAGES)
    if lacks_pip:
        packages.append(pip_package)

    are_provided = debian_packages.provide(*packages)
    if lacks_pip and not are_provided:
        sys.exit(f"This Python cannot make an environment. On Debian or Ubuntu, install {pip_package}.")


def _fingerprint() -> str:
    """A digest that changes with the dependencies, the checkout's location and the version of Python."""
    dependencies = _PINS_FILE.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    location_and_python = os.fsencode(f"{ROOT} {sys.version_info[:2]}")
    return hashlib.sha256(dependencies + location_and_python).hexdigest()


def _read_receipt() -> set[str]:
    """The fingerprint and the installed extras, or nothing if they no longer describe the environment."""
    if not _RECEIPT_FILE.exists():
        return set()
    if not all(shutil.which(program, path=PROGRAMS) for program in ("python", "misslens")):
        return set()
    entries = set(_RECEIPT_FILE.read_text().split())
    if _fingerprint() not in entries:
        return set()
    return entries


def _venv_is_usable() -> bool:
    """Its programs hold the path where it was made: after a move they fail, and in a copy they run the original."""
    command = [str(PROGRAMS / "pip"), "--version"]
    utf8_environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    try:
        output = subprocess.check_output(command, stderr=subprocess.DEVNULL, env=utf8_environment)
    except (OSError, subprocess.CalledProcessError):
        return False
    version_line = output.decode(errors="replace")
    return os.path.normcase(f" from {VENV}") in os.path.normcase(version_line)


def _install_with_pip(extras: tuple[str, ...]) -> None:
    # pip would read brackets in the checkout's path as extras, so the path is relative.
    requirement = f".[{','.join(extras)}]" if extras else "."
    pip_install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"]
    # PySpark is published only as source, though it has nothing to compile.
    pip_install += ["--no-binary=pyspark", "-e", requirement]
    if "test" in extras:
        # The tests compile what they import, which is a small part of what is installed.
        pip_install.append("--no-compile")
    if _UNFINISHED_MARKER.exists():
        # pip can take a half-written package for an installed one.
        pip_install.append("--ignore-installed")

    _UNFINISHED_MARKER.touch()
    exit_status = run("python", *pip_install, "--constraint", str(_PINS_FILE), cwd=ROOT)
    if exit_status != 0 and sys.version_info[:2] > _PINNED_PYTHON:
        print("The pinned versions did not install on this Python; trying the newest that do.", file=sys.stderr)
        exit_status = run("python", *pip_install, cwd=ROOT)
    if exit_status != 0:
        sys.exit("The dependencies could not be installed; pip's message is above. Run the same command to try again.")
    _UNFINISHED_MARKER.unlink()
