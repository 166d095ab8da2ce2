"""The card that divides the misses by the part of the policy that let them through."""

from misslens.core.formatting import format_amount
from misslens.evaluation.backtest.trace import MissesOfPart
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.policies.deciding import Decider
from misslens.gui.pages.review.explaining.cause_list import CauseList, CauseRow
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import Card
from misslens.reports.content.errors.causes import count_errors
from misslens.reports.content.policy.deciders import decider_name, misses_worth_dividing
from misslens.reports.content.words.cost_wording import cost_text
from misslens.review.selection import QueueKind, Selection


class LetThroughCard(Card):
    """A line for each part, which opens its misses. It is hidden while the threshold alone can lose an alert."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Misses let through by")
        self._workspace = workspace
        self._decider_by_name: dict[str, Decider] = {}
        self.list = CauseList("Misses let through by")
        self.list.setAccessibleDescription("Enter opens the misses of a part of the policy.")
        self.list.opened.connect(self._open_cases)
        self.body.addWidget(self.list)
        self.hide()

    def draw(self, evaluation: Evaluation, side: str) -> None:
        """`side` is the kind of error that the page is about."""
        parts = misses_worth_dividing(evaluation) if side == "fn" else []
        self._decider_by_name = {decider_name(part.decider): part.decider for part in parts}
        rows = [_row_of(part, evaluation) for part in parts]
        if rows != self.list.rows:
            self.list.show_rows(rows, longest_cost="")
        self.setVisible(bool(rows))

    def _open_cases(self, name: str) -> None:
        selection = Selection(QueueKind.MISSED, decided_by=self._decider_by_name[name])
        self._workspace.cases_wanted.emit(selection, None)


def offers_part(evaluation: Evaluation, decider: Decider) -> bool:
    """False once the part has left the policy."""
    return any(part.decider == decider for part in misses_worth_dividing(evaluation))


def _row_of(part: MissesOfPart, evaluation: Evaluation) -> CauseRow:
    name = decider_name(part.decider)
    description = f"{name}: {count_errors(part.misses, 'fn')}"
    if evaluation.settings.costs_are_stated and part.misses:
        description += f", costing {cost_text(part.cost, evaluation.settings)}"
    return CauseRow(name, " ".join(name.split()), errors=format_amount(part.misses), description=f"{description}.")
