"""How a condition field points at a mistake: a wavy line under it, and a message below the field."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QLineEdit

from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour, tint

# In pixels.
_WAVE_STEP = 2
_LEAST_WAVE_LENGTH = 8
_BUBBLE_GAP = 3
_BUBBLE_PADDING = 6
_LEAST_BUBBLE_WIDTH = 320


class MistakeBubble(QLabel):
    """A message that lies over whatever is below its field, so that nothing moves as it comes and goes."""

    def __init__(self, field: QLineEdit) -> None:
        super().__init__(field)
        self._field = field
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMargin(_BUBBLE_PADDING)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        field.destroyed.connect(self.deleteLater)

    def say(self, text: str, *, is_covered: bool = False) -> None:
        """Without text it is hidden, and also while the list of completions has its place."""
        self.setText(text)
        self._show_unless(is_covered)

    def eventFilter(self, completion_list: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._show_unless(event.type() == QEvent.Type.Show)
            self._field.update()
        return False

    def _show_unless(self, is_covered: bool) -> None:
        if is_covered or not self.text() or not self._field.isVisible():
            self.hide()
            return
        window = self._field.window()
        if self.parent() is not window:
            self.setParent(window)
        one_line = self.fontMetrics().horizontalAdvance(self.text()) + 3 * _BUBBLE_PADDING
        width = min(one_line, max(self._field.width(), _LEAST_BUBBLE_WIDTH), window.width())
        height = self.heightForWidth(width)
        corner = self._field.mapTo(window, QPoint(0, 0))
        top = corner.y() + self._field.height() + _BUBBLE_GAP
        if top + height > window.height():
            top = max(0, corner.y() - _BUBBLE_GAP - height)
        self.setGeometry(min(corner.x(), window.width() - width), top, width, height)
        self.raise_()
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_box(painter, self.rect(), tint("warning", 0.1), colour("warning"))
        super().paintEvent(event)


def x_of_character(field: QLineEdit, position: int) -> int:
    """Where this character of the text begins. It is measured from the cursor, since the text may be scrolled."""
    text = field.text()
    before_cursor = text.encode("utf-16-le")[: 2 * field.cursorPosition()].decode("utf-16-le", "ignore")
    advance = field.fontMetrics().horizontalAdvance
    return field.cursorRect().center().x() + advance(text[:position]) - advance(before_cursor)


def draw_wavy_line(painter: QPainter, field: QLineEdit, left: int, right: int) -> None:
    """Under the text, between these x. Where something is missing there is no width, and it marks the gap."""
    left = max(left, _BUBBLE_PADDING)
    if right < left:
        return
    right = max(right, left + _LEAST_WAVE_LENGTH)
    top = (field.height() + field.fontMetrics().height()) / 2 - 1
    points = [QPointF(x, top + _WAVE_STEP * (step % 2)) for step, x in enumerate(range(left, right + 1, _WAVE_STEP))]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour("warning"), 1.2))
    painter.drawPolyline(points)
