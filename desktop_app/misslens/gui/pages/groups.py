"""The table that the Breakdown and Queries pages share."""

from typing import NamedTuple

from PySide6.QtGui import QResizeEvent

from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.reports.content.table_spec import TableSpec
from misslens.review.selection import Selection

_ROOMY_WIDTH_IN_DIGITS = 135


class Group(NamedTuple):
    """One slice, period or query."""

    grouping: Grouping
    code: int


class GroupTableView(ShortTable):
    """A table of slices, periods or queries, in which every count leads to its cases."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(name)
        self._workspace = workspace
        self._groups: GroupResults | None = None
        self.cell_opened.connect(lambda _row, queue: self._open_cases(queue))
        self.row_activated.connect(self.open_misses)

    def show_groups(self, groups: GroupResults, table_spec: TableSpec) -> None:
        self._groups = groups
        self.show_table(table_spec)
        self._drop_least_telling_column()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._drop_least_telling_column()

    def _drop_least_telling_column(self) -> None:
        """In a narrow window the rightly ignored give way, so that the cost stays in sight."""
        is_narrow = self.width() < self.fontMetrics().horizontalAdvance("0") * _ROOMY_WIDTH_IN_DIGITS
        ignored = [number for number, column in enumerate(self.table_spec.columns) if column.opens == "tn"]
        if self._header.hide_by_default(ignored if is_narrow else []):
            self._lay_out()

    def show_no_groups(self) -> None:
        self._groups = None
        self.show_table(None)

    def current_group(self) -> Group | None:
        """The group in the current row, or else in the first. None when the table is empty."""
        if self._groups is None or not self.table_spec.size:
            return None
        breakdown = self._groups.breakdown
        index = self.table_spec.index(max(0, self.place))
        return Group(breakdown.grouping, int(breakdown.present[index]))

    def open_misses(self) -> None:
        self._open_cases("fn")

    def _open_cases(self, queue: str) -> None:
        group = self.current_group()
        if group is not None:
            self._workspace.cases_wanted.emit(Selection(queue, group), None)
