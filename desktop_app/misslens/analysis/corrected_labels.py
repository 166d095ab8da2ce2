"""Evaluating on the labels after review, in place of those in the data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.evaluation.labels.corrections import Corrections
from misslens.evaluation.prepared_data import prepare_corrected
from misslens.evaluation.threshold_analysis import analyse_thresholds
from misslens.reading.loading import LoadedData
from misslens.review.index import ReviewIndex
from misslens.review.new_labels import corrections_in
from misslens.review.rule_matching import RuleMatcher
from misslens.settings.settings import Settings


class Relabelled(NamedTuple):
    """The same rows under other labels, with what a review index needs to move to them."""

    loaded: LoadedData
    matcher: RuleMatcher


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
        raise InputError(f"The corrected labels cannot be used. {error.cause}", error.remedy) from None
    matcher = RuleMatcher(relabelled)
    matcher.matches_for(criteria)
    return Relabelled(relabelled, matcher)
