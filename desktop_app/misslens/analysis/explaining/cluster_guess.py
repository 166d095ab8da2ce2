"""Finding the column, such as a customer's, whose rows are related, when the analyst has named none."""

from functools import partial

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind, column_kind
from misslens.analysis.explaining.describing_columns import AN_ID, plain_reason
from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.splits.clusters import RowClusters, number_keys
from misslens.reading.cases.entities import ENTITY_WORDS
from misslens.reading.columns.categories import estimate_distinct_values
from misslens.reading.columns.column_profile import ColumnProfile, profile_columns
from misslens.reading.columns.role_names import ID_WORDS
from misslens.reading.loading import LoadedData
from misslens.settings.spec import Stage

_OWNER_WORDS = r"customer|client|user|account|card|member|subject|participant|person|household|session|author"
_NUMBERING_WORDS = r"no|nr|num|number|name"
_FEWEST_IDS = 20
_FEWEST_NAMES = 100
"""A column that is not named like an id, and has fewer values, holds categories."""
_FEWEST_VALUES_IN_FIRST_ROWS = 2
_FEWEST_ROWS_TO_A_VALUE = 1.2
"""Values that repeat less than this can hardly reach the least design effect."""
_MOST_COLUMNS = 5
_ROWS_SAMPLED = 300_000
_LEAST_DESIGN_EFFECT = 1.5
"""At this, an interval that ignores the clusters covers 89%."""
_LEAST_STANDARD_ERRORS = 4
"""It is high because several columns are tried, each in three ways."""
_CLUSTERS_SET_ASIDE = 3
"""A few values that stand out are a pattern to be found, and do not show that all rows are related."""


@visits_rows
def guess_cluster_column(loaded: LoadedData) -> str | None:
    """None also when clusters are in force already."""
    if loaded.validation.clusters is not None:
        return None
    return next(iter(clustering_columns(loaded)), None)


@visits_rows
def guessed_clusters(loaded: LoadedData, name: str) -> RowClusters:
    """Those of one of the `clustering_columns`. Nobody has said that its single values are of no interest."""
    numbers = loaded.table.cached(("numbered values", name), lambda: number_keys(_hash_values(loaded, name)))
    return RowClusters(numbers, name, is_subject=True)


@visits_rows
def clusters_by_column(loaded: LoadedData) -> RowClusters | None:
    """For a search, which tries so much that it would find any relation of rows that nobody has stated."""
    clusters = loaded.validation.clusters
    if clusters is not None:
        return None if clusters.column is None else clusters
    name = guess_cluster_column(loaded)
    return None if name is None else guessed_clusters(loaded, name)


@visits_rows
def clustering_columns(loaded: LoadedData, *, named_like_ids: bool = False) -> tuple[str, ...]:
    """Those whose values repeat, in rows that share their labels or their errors. The strongest comes first.

    To judge only those that are `named_like_ids` spares a pass over every other column of text.
    """
    key = ("columns of clusters", named_like_ids, loaded.settings.key(Stage.CASES))
    return loaded.table.cached(key, partial(_clustering_columns, loaded, named_like_ids=named_like_ids))


def _clustering_columns(loaded: LoadedData, *, named_like_ids: bool) -> tuple[str, ...]:
    table = loaded.table
    columns = [column for column in profile_columns(table) if _is_named_like_id(column) or not named_like_ids]
    possible = [column for column in columns if _may_hold_ids(loaded, column)]
    if not possible:
        return ()
    possible.sort(key=lambda column: not _is_named_like_id(column))
    table.hold(column.index for column in possible)
    most_values = loaded.dataset.whole_row_count / _FEWEST_ROWS_TO_A_VALUE
    names = [
        column.name
        for column in possible
        if _fewest_values(column) <= estimate_distinct_values(table, column.index) <= most_values
    ]
    effects = {name: _design_effect(loaded, name) for name in names[:_MOST_COLUMNS]}
    clustering = [name for name, effect in effects.items() if effect >= _LEAST_DESIGN_EFFECT]
    return tuple(sorted(clustering, key=lambda name: -effects[name]))


