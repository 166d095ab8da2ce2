# PyInstaller's recipe for the self-contained folder. After a change, run packaging/smoke_test.py.
# PyInstaller defines SPECPATH, workpath, Analysis, PYZ, EXE, COLLECT and BUNDLE before it runs this file.

import re
import shutil
import subprocess
import sys
from pathlib import Path
from runpy import run_path
from typing import NamedTuple

from PyInstaller.depend.bindepend import get_imports
from PySide6.QtGui import QImage

from misslens import __version__

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
ICON = ROOT / "resources" / "icon.svg"

# What the dependencies import if they find it, and the extras for databases and Spark, which the bundle leaves out.
UNUSED_MODULES = [
    "IPython",
    "hypothesis",
    "ibis",
    "mypy",
    "openpyxl",
    "polars",
    "psycopg",
    "pyarrow",
    "pyspark",
    "pygments",
    "pytest",
    "rich",
    "sklearn",
    "setuptools",
    "pkg_resources",
    "tkinter",
    "tqdm",
    "readline",
    "curses",
    "ssl",
    "matplotlib.pyplot",
    "matplotlib.backends.qt_compat",
    "pyqtgraph.examples",
    "pyqtgraph.opengl",
    "PIL._avif",
    "PIL._imagingcms",
    "PIL._imagingft",
    "PIL._imagingtk",
    "PySide6.QtDBus",
    "PySide6.QtNetwork",
    "PySide6.QtUiTools",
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
LIBRARY_FOLDERS = (".", "PySide6/Qt/lib")
# Only these have symbols worth removing, and strip can corrupt the libraries that wheels bring along.
LIBRARIES_TO_STRIP = ("libpython*", "python3*/lib-dynload/*.so", "typst/*.so", "kiwisolver/*.so")

PROJECT_TYPE = "org.misslens.project"
MACOS_PROPERTIES = {
    "LSMinimumSystemVersion": "14.0",
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": PROJECT_TYPE,
            "UTTypeDescription": "MissLens project",
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {"public.filename-extension": ["misslens"]},
        }
    ],
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "MissLens project",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [PROJECT_TYPE],
        },
        # Data can be dropped on the icon, and still opens in its usual program.
        {
            "CFBundleTypeName": "Data",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "LSItemContentTypes": ["public.data", "public.folder"],
        },
    ],
}


class Entry(NamedTuple):
    """A file in one of PyInstaller's tables of contents."""

    destination: str
    source: str
    kind: str

    @property
    def name(self):
        return Path(self.destination).name

    @property
    def is_library(self):
        return self.kind == "BINARY" and Path(self.destination).parent.as_posix() in LIBRARY_FOLDERS


def without_unused_files(table_of_contents):
    entries = [Entry(*fields) for fields in table_of_contents]
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry.destination).as_posix())]


def without_orphaned_libraries(binaries):
    """Drops the libraries that only the unused plug-ins needed, which for one of them is all of GTK."""
    unclaimed_libraries = {entry.name: entry for entry in binaries if entry.is_library}
    kept = [entry for entry in binaries if not entry.is_library]
    for name in list(unclaimed_libraries):
        if name.startswith("libpython"):
            kept.append(unclaimed_libraries.pop(name))

    # The list grows during the loop, so the libraries that a kept library needs are kept too.
    for entry in kept:
        for name, _path in get_imports(entry.source):
            if name in unclaimed_libraries:
                kept.append(unclaimed_libraries.pop(name))
    return kept


def without_dangling_links(data_files, binaries):
    binary_names = {entry.name for entry in binaries}
    return [entry for entry in data_files if entry.kind != "SYMLINK" or Path(entry.source).name in binary_names]


def licence_entries(entries):
    """Stops the build if any of these files has no licence."""
    work_folder = Path(workpath).resolve()
    # A link or a namespace package has no source. What PyInstaller makes in its folder is Python's or its own.
    sources = [Path(source) for _name, source, kind in entries if kind != "SYMLINK" and source not in (None, "-")]
    sources = [source for source in sources if not source.resolve().is_relative_to(work_folder)]
    folder = work_folder / "licences"
    run_path(str(HERE / "licence_files.py"))["write_licences"](sources, folder)
    return [
        Entry(str("misslens/_resources" / file.relative_to(work_folder)), str(file), "DATA")
        for file in folder.rglob("*.txt")
    ]


def write_png_icon():
    """PyInstaller makes the platform's icon from a PNG, but not from an SVG."""
    png_path = str(Path(workpath) / "icon.png")
    QImage(str(ICON)).save(png_path)
    return png_path


def has_console_by_program():
    if sys.platform == "win32":
        # Windows fixes in the program whether it has a console: the commands need one, and the window needs none.
        return {"misslens": True, "misslens-window": False}
    return {"misslens": sys.platform != "darwin"}


def add_linux_desktop_files(bundle_folder):
    shutil.copytree(HERE / "linux", bundle_folder, dirs_exist_ok=True)
    shutil.copy(ICON, bundle_folder / "desktop" / "misslens.svg")


def strip_symbols(bundle_folder):
    for pattern in LIBRARIES_TO_STRIP:
        for library in (bundle_folder / "_internal").glob(pattern):
            subprocess.run(["strip", "--strip-unneeded", library], check=True)


analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT / "desktop_app")],
    datas=[(str(ROOT / "resources"), "misslens/_resources")],
    # Imported by computed names: by pyqtgraph, and by zoneinfo where the system has no time zones.
    hiddenimports=["PySide6.QtOpenGL", "tzdata"],
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["svg", "agg"]}},
)
binaries = without_unused_files(analysis.binaries)
data_files = without_unused_files(analysis.datas)
if sys.platform == "linux":
    binaries = without_orphaned_libraries(binaries)
    data_files = without_dangling_links(data_files, binaries)
    png_icon = None
else:
    png_icon = write_png_icon()
data_files += licence_entries([*binaries, *data_files, *analysis.pure, *analysis.scripts])

modules = PYZ(analysis.pure)
programs = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=has_console, icon=png_icon, upx=False)
    for name, has_console in has_console_by_program().items()
]
# PyInstaller saves its tables as Python literals, so it is given plain tuples.
files = [tuple(entry) for entry in binaries + data_files]
collection = COLLECT(*programs, files, name="MissLens", upx=False)

if sys.platform == "darwin":
    BUNDLE(collection, name="MissLens.app", icon=png_icon, version=__version__, info_plist=MACOS_PROPERTIES)
elif sys.platform == "linux":
    add_linux_desktop_files(Path(collection.name))
    strip_symbols(Path(collection.name))
