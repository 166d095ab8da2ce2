"""What detectors are called. One from another file is "COLUMN in FILE", and that is also how options name it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from misslens.core.text import name_key
from misslens.evaluation.data.detector import Detector

MAIN_FILE = "the main file"
"""In place of a file's name, it says that a column is not that of a compared file."""


def column_in(column: str, file_name: str) -> str:
    return f"{column} in {file_name}"


def split_column_in(text: str, file_name: str) -> str | None:
    """The column, if the text names one in this file."""
    column = text.removesuffix(column_in("", file_name))
    return column if column and column != text else None


def file_names(own_names: Mapping[str, str]) -> dict[str, str]:
    """By path. Files that share a name get as many of their folders as tell them apart."""
    names = dict(own_names)
    for depth in range(2, max((len(PurePath(path).parts) for path in names), default=0) + 1):
        uses = Counter(names.values())
        for path, name in names.items():
            if uses[name] > 1:
                names[path] = "/".join(PurePath(path).parts[-depth:])
    return names


def detectors_called(text: str, detectors: Sequence[Detector]) -> list[Detector]:
    """The one that has this name, or else those whose column or file has it."""
    exact = [detector for detector in detectors if detector.name == text]
    named = exact or [detector for detector in detectors if name_key(detector.name) == name_key(text)]
    return named or [detector for detector in detectors if name_key(text) in map(name_key, _other_names(detector))]


def _other_names(detector: Detector) -> list[str]:
    column = detector.score or ""
    if detector.file is None:
        return [column, column_in(column, MAIN_FILE)]
    shown_name = detector.name.removeprefix(column_in(column, ""))
    return [column, shown_name, PurePath(detector.file).name, PurePath(detector.file).name.partition(".")[0]]
