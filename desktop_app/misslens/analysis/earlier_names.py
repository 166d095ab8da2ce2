"""Keeps the scripts and projects working that name a column or a partition as the first release spelled it."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from misslens.core.text import name_key
from misslens.reading.earlier_reading import EarlierSpellings, earlier_spellings
from misslens.reading.engine.table import Table
from misslens.reading.inputs import Inputs
from misslens.settings.conditions import Comparison, Condition, ConditionError, Not, condition_text, parse_condition
from misslens.settings.kinds import FileNames
from misslens.settings.settings import SPECS, Settings

_MAY_BE_EARLIER = re.compile(r"%[0-9A-Fa-f]{2}|_[0-9]+\b")
_COLUMN_LISTS = (FileNames.COLUMNS, FileNames.ID_COLUMNS, FileNames.LABEL_COLUMNS)


def in_todays_names(inputs: Inputs, settings: Settings) -> Settings:
    """Turns home%20town into home town, and score_1 into the second of Score and score."""
    names_by_setting = {
        name: value for name, value in settings.stated().items() if SPECS[name].kind.lists in _COLUMN_LISTS
    }
    path = inputs.source.path
    if path is None or not _MAY_BE_EARLIER.search(repr([*names_by_setting.values(), settings.where])):
        return settings
    # Data that cannot be opened is reported by the loading.
    with suppress(ValueError, OSError):
        table = inputs.scores(settings)
        earlier = earlier_spellings(table, path)
        changes: dict[str, Any] = {}
        for setting, value in names_by_setting.items():
            if isinstance(value, str):
                changes[setting] = _todays_name(value, table, earlier)
            else:
                changes[setting] = tuple(_todays_name(name, table, earlier) for name in value)
        changes["where"] = tuple(_todays_condition(text, table, earlier) for text in settings.where)
        return replace(settings, **changes)
    return settings


def _todays_name(name: str, table: Table, earlier: EarlierSpellings) -> str:
    if table.has_column(name):
        return name
    todays_names = dict(zip(map(name_key, earlier.names), table.names, strict=True))
    return todays_names.get(name_key(name), name)


def _todays_condition(text: str, table: Table, earlier: EarlierSpellings) -> str:
    try:
        condition = parse_condition(text, [*table.names, *earlier.names])
    except ConditionError:
        return text
    respelled = _respelled(condition, table, earlier)
    return text if respelled == condition else condition_text(respelled)


def _respelled(condition: Condition, table: Table, earlier: EarlierSpellings) -> Condition:
    if isinstance(condition, Not):
        return Not(_respelled(condition.part, table, earlier))
    if not isinstance(condition, Comparison):
        return replace(condition, parts=tuple(_respelled(part, table, earlier) for part in condition.parts))
    name = _todays_name(condition.column, table, earlier)
    earlier_by_value = earlier.values.get(table.find_column(name), {}) if table.has_column(name) else {}
    value = next((now for now, then in earlier_by_value.items() if then == condition.value), condition.value)
    return replace(condition, column=name, value=value)
