"""Installs the system packages that Debian or Ubuntu lacks: at once for root, and after asking for anyone else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# What Qt loads and PySide6 does not bring.
QT_PACKAGES = (
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-render0",
    "libxcb-shape0",
    "libxcb-shm0",
    "libxcb-sync1",
    "libxcb-util1",
    "libxcb-xfixes0",
    "libxcb-xkb1",
    "libxcb1",
    "libxkbcommon-x11-0",
    "libxkbcommon0",
)
_INSTALL = ("apt-get", "install", "-y", "--no-install-recommends")
_POSTGRES_FOLDER = Path("/usr/lib/postgresql")
_CLUSTER_SETTINGS = "/etc/postgresql-common/createcluster.conf"


def provide(*packages: str) -> bool:
    """Installs those that are missing, and says whether all are installed now.

    The answer is False if no package is named, and on a system without apt.
    """
    if not packages or not _has_apt():
        return False
    missing = sorted(set(packages) - _installed_packages())
    if not missing:
        return True
    if not _may_install(*missing):
        return False
    _update_package_lists()
    return _install(*missing)


def provide_postgres() -> bool:
    """Installs PostgreSQL's server, without the database that Debian would create and start as a service."""
    if any(_POSTGRES_FOLDER.glob("*/bin/initdb")):
        return True
    if not _has_apt() or not _may_install("postgresql"):
        return False
    _update_package_lists()
    # This brings the setting that is read when the server is installed.
    if not _install("postgresql-common"):
        return False
    query = ["pg_conftool", "--boolean", "--short", _CLUSTER_SETTINGS, "show", "create_main_cluster"]
    if subprocess.run(query, capture_output=True, text=True, check=False).stdout.strip() == "off":
        return _install("postgresql")
    if _run_as_root("pg_conftool", _CLUSTER_SETTINGS, "set", "create_main_cluster", "false") != 0:
        return False
    try:
        return _install("postgresql")
    finally:
        _run_as_root("pg_conftool", _CLUSTER_SETTINGS, "remove", "create_main_cluster")


def installs_unasked() -> bool:
    return _has_apt() and _is_root()


def _has_apt() -> bool:
    return all(shutil.which(program) for program in ("apt-get", "dpkg-query"))


def _is_root() -> bool:
    return os.geteuid() == 0


def _may_install(*packages: str) -> bool:
    """Nothing is run with sudo before this has said yes."""
    names = " ".join(packages)
    if _is_root():
        print(f"Installing system packages: {names}", file=sys.stderr)
        return True
    print(f"System packages are missing. To install them:\n  sudo {' '.join(_INSTALL)} {names}", file=sys.stderr)
    return shutil.which("sudo") is not None and _user_agrees()


def _update_package_lists() -> None:
    """A failure is ignored: one unreachable source fails it, though the others may be enough."""
    _run_as_root("apt-get", "update", "-qq")


def _install(*packages: str) -> bool:
    if _run_as_root(*_INSTALL, "-qq", *packages) != 0:
        print("The system packages could not be installed; apt's message is above.", file=sys.stderr)
        return False
    return True


def _run_as_root(*command: str) -> int:
    """Runs it quietly and without questions, and returns its exit status."""
    sudo = [] if _is_root() else ["sudo"]
    # Set after sudo, which clears the environment. A package's question would wait unseen.
    unattended = ["env", "DEBIAN_FRONTEND=noninteractive"]
    return subprocess.call([*sudo, *unattended, *command], stdout=subprocess.DEVNULL)


def _installed_packages() -> set[str]:
    # A renamed package, such as libglib2.0-0t64, provides its old name.
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package} ${Provides}\n"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    names = set()
    for line in listing.splitlines():
        if line.startswith("installed "):
            names.update(name.rstrip(",") for name in line.split())
    return names


def _user_agrees() -> bool:
    if not sys.stdin.isatty():
        return False
    print("Run this now? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline().strip().lower()
    return answer.startswith("y")
