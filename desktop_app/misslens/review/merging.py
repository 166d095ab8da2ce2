"""Takes in the reviews of a colleague's project."""

from pathlib import Path

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.project.journal import Journal
from misslens.project.places import user_name
from misslens.project.records import Event, Record, Review
from misslens.project.run_matching import RunMatch, match_runs
from misslens.project.store import Project
from misslens.review.audit_events import audited_keys
from misslens.review.cause_events import criteria_in
from misslens.review.incoming import IncomingReviews
from misslens.review.index import ReviewIndex

_UNSHARED_EVENTS = ("lock", "unlock", "merge")
"""Looks at held-out data belong to the project whose threshold they locked, and merges to their target."""


@visits_rows
def read_project_reviews(review_index: ReviewIndex, path: Path, *, is_run_chosen: bool = True) -> IncomingReviews:
    """Reads what merging another project into this one would bring."""
    other = Project(path)
    project = review_index.project
    source = other.journal
    target = review_index.journal
    reviewer = user_name()
    match = match_runs(other.state, source, project.state, target, project.run)
    if match.is_assumed and len(project.runs) > 1 and not is_run_chosen:
        raise InputError(f"Nothing says which run {path.name} is about. Nothing was merged.", "Name it with --run.")
    offered = _records_to_merge(source, target, match)
    offered_reviews = [record for record in offered if isinstance(record, Review)]
    new_records = [record for record in offered if record.uid not in target.by_uid]

    # The cases are looked up now, so that writing the records visits no row.
    new_audits = [record for record in new_records if isinstance(record, Event) and record.kind == "audit"]
    review_index.look_up([review.key for review in offered_reviews] + audited_keys(new_audits), offered_reviews)
    offered_events = [record for record in offered if isinstance(record, Event) and record.uid not in source.undone]
    review_index.matcher.matches_for(criterion for event in offered_events for criterion in criteria_in(event))

    undos_to_reverse = [undo for undo in _undone_merges(target) if _undid_merge_of(undo, source, target)]
    restored_uids = _uids_undone_by(undos_to_reverse)
    restored = tuple(review for review in offered_reviews if review.uid in restored_uids)
    if undos_to_reverse:
        new_records.append(target.build_retraction("redo", reviewer, [undo.uid for undo in undos_to_reverse]))
    if new_records:
        new_records.insert(0, Event("merge", reviewer, {"project": path.name}))
    known_count = sum(review.uid in target.by_uid for review in offered_reviews) - len(restored)
    runs_left_out = tuple(run.name for run in other.runs if match.lacks(run.id) and other.count_reviewed(run))
    return IncomingReviews(new_records, known_count, restored, runs_left_out)


def _records_to_merge(source: Journal, target: Journal, match: RunMatch) -> list[Record]:
    """Under the target's ids for their runs. A run that has an audit there keeps it."""
    audited_runs = {audit.run for audit in target.events("audit")}
    # If the source once merged the target and undid that, its undo names the very reviews that the target has.
    undos = _undone_merges(source)
    uids_left_out = {undo.uid for undo in undos} | _uids_undone_by(undos)
    records = []
    for record in source.by_uid.values():
        kind = _event_kind(record)
        is_of_a_run = kind in (None, "audit")
        if record.uid in uids_left_out or kind in _UNSHARED_EVENTS or (is_of_a_run and match.lacks(record.run)):
            continue
        refiled = match.refiled(record)
        if kind != "audit" or refiled.run not in audited_runs:
            records.append(refiled)
    return records


def _event_kind(record: Record | None) -> str | None:
    return record.kind if isinstance(record, Event) else None


def _undone_merges(journal: Journal) -> list[Event]:
    """The undo events in force that took back a merge."""
    merge_uids = {record.uid for record in journal.by_uid.values() if _event_kind(record) == "merge"}
    return [undo for undo in journal.events("undo") if not merge_uids.isdisjoint(undo.detail["uids"])]


def _uids_undone_by(undos: list[Event]) -> set[str]:
    uids: set[str] = set()
    for undo in undos:
        uids.update(undo.detail["uids"])
    return uids


def _undid_merge_of(undo: Event, source: Journal, target: Journal) -> bool:
    """Whether all the records that this undo in the target took back had come from the source."""
    # The merge event, and the redo of a repeated merge, are all that a merge adds of its own.
    brought_uids = [uid for uid in undo.detail["uids"] if _event_kind(target.by_uid.get(uid)) not in ("merge", "redo")]
    return bool(brought_uids) and all(uid in source.by_uid for uid in brought_uids)
