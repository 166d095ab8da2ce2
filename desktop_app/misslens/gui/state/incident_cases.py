"""Going to the case of one incident."""

from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.workspace import Workspace
from misslens.review.selection import Selection


def review_incident(workspace: Workspace, number: int) -> None:
    """Switches to counting incidents, since only then are they in the queues, and opens this one."""

    def open_case(error: InputError | None) -> None:
        evaluation = workspace.evaluation
        if error is not None:
            workspace.refused.emit(error)
        elif isinstance(evaluation, ScoredEvaluation) and evaluation.validation.detection is not None:
            # A rule may choose another threshold for incidents than for rows, so the queue is known only now.
            is_caught = evaluation.validation.detection.is_in_time[evaluation.split.incident_place(number)]
            workspace.cases_wanted.emit(Selection("tp" if is_caught else "fn"), CaseRef.of_incident(number))

    workspace.change({"unit": "incidents"}, open_case)
