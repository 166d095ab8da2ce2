"""The sets of rows that a paper reports on, each with its markers."""

from dataclasses import dataclass
from enum import StrEnum

from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.words import wording
from misslens.reports.content.words.detector_names import flagged_scores_text
from misslens.settings.report_sections import SectionName
from misslens.settings.threshold_value import FLAG_NOTHING


class Rows(StrEnum):
    """Which rows a cohort is."""

    ALL = "all"
    VALIDATION = "validation"
    HELD_OUT = "held-out"

    @property
    def in_a_paper(self) -> str:
        """There, a validation set is one that had no part in choosing the cut-off."""
        return "derivation set" if self is Rows.VALIDATION else f"{self} set"


@dataclass(frozen=True)
class Marker:
    """A detector at its cut-off."""

    name: str
    cutoff: str
    outcome: Outcome
    point: OperatingPoint | None = None
    """None for a typed matrix."""


@dataclass(frozen=True)
class Cohort:
    """Rows that are reported together."""

    rows: Rows
    main: Marker
    """On all of them."""
    markers: tuple[Marker, ...]
    """The main one first, and all on the cases that they have in common."""

    def titled(self, title: str) -> str:
        return title if self.rows is Rows.ALL else f"{title}, {self.rows.in_a_paper}"


def suits_a_paper(evaluation: Evaluation) -> bool:
    """A search has no true negatives to speak of, and labels alone have no test."""
    if isinstance(evaluation, ScoredEvaluation):
        return evaluation.prepared.queries is None
    return not isinstance(evaluation, DataEvaluation)


def is_for_a_paper(evaluation: Evaluation) -> bool:
    settings = evaluation.settings
    return SectionName.PAPER.is_wanted(settings.without_section, settings.with_section) and suits_a_paper(evaluation)


def cohorts_of(evaluation: Evaluation) -> list[Cohort]:
    """The held-out rows lead, once they may be shown."""
    if not isinstance(evaluation, ScoredEvaluation):
        typed = Marker("Typed matrix", "", evaluation.outcome)
        return [Cohort(Rows.ALL, typed, (typed,))]
    if evaluation.held_out is None:
        return [validation_cohort(evaluation)]
    main = _main_marker(evaluation, evaluation.held_out)
    return [Cohort(Rows.HELD_OUT, main, (main,)), validation_cohort(evaluation)]


def validation_cohort(evaluation: ScoredEvaluation) -> Cohort:
    rows = Rows.ALL if evaluation.prepared.held_out is None else Rows.VALIDATION
    main = _main_marker(evaluation, evaluation.validation)
    if evaluation.ranking is None:
        return Cohort(rows, main, (main,))
    markers = [_main_marker(evaluation, evaluation.ranking.main.point)]
    for row in evaluation.ranking.in_order[1:]:
        markers.append(_marker(row.point, flagged_scores_text(evaluation, row)))
    return Cohort(rows, main, tuple(markers))


def _main_marker(evaluation: ScoredEvaluation, point: OperatingPoint) -> Marker:
    cutoff = wording.threshold_text(evaluation.threshold, evaluation)
    if wording.flags_predicted_class(evaluation):
        cutoff = "predicted class"
    elif wording.flags_by_decision(evaluation):
        cutoff = "its own decision"
    else:
        cutoff = wording.threshold_comparison(point.split.detector.direction, cutoff)
    return _marker(point, cutoff)


def _marker(point: OperatingPoint, cutoff: str) -> Marker:
    if point.threshold is FLAG_NOTHING:
        cutoff = "none"
    if point.split.parts.changes_flags:
        cutoff += ", with policy"
    return Marker(point.split.detector.title, cutoff, point.outcome, point)
