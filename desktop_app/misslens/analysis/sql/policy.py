"""The thresholds and rules of the policy in force, as one SQL CASE expression."""

from typing import NamedTuple

from misslens.analysis.sql.conditions import condition_sql
from misslens.analysis.sql.scores import ScoreSql
from misslens.analysis.sql.syntax import NEVER, Sql, comment_lines, joined
from misslens.core.row_work import visits_rows
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reading.loading import LoadedData
from misslens.settings.policy_parts import RuleKind
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

_COLUMN_TYPES = "Columns must have their types, with NULL (not NaN) for a missing value."


class _Branch(NamedTuple):
    """One WHEN of the expression."""

    test: Sql
    result: str


class _Results(NamedTuple):
    """What the expression gives, and the sentence that says so."""

    flagged: str
    unflagged: str
    meaning: str


_FLAGS = _Results("1", "0", "Gives 1 for a row that is flagged, and 0 for any other.")
_BANDS = _Results("'review'", "'pass'", "Gives 'automatic' (act without review), 'review' or 'pass' (not flagged).")
_AUTOMATIC = "'automatic'"


def can_be_sql(evaluation: ScoredEvaluation) -> bool:
    """A rank within a query is no function of one row."""
    return not evaluation.policy.detector.by_rank


@visits_rows
def policy_sql(loaded: LoadedData, evaluation: ScoredEvaluation) -> str:
    """Comments come first, and say what the expression assumes and what it leaves out."""
    results = _FLAGS if evaluation.policy.parts.auto_threshold is None else _BANDS
    notes = [results.meaning, *_left_out(evaluation), _COLUMN_TYPES]
    branches = [branch for branch in _branches(loaded, evaluation, results, notes) if branch.test != NEVER]
    lines = [line for note in dict.fromkeys(notes) for line in comment_lines(note)]
    lines.append("CASE")
    for branch in branches or [_Branch(NEVER, results.flagged)]:
        lines.append(f"  WHEN {branch.test.text} THEN {branch.result}")
    lines += [f"  ELSE {results.unflagged}", "END"]
    return "\n".join(lines)


def parts_left_out(evaluation: ScoredEvaluation) -> list[str]:
    """Those in force that depend on other rows."""
    settings = evaluation.settings
    parts = evaluation.policy.parts
    with_state = {
        f"the hold of {settings.hold}": parts.hold > 0,
        f"the review capacity of {settings.review_capacity}": parts.review_capacity is not None,
        f"the cool-down of {settings.cooldown}": parts.cooldown > 0,
    }
    return [part for part, is_in_force in with_state.items() if is_in_force]


def _left_out(evaluation: ScoredEvaluation) -> list[str]:
    omissions = [f"{part}. It depends on other rows, so apply it afterwards" for part in parts_left_out(evaluation)]
    omissions += [f"the backtest's row filter, {condition}" for condition in evaluation.settings.where]
    return [f"NOT in this expression: {omission}." for omission in omissions]


def _branches(loaded: LoadedData, evaluation: ScoredEvaluation, results: _Results, notes: list[str]) -> list[_Branch]:
    parts = evaluation.policy.parts
    reader = loaded.condition_reader()
    score = ScoreSql(loaded, notes)

    def rules_of(kind: RuleKind) -> list[Sql]:
        conditions = map(loaded.policy_readers.main.check, parts.conditions(kind))
        return [condition_sql(condition, reader.rows, notes) for condition in conditions]

    branches = [_Branch(rule, results.unflagged) for rule in rules_of(RuleKind.NEVER_FLAG)]
    also_flag = rules_of(RuleKind.ALSO_FLAG)
    rules_flag_unscored = evaluation.split.counts_unscored and not parts.hold
    if also_flag and not rules_flag_unscored:
        notes.append("A row without a score is not flagged, even by a rule, as in the backtest.")
        branches.append(_Branch(score.is_missing(), results.unflagged))

    passes = score.passes(_as_shown(evaluation))
    by_score = [_Branch(passes, results.flagged)]
    if parts.auto_threshold is not None and parts.auto_threshold is not FLAG_NOTHING:
        is_automatic = score.passes(parts.auto_threshold)
        if _is_within_threshold(parts.auto_threshold, evaluation):
            by_score.insert(0, _Branch(is_automatic, _AUTOMATIC))
        else:
            # A score that is automatic but does not pass the threshold is flagged only by a rule.
            by_score = [_Branch(passes, _AUTOMATIC)]
            by_score += [_Branch(joined("AND", [rule, is_automatic]), _AUTOMATIC) for rule in also_flag]
    return [*branches, *by_score, *(_Branch(rule, results.flagged) for rule in also_flag)]


def _as_shown(evaluation: ScoredEvaluation) -> Threshold:
    if evaluation.settings.threshold is not None:
        return evaluation.settings.threshold
    return evaluation.shortest(evaluation.threshold)


def _is_within_threshold(auto_threshold: float, evaluation: ScoredEvaluation) -> bool:
    """Whether every score that is automatic also passes the threshold."""
    threshold = _as_shown(evaluation)
    direction = evaluation.policy.detector.direction
    return threshold is not FLAG_NOTHING and bool(direction.oriented(auto_threshold) >= direction.oriented(threshold))
