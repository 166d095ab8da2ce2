"""What every line of the policy card has: a title, something to edit, its figures, and a way to remove it."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QSizePolicy, QWidget

from misslens.evaluation.backtest.parts import Part
from misslens.gui.pages.fix.effect_figures import EffectFigures
from misslens.gui.widgets.buttons import QuietButton
from misslens.gui.widgets.controls import box, row, with_accessible_name
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.reports.content.policy.parts_table import PART_TITLES

LINE_GAP = 8
REMOVE_WIDTH = 20
_TITLE_PADDING = 8


def title_width(widget: QWidget) -> int:
    return max(map(widget.fontMetrics().horizontalAdvance, PART_TITLES.values())) + _TITLE_PADDING


class SteadyText(QWidget):
    """A line of text that a drag changes. A label would lay the whole page out again each time."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.setFont(with_tabular_figures(self.font()))
        self.setFixedHeight(self.fontMetrics().height() + 6)

    def show_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class PolicyLine(QWidget):
    """One part of the policy. When its editor needs the whole width, the figures move under it."""

    figure_clicked = Signal(object, str)
    """Carries the part, and the field of its `Change`."""

    def __init__(self) -> None:
        super().__init__()
        self.figures = EffectFigures(lambda figure: self.figure_clicked.emit(self.part, figure))
        self.remove_button = with_accessible_name(QuietButton("×", self.remove, "Remove it from the policy"), "Remove")
        self.remove_button.setFixedWidth(REMOVE_WIDTH)
        self._body = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._inputs: list[QWidget] = []
        self.tab_stops: list[QWidget] = [*self.figures.links.values(), self.remove_button]

    def lay_out(self, title: QLayout, editor: QLayout) -> None:
        title_box = box(title)
        title_box.setFixedWidth(title_width(self))
        editor_box = box(editor)
        editor_box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._inputs = [title_box, editor_box, self.remove_button]
        self._body.setSpacing(LINE_GAP)
        self._body.addWidget(editor_box, 1)
        self._body.addWidget(self.figures, 0, Qt.AlignmentFlag.AlignRight)
        layout = row(title_box, (self._body, 1), self.remove_button, spacing=LINE_GAP)
        for widget in (title_box, self.remove_button):
            widget.setFixedHeight(editor_box.sizeHint().height())
            layout.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    @property
    def part(self) -> Part | None:
        """None for a line that has no figures."""
        raise NotImplementedError

    def needed_width(self) -> int:
        """That of the editor."""
        raise NotImplementedError

    def remove(self) -> None:
        raise NotImplementedError

    def give_up_typing(self) -> None:
        raise NotImplementedError

    def set_locked(self, is_locked: bool) -> None:
        """The figures still open their cases."""
        for widget in self._inputs:
            widget.setEnabled(not is_locked)

    def set_widths(self, widths: Mapping[str, int]) -> None:
        self.figures.set_widths(widths)
        self.wrap_if_needed()

    def wrap_if_needed(self) -> None:
        beside_editor = title_width(self) + self.figures.sizeHint().width() + REMOVE_WIDTH
        fits = self.needed_width() <= self.width() - beside_editor - 3 * LINE_GAP
        self._body.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)
        self._body.setSpacing(LINE_GAP if fits else 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.wrap_if_needed()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.give_up_typing()
        else:
            super().keyPressEvent(event)
