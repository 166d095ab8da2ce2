"""Asks for a database's address and password, and then for one of its tables."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QLineEdit, QProgressBar, QWidget

from misslens.core.addresses import EXAMPLE, DatabaseTable, Login, parse_login
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.gui.dialogs.importing.table_list import TableList
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column, label, ok_and_cancel, row, with_accessible_name
from misslens.gui.widgets.question import QuestionBox
from misslens.reading.warehouse.databases import DatabaseSource, read_catalog

if TYPE_CHECKING:
    from misslens.reading.warehouse.postgres_catalog import Catalog

_PROMISE = "MissLens only reads, and never stores the password."
_WIDTH_IN_CHARACTERS = 80
_PROGRESS_WIDTH = 160


class DatabaseDialog(QDialog):
    """Nothing is reached until Connect is pressed, and then only the address on show."""

    chosen = Signal(object)
    """Carries the table's `DatabaseSource`."""

    def __init__(self, parent: QWidget, workspace: Workspace, intro: str, table_name: str | None = None) -> None:
        """With a `table_name`, the list of tables appears only if that one cannot be opened."""
        super().__init__(parent)
        self.setWindowTitle("Open a database table")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._table_name = table_name
        self._login: Login | None = None
        """The one whose tables are listed."""

        self.address = with_accessible_name(QLineEdit(placeholderText=EXAMPLE), "Address")
        self.address.textEdited.connect(self._take_address)
        self.address.editingFinished.connect(self._hide_typed_password)
        self.password = with_accessible_name(QLineEdit(placeholderText="if it needs one"), "Password")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.password.textEdited.connect(self._start_over)
        self.tables = TableList(self._enable_ok, self._go_on)
        self._form = QFormLayout()
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignRight)
        self._form.addRow("Address", self.address)
        self._form.addRow("Password", self.password)
        self._form.addRow("Table", self.tables)

        self.question = QuestionBox()
        self.destination = label(tone="muted", wrap=True)
        self.destination.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self._progress = with_accessible_name(QProgressBar(maximum=0, textVisible=False), "Connecting")
        self._progress.setFixedWidth(_PROGRESS_WIDTH)
        buttons, self.ok = ok_and_cancel("Connect", self._go_on, self.reject)
        self.intro = label(f"{intro} {_PROMISE}", "muted", wrap=True)
        self.intro.setMinimumWidth(self.fontMetrics().averageCharWidth() * _WIDTH_IN_CHARACTERS)
        foot = row((self.destination, 1), self._progress, buttons)
        layout = column(self.intro, self._form, self.question, foot, margin=16, spacing=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self._start_over()

    def show_login(self, login: Login) -> None:
        self.address.setText(str(login.address))
        self.address.setCursorPosition(0)
        self.password.setText(login.password)
        self.password.setFocus()
        self._take_address()

    def done(self, result: int) -> None:
        self._workspace.jobs.drop(Lane.DATABASE)
        super().done(result)

    def _take_address(self) -> None:
        """A user's name can be made to look like a host, so the host is spelt out."""
        self.destination.clear()
        with suppress(InputError):
            self.destination.setText(f"Connects to {parse_login(self.address.text()).address.server}")
        self._start_over()

    def _hide_typed_password(self) -> None:
        with suppress(InputError):
            login = parse_login(self.address.text())
            if login.password:
                self.address.setText(str(login.address))
                self.password.setText(login.password)

    def _start_over(self) -> None:
        self._workspace.jobs.drop(Lane.DATABASE)
        self._login = None
        self._form.setRowVisible(self.tables, False)
        self.question.hide()
        self.ok.setText("Connect")
        self._show_waiting(False)

    def _show_waiting(self, is_waiting: bool) -> None:
        self._progress.setVisible(is_waiting)
        self._enable_ok()

    def _enable_ok(self) -> None:
        is_filled_in = self.address.text().strip() if self._login is None else self.tables.current
        self.ok.setEnabled(bool(is_filled_in) and self._progress.isHidden())

    def _go_on(self) -> None:
        if self._login is None:
            self.log_in()
        elif self.tables.current is not None:
            self._open(self.tables.current, self._login)

    def log_in(self) -> None:
        self._hide_typed_password()
        try:
            login = Login(parse_login(self.address.text()).address, self.password.text())
        except InputError as error:
            self._show_error(error)
            return
        self.question.hide()
        self._show_waiting(True)
        show_tables = partial(self._take_catalog, login)
        self._workspace.jobs.start(Lane.DATABASE, "", partial(read_catalog, login), show_tables, self._show_error)

    def _take_catalog(self, login: Login, catalog: "Catalog") -> None:
        self._workspace.preferences.set("database", str(login.address))
        if self._table_name is not None:
            try:
                self._open(catalog.table_named(self._table_name), login)
                return
            except InputError as error:
                self.question.ask(error.cause)
        self._login = login
        self._form.setRowVisible(self.tables, True)
        self.tables.offer(catalog.offered)
        self.ok.setText("Open")
        self._show_waiting(False)

    def _open(self, table: DatabaseTable, login: Login) -> None:
        """In a job, since it imports Ibis."""
        self._show_waiting(True)
        work = partial(DatabaseSource.of, table, login)
        self._workspace.jobs.start(Lane.DATABASE, "", work, self._hand_over, self._show_error)

    def _hand_over(self, source: DatabaseSource) -> None:
        self.accept()
        self.chosen.emit(source)

    def _show_error(self, error: InputError | None) -> None:
        self._show_waiting(False)
        if error is not None:
            self.question.ask(str(error))


def ask_for_table(
    parent: QWidget, workspace: Workspace, login: Login | None = None, table_name: str | None = None
) -> DatabaseDialog:
    """A `login` is one that the analyst has named, so it is tried at once. Else the last address is filled in."""
    dialog = DatabaseDialog(parent, workspace, "A table or view in PostgreSQL.", table_name)
    with suppress(InputError):
        dialog.show_login(login or parse_login(workspace.preferences.get("database", "")))
    dialog.open()
    if login is not None:
        dialog.log_in()
    return dialog


def ask_to_confirm(parent: QWidget, workspace: Workspace, table: DatabaseTable) -> DatabaseDialog:
    """Opens the dialog on the address that a project stores."""
    intro = f"This project reads the table {quoted(table.short_name)}. Connect only if you trust the address."
    dialog = DatabaseDialog(parent, workspace, intro, table.full_name)
    dialog.show_login(Login(table.address))
    dialog.open()
    return dialog
