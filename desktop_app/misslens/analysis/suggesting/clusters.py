"""The rows that stay in one half of the search for rules, when the analyst has named no clusters."""

from misslens.analysis.explaining.cluster_guess import clustering_columns, hash_values
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.backtest.suggesting.halves import RowGroups
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings


@visits_rows
def guess_row_groups(loaded: LoadedData, settings: Settings) -> RowGroups | None:
    """One customer in both halves would bear out any rule that happens to describe that customer.

    A column that the analyst names for the search is wanted in rules, and so is not taken.
    """
    wanted = set(map(name_key, (*settings.search_column, *settings.search_also)))
    names = [name for name in clustering_columns(loaded) if name_key(name) not in wanted]
    return RowGroups(names[0], hash_values(loaded, names[0])) if names else None
