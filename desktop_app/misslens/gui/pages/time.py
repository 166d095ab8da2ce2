"""The Time page: when does the detector fail?"""

from functools import partial

from misslens.core.formatting import quoted
from misslens.evaluation.evaluation import Evaluation, ScoredEvaluation
from misslens.evaluation.slices.periods import PeriodResults
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.groups import GroupTableView
from misslens.gui.pages.measure_picker import MeasurePicker
from misslens.gui.pages.view import SectionPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import Picker, button, column, elided_label, label
from misslens.reports.content import findings
from misslens.reports.content.group_tables import PERIODS_NOTE, periods_table, small_groups_note
from misslens.reports.content.period_charts import period_chart, period_measures
from misslens.settings.settings import choices_of


class TimePage(SectionPage[PeriodResults]):
    """The result of each period, as a plot and a table."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        for period in choices_of("period"):
            self.add_remedy(button(f"By {period}", partial(self._count_by, period)))
        self.add_remedy(self.build_dialog_button("Pick the time column…", DialogId.ROWS_AND_TIME))

        self.measure_picker = MeasurePicker("Measure", self.refresh)
        self.period_picker = Picker("Period", self._count_by, characters=8)
        hint = label("Drag across the plot to set the time boundaries", "muted", scale=0.9)
        self.chart = self.chart_view(hint, self.measure_picker, self.period_picker, picks_range=True)
        self.chart.range_picked.connect(self._narrow_to_periods)

        self.table = GroupTableView(workspace, "Periods")
        self._footnote = elided_label(tone="muted", scale=0.9)
        self.content.setLayout(column((self.chart, 1), (self.table, 1), self._footnote, margin=8))

    def redraw(self, evaluation: Evaluation) -> None:
        time_column = evaluation.settings.time
        if time_column:
            next_step = f"Choose the periods of {quoted(time_column)} to count by."
        else:
            next_step = "This needs a time column and a period."
        self.notice.setText(f"See how the result drifts. {next_step}")
        super().redraw(evaluation)

    def find_section(self, evaluation: ScoredEvaluation) -> PeriodResults | None:
        return evaluation.periods

    def draw(self, evaluation: ScoredEvaluation, periods: PeriodResults) -> None:
        settings = evaluation.settings
        self.measure_picker.offer_measures(period_measures(settings))
        self.period_picker.offer({period: f"by {period}" for period in choices_of("period")}, settings.period)
        self.chart.show_chart(period_chart(evaluation, periods, self.measure_picker.key))
        self.table.show_groups(periods.groups, periods_table(periods, settings))
        footnote = f"{findings.incomplete_periods(evaluation)} {PERIODS_NOTE} {small_groups_note(settings)}"
        self._footnote.setText(footnote.strip())

    def _count_by(self, period: str) -> None:
        self.workspace.change({"period": period})

    def _narrow_to_periods(self, left: float, right: float) -> None:
        """Sets the time boundaries to the periods between two places on the plot, where each lies at its code."""
        evaluation = self.workspace.evaluation
        if not isinstance(evaluation, ScoredEvaluation) or evaluation.periods is None:
            return
        codes = evaluation.periods.groups.breakdown.present
        spans = evaluation.periods.calendar.spans
        picked_spans = [span for code, span in zip(codes, spans, strict=True) if span and left <= code <= right]
        if not picked_spans:
            return
        first_day, _ = picked_spans[0]
        _, day_after_last = picked_spans[-1]
        self.workspace.narrow({"from_": first_day.isoformat(), "until": day_after_last.isoformat()})
