"""The queue under review: which cases, in what order, and the rows that show them."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from misslens.analysis.explaining.blind_columns import hidden_when_blind
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.evaluation import DataEvaluation
from misslens.gui.pages.review.queues.queue_columns import (
    CAUSE,
    MARK,
    CaseFacts,
    ColumnChooser,
    QueueColumn,
    fetch_facts,
    verdict_column,
)
from misslens.reports.content.table_spec import MutedText, TableSpec
from misslens.reports.content.words.counted_rows import unlisted_sentence
from misslens.review.detector_queues import selected_detector
from misslens.review.index import ReviewIndex
from misslens.review.matched_reviews import MatchedReview
from misslens.review.narrowing import has_condition
from misslens.review.queues import count_unlisted, list_cases
from misslens.review.search import marks_of
from misslens.review.selection import QueueKind, QueueOrder, Selection

_ROWS_PER_BLOCK = 64
_MOST_BLOCKS = 64
_SPREAD_SAMPLE_SIZE = 32

_REVIEWED_MARK = "✓"
_DISPUTED_MARK = "≠"
_NOTED_MARK = "•"
_MARKS_OF_VERDICTS = {"label-wrong": "✗", "unsure": "?", "out-of-scope": "–"}


class NamedText(NamedTuple):
    """A text under a name, such as a cell under the name of its column."""

    name: str
    text: str


class ReviewCells(NamedTuple):
    """The cells of a case's row that its reviews fill."""

    mark: str = ""
    verdict: str = ""
    cause: str = ""


class _Row(NamedTuple):
    """The part of a case's row that no review changes."""

    facts: CaseFacts
    cells: list[str]


