"""The two lines at the top of a case: what happened to it, and what it would take to change that."""

import math
from typing import NamedTuple

from misslens.core.formatting import format_brief, format_count, format_duration
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.evaluation.labels.corrections import NewLabel
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.review.decision_wording import decision_sentence, overruling_sentence
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.deciders import review_word
from misslens.reports.content.policy.paging import earlier_page_sentence, first_page_sentence
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.score_format import has_graded_scores
from misslens.reports.content.words.wording import join_sentences
from misslens.review.case_rows import CaseOutcome, case_outcomes

_USUAL_DETECTIONS = ("in time", "below threshold")
"""These say no more than "caught" and "missed" do."""


class CaseWording(NamedTuple):
    """A headline, and the line under it."""

    headline: str
    standing: str


def describe_case(loaded: LoadedData, evaluation: DataEvaluation, case: CaseRef) -> CaseWording:
    (outcome,) = case_outcomes(evaluation, CaseRefs.of([case]))
    if not isinstance(evaluation, ScoredEvaluation):
        return CaseWording("Unlabelled" if outcome.outcome == "unlabelled" else "Labelled case", "")
    if _is_of_query_not_run(evaluation, case):
        return CaseWording("Query not run", "This run has no results for its query.")
    parts = [outcome.outcome.capitalize()]
    if loaded.class_names and not case.is_incident and loaded.class_of(case.row):
        parts = _with_classes(loaded, case.row, outcome)
    corrections = evaluation.prepared.corrections
    if corrections is not None and not case.is_incident and case.row in corrections.by_row:
        parts = _after_correction(corrections.by_row[case.row], outcome)
    delay = ""
    detection = evaluation.validation.detection
    if detection is not None and case.is_incident and evaluation.split.contains(case):
        place = evaluation.split.incident_place(case.incident_number)
        if detection.outcome(place) not in _USUAL_DETECTIONS:
            parts.append(detection.outcome(place))
        if detection.has_times and not math.isnan(detection.delays[place]):
            delay = f"First alert after {format_duration(detection.delays[place])}."
        delay = join_sentences(
            delay, first_page_sentence(evaluation.pages, place), earlier_page_sentence(evaluation, place)
        )
    if outcome.decision is not None and outcome.decision.is_automatic is not None:
        parts.append(review_word(outcome.decision))
    if outcome.cell in ERROR_CELLS and evaluation.settings.costs_are_stated:
        cost = cost_text(outcome.cost, evaluation.settings)
        parts.append(cost if evaluation.settings.cost_unit else f"costs {cost}")
    decided = decision_sentence(evaluation, outcome.decision)
    if not has_graded_scores(evaluation):
        return CaseWording(" · ".join(parts), decided)
    standing = join_sentences(
        _score_sentence(evaluation, case, outcome), decided, delay, _price_of_changing(evaluation, outcome)
    )
    return CaseWording(" · ".join(parts), standing)


def _is_of_query_not_run(evaluation: ScoredEvaluation, case: CaseRef) -> bool:
    queries = evaluation.prepared.queries
    if queries is None or case.is_incident:
        return False
    return bool(queries.run.was_skipped[queries.run.query.codes[case.row]])


def _with_classes(loaded: LoadedData, row: int, outcome: CaseOutcome) -> list[str]:
    own_class = loaded.class_of(row)
    predicted = loaded.predicted_class(row)
    if predicted in ("", own_class):
        return [outcome.outcome.capitalize(), f"class {own_class}"]
    confusion = f"{own_class}, predicted as {predicted}"
    # One other class taken for another is ignored by the class under study, but hardly rightly.
    return [confusion] if outcome.cell == "tn" else [outcome.outcome.capitalize(), confusion]


def _after_correction(new_label: NewLabel, outcome: CaseOutcome) -> list[str]:
    if outcome.outcome == "unlabelled":
        return ["Left out after review"]
    return [outcome.outcome.capitalize(), f"label corrected to {new_label.text}"]


def _score_sentence(evaluation: ScoredEvaluation, case: CaseRef, outcome: CaseOutcome) -> str:
    if outcome.score is not None:
        name = "Peak score" if case.is_incident else "Score"
        if evaluation.prepared.classes is not None:
            # Beside several classes' probabilities, a bare score would not say whose it is.
            name = f"{name} ({evaluation.settings.score})"
        # The ranked list below gives the rank.
        return "" if evaluation.settings.top else f"{name} {format_brief(outcome.score)}."
    if case.is_incident or outcome.outcome == "no score":
        return ""
    return "It has no score." if evaluation.retrieval is None else "Never retrieved."


def _price_of_changing(evaluation: ScoredEvaluation, outcome: CaseOutcome) -> str:
    """What moving the threshold just far enough to mend this error would do to the errors of the other kind."""
    if outcome.cell not in ERROR_CELLS:
        return ""
    overruled = overruling_sentence(outcome.decision)
    if overruled:
        return overruled
    sweep = evaluation.sweep
    counts = evaluation.outcome.counts
    if outcome.cell == "fp":
        more_misses = sweep.counts(sweep.stricter(outcome.cutoff)).fn - counts.fn
        price = format_count(more_misses, "more miss", "more misses") if more_misses else "no more misses"
        return f"Silencing it by threshold would take {price}."
    if math.isnan(outcome.cutoff):
        return "No threshold catches it."
    more_false_alarms = sweep.counts(outcome.cutoff).fp - counts.fp
    price = format_count(more_false_alarms, "more false alarm") if more_false_alarms else "no more false alarms"
    return f"Catching it by threshold would take {price}."
