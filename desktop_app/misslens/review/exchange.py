"""Takes in colleagues' reviews from a filled-in sheet."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import clean_text, label_key, name_key
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.evaluation.labels.case_review import VERDICTS_ON_THE_LABEL
from misslens.project.records import FIRST_RUN, CaseKey, Evidence, Record, Review, time_after
from misslens.review.identity.lookalike_ids import find_lookalike_ids
from misslens.review.incoming import IncomingReviews
from misslens.review.index import ReviewIndex
from misslens.review.sheet_columns import split_causes
from misslens.review.sheet_rows import ReturnedRow, SheetRow, read_sheet_rows
from misslens.review.sheet_runs import check_sheet_is_of_run

_UID_LENGTH = 32


@visits_rows
def read_sheet_reviews(review_index: ReviewIndex, path: Path) -> IncomingReviews:
    """Reads what importing a review sheet would bring.

    A reviewer's later sheet replaces their own earlier one, and nothing else. An empty cell erases nothing.
    """
    among_runs = len(review_index.project.runs) > 1
    rows = read_sheet_rows(path, review_index.loaded, review_index.keys.evidence.kept_columns, among_runs=among_runs)
    keys = _keys_of(review_index, rows)
    cases = review_index.keys.find_cases(keys)
    check_sheet_is_of_run(review_index, path.name, rows, cases)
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
        filed = self._index.filed
        under_key = filed.made_here(journal.history([key]))
        history = under_key if case is None else filed.history(case)
        standing = filed.standing_under(key) if case is None else filed.standing(case)
        if key in self._earlier_evidence:
            standing = [review for review in filed.standing_under(key) if review not in history]
            history = [review for review in under_key if review not in history]
        elif row.time:
            # An export of reviews also lists those of other cases that once had this id.
            history = [*history, *under_key]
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
            run=blank.run,
            evidence=verdict_source.evidence if verdict_source.run == blank.run else blank.evidence,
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
        if self._index.project.run.id != FIRST_RUN:
            parts.append(self._index.project.run.id)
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
    if row.sent is None or row.cells.verdict not in VERDICTS_ON_THE_LABEL:
        return False
    return review.positives == row.sent.positives and review.label not in (None, row.sent.label)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:_UID_LENGTH]
