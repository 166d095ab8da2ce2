"""Comparisons as they are read: the verdict, then one table, and the tests last."""

from typing import NamedTuple

from misslens.core.arrays import difference_of
from misslens.core.formatting import (
    format_amount,
    format_coefficient,
    format_count,
    format_p_value,
    format_percent,
    quoted,
)
from misslens.evaluation.backtest.policy_change import ChangedCounts, changed_by_threshold
from misslens.evaluation.comparison.detectors import DetectorComparison
from misslens.evaluation.comparison.paired_tests import AreaDifference, DiscordantCounts
from misslens.evaluation.metrics.intervals import ALPHA, Fraction, Interval, difference_interval
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content import findings, outcome_tables
from misslens.reports.content.cost_wording import cost_text, total_cost
from misslens.reports.content.policy.change_table import change_table
from misslens.reports.content.policy.verdict import is_unchanged, more_or_fewer, policy_verdict, said_of
from misslens.reports.content.side_by_side import points_text, signed_text
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.wording import detector_names, directions_differ, join_sentences
from misslens.settings.settings import Settings

_HELD_OUT_RATES = ("recall", "precision")
_MAX_NAME_LENGTH = 40


class Comparison(NamedTuple):
    """One result set against another."""

    verdict: str
    """One sentence."""
    detail: str = ""
    table: TableSpec | None = None
    tests: tuple[str, ...] = ()
    """Whether chance could explain the difference, a sentence for each test."""


class _Contender(NamedTuple):
    """An outcome, and what a sentence calls it."""

    name: str
    outcome: Outcome


def with_current(evaluation: ScoredEvaluation, changed: ChangedCounts | None = None) -> Comparison | None:
    """The proposed policy against the pinned one or, if none is, against its threshold alone."""
    change = evaluation.against_current
    if change is None:
        return None
    if changed is None and change.shares_ranking:
        changed = changed_by_threshold(change, evaluation.settings.unit)
    if not change.is_of_thresholds:
        verdict = policy_verdict(evaluation, change)
        judged = Comparison(verdict.sentence, verdict.detail)
    elif is_unchanged(evaluation):
        judged = Comparison("The proposed threshold is the current one.", "Move it to see what is gained and lost.")
    else:
        current = _Contender("the current one", change.current.outcome)
        judged = _judge(_Contender("The proposed threshold", evaluation.outcome), current, evaluation.settings)
    on_held_out = evaluation.held_out_against_current
    if on_held_out is not None and not is_unchanged(evaluation):
        held_out_sentence = said_of("held-out", policy_verdict(evaluation, on_held_out).sentence)
        judged = judged._replace(detail=join_sentences(judged.detail, held_out_sentence))
    return judged._replace(table=change_table(evaluation, change, changed))


def with_second_detector(evaluation: ScoredEvaluation) -> Comparison | None:
    compared = evaluation.comparison
    if compared is None:
        return None
    first_name, second_name = (quoted(name, _MAX_NAME_LENGTH) for name in detector_names(evaluation))
    first = _Contender(first_name, compared.first.outcome)
    second = _Contender(second_name, compared.second.outcome)
    judged = _judge(second, first, evaluation.settings)
    detail = join_sentences(
        judged.detail,
        f"Its threshold is set {compared.how_set}.",
        _same_parts(evaluation),
        _opposite_directions(compared, first, second),
        _cases_in_common(evaluation, compared),
    )
    tests = _paired_tests(compared, first_name, second_name)
    return Comparison(judged.verdict, detail, outcome_tables.comparison_table(evaluation), tests)


def _judge(subject: _Contender, reference: _Contender, settings: Settings) -> Comparison:
    """By cost where costs are stated, and else by what is caught."""
    before = reference.outcome.counts
    after = subject.outcome.counts
    catches = more_or_fewer(difference_of(before.tp, after.tp))
    false_alarms = more_or_fewer(difference_of(before.fp, after.fp), "false alarm")
    if not settings.costs_are_stated:
        link_word = "than" if difference_of(before.tp, after.tp) else "as"
        return Comparison(f"{subject.name} catches {catches} {link_word} {reference.name}, with {false_alarms}.")

    cost_change = difference_of(total_cost(reference.outcome) or 0, total_cost(subject.outcome) or 0)
    cost = "the same as"
    if cost_change:
        cost = f"{cost_text(abs(cost_change), settings)} {'more' if cost_change > 0 else 'less'} than"
    return Comparison(f"{subject.name} costs {cost} {reference.name}.", f"It catches {catches}, with {false_alarms}.")


