"""The Threshold page: where should the line be?"""

from enum import StrEnum
from functools import partial

from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.paper_card import PaperCard
from misslens.gui.pages.view import ScoredPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments, link
from misslens.gui.widgets.cards import CARD_GAP, CHART_PADDING, PAGE_MARGIN, Card, card, card_splitter
from misslens.gui.widgets.changing_words import ChangingWords
from misslens.gui.widgets.controls import Picker, box, column, row, tooltip_text
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content import findings
from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.paper.cohorts import suits_a_paper, validation_cohort
from misslens.reports.content.paper.flow import flow_chart, has_flow
from misslens.reports.content.paper.roc import has_roc, roc_chart
from misslens.reports.content.policy.deciders import areas_sentence
from misslens.reports.content.words import cost_wording, wording
from misslens.reports.content.words.as_cheap import as_cheap_hint
from misslens.reports.content.words.guarantee import guarantee_sentence
from misslens.settings.threshold_value import FLAG_NOTHING

_UPPER_AND_LOWER_SHARES = (57, 43)
_LONGEST_THRESHOLD_IN_LINK = 8
_ROOM_OF_SAVE_BUTTON = 20
"""In pixels. Cards without that button leave it empty, so that their switch is in the same place."""


class _Curve(StrEnum):
    """A plot that the left-hand chart can show. The value is its title in the list."""

    PRECISION_RECALL = "Precision-recall"
    ROC = "ROC"
    CALIBRATION = "Calibration"
    PROJECTION = "Another prevalence"
    DECISION = "Decision curve"
    PAPER_ROC = "ROC for a paper"
    FLOW = "Participant flow"


class _LowerView(StrEnum):
    """What the lower card can show. The value is its title in the switch."""

    SCORES = "Scores"
    NEARBY = "Nearby thresholds"
    PAPER = "For a paper"


