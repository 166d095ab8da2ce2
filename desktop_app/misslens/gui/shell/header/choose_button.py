"""Choosing the threshold by a rule."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import THRESHOLD_RULE_DIALOGS
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import (
    menu_text,
    tooltip_text,
)
from misslens.reports.content.words import wording
from misslens.settings.settings import Settings, choices_of
from misslens.settings.threshold_value import FLAG_NOTHING


class ChooseButton(QPushButton):
    """Opens the menu of the threshold rules."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("&Choose")
        self._workspace = workspace
        self.setMenu(self._build_rules_menu())

    def draw(self, settings: Settings) -> None:
        rule = wording.threshold_rule_in_words(settings)
        self.setToolTip(tooltip_text(f"Chosen by {rule}" if rule else "Choose the threshold by a rule"))

    def _build_rules_menu(self) -> QMenu:
        menu = QMenu(self)
        rule_actions = {}
        for choice in choices_of("choose"):
            rule_actions[choice] = menu.addAction(
                _rule_title(choice), partial(self._workspace.change, {"choose": choice})
            )
        menu.aboutToShow.connect(partial(self._name_cost_rule, rule_actions["cost"]))
        for dialog_id in THRESHOLD_RULE_DIALOGS:
            menu.addAction(f"{dialog_id}…", partial(self._workspace.dialog_wanted.emit, dialog_id))
        menu.addSeparator()
        no_threshold = menu.addAction("Flag nothing", partial(self._workspace.change, {"threshold": FLAG_NOTHING}))
        menu.aboutToShow.connect(partial(self._name_no_threshold, no_threshold))
        return menu

    def _name_no_threshold(self, action: QAction) -> None:
        evaluation = self._workspace.evaluation
        flags_by_rule = isinstance(evaluation, ScoredEvaluation) and evaluation.split.direction.flags_by_rule
        action.setText("Let only the rules flag" if flags_by_rule else "Flag nothing")

    def _name_cost_rule(self, action: QAction) -> None:
        action.setText(wording.least_name(self._workspace.settings).capitalize())


def _rule_title(choice: str) -> str:
    """The menu's title for a value of the `choose` setting: the rule's own description, with a capital."""
    description = wording.threshold_rule_in_words(Settings().changed(choose=choice)) or choice
    return menu_text(description[0].upper() + description[1:])
