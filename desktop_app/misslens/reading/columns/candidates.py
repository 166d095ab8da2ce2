"""The candidates for a role: those with the strongest evidence, and the choice among them."""

import re
from collections.abc import Callable, Sequence

from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted, quoted_list
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.engine.table import Table

Evidence = Callable[[ColumnProfile], bool]
"""One tier of evidence: a test that a column passes or fails."""

_COLUMN_NAMES_SHOWN = 30


def best_candidates(columns: Sequence[ColumnProfile], tiers: Sequence[Evidence]) -> list[int]:
    """The columns that pass the first tier that any of them passes."""
    for has_evidence in tiers:
        candidates = [column.index for column in columns if has_evidence(column)]
        if candidates:
            return candidates
    return []


def choose_candidate(table: Table, role: str, candidates: list[int]) -> str:
    """Returns the name of the only candidate for a role. Asks if there are several or none."""
    names = [table.names[column] for column in candidates]
    if len(set(names)) == 1:
        # This raises if several columns have the name, for then the name cannot choose among them.
        table.find_column(names[0])
    if len(names) == 1:
        return names[0]

    _check_rows_are_split(table)
    if names:
        finding = f"It could be {quoted_list(names)}"
    else:
        finding = f"None of {quoted_list(table.names, _COLUMN_NAMES_SHOWN)} looks like one"
    noun = "score to compare" if role == "compare" else role
    raise Question(
        f"Which column of {table.name} is the {noun}? {finding}.",
        f"Name it with --{role}.",
        [(name, {role: name}) for name in names],
    )


def _check_rows_are_split(table: Table) -> None:
    first_cell = table.sample[0][0]
    if len(table.names) == 1 and re.search("[,;\t]", first_cell):
        raise InputError(
            f"{table.name} has each whole row in one cell, such as {quoted(first_cell)}. "
            "Split it into columns, or save it without quotes around the rows."
        )
