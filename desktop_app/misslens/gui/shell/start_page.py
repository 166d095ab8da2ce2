"""The window before anything is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QWidget

from misslens.gui.shell.opener import Opener
from misslens.gui.shell.recent_files import recent_entry
from misslens.gui.shell.samples import samples
from misslens.gui.state.preferences import Preferences
from misslens.gui.widgets.buttons import link, primary_button
from misslens.gui.widgets.cards import CARD_GAP, Card, card
from misslens.gui.widgets.controls import box, button, clear_layout, column, elided_label, label, menu_text, row
from misslens.reading.warehouse.databases import has_drivers
from misslens.resources import resource

_MOTTO = "A detector can be 99.9% accurate and miss every event. See the errors it hides, and what they cost."
_MOST_RECENT_FILES = 5
_LONGEST_NAME = 26
_WIDTH_IN_DIGITS = 104
_NAME_WIDTH_IN_DIGITS = 24
# Both in pixels.
_ICON_SIZE = 56
_CARD_PADDING = 16


class StartPage(QWidget):
    """The ways to begin: a file, a database's table, a pasted table, a typed matrix, a sample or a recent file."""

    def __init__(self, opener: Opener, preferences: Preferences) -> None:
        super().__init__()
        self._opener = opener
        self._preferences = preferences
        self.samples: dict[str, QPushButton] = {}
        self._recent_files = Card("Recent", padding=_CARD_PADDING)

        cards = column(self._build_ways_to_open(), self._build_samples(), self._recent_files, spacing=CARD_GAP)
        sections = box(column(_build_title(), cards, spacing=18))
        sections.setFixedWidth(self._digits(_WIDTH_IN_DIGITS))
        self.setLayout(column(None, row(None, sections, None), None, None, margin=8))
        self._list_recent_files()

    def _build_ways_to_open(self) -> Card:
        ways = row(
            primary_button("Open a file…", self._opener.browse),
            button("Paste a table", self._opener.paste),
            button("Type a matrix", self._opener.type_matrix),
            label("or drop a file of scores and labels here", "muted"),
            None,
        )
        if has_drivers():
            ways.insertWidget(1, button("Open a database table…", self._opener.open_database))
        return card("", ways, padding=_CARD_PADDING)

    def _build_samples(self) -> Card:
        rows = []
        for sample in samples():
            open_link = link(sample.title, partial(self._opener.open_sample, sample))
            self.samples[sample.title] = open_link
            rows.append(self._build_row(open_link, elided_label(sample.about, "muted")))
        return card("Try a sample", *rows, padding=_CARD_PADDING)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_recent_files()

    def _list_recent_files(self) -> None:
        clear_layout(self._recent_files.body)
        paths = self._preferences.recent[:_MOST_RECENT_FILES]
        for path in paths:
            self._recent_files.body.addWidget(self._build_recent_file(path))
        self._recent_files.setVisible(bool(paths))

    def _build_recent_file(self, path: Path) -> QWidget:
        entry = recent_entry(path)
        open_link = link(menu_text(entry.name, _LONGEST_NAME), partial(self._opener.open, path), hint=str(path))
        folder = elided_label(entry.place, "muted")
        folder.elide_mode = Qt.TextElideMode.ElideMiddle
        return self._build_row(open_link, folder)

    def _build_row(self, open_link: QPushButton, description: QLabel) -> QWidget:
        open_link.setFixedWidth(self._digits(_NAME_WIDTH_IN_DIGITS))
        return box(row(open_link, (description, 1)))

    def _digits(self, count: int) -> int:
        return self.fontMetrics().horizontalAdvance("0") * count


def _build_title() -> QBoxLayout:
    icon = QIcon(str(resource("icon.svg")))
    picture = QLabel()
    picture.setPixmap(icon.pixmap(_ICON_SIZE, _ICON_SIZE))
    name = label("MissLens", scale=1.9, bold=True)
    name_and_motto = column(None, name, label(_MOTTO, "muted"), None, spacing=2)
    return row(picture, name_and_motto, None, spacing=14)
