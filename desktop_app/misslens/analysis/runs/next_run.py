"""Adds the next run to a project."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from misslens.analysis.change.seen_cases import older_run_with_cases_of
from misslens.analysis.earlier_names import in_todays_names
from misslens.analysis.plan import is_project
from misslens.analysis.run_fingerprints import accept_files, fingerprint_of, is_overwritten
from misslens.analysis.runs.latest_run import LatestRun
from misslens.analysis.runs.next_run_settings import next_run_settings, what_stays_behind
from misslens.core.errors import InputError
from misslens.core.formatting import format_exact, quoted
from misslens.core.row_work import visits_rows
from misslens.project.places import project_named_after, remember_project_of_run
from misslens.project.runs import Run, checked_name, default_run_name, resolved, unused_name
from misslens.project.store import Project
from misslens.project.stored_paths import real_path
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data
from misslens.reading.locations import location_of, login_of
from misslens.reading.sources import DataSource, SourceLike, as_source
from misslens.settings.per_detector import Entry
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


@dataclass(frozen=True, eq=False)
class AddedRun:
    """A run that has just been stored."""

    project: Project
    """On that run."""
    loaded: LoadedData
    """Its data. The tables can be read only while its inputs are open."""
    notes: tuple[str, ...]
    """Sentences on what did not simply carry over, such as a threshold that was frozen."""


def add_run(
    project_path: Path, data: SourceLike, options: Mapping[str, Any] | None = None, *, name: str | None = None
) -> AddedRun:
    """Reads the data under the project's settings, and stores it as the latest run. An error stores nothing.

    options: the run's own files and bounds, such as `labels`, and the answers to any `Question` that was raised.
    """
    with closing(Inputs(as_source(data))) as inputs:
        return add_run_from(project_path, inputs, options or {}, name=name)


@visits_rows
def add_run_from(project_path: Path, inputs: Inputs, options: Mapping[str, Any], *, name: str | None) -> AddedRun:
    """As `add_run`, for a caller that goes on to use the data, or to try again with an answer."""
    source = inputs.source
    project = Project(project_path, login=login_of(source))
    _check_can_follow(project, source)
    name = checked_name(suggested_run_name(project, source) if name is None else name, project.runs)
    settings = next_run_settings(project, source, options)
    _check_is_new(project, source, settings)
    # A file that cannot be read is refused before any work on the run before.
    inputs.scores(settings)

    notes = []
    compared = []
    with closing(LatestRun(project, settings)) as latest:
        latest.ask_about_columns_of(inputs)
        if chooses_its_threshold(settings):
            threshold = latest.threshold()
            notes.append(_freezing_note(project, settings, threshold))
            compared = [Entry(column, _written(each)) for column, each in latest.thresholds_by_the_same_rule().items()]
            notes += [f"That of {quoted(entry.name)} is fixed at {entry.value}." for entry in compared]
            settings = _with_compared_thresholds(settings.changed(threshold=threshold), compared)
        reviews = latest.reviews_given_evidence()
    loaded = load_data(inputs, in_todays_names(inputs, settings))
    notes += what_stays_behind(project, loaded.settings)
    repeated = older_run_with_cases_of(loaded, project)
    if repeated is not None:
        notes.append(f"It has cases of the run {quoted(repeated.name)}, so it is no held-out test.")
    run = Run(name, resolved(location_of(source)), fingerprint=fingerprint_of(source))
    added = project.add_run(run, loaded.settings, reviews, is_test=repeated is None)
    if compared:
        # They are each run's own, and the rule that gave the run before its values is gone.
        project.save_changes(before=project.settings, after=_with_compared_thresholds(project.settings, compared))
    accept_files(added, _runs_taken_as_they_are(added))
    remember_project_of_run(added)
    return AddedRun(added, loaded, (*notes, *_notes_on_file(added)))


def suggested_run_name(project: Project, source: DataSource) -> str:
    """After its file. It visits no row."""
    return unused_name(default_run_name(source.path) if source.path else source.name, project.runs)


def _runs_taken_as_they_are(project: Project) -> list[Run]:
    """An only run has followed its file until now, and one whose file is added again is said to share it."""
    *earlier, added = project.runs
    if len(earlier) == 1:
        return earlier
    return [run for run in earlier if run.fingerprint is None or run.data_path == added.data_path]


def _check_can_follow(project: Project, source: DataSource) -> None:
    if project.is_typed_matrix:
        raise InputError(f"{project.path.name} holds a typed matrix, which has no runs.", "Open the data by itself.")
    if source.path is not None and is_project(source.path):
        raise InputError(f"{source.name} is a project, and a run is a file of data.", "Name its data.")


def _check_is_new(project: Project, source: DataSource, settings: Settings) -> None:
    """One file can serve several runs, each with its own period, sheet or labels."""
    location = resolved(location_of(source))
    if location is None:
        return
    for run in project.runs:
        own = project.settings_of(run)
        if run.location != location or _part_of_file(own) != _part_of_file(settings):
            continue
        if _label_files(own) == _label_files(settings) or (len(project.runs) > 1 and is_overwritten(run)):
            raise InputError(
                f"{source.name} is already the run {quoted(run.name)}, and a project holds no copy of its data.",
                "If a new delivery has overwritten it, give the new one another name, and put the old one back."
                if source.path
                else "Give each run its own time, with --from and --until.",
            )


def _notes_on_file(project: Project) -> Iterator[str]:
    """What else reads the data of the run that the project is on."""
    data = project.data_path
    if data is None:
        return
    sharing = [run for run in project.runs[:-1] if run.data_path == data]
    if sharing:
        yield f"The run {quoted(sharing[-1].name)} also reads {data.name}, as that file is now."
        return
    alike = [run for run in project.runs[:-1] if run.fingerprint == project.run.fingerprint]
    if alike:
        yield f"{data.name} looks the same as the data of the run {quoted(alike[-1].name)}."
    with suppress(InputError):
        own = project_named_after(data)
        if own is not None and not own.state.is_series and own.count_reviewed(own.run):
            yield f"{own.path} holds reviews of {data.name}. Merge it to have them here."


def _part_of_file(settings: Settings) -> tuple[Any, ...]:
    return (settings.from_, settings.until, settings.sheet)


def _label_files(settings: Settings) -> list[Path]:
    return [real_path(Path(file)) for file in (settings.labels, settings.incidents, settings.qrels) if file]


def chooses_its_threshold(settings: Settings) -> bool:
    """The top of each query is fixed already, and a predicted class leaves nothing to choose."""
    has_scores = bool(settings.score) and settings.score != settings.predicted
    return has_scores and settings.threshold is None and settings.top is None


def _with_compared_thresholds(settings: Settings, entries: list[Entry]) -> Settings:
    return settings.changed(compare_threshold=[*settings.compare_threshold, *(entry.text for entry in entries)])


def _written(threshold: Threshold) -> str:
    return FLAG_NOTHING.value if threshold is FLAG_NOTHING else format_exact(threshold)


def _freezing_note(project: Project, settings: Settings, threshold: Threshold) -> str:
    origin = "its rule chose" if settings.has_threshold_rule else "was the default"
    return (
        f"The threshold is now fixed at {_written(threshold)}, which {origin} on {quoted(project.run.name)}, "
        "so that the new run tests it."
    )
