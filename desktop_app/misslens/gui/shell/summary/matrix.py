"""The confusion matrix. A cell's name opens its cases, and its count can be typed over."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy

from misslens.core.errors import InputError
from misslens.core.formatting import format_amount, format_exact, quoted
from misslens.core.parsing import parse_number
from misslens.core.text import shortened_in_middle
from misslens.evaluation.data.counts import CELLS, Counts
from misslens.evaluation.evaluation import Evaluation, TypedEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.rules import cutoff_for_count
from misslens.gui.pages.view import View
from misslens.gui.shell.summary.matrix_tile import CountEntry, Tile
from misslens.gui.shell.summary.typed_count_choice import TypedCountChoice, describe_move
from misslens.gui.state.threshold import move_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import box, column, elided_label, label, row
from misslens.reports.content import findings
from misslens.reports.content.charts.chart import short_number
from misslens.reports.content.words.wording import CELL_TITLES, class_names
from misslens.review.selection import Selection

_WIDEST_TOTAL = "000,000"
_HEADING_SCALE = 0.93
_MAX_CLASS_NAME_LENGTH = 12
_MAX_QUOTED_LENGTH = 40


class Matrix(View):
    """Four tiles, with the totals of their rows and columns.

    A count typed over a measured one changes nothing until the analyst says what it is to become. In a what-if or a
    typed matrix it takes effect at once.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._undecided: dict[str, str] = {}
        """The texts that were typed over measured counts, by cell."""
        self._measured: Counts | None = None
        self.tiles = {cell: self._build_tile(cell) for cell in CELLS}
        self._positives_heading = _build_column_heading()
        self._negatives_heading = _build_column_heading()
        self._flagged_heading = _build_row_heading()
        self._unflagged_heading = _build_row_heading()
        self.choice = TypedCountChoice(self._move_threshold, self._keep_as_what_if)
        self.back = link("Back to measured", partial(workspace.change, {"counts": None}))
        self._what_if_mark = box(row(elided_label("What-if: typed, not measured", "warning"), None, self.back))
        self.note = label(tone="muted", wrap=True)
        self.setLayout(column(self._lay_out_grid(), self.choice, self._what_if_mark, self.note, spacing=6))
        workspace.opened.connect(self._undecided.clear)

    def _build_tile(self, cell: str) -> Tile:
        entry = CountEntry(f"{CELL_TITLES[cell]} count", partial(self._take_finished_count, cell))
        entry.textEdited.connect(partial(self._follow_typing, cell))
        entry.returnPressed.connect(self._take_default_choice)
        entry.cancelled.connect(self._forget_typing)
        tile = Tile(cell, entry)
        tile.clicked.connect(partial(self._open_cases, cell))
        return tile

    def _lay_out_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(5)
        grid.addWidget(self._positives_heading, 0, 1)
        grid.addWidget(self._negatives_heading, 0, 2)
        grid.addWidget(self._flagged_heading, 1, 0)
        grid.addWidget(self.tiles["tp"], 1, 1)
        grid.addWidget(self.tiles["fp"], 1, 2)
        grid.addWidget(self._unflagged_heading, 2, 0)
        grid.addWidget(self.tiles["fn"], 2, 1)
        grid.addWidget(self.tiles["tn"], 2, 2)
        grid.setColumnStretch(1, 1)
        grid.setColumnStretch(2, 1)
        return grid

    def edit(self, cell: str) -> None:
        """Makes the next keys replace this cell's count."""
        self.redraw(self.workspace.evaluation)
        entry = self.tiles[cell].entry
        entry.setFocus()
        entry.selectAll()

    def _open_cases(self, cell: str) -> None:
        if self.workspace.loaded is not None:
            self.workspace.cases_wanted.emit(Selection(cell), None)

    # Typing

    def _follow_typing(self, cell: str, text: str) -> None:
        if _typed_counts(self.workspace.evaluation) is None:
            self._undecided[cell] = text
            self.refresh()

    def _take_finished_count(self, cell: str, text: str) -> None:
        typed_counts = _typed_counts(self.workspace.evaluation)
        if typed_counts is None:
            return
        count = _parse_count(text or "0")
        if count is None:
            self.workspace.refused.emit(InputError(_not_a_count(text)))
            self.refresh()
        else:
            self._change_counts(typed_counts, {cell: count})

    def _change_counts(self, counts: Counts, changed: dict[str, float]) -> None:
        cells = tuple(changed.get(cell, getattr(counts, cell)) for cell in CELLS)
        self.workspace.change({"counts": cells})

    def _undecided_counts(self) -> dict[str, float]:
        """Those of the undecided texts that are counts."""
        counts = {cell: _parse_count(text) for cell, text in self._undecided.items()}
        return {cell: count for cell, count in counts.items() if count is not None}

    def _take_default_choice(self) -> None:
        if not self._undecided:
            return
        if self.choice.move_there.isEnabled():
            self._move_threshold()
        elif self.choice.keep.isEnabled():
            self._keep_as_what_if()

    def _move_threshold(self) -> None:
        evaluation = self.workspace.evaluation
        assert isinstance(evaluation, ScoredEvaluation)
        ((cell, wanted),) = self._undecided_counts().items()
        self._forget_typing()
        move_threshold(self.workspace, cutoff_for_count(evaluation.sweep, cell, wanted))
        self.edit(cell)

    def _keep_as_what_if(self) -> None:
        typed = self._undecided_counts()
        self._forget_typing()
        self._change_counts(self.workspace.evaluation.outcome.counts, typed)
        self.edit(list(typed)[-1])

    def _forget_typing(self) -> None:
        self._drop_undecided()
        self.refresh()

    def _drop_undecided(self) -> None:
        self._undecided.clear()
        for tile in self.tiles.values():
            tile.entry.setModified(False)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._undecided and not event.spontaneous():
            self._drop_undecided()

    # Drawing

    def redraw(self, evaluation: Evaluation) -> None:
        typed_counts = _typed_counts(evaluation)
        measured = evaluation.outcome.counts
        if self._undecided and (measured != self._measured or typed_counts is not None):
            self._drop_undecided()
        self._measured = measured

        counts = measured if typed_counts is None else typed_counts
        is_scored = isinstance(evaluation, ScoredEvaluation)
        has_what_if = is_scored and typed_counts is not None
        for cell, tile in self.tiles.items():
            text = _count_text(getattr(counts, cell), is_typed=typed_counts is not None)
            is_typed = has_what_if or cell in self._undecided
            tile.show_count(self._undecided.get(cell, text), self._aside(evaluation, cell), is_typed=is_typed)
            tile.set_opens_cases(is_scored)
        self._draw_headings(evaluation, counts)
        self._draw_choice(evaluation)
        self._what_if_mark.setVisible(has_what_if)
        note = _note_text(evaluation)
        self.note.setText(note)
        self.note.setVisible(bool(note))

    def _draw_headings(self, evaluation: Evaluation, counts: Counts) -> None:
        positive_class, negative_class = class_names(evaluation)
        self._positives_heading.setText(_class_heading(positive_class, counts.positives))
        self._negatives_heading.setText(_class_heading(negative_class, counts.negatives))
        self._flagged_heading.setText(f"flagged\n{_format_total(counts.alerts)}")
        self._unflagged_heading.setText(f"not\nflagged\n{_format_total(counts.unflagged)}")

    def _draw_choice(self, evaluation: Evaluation) -> None:
        if not self._undecided or not isinstance(evaluation, ScoredEvaluation):
            self.choice.hide()
            return
        counts = self._undecided_counts()
        mistakes = [text for cell, text in self._undecided.items() if cell not in counts]
        if mistakes:
            self.choice.offer(_not_a_count(mistakes[0]), can_move=False, can_keep=False)
        elif len(counts) > 1:
            self.choice.offer("A threshold can aim at only one count.", can_move=False, can_keep=True)
        elif self.workspace.locked:
            self.choice.offer("The threshold is locked.", can_move=False, can_keep=True)
        else:
            ((cell, wanted),) = counts.items()
            self.choice.offer(describe_move(evaluation, cell, wanted), can_move=True, can_keep=True)

    def _aside(self, evaluation: Evaluation, cell: str) -> str | None:
        """The line under a cell's name, which has room for one thing to compare the count with."""
        if not isinstance(evaluation, ScoredEvaluation):
            return None
        measured = getattr(evaluation.outcome.counts, cell)
        if evaluation.what_if is not None or cell in self._undecided:
            return f"measured {format_amount(measured)}"
        if evaluation.current is not None:
            return f"current {format_amount(getattr(evaluation.current.outcome.counts, cell))}"
        if evaluation.after_review is not None and evaluation.after_review.counts != evaluation.outcome.counts:
            corrected = getattr(evaluation.after_review.counts, cell)
            return "" if corrected == measured else f"after review {format_amount(corrected)}"
        return "" if self._undecided else None


