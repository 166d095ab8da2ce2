"""The card that lists the policy part by part, with what each part changes."""

import weakref
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QWidget

from misslens.analysis.backtest.policy_effects import measure_listed_parts
from misslens.evaluation.backtest.part_effects import PartEffect
from misslens.evaluation.backtest.parts import Part, parts_in_force
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.fields import name_controls
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.fix.effect_figures import FIGURE_GAP, open_changed_cases
from misslens.gui.pages.fix.policy_line import LINE_GAP, REMOVE_WIDTH, PolicyLine, SteadyText, title_width
from misslens.gui.pages.fix.rule_line import example_rule
from misslens.gui.pages.fix.rule_lines import LINE_SPACING, RuleLines
from misslens.gui.pages.fix.setting_line import SETTING_NAMES, SeriesLine, SettingLine
from misslens.gui.pages.short_table import ALL_SPARE_ROOM
from misslens.gui.pages.view import View
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.policy import POLICY_IS_LOCKED
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import box, button, column, label, row
from misslens.gui.widgets.flow import Flow
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.parts_table import FIGURE_TITLES, PART_TITLES, change_texts, threshold_description
from misslens.reports.content.words.cost_wording import COST_INVITATION
from misslens.reports.content.words.wording import PENDING
from misslens.settings.every_row import NEED_EVERY_ROW
from misslens.settings.policy_parts import all_rules

_BUTTON_TITLES = {
    ("auto_threshold", "cost_review"): "Act without review {past}…",
    ("auto_threshold",): "Act without review {past}…",
    ("cost_review",): "Price of a review",
    ("review_capacity",): "Review capacity",
    ("hold", "cooldown"): "Hold or cool-down",
    ("hold",): "Hold",
    ("cooldown",): "Cool-down",
}
"""By the settings whose lines the button brings."""
_OFFERED_TOGETHER = (("auto_threshold", "cost_review"), ("review_capacity",), ("hold", "cooldown"))
_LEAST_THRESHOLD_TEXT = "score ≥ 0.0000"
_LEAST_COST_TEXT = "+0,000.00"


