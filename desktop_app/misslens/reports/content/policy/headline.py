"""The headline of a proposal: better, worse or too few cases to tell, on the best evidence that there is."""

import math
from dataclasses import replace

from misslens.core.formatting import format_amount
from misslens.evaluation.backtest.evidence import Assessment, Basis, Evidence, judge_counts, judge_saving
from misslens.evaluation.backtest.gains import Gains
from misslens.evaluation.metrics.interval_arithmetic import times
from misslens.evaluation.metrics.paired import Finding
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.outcomes.side_by_side import signed_range_text
from misslens.reports.content.policy.verdict import (
    PolicyDifferences,
    Verdict,
    differences_phrase,
    is_unchanged,
    policy_verdict,
    reference_name,
    said_of,
    saving_range,
)
from misslens.reports.content.words.as_cheap import as_cheap_range
from misslens.reports.content.words.intervals import explain_interval
from misslens.reports.content.words.settling import what_would_settle
from misslens.reports.content.words.wording import PENDING, as_sentence, continued, join_sentences

_FINDINGS = {Finding.BETTER: "Better", Finding.WORSE: "Worse", Finding.TOO_FEW: "Too few cases to tell"}
_TRADE_OFF = "A trade-off"
_CROSS_VALIDATED = (
    "Ten-fold cross-validation: each tenth of the cases is flagged by the threshold that the others chose."
)


def leading_verdict(evaluation: ScoredEvaluation, *, has_table: bool = False) -> Verdict | None:
    """None when there is nothing to set the proposal against. Above `evidence_table` it does not repeat that."""
    evidence = evaluation.evidence
    if evidence is None:
        return None
    if is_unchanged(evaluation):
        return policy_verdict(evaluation, evidence.change)
    if evidence.change.has_cooldown:
        return _led_by_pages(evaluation, evidence)
    beside = "" if has_table else _beside(evaluation, evidence)
    caveat = _flattery(evaluation, evidence)
    if evidence.gains is None and evidence.basis is Basis.CROSS_VALIDATED:
        return Verdict(f"Cross-validating it against {reference_name(evidence.change)}{PENDING}", beside, caveat=caveat)

    differences = None if evidence.gains is None else PolicyDifferences.of_gains(evidence.gains)
    plain = policy_verdict(evaluation, evidence.change, differences)
    sentence = _with_basis(evaluation, evidence, plain.sentence)
    where = "The"
    if sentence == plain.sentence:
        where = "In this held-out test, the" if evaluation.is_held_out_test else "On these rows, the"
    if evidence.gains is None:
        pending = f"{where} 95% interval is {PENDING}"
        return Verdict(sentence, join_sentences(pending, plain.detail, beside), caveat=caveat)

    figures = _leading_figures(evaluation, evidence.gains)
    if evaluation.settings.costs_are_stated:
        assessment = judge_saving(evidence.gains.saving, evidence.size)
    else:
        assessment = judge_counts(evidence.gains, evidence.size)
    detail = join_sentences(
        _interval_sentence(figures, where), _settling_sentence(assessment, evidence), plain.detail, beside
    )
    return Verdict(_with_finding(sentence, assessment, figures), detail, _method_of(evidence, figures), caveat)


def is_led_by_cross_validation(evidence: Evidence) -> bool:
    """Under a cool-down the pages lead."""
    return evidence.basis is Basis.CROSS_VALIDATED and not evidence.change.has_cooldown


def _led_by_pages(evaluation: ScoredEvaluation, evidence: Evidence) -> Verdict:
    """Pages are replayed and not sampled, and no threshold rule goes by them."""
    verdict = policy_verdict(evaluation, evidence.change)
    if evidence.basis is Basis.CROSS_VALIDATED:
        return verdict
    sentence = _with_basis(evaluation, evidence, verdict.sentence)
    return Verdict(sentence, join_sentences(verdict.detail, _beside(evaluation, evidence)))


