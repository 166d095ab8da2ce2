"""Comparisons as they are read: the verdict, then one table, and the tests last."""

from typing import NamedTuple

from misslens.core.arrays import difference_of
from misslens.core.formatting import format_percent, format_percents
from misslens.evaluation.backtest.policy_change import ChangedCounts, changed_by_threshold
from misslens.evaluation.change.chance import sure_sign
from misslens.evaluation.change.differences import Differences
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content import findings, outcome_tables
from misslens.reports.content.cost_wording import cost_text, total_cost
from misslens.reports.content.intervals import range_text
from misslens.reports.content.policy.change_table import change_table
from misslens.reports.content.policy.verdict import is_unchanged, more_or_fewer, policy_verdict, said_of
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


def with_held_out(evaluation: ScoredEvaluation) -> Comparison | None:
    """Until the threshold is locked it has no table, and only says so."""
    if evaluation.prepared.held_out is None:
        return None
    origin = findings.held_out(evaluation)
    if evaluation.held_out is None:
        return Comparison(origin)
    held_out = evaluation.held_out.outcome
    verdict = _held_out_verdict(evaluation.outcome, held_out)
    return Comparison(verdict, origin, outcome_tables.held_out_table(evaluation), _own_intervals(held_out))


def _held_out_verdict(validation: Outcome, held_out: Outcome) -> str:
    differences = Differences(validation, held_out)
    defined = [name for name in _HELD_OUT_RATES if differences[name].value is not None]
    if not defined:
        return "There are no positives or alerts on both sides to compare."
    falls = [name for name in defined if sure_sign(differences[name]) < 0]
    phrases = []
    for name in falls or defined:
        before, after = (format_percent(outcome.metrics[name].value or 0) for outcome in (validation, held_out))
        phrases.append(f"{name} {'falls' if falls else 'goes'} from {before} to {after}")
    movement = " and ".join(phrases)
    if falls or any(differences[name].low is None for name in defined):
        return f"On the held-out rows, {movement}."
    return f"No drop beyond chance on the held-out rows: {movement}."


def _own_intervals(held_out: Outcome) -> tuple[str, ...]:
    """The table has those of the differences, and these are the ones to quote."""
    ranges = {name: range_text(held_out.metrics[name], format_percents) for name in _HELD_OUT_RATES}
    listed = " and ".join(f"{text} for {name}" for name, text in ranges.items() if text)
    return (f"On the held-out rows alone, the 95% interval is {listed}.",) if listed else ()
