"""The rest of a case: the source cells that nothing above shows, and its reviews so far."""

import math
from collections.abc import Sequence
from datetime import datetime
from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QFrame, QTextBrowser

from misslens.core.text import shortened
from misslens.evaluation.data.case_ref import CaseRef
from misslens.gui.pages.review.queues.queue import NamedText
from misslens.gui.widgets.theme import colour
from misslens.project.records import Review
from misslens.review.index import ReviewIndex

_LONGEST_NAME = 30
_LONGEST_TEXT = 20_000
_MOST_REVIEWS_SHOWN = 300
_MOST_ENTRIES_UNASKED = 50
"""Laying out hundreds of columns would slow the step from one case to the next."""
_CELL_STYLE = "padding:3px 8px 4px 0;"


class CaseRecord(QTextBrowser):
    """Text that can be selected, as tall as it needs, since it scrolls with the rest of the case."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setTabChangesFocus(True)
        self._sections: dict[str, Sequence[NamedText]] = {}
        self._shows_all = False
        self.anchorClicked.connect(self._show_all)
        self.setAccessibleName("The case's columns and history")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(
            lambda size: self.setFixedHeight(math.ceil(size.height()))
        )

    def show_sections(self, sections: dict[str, Sequence[NamedText]]) -> None:
        """Each is a heading and its entries. Those without entries are left out."""
        filled_sections = {heading: entries for heading, entries in sections.items() if entries}
        if filled_sections != self._sections:
            self._sections = filled_sections
            self._write()

    def _write(self) -> None:
        rows: list[str] = []
        for heading, entries in self._sections.items():
            rows.append(_heading_html(heading, is_first=not rows))
            shown_entries = entries if self._shows_all else entries[:_MOST_ENTRIES_UNASKED]
            rows.extend(map(_entry_html, shown_entries))
            if len(shown_entries) < len(entries):
                rows.append(_more_html(len(entries) - len(shown_entries)))
        self.setHtml(f'<table width="100%" cellspacing="0" style="border-collapse:collapse">{"".join(rows)}</table>')

    def _show_all(self) -> None:
        self._shows_all = True
        self._write()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._write()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def history_of(review_index: ReviewIndex, case: CaseRef) -> list[NamedText]:
    """Newest first."""
    reviews = review_index.history(case)[-_MOST_REVIEWS_SHOWN:]
    return [_history_entry(review_index, review) for review in reversed(reviews)]


def _history_entry(review_index: ReviewIndex, review: Review) -> NamedText:
    journal = review_index.journal
    local_time = datetime.fromisoformat(review.time).astimezone().strftime("%Y-%m-%d %H:%M")
    verdict = review.verdict.replace("-", " ")
    if review.right_label:
        verdict += f", should be {review.right_label}"
    fields = (verdict, journal.current_cause(review), f"“{review.note}”" if review.note else "")
    content = "; ".join(field for field in fields if field) or "cleared"
    if review.uid in journal.undone:
        content += " (undone)"
    run = review_index.run_name_of(review)
    author = f"{review.reviewer}, in {run}" if run else review.reviewer
    return NamedText(local_time, f"{author}: {content}")


def _heading_html(heading: str, *, is_first: bool) -> str:
    style = f"{_CELL_STYLE} color:{colour('muted').name()}; border-bottom:1px solid {colour('line').name()};"
    if not is_first:
        style += " padding-top:14px;"
    return f'<tr><td colspan="2" style="{style}">{escape(heading)}</td></tr>'


def _more_html(count: int) -> str:
    link = f'<a href="all" style="color:{colour("accent").name()}; text-decoration:none">Show {count:,} more</a>'
    return f'<tr><td colspan="2" style="{_CELL_STYLE}">{link}</td></tr>'


def _entry_html(entry: NamedText) -> str:
    name = escape(shortened(entry.name, _LONGEST_NAME))
    text = escape(shortened(entry.text, _LONGEST_TEXT))
    name_cell = f'<td width="32%" style="{_CELL_STYLE}">{name}</td>'
    return f'<tr>{name_cell}<td style="{_CELL_STYLE} white-space:pre-wrap">{text}</td></tr>'
