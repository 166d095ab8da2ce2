"""Searching the validation cases for what the misses share, and what the false alarms share."""

from misslens.analysis.explaining.cluster_guess import clusters_by_column
from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import (
    NAMES_CLUSTERS,
    DescribingColumns,
    describing_columns,
    names_mere_clusters,
    readable_kind,
)
from misslens.analysis.explaining.traits import has_every_case
from misslens.analysis.explaining.weak_slice_search import ErrorSearch
from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.grouping import MOST_GROUPS
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.weak_slice_results import WeakSlice, WeakSliceSearch
from misslens.reading.columns.categories import estimate_distinct_values
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings

TAKEN_OUT = "it was taken out"


@visits_rows
def find_weak_slices(loaded: LoadedData, evaluation: Evaluation) -> WeakSliceSearch:
    """Searches the columns that the analyst chose, or else all that describe a case."""
    if not isinstance(evaluation, ScoredEvaluation):
        raise needs_scores_error()
    columns = searched_columns(loaded, evaluation.settings)
    findings: list[WeakSlice] = []
    tried = 0
    untested = []
    only_counted = tuple(cell for cell in ERROR_CELLS if not has_every_case(loaded, cell))
    for cell in ERROR_CELLS:
        if cell in only_counted:
            untested.append(cell)
            continue
        search = ErrorSearch(loaded, evaluation, cell)
        findings += search.find(columns.kinds)
        tried += search.slices_tried
        if not search.is_possible:
            untested.append(cell)
    clusters = clusters_by_column(loaded)
    return WeakSliceSearch(
        threshold=evaluation.threshold,
        findings=tuple(findings),
        tried=tried,
        untested=tuple(untested),
        columns=columns.names,
        left_out=columns.left_out,
        from_detectors=columns.from_detectors,
        from_label=columns.from_label,
        related_by=None if clusters is None else clusters.column,
        only_counted=only_counted,
    )


def needs_scores_error() -> InputError:
    return InputError("Weak slices need a score column.", "Name it with --score.")


def searched_columns(loaded: LoadedData, settings: Settings) -> DescribingColumns:
    """The describing columns, as the analyst has amended them."""
    only = _as_spelt(loaded, settings, "search_column")
    added = _as_spelt(loaded, settings, "search_also")
    skipped = _as_spelt(loaded, settings, "search_skip")
    table = loaded.table
    table.hold(table.find_column(name) for name in (*only, *added) if table.has_column(name))
    describing = DescribingColumns(kinds={}, left_out={}) if only else describing_columns(loaded)
    kinds: dict[str, ColumnKind | None] = dict(describing.kinds)
    left_out = dict(describing.left_out)
    for name in (*only, *added):
        kinds[name] = readable_kind(loaded, name) or _categories_if_few_enough(loaded, name)

    searched = {}
    for name, kind in kinds.items():
        report_progress()
        reason = TAKEN_OUT if name in skipped else _why_not_searched(loaded, name, kind)
        if reason is not None:
            left_out[name] = reason
        elif kind is not None:
            searched[name] = kind
    return DescribingColumns(
        kinds={name: searched[name] for name in loaded.columns if name in searched},
        left_out={name: left_out[name] for name in loaded.columns if name in left_out and name not in searched},
        from_detectors=tuple(name for name in describing.from_detectors if name not in kinds),
        from_label=tuple(name for name in describing.from_label if name not in kinds),
    )


def _as_spelt(loaded: LoadedData, settings: Settings, setting: str) -> list[str]:
    """The columns that a setting names, as the file or the incident log spells them."""
    table = loaded.table
    in_log = {name.casefold(): name for name in loaded.columns if not table.has_column(name)}
    names = getattr(settings, setting)
    return [in_log.get(name.casefold()) or table.names[table.find_column(name, setting)] for name in names]


def _categories_if_few_enough(loaded: LoadedData, name: str) -> ColumnKind | None:
    value_count = estimate_distinct_values(loaded.table, loaded.table.find_column(name))
    return ColumnKind.CATEGORY if value_count <= MOST_GROUPS else None


def _why_not_searched(loaded: LoadedData, name: str, kind: ColumnKind | None) -> str | None:
    if names_mere_clusters(loaded, name):
        return NAMES_CLUSTERS
    if kind is None:
        return "it has too many values"
    if kind is ColumnKind.TIME:
        try:
            loaded.condition_reader().rows.read_function(loaded.table.find_column(name), "hour")
        except InputError:
            return "its times could not be read"
    return None
