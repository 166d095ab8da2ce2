"""The part of the import step in which label values are assigned to classes."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from misslens.analysis.choices.proposals import Origin
from misslens.core.formatting import format_count
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.gui.widgets.controls import Picker, box, clear_layout, column, elided_label, label, row, scrolling
from misslens.reading.columns.labels import LabelValue

_CLASS_NAMES = {POSITIVE: "positive", NEGATIVE: "negative", UNKNOWN: "unknown"}
"""Each is also the name of the setting that lists the values of that class."""
_OPPOSITE_CLASS = {POSITIVE: NEGATIVE, NEGATIVE: POSITIVE}
_PICKER_CHARACTERS = 9


class LabelValues(QWidget):
    """Each value of the label column, with its count and a picker for its class."""

    assigned = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.pickers: dict[str, Picker] = {}
        self._values: Sequence[LabelValue] = ()
        self._title = label("Label values", bold=True)
        self.mark = label(tone="muted")
        self._grid = QGridLayout()
        self._grid.setColumnStretch(0, 1)
        grid_at_top = box(column(self._grid, None))
        self.setLayout(column(row(self._title, None, self.mark), scrolling(grid_at_top)))

    def show_values(self, values: Sequence[LabelValue]) -> None:
        if _texts_and_counts(values) != _texts_and_counts(self._values):
            self._rebuild_grid(values)
        self._values = values
        self._title.setVisible(bool(values))
        for value in values:
            prompt = {None: "choose…"} if value.meaning is None else {}
            self.pickers[value.text].offer(prompt | _CLASS_NAMES, value.meaning)

    def show_mark(self, word: str) -> None:
        """Says where the classes came from, if not from the analyst."""
        self.mark.setText(word if self._values else "")

    def _rebuild_grid(self, values: Sequence[LabelValue]) -> None:
        clear_layout(self._grid)
        self.pickers = {}
        for grid_row, value in enumerate(values):
            count = label(format_count(value.rows, "row"), "muted")
            picker = Picker(f"Class of {value.text}", partial(self._assign, value.text), _PICKER_CHARACTERS)
            self.pickers[value.text] = picker
            self._grid.addWidget(elided_label(value.text), grid_row, 0)
            self._grid.addWidget(count, grid_row, 1, Qt.AlignmentFlag.AlignRight)
            self._grid.addWidget(picker, grid_row, 2)

    def _assign(self, text: str, chosen_class: int | None) -> None:
        classes = {value.text: value.meaning for value in self._values}
        if len(classes) == 2 and chosen_class in _OPPOSITE_CLASS:
            # Of two values, taking the other's class means a swap.
            for value in self._values:
                if value.meaning == chosen_class:
                    classes[value.text] = _OPPOSITE_CLASS[chosen_class]
        if len(classes) > 2 and chosen_class == POSITIVE and self.mark.text() == Origin.PROPOSED:
            # The analyst's class takes the place of the proposed one.
            classes |= {value.text: NEGATIVE for value in self._values if value.meaning == POSITIVE}
        classes[text] = chosen_class

        texts_by_setting: dict[str, list[str]] = {name: [] for name in _CLASS_NAMES.values()}
        for value_text, value_class in classes.items():
            if value_class in _CLASS_NAMES:
                texts_by_setting[_CLASS_NAMES[value_class]].append(value_text)
        self.assigned.emit(texts_by_setting)


def _texts_and_counts(values: Sequence[LabelValue]) -> list[tuple[str, int]]:
    return [(value.text, value.rows) for value in values]
