"""The line of the import step that says which encoding a text file was read in."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from misslens.gui.dialogs.form_controls import keep_room_when_hidden
from misslens.gui.widgets.controls import button, label, row
from misslens.settings.settings import SPECS

_UTF_8_CODECS = ("utf-8", "utf-8-sig")


class EncodingLine(QWidget):
    """The encoding's name, and a button to change it. It is muted for UTF-8, which is hardly ever wrong."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        super().__init__()
        self._muted_label = label("Read as UTF-8", tone="muted")
        self._bold_label = label(bold=True)
        self.setLayout(row(self._muted_label, self._bold_label, button("Change encoding", on_change)))
        keep_room_when_hidden(self)

    def show_encoding(self, encoding: str | None) -> None:
        """None hides the line, for data that is not text."""
        self.setVisible(encoding is not None)
        if encoding is None:
            return
        is_utf_8 = encoding in _UTF_8_CODECS
        self._muted_label.setVisible(is_utf_8)
        self._bold_label.setVisible(not is_utf_8)
        title = SPECS["encoding"].suggestions.get(encoding, encoding)
        self._bold_label.setText(f"Read as {title}")
