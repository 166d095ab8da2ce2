"""Which negatives and unlabelled rows are fetched with all their columns: the most suspicious."""

import ibis
from ibis.expr import types as ir

from misslens.reading.columns.id_columns import guess_id
from misslens.reading.warehouse.asked import Asked
from misslens.reading.warehouse.conditions.columns import EngineColumn
from misslens.reading.warehouse.conditions.dialects import text_literal
from misslens.reading.warehouse.engine_numbers import exact_number


def among_highest(asked: Asked, members: ir.BooleanValue, oriented_score: ir.FloatingValue) -> ir.BooleanValue:
    """Whether a row is a member, and ranks before the first that does not fit, which some member does not.

    The id settles a tie. Without one the tied rows are all left out, since the engine's choice would change.
    The answer is never NULL.
    """
    case_id = _id_column(asked)
    rows = asked.table.filter(members).select(score=oriented_score, **({} if case_id is None else {"id": case_id}))
    ids = rows.columns[1:]
    # An offset would make Spark sort all the rows on one machine.
    highest = rows.order_by([ibis.desc("score"), *map(ibis.asc, ids)]).limit(asked.settings.keep_negatives + 1)
    backwards = [ibis.asc("score", nulls_first=True), *(ibis.desc(name, nulls_first=True) for name in ids)]
    first_left_out = asked.fetch(highest.order_by(backwards).limit(1))
    if not first_left_out.num_rows or not first_left_out.column(0)[0].is_valid:
        return members & oriented_score.notnull()

    score = exact_number(first_left_out.column(0)[0].as_py())
    ranks_before = oriented_score > score
    if case_id is not None:
        ranks_before |= (oriented_score == score) & _comes_before(case_id, first_left_out.column(1)[0].as_py())
    return members & ranks_before.fill_null(False)


def _id_column(asked: Asked) -> ir.Column | None:
    first_rows = asked.first_rows
    name = asked.settings.id[0] if asked.settings.id else guess_id(first_rows)
    if not name or first_rows.find_column(name) in first_rows.derived_columns:
        return None
    column = EngineColumn(asked, first_rows.find_column(name))
    return column.value if column.value.type().is_integer() else column.text


def _comes_before(case_id: ir.Column, value: int | str | None) -> ir.BooleanValue:
    """NULL is sorted last."""
    if value is None:
        return case_id.notnull()
    return case_id < (text_literal(value) if isinstance(value, str) else value)