class ThresholdPage(ScoredPage):
    """The charts on which the threshold is dragged."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._charts: ThresholdCharts | None = None
        self._picked_curve: _Curve | None = None
        self._lower_view = _LowerView.SCORES
        self._projected_to: float | None = None

        self.curve_picker = Picker("Kind of plot", self._show_curve, flat=True)
        self.curve = self.chart_view(self.curve_picker)
        self.curve_caption = ChangingWords("muted")
        self._state_prevalence = link("State a prevalence…", partial(workspace.dialog_wanted.emit, DialogId.PREVALENCE))
        self._curve_foot = box(column(self.curve_caption, self._state_prevalence, spacing=2))
        self._curve_foot.setContentsMargins(8, 0, 8, 4)
        self.least_cost = link("", partial(workspace.change, {"choose": "cost"}))
        self.cost = self.chart_view(self.least_cost)

        self._switches = [Segments("Lower view", self._show_lower_view) for _ in _LowerView]
        for switch in self._switches[1:]:
            switch.setContentsMargins(0, 0, _ROOM_OF_SAVE_BUTTON, 0)
        self.scores = self.chart_view(self._switches[0])
        self.nearby = TableView("Nearby thresholds")
        self.nearby_caption = ChangingWords("muted")
        self._scores_card = card("", self.scores, padding=CHART_PADDING)
        self._nearby_card = Card("Nearby thresholds", self._switches[1])
        self._nearby_card.body.addWidget(self.nearby_caption)
        self._nearby_card.body.addWidget(self.nearby, 1)
        self.paper = PaperCard(workspace, self._switches[2])

        self._lay_out()
        workspace.opened.connect(self._start_afresh)

    def _lay_out(self) -> None:
        curve_card = card("", (self.curve, 1), self._curve_foot, padding=CHART_PADDING)
        self._cost_card = card("", self.cost, padding=CHART_PADDING)
        upper = box(row((curve_card, 1), (self._cost_card, 1), spacing=CARD_GAP))
        self._lower = box(column(self._scores_card, self._nearby_card, self.paper))
        self._nearby_card.hide()
        self.paper.hide()
        layout = column(card_splitter(upper, self._lower, sizes=_UPPER_AND_LOWER_SHARES, vertical=True))
        layout.setContentsMargins(0, PAGE_MARGIN, PAGE_MARGIN, 0)
        self.content.setLayout(layout)

    def _show_curve(self, curve: _Curve) -> None:
        self._picked_curve = curve
        self.refresh()

    def _show_lower_view(self, view: _LowerView) -> None:
        self._lower_view = view
        self.refresh()

    def draw(self, evaluation: ScoredEvaluation) -> None:
        if self._charts is None or not self._charts.serves(evaluation):
            self._charts = ThresholdCharts(evaluation)
        self._draw_curve(self._charts, evaluation)
        self._draw_cost(self._charts, evaluation)
        self._draw_lower_view(self._charts, evaluation)

    def _draw_curve(self, charts: ThresholdCharts, evaluation: ScoredEvaluation) -> None:
        curves = _curves_on_offer(charts, evaluation)
        self.curve_picker.offer({curve: curve.value for curve in curves}, self._wanted_curve(evaluation))
        self.curve.show_chart(self._build_curve(charts, evaluation))

        shows_projection = self.curve_picker.key is _Curve.PROJECTION
        caption = findings.projection(evaluation) if shows_projection else guarantee_sentence(evaluation)
        shows_an_area = any(spec.needs_scores for spec in shown_metrics(evaluation.settings))
        if not caption and shows_an_area and self.curve_picker.key in (_Curve.PRECISION_RECALL, _Curve.ROC):
            caption = areas_sentence(evaluation)
        self.curve_caption.setText(caption)
        self.curve_caption.setVisible(bool(caption))
        self._state_prevalence.setVisible(shows_projection)
        self._curve_foot.setVisible(bool(caption) or shows_projection)

    def _wanted_curve(self, evaluation: ScoredEvaluation) -> _Curve | None:
        """The one that was picked, unless a prevalence has just been stated."""
        prevalence = evaluation.settings.prevalence
        if prevalence is not None and prevalence != self._projected_to:
            self._picked_curve = _Curve.PROJECTION
        self._projected_to = prevalence
        return self._picked_curve

    def _build_curve(self, charts: ThresholdCharts, evaluation: ScoredEvaluation) -> Chart:
        curve = self.curve_picker.key
        if curve is _Curve.CALIBRATION and charts.calibration is not None:
            return charts.calibration
        if curve is _Curve.ROC:
            return charts.roc(evaluation)
        if curve is _Curve.PROJECTION:
            return charts.projection(evaluation)
        if curve is _Curve.DECISION:
            return charts.decision_curve(evaluation)
        if curve is _Curve.PAPER_ROC:
            return roc_chart(validation_cohort(evaluation))
        if curve is _Curve.FLOW:
            return flow_chart(evaluation, validation_cohort(evaluation))
        return charts.precision_recall(evaluation)

    def _draw_cost(self, charts: ThresholdCharts, evaluation: ScoredEvaluation) -> None:
        self._cost_card.setVisible(not _is_lone_decision(evaluation))
        self.cost.show_chart(charts.cost(evaluation))
        threshold = evaluation.threshold_analysis.cheapest.threshold
        cheapest = wording.threshold_text(threshold, evaluation)
        place = f": {cheapest}" if len(cheapest) <= _LONGEST_THRESHOLD_IN_LINK else ""
        if threshold is FLAG_NOTHING:
            place = ": rules only" if evaluation.split.direction.flags_by_rule else ": no alerts"
        self.least_cost.setText(f"Go to {wording.least_name(evaluation.settings)}{place}")
        self.least_cost.setToolTip(tooltip_text(as_cheap_hint(evaluation)))
        self.least_cost.setVisible(outcome_tables.weighs_errors(evaluation.settings))
        self.least_cost.setEnabled(not self.workspace.locked)

    def _draw_lower_view(self, charts: ThresholdCharts, evaluation: ScoredEvaluation) -> None:
        views = [] if _is_lone_decision(evaluation) else [_LowerView.SCORES, _LowerView.NEARBY]
        if suits_a_paper(evaluation):
            views.append(_LowerView.PAPER)
        self._lower.setVisible(bool(views))
        if not views:
            return
        for switch in self._switches:
            switch.offer({view: view.value for view in views}, self._lower_view)
        shown = self._switches[0].key
        self._scores_card.setVisible(shown is _LowerView.SCORES)
        self._nearby_card.setVisible(shown is _LowerView.NEARBY)
        self.paper.setVisible(shown is _LowerView.PAPER)
        if shown is _LowerView.SCORES:
            self.scores.show_chart(charts.distributions(evaluation))
        elif shown is _LowerView.PAPER:
            self.paper.draw(evaluation)
        else:
            self.nearby_caption.setText(cost_wording.cheapest_sentence(evaluation))
            self.nearby.show_table(outcome_tables.nearby_table(evaluation))

    def _start_afresh(self) -> None:
        """Lets go of the last file's charts, when other data is opened."""
        self._charts = None
        self._projected_to = self.workspace.settings.prevalence
        self._lower_view = _LowerView.SCORES
        for chart_view in (self.curve, self.cost, self.scores):
            chart_view.plot.chart = None


def _curves_on_offer(charts: ThresholdCharts, evaluation: ScoredEvaluation) -> list[_Curve]:
    has_thresholds = not _is_lone_decision(evaluation)
    is_offered = {
        _Curve.PRECISION_RECALL: has_thresholds,
        _Curve.ROC: has_thresholds,
        _Curve.CALIBRATION: has_thresholds and charts.calibration is not None,
        _Curve.PAPER_ROC: has_thresholds and suits_a_paper(evaluation) and has_roc(validation_cohort(evaluation)),
        _Curve.FLOW: has_flow(evaluation),
    }
    return [curve for curve in _Curve if is_offered.get(curve, True)]


def _is_lone_decision(evaluation: ScoredEvaluation) -> bool:
    """Plots over the thresholds would then have one point, and no other detector's curve beside it."""
    return wording.flags_by_decision(evaluation) and evaluation.ranking is None
