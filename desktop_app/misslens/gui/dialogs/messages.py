"""The small dialogs: a message, a name to give, and the list of keys."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QInputDialog, QMessageBox, QWidget

from misslens.gui.widgets.controls import button, column, row, tooltip_text
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content.table_spec import TableSpec

_KEYS_OUTSIDE_MENUS = (
    ("Threshold field, slider or plot: next distinct score", "Arrow keys"),
    ("Plot: zoom in, out, reset", "Wheel, +, -, 0"),
    ("Table: copy, select all, open", "Ctrl+C, Ctrl+A, Enter"),
    ("Table: choose a column", "Left, Right"),
    ("Table: hide or move the chosen column", "Menu key"),
    ("Review: confirmed, label wrong, unsure, out of scope", "C, W, U, X"),
    ("Review, unlabelled case: positive, negative", "P, N"),
    ("Review: add a numbered cause; type a cause", "1 to 9; A"),
    ("Review: edit the note; leave it unchanged", "E; Esc"),
    ("Review: repeat the last review; clear this one", "R; Delete or Ctrl+Backspace"),
    ("Review: next case; previous case", "Enter or Space; Backspace"),
    ("Review: scroll the case", "Ctrl+Up, Ctrl+Down"),
    ("Review: select several", "Shift+arrow keys"),
    ("Review: search", "/"),
)


def show_message(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.NoIcon) -> None:
    """Shows a message, without waiting for it to be closed."""
    message = QMessageBox(icon, title, text, parent=parent)
    message.setTextFormat(Qt.TextFormat.PlainText)
    message.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    message.open()


def ask_name(parent: QWidget, title: str, prompt: str, action: Callable[[str], object], choices: Sequence[str]) -> None:
    """Asks for one of the choices or any other name, and passes it to `action`."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(tooltip_text(prompt))
    if len(choices) > 1:
        dialog.setComboBoxItems(choices)
        dialog.setComboBoxEditable(True)
    elif choices:
        dialog.setTextValue(choices[0])
    dialog.textValueSelected.connect(action)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def show_shortcuts(parent: QWidget, menu_keys: Sequence[tuple[str, str]]) -> None:
    """Shows every keyboard shortcut. Each of `menu_keys` is what a menu item does, and its keys."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keyboard shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    headings = ["To do this", "Press"]
    shortcuts = [*_KEYS_OUTSIDE_MENUS, *menu_keys]
    table = TableView("Keyboard shortcuts")
    table.show_table(TableSpec.from_rows(headings, shortcuts, len(headings)))
    buttons = row(None, button("Close", dialog.accept))
    dialog.setLayout(column(table, buttons, margin=12))
    dialog.resize(620, 620)
    dialog.open()
