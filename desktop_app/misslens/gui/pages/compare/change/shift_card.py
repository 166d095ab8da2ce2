"""The shift in the scores."""

from misslens.evaluation.change.earlier_run import EarlierRun
from misslens.evaluation.change.run_change import RunChange
from misslens.gui.pages.plot_images import build_chart_view
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_PADDING, CHART_PADDING, Card
from misslens.gui.widgets.controls import label
from misslens.reports.content.change.overview import areas_table
from misslens.reports.content.change.score_shift import shift_chart, shift_sentence
from misslens.reports.content.outcomes.outcome_tables import AREAS

_LEAST_CHART_HEIGHT = 200


class ShiftCard(Card):
    """No threshold changes it, so a drag does not draw it again."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(padding=CHART_PADDING)
        self._drawn: EarlierRun | None = None
        self.chart = build_chart_view(workspace)
        self.chart.setMinimumHeight(_LEAST_CHART_HEIGHT)
        self.words = label(tone="muted", wrap=True, scale=0.9)
        inset = CARD_PADDING - CHART_PADDING
        self.words.setContentsMargins(inset, 0, inset, CHART_PADDING)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.words)
        self.areas = ShortTable("The areas, before and now", always_shows=len(AREAS))
        self.areas.tighten_rows()
        self.body.addWidget(self.areas)

    def draw(self, change: RunChange) -> None:
        if change.earlier is self._drawn:
            return
        self._drawn = None if change.differences is None else change.earlier
        self.areas.show_table(areas_table(change))
        chart = shift_chart(change)
        if chart is not None:
            self.chart.show_chart(chart)
        self.words.setText(shift_sentence(change))
