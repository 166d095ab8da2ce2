"""The card that leads a comparison, and the columns that hold it and any others."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from misslens.gui.pages.short_table import ALL_SPARE_ROOM, ShortTable
from misslens.gui.pages.steady_words import SteadyWords
from misslens.gui.widgets.cards import CARD_GAP, Card
from misslens.gui.widgets.changing_words import ChangingWords
from misslens.gui.widgets.controls import box, column, row, scrolling
from misslens.reports.content.comparisons import Comparison

_VERDICT_SCALE = 1.25
_ROWS_BEFORE_SCROLLING = 24
_TABLE_WIDTH_IN_DIGITS = 90


class SummaryCard(Card):
    """The verdict, one table, what can be done with the result, and the tests last."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict = ChangingWords(bold=True, scale=_VERDICT_SCALE)
        self.detail = ChangingWords("muted")
        self.table = ShortTable("Comparison", always_shows=_ROWS_BEFORE_SCROLLING)
        self.follow_ups = column()
        self.tests = ChangingWords("muted")
        self.words = SteadyWords(self.verdict, self.detail, spacing=4)
        self.body.addLayout(column(self.words, self.table, self.follow_ups, self.tests, None))

    def show_comparison(self, comparison: Comparison) -> None:
        self.verdict.setText(comparison.verdict.removesuffix("."))
        self.detail.setText(comparison.detail)
        self.detail.setVisible(bool(comparison.detail))
        self.table.show_table(comparison.table)
        self.table.setVisible(comparison.table is not None)
        self.tests.setText("\n".join(comparison.tests))
        self.tests.setVisible(bool(comparison.tests))


class CardColumn:
    """Cards from top to bottom, which scroll only if they must. It takes no room until it has one."""

    def __init__(self) -> None:
        self._layout = column(None, spacing=CARD_GAP)
        self.area = scrolling(box(self._layout))
        self.area.hide()

    def add(self, card: QWidget, stretch: int = 0) -> None:
        """A card with a stretch, such as one with a plot, takes that share of the spare height."""
        self._layout.insertWidget(self._layout.count() - 1, card, stretch * ALL_SPARE_ROOM)
        self.area.setHidden(False)

    def stretch(self, card: QWidget) -> None:
        """Lets one of its cards reach the foot of the page, as a plot beside it does."""
        self._layout.setStretchFactor(card, ALL_SPARE_ROOM)


class ResultColumns(QWidget):
    """The result on the left, and its evidence on the right."""

    def __init__(self) -> None:
        super().__init__()
        self.left = CardColumn()
        self.right = CardColumn()
        self._columns = row((self.left.area, 4), (self.right.area, 3), spacing=CARD_GAP)
        self.setLayout(self._columns)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the plot gives way, since the table's last column says how far to trust it."""
        table_width = self.fontMetrics().horizontalAdvance("0") * _TABLE_WIDTH_IN_DIGITS
        left = min(max(table_width, 4 * self.width() // 7), 5 * self.width() // 7)
        self._columns.setStretch(0, left)
        self._columns.setStretch(1, self.width() - left)
