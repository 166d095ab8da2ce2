"""Comparisons as they are read: the verdict, then one table, and the tests last."""

from typing import NamedTuple

from misslens.core.arrays import difference_of
from misslens.core.formatting import format_percent
from misslens.evaluation.backtest.policy_change import ChangedCounts, changed_by_threshold
from misslens.evaluation.metrics.intervals import Fraction, Interval, difference_interval
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content import findings, outcome_tables
from misslens.reports.content.cost_wording import cost_text, total_cost
from misslens.reports.content.policy.change_table import change_table
from misslens.reports.content.policy.verdict import is_unchanged, more_or_fewer, policy_verdict, said_of
from misslens.reports.content.side_by_side import points_text, signed_text
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.wording import join_sentences
from misslens.settings.settings import Settings

_HELD_OUT_RATES = ("recall", "precision")


class Comparison(NamedTuple):
    """One result set against another."""

    verdict: str
    """One sentence."""
    detail: str = ""
    table: TableSpec | None = None
    tests: tuple[str, ...] = ()
    """Whether chance could explain the difference, a sentence for each test."""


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
        judged = _judge_threshold(evaluation.outcome, change.current.outcome, evaluation.settings)
    on_held_out = evaluation.held_out_against_current
    if on_held_out is not None and not is_unchanged(evaluation):
        held_out_sentence = said_of("held-out", policy_verdict(evaluation, on_held_out).sentence)
        judged = judged._replace(detail=join_sentences(judged.detail, held_out_sentence))
    return judged._replace(table=change_table(evaluation, change, changed))


def _judge_threshold(proposed: Outcome, current: Outcome, settings: Settings) -> Comparison:
    """By cost where costs are stated, and else by what is caught."""
    before = current.counts
    after = proposed.counts
    catches = more_or_fewer(difference_of(before.tp, after.tp))
    false_alarms = more_or_fewer(difference_of(before.fp, after.fp), "false alarm")
    if not settings.costs_are_stated:
        link_word = "than" if difference_of(before.tp, after.tp) else "as"
        verdict = f"The proposed threshold catches {catches} {link_word} the current one, with {false_alarms}."
        return Comparison(verdict)

    cost_change = difference_of(total_cost(current) or 0, total_cost(proposed) or 0)
    cost = "the same as"
    if cost_change:
        cost = f"{cost_text(abs(cost_change), settings)} {'more' if cost_change > 0 else 'less'} than"
    verdict = f"The proposed threshold costs {cost} the current one."
    return Comparison(verdict, f"It catches {catches}, with {false_alarms}.")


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
