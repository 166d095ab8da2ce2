"""Trying what describes some errors as a rule: flag the misses too, or never flag the false alarms."""

from PySide6.QtWidgets import QWidget

from misslens.gui.pages.review.explaining.cause_conditions import ConditionsDialog
from misslens.gui.state.causes import criteria_of
from misslens.gui.state.policy import add_rule
from misslens.gui.state.workspace import Workspace
from misslens.settings.conditions import all_of, any_of
from misslens.settings.policy_parts import RuleKind

TRY_AS_A_RULE = "Try as a rule"
RULE_HINTS = {
    "fn": "Also flag the cases that match, and see on the Fix page what that catches and costs",
    "fp": "Never flag the cases that match, and see on the Fix page what that saves and lets through",
}
"""By the cell of the errors."""
_KINDS = {"fn": RuleKind.ALSO_FLAG, "fp": RuleKind.NEVER_FLAG}


def try_condition(workspace: Workspace, condition: str, cell: str) -> None:
    add_rule(workspace, _KINDS[cell], condition)


def try_cause(parent: QWidget, workspace: Workspace, cause: str, cell: str, narrowed_by: str = "") -> None:
    """A cause that was given only by review is first asked for the condition that would find its cases."""

    def try_if_described() -> bool:
        condition = any_of(criterion.condition for criterion in criteria_of(workspace, cause) if criterion.cell == cell)
        if condition:
            try_condition(workspace, all_of([condition, narrowed_by]), cell)
        return bool(condition)

    if not try_if_described():
        dialog = ConditionsDialog(parent, workspace, cause, cell, is_for_rule=True)
        dialog.accepted.connect(try_if_described)
        dialog.open()
