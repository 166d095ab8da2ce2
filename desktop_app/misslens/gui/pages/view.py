"""The base classes of the pages, and of every other widget that draws the evaluation."""

import sys
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedLayout, QWidget

from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.plot_images import build_chart_view
from misslens.gui.state.threshold import move_threshold, step_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_GAP, PAGE_MARGIN
from misslens.gui.widgets.chart_view import ChartView
from misslens.gui.widgets.controls import LayoutItem, box, button, column, label, row

Section = TypeVar("Section")


class View(QWidget):
    """A widget that redraws whenever the workspace changes, but only while it can be seen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        workspace.changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.isVisible() and self.workspace.is_open:
            self.redraw(self.workspace.evaluation)

    def showEvent(self, event: QShowEvent) -> None:
        try:
            self.refresh()
        except Exception:
            # PySide keeps an error until Qt returns to Python, and crashes if another view raises before then.
            sys.excepthook(*sys.exc_info())

    def redraw(self, evaluation: Evaluation) -> None:
        raise NotImplementedError

    def chart_view(self, *tools: QWidget, picks_range: bool = False) -> ChartView:
        """Builds a chart in which drags and the arrow keys move the threshold."""
        workspace = self.workspace
        view = build_chart_view(workspace, *tools, picks_range=picks_range)
        view.dragged.connect(lambda cutoff: move_threshold(workspace, cutoff, "drag"))
        view.stepped.connect(partial(step_threshold, workspace))
        return view


class Page(View):
    """A tab of the window. While the data lacks what it needs, a notice that says so takes the content's place."""

    def __init__(self, workspace: Workspace, notice: str = "") -> None:
        super().__init__(workspace)
        self.content = QWidget()
        self.notice = label(notice, "muted", wrap=True, scale=1.1)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._remedies = row()

        centred_notice = row(None, (self.notice, 3), None)
        centred_remedies = row(None, self._remedies, None)
        self._placeholder = box(column(None, centred_notice, centred_remedies, None, spacing=14))
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._placeholder)
        self._stack.addWidget(self.content)

    def fill(self, *items: LayoutItem) -> None:
        """Lays out the content from top to bottom. The status bar is the margin below it."""
        layout = column(*items, spacing=CARD_GAP)
        layout.setContentsMargins(PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN, 0)
        self.content.setLayout(layout)

    def add_remedy(self, remedy: QPushButton) -> None:
        """Puts a button under the notice, which leads to what the page needs."""
        self._remedies.addWidget(remedy)

    def build_dialog_button(self, text: str, dialog: DialogId) -> QPushButton:
        return button(text, partial(self.workspace.dialog_wanted.emit, dialog))

    def _show_notice(self) -> None:
        self._stack.setCurrentWidget(self._placeholder)

    def _show_content(self) -> None:
        self._stack.setCurrentWidget(self.content)


class DataPage(Page):
    """A page that needs rows, with or without scores."""

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, DataEvaluation):
            self._show_notice()
            return
        self._show_content()
        self.draw(evaluation)

    def draw(self, evaluation: DataEvaluation) -> None:
        raise NotImplementedError


class ScoredPage(Page):
    """A page that needs scores."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "This page needs a score column.")
        self.add_remedy(self.build_dialog_button("Pick the score…", DialogId.COLUMNS))

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, ScoredEvaluation):
            self._show_notice()
            return
        self._show_content()
        self.draw(evaluation)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        raise NotImplementedError


class SectionPage(Page, Generic[Section]):
    """A page that needs scores and one optional section of the evaluation, such as its periods."""

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, ScoredEvaluation):
            self._show_notice()
            return
        section = self.find_section(evaluation)
        if section is None:
            self._show_notice()
            return
        self._show_content()
        self.draw(evaluation, section)

    def find_section(self, evaluation: ScoredEvaluation) -> Section | None:
        """Returns what the page draws, or None when the evaluation lacks it."""
        raise NotImplementedError

    def draw(self, evaluation: ScoredEvaluation, section: Section) -> None:
        raise NotImplementedError