def _with_basis(evaluation: ScoredEvaluation, evidence: Evidence, sentence: str) -> str:
    if evidence.basis is Basis.HELD_OUT:
        return said_of("held-out", sentence)
    if evidence.basis is Basis.CROSS_VALIDATED:
        return f"Cross-validated, it {continued(sentence)}"
    return sentence if evaluation.held_out is None else said_of("validation", sentence)


def _with_finding(sentence: str, assessment: Assessment, figures: list[Metric]) -> str:
    if assessment.finding is not None:
        return f"{_FINDINGS[assessment.finding]}: {continued(sentence)}"
    return f"{_TRADE_OFF}: {continued(sentence)}" if figures else sentence


def _leading_figures(evaluation: ScoredEvaluation, gains: Gains) -> list[Metric]:
    """The saving, or else the changes in caught and in false alarms. Empty if the two policies cannot differ."""
    figures = [gains.saving] if evaluation.settings.costs_are_stated else [gains.caught, times(gains.spared, -1)]
    return [] if all(figure.low == figure.high for figure in figures) else figures


def _interval_sentence(figures: list[Metric], where: str) -> str:
    if not figures:
        return ""
    if len(figures) == 1:
        return f"{where} 95% interval is {saving_range(figures[0])}."
    caught, false_alarms = (signed_range_text(_in_whole_cases(figure), format_amount) for figure in figures)
    return f"{where} 95% intervals are {caught} caught and {false_alarms} false alarms, over workloads like this one."


def _in_whole_cases(change: Metric) -> Metric:
    assert change.low is not None and change.high is not None
    return replace(change, low=math.floor(change.low), high=math.ceil(change.high))


def _settling_sentence(assessment: Assessment, evidence: Evidence) -> str:
    noun = "incidents" if evidence.unit == "incidents" else "cases"
    return as_sentence(what_would_settle(assessment.more_cases, evidence.size, noun))


def _beside(evaluation: ScoredEvaluation, evidence: Evidence) -> str:
    """What the same rows show, where the headline is of others."""
    change = evaluation.against_current
    if change is None or evidence.basis is Basis.SAME_ROWS:
        return ""
    if change.has_cooldown:
        return said_of("validation", policy_verdict(evaluation, change).sentence)
    phrase = differences_phrase(evaluation, change)
    if evidence.basis is Basis.HELD_OUT:
        return f"On the validation rows it {phrase}."
    if evidence.gains is not None and PolicyDifferences.of_gains(evidence.gains) == PolicyDifferences.of_change(change):
        return ""
    return f"On the rows that chose the threshold it {phrase}."


def _flattery(evaluation: ScoredEvaluation, evidence: Evidence) -> str:
    """What may have been fitted to these rows, and is not allowed for."""
    new_rules = evidence.change.new_rules
    if evidence.basis is Basis.CROSS_VALIDATED and new_rules:
        rules = "rule" if len(new_rules) == 1 else "rules"
        return f"Only the threshold is cross-validated: if these rows suggested the {rules}, expect less."
    if evidence.basis is Basis.SAME_ROWS and _may_be_tuned_by_eye(evaluation, evidence):
        return "If you set the threshold by these rows' cost, expect less."
    return ""


def _may_be_tuned_by_eye(evaluation: ScoredEvaluation, evidence: Evidence) -> bool:
    """Whether a threshold that saves something was moved to where the cost is as good as the least."""
    change = evidence.change
    as_cheap = as_cheap_range(evaluation)
    if as_cheap is None or evaluation.is_held_out_test or change.current.threshold == change.proposed.threshold:
        return False
    return (change.saving or 0) > 0 and as_cheap.loosest <= evaluation.cutoff <= as_cheap.strictest


def _method_of(evidence: Evidence, figures: list[Metric]) -> str:
    # The figures share a method, and the longest account is one with a caveat.
    method = max(map(explain_interval, figures), key=len, default="")
    return f"{_CROSS_VALIDATED}\n{method}".strip() if evidence.basis is Basis.CROSS_VALIDATED else method
