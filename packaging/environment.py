"""Sets up what `start.py` and `check.py` need, with nothing but Python itself."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PINS = ROOT / "packaging" / "pinned.txt"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")

# Debian's names for what Qt loads and PySide6 does not bring.
QT_PACKAGES = """
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4
    libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-render0 libxcb-shape0 libxcb-shm0
    libxcb-sync1 libxcb-util1 libxcb-xfixes0 libxcb-xkb1 libxcb1 libxkbcommon-x11-0 libxkbcommon0
"""


def prepare(extra: str = "") -> None:
    """Make `.venv` hold MissLens and the pinned versions of its dependencies, and those of `extra`."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python would run first
        sys.exit(f"MissLens needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    _install_qt_libraries()
    wanted = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{extra or 'app'}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up .venv; this takes a minute or two, once.", file=sys.stderr)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(VENV, with_pip=True)
    project = f"{ROOT}[{extra}]" if extra else str(ROOT)
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", str(PINS), "-e", project]
    if run("python", *install):
        sys.exit("The dependencies could not be installed; pip's message is above.")
    stamp.write_text(wanted)


def run(program: str, *arguments: str, cwd: Path | None = None) -> int:
    """Run one of the environment's programs and give its exit status."""
    return subprocess.call([str(PROGRAMS / program), *arguments], cwd=cwd)


def _install_qt_libraries() -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.run(["dpkg-query", "-W", "-f", fields], capture_output=True, text=True, check=False).stdout
    # A renamed package, such as libglib2.0-0t64, provides its old name.
    present = {
        word.rstrip(",") for line in listing.splitlines() if line.startswith("installed ") for word in line.split()
    }
    missing = [name for name in QT_PACKAGES.split() if name not in present]
    if not missing:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root:
        print(f"Qt needs system libraries that are missing:\n  sudo {' '.join(install)}", file=sys.stderr)
        if not (sys.stdin.isatty() and input("Run this now? [y/N] ").strip().lower().startswith("y")):
            return
    quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    subprocess.call([*as_root, "apt-get", "update", "-qq"], stdout=sys.stderr, env=quiet)
    if subprocess.call([*as_root, *install, "-qq"], stdout=sys.stderr, env=quiet):
        print("The system libraries could not be installed; the window may not open.", file=sys.stderr)
