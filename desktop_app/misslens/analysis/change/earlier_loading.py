"""Decides which run the present one is set against, and reads it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from misslens.analysis.connecting import source_at
from misslens.core.errors import InputError, Question
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.names import file_of
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.prepared_data import prepare_again
from misslens.evaluation.threshold_analysis import analyse_thresholds
from misslens.project.runs import COMPARISON_SETTINGS, Run
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data
from misslens.reading.renamed_columns import ask_about_changed_columns
from misslens.reading.sources import DataSource, as_source
from misslens.settings.settings import HELD_OUT_SOURCES, Settings

_OF_THE_PRESENT_RUN = (
    *COMPARISON_SETTINGS,
    *("against", "against_labels", "current", "current_with", "slice", "cross", "period"),
)
"""They change no figure of the result, so the earlier run need not have their columns."""


@dataclass(frozen=True, eq=False)
class EarlierPlan:
    """Which earlier run is to be read, and how."""

    name: str
    source: DataSource
    settings: Settings
    run: Run | None = None
    """None for a file given with --against."""
    name_now: str = ""
    """What the project calls the present run, when both are its runs."""


def plan_earlier(settings: Settings, project: Project | None) -> EarlierPlan | None:
    """A file that is named wins over the project's run before."""
    if not settings.against:
        if project is None or project.run_before is None:
            return None
        return plan_run(project.run_before, settings, project)
    if project is not None and settings.held_out and Path(settings.against) == Path(settings.held_out):
        raise InputError(
            "The earlier file is the held-out data, whose result stays hidden until the policy is locked.",
            "Leave out --against or --held-out.",
        )
    source = as_source(settings.against)
    own_labels = {"labels": settings.against_labels} if settings.against_labels else {}
    return EarlierPlan(source.name, source, _alone(settings).changed(**own_labels))


def plan_run(run: Run, settings: Settings, project: Project) -> EarlierPlan:
    """Another run of the project, with its own files and the shared settings as they are now."""
    if run.location is None:
        raise InputError(f"The run {run.name} has no file to read again.")
    if run.data_path is not None and not run.data_path.exists():
        raise InputError(f"The data of the run {run.name} is no longer at {run.data_path}.")
    own = project.settings_of(run, shared=settings)
    alone = _alone(own).changed(compare_file=file_of(own.score, own.compare_file), pair_by_row=own.pair_by_row)
    return EarlierPlan(run.name, source_at(run.location, project), alone, run, project.run.name)


def _alone(settings: Settings) -> Settings:
    return settings.changed(**dict.fromkeys(_OF_THE_PRESENT_RUN))


@visits_rows
def load_earlier(
    plan: EarlierPlan, now: LoadedData, known: LoadedData | None, cause_conditions: Iterable[str]
) -> LoadedData:
    """`known` is an earlier run that was read before. Its tables lie in the main database, and end with it."""
    if known is not None and (known.source != plan.source or known.inputs.database is not now.inputs.database):
        known = None
    inputs = Inputs(plan.source, now.inputs.database) if known is None else known.inputs
    try:
        if known is None:
            todays_table = now.inputs.scores(now.settings)
            ask_about_changed_columns(todays_table, inputs.scores(plan.settings), plan.settings, cause_conditions)
        settings = inputs.without_absent_label_time(plan.settings)
        if inputs.scores(settings).is_first_rows:
            # The earlier run need not have today's slices.
            with suppress(InputError):
                return _load(inputs, settings.changed(slice=_slices_to_count(now)), known)
        return _load(inputs, settings, known)
    except Question as question:
        raise Question(_in_earlier_run(plan, question), question.remedy, question.choices) from None
    except InputError as error:
        has_todays_labels = plan.run is None and now.settings.labels and not now.settings.against_labels
        own_labels = "If its labels are in another file, give --against-labels." if has_todays_labels else ""
        raise InputError(_in_earlier_run(plan, error), f"{error.remedy} {own_labels}".strip()) from None


def _slices_to_count(now: LoadedData) -> list[str]:
    """An engine must be told them beforehand. It would cut a number's bands in its own way, so those are left out."""
    names = []
    for breakdown in now.threshold_analysis.breakdowns.values():
        groupings = breakdown.grouping.parents or [breakdown.grouping]
        names += [grouping.name for grouping in groupings if grouping.edges is None]
    return list(dict.fromkeys(names))


def _load(inputs: Inputs, settings: Settings, known: LoadedData | None) -> LoadedData:
    """A split that was made for today's data, as by a date, may hold out nothing of the earlier run."""
    undivided = settings.changed(**dict.fromkeys(HELD_OUT_SOURCES))
    try:
        return load_data(inputs, settings, known)
    except InputError as error:
        if not settings.has_held_out:
            raise
        try:
            return load_data(inputs, undivided, known)
        except InputError:
            raise error from None


@visits_rows
def with_dataset(loaded: LoadedData, dataset: Dataset) -> LoadedData:
    """The same rows, divided or filtered otherwise. Their labels are as imported."""
    prepared = prepare_again(loaded.prepared.imported, dataset, loaded.settings)
    return replace(loaded, threshold_analysis=analyse_thresholds(prepared, loaded.settings, loaded.grouping))


def _in_earlier_run(plan: EarlierPlan, error: InputError) -> str:
    return f"In the earlier run, {plan.name}: {error.cause}"
