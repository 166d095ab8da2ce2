"""The warnings that go with a result: the two that matter most, and the list of all."""

from html import escape

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from misslens.core.result_warning import ResultWarning
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.warnings.result_warnings import shown_warnings
from misslens.gui.dialogs.fields import name_controls
from misslens.gui.shell.remedies import remedy_of
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import divider
from misslens.gui.widgets.changing_words import ChangingWords
from misslens.gui.widgets.controls import box, column, label, row, scrolling
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour

_SHOWN_AT_FIRST = 2
_LONGEST_TEXT_SHOWN = 110
"""In characters. A longer warning shows its headline, and its text in the list of all."""
_LIST_WIDTH = 440
_MAX_LIST_HEIGHT = 460


class WarningLine(ChangingWords):
    """A warning in a line or two, with a link to its remedy at the end."""

    remedy_clicked = Signal()

    def __init__(self) -> None:
        # Setting the label up already sends events, which read these.
        self.words = ""
        self.remedy = ""
        super().__init__("warning")
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.linkActivated.connect(self.remedy_clicked)

    def show_warning(self, words: str, remedy: str) -> None:
        if (words, remedy) != (self.words, self.remedy):
            self.words = words
            self.remedy = remedy
            self._write()

    def _write(self) -> None:
        style = f"color:{colour('accent').name()}; text-decoration:none; white-space:nowrap"
        remedy_link = f' <a href="remedy" style="{style}">{escape(self.remedy)}</a>' if self.remedy else ""
        self.setText(f"⚠ {escape(self.words)}{remedy_link}")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._write()
        super().changeEvent(event)


class TopWarnings(QWidget):
    """The warnings that can mislead the most, and a link to the rest."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.warnings: list[ResultWarning] = []
        self.lines = [WarningLine() for _ in range(_SHOWN_AT_FIRST)]
        for place, line in enumerate(self.lines):
            line.remedy_clicked.connect(lambda place=place: _apply_remedy(self.warnings[place], workspace))
        self.more = link("", lambda: show_all_notes(workspace, self.more))
        self.setAccessibleName("Warnings")
        self.setLayout(column(*self.lines, self.more, spacing=4))

    def show_warnings_of(self, evaluation: Evaluation, *, has_little_room: bool) -> None:
        self.warnings = list(shown_warnings(evaluation))
        shown = self.warnings[: 1 if has_little_room else _SHOWN_AT_FIRST]
        has_cut_text = False
        for line, warning in zip(self.lines, shown, strict=False):
            text = name_controls(warning.text)
            if len(text) > _LONGEST_TEXT_SHOWN:
                text = f"{warning.headline}."
                has_cut_text = True
            remedy = remedy_of(warning, self._workspace)
            line.show_warning(text, remedy.text if remedy else "")
        for place, line in enumerate(self.lines):
            line.setVisible(place < len(shown))
        folded = len(self.warnings) - len(shown)
        self.more.setText(f"{folded} more…" if folded > 0 else "Details…")
        self.more.setVisible(folded > 0 or has_cut_text)
        self.setVisible(bool(self.warnings))


class AllNotes(QWidget):
    """A pop-up with every warning in full, and its remedy."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._workspace = workspace
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Notes")
        self.setBackgroundRole(QPalette.ColorRole.Base)
        notes = column(margin=14, spacing=10)
        for place, warning in enumerate(shown_warnings(workspace.evaluation)):
            if place:
                notes.addWidget(divider())
            notes.addWidget(self._build_note(warning))
        content = box(notes)
        area = scrolling(content)
        self.setLayout(column(area, margin=1))
        self.resize(_LIST_WIDTH, min(_MAX_LIST_HEIGHT, content.heightForWidth(_LIST_WIDTH - 2) + 2))

    def _build_note(self, warning: ResultWarning) -> QWidget:
        heading = row(label(f"⚠ {warning.headline}", "warning", bold=True), None)
        text = label(name_controls(warning.text), wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        note = column(heading, text, spacing=3)
        remedy = remedy_of(warning, self._workspace)
        if remedy is None:
            note.addWidget(label(name_controls(warning.remedy), "muted", wrap=True))
        else:
            note.addWidget(link(remedy.text, lambda: self._close_and_apply(warning)))
        return box(note)

    def _close_and_apply(self, warning: ResultWarning) -> None:
        self.close()
        _apply_remedy(warning, self._workspace)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_box(painter, self.rect(), colour("base"), colour("edge"), radius=0)


def _apply_remedy(warning: ResultWarning, workspace: Workspace) -> None:
    remedy = remedy_of(warning, workspace)
    if remedy is not None:
        remedy.action()


def show_all_notes(workspace: Workspace, anchor: QWidget) -> None:
    """Opens the list under the anchor, or as near as the window has room."""
    window = anchor.window()
    notes = AllNotes(workspace, window)
    corner = anchor.mapTo(window, anchor.rect().bottomLeft()) + QPoint(0, 4)
    left = max(0, min(corner.x(), window.width() - notes.width() - 8))
    top = max(0, min(corner.y(), window.height() - notes.height() - 8))
    notes.move(window.mapToGlobal(QPoint(left, top)))
    notes.show()
