"""The review keys, and the menu that lists those which no control shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from misslens.gui.pages.review.detail import Detail
from misslens.gui.pages.review.queues.queue_card import QueueCard
from misslens.gui.pages.review.reviews.reviewing import Reviewing
from misslens.gui.pages.review.reviews.verdicts import CAUSE_KEYS, VERDICT_KEYS, Verdicts
from misslens.gui.widgets.controls import menu_text, popup_menu

_ANYWHERE = Qt.ShortcutContext.WindowShortcut
_INSIDE = Qt.ShortcutContext.WidgetWithChildrenShortcut


class ReviewKeys:
    """Shortcuts, so that they work wherever the focus is while the page shows. A text field keeps its own keys."""

    def __init__(
        self, page: QWidget, queue_card: QueueCard, detail: Detail, reviewing: Reviewing, verdicts: Verdicts
    ) -> None:
        self._reviewing = reviewing
        self._verdicts = verdicts
        self._queue_card = queue_card
        for key, verdict in VERDICT_KEYS.items():
            _bind(page, key, partial(reviewing.give_verdict, verdict))
        for index, key in enumerate(CAUSE_KEYS):
            _bind(page, key, partial(reviewing.give_numbered_cause, index))
        _bind(page, "R", reviewing.repeat)
        _bind(page, "A", verdicts.cause.start_typing)
        _bind(page, "E", verdicts.note.start_typing)
        _bind(page, "/", queue_card.start_search)
        _bind(queue_card.search, "Esc", queue_card.setFocus, _INSIDE)
        _bind(page, "Del", reviewing.clear, _INSIDE)
        # A Mac's delete key is Backspace, and with Command it deletes, as in the Finder.
        _bind(page, "Ctrl+Backspace", reviewing.clear, _INSIDE)
        _bind(page, "Backspace", reviewing.move_back, _INSIDE, repeats=True)
        _bind(page, "Ctrl+Down", partial(detail.scroll_pages, 1), repeats=True)
        _bind(page, "Ctrl+Up", partial(detail.scroll_pages, -1), repeats=True)
        _bind(detail.body, "Down", reviewing.move_on, _INSIDE, repeats=True)
        _bind(detail.body, "Up", reviewing.move_back, _INSIDE, repeats=True)
        # Elsewhere these keys press the button that has the focus.
        for view in (queue_card.views, detail.body):
            for key in ("Return", "Enter", "Space"):
                _bind(view, key, reviewing.move_on, _INSIDE, repeats=True)

    def show_menu(self, below: QWidget) -> None:
        menu = popup_menu(below)
        self._add_causes(menu)
        menu.addAction("Repeat the last review\tR", self._reviewing.repeat)
        menu.addAction("Clear this review\tDelete, Ctrl+Backspace", self._reviewing.clear)
        menu.addSeparator()
        menu.addAction("Next case\tEnter, Space", self._reviewing.move_on)
        menu.addAction("Previous case\tBackspace", self._reviewing.move_back)
        menu.addAction("Search\t/", self._queue_card.start_search)
        menu.addAction("Select several cases\tShift+arrows").setEnabled(False)
        menu.addAction("Scroll the case\tCtrl+Up, Ctrl+Down").setEnabled(False)
        menu.popup(below.mapToGlobal(QPoint(below.width() - menu.sizeHint().width(), below.height())))

    def _add_causes(self, menu: QMenu) -> None:
        causes = self._verdicts.cause.known_names
        for index, (key, cause) in enumerate(zip(CAUSE_KEYS, causes, strict=False)):
            menu.addAction(f"Add “{menu_text(cause)}”\t{key}", partial(self._reviewing.give_numbered_cause, index))
        if not causes:
            menu.addAction("Add a cause that has been named\t1 to 9").setEnabled(False)
        menu.addSeparator()


def _bind(
    widget: QWidget,
    key: str,
    action: Callable[[], None],
    context: Qt.ShortcutContext = _ANYWHERE,
    *,
    repeats: bool = False,
) -> None:
    """A key that writes does not repeat, or holding it a moment too long would review cases unseen."""
    shortcut = QShortcut(QKeySequence(key), widget, context=context, autoRepeat=repeats)
    shortcut.activated.connect(action)
