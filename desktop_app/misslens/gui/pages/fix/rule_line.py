"""A rule of the policy, edited in place."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QCheckBox
from shiboken6 import isValid

from misslens.analysis.choices.condition_examples import example_condition
from misslens.analysis.choices.condition_help import ConditionScope, scope_of_rule
from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.core.errors import InputError, Question
from misslens.gui.pages.fix.policy_line import PolicyLine
from misslens.gui.state import policy
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.condition_field import ConditionField
from misslens.gui.widgets.controls import Picker, row, with_accessible_name
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.parts_table import RULE_TITLES
from misslens.settings.policy_parts import FlagRule, RuleKind

_FIELD_PADDING = 18
_PASSING_REASONS = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


def example_rule(loaded: LoadedData) -> str:
    """Of this data's columns, or empty."""
    reader = loaded.policy_readers.main
    names = (name for name in columns_without_role(loaded) if reader.why_not_for_rules(name) is None)
    return example_condition(loaded, names)


class RuleField(ConditionField):
    """It refuses what a rule may not read. It counts its rows only while it is edited, since a policy has many."""

    def __init__(self, workspace: Workspace, action: Callable[[str], None]) -> None:
        super().__init__(workspace, "Condition of the rule", action)
        self.is_refused = False

    def _scope(self) -> ConditionScope | None:
        loaded = self._workspace.loaded
        return None if loaded is None else scope_of_rule(loaded)

    def check(self) -> None:
        loaded = self._workspace.loaded
        if self.is_refused and self.mistake and loaded is not None and loaded.dataset.hides_cases:
            # Only the engine could find this mistake again. Typing clears it.
            return
        if self.hasFocus() or self.is_refused:
            super().check()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.check()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if not self.completion_list.isVisible():
            self.show_count("")
        if event.reason() not in _PASSING_REASONS:
            # A condition that is too long to show reads best from its start.
            self.setCursorPosition(0)


class RuleLine(PolicyLine):
    """A rule with its switch and its kind. Until a new one has a condition that can be used, it is a draft."""

    discarded = Signal()
    """A draft is no longer wanted."""

    def __init__(self, workspace: Workspace, kind: RuleKind) -> None:
        super().__init__()
        self._workspace = workspace
        self.rule: FlagRule | None = None
        """None for a draft."""
        self.awaited: FlagRule | None = None
        """What it was last asked to become, so that this line shows it once it is in the settings."""
        self.switch = with_accessible_name(QCheckBox(), "The rule is on")
        self.switch.setToolTip("Switch the rule on or off")
        self.switch.setChecked(True)
        self.switch.setEnabled(False)
        self.switch.clicked.connect(self._switch)
        self.kind = Picker("Kind of rule", self._pick_kind, flat=True)
        self.kind.offer(RULE_TITLES, kind)
        self.kind.setToolTip("Whatever the score. Never flag wins over also flag.")
        self.field = RuleField(workspace, self._enter)
        self.field.returnPressed.connect(self._offer_again)
        if workspace.loaded is not None:
            self.field.setPlaceholderText(example_rule(workspace.loaded) or "Type a condition")
        self.lay_out(row(self.switch, (self.kind, 1), spacing=0), row(self.field))
        self.tab_stops[:0] = [self.switch, self.kind, self.field]

    @property
    def part(self) -> FlagRule | None:
        return self.rule

    def needed_width(self) -> int:
        condition = "" if self.rule is None else self.rule.condition
        return self.field.fontMetrics().horizontalAdvance(condition) + _FIELD_PADDING

    def show_rule(self, rule: FlagRule, *, is_on: bool) -> None:
        """What was typed stays until the rule's condition changes."""
        earlier = self.rule
        self.rule = rule
        if earlier is None or earlier.condition != rule.condition:
            self.field.is_refused = False
            self.field.show_text(rule.condition)
            self.wrap_if_needed()
        self.switch.setEnabled(True)
        if not self._workspace.changes.pending or rule != earlier:
            self.switch.setChecked(is_on)
            self.kind.offer(RULE_TITLES, rule.kind)

    def remove(self) -> None:
        # Losing the focus must not enter what was half typed.
        self.field.setModified(False)
        if self.rule is None:
            self.discarded.emit()
        else:
            policy.remove_rules(self._workspace, [self.awaited or self.rule])

    def give_up_typing(self) -> None:
        if self.rule is None:
            self.remove()
            return
        self.field.is_refused = False
        self.field.setText(self.rule.condition)

    def _offer_again(self) -> None:
        """Enter tries a condition again that was refused or cancelled."""
        rule = self._latest_rule()
        if rule is None or rule.condition != self.field.text().strip():
            self.field.setModified(True)

    def _enter(self, condition: str) -> None:
        if not condition:
            if self.rule is not None:
                self.give_up_typing()
            return
        self.field.is_refused = False
        earlier = self._latest_rule()
        self.awaited = FlagRule(self.kind.key, condition)
        if earlier is None:
            policy.put_rule(self._workspace, self.awaited, reply=self._show_outcome)
        else:
            policy.edit_rule(self._workspace, earlier, self.awaited, self._show_outcome)

    def _pick_kind(self, kind: RuleKind) -> None:
        earlier = self._latest_rule()
        if earlier is None:
            self.field.setFocus()
            return
        self.awaited = earlier._replace(kind=kind)
        policy.edit_rule(self._workspace, earlier, self.awaited, self._show_outcome)

    def _switch(self, is_on: bool) -> None:
        rule = self._latest_rule()
        if rule is not None:
            policy.switch_rule(self._workspace, rule, on=is_on, reply=self._show_outcome)

    def _latest_rule(self) -> FlagRule | None:
        """A change may follow another that has not yet taken effect."""
        return self.awaited or self.rule

    def _show_outcome(self, error: InputError | None) -> None:
        if not isValid(self):
            return
        self.awaited = None
        if error is None:
            return
        if isinstance(error, Question):
            # The field finds the mistake's place itself.
            self.field.is_refused = True
            self.field.show_mistake(self.field.mistake or error)
            self.field.check()
        else:
            self._workspace.refused.emit(error)
        self._workspace.changed.emit()