class Queue:
    """The cases of a selection, as a table. A review changes what a row says, but never which rows there are."""

    @visits_rows
    def __init__(
        self,
        review_index: ReviewIndex,
        evaluation: DataEvaluation,
        selection: Selection,
        start_at: CaseRef | None,
        reviews: Iterable[MatchedReview],
        telling_names: Sequence[str],
    ) -> None:
        """A search also looks in `reviews`."""
        review_index.keys.prepare()
        loaded = review_index.loaded
        self.review_index = review_index
        self.selection = selection
        self.cases = list_cases(loaded, evaluation, selection, reviews)
        unlisted = count_unlisted(loaded, evaluation, selection)
        self.unlisted_note = unlisted_sentence(len(self.cases), unlisted, selection)
        """Empty unless an engine only counted some of its rows."""
        self._evaluation = evaluation
        self._loaded = loaded
        self._sorted_cases = self.cases.sorted()
        self._rule_causes: dict[int, Sequence[Sequence[str]]] = {}
        self._ruled_by = review_index.reviewed
        """The state of the reviews for which the blocks of `_rule_causes` hold."""
        self.first_place = self._find_first_place(start_at)
        """Where the cursor starts: at the case `start_at`, or else at the first without a review."""

        self._visible_names = self._find_visible_names()
        self._verdict_column = verdict_column(selection.kind)
        self._choose_columns(telling_names)
        self.filled_columns = self._find_filled_columns()
        """Those of the verdict and the cause in which some row has, or has had, a text."""

        self.has_condition = not self.blind and has_condition(loaded, selection)
        """Whether what narrows the queue can be kept as a cause or a slice."""
        self.sought_texts = [] if self.blind else marks_of((*selection.where, selection.search), loaded.columns)
        if len(self.cases):
            # The first screenful is fetched here in the job, and not on the window's thread.
            self._row(self.first_place)

    def _choose_columns(self, telling_names: Sequence[str]) -> None:
        self.telling_names = telling_names
        sample = fetch_facts(self._loaded, self._evaluation, self._sample_cases())
        id_names = self.review_index.keys.id_names
        chooser = ColumnChooser(
            self._loaded,
            self._evaluation,
            self.selection.kind,
            sample,
            self._visible_names,
            id_names,
            telling_names,
            selected_detector(self._evaluation, self.selection),
        )
        self.costs_differ = chooser.costs_differ
        self.example_condition = chooser.example_condition()
        self._fact_columns = chooser.columns()
        self.columns = [MARK, *(column for column, _ in self._fact_columns), self._verdict_column, CAUSE]
        self.table_spec = TableSpec(tuple(column.column for column in self.columns), len(self.cases), self._cells)
        self._blocks: dict[int, list[_Row]] = {}

    @visits_rows
    def with_telling_names(self, telling_names: Sequence[str]) -> "Queue":
        """The same cases in the same order, with these columns first."""
        queue = copy(self)
        queue._choose_columns(telling_names)
        return queue

    def _find_first_place(self, start_at: CaseRef | None) -> int:
        place = None if start_at is None else self.cases.place_of(start_at)
        if place is not None:
            return place
        reviewed = self._evaluation.reviewed
        if reviewed is None:
            return 0
        leading_cases = self.cases.select(slice(len(reviewed.cases) + 1))
        unreviewed_places = np.flatnonzero(~leading_cases.is_among(reviewed.cases))
        return int(unreviewed_places[0]) if len(unreviewed_places) else 0

    def _sample_cases(self) -> CaseRefs:
        """The first cases, and some from all along the queue."""
        case_count = len(self.cases)
        leading = np.arange(min(case_count, _ROWS_PER_BLOCK))
        spread = np.linspace(0, case_count - 1, min(case_count, _SPREAD_SAMPLE_SIZE)).astype(np.int64)
        return self.cases.select(np.union1d(leading, spread))

    def _find_filled_columns(self) -> set[QueueColumn]:
        reviewed = self._evaluation.reviewed
        if reviewed is None:
            return set()
        with_cause = CaseRefs.of(case for case, review in reviewed.reviews.items() if review.causes)
        rule_causes = () if self.blind else {rule.cause for rule in reviewed.case_causes.rules}
        by_rule = (reviewed.case_causes.have_cause(self.cases, cause, self._evaluation.cutoff) for cause in rule_causes)
        filled_columns = set()
        if self._sorted_cases.count_present(with_cause) or any(tagged.any() for tagged in by_rule):
            filled_columns.add(CAUSE)
        if self._sorted_cases.count_present(reviewed.cases):
            filled_columns.add(self._verdict_column)
        return filled_columns

    def _find_visible_names(self) -> list[str]:
        loaded = self._loaded
        log = loaded.dataset.log
        hidden_names = loaded.filler_columns
        if log is not None and self._sorted_cases.has_only_incidents:
            # A logged incident is not its first row.
            hidden_names = set(loaded.columns) - set(log.columns)
        elif self.blind:
            hidden_names = hidden_names | hidden_when_blind(loaded)
        return [name for name in loaded.columns if name not in hidden_names]

    @property
    def blind(self) -> bool:
        """Whether the reviewer must not see the scores."""
        return self.selection.kind == QueueKind.AUDIT

    def count_reviewed(self) -> int:
        return self._sorted_cases.count_present(self.review_index.reviewed.cases)

    def source_of(self, place: int) -> list[NamedText]:
        """The source cells that the reviewer may see of the case at this place, with the ids first."""
        visible_names = set(self._visible_names)
        id_names = self.review_index.keys.id_names
        cells = map(NamedText, self._loaded.columns, self._row(place).facts.source)
        return sorted(
            (cell for cell in cells if cell.name in visible_names), key=lambda cell: cell.name not in id_names
        )

    def name_of(self, place: int) -> str:
        """What to call the case at this place in a sentence."""
        case = self.cases[place]
        if case.is_incident:
            assert self._loaded.spans is not None
            return self._loaded.spans.name(case.incident_number)
        id_names = self.review_index.keys.id_names
        ids = [text for name, text in self.source_of(place) if name in id_names and text]
        without_id = f"row {case.row + 1:,}" if self._loaded.has_row_numbers else "the case"
        return " ".join(ids) or without_id

    def rule_causes_at(self, place: int) -> Sequence[str]:
        """A rule may read the score, so a blind reviewer is shown none."""
        reviewed = self.review_index.reviewed
        if self.blind or not reviewed.case_causes.rules:
            return ()
        if reviewed is not self._ruled_by or len(self._rule_causes) > _MOST_BLOCKS:
            self._ruled_by = reviewed
            self._rule_causes = {}
        block, offset = divmod(place, _ROWS_PER_BLOCK)
        if block not in self._rule_causes:
            self._rule_causes[block] = reviewed.case_causes.by_rule(self._cases_in(block), self._evaluation.cutoff)
        return self._rule_causes[block][offset]

    def review_cells(self, place: int) -> ReviewCells:
        case = self.cases[place]
        reviews = self.review_index.standing(case)
        causes = self.review_index.causes_of(case)
        by_rule = [f"rule: {cause}" for cause in self.rule_causes_at(place)]
        cause = "; ".join((*causes, *by_rule))
        if not causes:
            cause = MutedText(cause)
        if not reviews:
            return ReviewCells(cause=cause)

        verdict = _join_distinct(review.verdict for review in reviews)
        if not verdict and not causes:
            return ReviewCells(_NOTED_MARK, "noted", cause)
        summary = self.review_index.reviews.get(case)
        if summary is not None and summary.disputed:
            return ReviewCells(_DISPUTED_MARK, verdict, cause)
        return ReviewCells(_MARKS_OF_VERDICTS.get(verdict, _REVIEWED_MARK), verdict, cause)

    def caption_of(self, place: int) -> str:
        """A few words for under a picture."""
        verdict = self.review_cells(place).verdict
        case = self.cases[place]
        right_label = self.review_index.right_label(case)
        if right_label:
            return f"really {right_label}"
        causes = self.review_index.causes_of(case) or self.rule_causes_at(place)
        if causes or verdict or self.blind:
            return "; ".join(causes) or verdict.replace("-", " ")
        if self._loaded.class_names and not case.is_incident:
            predicted = self._loaded.predicted_class(case.row)
            own_class = self._loaded.class_of(case.row)
            if own_class and predicted not in ("", own_class):
                return f"{own_class} as {predicted}"
        cells = zip(self._fact_columns, self._row(place).cells, strict=True)
        return next((cell for (column, _), cell in cells if column.order == QueueOrder.SCORE), "")

    def _cells(self, place: int) -> list[str]:
        mark, verdict, cause = self.review_cells(place)
        if verdict:
            self.filled_columns.add(self._verdict_column)
        if cause:
            self.filled_columns.add(CAUSE)
        return [mark, *self._row(place).cells, verdict, cause]

    def _row(self, place: int) -> _Row:
        """Rows are fetched a block at a time, and only the newest blocks are kept."""
        block, offset = divmod(place, _ROWS_PER_BLOCK)
        if block not in self._blocks:
            if len(self._blocks) >= _MOST_BLOCKS:
                oldest_block = next(iter(self._blocks))
                del self._blocks[oldest_block]
            self._blocks[block] = self._fetch_block(block)
        return self._blocks[block][offset]

    def _cases_in(self, block: int) -> CaseRefs:
        start = block * _ROWS_PER_BLOCK
        return self.cases.select(slice(start, start + _ROWS_PER_BLOCK))

    def _fetch_block(self, block: int) -> list[_Row]:
        rows = []
        for facts in fetch_facts(self._loaded, self._evaluation, self._cases_in(block)):
            rows.append(_Row(facts, [column.cell_of(facts) for column in self._fact_columns]))
        return rows


def _join_distinct(texts: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(text for text in texts if text))
