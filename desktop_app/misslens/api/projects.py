"""The keywords `project` and `run`: a project of the caller's choice, for data that need not be in a file."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from misslens.analysis.analysis import Analysis
from misslens.analysis.plan import is_project, settings_among, with_options
from misslens.analysis.run_fingerprints import fingerprint_of, run_with_data
from misslens.analysis.runs.next_run import add_run
from misslens.core.errors import InputError
from misslens.core.text import name_key
from misslens.project.places import user_name
from misslens.project.runs import checked_name, resolved
from misslens.project.saving import check_project_name
from misslens.project.store import Project
from misslens.project.stored_paths import path_exists
from misslens.reading.locations import location_of, login_of
from misslens.reading.sources import DataSource, FileSource, FrameSource, type_name
from misslens.settings.settings import Settings
from misslens.typed_paths import typed_path


class Opening(NamedTuple):
    """What to open, and the options to open it with."""

    source: DataSource | None
    options: dict[str, Any]


@dataclass(frozen=True)
class NamedProject:
    """The project that a call names, which need not exist yet."""

    path: Path
    run: str | None

    @classmethod
    def of(cls, project: object, run: str | None) -> "NamedProject":
        if not isinstance(project, str | os.PathLike):
            raise InputError(f"project takes the path of a file, not a {type_name(project)}.")
        path = typed_path(project).absolute()
        check_project_name(path)
        return cls(path, run)

    @property
    def exists(self) -> bool:
        return path_exists(self.path)

    def checked_source(self, source: DataSource | None, options: Mapping[str, Any]) -> DataSource | None:
        """A frame in a named project is expected back with other scores."""
        if source is not None and source.path is not None and is_project(source.path):
            raise InputError(f"The data, {source.name}, is itself a project.", "Leave out one of the two.")
        if source is None and not self.exists and not options.get("counts"):
            raise InputError(f"{self.path} does not exist.", "Give the data too, and it is created.")
        return replace(source, may_be_rescored=True) if isinstance(source, FrameSource) else source

    def opening(self, source: DataSource | None, options: Mapping[str, Any]) -> Opening:
        """For a project that exists. Data that is one of its runs is opened as that run."""
        if source is None:
            return Opening(FileSource(self.path), {**options, "run": self.run})
        return Opening(source, {**options, "project": self.path, "run": self.run or self._run_of(source)})

    def _run_of(self, source: DataSource) -> str:
        """Other data would take on some run's labels, and its reviews would be filed there."""
        project = Project(self.path)
        if len(project.runs) == 1:
            return project.run.name
        run = run_with_data(project, source)
        if run is None:
            raise InputError(
                f"{self.path.name} has {len(project.runs)} runs, and nothing says which of them this data is.",
                f"Name it, as in run={project.run.name!r}. With a new name, show adds it as the next run.",
            )
        return run.name

    def opening_for_window(self, source: DataSource | None, options: Mapping[str, Any]) -> Opening:
        """The window saves as it goes, so the project, or a run of a new name, is stored before it opens."""
        if not self.exists:
            if source is not None and source.path is not None and not source.path.exists():
                raise InputError(f"{source.path} does not exist. Check the name and the folder.")
            self._create(source, with_options(Settings(), settings_among(options)))
        elif source is not None and self._lacks_run():
            add_run(self.path, source, settings_among(options), name=self.run)
        opening = self.opening(source, options)
        if source is None:
            return opening
        project = Project(self.path, opening.options["run"])
        location = resolved(location_of(source))
        if location is None:
            _remember_frame(project, source)
            return opening
        if project.run.location != location:
            raise InputError(
                f"{self.path.name} was made on other data than {source.name}.",
                "To add it as the next run, give a new name with run=.",
            )
        # Given the file, the window would point the run to it.
        return Opening(FileSource(self.path), {"connect": login_of(source), **options, "run": project.run.name})

    def created_for(self, analysis: Analysis) -> Analysis:
        """As with --save-project, a held-out result is shown, so its policy is saved as locked."""
        project = self._create(analysis.loaded.source if analysis.loaded else None, analysis.settings)
        if analysis.settings.has_held_out:
            analysis.lock_policies(project, user_name())
        return analysis.with_project(project)

    def _lacks_run(self) -> bool:
        if self.run is None:
            return False
        wanted = name_key(checked_name(self.run, ()))
        return all(name_key(run.name) != wanted for run in Project(self.path).runs)

    def _create(self, source: DataSource | None, settings: Settings) -> Project:
        name = None if self.run is None else checked_name(self.run, ())
        project = Project.create(self.path, location_of(source), settings)
        if name is not None:
            project.rename_run(project.run, name)
        if source is not None:
            _remember_frame(project, source)
        return project


def _remember_frame(project: Project, source: DataSource) -> None:
    """So that it leads back to its run. A run that has a file keeps it, and a project may be read-only."""
    if location_of(source) is None and project.run.location is None:
        with suppress(InputError):
            project.set_fingerprints({project.run.id: fingerprint_of(source)})


def run_option(source: DataSource | None, run: str | None) -> dict[str, Any]:
    """For a call without `project`, whose data may be a project itself."""
    if run is None:
        return {}
    if source is None or source.path is None:
        raise InputError("run names one of a project's runs.", "Name the project too, with project=.")
    return {"run": run}
