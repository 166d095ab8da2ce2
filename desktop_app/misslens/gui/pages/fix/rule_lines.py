"""The lines of the policy's rules, kept in step with the settings."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from misslens.gui.pages.fix.rule_line import RuleLine
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column
from misslens.settings.policy_parts import FlagRule, RuleKind, all_rules
from misslens.settings.settings import Settings

LINE_SPACING = 4


class RuleLines(QWidget):
    """A line for each rule, and then the drafts. A rule keeps its line through an edit, and so the focus stays."""

    made = Signal(object)
    """Carries a new RuleLine."""
    draft_discarded = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.lines: list[RuleLine] = []
        self._layout = column(spacing=LINE_SPACING)
        self.setLayout(self._layout)
        self.hide()

    def start_draft(self) -> RuleLine:
        """An empty draft that is there already serves again."""
        for line in self.lines:
            if line.rule is None and not line.field.text():
                return line
        line = self._make_line(RuleKind.ALSO_FLAG)
        self._arrange([*self.lines, line])
        return line

    def draw(self, settings: Settings) -> None:
        rules = list(dict.fromkeys(all_rules(settings)))
        lines = [self._line_for(rule) for rule in rules]
        for rule, line in zip(rules, lines, strict=True):
            line.show_rule(rule, is_on=rule.condition not in settings.rule_off)
        drafts = [line for line in self.lines if line.rule is None]
        self._arrange([*lines, *drafts])

    def _line_for(self, rule: FlagRule) -> RuleLine:
        awaiting = [line for line in self.lines if line.awaited == rule]
        showing = [line for line in self.lines if line.rule == rule]
        return next(iter(awaiting + showing), None) or self._make_line(rule.kind)

    def _make_line(self, kind: RuleKind) -> RuleLine:
        line = RuleLine(self._workspace, kind)
        line.discarded.connect(partial(self._discard, line))
        self.made.emit(line)
        return line

    def _discard(self, draft: RuleLine) -> None:
        self._arrange([line for line in self.lines if line is not draft])
        self.draft_discarded.emit()

    def _arrange(self, lines: list[RuleLine]) -> None:
        lines = list(dict.fromkeys(lines))
        if lines == self.lines:
            return
        gone = [line for line in self.lines if line not in lines]
        self.lines = lines
        for line in gone:
            line.field.setModified(False)
            self._layout.removeWidget(line)
            line.hide()
            line.deleteLater()
        for position, line in enumerate(lines):
            self._layout.insertWidget(position, line)
            line.show()
        self.setVisible(bool(lines))
