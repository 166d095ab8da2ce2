"""The controls that give the selected cases a verdict, causes and a note, each with its key."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QSizePolicy, QWidget

from misslens.evaluation.labels.case_review import FINDINGS, VERDICTS_ON_THE_LABEL
from misslens.gui.pages.review.reviews.review_fields import ClassField, KeyField, NameField
from misslens.gui.widgets.buttons import Chip, KeyButton, primary_button
from misslens.gui.widgets.controls import box, column, elided_label, label, menu_text, row
from misslens.gui.widgets.flow import Flow

VERDICT_KEYS = {
    "C": "confirmed",
    "W": "label-wrong",
    "U": "unsure",
    "X": "out-of-scope",
    "P": "positive",
    "N": "negative",
}
CAUSE_KEYS = tuple("123456789")
"""The keys of the first causes, in their order."""

_HINTS = {
    "confirmed": "The label is right",
    "label-wrong": "The label is wrong: the result after review corrects it",
    "unsure": "It cannot be told",
    "out-of-scope": "The case does not belong: the result after review drops it",
    "positive": "Give this unlabelled case a positive label",
    "negative": "Give this unlabelled case a negative label",
}
_FOR_ANY_CASE = ("unsure", "out-of-scope")

_LONGEST_CAUSE_SHOWN = 36
_GAP = 6
_LEAST_WIDTH = 290


class ReviewFields(NamedTuple):
    """What a reviewer has filled in for a case."""

    verdict: str = ""
    causes: tuple[str, ...] = ()
    note: str = ""
    right_label: str = ""


def verdicts_for(*, labelled: bool) -> tuple[str, ...]:
    """The verdicts that a case can be given."""
    if labelled:
        return (*VERDICTS_ON_THE_LABEL, *_FOR_ANY_CASE)
    return (*FINDINGS, *_FOR_ANY_CASE)


class Verdicts(QWidget):
    """The case's causes, the verdict buttons, and the fields for a cause and a note. It reports, and writes nothing."""

    verdict_given = Signal(str)
    cause_typed = Signal(str)
    cause_removed = Signal(str)
    noted = Signal(str)
    next_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._chipped: tuple[Sequence[str], Sequence[str]] = ((), ())
        self.chips = Flow()
        self.verdicts = {verdict: self._build_verdict_button(key, verdict) for key, verdict in VERDICT_KEYS.items()}
        self.cause = NameField("A", "Add a cause", self.cause_typed.emit)
        self.note = KeyField("E", "Note", self.noted.emit)
        self.right_class = ClassField("W", "Right class", lambda _name: None)
        self.next_button = primary_button("Next ↵", self.next_wanted.emit, "Go to the next case (Enter)")

        label_verdicts = self._lay_out_verdicts((*VERDICTS_ON_THE_LABEL, *FINDINGS))
        self._verdict_layout = row((label_verdicts, 1), (self._lay_out_verdicts(_FOR_ANY_CASE), 1), spacing=_GAP)
        self._verdict_row = box(self._verdict_layout)
        class_hint = elided_label("Enter saves, Esc cancels", "muted")
        self._class_row = box(row(label("The right class is"), (self.right_class, 1), class_hint))
        self._class_row.hide()
        fields = row((self.cause, 1), (self.note, 1), self.next_button, spacing=_GAP)
        self.setLayout(column(self.chips, self._verdict_row, self._class_row, fields, spacing=_GAP))
        self.setMinimumWidth(_LEAST_WIDTH)

    def _build_verdict_button(self, key: str, verdict: str) -> KeyButton:
        give = partial(self.verdict_given.emit, verdict)
        key_button = KeyButton(key, verdict.replace("-", " "), give, _HINTS[verdict])
        key_button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        if verdict in FINDINGS:
            key_button.hide()
        return key_button

    def _lay_out_verdicts(self, verdicts: Sequence[str]) -> QLayout:
        return row(*(self.verdicts[verdict] for verdict in verdicts), spacing=_GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Puts the verdicts in two rows where one would cut their texts."""
        one_row = sum(self.verdicts[verdict].sizeHint().width() + _GAP for verdict in verdicts_for(labelled=True))
        if self.width() + _GAP >= one_row:
            self._verdict_layout.setDirection(QBoxLayout.Direction.LeftToRight)
        else:
            self._verdict_layout.setDirection(QBoxLayout.Direction.TopToBottom)

    def ask_for_class(self, classes: Sequence[str], suggested: str) -> None:
        """The question takes the place of the verdicts. Typing replaces the suggestion."""
        self._class_row.setFixedHeight(self._verdict_row.height())
        self._verdict_row.hide()
        self._class_row.show()
        self.right_class.offer(classes)
        self.right_class.setText(suggested)
        self.right_class.setFocus()
        self.right_class.selectAll()

    def stop_asking_for_class(self) -> None:
        self._class_row.hide()
        self._verdict_row.show()

    def show_review(self, fields: ReviewFields, rule_causes: Sequence[str], *, labelled: bool) -> None:
        """Offers the verdicts that fit the case, and shows what it has."""
        for verdict, verdict_button in self.verdicts.items():
            verdict_button.setVisible(verdict in verdicts_for(labelled=labelled))
            verdict_button.setChecked(verdict == fields.verdict)
        self.note.show_text(fields.note)
        if (fields.causes, rule_causes) != self._chipped:
            self._chipped = (fields.causes, rule_causes)
            chips = [self._build_chip(cause, "", "accent") for cause in fields.causes]
            chips += [self._build_chip(cause, " · by rule", "muted") for cause in rule_causes]
            self.chips.show_widgets(chips)

    def _build_chip(self, cause: str, remark: str, colour_name: str) -> Chip:
        text = f"{menu_text(cause, _LONGEST_CAUSE_SHOWN)}{remark}  ×"
        return Chip(text, colour_name, partial(self.cause_removed.emit, cause), f"Take “{cause}” off this case")
