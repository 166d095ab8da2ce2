"""Follows a detector from run to run, though it is called after a file whose name changes with each delivery.

The shared settings call it by the name that its file had at first, such as "score in vendor-09.csv".
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from misslens.evaluation.comparison.names import MAIN_FILE, column_in, file_names
from misslens.project.runs import COMPARISON_SETTINGS, Run
from misslens.settings.current_policy import DETECTOR_SETTINGS
from misslens.settings.topics.comparison import PER_DETECTOR_SETTINGS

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
    return _renamed_in(run, options, _first_names_in_use(run))


def as_in_run(options: Mapping[str, Any], run: Run) -> dict[str, Any]:
    return _renamed_in(run, options, {first: name for name, first in _first_names_in_use(run).items()})


def _renamed_in(run: Run, shared: Mapping[str, Any], new_names: Mapping[str, str]) -> dict[str, Any]:
    renamed = with_files_renamed({**run.own_settings, **shared}, new_names)
    return {name: renamed[name] for name in shared}


def with_files_renamed(options: Mapping[str, Any], new_names: Mapping[str, str]) -> dict[str, Any]:
    """Wherever the options say "COLUMN in FILE", or call a detector by its file alone."""
    renamed = dict(options)
    if not new_names:
        return renamed
    short_names = _with_stems(new_names, options)
    for name, value in options.items():
        if name in _NAMING_DETECTORS:
            value = _replaced(value, new_names, before=r"(?<= in )", after=r"(?![\w-])")
        if name in PER_DETECTOR_SETTINGS:
            value = _replaced(value, short_names, before="^", after="(?==)")
        if name == "require":
            value = _replaced(value, short_names, before=r"(?<=^detectors\.)", after=r"(?=\.)")
        renamed[name] = value
    return renamed


def _with_stems(new_names: Mapping[str, str], options: Mapping[str, Any]) -> dict[str, str]:
    """A column that is named like a file keeps that name."""
    columns = {text.removesuffix(column_in("", MAIN_FILE)) for text in options.get("compare", ())}
    columns.add(options.get("score"))
    stems = {_stem(old): _stem(new) for old, new in new_names.items() if _stem(old) not in columns}
    return stems | dict(new_names)


def _stem(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0]


def _replaced(value: Any, new_names: Mapping[str, str], *, before: str, after: str) -> Any:
    """`before` and `after` are the patterns between which a name stands."""
    if isinstance(value, tuple | list):
        return tuple(_replaced(item, new_names, before=before, after=after) for item in value)
    if not isinstance(value, str):
        return value
    by_folded_name = {old.lower(): new for old, new in new_names.items()}
    names = "|".join(map(re.escape, sorted(new_names, key=len, reverse=True)))
    pattern = re.compile(f"{before}(?:{names}){after}", re.IGNORECASE)

    def new_name(match: re.Match[str]) -> str:
        old_name = match[0]
        if old_name in new_names:
            return new_names[old_name]
        return by_folded_name.get(old_name.lower(), old_name)

    return pattern.sub(new_name, value)


def _first_names_in_use(run: Run) -> dict[str, str]:
    """Where a run has both the first file and its successor, each name means itself."""
    names = _names(run.own_settings.get("compare_file", ()))
    return {name: first for name, first in run.first_file_names.items() if name in names and first not in names}


def _names(files: Sequence[str]) -> list[str]:
    return list(file_names(files).values())
