"""What the Compare page needs of each thing that the result can be compared with."""

from PySide6.QtWidgets import QWidget

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.result_cards import ResultColumns, SummaryCard
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import box, column, elided_label, label, row
from misslens.reports.content.comparisons import Comparison
from misslens.review.selection import Selection
from misslens.settings.settings import SPECS

_TOOL_GAP = 16


class Source(Card):
    """Something to compare with. The card itself says what it is for, and offers a start in one click.

    Once it has a result, the page shows its `toolbar` and its `result` in the card's place.
    """

    invitation: str
    dialog: DialogId
    setting_names: tuple[str, ...]
    """Clearing these ends the comparison."""
    comes_forward = True
    """Whether the page turns to it as soon as it has a result."""

    def __init__(self, workspace: Workspace, title: str, other_ways: str) -> None:
        """`other_ways` is the text of the link that calls `open_dialog`, under the quick starts."""
        super().__init__(title)
        self.workspace = workspace
        self.title = title
        self.starts = column(spacing=6)
        invitation = label(self.invitation, "muted", wrap=True)
        self.body.addLayout(column(invitation, self.starts, link(other_ways, self.open_dialog), None))

        self.words = elided_label(tone="muted")
        self.tools = row(spacing=_TOOL_GAP)
        """Further controls, which stand before the two links."""
        self.change = link("Change…", self.open_dialog)
        self.remove = link("Remove", self.end)
        self.toolbar: QWidget = box(row(None, self.words, self.tools, self.change, self.remove, spacing=_TOOL_GAP))

        self.summary = SummaryCard()
        self.summary.table.cell_opened.connect(self.open_cases)
        self.result = ResultColumns()
        self.result.left.add(self.summary)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        """Draws the card and the toolbar. It is called at every change, also while another source is shown."""
        self.words.setText(self.describe(evaluation) if self.is_set(evaluation) else "")
        self.change.setVisible(self.is_set(evaluation))
        self.remove.setVisible(self.can_be_removed(evaluation))

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        """It is called only while this source has a result and is shown. One with further cards extends it."""
        comparison = self.compare(evaluation)
        if comparison is not None:
            self.summary.words.hold(evaluation)
            self.summary.show_comparison(comparison)

    def fits(self, evaluation: ScoredEvaluation) -> bool:
        """Whether it is offered for this data."""
        return True

    def is_set(self, evaluation: ScoredEvaluation) -> bool:
        return any(getattr(evaluation.settings, name) != SPECS[name].default for name in self.setting_names)

    def can_be_removed(self, evaluation: ScoredEvaluation) -> bool:
        return self.is_set(evaluation)

    def has_result(self, evaluation: ScoredEvaluation) -> bool:
        return self.is_set(evaluation)

    def describe(self, evaluation: ScoredEvaluation) -> str:
        """Says in a line what it is set to."""
        raise NotImplementedError

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        """What the summary card shows."""
        raise NotImplementedError

    def end(self) -> None:
        self.workspace.change(dict.fromkeys(self.setting_names))

    def open_dialog(self) -> None:
        self.workspace.dialog_wanted.emit(self.dialog)

    def open_cases(self, _row_index: int, queue: str) -> None:
        """A count in the summary's table was clicked."""
        self.workspace.cases_wanted.emit(Selection(queue), None)
