"""Evaluating on the labels after review, in place of those in the data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.evaluation.labels.corrections import Corrections
from misslens.evaluation.prepared_data import prepare_corrected
from misslens.evaluation.threshold_analysis import analyse_thresholds
from misslens.reading.loading import LoadedData
from misslens.review.cause_matching import CauseMatcher
from misslens.review.index import ReviewIndex
from misslens.settings.settings import Settings


class Relabelled(NamedTuple):
    """The same rows under other labels, with what a review index needs to move to them."""

    loaded: LoadedData
    matcher: CauseMatcher


def corrections_in(index: ReviewIndex) -> Corrections:
    """Those that an evaluation can use. Held-out rows keep their labels, or they would no longer be unseen."""
    imported = index.loaded.prepared.imported.validation
    labels = imported.dataset.label
    by_row = {}
    for case, new in index.reviewed.new_labels.items():
        if case.is_incident or not imported.included[case.row]:
            continue
        if new.label != UNKNOWN or labels[case.row] != UNKNOWN:
            by_row[case.row] = new
    return Corrections(by_row)


def wanted_corrections(settings: Settings, index: ReviewIndex) -> Corrections | None:
    """None for the labels as imported."""
    return corrections_in(index) if settings.corrected_labels else None


@visits_rows
def relabel(loaded: LoadedData, corrections: Corrections | None, criteria: Sequence[Criterion]) -> Relabelled:
    """Sorts the cases again, but reads no file. `criteria` are those of the causes' rules."""
    prepared = loaded.prepared.imported
    if corrections is not None:
        prepared = prepare_corrected(prepared, corrections, loaded.settings)
    try:
        relabelled = replace(loaded, threshold_analysis=analyse_thresholds(prepared, loaded.settings, loaded.grouping))
    except InputError as error:
        remedy = "Choose another rule, or go back to the data's labels with --unset corrected-labels."
        raise InputError(f"The corrected labels cannot be used. {error.cause}", remedy) from None
    matcher = CauseMatcher(relabelled)
    matcher.matches_for(criteria)
    return Relabelled(relabelled, matcher)
