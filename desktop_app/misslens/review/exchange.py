"""Takes in colleagues' reviews, from a filled-in sheet or from their project."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import clean_text, label_key, name_key
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.project.journal import CaseKey, Event, Evidence, Journal, Record, Review, time_after
from misslens.project.places import user_name
from misslens.project.store import Project
from misslens.review.audit_events import audited_keys
from misslens.review.cause_events import conditions_in_force, criteria_in
from misslens.review.identity.lookalike_ids import find_lookalike_ids
from misslens.review.index import ReviewIndex
from misslens.review.sheet_columns import split_causes
from misslens.review.sheet_rows import ReturnedRow, SheetRow, read_sheet_rows

_UNSHARED_EVENTS = ("lock", "unlock", "merge")
"""Looks at held-out data belong to the project whose threshold they locked, and merges to their target."""
_UID_LENGTH = 32
_VERDICTS_ON_THE_LABEL = ("confirmed", "label-wrong")
"""What these assert depends on the label that the reviewer saw."""


@dataclass(frozen=True)
class IncomingReviews:
    """What an import or a merge brings."""

    records: list[Record]
    """Those that are new to the project, for `ReviewIndex.write`."""
    known_count: int
    """How many of the reviews the project had already."""
    restored: tuple[Review, ...] = ()
    """The reviews of an undone merge, which the records bring back."""

    def summary(self, review_index: ReviewIndex) -> str:
        """Tells the analyst what was added. Call it once the records are written."""
        added = [record for record in (*self.records, *self.restored) if isinstance(record, Review)]
        live_keys = {review.key for review in added if review.uid not in review_index.journal.undone}
        cases = review_index.keys.find_cases(live_keys)
        reviews = review_index.reviews
        disputed_count = sum(reviews[case].disputed for case in set(cases) if case in reviews)
        unmatched_count = len({review.key for review in added if review_index.filed.is_unmatched(review)})

        text = f"Added {format_count(len(added), 'review')}"
        text += f"; {self.known_count:,} already there." if self.known_count else "."
        added_conditions = [event for event in conditions_in_force(review_index.journal) if event in self.records]
        rule_count = sum(len(criteria_in(event)) for event in added_conditions)
        if rule_count:
            text += f" Added {format_count(rule_count, 'condition')} for tagging causes by rule."
        if disputed_count:
            subject = format_count(disputed_count, "case has", "cases have")
            text += f" {subject} conflicting reviews; all are kept, as disputed."
        if unmatched_count:
            subject = format_count(unmatched_count, "id matches", "ids match")
            text += f" {subject} no single case; the reviews are kept and listed."
        return text


@visits_rows
def read_project_reviews(review_index: ReviewIndex, path: Path) -> IncomingReviews:
    """Reads what merging another project into this one would bring."""
    source = Project(path).journal
    target = review_index.journal
    reviewer = user_name()
    offered = _records_to_merge(source, target)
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
    return IncomingReviews(new_records, known_count, restored)


def _records_to_merge(source: Journal, target: Journal) -> list[Record]:
    kinds_left_out = set(_UNSHARED_EVENTS)
    if target.events("audit"):
        kinds_left_out.add("audit")
    # If the source once merged the target and undid that, its undo names the very reviews that the target has.
    undos = _undone_merges(source)
    uids_left_out = {undo.uid for undo in undos} | _uids_undone_by(undos)
    return [
        record
        for record in source.by_uid.values()
        if record.uid not in uids_left_out and _event_kind(record) not in kinds_left_out
    ]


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


@visits_rows
def read_sheet_reviews(review_index: ReviewIndex, path: Path) -> IncomingReviews:
    """Reads what importing a review sheet would bring.

    A reviewer's later sheet replaces their own earlier one, and nothing else. An empty cell erases nothing.
    """
    rows = read_sheet_rows(path, review_index.loaded, review_index.keys.evidence.kept_columns)
    keys = _keys_of(review_index, rows)
    cases = review_index.keys.find_cases(keys)
    lookalikes = find_lookalike_ids(review_index.loaded, {row.cells.id for row in rows if row.sent is None})
    sheet = _SheetImport(review_index, path.name, [row.cells for row in rows])
    sheet.compare_with_data(rows, keys, cases)
    # Identical rows get one uid, and so count once.
    reviews_by_uid: dict[str, Record] = {}
    for row, key, case in zip(rows, keys, cases, strict=True):
        review = sheet.build_review(row, key, case)
        is_own_export = review is None and bool(row.cells.time)
        if row.sent is None and row.cells.id in lookalikes and not is_own_export:
            raise _lookalike_error(row, lookalikes[row.cells.id])
        if review is not None:
            reviews_by_uid[review.uid] = review
    return IncomingReviews(list(reviews_by_uid.values()), known_count=len(rows) - len(reviews_by_uid))


def _keys_of(review_index: ReviewIndex, rows: list[ReturnedRow]) -> list[CaseKey]:
    sent_keys = [None if row.sent is None else row.sent.id_key for row in rows]
    other_ids = [row.cells.id for row, key in zip(rows, sent_keys, strict=True) if key is None]
    other_keys = iter(review_index.keys.parse_sheet_ids(other_ids))
    return [key or next(other_keys) for key in sent_keys]


def _lookalike_error(row: ReturnedRow, data_id: str) -> InputError:
    return InputError(
        f"{row.place}, has the id {quoted(row.cells.id)}, which a spreadsheet may have made out of {quoted(data_id)}. "
        "Nothing was imported. Copy the reviews into a newly written sheet, whose rows are tied to their cases."
    )


class _SheetImport:
    """Turns the rows of one sheet into reviews."""

    def __init__(self, review_index: ReviewIndex, sheet_name: str, rows: list[SheetRow]) -> None:
        self._index = review_index
        self._journal = review_index.journal
        self._sheet_name = sheet_name
        self._sheet_digest = _digest([row.for_digest for row in rows])
        self._cause_spellings = {name_key(cause): cause for cause in self._journal.causes()}
        self._known_cause_keys = set(self._cause_spellings)
        self._earlier_evidence: dict[CaseKey, Evidence | None] = {}
        """What the sheet shows of each case whose id has come to name another since it was sent."""

    def compare_with_data(self, rows: list[ReturnedRow], keys: list[CaseKey], cases: list[CaseRef | None]) -> None:
        """Notices ids that have restarted since the sheet was sent. It also fetches all the cases' digests at once."""
        blanks = self._index.blank_reviews(keys, cases, self._sheet_name)
        as_sent = []
        for row, case, blank in zip(rows, cases, blanks, strict=True):
            if row.source_cells and case is not None and not case.is_incident and blank.evidence is not None:
                evidence = self._index.keys.evidence.from_cells(row.source_cells, version=self._sheet_digest)
                as_sent.append(replace(self._blank_review(row, blank.key, case), evidence=evidence))
        self._earlier_evidence = {review.key: review.evidence for review in self._index.filed.of_other_cases(as_sent)}

    def build_review(self, returned: ReturnedRow, key: CaseKey, case: CaseRef | None) -> Review | None:
        """None if the project already has what the row says."""
        journal = self._journal
        row = returned.cells
        uid = self._uid(returned, key)
        history = journal.history([key]) if case is None else self._index.history(case)
        standing = journal.standing([key]) if case is None else self._index.standing(case)
        if key in self._earlier_evidence:
            standing = [review for review in journal.standing([key]) if review not in history]
            history = [review for review in journal.history([key]) if review not in history]
        elif row.time:
            # An export of reviews also lists those of other cases that once had this id.
            history = [*history, *journal.history([key])]
        live = [review for review in history if review.uid not in journal.undone]
        if uid in journal.by_uid or self._is_known(returned, live):
            return None

        blank = self._blank_review(returned, key, case)
        if blank.label == UNKNOWN and row.verdict == "label-wrong":
            raise InputError(
                f"{returned.place}: case {quoted(row.id)} has no label that could be wrong. "
                "Nothing was imported. Write positive or negative."
            )
        replaced = [review for review in standing if review.sheet and review.reviewer == row.reviewer]
        previous = replaced[-1] if replaced else blank
        causes = self._spell_causes(self._causes_in(row)) or journal.current_causes(previous)
        declined = self._spell_causes(split_causes(row.declined_causes)) or journal.current_declined(previous)
        verdict = row.verdict or previous.verdict
        # A verdict that is carried over keeps the labels that it was given on.
        verdict_source = blank if row.verdict else previous
        return replace(
            verdict_source,
            key=key,
            verdict=verdict,
            right_label=(row.right_label or previous.right_label) if verdict == "label-wrong" else "",
            causes=causes,
            declined=declined,
            note=row.note or previous.note,
            replaces=tuple(review.uid for review in replaced),
            time=time_after([*live, *journal.renames_of(*causes, *declined)]),
            uid=uid,
            sheet=self._sheet_name,
        )

    def _blank_review(self, row: ReturnedRow, key: CaseKey, case: CaseRef | None) -> Review:
        """A verdict is about the label that the sheet showed, which may have been mended since."""
        blank = self._index.blank_review(key, case, row.cells.reviewer or self._sheet_name)
        blank = replace(blank, evidence=self._earlier_evidence.get(key, blank.evidence))
        if row.sent is not None:
            return replace(blank, label=row.sent.label, positives=row.sent.positives)
        if row.label_shown is not None and not (case is not None and case.is_incident):
            blank = replace(blank, label=row.label_shown)
        if case is not None and row.cells.verdict == "label-wrong" and not row.cells.right_label:
            return self._index.relabeller.as_understood(case, blank)
        return blank

    def _uid(self, row: ReturnedRow, key: CaseKey) -> str:
        """The same wherever this sheet is imported, but new after an import that was undone."""
        parts = [self._sheet_digest, (key.scheme, key.text), row.cells.for_digest]
        if row.sent is not None:
            parts.append(row.sent.check)
        uid = _digest(parts)
        while uid in self._journal.undone:
            uid = _digest(uid)
        return uid

    def _causes_in(self, row: SheetRow) -> list[str]:
        """The cause cell is one name, unless somebody has typed there a list of causes that the project has."""
        causes = split_causes(row.cause)
        lists_known_causes = len(causes) > 1 and all(name_key(cause) in self._known_cause_keys for cause in causes)
        if row.time or name_key(row.cause) in self._known_cause_keys or not lists_known_causes:
            causes = [clean_text(row.cause)]
        return [cause for cause in (*causes, *split_causes(row.other_causes)) if cause]

    def _spell_causes(self, causes: list[str]) -> tuple[str, ...]:
        """As the project spells them, or else as the first row that gave each did."""
        return tuple(dict.fromkeys(self._cause_spellings.setdefault(name_key(cause), cause) for cause in causes))

    def _is_known(self, returned: ReturnedRow, live: list[Review]) -> bool:
        """A row that was overruled here since an earlier sheet brought it must not reopen the dispute."""
        row = returned.cells
        by_same_reviewer = [review for review in live if row.reviewer in ("", review.reviewer)]
        if row.reviewer and not row.time:
            # Without a time, the row is the reviewer's present word, so it may return to one that they took back.
            taken_back: set[str] = set()
            for review in by_same_reviewer:
                if review.sheet:
                    taken_back.update(review.replaces)
            by_same_reviewer = [review for review in by_same_reviewer if review.uid not in taken_back]
        on_same_label = [review for review in by_same_reviewer if not _is_on_another_label(returned, review)]
        return any(self._adds_nothing(row, review) for review in on_same_label)

    def _adds_nothing(self, row: SheetRow, review: Review) -> bool:
        journal = self._journal
        return (
            row.verdict in ("", review.verdict)
            and label_key(row.right_label) in ("", label_key(review.right_label))
            and _are_blank_or_same(self._causes_in(row), review.causes, journal.current_causes(review))
            and _are_blank_or_same(split_causes(row.declined_causes), review.declined, journal.current_declined(review))
            and row.note.split() in ([], review.note.split())
        )


def _are_blank_or_same(listed: Sequence[str], as_given: Sequence[str], as_renamed: Sequence[str]) -> bool:
    listed_keys = set(map(name_key, listed))
    return listed_keys in (set(), set(map(name_key, as_given)), set(map(name_key, as_renamed)))


def _is_on_another_label(row: ReturnedRow, review: Review) -> bool:
    """The same verdict says the opposite once the label has changed."""
    if row.sent is None or row.cells.verdict not in _VERDICTS_ON_THE_LABEL:
        return False
    return review.positives == row.sent.positives and review.label not in (None, row.sent.label)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:_UID_LENGTH]
