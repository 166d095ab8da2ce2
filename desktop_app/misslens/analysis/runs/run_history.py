"""The result of each of a project's runs, under the settings in force."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

from misslens.analysis.analysis import Analysis
from misslens.analysis.change.earlier_loading import plan_run
from misslens.analysis.change.own_time import confined
from misslens.analysis.earlier_names import in_todays_names
from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.project.runs import Run
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import load_data
from misslens.settings.settings import Settings


@dataclass(frozen=True)
class RunFigures:
    """One run's result. It holds on to none of the run's rows."""

    name: str
    outcome: Outcome | None = None
    """In the unit in force. None if the run cannot be read."""
    fault: str = ""
    """Why it cannot."""
    has_rows_held_out: bool = False


def has_history(analysis: Analysis, evaluation: Evaluation) -> bool:
    return isinstance(evaluation, ScoredEvaluation) and analysis.project is not None and len(analysis.project.runs) > 1


def results_at_hand(analysis: Analysis, evaluation: ScoredEvaluation) -> dict[str, RunFigures]:
    """By the run's id: the open run and the one before it, which need no reading."""
    project = analysis.project
    assert project is not None
    results = {project.run.id: _result(project.run, evaluation.validation)}
    change = evaluation.change
    if change is not None and change.earlier.run_name is not None and project.run_before is not None:
        results[project.run_before.id] = _result(project.run_before, change.before)
    return results


@visits_rows
def run_history(analysis: Analysis, evaluation: Evaluation) -> list[RunFigures]:
    """Oldest first. It is empty unless there are several runs."""
    if not has_history(analysis, evaluation):
        return []
    assert analysis.project is not None and isinstance(evaluation, ScoredEvaluation)
    return measure_runs(analysis.project, evaluation.settings, results_at_hand(analysis, evaluation))


@visits_rows
def measure_runs(project: Project, settings: Settings, known: Mapping[str, RunFigures]) -> list[RunFigures]:
    """Reads one run at a time, so that memory does not grow with their number."""
    results = []
    for place, run in enumerate(project.runs):
        report_progress(place / len(project.runs))
        results.append(known.get(run.id) or _measure(project, run, settings))
    return results


def _measure(project: Project, run: Run, settings: Settings) -> RunFigures:
    try:
        plan = plan_run(run, settings, project)
        with closing(Inputs(plan.source)) as inputs:
            loaded = load_data(inputs, in_todays_names(inputs, plan.settings))
            loaded = confined(loaded, to_own_time=len(project.runs) > 1)
            analysis = Analysis(loaded.settings, loaded)
            if settings.corrected_labels:
                analysis = analysis.with_project(Project(project.path, run=run))
            evaluation = analysis.evaluation()
    except InputError as error:
        return RunFigures(run.name, fault=error.cause)
    if not isinstance(evaluation, ScoredEvaluation):
        return RunFigures(run.name, fault="It has no scores.")
    return _result(run, evaluation.validation)


def _result(run: Run, point: OperatingPoint) -> RunFigures:
    dataset = point.split.dataset
    all_rows = len(dataset) if dataset.counted is None else int(dataset.counted.stands_for.sum())
    has_rows_held_out = point.split.row_counts.read < all_rows
    return RunFigures(run.name, point.outcome, has_rows_held_out=has_rows_held_out)
