"""Whether a next run repeats the cases of an older one, and so cannot test the policy."""

from contextlib import closing, suppress

from misslens.analysis.change.earlier_loading import plan_run
from misslens.analysis.change.same_rows import find_same_rows
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.project.runs import Run
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data


@visits_rows
def older_run_with_cases_of(next_run: LoadedData, project: Project) -> Run | None:
    """Among the runs before the latest, which is looked at whenever the next one is opened."""
    for run in reversed(project.runs[:-1]):
        # A run that can no longer be read is no bar to the next.
        with suppress(InputError):
            plan = plan_run(run, next_run.settings, project)
            with closing(Inputs(plan.source)) as inputs:
                overlap = find_same_rows(load_data(inputs, plan.settings), next_run).overlap
            if overlap.repeats_cases:
                return run
    return None
