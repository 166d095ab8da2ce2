"""What detectors are called. One from another file is "COLUMN in FILE", and that is also how options name it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from misslens.core.text import name_key
from misslens.evaluation.data.detector import Detector
from misslens.settings.current_policy import current_settings
from misslens.settings.settings import Settings

MAIN_FILE = "the main file"
"""In place of a file's name, it says that a column is not that of a compared file."""
AGAINST_ITSELF = " (compared)"
"""Ends the name of the main score, when it is also among the compared."""
_COLUMN_IN_FILE = re.compile(r"(.+?) in (.+\.[A-Za-z]\w*)")


class FileColumn(NamedTuple):
    """The two parts of "COLUMN in FILE"."""

    column: str
    file_name: str


def column_in(column: str, file_name: str) -> str:
    return f"{column} in {file_name}"


def split_column_in(text: str, file_name: str) -> str | None:
    """The column, if the text names one in this file."""
    column = text.removesuffix(column_in("", file_name))
    return column if column and column != text else None


def file_name_of(detector: Detector) -> str:
    """Of one from a compared file, as its name has it."""
    return detector.name.removeprefix(column_in(detector.score or "", ""))


def split_file_column(name: str) -> FileColumn | None:
    """Going by its looks alone, for when the file is not known."""
    match = _COLUMN_IN_FILE.fullmatch(name)
    return None if match is None else FileColumn(*match.groups())


def file_names(paths: Iterable[str]) -> dict[str, str]:
    """By path. Files that share a name get as many of their folders as tell them apart."""
    parts = {path: _path_parts(path) for path in paths}
    names = {path: own_parts[-1] for path, own_parts in parts.items()}
    for depth in range(2, max(map(len, parts.values()), default=0) + 1):
        uses = Counter(names.values())
        for path, name in names.items():
            if uses[name] > 1:
                names[path] = "/".join(parts[path][-depth:])
    return names


def _path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/").split("/")


def file_of(name: str | None, paths: Iterable[str]) -> str | None:
    """The path of the file of which this names a column."""
    for path, file_name in file_names(paths).items():
        if split_column_in(name or "", file_name):
            return path
    return None


def files_of_policies(settings: Settings) -> list[str]:
    """The compared files that hold the scores of the proposed policy, or of the current one."""
    scores = [settings.score]
    if settings.compare_file and settings.current is not None:
        scores.append(current_settings(settings).score)
    paths = [file_of(score, settings.compare_file) for score in scores]
    return [path for path in dict.fromkeys(paths) if path is not None]


def detectors_called(text: str, detectors: Sequence[Detector]) -> list[Detector]:
    """The one that has this name, or else those whose column or file has it."""
    exact = [detector for detector in detectors if detector.name in (text, text + AGAINST_ITSELF)]
    named = exact or [detector for detector in detectors if name_key(detector.name) == name_key(text)]
    return named or [detector for detector in detectors if name_key(text) in map(name_key, _other_names(detector))]


def _other_names(detector: Detector) -> list[str]:
    column = detector.score or ""
    if detector.file is None:
        return [column, column_in(column, MAIN_FILE)]
    file_name = _path_parts(detector.file)[-1]
    return [column, file_name_of(detector), file_name, file_name.partition(".")[0]]
