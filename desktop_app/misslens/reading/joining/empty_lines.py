"""Empty lines in a file of one column. Each may be mere spacing, or a row whose value is missing."""

from itertools import pairwise
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.core.row_work import visits_rows
from misslens.reading.engine.table import Table


class _Gaps(NamedTuple):
    """A file's empty lines."""

    inner: list[int]
    """For each one above the last row, how many rows come before it."""
    most: int
    """How many there are, with those at the end."""


@visits_rows
def check_empty_lines(main: Table, other: Table, row_count: int) -> tuple[str, ...]:
    """For two files of `row_count` rows. Raises if counting their empty lines would also pair them, but otherwise."""
    main_gaps = _find_gaps(main, row_count)
    other_gaps = _find_gaps(other, row_count)
    if main_gaps.inner == other_gaps.inner:
        return ()
    if len(main_gaps.inner) <= other_gaps.most and len(other_gaps.inner) <= main_gaps.most:
        raise InputError(
            f"{main.name} and {other.name} have empty lines in different places, so they cannot be paired by row. "
            "Write NA where a value is missing, and delete the other empty lines."
        )
    return tuple(
        f"In {table.name}, {format_count(len(gaps.inner), 'empty line was', 'empty lines were')} not counted as rows."
        for table, gaps in ((main, main_gaps), (other, other_gaps))
        if gaps.inner
    )


def _find_gaps(table: Table, row_count: int) -> _Gaps:
    places = list(table.empty_lines)
    if len(table.names) == len(table.sheet_rows) == 1:
        for place, (above, below) in enumerate(pairwise(table.sheet_rows[0].numbers), start=1):
            places += [place] * (below - above - 1)
    return _Gaps([place for place in places if place < row_count], most=len(places))
