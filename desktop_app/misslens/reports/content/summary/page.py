"""The report's first page: what is proposed, what it misses, what it costs and how far to trust it."""

from pathlib import Path

from misslens.core.formatting import format_amount, format_count
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import SearchDifference
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content import findings
from misslens.reports.content.change.section import change_verdict_blocks
from misslens.reports.content.charts.summary_chart import LeadPlot, lead_chart, lead_plot
from misslens.reports.content.classes import class_lead
from misslens.reports.content.detectors.section import detector_lead
from misslens.reports.content.document import Block, Facts, Figure, Matrix, Text, TextStyle, build_blocks, note
from misslens.reports.content.incidents.false_alarms import early_alarm_blocks
from misslens.reports.content.policy.blocked_money import blocked_fact
from misslens.reports.content.policy.headline import leading_verdict
from misslens.reports.content.policy.paging import pages_fact
from misslens.reports.content.policy.review_bands import reviews_fact
from misslens.reports.content.policy.section import has_policy_section
from misslens.reports.content.policy.verdict import is_unchanged
from misslens.reports.content.policy.words import abridged_paragraph, policy_line
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.requirements import gate_lead
from misslens.reports.content.summary.metrics import lead_metrics
from misslens.reports.content.summary.misses import MAX_NAME_LENGTH, missed_blocks
from misslens.reports.content.summary.search import compared_on_page_one, means_blocks, worst_query_blocks
from misslens.reports.content.summary.trust import trust_blocks
from misslens.reports.content.words import cost_wording, wording
from misslens.reports.content.words.detector_names import quoted_name
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING

_LONGEST_LEAD = 140
"""In characters: about two lines."""
_MOST_BLOCKS_WITH_A_TALL_PLOT = 10
"""With more, a tall plot would make the page shrink."""
_TALL_PLOT_INCHES = 2.7
_LOW_PLOT_INCHES = 2.1


def summary_blocks(report: ReportData, *, for_print: bool = False) -> list[Block]:
    evaluation = report.evaluation
    conclusion = Text(evaluation.settings.conclusion or "", TextStyle.QUOTE)
    classes = class_lead(evaluation) if isinstance(evaluation, ScoredEvaluation) else []
    runs = compared_on_page_one(evaluation)
    lead = [] if runs else _lead(evaluation)
    above = build_blocks(conclusion, gate_lead(report.gate, evaluation), *classes, *lead)
    below = trust_blocks(report, for_print=for_print)
    if isinstance(evaluation, ScoredEvaluation) and runs:
        above += _search_result(evaluation, runs)
        below = worst_query_blocks(report, runs) + below
    elif isinstance(evaluation, ScoredEvaluation):
        above += _scored_result(evaluation, for_print)
        below = missed_blocks(evaluation) + report.once(early_alarm_blocks) + below
    elif isinstance(evaluation, DataEvaluation):
        above += build_blocks(findings.agreement(evaluation.prepared.agreement))
    else:
        above += _typed_result(evaluation, for_print)
    if not for_print or not isinstance(evaluation, ScoredEvaluation) or lead_plot(evaluation) is LeadPlot.NOTHING:
        return above + below
    has_room = len(above) + len(below) <= _MOST_BLOCKS_WITH_A_TALL_PLOT
    plot = Figure((lead_chart(evaluation),), _TALL_PLOT_INCHES if has_room else _LOW_PLOT_INCHES)
    return [*above, plot, *below]


def _lead(evaluation: Evaluation) -> list[Text]:
    if isinstance(evaluation, ScoredEvaluation) and not evaluation.policy.parts.is_bare:
        return _policy_lead(evaluation)
    score_name = wording.score_name(evaluation.settings)
    sentence = wording.flagging_sentence(evaluation).replace(
        score_name, shortened_in_middle(score_name, MAX_NAME_LENGTH)
    )
    return [Text(sentence, TextStyle.LEAD)]


def _policy_lead(evaluation: ScoredEvaluation) -> list[Text]:
    """A policy that is too long for a headline gets a short one. The section on the policy never cuts it."""
    sentences = abridged_paragraph(evaluation.policy, evaluation)
    if len(sentences) <= _LONGEST_LEAD:
        return [Text(sentences, TextStyle.LEAD)]
    line = shortened_in_middle(policy_line(evaluation.policy, evaluation), _LONGEST_LEAD)
    return [Text(f"Flag by a policy: {line}", TextStyle.LEAD), Text(sentences)]


def _effect_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    """What the proposal changes."""
    verdict = leading_verdict(evaluation)
    if verdict is None or is_unchanged(evaluation):
        return []
    current = evaluation.current
    reference = ""
    if current is not None and has_policy_section(evaluation):
        reference = f"The current policy is {policy_line(current.policy, evaluation)}."
    elif current is not None and current.threshold is FLAG_NOTHING:
        reference = "The current threshold flags nothing."
    elif current is not None:
        reference = f"The current threshold is {wording.threshold_text(current.threshold, evaluation)}."
    detail = wording.join_sentences(verdict.detail, verdict.caveat, reference)
    return build_blocks(Text(verdict.sentence, TextStyle.VERDICT), detail)


