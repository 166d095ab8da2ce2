"""Where the change lies: by cause and by what a search found, or by the values of a column."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QProgressBar

from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.evaluation.change.earlier_run import EarlierRun
from misslens.evaluation.change.run_change import RunChange
from misslens.gui.pages.compare.change.run_table import RunTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import Picker, column, label, row, with_accessible_name
from misslens.reports.content.change import tables
from misslens.reports.content.table_spec import Growth, MutedText, TableSpec
from misslens.reports.content.words.wording import PENDING
from misslens.review.selection import Selection

_ROWS_IN_SIGHT = 6
_SLICES_IN_SIGHT = 9
_NAMING_COLUMNS = 2
_WIDEST_TEXTS = ("false alarms", "00,000", "00,000", "", "+000,000.00")
_SEARCHING = "Searching for patterns…"
_BUSY_BAR_SIZE = (120, 8)
_NOTHING_TO_SAY = "Give a cause a condition on the Review page, and it is followed from run to run."


class WhereCard(Card):
    """It starts on the causes and patterns, if there are any. A column that is picked stays in the report."""

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        picker = Picker("Divided by", self._divide_by, flat=True)
        super().__init__("Where it changed", picker)
        self.picker = picker
        self._workspace = workspace
        self._redraw = redraw
        self._change: RunChange | None = None
        self._column: str | None = None
        self._has_picked = False
        self._listed_for: EarlierRun | None = None
        self._spare_columns: list[str] = []
        self._last_places: TableSpec | None = None
        self.causes = RunTable(workspace, "Change by cause", _ROWS_IN_SIGHT, self._select_cause)
        self.places = RunTable(workspace, "Change by pattern", _ROWS_IN_SIGHT, self._select_place)
        self.slices = RunTable(workspace, "Change by slice", _SLICES_IN_SIGHT, self._select_group)
        self.note = label(tone="muted", wrap=True, scale=0.9)
        self._busy = with_accessible_name(QProgressBar(maximum=0, textVisible=False), _SEARCHING)
        self._busy.setFixedSize(*_BUSY_BAR_SIZE)
        foot = row((self.note, 1), self._busy)
        self.body.addLayout(column(self.causes, self.places, self.slices, foot, spacing=4))

    def draw(self, change: RunChange) -> None:
        self._change = change
        if change.places is not None:
            self._last_places = _lined_up(tables.places_table(change))
        name = self._column_to_show(change)
        self._offer_columns(change, name)
        self._busy.setVisible(name is None and self._last_places is None)
        if name is None:
            self._draw_causes_and_places(change)
            return
        self.causes.hide()
        self.places.hide()
        self.slices.show_rows(tables.slice_table(change, name))
        self.note.hide()

    def _column_to_show(self, change: RunChange) -> str | None:
        if self._has_picked:
            return self._column if self._column in change.slices else None
        has_found_nothing = self._last_places is not None and not self._last_places.size and not change.causes
        return next(iter(change.slices), None) if has_found_nothing else None

    def _offer_columns(self, change: RunChange, shown: str | None) -> None:
        loaded = self._workspace.loaded
        if loaded is not None and change.earlier is not self._listed_for:
            # A wide table has too many columns to look through at each step of a drag.
            self._listed_for = change.earlier
            self._spare_columns = list(columns_without_role(loaded))
        names = [*change.slices, *self._spare_columns]
        self.picker.offer({None: "By cause and pattern"} | {name: f"By {name}" for name in names}, shown)

    def _draw_causes_and_places(self, change: RunChange) -> None:
        self.slices.hide()
        self.causes.show_runs(_lined_up(tables.causes_table(change)), change)
        self.note.show()
        if self._last_places is None:
            self.places.hide()
            self.note.setText(_SEARCHING)
        elif change.places is None:
            # The search follows a drag, and the card holds still until it has.
            self.places.show_rows(_without_figures(self._last_places))
        else:
            self.places.show_runs(self._last_places, change)
            self.note.setText(tables.where_note(change) or ("" if change.causes else _NOTHING_TO_SAY))

    def _divide_by(self, name: str | None) -> None:
        self._column = name
        self._has_picked = True
        settings = self._workspace.changes.latest
        if name is None or name in settings.slice or (self._change is not None and name in self._change.slices):
            self._redraw()
        else:
            self._workspace.change({"slice": (*settings.slice, name)})

    def _select_cause(self, index: int, queue: str) -> Selection:
        assert self._change is not None
        return Selection(queue, cause=self._change.causes[index].cause)

    def _select_place(self, index: int, queue: str) -> Selection | None:
        places = None if self._change is None else self._change.places
        return Selection(queue, where=(places[index].condition,)) if places else None

    def _select_group(self, index: int, queue: str) -> Selection | None:
        assert self._change is not None
        groups = self._change.slices[self.picker.key]
        code = groups.code_of(index)
        return None if code is None else Selection(queue, (groups.pair.now.grouping, code))


def _lined_up(table: TableSpec) -> TableSpec:
    """So that the figures of the causes and of the patterns stand under each other."""
    first, *others = table.columns
    widened = [replace(other, widest_text=text) for other, text in zip(others, _WIDEST_TEXTS, strict=False)]
    return replace(table, columns=(replace(first, growth=Growth.ALL), *widened))


def _without_figures(table: TableSpec) -> TableSpec:
    pending = [MutedText(PENDING)] * (len(table.columns) - _NAMING_COLUMNS)
    return replace(table, row=lambda index: [*table.row(index)[:_NAMING_COLUMNS], *pending])
