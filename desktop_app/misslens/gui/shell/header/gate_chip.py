"""The chip in the header that says whether the requirements are met."""

from typing import NamedTuple

from misslens.analysis.gate.results import CheckedRequirement
from misslens.core.formatting import format_count
from misslens.gui.dialogs.requirements_dialog import RequirementsDialog
from misslens.gui.state.gate import GateWatch
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Chip
from misslens.gui.widgets.controls import tooltip_text
from misslens.reports.content.requirements import result_text, value_text


class _Summary(NamedTuple):
    """What the chip shows."""

    text: str
    colour_name: str


class GateChip(Chip):
    """It shows only once something is required, and opens the list."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", "tn", self.show_requirements)
        self._workspace = workspace
        self._watch = GateWatch(workspace, self)
        self._watch.changed.connect(self._draw)
        self.hide()

    def show_requirements(self) -> None:
        window = self.window()
        already_open = [dialog for dialog in window.findChildren(RequirementsDialog) if dialog.isVisible()]
        dialog = already_open[0] if already_open else RequirementsDialog(window, self._workspace, self._watch)
        dialog.show()
        dialog.activateWindow()

    def _draw(self) -> None:
        checks = self._watch.checks
        self.setVisible(bool(checks))
        known = [checked for checked in checks.values() if checked is not None]
        summary = _summary(known, len(checks))
        self.colour_name = summary.colour_name
        self.setText(summary.text)
        lines = [f"{checked.text}: {value_text(checked)}, {result_text(checked)}" for checked in known]
        self.setToolTip(tooltip_text("\n".join(lines)))


def _summary(known: list[CheckedRequirement], total: int) -> _Summary:
    unmet = sum(not checked.met for checked in known)
    requirements = format_count(total, "requirement")
    if len(known) < total and unmet:
        return _Summary(f"⚠ {unmet} or more of {total} unmet", "warning")
    if len(known) < total:
        return _Summary(f"Checking {requirements}…", "tn")
    if not unmet:
        return _Summary(f"✓ {requirements} met", "best")
    if unmet == total:
        return _Summary(f"⚠ {requirements} unmet", "warning")
    return _Summary(f"⚠ {unmet} of {requirements} unmet", "warning")
