"""What a project holds besides its journal: the runs, the settings that they share, and the view."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.project.detector_files import as_in_run, as_shared
from misslens.project.records import FIRST_RUN
from misslens.project.runs import (
    Location,
    Run,
    checked_name,
    default_run_name,
    own_options,
    resolved,
    shared_options,
    unused_name,
)
from misslens.settings.settings import SPECS, THRESHOLD_RULES, Settings


@dataclass(frozen=True)
class ProjectState:
    """Unlike the journal, it is overwritten at each save."""

    shared: Mapping[str, Any]
    """The stated settings that are no run's own, by name."""
    runs: tuple[Run, ...]
    """Oldest first. There is always one."""
    removed_runs: tuple[Run, ...] = ()
    """Their reviews wait for them to be added again."""
    view: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of_one_run(cls, data: Location, settings: Settings) -> "ProjectState":
        run = Run(default_run_name(data), data, id=FIRST_RUN)
        return cls({}, (run,)).with_settings(run, settings)

    @property
    def is_series(self) -> bool:
        """Whether a run was ever added to the first."""
        return len(self.runs) + len(self.removed_runs) > 1

    def find(self, run_id: str) -> Run | None:
        """Among the removed runs too."""
        return next((run for run in (*self.runs, *self.removed_runs) if run.id == run_id), None)

    def as_stored(self, run: Run) -> Run:
        """The run with all that has been saved of it since, if this state has it."""
        return self.find(run.id) or run

    def run_of(self, data: Location) -> Run | None:
        """The latest run that has this data."""
        data = resolved(data)
        return next((run for run in reversed(self.runs) if run.location == data), None)

    def settings_of(self, run: Run) -> Settings:
        settings = Settings().changed(**as_in_run(self.shared, run)).changed(**run.own_settings)
        dormant = self._dormant_in(settings)
        return settings.changed(**dict.fromkeys(dormant)) if dormant else settings

    def _dormant_in(self, settings: Settings) -> list[str]:
        """The shared settings that are about a file which only other runs have, as a deadline is about a log."""
        stated = settings.stated()
        in_any_run = {*stated, *(name for run in self.runs for name in run.own_settings)}
        dormant = []
        for name in sorted(self.shared.keys() & SPECS.keys()):
            if any(need.is_met(in_any_run) and not need.is_met(stated) for need in SPECS[name].needs):
                dormant.append(name)
        return dormant

    def with_settings(self, run: Run, settings: Settings) -> "ProjectState":
        """Stores `run` with its own part of these settings, and the rest for all runs."""
        stated = settings.stated()
        run = replace(run, own_settings=own_options(stated))
        state = self._with_run(run)
        still_needed = {name: self.shared[name] for name in state._dormant_in(settings)}
        return replace(state, shared=still_needed | as_shared(shared_options(stated), run))

    def as_formerly_for(self, run: Run) -> "ProjectState":
        return replace(self, shared=run.former_settings or {})

    def with_former_settings(self, run: Run, settings: Settings) -> "ProjectState":
        """Stores these settings for `run` alone."""
        state = self.as_formerly_for(run).with_settings(run, settings)
        run = replace(state.as_stored(run), former_settings=state.shared)
        return self._with_run(run)

    def with_fingerprints(self, by_run_id: Mapping[str, str | None]) -> "ProjectState":
        runs = tuple(replace(run, fingerprint=by_run_id.get(run.id, run.fingerprint)) for run in self.runs)
        return replace(self, runs=runs)

    def _with_run(self, changed: Run) -> "ProjectState":
        def updated(runs: tuple[Run, ...]) -> tuple[Run, ...]:
            return tuple(changed if run.id == changed.id else run for run in runs)

        return replace(self, runs=updated(self.runs), removed_runs=updated(self.removed_runs))

    def with_next_run(self, run: Run) -> "ProjectState":
        """A removed run that is added again gets its reviews back."""
        run = replace(run, name=checked_name(run.name, self.runs))
        returning = next((old for old in reversed(self.removed_runs) if _is_same_file(old, run)), None)
        if returning is not None:
            run = replace(run, id=returning.id)
        removed_runs = tuple(old for old in self.removed_runs if old is not returning)
        *earlier, latest = self.runs
        latest = replace(latest, former_settings=self.shared)
        return replace(self, runs=(*earlier, latest, run), removed_runs=removed_runs)

    def with_runs_of_copy(self, lacking: Sequence[Run], removed_ids: Collection[str]) -> "ProjectState":
        """Gains these runs of another project, in the order of their adding. Those removed there are removed here."""
        runs = list(self.runs)
        removed_runs = list(self.removed_runs)
        for run in lacking:
            if self.find(run.id) is not None:
                continue
            if run.id in removed_ids:
                removed_runs.append(run)
            else:
                runs.append(replace(run, name=unused_name(run.name, runs)))
                runs.sort(key=attrgetter("added"))
        return replace(self, runs=tuple(runs), removed_runs=tuple(removed_runs))

    def with_run_renamed(self, run_id: str, name: str) -> "ProjectState":
        others = [run for run in self.runs if run.id != run_id]
        return self._with_run(replace(self._present(run_id), name=checked_name(name, others)))

    def without_run(self, run_id: str) -> "ProjectState":
        removed = self._present(run_id)
        others = tuple(run for run in self.runs if run.id != run_id)
        if not others:
            raise InputError(f"{quoted(removed.name)} is the project's only run, so it cannot be removed.")
        shared = self._with_threshold_freed() if self._fixed_the_threshold(removed) else self.shared
        return replace(self, shared=shared, runs=others, removed_runs=(*self.removed_runs, removed))

    def _fixed_the_threshold(self, run: Run) -> bool:
        """Whether the threshold in force is the one that was fixed for this run, the only one after the first."""
        former = self.runs[0].former_settings
        if self.runs[1:] != (run,) or former is None or run.policy is None:
            return False
        if any(removed.former_settings is not None for removed in self.removed_runs):
            # That one may have come between the two, and the analyst have set the threshold on it.
            return False
        return "threshold" not in former and self.shared.get("threshold") == run.policy.get("threshold")

    def _with_threshold_freed(self) -> dict[str, Any]:
        """The shared settings, under the rule or the default that chose the first run's threshold."""
        former = self.runs[0].former_settings or {}
        others = {name: value for name, value in self.shared.items() if name != "threshold"}
        return others | {name: former[name] for name in THRESHOLD_RULES if name in former}

    def _present(self, run_id: str) -> Run:
        for run in self.runs:
            if run.id == run_id:
                return run
        raise InputError("That run has been removed from the project.", "Open the project again.")


def _is_same_file(removed: Run, added: Run) -> bool:
    """A DataFrame, or a file that has moved since, is known by its names."""
    if removed.data_path is None or added.data_path is None:
        return removed.location == added.location and removed.name == added.name
    if removed.data_path == added.data_path:
        # With other content under another name, it is another delivery that has overwritten the file.
        return removed.fingerprint in (None, added.fingerprint) or removed.name == added.name
    return removed.data_path.name == added.data_path.name and removed.name == added.name
