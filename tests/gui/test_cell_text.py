"""How a table's cell cuts a text that does not fit."""

import re

from PySide6.QtGui import QFontMetrics

from misslens.gui.widgets.table.painting import CellText


def test_a_number_that_is_cut_keeps_its_whole_exponent(analyst):
    font_metrics = QFontMetrics(analyst.window.font())
    cells = CellText(font_metrics)
    width = font_metrics.horizontalAdvance("6.71…e-105")
    assert re.fullmatch(r"6\.71?…e-105", cells.elided("6.712345678e-105", width))
    assert re.fullmatch(r"0\.7\d+…", cells.elided("0.7123456789012345", width))
