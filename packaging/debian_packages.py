"""Installs what Debian or Ubuntu lacks: at once for root, and after asking for anyone else."""

import os
import shutil
import subprocess
import sys

# What Qt loads and PySide6 does not bring.
QT = (
    *("fonts-dejavu-core", "libdbus-1-3", "libegl1", "libfontconfig1", "libgl1", "libglib2.0-0", "libx11-xcb1"),
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1", "libxcb-randr0", "libxcb-render-util0"),
    *("libxcb-render0", "libxcb-shape0", "libxcb-shm0", "libxcb-sync1", "libxcb-util1", "libxcb-xfixes0"),
    *("libxcb-xkb1", "libxcb1", "libxkbcommon-x11-0", "libxkbcommon0"),
)


def provide(*packages: str) -> bool:
    """Whether they are all installed now. False on any other system."""
    if not (packages and shutil.which("apt-get") and shutil.which("dpkg-query")):
        return False
    missing = sorted(set(packages) - _present())
    if not missing:
        return True
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root:
        print(f"System packages are missing. To install them:\n  sudo {' '.join(install)}", file=sys.stderr)
        if not (shutil.which("sudo") and _agrees()):
            return False
    else:
        print(f"Installing system packages: {' '.join(missing)}", file=sys.stderr)
    unattended = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    # One unreachable source fails the update, though the others may be enough.
    subprocess.call([*as_root, "apt-get", "update", "-qq"], stdout=subprocess.DEVNULL, env=unattended)
    if subprocess.call([*as_root, *install, "-qq"], stdout=subprocess.DEVNULL, env=unattended):
        print("The system packages could not be installed; apt's message is above.", file=sys.stderr)
        return False
    return True


def _present() -> set[str]:
    # A renamed package, such as libglib2.0-0t64, provides its old name.
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return {word.rstrip(",") for line in lines if line.startswith("installed ") for word in line.split()}


def _agrees() -> bool:
    if not sys.stdin.isatty():
        return False
    print("Run this now? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower().startswith("y")
