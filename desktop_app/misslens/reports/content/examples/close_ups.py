"""The small chart of a case in a series."""

from dataclasses import replace

from misslens.analysis.analysis import Analysis
from misslens.analysis.explaining.signals import SIGNAL_VIEW_KEY, Signal, read_signal, signal_columns
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.charts.chart import Chart, Span
from misslens.reports.content.charts.signal_chart import SignalChart, entity_of, has_time


class CloseUps:
    """The score and the threshold around a case. The signal is case content, and is drawn only `with_signal`."""

    @visits_rows
    def __init__(self, analysis: Analysis, evaluation: ScoredEvaluation, *, with_signal: bool) -> None:
        self._evaluation = evaluation
        self._by_entity: dict[int | None, SignalChart] = {}
        self._signal = _signal_in_review(analysis) if with_signal else None

    def can_draw(self, case: CaseRef) -> bool:
        return has_time(self._evaluation.split, case) and not self._series_of(case).is_empty

    def span_around(self, case: CaseRef) -> Span:
        return self._series_of(case).around(case)

    def chart(self, case: CaseRef, title: str) -> Chart:
        return replace(self._series_of(case).close_up(self._evaluation, case), title=title)

    def _series_of(self, case: CaseRef) -> SignalChart:
        entity = entity_of(self._evaluation.split, case)
        if entity not in self._by_entity:
            self._by_entity[entity] = SignalChart(self._evaluation, entity, self._signal, blind=False)
        return self._by_entity[entity]


def _signal_in_review(analysis: Analysis) -> Signal | None:
    """The one that the analyst picked there, or else the likeliest."""
    assert analysis.loaded is not None
    names = signal_columns(analysis.loaded)
    if not names:
        return None
    picked = None if analysis.project is None else analysis.project.view.get(SIGNAL_VIEW_KEY)
    return read_signal(analysis.loaded, picked if picked in names else names[0])
