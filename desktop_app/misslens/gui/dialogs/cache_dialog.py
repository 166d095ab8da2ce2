"""Shows how much the cache holds, clears it, and turns it off."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from misslens.analysis.cache import folder
from misslens.core.errors import InputError
from misslens.gui.widgets.controls import button, column, label, row

_WIDTH = 460
_PURPOSE = (
    "A large project opens again sooner from the cache. It holds values from your data, such as scores, amounts and "
    "the ids of reviewed cases, in a folder that only you can read. Clearing it loses no work."
)


class CacheDialog(QDialog):
    """Each of its controls takes effect at once."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cache")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.switch = QCheckBox("&Keep large projects in the cache")
        self.switch.clicked.connect(lambda is_on: self._attempt(partial(folder.turn, on=is_on)))
        self.state = label(wrap=True)
        place = label(str(folder.cache_folder()), "muted", wrap=True)
        place.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        clear = button("Clear the cache", partial(self._attempt, folder.clear))
        clear.setAutoDefault(False)
        close = button("Close", self.accept)
        close.setDefault(True)
        state = column(self.state, place, spacing=2)
        buttons = row(clear, None, close)
        self.setLayout(column(label(_PURPOSE, wrap=True), self.switch, state, None, buttons, margin=16, spacing=12))
        self._attempt(lambda: None)
        self.resize(_WIDTH, self.heightForWidth(_WIDTH))

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
            self.state.setText(folder.describe())
        except InputError as error:
            self.state.setText(str(error))
        self.switch.setChecked(folder.is_on())
