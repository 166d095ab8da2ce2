"""Comparisons as they are read: the verdict, then one table, and the tests last."""

from typing import NamedTuple

from misslens.core.formatting import format_percent, format_percent_ends
from misslens.evaluation.backtest.policy_change import ChangedCounts, changed_by_threshold
from misslens.evaluation.change.outcome_differences import OutcomeDifferences
from misslens.evaluation.metrics.significance import sure_sign
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content import findings
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.policy.evidence_table import evidence_table
from misslens.reports.content.policy.headline import leading_verdict
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.intervals import range_text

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
    verdict = leading_verdict(evaluation, has_table=True)
    if change is None or verdict is None:
        return None
    if changed is None and change.shares_ranking:
        changed = changed_by_threshold(change, evaluation.settings.unit)
    # Under the table, since it comes and goes during a drag.
    caveats = (verdict.caveat,) if verdict.caveat else ()
    return Comparison(verdict.sentence, verdict.detail, evidence_table(evaluation, changed), caveats)


def with_held_out(evaluation: ScoredEvaluation) -> Comparison | None:
    """Until the threshold is locked it has no table, and only says so."""
    if evaluation.prepared.held_out is None:
        return None
    origin = findings.held_out(evaluation)
    if evaluation.held_out is None:
        return Comparison(origin)
    held_out = evaluation.held_out.outcome
    verdict = _held_out_verdict(evaluation.outcome, held_out)
    notes = filter(None, (_own_intervals(held_out), outcome_tables.held_out_areas_note(evaluation)))
    return Comparison(verdict, origin, outcome_tables.held_out_table(evaluation), tuple(notes))


def _held_out_verdict(validation: Outcome, held_out: Outcome) -> str:
    differences = OutcomeDifferences(validation, held_out)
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


def _own_intervals(held_out: Outcome) -> str:
    """The table has those of the differences, and these are the ones to quote."""
    ranges = {name: range_text(held_out.metrics[name], format_percent_ends) for name in _HELD_OUT_RATES}
    listed = " and ".join(f"{text} for {name}" for name, text in ranges.items() if text)
    return f"On the held-out rows alone, the 95% interval is {listed}." if listed else ""