def _note_text(evaluation: Evaluation) -> str:
    """The counts after review, when the tiles have no room for them."""
    if isinstance(evaluation, ScoredEvaluation) and evaluation.current is not None and evaluation.what_if is None:
        return findings.after_review(evaluation)
    return ""


def _build_column_heading() -> QLabel:
    heading = elided_label(tone="muted", scale=_HEADING_SCALE)
    heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return heading


def _build_row_heading() -> QLabel:
    heading = label(tone="muted", scale=_HEADING_SCALE)
    heading.setAlignment(Qt.AlignmentFlag.AlignVCenter)
    metrics = heading.fontMetrics()
    heading.setFixedSize(metrics.horizontalAdvance(_WIDEST_TOTAL) + 2, 3 * metrics.lineSpacing() + 2)
    return heading


def _count_text(count: float, *, is_typed: bool) -> str:
    """A typed count keeps all its digits."""
    return format_exact(count) if is_typed and not isinstance(count, int) else format_amount(count)


def _typed_counts(evaluation: Evaluation) -> Counts | None:
    """The counts of a typed matrix or of a what-if."""
    if isinstance(evaluation, TypedEvaluation):
        return evaluation.outcome.counts
    if isinstance(evaluation, ScoredEvaluation) and evaluation.what_if is not None:
        return evaluation.what_if.counts
    return None


def _parse_count(text: str) -> float | None:
    """Returns None for what is not a count."""
    try:
        count = parse_number(text)
    except ValueError:
        return None
    return None if count < 0 else count


def _not_a_count(text: str) -> str:
    if not text.strip():
        return "Type a count, or press Esc."
    return f"A count must be a number, 0 or more, not {quoted(text, _MAX_QUOTED_LENGTH)}."


def _class_heading(class_name: str, total: float) -> str:
    return f"is {shortened_in_middle(class_name, _MAX_CLASS_NAME_LENGTH)} · {_format_total(total)}"


def _format_total(total: float) -> str:
    text = format_amount(total)
    return text if len(text) <= len(_WIDEST_TOTAL) else short_number(total)
