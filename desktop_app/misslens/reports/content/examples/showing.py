"""Picks a few of some cases, and shows each in whichever way its data can be shown."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from misslens.analysis.explaining.signals import is_series
from misslens.core.formatting import format_time
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.times import SECOND
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.example_cards import Card, Examples
from misslens.reports.content.examples.case_facts import CaseFacts, describe_cases, joined_names
from misslens.reports.content.examples.close_ups import CloseUps
from misslens.reports.content.examples.excerpts import small_picture, text_excerpt
from misslens.reports.content.examples.fields import fields_table, review_notes
from misslens.reports.content.examples.ranking import ranking_table
from misslens.reports.content.report_data import ReportData
from misslens.review.content.case_cells import case_cells
from misslens.review.content.joined_texts import join_texts
from misslens.review.content.kinds import ContentKind, content_columns
from misslens.review.content.picture_paths import picture_folder
from misslens.review.content.ranked_list import RankedList
from misslens.review.source_rows import fetch_values

_ROWS_IN_A_GROUP = 5
_TEXTS_IN_A_GROUP = 3
_PICTURES_IN_A_GROUP = 6
_CHARTS_IN_A_GROUP = 2
"""Or ranked lists."""
_MOST_PICTURES_OF_A_CASE = 2
_MOST_SEARCHED_FOR_COPIES = 1000
"""Each is fetched from the table, and the errors can be millions."""


class CaseShower:
    """Makes groups of examples. It shows a case a second time only for a group that has no other."""

    @visits_rows
    def __init__(self, report: ReportData, evaluation: ScoredEvaluation, *, with_standing: bool = True) -> None:
        self._report = report
        self._with_standing = with_standing
        self._evaluation = evaluation
        self._loaded = report.loaded
        self._texts = join_texts(self._loaded, evaluation.settings.texts)
        self._kinds = set(content_columns(self._loaded).values())
        self._close_ups = CloseUps(report.analysis, evaluation, with_signal=True) if is_series(self._loaded) else None
        self._shown: list[CaseRef] = []

    def examples(self, cases: CaseRefs, *, conditions: Sequence[str] = (), is_only_group: bool = False) -> Examples:
        """Of the reviewed cases first, and otherwise in the order given. There must be at least one."""
        has_cards = self.has_content_for_incidents if cases[0].is_incident else self._has_cards
        most = self._cards_in_a_group if has_cards else _ROWS_IN_A_GROUP
        picked = self._pick(cases, 2 * most if is_only_group else most)
        self._shown += picked
        described = describe_cases(self._report, self._evaluation, CaseRefs.of(picked))
        if not self._with_standing:
            described = [example._replace(facts={}) for example in described]
        if has_cards:
            return Examples(cards=tuple(map(self._card, described)))
        return Examples(table=fields_table(self._report, described, conditions), notes=review_notes(described))

    @property
    def _is_search(self) -> bool:
        return self._loaded.dataset.query is not None

    @property
    def _has_cards(self) -> bool:
        return bool(self._kinds or self._texts.files or self._is_search or self._close_ups)

    @property
    def has_content_for_incidents(self) -> bool:
        """Beyond their charts, which are in a section of their own."""
        return bool(self._kinds) and self._loaded.dataset.log is None

    @property
    def _cards_in_a_group(self) -> int:
        if self._is_search or self._close_ups:
            return _CHARTS_IN_A_GROUP
        has_only_pictures = self._kinds == {ContentKind.PICTURE} and not self._texts.files
        return _PICTURES_IN_A_GROUP if has_only_pictures else _TEXTS_IN_A_GROUP

    def _pick(self, cases: CaseRefs, most: int) -> list[CaseRef]:
        reviewed = self._evaluation.reviewed
        is_reviewed = cases.is_among(CaseRefs.of([]) if reviewed is None else reviewed.cases)
        is_repeat = cases.is_among(CaseRefs.of(self._shown))
        picked: list[CaseRef] = []
        picked += cases.select(is_reviewed & ~is_repeat).select(slice(most))
        others = self._without_copies(cases.select(~is_reviewed & ~is_repeat))
        for case in picked:
            others = self._unlike(others, case)
        while len(others) and len(picked) < most:
            picked.append(others[0])
            others = self._unlike(others.select(slice(1, None)), picked[-1])
        return picked or list(cases.select(slice(most)))

    def _without_copies(self, cases: CaseRefs) -> CaseRefs:
        """A message that was sent many times has one score, so its copies would fill a group."""
        shows_more_than_own_content = self._texts.files or self._is_search or self._close_ups
        if not self._kinds or shows_more_than_own_content or cases.is_incident.any():
            return cases
        table = self._loaded.table
        columns = [table.find_column(name) for name in content_columns(self._loaded)]
        rows = cases.select(slice(_MOST_SEARCHED_FOR_COPIES)).rows(for_incidents=0).tolist()
        contents = fetch_values(table, rows, [f"hash({table.text_sql(column)})" for column in columns], columns)
        return cases.select(np.array([contents.index(each) for each in dict.fromkeys(contents)], int))

    def _unlike(self, cases: CaseRefs, shown: CaseRef) -> CaseRefs:
        """Without those that would have the same ranked list, or lie within the chart, of the one that is shown."""
        dataset = self._loaded.dataset
        if shown.is_incident:
            return cases
        rows = cases.rows(for_incidents=0)
        if dataset.query is not None:
            return cases.select(dataset.query.codes[rows] != dataset.query.codes[shown.row])
        if self._close_ups is None or dataset.times is None or not self._close_ups.can_draw(shown):
            return cases
        start, end = self._close_ups.span_around(shown)
        seconds = dataset.times.wall[rows] / SECOND
        is_in_chart = (seconds >= start) & (seconds <= end)
        if dataset.entity is not None:
            is_in_chart &= dataset.entity.codes[rows] == dataset.entity.codes[shown.row]
        return cases.select(~is_in_chart)

    def _card(self, example: CaseFacts) -> Card:
        report_progress()
        case = example.case
        cells = case_cells(self._loaded, case, self._texts)
        folder = picture_folder(self._loaded.path)
        is_only_content = len(cells.texts) == 1 and not self._is_search
        card = Card(
            title=example.name,
            standing=example.standing,
            note=example.review,
            pictures=tuple(small_picture(cell.text, folder) for cell in cells.pictures[:_MOST_PICTURES_OF_A_CASE]),
            paragraphs=text_excerpt(cells.texts, with_headings=not is_only_content),
        )
        if case.is_incident:
            return card
        if self._is_search:
            return self._with_ranking(card, case.row)
        if self._close_ups is not None and self._close_ups.can_draw(case):
            title = self._place_and_time(example)
            return replace(card, title=title, chart=self._close_ups.chart(case, title))
        return card

    def _place_and_time(self, example: CaseFacts) -> str:
        dataset = self._loaded.dataset
        assert dataset.times is not None
        row = example.case.row
        name = example.name if self._loaded.settings.id else ""
        entity = "" if dataset.entity is None else dataset.entity.values[int(dataset.entity.codes[row])]
        return joined_names([name, entity, format_time(int(dataset.times.wall[row]))])

    def _with_ranking(self, card: Card, row: int) -> Card:
        query = self._loaded.dataset.query
        assert query is not None
        cutoff = self._evaluation.cutoff
        ranked = RankedList(self._loaded, self._evaluation.split, int(query.codes[row]))
        table = ranking_table(ranked, row, cutoff, self._texts) if len(ranked) else None
        return replace(card, standing=ranked.describe(row, cutoff), table=table)
