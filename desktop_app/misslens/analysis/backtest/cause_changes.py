"""Which causes of misses a fix removes."""

from typing import NamedTuple

from misslens.evaluation.labels.causes import ErrorsByCause
from misslens.evaluation.scored_evaluation import ScoredEvaluation


class CauseChange(NamedTuple):
    """The misses that have one cause, under each policy."""

    cause: str
    """Empty for those that nothing explains."""
    current: float
    proposed: float


def current_misses_by_cause(evaluation: ScoredEvaluation) -> ErrorsByCause | None:
    """None without a project, or with no policy to compare with. It visits no row."""
    change = evaluation.against_current
    if change is None or evaluation.reviewed is None:
        return None
    current = change.current
    case_causes = evaluation.reviewed.case_causes.under_current(current.split)
    return case_causes.share_out("fn", current.cutoff, evaluation.cost_model)


def cause_changes(evaluation: ScoredEvaluation) -> list[CauseChange]:
    """The current policy's commonest cause first, and the unexplained last. Empty if no miss has a cause."""
    before = current_misses_by_cause(evaluation)
    if before is None:
        return []
    after = evaluation.by_cause("fn")
    current = {share.cause: share.errors for share in before.shares}
    proposed = {share.cause: share.errors for share in after.shares}
    changes = [CauseChange(cause, current.get(cause, 0), proposed.get(cause, 0)) for cause in current | proposed]
    if not changes:
        return []
    changes.sort(key=lambda change: (-change.current, change.cause))
    return [*changes, CauseChange("", before.unexplained.errors, after.unexplained.errors)]
