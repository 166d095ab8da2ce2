"""Cards, of which every page is made."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QSplitter, QWidget

from misslens.gui.widgets.controls import LayoutItem, box, column, elided_label, row
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour

# In pixels.
PAGE_MARGIN = 12
CARD_GAP = 10
CARD_PADDING = 12
CHART_PADDING = 4
_CARD_RADIUS = 8


class Card(QWidget):
    """A rounded panel on the page's ground, with a title and tools above its `body`."""

    def __init__(self, title: str = "", *tools: QWidget, padding: int = CARD_PADDING) -> None:
        """Without a title or tools there is no title row."""
        super().__init__()
        self.heading = elided_label(title, bold=True)
        self.body = column()
        self._title_row = box(row((self.heading, 1), *tools))
        self._layout = column(self._title_row, (self.body, 1), margin=padding)
        self.setLayout(self._layout)
        self._title_row.setVisible(bool(title or tools))
        self.setBackgroundRole(QPalette.ColorRole.Base)

    def set_vertical_padding(self, padding: int) -> None:
        self._layout.setContentsMargins(CARD_PADDING, padding, CARD_PADDING, padding)

    def set_title(self, title: str) -> None:
        self.heading.setText(title)
        self._title_row.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        # A drag repaints what a card holds, and then the rounded outline is out of reach.
        is_inside = self.rect().adjusted(1, _CARD_RADIUS, -1, -_CARD_RADIUS).contains(event.rect())
        with QPainter(self) as painter:
            if is_inside:
                painter.fillRect(event.rect(), colour("base"))
            else:
                draw_box(painter, self.rect(), colour("base"), colour("line"), radius=_CARD_RADIUS)


def card(title: str, *items: LayoutItem, tools: Sequence[QWidget] = (), padding: int = CARD_PADDING) -> Card:
    """A card that holds these items from top to bottom."""
    new_card = Card(title, *tools, padding=padding)
    new_card.body.addLayout(column(*items), 1)
    return new_card


def card_splitter(*widgets: QWidget, sizes: Sequence[int], vertical: bool = False) -> QSplitter:
    """Widgets whose gaps can be dragged. The sizes are their shares of the room."""
    orientation = Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=CARD_GAP)
    for widget in widgets:
        splitter.addWidget(widget)
    # Sizes that are all too large are scaled down in proportion.
    scale = 100_000 // sum(sizes)
    splitter.setSizes([size * scale for size in sizes])
    return splitter


class _Rule(QWidget):
    """A hairline between the parts of a card."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("line"))


def divider() -> QWidget:
    """A hairline as wide as its column."""
    line = _Rule()
    line.setFixedHeight(1)
    return line
