"""Asking for the right class, when a label among several classes is called wrong."""

from PySide6.QtCore import QObject, Signal

from misslens.core.formatting import quoted
from misslens.evaluation.data.case_ref import CaseRef
from misslens.gui.pages.review.reviews.saved_line import SavedLine
from misslens.gui.pages.review.reviews.targets import LONGEST_SAID, Targets
from misslens.gui.pages.review.reviews.verdicts import Verdicts
from misslens.review.index import ReviewIndex


class ClassPrompt(QObject):
    """Shows the field for the right class, and remembers which cases it is for."""

    named = Signal(object, str)
    """Carries the Targets and their class, which is empty if the label is only called wrong."""
    finished = Signal()
    """The field had the keyboard, and has gone."""

    def __init__(self, verdicts: Verdicts, saved_line: SavedLine) -> None:
        super().__init__(verdicts)
        self._verdicts = verdicts
        self._saved_line = saved_line
        self._asked_for: Targets | None = None
        verdicts.right_class.returnPressed.connect(self._accept)
        verdicts.right_class.cancelled.connect(self._close)

    def ask(self, review_index: ReviewIndex, targets: Targets) -> None:
        case = targets.cases[0]
        loaded = review_index.loaded
        suggested = review_index.right_label(case) or loaded.predicted_class(case.row)
        self._asked_for = targets
        self._verdicts.ask_for_class(loaded.class_names, "" if suggested == loaded.class_of(case.row) else suggested)

    def close_unless_for(self, case: CaseRef | None) -> None:
        if self._asked_for is not None and case not in self._asked_for.cases:
            self._close()

    def _accept(self) -> None:
        targets = self._asked_for
        field = self._verdicts.right_class
        name = field.typed_name
        if targets is None:
            return
        if name and name not in field.known_names:
            self._saved_line.say(f"There is no class {quoted(name, LONGEST_SAID)}.")
            field.selectAll()
            return
        self._close()
        self.named.emit(targets, name)

    def _close(self) -> None:
        self._asked_for = None
        if self._verdicts.right_class.hasFocus():
            self.finished.emit()
        self._verdicts.stop_asking_for_class()
