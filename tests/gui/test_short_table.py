"""A table that is as tall as its rows."""

from PySide6.QtCore import QEvent, QObject

from misslens.gui.pages.short_table import ShortTable
from misslens.reports.content.table_spec import TableSpec
from tests.gui.analyst import pump


class Heights(QObject):
    """Every height that the watched widget is given."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Resize:
            self.seen.add(event.size().height())
        return False


def test_its_height_holds_still_while_its_columns_fit(qtbot):
    """Inside a scroll area, a height that flickers with the width toggles the scroll bar until the stack overflows."""
    table = ShortTable("Figures", always_shows=5)
    qtbot.addWidget(table)
    table.show_table(TableSpec.from_rows(["Name", "Before", "Now"], [["a", "1", "2"]] * 3))
    table.resize(330, table.height())
    table.show()
    pump()
    heights = Heights()
    table.installEventFilter(heights)
    for width in (316, 330, 316):
        table.resize(width, table.height())
        pump()
    assert len(heights.seen) == 1
