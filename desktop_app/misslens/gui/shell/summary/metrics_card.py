"""The card of the chosen metrics."""

from functools import partial

from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import elided_label, row
from misslens.gui.widgets.table.painting import PADDING
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content.outcomes.metric_tables import explain_metric, metrics_table
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words import wording
from misslens.reports.content.words.intervals import ROUGH_MARK, explain_interval

_TITLE_COLUMN = 0
_VALUE_COLUMN = 1
_FRACTION_COLUMN = 2
_INTERVAL_COLUMN = 3


class MetricsCard(Card):
    """Each metric with its fraction and its interval, or beside its value in a what-if."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.table = TableView("Metrics", bare=True)
        self.table.tips = self._explain_metric
        self.choose = link("Choose metrics…", partial(workspace.dialog_wanted.emit, DialogId.METRICS))
        self._remark = elided_label(tone="muted", scale=0.93)
        self.body.setSpacing(2)
        self.body.addWidget(self.table)
        self.body.addLayout(row(self.choose, None, self._remark))

    def _explain_metric(self, index: int) -> str:
        evaluation = self._workspace.evaluation
        spec = shown_metrics(evaluation.settings)[index]
        metric = evaluation.outcome.metrics[spec.name]
        return f"{explain_metric(spec, metric)}\n{explain_interval(metric)}".rstrip()

    def draw(self, evaluation: Evaluation) -> None:
        what_if = evaluation.what_if if isinstance(evaluation, ScoredEvaluation) else None
        table = metrics_table(evaluation.outcome, shown_metrics(evaluation.settings), narrow=True, what_if=what_if)
        self.table.show_table(self._without_long_fractions(table))
        self._remark.setText("measured, then the what-if" if what_if else _remark_on(evaluation))

    def _without_long_fractions(self, table: TableSpec) -> TableSpec:
        """Leaves out each fraction that would crowd the other columns. The tooltip still has it."""
        rows = [table.texts(cells) for cells in table.shown(table.size)]
        rows_with_fraction = [texts for texts in rows if texts[_FRACTION_COLUMN]]
        room = self.table.width() + 2 * PADDING
        room -= self._column_width(rows, _TITLE_COLUMN)
        room -= self._column_width(rows, _VALUE_COLUMN)
        # In a row without a fraction, the last text may run on into that column.
        rows_with_fraction.sort(key=lambda texts: len(texts[_FRACTION_COLUMN]) + len(texts[_INTERVAL_COLUMN]))
        while rows_with_fraction and self._width_of_details(rows_with_fraction) > room:
            rows_with_fraction.pop()[_FRACTION_COLUMN] = ""
        return TableSpec.from_rows([table_column.name for table_column in table.columns], rows)

    def _width_of_details(self, rows: list[list[str]]) -> int:
        return self._column_width(rows, _FRACTION_COLUMN) + self._column_width(rows, _INTERVAL_COLUMN)

    def _column_width(self, rows: list[list[str]], number: int) -> int:
        longest = max((texts[number] for texts in rows), key=len, default="")
        return self.table.width_for(longest)


def _remark_on(evaluation: Evaluation) -> str:
    """Says what is counted only where there is a choice."""
    settings = evaluation.settings
    phrases = []
    if isinstance(evaluation, DataEvaluation) and settings.has_held_out:
        phrases.append("validation data")
    if isinstance(evaluation, DataEvaluation) and settings.has_incidents:
        phrases.append(wording.counted_by(settings))
    is_rough = any(evaluation.outcome.metrics[spec.name].caveat for spec in shown_metrics(settings))
    # The mark is the first to give way where there is little room, since its tooltip explains it too.
    if is_rough and not phrases:
        return f"95% intervals, {ROUGH_MARK} rough"
    return ", ".join([*phrases, "95% intervals"])
