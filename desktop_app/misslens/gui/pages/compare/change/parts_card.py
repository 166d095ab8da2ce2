"""Whether each rule, and each other part of the policy, still pays."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from misslens.evaluation.backtest.parts import Part
from misslens.evaluation.change.run_change import RunChange
from misslens.gui.pages.fix.effect_figures import open_changed_cases
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import Card
from misslens.reports.content.change import tables
from misslens.reports.content.policy.parts_table import FIGURE_TITLES
from misslens.reports.content.table_spec import Cell, LinkedCount, TableSpec

_ROWS_IN_SIGHT = 5


class PartsCard(Card):
    """Hidden for a bare threshold. A figure opens the cases that the part changes in the present run."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._parts: list[Part] = []
        self.table = ShortTable("The policy's parts, before and now", always_shows=_ROWS_IN_SIGHT)
        self.table.tighten_rows()
        self.table.tips = self._explain
        self.table.cell_opened.connect(self._open_cases)
        self.body.addWidget(self.table)

    def draw(self, change: RunChange) -> None:
        self._parts = [part.part for part in change.parts]
        self.setVisible(bool(self._parts))
        if self._parts:
            table = tables.parts_table(change)
            self.table.show_table(replace(table, row=partial(_with_figures_linked, table)))

    def _explain(self, index: int) -> str:
        """A long rule is cut short in its cell."""
        return f"{self.table.table_spec.row(index)[0]}\n{tables.PARTS_NOTE}"

    def _open_cases(self, index: int, figure: str) -> None:
        open_changed_cases(self._workspace, self._parts[index], figure, self)


def _with_figures_linked(table: TableSpec, index: int) -> Sequence[Cell]:
    figures = {title: figure for figure, title in FIGURE_TITLES.items()}
    title, *cells = table.row(index)
    headed = zip(table.heading[1:], cells, strict=True)
    return [title, *(LinkedCount(str(cell), figures[name]) if name in figures else cell for name, cell in headed)]
