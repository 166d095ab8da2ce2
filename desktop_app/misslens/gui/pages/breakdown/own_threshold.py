"""The dialog in which a slice is given a threshold of its own."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget
from shiboken6 import isValid

from misslens.analysis.backtest.slice_threshold import SliceProposal, propose_slice_threshold, slice_rule
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.groups import Group
from misslens.gui.pages.ids import PageId
from misslens.gui.state import policy
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column, label, ok_and_cancel, row, with_accessible_name
from misslens.reports.content.policy.parts_table import RULE_TITLES
from misslens.reports.content.words import wording
from misslens.settings.policy_parts import FlagRule, RuleKind
from misslens.settings.settings import Settings

_WIDTH = 520


def offer_own_threshold(parent: QWidget, workspace: Workspace, group: Group) -> None:
    """Works out a threshold to propose, and then opens the dialog."""
    loaded = workspace.loaded
    evaluation = workspace.evaluation
    if loaded is None or not isinstance(evaluation, ScoredEvaluation):
        return

    def ask(proposal: SliceProposal) -> None:
        if isValid(parent) and workspace.loaded is loaded:
            OwnThresholdDialog(parent, workspace, evaluation, proposal).open()

    work = partial(propose_slice_threshold, loaded, evaluation, *group)
    workspace.jobs.start(Lane.SLICE_THRESHOLD, "Finding the slice's threshold", work, ask)


class OwnThresholdDialog(QDialog):
    """Shows the rule that the typed threshold makes, and stays open until that is in force or given up."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, evaluation: ScoredEvaluation, proposal: SliceProposal
    ) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._evaluation = evaluation
        self._proposal = proposal
        self.setWindowTitle("Its own threshold")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.field = with_accessible_name(QLineEdit(wording.threshold_text(proposal.threshold)), "Threshold")
        self.field.selectAll()
        self.field.textChanged.connect(self._show_rule)
        self.outcome = label(wrap=True)
        buttons = ok_and_cancel("Try as a rule", self._save, self.reject)
        self.ok = buttons.ok

        question = label(f"Within {quoted(proposal.condition, 100)}", bold=True, wrap=True)
        flag_when = label(f"Flag when {wording.score_name(evaluation.settings)} {evaluation.split.direction.symbol}")
        reason = label(_explain(proposal, evaluation), "muted", wrap=True)
        content = (question, row(flag_when, self.field, None), reason, self.outcome)
        self.setLayout(column(*content, None, buttons.button_box, margin=16))
        self._show_rule()
        self.resize(_WIDTH, self.heightForWidth(_WIDTH) + 2 * self.fontMetrics().height())

    def _rule(self) -> FlagRule | None:
        """Raises InputError unless a threshold was typed."""
        threshold = Settings().changed(threshold=self.field.text().strip()).threshold
        if threshold is None:
            raise InputError("Type a score, or none to flag nothing in this slice.")
        return slice_rule(self._evaluation, self._proposal.condition, threshold)

    def _show_rule(self) -> None:
        try:
            rule = self._rule()
        except InputError as error:
            self.outcome.setText(error.cause)
            self.ok.setEnabled(False)
            return
        is_replacement = bool(self._proposal.earlier_rules)
        if rule is None:
            ending = "so its earlier rule goes." if is_replacement else "so it needs no rule."
            self.outcome.setText(f"That is the threshold of the other cases, {ending}")
        else:
            ending = ", in place of its earlier rule" if is_replacement else ""
            self.outcome.setText(f"{RULE_TITLES[rule.kind]} {rule.condition}{ending}{self._warning_about(rule)}")
        self.ok.setEnabled(rule is not None or is_replacement)

    def _warning_about(self, rule: FlagRule) -> str:
        others = [other for other in self._evaluation.split.parts.rules if other not in self._proposal.earlier_rules]
        if rule.kind is RuleKind.NEVER_FLAG and any(other.kind is RuleKind.ALSO_FLAG for other in others):
            return "\n⚠ That also overrules your also-flag rules in this slice."
        return ""

    def _save(self) -> None:
        rule = self._rule()
        if rule is None:
            policy.remove_rules(self._workspace, self._proposal.earlier_rules, self._finish)
        else:
            policy.put_rule(self._workspace, rule, self._proposal.earlier_rules, self._finish)

    def _finish(self, error: InputError | None) -> None:
        if not isValid(self):
            return
        if error is None:
            self.accept()
            self._workspace.page_wanted.emit(PageId.FIX)
        else:
            self.outcome.setText(error.cause)


def _explain(proposal: SliceProposal, evaluation: ScoredEvaluation) -> str:
    proposed = wording.threshold_text(proposal.threshold)
    others = f"The other cases keep {wording.threshold_text(evaluation.threshold, evaluation)}."
    if not proposal.has_positives:
        return f"This slice has no positives to choose a threshold by. {others}"
    if proposal.threshold == evaluation.shortest(evaluation.threshold):
        return "No other threshold suits this slice better, but you can try one."
    if evaluation.settings.costs_are_stated:
        return f"{proposed} costs least on this slice's own cases, so check it on other data. {others}"
    return f"{proposed} gives this slice the recall of the whole. With costs, the cheapest is proposed. {others}"
