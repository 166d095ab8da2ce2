"""The result period by period."""

from functools import partial

from misslens.analysis.explaining.first_breakdowns import break_down_over_time, find_time_column
from misslens.core.formatting import quoted
from misslens.evaluation.prepared_data import PreparedData
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.periods import PeriodBreakdown, PeriodResults
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.breakdown.measure_picker import MeasurePicker
from misslens.gui.pages.breakdown.report_link import ReportLink
from misslens.gui.pages.groups import GroupTableView
from misslens.gui.pages.short_table import ALL_SPARE_ROOM
from misslens.gui.pages.view import SectionPage
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.threshold import change_at_same_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CHART_PADDING, card, card_splitter
from misslens.gui.widgets.controls import Picker, box, column, elided_label, row
from misslens.reports.content.charts.period_charts import opening_measure, period_chart, period_measures
from misslens.reports.content.groups.tables import periods_note, periods_table
from misslens.reports.content.words.counted_rows import counting_invitation
from misslens.settings.settings import choices_of

_NO_TIME_COLUMN = "To see how the result drifts, MissLens needs a column of dates or times."


class TimeView(SectionPage[PeriodResults]):
    """A plot and a table. It starts on a period that suits the span, which is not in the report until added."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._pick_time_column = self.build_dialog_button("Pick the time column…", DialogId.ROWS_AND_TIME)
        self.add_remedy(self._pick_time_column)
        self._preview: KeptResult[PeriodBreakdown] = KeptResult(
            workspace.jobs, Lane.PERIODS, "Breaking the result down", self.refresh
        )
        self._examined: PreparedData | None = None
        self._time_column: str | None = None
        self._picked_period: str | None = None
        self._calendar: PeriodBreakdown | None = None
        """Of the periods in sight."""

        self.period_picker = Picker("Period", self._count_by, characters=8)
        self._hint = elided_label(tone="muted")
        self.toolbar = box(row(self.period_picker, (self._hint, 1)))

        self.measure_picker = MeasurePicker("Measure", self.refresh)
        self.chart = self.chart_view(self.measure_picker, picks_range=True)
        self.chart.range_picked.connect(self._narrow_to_periods)

        self.table = GroupTableView(workspace, "Periods")
        self._footnote = elided_label(tone="muted", scale=0.9)
        self.report_link = ReportLink(self._add_to_report, partial(workspace.change, {"period": None}))
        table_card = card("", (self.table, ALL_SPARE_ROOM), None, row((self._footnote, 1), self.report_link))
        self.content.setLayout(
            column(card_splitter(card("", self.chart, padding=CHART_PADDING), table_card, sizes=(1, 1), vertical=True))
        )

    def find_section(self, evaluation: ScoredEvaluation) -> PeriodResults | None:
        periods = evaluation.periods
        if periods is None:
            periods = self._preview_periods(evaluation)
        else:
            self._time_column = evaluation.settings.time
            self._picked_period = evaluation.settings.period
            self._preview.clear()
        self._calendar = None if periods is None else periods.calendar
        self._offer_periods(self._picked_period if periods is None else periods.calendar.period)
        if periods is None:
            self._hint.clear()
        return periods

    def _offer_periods(self, shown: str | None) -> None:
        """Also while there is no result: picking one then raises any question about how the times are written."""
        prompt: dict[str | None, str] = {} if shown else {None: "period…"}
        self.period_picker.offer(prompt | {period: period for period in choices_of("period")}, shown)
        self.period_picker.setVisible(self._time_column is not None)

    def _preview_periods(self, evaluation: ScoredEvaluation) -> PeriodResults | None:
        """Also words the notice, for when there is nothing to show."""
        loaded = self.workspace.loaded
        assert loaded is not None
        if self._examined is not loaded.prepared:
            self._examined = loaded.prepared
            self._time_column = find_time_column(loaded)
        calendar = None
        obstacle = _NO_TIME_COLUMN
        if self._time_column is not None and loaded.dataset.hides_days:
            self.notice.setText(counting_invitation(evaluation, "period"))
            self._pick_time_column.hide()
            return None
        if self._time_column is not None:
            work = partial(break_down_over_time, loaded, self._time_column, self._picked_period)
            calendar = self._preview.get((loaded.prepared, evaluation.settings.unit, self._picked_period), work)
            obstacle = self._preview.failure
        self.notice.setText(obstacle or self._preview.excuse)
        self._pick_time_column.setVisible(bool(obstacle))
        return None if calendar is None else PeriodResults(calendar, evaluation.group_results(calendar.breakdown))

    def draw(self, evaluation: ScoredEvaluation, periods: PeriodResults) -> None:
        settings = evaluation.settings
        self._hint.setText(f"of {quoted(self._time_column or '')}. Drag across the plot to keep only those periods.")
        self.measure_picker.offer_measures(period_measures(settings), opening_measure(settings))
        self.chart.show_chart(period_chart(evaluation, periods, self.measure_picker.key))
        self.table.show_groups(periods.groups, periods_table(periods, settings))
        self._footnote.setText(periods_note(periods, settings))
        self.report_link.show_state(settings.period is not None)

    def _count_by(self, period: str | None) -> None:
        self.workspace.change({"time": self._time_column, "period": period})

    def _add_to_report(self) -> None:
        self._count_by(self.period_picker.key)

    def _narrow_to_periods(self, left: float, right: float) -> None:
        """Sets the time boundaries to the periods between two places on the plot, where each lies at its code."""
        if self._calendar is None:
            return
        periods = zip(self._calendar.breakdown.present, self._calendar.spans, strict=True)
        picked_spans = [span for code, span in periods if span and left <= code <= right]
        if not picked_spans:
            return
        first_day, _ = picked_spans[0]
        _, day_after_last = picked_spans[-1]
        boundaries = {"from_": first_day.isoformat(), "until": day_after_last.isoformat()}
        change_at_same_threshold(self.workspace, {"time": self._time_column, **boundaries})
