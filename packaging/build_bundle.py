"""Set up MissLens if need be, then build dist/MissLens, which needs no Python. Arguments go to PyInstaller."""

import sys

import debian_packages
from environment import ROOT, prepare, run

if __name__ == "__main__":
    if "[" in str(ROOT):
        sys.exit("PyInstaller leaves out Qt's plug-ins when the path holds a square bracket. Move the checkout.")
    prepare("bundle")
    # PyInstaller reads libraries with objdump, and Debian's own Python comes without its shared library.
    shared_python = [f"libpython3.{sys.version_info.minor}"] if sys.base_prefix == "/usr" else []
    debian_packages.provide("binutils", *shared_python)
    options = ["--noconfirm", "--clean", "--log-level=WARN", *sys.argv[1:]]
    sys.exit(run("pyinstaller", *options, "packaging/bundle/misslens.spec", cwd=ROOT))
