"""The link that puts a breakdown into the report, or takes it out."""

from collections.abc import Callable

from misslens.gui.widgets.buttons import Link


class ReportLink(Link):
    """Adds the breakdown in sight to the report, or leaves it out, whichever would be a change."""

    def __init__(self, add: Callable[[], None], leave_out: Callable[[], None]) -> None:
        hint = "What you pick is in the report until you leave it out"
        super().__init__("", lambda: leave_out() if self._is_reported else add(), hint)
        self._is_reported = False

    def show_state(self, is_reported: bool, *, is_removable: bool = False) -> None:
        """A removable breakdown, such as a typed condition, leaves the page along with the report."""
        self._is_reported = is_reported
        if not is_reported:
            self.setText("Add to report")
        else:
            self.setText("Remove this slice" if is_removable else "Leave out of report")
