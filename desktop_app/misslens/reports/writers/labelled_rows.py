"""Writes every source row as it stands, with its label after review and the review itself."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import duckdb
import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.incidents.spans import NO_INCIDENT, IncidentSpans
from misslens.evaluation.labels.corrections import NewLabel
from misslens.project.atomic import atomic_write
from misslens.project.records import Review
from misslens.reading.engine.database import error_summary
from misslens.reading.loading import LoadedData
from misslens.reading.row_copy import SUFFIXES, AddedColumn, copy_rows
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.files import escape_formula
from misslens.reports.writers.targets import check_targets
from misslens.review.matched_reviews import MatchedReview
from misslens.review.new_labels import side_name
from misslens.review.sheet_columns import join_causes

if TYPE_CHECKING:
    import pandas as pd

LABEL_COLUMN = "label_after_review"
_REVIEW_FIELDS: dict[str, Callable[[Review], str]] = {
    "review_verdict": lambda review: review.verdict,
    "review_causes": lambda review: join_causes(review.causes),
    "review_note": lambda review: review.note,
    "reviewed_by": lambda review: review.reviewer,
}

_AS_WRITTEN = -1
"""The code of a row that keeps its label's cell."""


class _NewCells(NamedTuple):
    """The column of labels after review, as a position in `words` for each row, or _AS_WRITTEN."""

    codes: Ints
    words: list[str]
    changed: int
    emptied: int


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """The data and its reviews, fixed at one moment so that they can be written while the analyst works on."""

    loaded: LoadedData
    reviews: Sequence[MatchedReview]
    labels: Mapping[CaseRef, NewLabel]

    @classmethod
    def of(cls, report: ReportData) -> "LabelledRows":
        index = report.analysis.review_index
        assert index is not None, "only data with a project has reviews"
        return cls(index.loaded, report.reviews, index.reviewed.new_labels)

    @visits_rows
    def write(self, path: Path) -> str:
        """Writes CSV or Parquet, by the ending of the name. Returns the sentences that say what was written."""
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path.name} must end in {' or '.join(SUFFIXES)}.")
        if self.loaded.dataset.is_reduced:
            cause = "This writes every row, and some of this table's rows were only counted."
            raise InputError(cause, "Export the report's reviews.csv, and join it to the table by id.")
        check_targets(self.loaded.files, [path])
        is_csv = path.suffix.lower() == ".csv"
        cells = self._new_cells()
        label_name, *review_names = _unused_names([LABEL_COLUMN, *_REVIEW_FIELDS], self.loaded.table.names)
        own_words = {"", *(value.text for value in self.loaded.labelling.values)}
        words = [word if word in own_words or not is_csv else escape_formula(word) for word in cells.words]
        added = [AddedColumn(label_name, _categories(cells.codes, words), otherwise=self.loaded.settings.label)]
        added += map(AddedColumn, review_names, self._review_columns(guard_formulas=is_csv))
        with atomic_write(path) as draft:
            try:
                copy_rows(self.loaded, added, draft, path.suffix.lower())
            except duckdb.Error as error:
                raise InputError(f"{path} cannot be written ({error_summary(error)}).") from None
        return self._summary(path, cells, label_name)

    def _new_cells(self) -> _NewCells:
        loaded = self.loaded
        label = loaded.prepared.imported_labels
        code_by_word = defaultdict[str, int](count().__next__)
        codes = np.full(len(label), _AS_WRITTEN, np.int16)
        # Raters, an incident log and a list of the positives give labels that no cell holds.
        for side in (POSITIVE, NEGATIVE):
            codes[(label == side) & _lack_written_label(loaded)] = code_by_word[side_name(loaded, side)]

        is_changed = np.zeros(len(label), bool)
        if loaded.spans is not None:
            for new, rows in _rows_of_rejected_incidents(loaded.spans, self.labels).items():
                is_changed |= rows & (label == POSITIVE)
                codes[rows & (label == POSITIVE)] = code_by_word[new.text]
        for case, new in self.labels.items():
            if not case.is_incident:
                is_changed[case.row] = (new.label, label[case.row]) != (UNKNOWN, UNKNOWN)
                codes[case.row] = code_by_word[new.text]
        emptied = int(np.count_nonzero(codes[is_changed] == code_by_word[""]))
        return _NewCells(codes, list(code_by_word), int(np.count_nonzero(is_changed)) - emptied, emptied)

    def _review_columns(self, *, guard_formulas: bool) -> list["pd.Categorical"]:
        """A row has its own review, or else that of its incident."""
        reviews_by_case = defaultdict[CaseRef, list[Review]](list)
        for review, case in self.reviews:
            if case is not None:
                reviews_by_case[case].append(review)
        codes = np.full(len(self.loaded.dataset), -1, np.int32)
        spans = self.loaded.spans
        if spans is not None:
            code_by_incident = np.full(len(spans), -1, np.int32)
            for code, case in enumerate(reviews_by_case):
                if case.is_incident:
                    code_by_incident[case.incident_number] = code
            in_incident = spans.incident_of_row != NO_INCIDENT
            codes[in_incident] = code_by_incident[spans.incident_of_row[in_incident]]
        for code, case in enumerate(reviews_by_case):
            if not case.is_incident:
                codes[case.row] = code

        columns = []
        for field in _REVIEW_FIELDS.values():
            texts = [_said(reviews, field) for reviews in reviews_by_case.values()]
            columns.append(_categories(codes, list(map(escape_formula, texts)) if guard_formulas else texts))
        return columns

    def _summary(self, path: Path, cells: _NewCells, label_name: str) -> str:
        changed = format_count(cells.changed, "label")
        sentences = [f"Wrote {format_count(len(cells.codes), 'row')} to {path}, with {changed} corrected."]
        if cells.emptied:
            rows = format_count(cells.emptied, "row is", "rows are")
            sentences.append(f"{rows} out of scope, and left without a label.")
        unnamed = [new.text for new in self.labels.values() if self._names_no_class(new)]
        if unnamed:
            rows = format_count(len(unnamed), "row")
            sentences.append(f"Nobody named the class of {rows}, so the label there is such as {quoted(unnamed[0])}.")
        unmatched = len({review.key for review, case in self.reviews if case is None})
        if unmatched:
            sentences.append(f"{format_count(unmatched, 'review matches', 'reviews match')} no row.")
        if label_name != LABEL_COLUMN:
            sentences.append(f"The data has a {quoted(LABEL_COLUMN)} already, so the new one is {quoted(label_name)}.")
        return " ".join(sentences)

    def _names_no_class(self, new: NewLabel) -> bool:
        return (
            bool(self.loaded.class_names) and new.label != UNKNOWN and not self.loaded.labelling.class_named(new.text)
        )


