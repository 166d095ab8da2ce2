"""The dialog in which the analyst chooses the metrics that the panel and the tables show."""

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QLayout, QWidget

from misslens.evaluation.metrics.selection import default_metrics, offered_metrics, shown_metrics
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import button, column, label, menu_text, row, tooltip_text

_COLUMNS = 2
_INTRO = "The Threshold page shows the ticked metrics. So do the tables of slices, periods, thresholds and detectors."
_KEEP_ONE = "At least one metric must stay ticked."


class MetricsDialog(QDialog):
    """A tick for each metric of the catalog. Each tick takes effect at once."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle(DialogId.METRICS)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self.ticks = {spec.name: self._build_tick(spec) for spec in offered_metrics(workspace.changes.latest)}
        self.notice = label(tone="warning")
        self.defaults = button("Use the &defaults", partial(self._choose, ()))
        self.ok = button("Close", self.accept)
        self.ok.setDefault(True)

        intro = label(_INTRO, "muted", wrap=True)
        buttons = row(self.defaults, None, self.ok)
        layout = column(intro, self._lay_out_ticks(), self.notice, buttons, margin=16, spacing=10)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        workspace.changed.connect(self._redraw)
        self._redraw()
        next(iter(self.ticks.values())).setFocus()

    def _build_tick(self, spec: MetricSpec) -> QCheckBox:
        tick = QCheckBox(menu_text(spec.full_title))
        tick.setToolTip(tooltip_text(spec.meaning))
        tick.setAccessibleDescription(spec.meaning)
        tick.clicked.connect(self._choose_ticked)
        return tick

    def _lay_out_ticks(self) -> QGridLayout:
        """Fills one column after the other, which is also the order of the Tab and arrow keys."""
        grid = QGridLayout()
        grid.setHorizontalSpacing(32)
        rows = math.ceil(len(self.ticks) / _COLUMNS)
        for position, tick in enumerate(self.ticks.values()):
            grid.addWidget(tick, position % rows, position // rows)
        return grid

    def _choose_ticked(self) -> None:
        names = tuple(name for name, tick in self.ticks.items() if tick.isChecked())
        if not names:
            self.notice.setText(_KEEP_ONE)
            self._redraw()
        elif set(names) == set(default_metrics(self._workspace.changes.latest)):
            # Taking a tick back must also give the tables their own default columns again.
            self._choose(())
        else:
            self._choose(names)

    def _choose(self, names: tuple[str, ...]) -> None:
        """No names stand for the defaults."""
        self.notice.clear()
        self._workspace.change({"metric": names})
        self._redraw()

    def _redraw(self) -> None:
        # The latest settings, so that a tick made while a job runs stays ticked.
        chosen = {spec.name for spec in shown_metrics(self._workspace.changes.latest)}
        for name, tick in self.ticks.items():
            tick.setChecked(name in chosen)
