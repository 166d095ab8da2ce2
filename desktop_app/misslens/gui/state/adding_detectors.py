"""Adds a compared detector, also while another is still being read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from misslens.analysis.detector_options import Options, options_to_add_column, options_to_add_file
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.workspace import Workspace


def add_column(workspace: Workspace, column: str) -> None:
    _add(workspace, partial(options_to_add_column, column=column))


def add_file(workspace: Workspace, path: Path) -> None:
    _add(workspace, partial(options_to_add_file, path=str(path)))


def _add(workspace: Workspace, options_for: Callable[[ScoredEvaluation], Options]) -> None:
    """The options list every detector, so those made from the evaluation in sight would drop one that is on its way."""
    if workspace.changes.pending:
        workspace.changes.after_pending(partial(_add, workspace, options_for))
    elif isinstance(workspace.evaluation, ScoredEvaluation):
        workspace.change(options_for(workspace.evaluation))
