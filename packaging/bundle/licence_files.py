"""Finds whose each file of the bundle is, and writes a file of licences and notices for each of those libraries.

`licences/notices` holds what a library's own package lacks, and `licences/texts` the licences that notices only name.
"""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
KEPT = HERE / "licences"

_OWN_FOLDERS = (ROOT / "desktop_app", ROOT / "resources", HERE)
_FONT_FOLDER = ROOT / "resources" / "fonts"
_LICENCE_NAME = re.compile(r"licen[cs]e|copying|notice|^authors", re.IGNORECASE)
_NAMED_LICENCES = re.compile(r"^SPDX: (.+)$", re.MULTILINE)
_EXPRESSION_SYNTAX = re.compile(r"\bWITH \S+|\b(?:AND|OR)\b|[()]")
"""An exception only adds to what a licence allows, so it needs no text."""
_DEBIAN_TEXTS = Path("/usr/share/common-licenses")
_DEBIAN_REFERENCE = re.compile(rf"{_DEBIAN_TEXTS.as_posix()}/([\w.+-]*\w)")


class MissingLicence(Exception):
    """Something would be passed on without its licence."""


def write_licences(sources: Iterable[Path], folder: Path) -> None:
    """`sources` are the files that go into the bundle, by where they come from."""
    text_by_library = _texts_by_library({source.resolve() for source in sources})
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(KEPT / "texts", folder / "texts")
    shutil.copy(KEPT / "README.txt", folder)
    for library, text in text_by_library.items():
        _check_has_named_texts(library, text)
        (folder / f"{library}.txt").write_text(text, encoding="utf-8")
        for name in _DEBIAN_REFERENCE.findall(text):
            if (_DEBIAN_TEXTS / name).exists():
                shutil.copy(_DEBIAN_TEXTS / name, folder / "texts" / f"{name}.txt")


def _texts_by_library(sources: set[Path]) -> dict[str, str]:
    texts = {f"python-{platform.python_version()}": _python_text()}
    unclaimed = set(sources)
    for wheel in distributions():
        files = {Path(file.locate()).resolve() for file in wheel.files or ()}
        if files & unclaimed:
            name = re.sub(r"[-_.]+", "-", wheel.name).lower()
            texts[f"{name}-{wheel.version}"] = _wheel_text(name, wheel)
            unclaimed -= files
    for source in sorted(unclaimed):
        if source.parent == _FONT_FOLDER:
            texts["fonts"] = _fonts_text(source)
        elif not _is_pythons(source) and not any(source.is_relative_to(folder) for folder in _OWN_FOLDERS):
            library, text = _system_library(source)
            texts[library] = text
    return texts


def _fonts_text(font: Path) -> str:
    text = _joined(sorted(font.parent.glob("LICENSE*")))
    family = re.split(r"-|Sans|Serif", font.stem)[0]
    if family not in text:
        raise MissingLicence(f"No licence in {font.parent} names {family}. Add LICENSE-{family}.txt there.")
    return text


def _is_pythons(source: Path) -> bool:
    if {"site-packages", "dist-packages"} & set(source.parts):
        return False
    home = Path(sys.base_prefix).resolve()
    if source.parent in (home, home / "DLLs") or source.name.startswith("libpython"):
        return True
    return source.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())


def _python_text() -> str:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return _joined([Path(folder) / "LICENSE.txt", KEPT / "notices" / "python.txt"])


def _wheel_text(name: str, wheel: Distribution) -> str:
    files = [Path(file.locate()) for file in wheel.files or () if _is_licence(Path(file))]
    files = [*_kept_notices(name, wheel.version), *files]
    if not files:
        raise MissingLicence(f"{name} has no licence file. Add {KEPT}/notices/{name}-{_series(wheel.version)}.txt.")
    return "\n".join([_joined(files), *_rust_crates(wheel)])


def _is_licence(file: Path) -> bool:
    if file.parts[0].endswith(".dist-info") and file.parts[1] == "licenses":
        return True
    return bool(_LICENCE_NAME.search(file.name)) and file.suffix not in (".py", ".pyc", ".pyi")


def _kept_notices(name: str, version: str) -> list[Path]:
    """A notice lists what one series of releases holds, so the next series needs it read again."""
    notices = list((KEPT / "notices").glob(f"{name}-[0-9]*.txt"))
    wanted = KEPT / "notices" / f"{name}-{_series(version)}.txt"
    if notices and wanted not in notices:
        raise MissingLicence(f"{notices[0]} is not for {name} {version}. Bring it up to date, as {wanted.name}.")
    return [wanted] if notices else []


def _series(version: str) -> str:
    return ".".join(version.split(".")[:2])


def _rust_crates(wheel: Distribution) -> Iterator[str]:
    """A wheel that is written in Rust names what is compiled into it only in its bill of materials."""
    for file in wheel.files or ():
        if not file.match("sboms/*.cyclonedx.json"):
            continue
        for crate in json.loads(file.read_text(encoding="utf-8"))["components"]:
            if crate.get("scope") == "excluded":
                continue
            if not crate.get("licenses"):
                raise MissingLicence(f"{wheel.name} holds {crate['name']}, and names no licence for it.")
            yield f"{crate['name']} {crate['version']}, by {crate.get('author', 'its authors')}"
            yield from (link["url"] for link in crate.get("externalReferences", ()) if link["type"] == "vcs")
            yield from (f"SPDX: {licence['expression']}\n" for licence in crate["licenses"])


def _system_library(source: Path) -> tuple[str, str]:
    """Its name and its text."""
    notice = KEPT / "notices" / f"{source.name.split('.')[0]}.txt"
    if notice.exists():
        return notice.stem, _joined([notice])
    # Debian lists some files under /lib, which is a link to /usr/lib.
    owner = _ask_dpkg("--search", f"*{source.as_posix().removeprefix('/usr')}").partition(": ")[0]
    package = owner.partition(":")[0]
    copyright_file = Path("/usr/share/doc", package, "copyright")
    if not package or not copyright_file.exists():
        raise MissingLicence(f"No licence was found for {source}. Put its text in {notice}.")
    origin = _ask_dpkg("--show", "--showformat=${source:Package}=${source:Version}", owner)
    return (
        package,
        f"For its source, run: apt-get source {origin}\n\n{_joined([copyright_file])}",
    )


def _ask_dpkg(*arguments: str) -> str:
    if not shutil.which("dpkg-query"):
        return ""
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout


def _check_has_named_texts(library: str, text: str) -> None:
    for expression in _NAMED_LICENCES.findall(text):
        for licence in _EXPRESSION_SYNTAX.sub(" ", expression).split():
            if not (KEPT / "texts" / f"{licence}.txt").exists():
                raise MissingLicence(f"{library} names the licence {licence}. Add {KEPT}/texts/{licence}.txt.")


def _joined(files: Iterable[Path]) -> str:
    parts = []
    for file in files:
        parts.append(f"======== {file.parent.name}/{file.name} ========\n")
        parts.append(file.read_text(encoding="utf-8", errors="replace"))
    return "\n".join(parts)
