"""The first step of every opening: which data, settings and project a request stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from misslens.analysis.connecting import source_of_table
from misslens.analysis.detector_options import forgetting_former_detectors
from misslens.analysis.gate.names import check_new_requirements
from misslens.analysis.own_project import find_own_project
from misslens.analysis.shell_quoting import shell_word
from misslens.core.addresses import DatabaseTable, Login, is_address
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.metrics.selection import check_metric_names
from misslens.project.store import SUFFIX, Project
from misslens.reading.locations import login_of
from misslens.reading.sources import DataSource, FileSource, SourceLike, as_source
from misslens.settings.current_policy import SCALE_SETTINGS, has_same_column, has_same_scale, keeping_current_detector
from misslens.settings.settings import FILE_LISTS, FILES, Settings
from misslens.settings.spec import option_name
from misslens.settings.threshold_value import FLAG_NOTHING
from misslens.typed_paths import typed_path

_OPENING_OPTIONS = ("run", "project", "connect")
"""They say what to open, and are no settings."""


@dataclass(frozen=True, eq=False)
class OpeningPlan:
    """What is to be opened. No table has been read yet."""

    source: DataSource | None
    """None for a typed matrix."""
    settings: Settings
    project: Project | None


def plan_opening(
    data: SourceLike | None,
    options: Mapping[str, Any],
    *,
    use_own_project: bool = False,
    defaults: Mapping[str, Any] | None = None,
    moved_to: Path | DatabaseTable | None = None,
) -> OpeningPlan:
    """The options lie over the project's settings or, without a project, over `defaults`.

    data: the data, the path of a project, or None for a typed matrix.
    options: settings, and three that are not stored. `run` is the name of a project's run. `project` is the path of a
        project whose settings and reviews apply to `data`, in place of that run's own data. `connect` is the `Login`
        by which a project's tables may be read.
    use_own_project: whether to look for the project that the window keeps for the data.
    moved_to: where the project's data is now.
    """
    options = dict(options)
    run = options.pop("run", None)
    named_project = options.pop("project", None)
    login = options.pop("connect", None)
    if data is None:
        _check_no_project_options(run, login)
        return _plan_typed_matrix(with_options(Settings(), options), project=None)
    source = as_source(data)
    if source.path is not None and is_project(source.path):
        return _plan_project(Project(source.path, run, login), options, moved_to)
    project = None
    if named_project is not None:
        project = Project(Path(named_project), run, login or login_of(source))
    elif use_own_project:
        project = find_own_project(source)
        if project is not None and run is not None:
            project.turn_to(run)
            return _plan_project(project, options, moved_to)
    if project is not None:
        return OpeningPlan(source, over_project(project, options), project)
    _check_no_project_options(run, login)
    return OpeningPlan(source, with_options(with_options(Settings(), defaults or {}), options), project=None)


def _check_no_project_options(run: str | None, login: Login | None) -> None:
    if run is not None:
        raise InputError("--run names one of a project's runs.", "Name the project, not the data.")
    if login is not None:
        raise InputError("--connect confirms the address of a project's table.", "Name the project, or leave it out.")


def settings_among(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in _OPENING_OPTIONS}


def over_project(project: Project, options: Mapping[str, Any]) -> Settings:
    """A current threshold that comes alone is a bare one on today's score, whatever the project has pinned."""
    options = settings_among(options)
    if "current" in options:
        options = {"current_with": None, **options}
    settings = with_options(project.settings, options)
    if "current_with" not in options and has_same_column(project.settings, settings):
        # Scripts rely on --strict and --lower-is-positive saying how the column is read, for both thresholds.
        return settings.changed(current_with=project.settings.current_with)
    return settings


def carried_thresholds(project: Project | None, settings: Settings, options: Mapping[str, Any]) -> list[str]:
    """The names of the project's thresholds that the options leave in force, though on another scale."""
    if project is None or not project.settings.score or has_same_scale(project.settings, settings):
        return []
    if project.settings.top:
        return []
    numbers = [name for name in SCALE_SETTINGS if getattr(settings, name) not in (None, FLAG_NOTHING)]
    return [name for name in numbers if name not in options]


