"""The rows that stay in one half of the search for rules."""

from misslens.analysis.explaining.cluster_guess import clustering_columns, guessed_clusters
from misslens.analysis.explaining.signals import clusters_in_series
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.splits.clusters import RowClusters
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings


@visits_rows
def clusters_to_halve(loaded: LoadedData, settings: Settings) -> RowClusters | None:
    """Those in force, else the periods of a series, else those of a column whose rows seem to be related."""
    return loaded.validation.clusters or clusters_in_series(loaded) or guess_unsearched_clusters(loaded, settings)


@visits_rows
def guess_unsearched_clusters(loaded: LoadedData, settings: Settings) -> RowClusters | None:
    """One customer in both halves would bear out any rule that happens to describe that customer.

    A column that the analyst names for the search is wanted in rules, and so is not taken.
    """
    wanted = set(map(name_key, (*settings.search_column, *settings.search_also)))
    names = [name for name in clustering_columns(loaded) if name_key(name) not in wanted]
    return guessed_clusters(loaded, names[0]) if names else None
