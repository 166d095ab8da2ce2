from PySide6.QtGui import QFont
from PySide6.QtWidgets import QTableView

from misslens.gui.widgets.fonts import install_font


def test_the_systems_font_for_tables_gives_way_to_the_products(qapp):
    qapp.setFont(QFont("Segoe UI"), "QAbstractItemView")
    install_font()
    assert qapp.font(QTableView()).family() == "Inter"
