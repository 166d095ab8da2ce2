"""The card that suggests rules."""

from collections.abc import Mapping
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.evaluation.backtest.suggesting.results import RuleSuggestions, SuggestedRule
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.fix.effect_figures import FIGURE_GAP, EffectFigures, open_changed_cases
from misslens.gui.pages.view import View
from misslens.gui.state.policy import put_rule
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import box, clear_layout, column, label, row, tooltip_text
from misslens.gui.widgets.fonts import code_font, with_tabular_figures
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.parts_table import FIGURE_TITLES, RULE_TITLES, change_texts, figures_to_show
from misslens.reports.content.policy.suggested_rules import (
    against_threshold,
    cases_word,
    judged_sentence,
    nothing_suggested,
    protected_remark,
    threshold_advice,
)
from misslens.reports.content.words.wording import join_sentences

_TITLE = "Suggested rules"
_SMALL = 0.92
_GAP = 8
_ADD = "Add"
_NARROWEST_CONDITION = 24
"""In characters."""


class _SuggestionLine(QWidget):
    """One rule with its figures in all the cases, and under it what it did in the half that judged it."""

    def __init__(self, workspace: Workspace, suggestion: SuggestedRule, evidence: str) -> None:
        super().__init__()
        rule = suggestion.rule
        self.kind = label(RULE_TITLES[rule.kind], "muted")
        self.kind.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, RULE_TITLES.values())) + 2)
        self.condition = label(rule.condition, wrap=True)
        self.condition.setFont(code_font())
        self.condition.setToolTip(tooltip_text(rule.condition))
        self.condition.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.figures = EffectFigures(lambda figure: open_changed_cases(workspace, rule, figure, self))
        self.add = link(_ADD, partial(put_rule, workspace, rule), "Add this rule to the policy")
        self.add.setAccessibleName(f"{_ADD}: {self.kind.text()} {rule.condition}")
        self.evidence = label(evidence, "muted", wrap=True, scale=_SMALL)
        self.evidence.setToolTip(tooltip_text(against_threshold(suggestion)))
        words = row(self.kind, (self.condition, 1), spacing=_GAP)
        effect = row(None, self.figures, self.add, spacing=FIGURE_GAP)
        self._first_line = row((words, 1), effect, spacing=_GAP)
        self.setLayout(column(self._first_line, self.evidence, spacing=1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where the figures would squeeze the condition into a column of words, they go under it."""
        needed = self.condition.fontMetrics().horizontalAdvance("0") * _NARROWEST_CONDITION
        taken = sum(widget.sizeHint().width() + FIGURE_GAP for widget in (self.figures, self.add))
        fits = needed <= self.width() - self.kind.width() - _GAP - taken
        directions = QBoxLayout.Direction
        self._first_line.setDirection(directions.LeftToRight if fits else directions.TopToBottom)
        self._first_line.setSpacing(_GAP if fits else 1)


class SuggestionsCard(View):
    """While it is in sight, it has rules searched for whenever the policy has come to rest."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._suggestions = workspace.suggestions
        self._has_columns: WeakKeyDictionary[LoadedData, bool] = WeakKeyDictionary()
        self._drawn: object = None
        self._listed: object = None
        self.lines: list[_SuggestionLine] = []

        self.stop = link("Stop", self._suggestions.stop, "Stop the search")
        self.again = link("Search again", self._suggestions.try_again)
        self.card = Card(_TITLE, self.stop, self.again)
        self._list_layout = column(spacing=_GAP)
        self._list = box(self._list_layout)
        self.message = label(tone="muted", wrap=True)
        self.move_link = link("Move it there", self._move_threshold)
        self._foot = box(row((self.message, 1), self.move_link))
        self.card.body.addWidget(self._list)
        self.card.body.addWidget(self._foot)
        self.setLayout(column(self.card))

        workspace.settled.connect(self._request)
        self._suggestions.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._request()

    def _request(self) -> None:
        if self.isVisible():
            self._suggestions.request()

    def _has_content(self, evaluation: Evaluation) -> bool:
        loaded = self.workspace.loaded
        if loaded is None or not self._suggestions.is_possible(evaluation):
            return False
        if loaded not in self._has_columns:
            self._has_columns[loaded] = any(columns_without_role(loaded))
        return self._has_columns[loaded]

    def redraw(self, evaluation: Evaluation) -> None:
        has_content = self._has_content(evaluation)
        if has_content == self.isHidden():
            self.setVisible(has_content)
        if not has_content or not isinstance(evaluation, ScoredEvaluation):
            return
        state = self._suggestions
        search = state.search
        is_locked = self.workspace.locked
        drawn = (search, state.is_current, state.problem, is_locked, evaluation.settings.cost_unit)
        if drawn == self._drawn:
            return
        self._drawn = drawn

        is_searching = not state.is_current and not state.problem
        self.card.set_title("Searching again…" if is_searching and search else _TITLE)
        self.stop.setVisible(is_searching)
        self.again.setVisible(bool(state.problem))
        self._list.setEnabled(not is_searching)
        self._foot.setEnabled(not is_searching)
        self._list_rules(search, evaluation)
        for line in self.lines:
            line.add.setEnabled(not is_locked)
        if search is None:
            self._say(state.problem or "Searching…", offers_move=False)
        elif not is_searching:
            advice = threshold_advice(search, evaluation)
            verdict = "" if search.rules else nothing_suggested(search, evaluation.settings)
            message = join_sentences(verdict, protected_remark(search), advice)
            self._say(message, offers_move=bool(advice) and not is_locked)

    def _say(self, message: str, *, offers_move: bool) -> None:
        self.message.setText(message)
        self.move_link.setVisible(offers_move)
        self._foot.setVisible(bool(message))

    def _move_threshold(self) -> None:
        search = self._suggestions.search
        if search is not None and search.threshold_move is not None:
            self.workspace.change({"threshold": search.threshold_move.threshold})

    def _list_rules(self, search: RuleSuggestions | None, evaluation: ScoredEvaluation) -> None:
        self._list.setVisible(search is not None and bool(search.rules))
        listed = (search, evaluation.settings.cost_unit)
        if listed == self._listed:
            return
        self._listed = listed
        clear_layout(self._list_layout)
        self.lines = []
        if search is None or not search.rules:
            return
        settings = evaluation.settings
        figures = figures_to_show(settings)
        all_texts = change_texts([suggestion.overall for suggestion in search.rules])
        widths = dict.fromkeys(FIGURE_TITLES, 0) | {figure: self._width_of(figure, all_texts) for figure in figures}
        for suggestion, texts in zip(search.rules, all_texts, strict=True):
            evidence = judged_sentence(suggestion, search, settings)
            if not settings.costs_are_stated:
                evidence = join_sentences(evidence, against_threshold(suggestion))
            line = _SuggestionLine(self.workspace, suggestion, evidence)
            line.figures.set_widths(widths)
            line.figures.show_texts({figure: texts[figure] for figure in figures})
            self.lines.append(line)
        self._list_layout.addWidget(self._build_headings(f"Each alone, in all the {cases_word(settings)}", widths))
        for line in self.lines:
            self._list_layout.addWidget(line)

    def _width_of(self, figure: str, all_texts: list[dict[str, str]]) -> int:
        metrics = QFontMetrics(with_tabular_figures(self.font()))
        texts = [FIGURE_TITLES[figure], *(texts[figure] for texts in all_texts)]
        return max(map(metrics.horizontalAdvance, texts)) + 4

    def _build_headings(self, scope: str, widths: Mapping[str, int]) -> QWidget:
        headings = row(label(scope, "muted"), None, spacing=FIGURE_GAP)
        for figure, width in widths.items():
            heading = label(FIGURE_TITLES[figure], "muted")
            heading.setAlignment(Qt.AlignmentFlag.AlignRight)
            heading.setFixedWidth(width)
            headings.addWidget(heading)
        headings.setContentsMargins(0, 0, self.lines[0].add.sizeHint().width() + FIGURE_GAP, 0)
        return box(headings)
