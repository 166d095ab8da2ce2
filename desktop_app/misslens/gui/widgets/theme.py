"""The light and the dark colours."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from misslens.reports.content.charts.chart import COLOURS

_LIGHT = COLOURS | {
    "window": "#F3F5F8",
    "base": "#FFFFFF",
    "button": "#FFFFFF",
    "line": "#E0E4EA",
    "edge": "#CBD2DB",
    "warning": "#A84400",
}
_DARK = {
    "tp": "#56B4E9",
    "fp": "#F0C24B",
    "fn": "#F2763A",
    "tn": "#7C8794",
    "second": "#E08DBB",
    "third": "#B9A6F5",
    "fourth": "#C8C060",
    "best": "#2CC49B",
    "accent": "#56B4E9",
    "ink": "#E6EAF0",
    "muted": "#A0ABB9",
    "faint": "#555F6E",
    "window": "#1B1F26",
    "base": "#242932",
    "button": "#2A303A",
    "line": "#353C48",
    "edge": "#4A5362",
    "warning": "#FFA36B",
}
SCHEMES = ("System", "Light", "Dark")

_Role = QPalette.ColorRole
_TEXT_ROLES = (_Role.WindowText, _Role.Text, _Role.ButtonText)
_ROLES_BY_COLOUR = {
    "ink": (*_TEXT_ROLES, _Role.ToolTipText),
    "base": (_Role.Base, _Role.HighlightedText, _Role.ToolTipBase),
    "window": (_Role.AlternateBase,),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Link, _Role.Accent),
    "warning": (_Role.BrightText,),
    "line": (_Role.Mid,),
}
_current_colours = dict(_LIGHT)


@cache
def colour(name: str) -> QColor:
    """The colour with this name in the current scheme."""
    return QColor(_current_colours[name])


@cache
def tint(name: str, strength: float) -> QColor:
    """The colour mixed into the background, so that text stays readable on it. Strength 1 is the pure colour."""
    foreground = colour(name)
    background = colour("base")
    return QColor(
        _mix(foreground.red(), background.red(), strength),
        _mix(foreground.green(), background.green(), strength),
        _mix(foreground.blue(), background.blue(), strength),
    )


def _mix(foreground: int, background: int, strength: float) -> int:
    return round(strength * foreground + (1 - strength) * background)


def apply(scheme: str) -> None:
    """Switches the whole application to one of `SCHEMES`."""
    _current_colours.update(_DARK if _is_dark(scheme) else _LIGHT)
    colour.cache_clear()
    tint.cache_clear()
    palette = _build_palette()
    QApplication.setPalette(palette)
    # The menu bar continues the header.
    palette.setColor(_Role.Window, colour("base"))
    QApplication.setPalette(palette, "QMenuBar")  # type: ignore[arg-type]


def _is_dark(scheme: str) -> bool:
    if scheme == "System":
        return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return scheme == "Dark"


def _build_palette() -> QPalette:
    palette = QPalette(colour("button"), colour("window"))
    for name, roles in _ROLES_BY_COLOUR.items():
        for role in roles:
            palette.setColor(role, colour(name))
    for role in _TEXT_ROLES:
        palette.setColor(QPalette.ColorGroup.Disabled, role, tint("muted", 0.6))
    return palette
