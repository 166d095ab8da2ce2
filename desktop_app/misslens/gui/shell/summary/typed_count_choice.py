"""What a count typed over a measured one can become."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from misslens.core.formatting import format_amount, format_count
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.rules import cutoff_for_count
from misslens.gui.widgets.buttons import primary_button
from misslens.gui.widgets.controls import button, column, label, row


class TypedCountChoice(QWidget):
    """Offers to move the threshold to a typed count, with what that would give, or to keep the count as a what-if."""

    def __init__(self, move_threshold: Callable[[], None], keep_as_what_if: Callable[[], None]) -> None:
        super().__init__()
        self.preview = label(tone="muted", wrap=True)
        self.move_there = primary_button("Move the threshold there", move_threshold, "Enter does the same")
        self.keep = button("Keep as a what-if", keep_as_what_if, "The measured counts stay beside it")
        self.setLayout(column(self.preview, row(self.move_there, self.keep, None, spacing=6), spacing=6))
        self.hide()

    def offer(self, preview: str, *, can_move: bool, can_keep: bool) -> None:
        self.preview.setText(preview)
        self.move_there.setEnabled(can_move)
        self.keep.setEnabled(can_keep)
        self.show()


def describe_move(evaluation: ScoredEvaluation, cell: str, wanted: float) -> str:
    """What the threshold that serves this count gives."""
    counts = evaluation.sweep.counts(cutoff_for_count(evaluation.sweep, cell, wanted))
    errors = f"{format_amount(counts.fn)} missed and {format_count(counts.fp, 'false alarm')}"
    if getattr(counts, cell) == wanted:
        return f"That gives {errors}."
    return f"No threshold gives exactly {format_amount(wanted)}. The nearest that serves gives {errors}."
