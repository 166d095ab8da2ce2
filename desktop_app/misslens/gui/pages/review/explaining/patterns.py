"""The card that says what the misses share, or what the false alarms share."""

import re
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation, can_have_rules
from misslens.evaluation.slices.weak_slice_results import WeakSlice
from misslens.gui.dialogs.search_columns import DEFAULT_COLUMNS, SearchColumnsDialog
from misslens.gui.pages.review.explaining.trying_rules import RULE_HINTS, TRY_AS_A_RULE, try_condition
from misslens.gui.pages.view import View
from misslens.gui.state.causes import make_cause_from
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card, divider
from misslens.gui.widgets.controls import box, clear_layout, column, label, scaled_font, scrolling, tooltip_text
from misslens.gui.widgets.flow import Flow
from misslens.gui.widgets.fonts import code_font
from misslens.reading.loading import LoadedData
from misslens.reports.content.errors.patterns import PATTERN_TITLES, figures_with_cost, left_out_in_brief, nothing_found
from misslens.review.selection import Selection

_SMALL = 0.92
_LONGEST_LINE = 22
"""In characters of a condition, when the card is at its narrowest."""
_LONGEST_COMPARISON = 120
_BEFORE_A_BREAK = re.compile(rf"[^\s_=]{{1,{_LONGEST_LINE - 1}}}[_=]?")


class _Finding(QWidget):
    """One pattern: its condition, its figures, and what can be done with it."""

    def __init__(self, workspace: Workspace, finding: WeakSlice) -> None:
        super().__init__()
        condition = finding.condition
        self.condition = label(" and ".join(map(_kept_on_one_line, finding.where)), wrap=True)
        self.condition.setFont(code_font())
        self.condition.setToolTip(tooltip_text(condition))
        self.figures = label(figures_with_cost(finding, workspace.settings), "muted", wrap=True)

        selection = Selection(finding.cell, where=(condition,))
        self.show_cases = link("Show", partial(workspace.cases_wanted.emit, selection, None), "List these cases")
        self.make_cause = link(
            "Make it a cause",
            partial(make_cause_from, workspace, condition, finding.cell),
            "Give these cases a cause that keeps this condition",
        )
        self.make_slice = link(
            "Make it a slice", partial(workspace.slice_wanted.emit, condition), "Break the result down by it"
        )
        links = [self.show_cases, self.make_cause, self.make_slice]
        if can_have_rules(workspace.evaluation):
            try_rule = partial(try_condition, workspace, condition, finding.cell)
            self.try_rule = link(TRY_AS_A_RULE, try_rule, RULE_HINTS[finding.cell])
            links.append(self.try_rule)
        for action in links:
            action.setFont(scaled_font(action.font(), _SMALL))
        self.setLayout(column(self.condition, self.figures, Flow(links), spacing=3))


def _kept_on_one_line(comparison: str) -> str:
    """So that a condition wraps at its "and". A comparison too long for that may wrap within a word."""
    if len(comparison) <= _LONGEST_LINE:
        return "\N{NO-BREAK SPACE}".join(comparison.split())
    shown = shortened_in_middle(" ".join(comparison.split()), _LONGEST_COMPARISON)
    return _BEFORE_A_BREAK.sub("\\g<0>\N{ZERO WIDTH SPACE}", shown)


class PatternsCard(View):
    """The findings for one kind of error. While it is in sight, it has them searched for."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._patterns = workspace.patterns
        self._cell = "fn"
        self._drawn: object = None
        self._listed: object = None
        self._has_columns: WeakKeyDictionary[LoadedData, bool] = WeakKeyDictionary()
        self.findings: list[_Finding] = []

        self.message = label(tone="muted", wrap=True)
        self._stop = link("Stop", self._patterns.stop, "Stop the search")
        self._again = link("Search again", self._patterns.try_again)
        self._defaults = link("Use the default columns", partial(workspace.change, DEFAULT_COLUMNS))
        self._list_layout = column()
        self._list = box(self._list_layout)
        self.foot = label(tone="muted", wrap=True, scale=_SMALL)
        self._choose = link("Choose columns…", self._choose_columns)
        self._foot = box(column(divider(), self.foot, self._choose, spacing=4))

        content = box(column(self.message, self._again, self._defaults, self._list, None, self._foot))
        self.card = Card(PATTERN_TITLES[self._cell], self._stop)
        self.card.body.addWidget(scrolling(content), 1)
        self.setLayout(column(self.card))

        # The page starts listing its queue only after this card is shown, and the queue must go first.
        self._request_soon = QTimer(self, singleShot=True, interval=0)
        self._request_soon.timeout.connect(self._request)
        workspace.settled.connect(self._request)
        self._patterns.changed.connect(self.refresh)

    @property
    def has_content(self) -> bool:
        """False without scores, and for a file with no column that could describe a case."""
        loaded = self.workspace.loaded
        if loaded is None or not isinstance(self.workspace.evaluation, ScoredEvaluation):
            return False
        if loaded not in self._has_columns:
            self._has_columns[loaded] = any(columns_without_role(loaded))
        return self._has_columns[loaded]

    def show_side(self, cell: str) -> None:
        """`cell` is "fn" or "fp"."""
        self._cell = cell
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._request_soon.start()

    def _request(self) -> None:
        if self.isVisible() and self.has_content:
            self._patterns.request()

    def redraw(self, evaluation: Evaluation) -> None:
        patterns = self._patterns
        settings = evaluation.settings
        is_possible = patterns.is_possible(evaluation)
        search = patterns.search if is_possible else None
        state = (self._cell, search, patterns.is_current, patterns.problem, is_possible, settings.cost_unit)
        if state == self._drawn:
            return
        self._drawn = state

        is_searching = is_possible and not patterns.is_current and not patterns.problem
        findings = () if search is None else search.findings_of(self._cell)
        self.card.set_title("Searching again…" if is_searching and findings else PATTERN_TITLES[self._cell])
        self.message.setText(self._message(evaluation, is_searching=is_searching))
        self.message.setVisible(not findings)
        self._stop.setVisible(is_searching)
        self._again.setVisible(bool(patterns.problem))
        has_own_columns = any(getattr(settings, name) for name in DEFAULT_COLUMNS)
        self._defaults.setVisible(bool(patterns.problem) and has_own_columns)
        self._list.setEnabled(not is_searching)
        self._foot.setEnabled(not is_searching)
        self._foot.setVisible(search is not None)
        self._list_findings(findings)
        if search is not None and not is_searching:
            self.foot.setText(left_out_in_brief(search, settings))

    def _message(self, evaluation: Evaluation, *, is_searching: bool) -> str:
        if is_searching:
            return "Searching…"
        if not isinstance(evaluation, ScoredEvaluation):
            return ""
        search = self._patterns.search
        return self._patterns.problem if search is None else nothing_found(search, self._cell)

    def _list_findings(self, findings: tuple[WeakSlice, ...]) -> None:
        listed = (findings, self.workspace.settings.cost_unit)
        if listed == self._listed:
            return
        self._listed = listed
        clear_layout(self._list_layout)
        self.findings = [_Finding(self.workspace, finding) for finding in findings]
        for position, finding in enumerate(self.findings):
            if position:
                self._list_layout.addWidget(divider())
            self._list_layout.addWidget(finding)

    def _choose_columns(self) -> None:
        if self._patterns.search is not None:
            SearchColumnsDialog(self, self.workspace, self._patterns.search).open()
