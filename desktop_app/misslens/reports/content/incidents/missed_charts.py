"""A small chart for each incident of which nobody would have heard in time."""

import math
from dataclasses import replace

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.formatting import format_count, format_duration
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.times import SECOND
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.content.charts.signal_chart import SignalChart, entity_of, has_time
from misslens.reports.content.document import Block, build_blocks, heading, note
from misslens.reports.content.example_cards import Card, Examples
from misslens.reports.content.examples.case_facts import incident_title, review_text
from misslens.reports.content.examples.close_ups import CloseUps
from misslens.reports.content.groups.incident_outcomes import heard_in_time, incident_outcomes
from misslens.reports.content.report_data import CaseDetails, ReportData
from misslens.reports.content.words.wording import join_sentences
from misslens.review.case_rows import scores_and_costs

MOST_CHARTS = 16
_WHY_MISSED = {
    "below threshold": "Missed: the score never reached the threshold.",
    "no data": "Missed: no row in it has a score.",
    "never-flag rule": "Missed: a never-flag rule let it through.",
    "held": "Missed: no alert outlasted the hold in time.",
    "not reached": "Missed: its alerts were beyond the review capacity.",
    "stopped": "Missed: the score reached the threshold, but another part of the policy stopped the alert.",
    "too late": "Missed: the score reached the threshold only after the deadline.",
}


@visits_rows
def missed_incident_blocks(report: ReportData, with_cases: bool) -> list[Block]:
    """The data must have incidents and times. Only `with_cases` do the charts have the signal and the review."""
    evaluation = report.scored
    detection = evaluation.validation.detection
    assert detection is not None
    places = _unheard_places(evaluation, detection)
    if not len(places):
        return []
    shown = places[:MOST_CHARTS]
    cases = CaseRefs.of_incidents(detection.incidents.numbers[shown])
    notes = list(map(_review_note, report.details_of(cases))) if with_cases else [""] * len(cases)
    close_ups = CloseUps(report.analysis, evaluation, with_signal=with_cases)
    cards = []
    for place, case, review in zip(shown.tolist(), cases, notes, strict=True):
        report_progress()
        title = incident_title(detection.incidents.spans, case.incident_number)
        chart = close_ups.chart(case, title) if close_ups.can_draw(case) else None
        cards.append(Card(title, _what_happened(evaluation, evaluation.validation, place), note=review, chart=chart))
    title = "Incidents without a page in time" if detection.is_in_time[places].any() else "Missed incidents"
    return build_blocks(heading(title), Examples(cards=tuple(cards)), note(_limit_sentence(evaluation, len(places))))


@visits_rows
def held_out_cards(report: ReportData) -> Examples:
    """The earliest, with no signal or review, since nobody reviews held-out rows. The data must have times."""
    evaluation = report.scored
    point = evaluation.held_out
    assert point is not None and point.detection is not None
    incidents = point.detection.incidents
    places = np.flatnonzero(~heard_in_time(point.detection, evaluation.pages_of(point)))[:MOST_CHARTS]
    cards = []
    for place, case in zip(places.tolist(), CaseRefs.of_incidents(incidents.numbers[places]), strict=True):
        report_progress()
        title = incident_title(incidents.spans, case.incident_number)
        series = SignalChart(evaluation, entity_of(point.split, case), None, blind=False, held_out=point)
        chart = None
        if has_time(point.split, case) and not series.is_empty:
            chart = replace(series.close_up(evaluation, case), title=title)
        cards.append(Card(title, _what_happened(evaluation, point, place), chart=chart))
    return Examples(cards=tuple(cards))


def _unheard_places(evaluation: ScoredEvaluation, detection: Detection) -> Ints:
    """The missed incidents and those that a cool-down silences: the reviewed first, then by cost, then by onset."""
    places = np.flatnonzero(~heard_in_time(detection, evaluation.pages))
    cases = CaseRefs.of_incidents(detection.incidents.numbers[places])
    is_reviewed = cases.is_among(CaseRefs.of([]) if evaluation.reviewed is None else evaluation.reviewed.cases)
    return places[np.lexsort((-scores_and_costs(evaluation, cases).cost, ~is_reviewed))]


def _what_happened(evaluation: ScoredEvaluation, point: OperatingPoint, place: int) -> str:
    detection = point.detection
    assert detection is not None
    if detection.is_in_time[place]:
        pages = evaluation.pages_of(point)
        assert pages is not None and pages.incidents is not None
        page_delay = pages.incidents.delays[place]
        if math.isnan(page_delay):
            return "Caught, but the cool-down muted every alert."
        return f"Paged late by the cool-down: {_after_onset(detection, page_delay)}."
    if point is evaluation.validation:
        outcome = incident_outcomes(evaluation, detection)(place)
    else:
        outcome = _held_out_outcome(point, detection, place)
    delay = detection.delays[place]
    if outcome == "too late" and not math.isnan(delay):
        return f"Late: first alert {_after_onset(detection, delay)}."
    return _WHY_MISSED[outcome]


def _held_out_outcome(point: OperatingPoint, detection: Detection, place: int) -> str:
    """The parts of the policy are traced only on the validation rows, so none is named."""
    outcome = detection.outcome(place)
    bare = point.split.bare.incidents
    assert bare is not None
    reaches_threshold = not math.isnan(bare.delays(detection.cutoff)[place])
    return "stopped" if outcome == "below threshold" and reaches_threshold else outcome


def _after_onset(detection: Detection, seconds: float) -> str:
    deadline = (detection.incidents.deadline or 0) / SECOND
    return f"after {format_duration(seconds)}, against a deadline of {format_duration(deadline)}"


def _review_note(case: CaseDetails) -> str:
    causes = f"{'; '.join(case.rule_causes)} (by rule)" if case.rule_causes else case.said("cause")
    return join_sentences(causes and f"Cause: {causes}.", review_text(case))


def _limit_sentence(evaluation: ScoredEvaluation, count: int) -> str:
    if count <= MOST_CHARTS:
        return ""
    order = "the costliest" if evaluation.settings.cost_fn_column else "the earliest"
    if evaluation.reviewed is not None and evaluation.reviewed.reviews:
        order = f"the reviewed, and then {order}"
    return f"{MOST_CHARTS} of the {format_count(count, 'incident')} are drawn: {order}."
