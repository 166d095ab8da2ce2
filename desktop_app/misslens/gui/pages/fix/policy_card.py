"""The card that lists the policy's parts."""

from misslens.evaluation.evaluation import Evaluation, ScoredEvaluation
from misslens.gui.pages.view import View
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import box, column, label, row
from misslens.settings.policy_parts import all_rules


class PolicyCard(View):
    """The threshold, and a line for each part of the policy."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tools = row()
        """The controls at the right of the title."""
        self._lines = label(wrap=True)
        card = Card("The policy", box(self.tools))
        card.body.addWidget(self._lines)
        self.setLayout(column(card))

    def redraw(self, evaluation: Evaluation) -> None:
        if isinstance(evaluation, ScoredEvaluation):
            self._lines.setText("\n".join(rule.condition for rule in all_rules(evaluation.settings)))
