"""The window's font. It comes with the product, so that a screen is laid out alike on every system."""

from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QApplication

from misslens.resources import resource

_FAMILY = "Inter"
_FILES = ("Inter-Regular.otf", "Inter-Bold.otf")
_LEAST_PIXELS = 13
_POINTS_PER_INCH = 72
_CODE_SCALE = 0.92
_DIGITS_AS_ZEROS = str.maketrans("123456789", "000000000")


def install_font() -> None:
    """A larger system font keeps its size. Characters that the font lacks come from the system's."""
    for name in _FILES:
        QFontDatabase.addApplicationFont(str(resource("fonts") / name))
    least_points = _LEAST_PIXELS * _POINTS_PER_INCH / QGuiApplication.primaryScreen().logicalDotsPerInch()
    font = QFont(_FAMILY)
    font.setPointSizeF(max(least_points, QGuiApplication.font().pointSizeF()))
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # These would draw users' text as other text: -> as an arrow, and the x of 0x10 as a times sign.
    font.setFeature(QFont.Tag("calt"), 0)
    # Unlike QGuiApplication's, this also replaces the fonts that Windows gives to tables, menus and the status bar.
    QApplication.setFont(font)


def with_tabular_figures(font: QFont) -> QFont:
    """A copy in which all digits are equally wide, so that columns line up and a changing figure stands still."""
    tabular = QFont(font)
    tabular.setFeature(QFont.Tag("tnum"), 1)
    return tabular


def with_zeros(text: str) -> str:
    """In tabular figures it is as wide as the text, so one measurement serves all the figures of a drag."""
    return text.translate(_DIGITS_AS_ZEROS)


def code_font() -> QFont:
    """The system's fixed-width font, for conditions and JSON."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QGuiApplication.font().pointSizeF() * _CODE_SCALE)
    return font
