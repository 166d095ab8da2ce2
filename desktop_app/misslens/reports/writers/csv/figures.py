"""A section of the JSON laid flat, with one figure a row, named by its path."""

from collections.abc import Iterator
from typing import Any

from misslens.reports.writers.csv.cells import CsvRow, CsvTable, Undefined, value_or_undefined
from misslens.reports.writers.json.null_reasons import WHY_UNDEFINED
from misslens.reports.writers.json.values import Json

_COLUMNS = ("figure", "value", "low", "high", "reason")
_METRIC_KEYS = {"value", "low", "high", "reason"}
_SECTIONS_WITHOUT_PREFIX = ("counts", "metrics")
"""At the top of a table, their figures are just `tp` and `recall`."""
_GAIN_PATHS = ("saving", "difference.tp", "difference.fp")
_RANGE_KEYS = ("range", "ratio_range", "hidden_misses", "recall", "cost")
"""A list under one of these is a low and a high end."""

_PATHS_WITH_OWN_FILE = (
    "incidents.outcomes",
    "incidents.delay_trade",
    "weak_slices.findings",
    "suggested_rules",
    "detector_slices",
    "detector_causes",
    "calibration.bins",
    "review_load.by_day",
    "review_load.by_capacity",
    "misses_by_part",
    "classes.matrix",
    "classes.by_class",
    "policy.sql",
    *(f"change.{key}" for key in ("slices", "causes", "places", "parts")),
    *(f"change.{key}_ids" for key in ("newly_missed", "newly_caught", "dropped")),
    "requirements",
    "regressions",
)
_KEYS_WITH_OWN_FILE = ("delays_s", "misses_by_cause", "false_alarms_by_cause", "by_query")

_KEYS_THAT_MAY_NOT_APPLY = (
    "rule",
    "agreement",
    "range",
    "ratio_range",
    "fault",
    "confidence_of",
    "finding",
    "more_cases_needed",
)
"""A null under one of these gets no row."""


def figures_table(section: Json) -> CsvTable:
    return [_COLUMNS, *_section_rows(section, prefix="")]


def _section_rows(section: Json, prefix: str) -> Iterator[CsvRow]:
    for key, value in section.items():
        path = prefix + key
        if path in _PATHS_WITH_OWN_FILE or key in _KEYS_WITH_OWN_FILE:
            continue
        if isinstance(value, dict):
            yield from _object_rows(path, value)
        elif isinstance(value, list):
            yield from _list_rows(path, key, value)
        elif value is None:
            yield from _null_rows(path, key)
        else:
            yield _row(path, value)


def _object_rows(path: str, members: Json) -> Iterator[CsvRow]:
    if members.keys() >= _METRIC_KEYS:
        value = value_or_undefined(members["value"])
        reason = members.get("caveat", members["reason"])
        yield _row(path, value, low=members["low"], high=members["high"], reason=reason)
        if "delong" in members:
            yield _row(f"{path}.delong", value, **members["delong"])
    elif "total" in members and "low" in members:
        yield from _rows_with_interval(path, members, "total")
    elif "low" in members and path.endswith(_GAIN_PATHS):
        yield from _rows_with_interval(path, members, "value")
    elif path in _SECTIONS_WITHOUT_PREFIX:
        yield from _section_rows(members, prefix="")
    else:
        yield from _section_rows(members, prefix=f"{path}.")


def _rows_with_interval(path: str, members: Json, name: str) -> Iterator[CsvRow]:
    """The interval goes in the row of the figure with this name."""
    others = {key: value for key, value in members.items() if key not in ("low", "high", "caveat")}
    if members["low"] is not None:
        ends = {"low": members["low"], "high": members["high"]}
        yield _row(f"{path}.{name}", others.pop(name), **ends, reason=members.get("caveat"))
    yield from _section_rows(others, prefix=f"{path}.")


def _list_rows(path: str, key: str, items: list[Any]) -> Iterator[CsvRow]:
    if key in _RANGE_KEYS:
        # Only a threshold is ever null here: the one that flags nothing.
        low, high = ("none" if end is None else end for end in items)
        yield _row(path, None, low=low, high=high)
    else:
        numbered = {str(number): item for number, item in enumerate(items, start=1)}
        yield from _section_rows(numbered, prefix=f"{path}.")


def _null_rows(path: str, key: str) -> Iterator[CsvRow]:
    # A null threshold flags nothing, except a guarantee's: there, no threshold gives the guarantee.
    if key in ("threshold", "auto_threshold") and not path.endswith("_promise.threshold"):
        yield _row(path, "none")
    elif key not in _KEYS_THAT_MAY_NOT_APPLY:
        yield _row(path, Undefined(), reason=WHY_UNDEFINED.get(key))


def _row(figure: str, value: Any, *, low: Any = None, high: Any = None, reason: str | None = None) -> CsvRow:
    return figure, value, low, high, reason