def _typed_result(evaluation: Evaluation, for_print: bool) -> list[Block]:
    return build_blocks(
        note("The counts were typed in, not measured from data."),
        *_result_blocks(evaluation, evaluation.outcome, subject="It"),
        Facts({"Costs": _costs_fact(evaluation, for_print), "Baseline": findings.baseline(evaluation)}),
    )


def _scored_result(evaluation: ScoredEvaluation, for_print: bool) -> list[Block]:
    """It is the held-out result when there is one."""
    point = evaluation.held_out or evaluation.validation
    effect = _effect_blocks(evaluation) + change_verdict_blocks(evaluation)
    detectors = detector_lead(evaluation)
    ranking = evaluation.ranking
    subject = "it" if ranking is None else quoted_name(ranking, ranking.main)
    if evaluation.held_out is not None:
        subject = f"On the held-out data {subject}"
    elif evaluation.settings.has_held_out:
        subject = f"On the validation data {subject}"
    elif effect:
        subject = f"In all {subject}" if evaluation.cross_validation is None else f"As tuned, {subject}"
    elif ranking is None:
        subject = "It"
    facts: dict[str, str | None] = {
        "Costs": _costs_fact(evaluation, for_print),
        "Reviews": reviews_fact(point, evaluation.held_out_current if evaluation.held_out else evaluation.current),
        "Good money blocked": blocked_fact(evaluation, point),
        "Incidents": "" if evaluation.settings.unit == "incidents" else findings.detection(point),
        "Pages": pages_fact(evaluation, point),
    }
    if evaluation.held_out is None:
        facts["Baseline"] = findings.baseline(evaluation) if evaluation.prepared.classes is None else ""
        facts["Least cost"] = cost_wording.least_cost_fact(evaluation)
    result = _result_blocks(evaluation, point.outcome, subject=subject)
    return build_blocks(_setup_note(evaluation), *effect, *detectors, *result, Facts(facts))


def _search_result(evaluation: ScoredEvaluation, runs: SearchDifference) -> list[Block]:
    verdicts = [*detector_lead(evaluation), *change_verdict_blocks(evaluation), *_effect_blocks(evaluation)]
    setup = wording.join_sentences(f"{wording.flagging_sentence(evaluation)}.", _setup_note(evaluation).text)
    return build_blocks(*verdicts, note(setup), *means_blocks(runs))


def _costs_fact(evaluation: Evaluation, for_print: bool) -> str:
    """In print, the limits say that none are stated."""
    sentence = cost_wording.cost_sentence(evaluation)
    if evaluation.settings.costs_are_stated:
        return sentence
    return "" if for_print else f"Not stated. {sentence} Use --cost-fn and --cost-fp."


def _setup_note(evaluation: ScoredEvaluation) -> Text:
    origin = f"The threshold is {wording.how_chosen(evaluation)}."
    if wording.flags_by_decision(evaluation):
        origin = "The detector gives a decision and no score, so there is no threshold to choose."
    sentences = [origin]
    if evaluation.held_out is not None and evaluation.settings.held_out:
        sentences.append(f"The held-out data is {Path(evaluation.settings.held_out).name}.")
    if evaluation.settings.has_incidents or evaluation.settings.weight:
        sentences.append(wording.unit_sentence(evaluation.settings))
    filters = wording.filters_in_force(evaluation.settings)
    if filters:
        sentences.append(f"Rows kept: {'; '.join(filters)}.")
    return note(wording.join_sentences(*sentences))


def _result_blocks(evaluation: Evaluation, outcome: Outcome, *, subject: str) -> list[Block]:
    """The outcome in words, and then its matrix and metrics. The first sentence begins with `subject`."""
    settings = evaluation.settings
    paragraph = wording.join_sentences(_counts_sentence(outcome, settings, subject), _cost_split(outcome, settings))
    return [Text(paragraph), Matrix(outcome.counts, wording.class_names(evaluation), lead_metrics(evaluation))]


def _counts_sentence(outcome: Outcome, settings: Settings, subject: str) -> str:
    counts = outcome.counts
    noun = _noun_for_a_positive(settings)
    false_alarms = format_count(counts.fp, "false alarm")
    if not counts.positives:
        return f"{subject} has no {noun}s to catch, and raises {false_alarms}."
    return (
        f"{subject} catches {format_amount(counts.tp)} of {format_count(counts.positives, noun)}, "
        f"misses {format_amount(counts.fn)}, and raises {false_alarms}."
    )


def _noun_for_a_positive(settings: Settings) -> str:
    if settings.unit == "incidents":
        return "incident"
    if settings.query:
        return "relevant document"
    return "positive"


def _cost_split(outcome: Outcome, settings: Settings) -> str:
    cost = outcome.cost
    if cost is None or not (outcome.counts.errors or cost.reviews) or not settings.costs_are_stated:
        return ""
    total = cost_wording.with_interval(outcome, settings, beside=(cost.misses, cost.false_alarms, cost.reviews))
    subject = "These errors" if cost.reviews is None else "The errors and reviews"
    return f"{subject} cost {total}: {cost_wording.cost_parts_phrase(cost)}."