def _lack_written_label(loaded: LoadedData) -> Mask:
    written = loaded.dataset.written_labels
    if written is None:
        return np.ones(len(loaded.dataset), bool)
    names_no_class: Mask = np.array([not loaded.labelling.class_named(text) for text in written.values])[written.codes]
    # A search run counts an unjudged document as not relevant, but nobody has said so.
    return names_no_class & (loaded.settings.unlisted == "negative")


def _rows_of_rejected_incidents(spans: IncidentSpans, labels: Mapping[CaseRef, NewLabel]) -> dict[NewLabel, Mask]:
    """By new label, the rows of the incidents that prove to be none, but for those in an incident that stands."""
    numbers_by_label = defaultdict[NewLabel, list[int]](list)
    for case, new in labels.items():
        if case.is_incident:
            numbers_by_label[new].append(case.incident_number)
    body = spans.body

    def rows_in(stretches: Mask) -> Mask:
        chosen = replace(
            body, incident=body.incident[stretches], start=body.start[stretches], stop=body.stop[stretches]
        )
        return chosen.covered(len(spans.clock))

    rejected = [number for numbers in numbers_by_label.values() for number in numbers]
    standing_rows = rows_in(~np.isin(body.incident, rejected))
    return {new: rows_in(np.isin(body.incident, numbers)) & ~standing_rows for new, numbers in numbers_by_label.items()}


def _said(reviews: Sequence[Review], field: Callable[[Review], str]) -> str:
    """Where reviews conflict, all are shown."""
    return " | ".join(dict.fromkeys(filter(None, map(field, reviews))))


def _categories(codes: Ints, texts: Sequence[str]) -> "pd.Categorical":
    """A text for each row, in a byte or two. A code of -1 gives none."""
    import pandas as pd

    storable = [text.encode(errors="backslashreplace").decode() for text in texts]
    text_codes, distinct = pd.factorize(np.array(["", *storable], object))
    return pd.Categorical.from_codes(np.append(text_codes[1:], -1).astype(np.int32)[codes], pd.Index(distinct))


def _unused_names(wanted: Sequence[str], taken: Sequence[str]) -> list[str]:
    """A name that the data has gets a number, since the data's own columns stay as they are."""
    taken_keys = set(map(name_key, taken))
    names = []
    for name in wanted:
        candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
        names.append(next(candidate for candidate in candidates if candidate not in taken_keys))
    return names
