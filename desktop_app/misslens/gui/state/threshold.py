"""Moving the threshold, and holding it still while the rows change."""

from collections.abc import Mapping
from typing import Any

from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.rules import DEFAULT_FOR_PROBABILITIES
from misslens.gui.state.workspace import Workspace
from misslens.reports.content.words.wording import threshold_text


def move_threshold(workspace: Workspace, cutoff: float, gesture: str | None = None) -> None:
    if isinstance(workspace.evaluation, ScoredEvaluation):
        threshold = workspace.evaluation.shortest(workspace.evaluation.sweep.threshold(cutoff))
        threshold = workspace.analysis.counted_near(threshold, is_step=gesture == "step")
        workspace.change({"threshold": threshold}, gesture=gesture)


def step_threshold(workspace: Workspace, higher: bool) -> None:
    """Moves the threshold to the next distinct score, higher or lower as the scores are written."""
    if not isinstance(workspace.evaluation, ScoredEvaluation):
        return
    sweep = workspace.evaluation.sweep
    is_stricter = higher != sweep.direction.lower
    next_cutoff = sweep.stricter if is_stricter else sweep.looser
    move_threshold(workspace, next_cutoff(workspace.evaluation.cutoff), "step")


def change_at_same_threshold(workspace: Workspace, given: Mapping[str, Any]) -> None:
    """Changes rows or flags at the same threshold, which a rule or a default would otherwise choose anew."""
    evaluation = workspace.evaluation
    if isinstance(evaluation, DataEvaluation) and _threshold_depends_on_rows(evaluation):
        # A lock is on the very number, and not on those that flag the same cases.
        threshold = evaluation.threshold if workspace.locked else evaluation.shortest(evaluation.threshold)
        given = {**given, "threshold": threshold}
        kept = threshold_text(evaluation.threshold, evaluation)
        workspace.announced.emit(f"The threshold is kept at {kept}, and not chosen again.")
    workspace.change(given)


def _threshold_depends_on_rows(evaluation: DataEvaluation) -> bool:
    if evaluation.settings.has_threshold_rule:
        return True
    return not evaluation.threshold_is_chosen and evaluation.threshold != DEFAULT_FOR_PROBABILITIES
