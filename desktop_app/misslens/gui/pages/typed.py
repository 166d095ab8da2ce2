"""The page of a typed matrix: what do its four counts say?"""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.metrics.spec import Metric, MetricSpec
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.paper_card import PaperCard
from misslens.gui.pages.view import View
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.cards import PAGE_MARGIN, Card
from misslens.gui.widgets.controls import (
    box,
    button,
    clear_layout,
    column,
    label,
    row,
    scrolling,
    tooltip_text,
    with_accessible_name,
)
from misslens.reports.content import findings
from misslens.reports.content.outcomes.metric_tables import explain_metric
from misslens.reports.content.words.intervals import explain_interval

_PARAGRAPH_SPACING = 14
_EXPLAINED = "Explained"
_FOR_A_PAPER = "For a paper"
_VIEWS = (_EXPLAINED, _FOR_A_PAPER)


class MetricExplanation(QWidget):
    """A metric's title, what it means, and how it comes to have its value."""

    def __init__(self) -> None:
        super().__init__()
        self.title = label(bold=True)
        self.text = label(wrap=True)
        self.setLayout(column(self.title, self.text, spacing=2))

    def show_metric(self, spec: MetricSpec, metric: Metric) -> None:
        self.title.setText(spec.title)
        self.text.setText(explain_metric(spec, metric))
        self.text.setToolTip(tooltip_text(explain_interval(metric)))


class TypedPage(View):
    """Explains each metric that is shown. It takes the place of the tabs when there is no file."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.explanations: list[MetricExplanation] = []
        self._explanations_layout = column(spacing=_PARAGRAPH_SPACING)
        self._projection = label(wrap=True)

        footer = row(
            button("Another prevalence…", partial(workspace.dialog_wanted.emit, DialogId.PREVALENCE)),
            label("Plots, thresholds and case reviews need a file of scores.", "muted"),
            None,
        )
        content = column(self._explanations_layout, self._projection, footer, None, spacing=_PARAGRAPH_SPACING)
        self.scroll_area = with_accessible_name(scrolling(box(content)), "What the metrics mean")
        # The text takes no focus, so the keyboard could not otherwise scroll through it.
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._shown = _EXPLAINED
        self._switches = [Segments("View", self._switch_to) for _ in _VIEWS]
        self._explained = Card("What the metrics mean", self._switches[0])
        self._explained.body.addWidget(self.scroll_area, 1)
        self.paper = PaperCard(workspace, self._switches[1])
        self.paper.hide()
        layout = column(self._explained, self.paper)
        layout.setContentsMargins(0, PAGE_MARGIN, PAGE_MARGIN, 0)
        self.setLayout(layout)

    def _switch_to(self, view: str) -> None:
        self._shown = view
        self.refresh()

    def redraw(self, evaluation: Evaluation) -> None:
        for switch in self._switches:
            switch.offer({view: view for view in _VIEWS}, self._shown)
        self._explained.setVisible(self._shown == _EXPLAINED)
        self.paper.setVisible(self._shown == _FOR_A_PAPER)
        self.paper.draw(evaluation)
        specs = shown_metrics(evaluation.settings)
        if len(specs) != len(self.explanations):
            self._replace_explanations(len(specs))
        for explanation, spec in zip(self.explanations, specs, strict=True):
            explanation.show_metric(spec, evaluation.outcome.metrics[spec.name])
        self._projection.setText(findings.projection(evaluation))

    def _replace_explanations(self, count: int) -> None:
        clear_layout(self._explanations_layout)
        self.explanations = [MetricExplanation() for _ in range(count)]
        for explanation in self.explanations:
            self._explanations_layout.addWidget(explanation)
