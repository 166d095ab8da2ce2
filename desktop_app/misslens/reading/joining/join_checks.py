"""Checks on the ids of a join: which of them repeat, which repeats disagree, and which ids nearly match."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.reading.columns.cells import is_missing_sql
from misslens.reading.joining.join_sides import JoinSide


class DifferingLabels(NamedTuple):
    """An id whose repeats in the labels file do not spell their label alike."""

    case_id: str
    labels: tuple[str, ...]


class NearMisses(NamedTuple):
    """Unmatched ids of the labels file that differ from a scored id only in case, leading zeros or a final .0."""

    id_count: int = 0
    example_in_labels: str = ""
    example_in_scores: str = ""


class NoIdMatches(InputError):
    """The two files have no id in common."""


def no_match_error(scores: JoinSide, labels: JoinSide) -> NoIdMatches:
    return NoIdMatches(
        f"No id in {labels.table.name} matches one in {scores.table.name}: they look like "
        f"{quoted(_example_id(labels))} and {quoted(_example_id(scores))}. Ids are compared as written.",
        "Check --id.",
    )


def _example_id(side: JoinSide) -> str:
    return str(side.table.database.scalar(f"SELECT coalesce(min(id), '') FROM {side.sql}"))


def count_repeated_ids(side: JoinSide) -> int:
    # Sorting hashes is several times quicker than grouping the ids, and nearly always shows that none repeats.
    (hashes,) = side.table.database.arrays(f"SELECT hash(id) FROM {side.rows.name} WHERE id NOTNULL")
    hashes = np.sort(hashes)
    if not (hashes[1:] == hashes[:-1]).any():
        return 0
    repeated_ids = _ids_sql(side, having="count(*) > 1")
    return int(side.table.database.scalar(f"SELECT count(*) FROM ({repeated_ids})"))


def find_differing_labels(labels: JoinSide, column: int) -> list[DifferingLabels]:
    """Gives one id for each set of different spellings that the repeats of some id have in this column."""
    text = labels.table.trimmed_sql(column)
    spellings_by_id = (
        f"SELECT id, list_sort(list(DISTINCT {text})) AS spellings FROM {labels.sql} "
        f"WHERE id NOTNULL GROUP BY id HAVING count(DISTINCT {text}) > 1"
    )
    sql = f"SELECT min(id), spellings FROM ({spellings_by_id}) GROUP BY spellings ORDER BY 1"
    return [DifferingLabels(case_id, tuple(spellings)) for case_id, spellings in labels.table.database.rows(sql)]


def check_ratings_share_a_row(labels: JoinSide, rater_columns: Sequence[int], missing: Sequence[str]) -> None:
    """The join keeps one row of each id, and that must lose no rating."""
    table = labels.table
    has_rated = [f"(NOT {is_missing_sql(table.trimmed_sql(column), missing)})::INTEGER" for column in rater_columns]
    raters_on_fullest_row = f"max({' + '.join(has_rated)})"
    raters_on_any_row = " + ".join(f"max({rated})" for rated in has_rated)
    spread_ids = _ids_sql(labels, having=f"{raters_on_fullest_row} < {raters_on_any_row}")

    examples = table.database.rows(f"{spread_ids} LIMIT 1")
    if examples:
        case_id = examples[0][0]
        raise InputError(f"{table.name} spreads the ratings of id {quoted(case_id)} over rows. Put them on one.")


def _ids_sql(side: JoinSide, *, having: str) -> str:
    """SQL for the ids whose rows, taken together, meet a condition."""
    return f"SELECT id FROM {side.sql} WHERE id NOTNULL GROUP BY id HAVING {having}"


def find_near_misses(scores: JoinSide, labels: JoinSide) -> NearMisses:
    """Such ids are common, because spreadsheets drop leading zeros and pandas adds .0."""
    unmatched_labels = _unmatched_ids_sql(labels, other_side=scores)
    unmatched_scores = _unmatched_ids_sql(scores, other_side=labels)
    id_count, example = scores.table.database.rows(
        "SELECT count(DISTINCT labels.id), min([labels.id, scores.id]) "
        f"FROM {unmatched_labels} labels JOIN {unmatched_scores} scores USING (loose_id)"
    )[0]
    if not id_count:
        return NearMisses()
    return NearMisses(id_count, example_in_labels=example[0], example_in_scores=example[1])


def _unmatched_ids_sql(side: JoinSide, *, other_side: JoinSide) -> str:
    loose_id = r"regexp_replace(lower(id), '^0+|\.0$', '', 'g')"
    return f"(SELECT id, {loose_id} AS loose_id FROM {side.sql} ANTI JOIN {other_side.sql} USING (id))"
