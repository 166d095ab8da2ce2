"""Which run of one project each run of another is, so that their records can be brought together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from misslens.core.text import name_key
from misslens.project.journal import Journal
from misslens.project.records import FIRST_RUN, Record, Review
from misslens.project.runs import Run
from misslens.project.state import ProjectState

_EVENTS_OF_A_RUN = ("audit", "lock", "unlock")


@dataclass(frozen=True)
class RunMatch:
    """The source's runs, as the target knows them."""

    ids: Mapping[str, str]
    """Each run's id in the target, by its id in the source."""
    lacking: Sequence[Run]
    """Those that the target does not have, under the ids that they get there."""
    is_assumed: bool
    """Whether nothing but its being open chose the target's run."""

    def lacks(self, source_id: str) -> bool:
        return any(run.id == self.ids.get(source_id) for run in self.lacking)

    def refiled(self, record: Record) -> Record:
        run_id = self.ids.get(record.run, record.run)
        if run_id == record.run:
            return record
        if isinstance(record, Review):
            return replace(record, run=run_id)
        if record.kind in _EVENTS_OF_A_RUN:
            return replace(record, detail=record.detail | {"run": run_id})
        return record


def match_runs(
    source: ProjectState, source_journal: Journal, target: ProjectState, target_journal: Journal, open_run: Run
) -> RunMatch:
    """A project of one run that is like none of the target's is taken to be about `open_run`."""
    ids = _ids_by_common_reviews(source_journal, target_journal)
    source_runs = (*source.runs, *source.removed_runs)
    for run in source_runs:
        candidate = next(_candidates(run, target), None)
        if candidate is not None:
            ids.setdefault(run.id, candidate.id)
    is_assumed = len(source_runs) == 1 and source_runs[0].id not in ids
    if is_assumed:
        ids[source_runs[0].id] = open_run.id

    lacking = []
    for run in source_runs:
        if run.id not in ids:
            ids[run.id] = f"{FIRST_RUN}-{run.added}" if run.id == FIRST_RUN else run.id
        if target.find(ids[run.id]) is None:
            lacking.append(replace(run, id=ids[run.id]))
    return RunMatch(ids, lacking, is_assumed)


def _ids_by_common_reviews(source: Journal, target: Journal) -> dict[str, str]:
    ids = {}
    for uid, record in source.by_uid.items():
        if isinstance(record, Review) and uid in target.by_uid:
            ids[record.run] = target.by_uid[uid].run
    return ids


def _candidates(run: Run, target: ProjectState) -> Iterator[Run]:
    """The target's runs that this one may be, the likeliest first."""
    others = (*reversed(target.runs), *target.removed_runs)
    yield from (other for other in others if _is_copy_of(run, other))
    of_same_file = [other for other in others if run.location and other.location == run.location]
    yield from (other for other in of_same_file if other.own_settings == run.own_settings)
    yield from of_same_file
    yield from (other for other in others if name_key(other.name) == name_key(run.name))
    of_same_file_name = [other for other in others if _file_name(other) == _file_name(run)]
    if run.data_path is not None and len(of_same_file_name) == 1:
        yield from of_same_file_name


def _is_copy_of(run: Run, other: Run) -> bool:
    """Every project gives its first run the same id, so that one goes by its time too."""
    if run.id == FIRST_RUN and run.added != other.added:
        return False
    return run.id == other.id


def _file_name(run: Run) -> str | None:
    return None if run.data_path is None else run.data_path.name
