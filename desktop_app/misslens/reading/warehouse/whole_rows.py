"""Which rows are fetched with all their columns: the positives, and the most suspicious negatives."""

from collections.abc import Callable
from typing import Any

import ibis
from ibis.expr import types as ir

from misslens.reading.warehouse.census import cell_literal
from misslens.reading.warehouse.engine_numbers import exact_number


def among_highest(
    table: ir.Table,
    members: ir.BooleanValue,
    oriented_score: ir.FloatingValue,
    case_id: ir.Value | None,
    most: int,
    first_row: Callable[[ir.Table], list[Any] | None],
) -> ir.BooleanValue:
    """Whether a row ranks before the first member that does not fit.

    The id settles a tie. Without one the tied rows are all left out, since the engine's choice would change.
    """
    ranked = table.filter(members, oriented_score.notnull())
    if case_id is None:
        ranked = ranked.select(score=oriented_score).order_by(ibis.desc("score"))
    else:
        ranked = ranked.select(score=oriented_score, id=case_id).order_by(ibis.desc("score"), ibis.asc("id"))
    first_left_out = first_row(ranked.limit(1, offset=most))
    if first_left_out is None:
        return members & oriented_score.notnull()

    score = exact_number(first_left_out[0])
    ranks_before = oriented_score > score
    if case_id is not None:
        last_id = first_left_out[1]
        wins_tie = case_id.notnull() if last_id is None else case_id < cell_literal(last_id, case_id)
        ranks_before |= (oriented_score == score) & wins_tie
    return members & ranks_before.fill_null(False)