def _same_parts(evaluation: ScoredEvaluation) -> str:
    parts = evaluation.policy.parts
    if parts.is_bare:
        return ""
    sentence = "Both run under the other parts of the proposed policy"
    if not parts.acts_without_review:
        return f"{sentence}."
    return f"{sentence}, and as many rows reach each one's automatic threshold."


def _cases_in_common(evaluation: ScoredEvaluation, compared: DetectorComparison) -> str:
    """Explains why the first detector's counts here are not those of the matrix."""
    total = compared.first.outcome.counts.total
    if total == evaluation.outcome.counts.total:
        return ""
    return f"Both are judged on the same {format_count(total, 'case')}, since they did not score the same ones."


def _opposite_directions(compared: DetectorComparison, first: _Contender, second: _Contender) -> str:
    if not directions_differ(compared):
        return ""
    if compared.second.policy.detector.direction.lower:
        return f"{first.name} flags high scores, and {second.name} low ones."
    return f"{first.name} flags low scores, and {second.name} high ones."


def _paired_tests(compared: DetectorComparison, first_name: str, second_name: str) -> tuple[str, ...]:
    """The area comes first, since the others are counted after a pause and must not push it about."""

    def discordance(subject: str, counts: DiscordantCounts) -> str:
        only_first = f"{format_amount(counts.only_first)} by {first_name}"
        only_second = f"{format_amount(counts.only_second)} by {second_name}"
        return f"{subject} by only one: {only_first} and {only_second}{_test_result('McNemar', counts.p)}."

    tests = [_area_difference(compared.roc_auc, second_name)]
    if compared.discordant is not None:
        tests.append(discordance("Positives caught", compared.discordant.positives))
        tests.append(discordance("False alarms raised", compared.discordant.negatives))
    return tuple(filter(None, tests))


def _area_difference(area: AreaDifference, second_name: str) -> str:
    if area.difference is None:
        return ""
    if area.difference == 0:
        return "The two ROC areas are equal."
    gap = f"{format_coefficient(abs(area.difference))} {'lower' if area.difference > 0 else 'higher'}"
    return f"The ROC area of {second_name} is {gap}{_test_result('DeLong', area.p)}."


def _test_result(test_name: str, p_value: float | None) -> str:
    if p_value is None:
        return ""
    reading = "beyond chance" if p_value < ALPHA else "within chance"
    return f", a gap {reading} ({test_name}, {format_p_value(p_value)})"


class _RateChange(NamedTuple):
    """A rate on the validation rows and on the held-out rows."""

    name: str
    validation: float
    held_out: float
    interval: Interval | None
    """Of the held-out rate less the other."""

    @property
    def surely_falls(self) -> bool:
        return self.interval is not None and bool(self.interval.high < 0)


def with_held_out(evaluation: ScoredEvaluation) -> Comparison | None:
    """Until the threshold is locked it has no table, and only says so."""
    if evaluation.prepared.held_out is None:
        return None
    origin = findings.held_out(evaluation)
    if evaluation.held_out is None:
        return Comparison(origin)
    changes = _rate_changes(evaluation.outcome, evaluation.held_out.outcome)
    tests = tuple(filter(None, map(_interval_sentence, changes)))
    return Comparison(_held_out_verdict(changes), origin, outcome_tables.held_out_table(evaluation), tests)


def _rate_changes(validation: Outcome, held_out: Outcome) -> list[_RateChange]:
    """Of those rates that both splits define."""
    changes = []
    for name in _HELD_OUT_RATES:
        before = validation.metrics[name]
        after = held_out.metrics[name]
        if before.value is None or after.value is None:
            continue
        interval = None
        if before.fraction and after.fraction and before.low is not None and after.low is not None:
            interval = difference_interval(Fraction(*after.fraction), Fraction(*before.fraction))
        changes.append(_RateChange(name, before.value, after.value, interval))
    return changes


def _held_out_verdict(changes: list[_RateChange]) -> str:
    if not changes:
        return "There are no positives or alerts on both sides to compare."
    falls = [change for change in changes if change.surely_falls]
    phrases = []
    for change in falls or changes:
        verb = "falls" if falls else "goes"
        rates = f"from {format_percent(change.validation)} to {format_percent(change.held_out)}"
        phrases.append(f"{change.name} {verb} {rates}")
    movement = " and ".join(phrases)
    if falls or any(change.interval is None for change in changes):
        return f"On the held-out rows, {movement}."
    return f"No drop beyond chance on the held-out rows: {movement}."


def _interval_sentence(change: _RateChange) -> str:
    if change.interval is None:
        return ""
    low, high = (signed_text(float(end), points_text) for end in change.interval)
    return f"The change in {change.name} has a 95% interval of {low.removesuffix(' points')} to {high} (Newcombe)."
