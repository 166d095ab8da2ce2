"""The actions on the current policy, and on the score. Each is one step to undo."""

from collections.abc import Callable
from functools import partial

from misslens.analysis.choices.main_choice import make_main
from misslens.analysis.choices.score_choice import ScoreChoice, choose_score
from misslens.analysis.detector_options import options_to_swap
from misslens.analysis.plan import with_options
from misslens.core.errors import InputError
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.reading.loading import LoadedData
from misslens.settings.current_policy import (
    keeping_current_detector,
    options_to_go_back,
    options_to_pin,
)

_DetectorChooser = Callable[[LoadedData, ScoredEvaluation, str], ScoreChoice]


def pin_policy(workspace: Workspace) -> None:
    """Makes the policy that is on show the current one."""
    evaluation = workspace.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return
    # A lock is on the very number, and not on those that flag the same cases.
    keeps_digits = evaluation.settings.threshold is not None or workspace.locked
    threshold = evaluation.threshold if keeps_digits else evaluation.shortest(evaluation.threshold)
    options = options_to_pin(evaluation.settings, threshold)
    # Another score may be on its way.
    shown = evaluation.settings.changed(**options)
    workspace.put(keeping_current_detector(shown, workspace.changes.latest.changed(**options), given={}))


def unpin_policy(workspace: Workspace) -> None:
    workspace.change({"current": None})


def go_back_to_current(workspace: Workspace) -> None:
    settings = workspace.changes.latest
    if settings.current is None:
        return
    options = options_to_go_back(settings)
    if isinstance(workspace.evaluation, ScoredEvaluation):
        options |= options_to_swap(workspace.evaluation, options["score"])
    workspace.change(options)


def change_score(workspace: Workspace, column: str) -> None:
    """Flags by another column, and says what was chosen for it."""
    if column != workspace.evaluation.settings.score:
        _change_detector(workspace, choose_score, column)


def make_detector_main(workspace: Workspace, name: str) -> None:
    """A compared detector changes places with the main one."""
    _change_detector(workspace, make_main, name)


def _change_detector(workspace: Workspace, choose: _DetectorChooser, name: str) -> None:
    loaded = workspace.loaded
    evaluation = workspace.evaluation
    if loaded is None or not isinstance(evaluation, ScoredEvaluation):
        return

    def show_error(error: InputError | None) -> None:
        if error is not None:
            workspace.refused.emit(error)
        # The picker must go back to the score in force.
        workspace.changed.emit()

    def put_in_force(choice: ScoreChoice) -> None:
        def reply(error: InputError | None) -> None:
            show_error(error)
            if error is None and choice.remark:
                workspace.announced.emit(choice.remark)

        try:
            wanted = with_options(workspace.changes.latest, choice.options)
        except InputError as error:
            show_error(error)
            return
        workspace.put(wanted, reply, loaded=choice.loaded)

    work = partial(choose, loaded, evaluation, name)
    workspace.jobs.start(Lane.SCORE_CHOICE, "Reading the score", work, put_in_force, show_error)