def carried_threshold_warnings(
    project: Project | None, settings: Settings, options: Mapping[str, Any]
) -> tuple[ResultWarning, ...]:
    """Scripts rely on getting the project's threshold whatever the score, so they are told and keep it."""
    names = carried_thresholds(project, settings, options)
    if project is None or not names:
        return ()
    old_score = quoted(project.settings.score or "")
    stored = " and ".join(map(option_name, names))
    text = f"The project's {stored} is in force, but was set for {old_score} as the project reads it."
    return (ResultWarning("threshold-carried-over", text),)


def with_options(settings: Settings, options: Mapping[str, Any]) -> Settings:
    """Applies a caller's options. Every way in uses it, since only here are metrics checked and paths made absolute."""
    _check_no_address_is_a_file(options)
    absolute_paths = {name: typed_path(options[name]).absolute() for name in FILES if options.get(name)}
    changed = settings.changed(**{**options, **absolute_paths})
    for name in filter(options.get, FILE_LISTS):
        changed = changed.changed(**{name: [typed_path(file).absolute() for file in getattr(changed, name)]})
    check_metric_names(changed.metric)
    _check_new_texts_exist(changed, settings)
    changed = forgetting_former_detectors(settings, changed, options)
    check_new_requirements(changed.require, settings.require)
    return keeping_current_detector(settings, changed, options)


def _check_new_texts_exist(changed: Settings, earlier: Settings) -> None:
    """No figure reads them, so a slip would go unnoticed. A project's own files of texts may have moved."""
    for path in changed.texts:
        if path not in earlier.texts and not Path(path).exists():
            raise InputError(f"{path} does not exist.", "Correct --texts.")


def _check_no_address_is_a_file(options: Mapping[str, Any]) -> None:
    """It would be stored as a path, with its password."""
    for name in filter(options.get, (*FILES, *FILE_LISTS)):
        files = options[name] if isinstance(options[name], list | tuple) else [options[name]]
        if any(map(is_address, files)):
            raise InputError(
                f"{option_name(name)} takes a file, not an address.", "Export it, or join the tables in a view."
            )


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def check_is_project(path: Path) -> None:
    if not is_project(path):
        raise InputError(f"{path.name} is not a {SUFFIX} project.", "Make one with --save-project.")


def _plan_project(project: Project, options: Mapping[str, Any], moved_to: Path | DatabaseTable | None) -> OpeningPlan:
    settings = over_project(project, options)
    location = moved_to or project.run.location
    if isinstance(location, DatabaseTable):
        return OpeningPlan(source_of_table(location, project), settings, project)
    if location is None and project.is_typed_matrix:
        return _plan_typed_matrix(settings, project)
    if location is None:
        raise InputError(
            f"{_data_words(project)} was a DataFrame, of which a project holds no copy. The reviews are safe.",
            f"In Python, give the frame with project={project.path.name!r}. "
            f"If it is in a file now: {_locating(project)}.",
        )
    if not location.exists():
        raise _moved_data_question(project)
    return OpeningPlan(FileSource(location), settings, project)


def _plan_typed_matrix(settings: Settings, project: Project | None) -> OpeningPlan:
    settings.check_for_typed_matrix()
    return OpeningPlan(None, settings, project)


def _moved_data_question(project: Project) -> Question:
    """The window offers its choice, and the command line prints its remedy."""
    return Question(
        f"{_data_words(project)} is no longer at {project.data_path}. The reviews are safe.",
        f"Point the project to it again: {_locating(project)}.",
        [("Locate the data…", {"locate": project.path})],
    )


def _data_words(project: Project) -> str:
    if len(project.runs) == 1:
        return f"The data of {project.path.name}"
    return f"The data of the run {quoted(project.run.name)} in {project.path.name}"


def _locating(project: Project) -> str:
    command = f"misslens reviews locate {shell_word(project.path.name)} FILE"
    return command if project.run == project.runs[-1] else f"{command} --run {shell_word(project.run.name)}"
