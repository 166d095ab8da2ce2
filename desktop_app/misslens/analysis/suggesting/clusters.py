"""Finding the column, such as a customer's, whose rows share their labels, when the analyst has named none."""

from functools import partial

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import AN_ID, TOO_MANY_VALUES, describing_columns
from misslens.core.arrays import Ints
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.backtest.suggesting.halves import RowGroups
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.slices.bursts import Clusters
from misslens.reading.columns.categories import estimate_distinct_values
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings
from misslens.settings.spec import Stage

_FEWEST_VALUES = 100
_FEWEST_ROWS_TO_A_VALUE = 1.5
_MOST_COLUMNS = 5
_ROWS_SAMPLED = 300_000
_LEAST_DESIGN_EFFECT = 1.5


@visits_rows
def guess_row_groups(loaded: LoadedData, settings: Settings) -> RowGroups | None:
    """One customer in both halves would bear out any rule that happens to describe that customer.

    A column that the analyst names for the search is wanted in rules, and so is not taken.
    """
    key = ("column of clusters", loaded.settings.key(Stage.CASES))
    clustering: tuple[str, ...] = loaded.table.cached(key, partial(_clustering_columns, loaded))
    wanted = set(map(name_key, (*settings.search_column, *settings.search_also)))
    names = [name for name in clustering if name_key(name) not in wanted]
    return RowGroups(names[0], _hashes(loaded, names[0])) if names else None


def _clustering_columns(loaded: LoadedData) -> tuple[str, ...]:
    """The strongest first."""
    table = loaded.table
    describing = describing_columns(loaded)
    most_values = len(loaded.dataset) / _FEWEST_ROWS_TO_A_VALUE
    categories = [name for name, kind in describing.kinds.items() if kind is ColumnKind.CATEGORY]
    ids = [name for name, reason in describing.left_out.items() if reason in (AN_ID, TOO_MANY_VALUES)]
    names = [
        name
        for name in filter(table.has_column, [*ids, *categories])
        if _FEWEST_VALUES <= estimate_distinct_values(table, table.find_column(name)) <= most_values
    ]
    effects = {name: _design_effect(loaded, name) for name in names[:_MOST_COLUMNS]}
    clustering = [name for name, effect in effects.items() if effect >= _LEAST_DESIGN_EFFECT]
    return tuple(sorted(clustering, key=lambda name: -effects[name]))


def _design_effect(loaded: LoadedData, name: str) -> float:
    """Of the labels, in a sample of whole groups."""
    report_progress()
    hashes = _hashes(loaded, name)
    is_sampled = loaded.validation.evaluated & (hashes % (1 + len(hashes) // _ROWS_SAMPLED) == 0)
    _, numbers = np.unique(hashes[is_sampled], return_inverse=True)
    return Clusters(numbers, loaded.dataset.label[is_sampled] == POSITIVE, None).design_effect


def _hashes(loaded: LoadedData, name: str) -> Ints:
    """Millions of names need not be read. A row with an empty cell stands alone."""
    table = loaded.table
    column = table.find_column(name)
    cell = table.trimmed_sql(column)
    hashed = f"CASE WHEN coalesce({cell}, '') = '' THEN hash(rowid) ELSE hash({cell}) END"
    hashes: Ints = table.database.arrays(f"SELECT {hashed} FROM {table.hold([column])} ORDER BY rowid")[0]
    return hashes