def _may_hold_ids(loaded: LoadedData, column: ColumnProfile) -> bool:
    if plain_reason(loaded, column.name) not in (None, AN_ID):
        return False
    names_cases = column.name_is("id") or loaded.settings.id == (column.name,)
    if names_cases and len(column.values) == len(column.cells):
        return False
    if _is_named_like_id(column):
        return True
    if len(column.values) < _FEWEST_VALUES_IN_FIRST_ROWS or column.holds_only_numbers:
        return False
    return column_kind(loaded, column.name) in (ColumnKind.CATEGORY, None)


def _is_named_like_id(column: ColumnProfile) -> bool:
    """As in customer, account_no or device_id, and not in account_age or new_device."""
    return column.name_ends_with(ID_WORDS) or column.name_is(rf"({ENTITY_WORDS}|{_OWNER_WORDS})({_NUMBERING_WORDS})?")


def _fewest_values(column: ColumnProfile) -> int:
    return _FEWEST_IDS if _is_named_like_id(column) else _FEWEST_NAMES


def _design_effect(loaded: LoadedData, name: str) -> float:
    """The largest of that of the labels, and of a high score within each class, in a sample of whole clusters."""
    report_progress()
    hashes = _hash_values(loaded, name)
    evaluated = loaded.dataset.whole_among(loaded.validation.evaluated)
    rows = np.flatnonzero(evaluated & (hashes % (1 + loaded.dataset.whole_row_count // _ROWS_SAMPLED) == 0))
    _, numbers = np.unique(hashes[rows], return_inverse=True)
    is_positive = loaded.dataset.label[rows] == POSITIVE
    score = loaded.dataset.own_score[rows]
    effects = [_sure_design_effect(numbers, is_positive)]
    for in_class in (is_positive, ~is_positive):
        is_scored = in_class & ~np.isnan(score)
        if is_scored.any():
            effects.append(_sure_design_effect(numbers[is_scored], _upper_half(score[is_scored])))
    return max(effects)


def _upper_half(scores: Floats) -> Mask:
    """As nearly as ties allow."""
    median = np.quantile(scores, 0.5, method="lower")
    is_upper: Mask = scores > median if median < scores.max() else scores == median
    return is_upper


def _sure_design_effect(numbers: Ints, has_trait: Mask) -> float:
    """It is 1 unless the rows of one cluster agree in the trait beyond chance."""
    if not has_trait.any():
        return 1.0
    excess = np.bincount(numbers, has_trait - has_trait.mean())
    is_usual = ~np.isin(numbers, np.argsort(np.abs(excess))[-_CLUSTERS_SET_ASIDE:])
    if not is_usual.any():
        return 1.0
    numbers = numbers[is_usual]
    residuals = has_trait[is_usual] - has_trait[is_usual].mean()
    alone = residuals @ residuals
    agreement = np.sum(np.bincount(numbers, residuals) ** 2) - alone
    sizes = np.bincount(numbers)
    standard_error = np.sqrt(2 * sizes @ (sizes - 1)) * alone / len(residuals)
    return float(1 + agreement / alone) if agreement > _LEAST_STANDARD_ERRORS * standard_error else 1.0


def _hash_values(loaded: LoadedData, name: str) -> Ints:
    """By source row. Millions of names need not be read. A row with an empty cell stands alone."""
    table = loaded.table
    column = table.find_column(name)
    cell = table.trimmed_sql(column)
    hashed = f"CASE WHEN coalesce({cell}, '') = '' THEN hash(rowid) ELSE hash({cell}) END"
    hashes: Ints = table.database.arrays(f"SELECT {hashed} FROM {table.hold([column])} ORDER BY rowid")[0]
    return hashes
