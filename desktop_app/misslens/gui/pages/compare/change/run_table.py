"""A table of two runs, in which the counts of either lead to their cases."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from misslens.evaluation.change.run_change import RunChange
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.reports.content.table_spec import Cell, LinkedCount, TableSpec
from misslens.review.selection import Selection

_IN_EARLIER_RUN = "earlier "
"""Before the name of a queue."""


class RunTable(ShortTable):
    """It hides while it has no rows. A count of a project's earlier run opens that run."""

    def __init__(
        self, workspace: Workspace, name: str, most_rows: int, select: Callable[[int, str], Selection | None]
    ) -> None:
        """`select` gives the cases of a queue that the row with an index stands for."""
        super().__init__(name, always_shows=most_rows)
        self.tighten_rows()
        self._workspace = workspace
        self._select = select
        self.cell_opened.connect(self._open_cases)

    def show_rows(self, table: TableSpec) -> None:
        self.setVisible(table.size > 0)
        self.show_table(table)

    def show_runs(self, table: TableSpec, change: RunChange) -> None:
        """For a table in which each count of the earlier run stands just before the present run's."""
        if change.earlier.run_name is not None:
            table = replace(table, row=partial(_with_earlier_linked, table))
        self.show_rows(table)

    def _open_cases(self, index: int, queue: str) -> None:
        workspace = self._workspace
        selection = self._select(index, queue.removeprefix(_IN_EARLIER_RUN))
        project = workspace.analysis.project
        if selection is None:
            return
        if not queue.startswith(_IN_EARLIER_RUN):
            workspace.cases_wanted.emit(selection, None)
        elif project is not None and project.run_before is not None:
            workspace.run_wanted.emit(project.run_before, selection)


def _with_earlier_linked(table: TableSpec, index: int) -> Sequence[Cell]:
    cells = list(table.row(index))
    for position, cell in enumerate(table.row(index)):
        if isinstance(cell, LinkedCount) and cells[position - 1]:
            cells[position - 1] = LinkedCount(str(cells[position - 1]), _IN_EARLIER_RUN + cell.opens)
    return cells
