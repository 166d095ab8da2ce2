"""The tabs of the pages that fit the data, and the plus that offers the others."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabBar, QWidget

from misslens.gui.pages.ids import PageId
from misslens.gui.widgets.buttons import QuietButton
from misslens.gui.widgets.controls import popup_menu, row, with_accessible_name

_TAB_ORDER = tuple(PageId)


class PageTabs(QWidget):
    """It reports the page that the user picks, and shows the one that it is told to."""

    picked = Signal(object)
    """Carries a PageId."""

    def __init__(self) -> None:
        super().__init__()
        self.bar = with_accessible_name(QTabBar(), "Pages")
        self.bar.setDrawBase(False)
        self.bar.setExpanding(False)
        self.bar.setUsesScrollButtons(False)
        for page_id in _TAB_ORDER:
            self.bar.addTab(page_id)
        self.bar.currentChanged.connect(lambda position: self.picked.emit(_TAB_ORDER[position]))
        self.plus = with_accessible_name(QuietButton("+", self._offer_other_pages, "More pages"), "More pages")

        layout = row(self.bar, self.plus, spacing=2)
        layout.setAlignment(self.bar, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(layout)

    @property
    def shown(self) -> list[PageId]:
        """The pages that have a tab."""
        return [page_id for position, page_id in enumerate(_TAB_ORDER) if self.bar.isTabVisible(position)]

    def show_pages(self, page_ids: Collection[PageId], current: PageId) -> None:
        """The current page has a tab even if it is not among them."""
        self.bar.blockSignals(True)
        for position, page_id in enumerate(_TAB_ORDER):
            has_tab = page_id in page_ids or page_id == current
            if has_tab != self.bar.isTabVisible(position):
                self.bar.setTabVisible(position, has_tab)
                self.bar.updateGeometry()
        self.bar.setCurrentIndex(_TAB_ORDER.index(current))
        self.bar.blockSignals(False)
        self.plus.setVisible(len(self.shown) < len(_TAB_ORDER))

    def title(self, page_id: PageId) -> str:
        return self.bar.tabText(_TAB_ORDER.index(page_id))

    def set_title(self, page_id: PageId, title: str) -> None:
        if title != self.title(page_id):
            self.bar.setTabText(_TAB_ORDER.index(page_id), title)

    def _offer_other_pages(self) -> None:
        menu = popup_menu(self)
        for page_id in _TAB_ORDER:
            if page_id not in self.shown:
                menu.addAction(page_id, partial(self.picked.emit, page_id))
        menu.popup(self.plus.mapToGlobal(self.plus.rect().bottomLeft()))
