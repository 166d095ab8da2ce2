"""Asks before a hold, a cool-down or a warm-up takes the rows of several series for one."""

import numpy as np

from misslens.core.arrays import HASH_MULTIPLIER, Ints, Mask
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Times
from misslens.evaluation.data.grouping import MOST_GROUPS
from misslens.reading.cases.entities import ENTITY_WORDS, entity_question, overlapping_files, possible_entities
from misslens.reading.columns.categories import estimate_distinct_values, read_categories
from misslens.reading.columns.column_profile import ColumnProfile, profile_columns
from misslens.reading.columns.id_columns import is_id_like
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

COOLDOWN_OF_SEVERAL = "a page for one mutes all the others"

_MOST_ROWS_SAMPLED = 200_000
_LEAST_REPEATED_SHARE = 0.1
_MOST_UNEXPLAINED_SHARE = 0.01
_FEWEST_ROWS_IN_A_SERIES = 5


@visits_rows
def check_rows_are_one_series(
    table: Table, times: Times | None, rows: Mask | None, settings: Settings, consequence: str
) -> None:
    """Looks at these rows, or at all. `consequence` ends the sentence "Unless they are kept apart, …"."""
    if times is None or settings.entity or settings.one_series:
        return
    dated = times.instant != NO_TIME
    sample = _rows_at_some_times(times.instant, dated if rows is None else dated & rows)
    instant = times.instant[sample]
    repeats = _count_repeats(instant)
    times_repeat = repeats > _LEAST_REPEATED_SHARE * len(sample)
    # A file that lists one series after another goes back in time only where the next begins.
    steps_back = np.flatnonzero(instant[1:] < instant[:-1])
    may_be_listed_in_turn = 0 < len(steps_back) * _FEWEST_ROWS_IN_A_SERIES <= len(sample)

    def is_series(column: ColumnProfile) -> bool:
        is_files = column.index == table.file_column
        is_named = _is_named(column)
        if not (is_files or is_named or times_repeat or may_be_listed_in_turn):
            return False
        if estimate_distinct_values(table, column.index) > 2 * MOST_GROUPS:
            return False
        codes = read_categories(table, column.index).codes[sample]
        value_count = len(np.unique(codes))
        if not 1 < value_count < len(sample):
            return False
        if is_files:
            return overlapping_files(table, times) is not None
        if is_named:
            return True
        if value_count * _FEWEST_ROWS_IN_A_SERIES > len(sample):
            return False
        is_in_blocks = np.count_nonzero(codes[1:] != codes[:-1]) == value_count - 1
        if may_be_listed_in_turn and is_in_blocks and (codes[steps_back] != codes[steps_back + 1]).all():
            return True
        return times_repeat and _count_repeats(instant, codes) <= _MOST_UNEXPLAINED_SHARE * repeats

    # Interleaved rows make a column such as device_id look like the ids of cases.
    named_ids = [column for column in profile_columns(table) if _is_named(column) and is_id_like(table, column.index)]
    names = [column.name for column in (*named_ids, *possible_entities(table, settings)) if is_series(column)]
    if names:
        raise entity_question(f"{table.name} seems to hold a series for each {quoted(names[0])}.", names, consequence)


def _is_named(column: ColumnProfile) -> bool:
    """As in host or patient_id, and not in device_age or new_device."""
    return column.name_is(rf"({ENTITY_WORDS}|series)(id|name)?")


def _rows_at_some_times(instant: Ints, wanted: Mask) -> Ints:
    """A sample that has all the rows of a time or none, so that times repeat in it as often as in the whole."""
    one_in = np.count_nonzero(wanted) // _MOST_ROWS_SAMPLED + 1
    if one_in > 1:
        scrambled = instant.astype(np.uint64) * HASH_MULTIPLIER
        wanted = wanted & (scrambled < np.uint64(2**64 // int(one_in)))
    return np.flatnonzero(wanted)


def _count_repeats(*columns: Ints) -> int:
    """The rows that agree with an earlier one in all these columns."""
    order = np.lexsort(columns)
    is_repeat = np.logical_and.reduce([column[order][1:] == column[order][:-1] for column in columns])
    return int(np.count_nonzero(is_repeat))
