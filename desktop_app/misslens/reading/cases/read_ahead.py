"""Reads a file once for all roles, where reading role by role would take a pass for each."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from misslens.core.errors import InputError
from misslens.reading.columns.categories import is_grouped
from misslens.reading.columns.quick_scan import RoleColumns, quick_scan
from misslens.reading.engine.table import Table
from misslens.settings.conditions.parser import parse_condition
from misslens.settings.conditions.tree import comparisons_in
from misslens.settings.per_detector import Entry
from misslens.settings.policy_parts import PolicyParts
from misslens.settings.settings import Settings


def read_ahead(table: Table, settings: Settings, filtered_columns: Sequence[str]) -> None:
    text_columns = _find_columns(table, _text_names(settings, filtered_columns))
    text_columns += _columns_of_rules(table, settings)
    category_names = [settings.entity, settings.keep_together, *settings.slice, *settings.cross]
    columns = RoleColumns(
        labels=_find_columns(table, [settings.label]),
        numbers=_find_columns(table, _number_names(settings)),
        times=_find_columns(table, [settings.time]),
        categories=_not_yet_grouped(table, _find_columns(table, category_names)),
        texts=_not_yet_grouped(table, text_columns),
    )
    quick_scan(table, columns, settings)


def _not_yet_grouped(table: Table, columns: list[int]) -> list[int]:
    return [column for column in columns if not is_grouped(table, column)]


def _number_names(settings: Settings) -> list[str | None]:
    names = [name for name in (settings.score, *settings.compare) if name != settings.predicted]
    names.append(settings.weight)
    if not _costs_are_levels(settings):
        names += [settings.cost_fp_column, settings.cost_fn_column]
    return names


def _text_names(settings: Settings, filtered_columns: Sequence[str]) -> list[str | None]:
    names = [settings.confidence_of, *(Entry.read(text).value for text in settings.compare_confidence_of)]
    names.append(settings.predicted)
    names += [settings.split, settings.incident, settings.query]
    names += [settings.cluster, settings.label_time, *settings.rater]
    if _costs_are_levels(settings):
        names += [settings.cost_fp_column, settings.cost_fn_column]
    names += filtered_columns
    if settings.has_held_out or settings.query or settings.compare_file:
        names += settings.id
    return names


def _columns_of_rules(table: Table, settings: Settings) -> list[int]:
    """Those of the proposed policy. A mistake in a rule is left for the policy's reader to report."""
    columns = []
    for rule in PolicyParts.from_settings(settings).rules:
        with suppress(InputError):
            comparisons = comparisons_in(parse_condition(rule.condition, table.names))
            columns += _find_columns(table, [comparison.column for comparison in comparisons])
    return columns


def _costs_are_levels(settings: Settings) -> bool:
    return bool(settings.cost_fp_level or settings.cost_fn_level)


def _find_columns(table: Table, names: Iterable[str | None]) -> list[int]:
    """Each column once. A name that the table lacks is left for its role's reader to report."""
    columns = [table.find_column(name) for name in names if name and table.has_column(name)]
    return list(dict.fromkeys(columns))
