"""Follows a detector from run to run, though it is called after a file whose name changes with each delivery.

The shared settings call it by the name that its file had at first, such as "score in vendor-09.csv".
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from misslens.project.runs import COMPARISON_SETTINGS, Run
from misslens.settings.current_policy import DETECTOR_SETTINGS

_NAMING_DETECTORS = {
    *DETECTOR_SETTINGS,
    *COMPARISON_SETTINGS,
    *("current_with", "also_flag", "never_flag", "rule_off", "require"),
} - {"compare_file"}


def successors(files_before: Sequence[str], files_now: Sequence[str]) -> dict[str, str]:
    """The new name of each file that has one. Those that keep their names aside, they go by their order."""
    names_before = _names(files_before)
    names_now = _names(files_now)
    gone = [name for name in names_before if name not in names_now]
    come = [name for name in names_now if name not in names_before]
    return dict(zip(gone, come, strict=True)) if len(gone) == len(come) else {}


def first_file_names(run_before: Run, files_now: Sequence[str]) -> dict[str, str]:
    """The `Run.first_file_names` of the run that follows."""
    files_before = run_before.own_settings.get("compare_file", ())
    new_names = successors(files_before, files_now)
    first_names = {}
    for name in _names(files_before):
        first_names[new_names.get(name, name)] = run_before.first_file_names.get(name, name)
    return {name: first for name, first in first_names.items() if name != first}


def as_shared(options: Mapping[str, Any], run: Run) -> dict[str, Any]:
    return with_files_renamed(options, _first_names_in_use(run))


def as_in_run(options: Mapping[str, Any], run: Run) -> dict[str, Any]:
    return with_files_renamed(options, {first: name for name, first in _first_names_in_use(run).items()})


def with_files_renamed(options: Mapping[str, Any], new_names: Mapping[str, str]) -> dict[str, Any]:
    """Wherever the options say "COLUMN in FILE"."""
    if not new_names:
        return dict(options)
    longest_first = sorted(new_names, key=len, reverse=True)
    mention = re.compile(f"(?<= in )(?:{'|'.join(map(re.escape, longest_first))})(?![\\w-])")

    def renamed(value: Any) -> Any:
        if isinstance(value, str):
            return mention.sub(lambda match: new_names[match[0]], value)
        return tuple(map(renamed, value)) if isinstance(value, tuple | list) else value

    return {name: renamed(value) if name in _NAMING_DETECTORS else value for name, value in options.items()}


def _first_names_in_use(run: Run) -> dict[str, str]:
    """Where a run has both the first file and its successor, each name means itself."""
    names = _names(run.own_settings.get("compare_file", ()))
    return {name: first for name, first in run.first_file_names.items() if name in names and first not in names}


def _names(files: Sequence[str]) -> list[str]:
    return [PurePath(file).name for file in files]
