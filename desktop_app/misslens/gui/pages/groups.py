"""A table of slices, periods or queries, in which every count leads to its cases."""

from misslens.analysis.queues import Selection
from misslens.evaluation.breakdown import Groups
from misslens.evaluation.grouping import Grouping
from misslens.gui.widgets.grid import Grid
from misslens.gui.workspace import Workspace
from misslens.reports.listing import Listing


class GroupGrid(Grid):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(name)
        self._workspace = workspace
        self._groups: Groups | None = None
        self.cell_opened.connect(lambda _, cell: self._open(cell))
        self.activated.connect(self.open_misses)

    def show_groups(self, groups: Groups | None, listing: Listing | None) -> None:
        self._groups = groups
        self.show_listing(listing)

    def group(self) -> tuple[Grouping, int] | None:
        """The current row's, or else the first's."""
        if self._groups is None or not self.listing.size:
            return None
        breakdown = self._groups.breakdown
        return breakdown.grouping, int(breakdown.present[self.listing.index(max(0, self.place))])

    def _open(self, cell: str) -> None:
        if group := self.group():
            self._workspace.cases_wanted.emit(Selection(cell, group), None)

    def open_misses(self) -> None:
        self._open("fn")