class PolicyCard(View):
    """The threshold, a line for each other part, and the buttons that add parts."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tools = row()
        """The controls at the right of the title."""
        self._effects: KeptResult[dict[Part, PartEffect]] = KeptResult(
            workspace.jobs, Lane.PART_EFFECTS, "Measuring each part of the policy", self.refresh
        )
        self._offered: object = None
        self._tab_order_of: list[QWidget] = []
        self._figure_metrics = QFontMetrics(with_tabular_figures(self.font()))
        least_texts = FIGURE_TITLES | {"cost": _LEAST_COST_TEXT}
        self._widths = {figure: self._width_of(text) for figure, text in least_texts.items()}

        self.rules = RuleLines(workspace)
        self.rules.made.connect(self._adopt)
        self.rules.draft_discarded.connect(self._return_to_buttons)
        self.settings = {name: SettingLine(workspace, name) for name in SETTING_NAMES}
        self.series = SeriesLine(workspace)
        for line in self.settings.values():
            self._adopt(line)
            line.changed.connect(self.refresh)
            self.series.picked.connect(line.try_again)
        self.invitation = label(tone="muted", wrap=True)
        self.buttons = Flow()
        self.remark = label(tone="muted", wrap=True)
        self.problem = label(tone="warning", wrap=True)

        card = Card("The policy", box(self.tools))
        lines = (self._build_first_line(), self.rules, *self.settings.values(), self.series)
        card.body.addLayout(column(*lines, spacing=LINE_SPACING))
        # What comes and goes stands last, so that it moves no button.
        for widget in (self.invitation, self.buttons, self.problem, self.remark):
            card.body.addWidget(widget)
        card.body.addStretch(1)
        self.setLayout(column(card))

    def _build_first_line(self) -> QWidget:
        """The threshold has no figures, so its line heads their columns."""
        title = label(PART_TITLES["threshold"], "muted")
        # In a narrow window the title gives its spare room to the threshold.
        title.setMaximumWidth(title_width(self))
        self.threshold = SteadyText()
        self.threshold.setMinimumWidth(self._width_of(_LEAST_THRESHOLD_TEXT))
        self._titles = {figure: label(text, "muted") for figure, text in FIGURE_TITLES.items()}
        for figure, heading in self._titles.items():
            heading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            heading.setFixedWidth(self._widths[figure])
        self.costs_link = link(
            "Set costs…", partial(self.workspace.dialog_wanted.emit, DialogId.COSTS), COST_INVITATION
        )
        self.costs_link.setFixedWidth(self._widths["cost"])
        headings = row(*self._titles.values(), self.costs_link, spacing=FIGURE_GAP)
        headings.setContentsMargins(0, 0, REMOVE_WIDTH + LINE_GAP, 0)
        self._headings = box(headings)
        return box(row((title, ALL_SPARE_ROOM), (self.threshold, 1), self._headings, spacing=LINE_GAP))

    def _adopt(self, line: PolicyLine) -> None:
        line.set_widths(self._widths)
        line.figure_clicked.connect(self._open_cases)

    def _open_cases(self, part: Part, figure: str) -> None:
        open_changed_cases(self.workspace, part, figure, self)

    @property
    def lines(self) -> list[PolicyLine]:
        """Those that show."""
        return [*self.rules.lines, *(line for line in self.settings.values() if not line.isHidden())]

    def redraw(self, evaluation: Evaluation) -> None:
        loaded = self.workspace.loaded
        if loaded is None or not isinstance(evaluation, ScoredEvaluation):
            return
        settings = evaluation.settings
        is_locked = self.workspace.locked
        self.threshold.show_text(threshold_description(evaluation))
        self.rules.draw(settings)
        for setting_line in self.settings.values():
            setting_line.draw(evaluation)
        shown_settings = [name for name, line in self.settings.items() if not line.isHidden()]
        self.series.draw(loaded, settings, shown_settings)
        self.series.setEnabled(not is_locked)
        for line in self.lines:
            line.set_locked(is_locked)
        self._draw_figures(loaded, evaluation)
        self._offer_parts(shown_settings, is_lower=evaluation.split.direction.lower)
        self.buttons.setVisible(not is_locked)
        self._draw_remarks(loaded, is_locked=is_locked)
        self._set_tab_order()

    # The figures

    def _draw_figures(self, loaded: LoadedData, evaluation: ScoredEvaluation) -> None:
        settings = evaluation.settings
        in_force = parts_in_force(evaluation.split.parts)
        listed = {*all_rules(settings), *in_force}
        self._headings.setVisible(bool(listed))
        self._titles["cost"].setVisible(settings.costs_are_stated)
        self.costs_link.setVisible(not settings.costs_are_stated)
        effects: Mapping[Part, PartEffect] | None = {}
        if listed:
            # A hidden card must not keep the arrays of an earlier policy alive.
            key = (weakref.ref(evaluation.split), listed, settings.cost_review is None)
            effects = self._effects.get(key, partial(measure_listed_parts, loaded))
        else:
            self._effects.clear()

        measured = effects or {}
        changes = [effect.change(evaluation.validation, settings.unit) for effect in measured.values()]
        texts_by_part: dict[Part | None, dict[str, str]] = dict(zip(measured, change_texts(changes), strict=True))
        for line in self.lines:
            part = line.part
            texts = {}
            if part in texts_by_part:
                texts = texts_by_part[part]
            elif part in listed and effects is None and not self._effects.failure:
                texts = dict.fromkeys(FIGURE_TITLES, PENDING)
            if not settings.costs_are_stated:
                texts = texts | {"cost": ""}
            self._make_room_for(texts)
            line.figures.show_texts(texts, is_in_force=part in in_force)

    def _width_of(self, text: str) -> int:
        return self._figure_metrics.horizontalAdvance(text) + 4

    def _make_room_for(self, texts: Mapping[str, str]) -> None:
        """A column never narrows again, so that it stands still during a drag."""
        for figure, text in texts.items():
            if self._width_of(text) > self._widths[figure]:
                self._widths[figure] = self._width_of(text)
                self._titles[figure].setFixedWidth(self._widths[figure])
                self.costs_link.setFixedWidth(self._widths["cost"])
                for line in (*self.rules.lines, *self.settings.values()):
                    line.set_widths(self._widths)

    # Adding parts

    def _offer_parts(self, shown_settings: list[str], *, is_lower: bool) -> None:
        left_out = list(shown_settings)
        if self.workspace.evaluation.hides_cases:
            left_out += NEED_EVERY_ROW
        missing = [tuple(name for name in names if name not in left_out) for names in _OFFERED_TOGETHER]
        if (missing, is_lower) == self._offered:
            return
        self._offered = (missing, is_lower)
        buttons = [button("+ Rule", self._start_rule, "Flag, or never flag, the cases that meet a condition")]
        for names in filter(None, missing):
            title = _BUTTON_TITLES[names].format(past="below" if is_lower else "above")
            hint = " ".join(self.settings[name].meaning for name in names)
            buttons.append(button(f"+ {title}", partial(self._start_settings, names), hint))
        self.buttons.show_widgets(buttons)

    def _start_rule(self) -> None:
        draft = self.rules.start_draft()
        self.refresh()
        draft.field.setFocus()

    def _start_settings(self, names: tuple[str, ...]) -> None:
        for name in names:
            self.settings[name].is_draft = True
        self.refresh()
        self.settings[names[0]].entry.setFocus()

    def _return_to_buttons(self) -> None:
        self.refresh()
        self.buttons.widgets[0].setFocus()

    def _draw_remarks(self, loaded: LoadedData, *, is_locked: bool) -> None:
        problems = [name_controls(str(line.problem)) for line in self.settings.values() if line.problem]
        self.problem.setText(next(iter(problems), self._effects.failure))
        drafts = [line for line in self.settings.values() if line.is_draft]
        meanings = "\n".join(line.meaning for line in drafts)
        self.remark.setText(POLICY_IS_LOCKED if is_locked else meanings or self._how_to_read_figures())
        for remark in (self.problem, self.remark):
            remark.setVisible(bool(remark.text()))
        is_bare = not self.lines and not is_locked
        if is_bare and (self.invitation.isHidden() or not self.invitation.text()):
            self.invitation.setText(_invitation(loaded))
        self.invitation.setVisible(is_bare)

    def _how_to_read_figures(self) -> str:
        """Said only once the figures can surprise."""
        if self.rules.lines and self.workspace.settings.review_capacity is not None:
            return "A rule's alerts are reviewed first and push others out, so it can lose catches."
        if len(self.rules.lines) > 1:
            return "Each line shows what it adds to all the others, so the lines need not add up."
        return ""

    def _set_tab_order(self) -> None:
        """Qt's own order is that in which the lines were made."""
        order_of = [*self.lines, self.buttons.widgets[0]]
        if order_of == self._tab_order_of:
            return
        self._tab_order_of = order_of
        stops: list[QWidget] = [self.costs_link]
        for line in self.lines:
            stops += line.tab_stops
        stops += [self.series.entity, self.series.time, *self.buttons.widgets]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)


def _invitation(loaded: LoadedData) -> str:
    example = example_rule(loaded)
    rule = f"Add a rule, such as {example}," if example else "Add a part"
    return f"Try a fix before you ship it. {rule} and see at once what it catches, lets through and costs."
