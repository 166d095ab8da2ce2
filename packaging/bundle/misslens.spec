# PyInstaller's recipe for the self-contained folder. After a change, run packaging/smoke_test.py.

import re
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PySide6.QtGui import QImage

from misslens import __version__

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
ICON = ROOT / "resources" / "icon.svg"

# What the dependencies import if they find it, and MissLens never calls for.
UNUSED_MODULES = [
    *("IPython", "hypothesis", "mypy", "openpyxl", "polars", "pyarrow", "pygments", "pytest", "rich", "sklearn"),
    *("setuptools", "pkg_resources", "tkinter", "tqdm", "readline", "curses", "ssl"),
    *("matplotlib.pyplot", "matplotlib.backends.qt_compat", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("PIL._avif", "PIL._webp", "PIL._imagingcms", "PIL._imagingft", "PIL._imagingtk"),
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtUiTools"),
]
UNUSED_FILES = re.compile(
    r"""
    PySide6/(Qt/)?translations/
    | /plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations|wayland-graphics-[^/]*)/
    | /plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|minimalegl|vkkhrdisplay|vnc|direct2d)\.
    | /plugins/imageformats/(?!(lib)?q(svg|jpeg|ico)\.)
    | (lib)?q(gtk3|tvirtualkeyboardplugin)\.
    | opengl32sw\.dll
    | mpl-data/(sample_data|images|fonts/(afm|pdfcorefonts))/
    """,
    re.VERBOSE,
)


def used(entries):
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]


def without_orphans(binaries):
    """Drops the libraries that only the unused plug-ins needed, which for one of them is all of GTK."""

    def is_library(entry):
        return entry[2] == "BINARY" and Path(entry[0]).parent.as_posix() in (".", "PySide6/Qt/lib")

    libraries = {Path(entry[0]).name: entry for entry in binaries if is_library(entry)}
    kept = [entry for entry in binaries if not is_library(entry)]
    kept += [libraries.pop(name) for name in list(libraries) if name.startswith("libpython")]
    for _, source, _ in kept:
        kept += [libraries.pop(name) for name, _ in get_imports(source) if name in libraries]
    return kept


analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT / "desktop_app")],
    datas=[(str(ROOT / "resources"), "misslens/_resources")],
    # Imported by computed names: by pyqtgraph, and by zoneinfo where the system has no time zones.
    hiddenimports=["PySide6.QtOpenGL", "tzdata"],
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["svg", "agg"]}},
)
binaries, datas = used(analysis.binaries), used(analysis.datas)
if sys.platform == "linux":
    binaries = without_orphans(binaries)
    names = {Path(name).name for name, _, _ in binaries}
    datas = [entry for entry in datas if entry[2] != "SYMLINK" or Path(entry[1]).name in names]
    picture = None
else:
    # PyInstaller makes the platform's icon from a PNG, but not from an SVG.
    picture = str(Path(workpath) / "icon.png")
    QImage(str(ICON)).save(picture)

modules = PYZ(analysis.pure)
# Windows fixes in the program whether it has a console: the commands need one, and the window should open none.
consoles = {"misslens": sys.platform != "darwin"} | ({"misslens-window": False} if sys.platform == "win32" else {})
programs = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=picture, upx=False)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, binaries, datas, name="MissLens", upx=False)

if sys.platform == "darwin":
    BUNDLE(folder, name="MissLens.app", icon=picture, version=__version__)
elif sys.platform == "linux":
    shutil.copytree(HERE / "linux", folder.name, dirs_exist_ok=True)
    shutil.copy(ICON, Path(folder.name) / "desktop" / "misslens.svg")
    # Only these have symbols worth removing, and strip can corrupt the libraries that wheels bring along.
    for pattern in ("libpython*", "python3*/lib-dynload/*.so", "typst/*.so", "kiwisolver/*.so"):
        for library in (Path(folder.name) / "_internal").glob(pattern):
            subprocess.run(["strip", "--strip-unneeded", library], check=True)
