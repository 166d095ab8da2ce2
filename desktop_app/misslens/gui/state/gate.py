"""The requirements as the window knows them. Most follow a drag; a job checks the others once it ends."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from misslens.analysis.analysis import Analysis
from misslens.analysis.gate.regressions import find_regressions, regression_queues
from misslens.analysis.gate.results import CheckedRequirement, Gate, Regression
from misslens.core.errors import InputError
from misslens.evaluation.evaluation import Evaluation
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.reports.writers.gate import completing_reader
from misslens.reports.writers.json.requirements import check_at_once, check_requirement


class GateWatch(QObject):
    """Keeps the checks in step with the workspace."""

    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._instant: dict[str, CheckedRequirement | None] = {}
        self._from_job = Gate()
        self._analysis_of_job: Analysis | None = None
        workspace.changed.connect(self._follow)
        workspace.settled.connect(self._check_the_rest)

    @property
    def checks(self) -> dict[str, CheckedRequirement | None]:
        """By the requirement's text. None while it waits for the job."""
        from_job = {checked.text: checked for checked in self._from_job.requirements}
        return {text: checked or from_job.get(text) for text, checked in self._instant.items()}

    @property
    def regressions(self) -> tuple[Regression, ...]:
        return self._from_job.regressions

    def _follow(self) -> None:
        workspace = self._workspace
        if not workspace.settings.require and not self._instant:
            return
        if workspace.analysis is not self._analysis_of_job:
            workspace.jobs.drop(Lane.GATE)
            self._analysis_of_job = None
            self._from_job = Gate()
        self._instant = {text: check_at_once(text, workspace.evaluation) for text in workspace.settings.require}
        self.changed.emit()

    def _check_the_rest(self) -> None:
        workspace = self._workspace
        waiting = [text for text, checked in self._instant.items() if checked is None]
        if waiting or (self._instant and regression_queues(workspace.evaluation, ())):
            self._analysis_of_job = workspace.analysis
            work = partial(_check, workspace.analysis, workspace.evaluation, waiting)
            workspace.jobs.start(Lane.GATE, "", work, self._keep, partial(self._give_up, waiting))

    def _keep(self, gate: Gate) -> None:
        self._from_job = gate
        self.changed.emit()

    def _give_up(self, waiting: list[str], error: InputError | None) -> None:
        reason = "its check was stopped" if error is None else error.cause
        self._keep(Gate(tuple(CheckedRequirement(text, None, reason=reason) for text in waiting)))


def _check(analysis: Analysis, evaluation: Evaluation, texts: list[str]) -> Gate:
    reader = completing_reader(analysis, evaluation)
    requirements = tuple(check_requirement(text, evaluation, reader) for text in texts)
    return Gate(requirements, find_regressions(analysis.loaded, evaluation, requirements, with_ids=False))
