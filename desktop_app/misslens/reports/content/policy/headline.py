"""The headline of a proposal: better, worse or too few cases to tell, on the best evidence that there is."""

import math

from misslens.core.formatting import format_count
from misslens.evaluation.backtest.evidence import Basis, Evidence, Judgement, judge_counts, judge_saving
from misslens.evaluation.backtest.gains import Gains
from misslens.evaluation.metrics.paired import Finding
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.cost_wording import cost_range
from misslens.reports.content.intervals import explain_interval, range_text
from misslens.reports.content.policy.verdict import (
    Differences,
    Verdict,
    differences_phrase,
    is_unchanged,
    policy_verdict,
    reference_name,
    said_of,
    without_sign,
)
from misslens.reports.content.wording import PENDING, join_sentences

_MOST_TIMES_AS_MANY = 100
_FINDINGS = {Finding.BETTER: "Better", Finding.WORSE: "Worse", Finding.TOO_FEW: "Too few cases to tell"}
_TRADE_OFF = "A trade-off"
_CROSS_VALIDATED = (
    "Ten-fold cross-validation: each tenth of the cases is flagged by the threshold that the others chose."
)


def leading_verdict(evaluation: ScoredEvaluation) -> Verdict | None:
    """None when there is nothing to set the proposal against."""
    evidence = evaluation.evidence
    if evidence is None:
        return None
    if is_unchanged(evaluation):
        return policy_verdict(evaluation, evidence.change)
    if evidence.change.has_cooldown:
        return _led_by_pages(evaluation, evidence)
    if evidence.gains is None and evidence.basis is Basis.CROSS_VALIDATED:
        sentence = f"Cross-validating it against {reference_name(evidence.change)}{PENDING}"
        return Verdict(sentence, _beside(evaluation, evidence))

    differences = None if evidence.gains is None else Differences.of_gains(evidence.gains)
    plain = policy_verdict(evaluation, evidence.change, differences)
    sentence = _with_basis(evaluation, evidence, plain.sentence)
    where = "On these rows, the" if sentence == plain.sentence else "The"
    if evidence.gains is None:
        pending = f"{where} 95% interval is {PENDING}"
        return Verdict(sentence, join_sentences(pending, plain.detail, _beside(evaluation, evidence)))

    figures = _leading_figures(evaluation, evidence.gains)
    if evaluation.settings.costs_are_stated:
        judgement = judge_saving(evidence.gains.saving, evidence.size)
    else:
        judgement = judge_counts(evidence.gains, evidence.size)
    detail = join_sentences(
        _interval_sentence(evaluation, figures, where),
        _settling_sentence(judgement, evidence),
        plain.detail,
        _beside(evaluation, evidence),
    )
    return Verdict(_with_finding(sentence, judgement, figures), detail, _method_of(evidence, figures))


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
        return f"Cross-validated, it {_continued(sentence)}"
    return sentence if evaluation.held_out is None else said_of("validation", sentence)


def _with_finding(sentence: str, judgement: Judgement, figures: list[Metric]) -> str:
    if judgement.finding is not None:
        return f"{_FINDINGS[judgement.finding]}: {_continued(sentence)}"
    return f"{_TRADE_OFF}: {_continued(sentence)}" if figures else sentence


def _continued(sentence: str) -> str:
    return f"{sentence[0].lower()}{sentence[1:]}"


def _leading_figures(evaluation: ScoredEvaluation, gains: Gains) -> list[Metric]:
    """As the sentence has them, each without its sign. There are none when the two policies cannot differ."""
    figures = [gains.saving] if evaluation.settings.costs_are_stated else [gains.caught, gains.spared]
    if all(figure.low == figure.high for figure in figures):
        return []
    return list(map(without_sign, figures))


def _interval_sentence(evaluation: ScoredEvaluation, figures: list[Metric], where: str) -> str:
    if not figures:
        return ""
    if evaluation.settings.costs_are_stated:
        return f"{where} 95% interval is {cost_range(figures[0])}."
    caught, false_alarms = (range_text(figure, _whole_cases) for figure in figures)
    return f"{where} 95% intervals are {caught} and {false_alarms}."


def _whole_cases(low: float, high: float) -> list[str]:
    return [f"{end:,}".replace("-", "−") for end in (math.floor(low), math.ceil(high))]


def _settling_sentence(judgement: Judgement, evidence: Evidence) -> str:
    noun = "incident" if evidence.unit == "incidents" else "case"
    more = judgement.more_cases
    if not more:
        return ""
    if more > _MOST_TIMES_AS_MANY * evidence.size:
        return f"It would take over {_MOST_TIMES_AS_MANY} times as many {noun}s to settle it."
    rounded = round(more, 2 - len(str(more)))
    return f"About {format_count(rounded, f'more {noun}')} would settle it."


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
    is_same = evidence.gains is not None and Differences.of_gains(evidence.gains) == Differences.of_change(change)
    sentence = "" if is_same else f"On the rows that chose the threshold it {phrase}."
    if not change.new_rules:
        return sentence
    rules = "rule" if len(change.new_rules) == 1 else "rules"
    limit = f"Only the threshold is cross-validated: if these rows suggested the {rules}, expect less."
    return join_sentences(sentence, limit)


def _method_of(evidence: Evidence, figures: list[Metric]) -> str:
    lines = [explain_interval(figure) for figure in figures]
    method = max(lines, key=len, default="")
    return f"{_CROSS_VALIDATED}\n{method}".strip() if evidence.basis is Basis.CROSS_VALIDATED else method
