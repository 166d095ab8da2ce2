"""The card of pages: how many there are, what the cool-down mutes, and what other alert rules would give."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from misslens.core.errors import Question
from misslens.core.text import shortened_in_middle
from misslens.evaluation.backtest.early_alarms import EarlyCases, find_early_cases
from misslens.evaluation.backtest.pages import IncidentPages
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.incidents.cases import IncidentCases
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.breakdown.report_link import ReportLink
from misslens.gui.pages.fix.alert_rule_trials import AlertRuleTrials
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.pages.view import View
from misslens.gui.state.incident_cases import review_incident
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.policy import POLICY_IS_LOCKED
from misslens.gui.state.threshold import change_at_same_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import box, clear_layout, column, elided_label, menu_text, row
from misslens.gui.widgets.question import QuestionBox
from misslens.reports.content.incidents.false_alarms import early_alarms_sentence
from misslens.reports.content.policy import paging
from misslens.reports.content.policy.words import duration_as_typed
from misslens.review.selection import Selection

_ROWS_OF_PAIRS = 9
_NAME_CHARACTERS = 72
"""For the names of all the muted and delayed incidents on their line."""
_MOST_NAMED = 2
_EVERY_ALERT_PAGES = "Without a cool-down every alert is a page. Click a row to put it in force."


class _PairsTable(ShortTable):
    """A click on a row activates it, as Enter does."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        place = self.rowAt(event.position().toPoint().y())
        if place >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.row_activated.emit(self.table_spec.index(place))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_over_row = self.rowAt(event.position().toPoint().y()) >= 0
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_over_row else Qt.CursorShape.ArrowCursor)


class PagesCard(View):
    """It shows with incidents, or with alert rules."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._trials = AlertRuleTrials(workspace, self._show_and_go_on)
        self._early: KeptResult[EarlyCases | None] = KeptResult(workspace.jobs, Lane.EARLY_ALARMS, "", self.refresh)
        self._pairs: list[tuple[int, int]] = []
        self._in_force: tuple[int, int] | None = None
        self._named: tuple[IncidentCases, list[int], int] | None = None
        workspace.opened.connect(self._forget)
        workspace.settled.connect(self._start_trials)

        self.timeline_link = link("Timeline", partial(workspace.page_wanted.emit, PageId.INCIDENTS))
        self.report_link = ReportLink(
            add=partial(workspace.change, {"try_alert_rules": True}),
            leave_out=partial(workspace.change, {"try_alert_rules": False}),
        )
        self.warm_up_link = link(
            "Warm-up…",
            partial(workspace.dialog_wanted.emit, DialogId.ROWS_AND_TIME),
            "Leave out the first rows of each entity, while the detector is still learning",
        )
        self.card = Card("Pages", self.report_link, self.warm_up_link, self.timeline_link)
        self.remark = elided_label(tone="muted")
        self.lost_links: list[QWidget] = []
        self._lost_row = row(spacing=12)
        self._lost_line = box(row(self._lost_row, None))
        self._lost_line.hide()
        self.table = _PairsTable("Holds and cool-downs", always_shows=_ROWS_OF_PAIRS)
        self.table.tighten_rows()
        self.table.placeholder = "Trying holds and cool-downs…"
        self.table.tips = self._explain_row
        self.table.row_activated.connect(self._put_in_force)
        self.table.cell_opened.connect(lambda _, queue: workspace.cases_wanted.emit(Selection(queue), None))
        self.question = QuestionBox()
        self.question.answered.connect(workspace.change)
        self.card.body.addLayout(column(self.remark, self._lost_line, self.table, self.question, spacing=4))
        self.setLayout(column(self.card))

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, ScoredEvaluation) or not _has_something_to_say(evaluation):
            self._forget()
            self.hide()
            return
        split = evaluation.split
        self._draw_pages(evaluation)
        has_times = split.dataset.times is not None
        self.timeline_link.setVisible(has_times and split.incidents is not None)
        self.warm_up_link.setVisible(has_times)
        self.report_link.setVisible(has_times and not split.parts.has_alert_rules)
        self.report_link.show_state(evaluation.settings.try_alert_rules)
        if has_times:
            self._draw_table(evaluation)
        else:
            self.table.hide()
            self.question.hide()
        self.show()

    def _draw_pages(self, evaluation: ScoredEvaluation) -> None:
        split = evaluation.split
        pages = evaluation.pages
        is_being_counted = pages is None and bool(evaluation.points_lacking_pages)
        if pages is not None:
            self.card.set_title(paging.pages_phrase(pages))
        else:
            self.card.set_title("Counting the pages…" if is_being_counted else "Pages")

        incidents = pages.incidents if pages is not None and split.parts.cooldown else None
        if split.dataset.times is None:
            self.remark.setText("Every alert is a page. A hold or a cool-down needs a time column.")
        elif incidents is not None:
            self.remark.setText(paging.cooldown_losses(incidents))
        elif split.parts.cooldown:
            self.remark.setText("Click a row to put it in force.")
        else:
            self.remark.setText(self._early_alarms(evaluation) or _EVERY_ALERT_PAGES)
        self._draw_lost(incidents)

    def _early_alarms(self, evaluation: ScoredEvaluation) -> str:
        detection = evaluation.validation.detection
        if detection is None:
            return ""
        early = self._early.get(evaluation.split, partial(find_early_cases, evaluation.split))
        return early_alarms_sentence(early, detection)

    def _draw_lost(self, pages: IncidentPages | None) -> None:
        """A link to each of the first incidents that are muted, late or delayed, and one to the list of them all."""
        named = None
        if pages is not None:
            numbers = np.append(pages.lost_numbers, pages.incidents.numbers[pages.is_delayed])
            if len(numbers):
                named = (pages.incidents, numbers[:_MOST_NAMED].tolist(), len(numbers))
        if named == self._named:
            return
        self._named = named
        clear_layout(self._lost_row)
        self.lost_links = [] if named is None else self._build_lost_links(*named)
        for lost_link in self.lost_links:
            self._lost_row.addWidget(lost_link)
        self._lost_line.setVisible(named is not None)

    def _build_lost_links(self, incidents: IncidentCases, numbers: list[int], count: int) -> list[QWidget]:
        links: list[QWidget] = []
        for number in numbers:
            name = incidents.spans.name(number)
            text = menu_text(shortened_in_middle(name, _NAME_CHARACTERS // len(numbers)), _NAME_CHARACTERS)
            links.append(link(text, partial(review_incident, self.workspace, number), f"Review {name}"))
        if count > len(numbers):
            turn_to_list = partial(self.workspace.page_wanted.emit, PageId.INCIDENTS)
            links.append(link(f"{count - len(numbers):,} more", turn_to_list, "They follow the missed incidents"))
        return links

    def _draw_table(self, evaluation: ScoredEvaluation) -> None:
        split = evaluation.split
        trials = self._trials.at(evaluation.validation)
        choices = self._trials.choices
        error = self._trials.error
        self.table.setVisible(error is None)
        if error is not None:
            if self.question.isHidden() or self.question.words.text() != error.cause:
                self.question.ask(error.cause, error.choices if isinstance(error, Question) else ())
            return
        self.question.hide()
        if choices is not None:
            self._pairs = choices.pairs(split)
        self.table.show_table(paging.alert_rules_table(split, self._pairs, trials))
        in_force = (split.parts.hold, split.parts.cooldown)
        if in_force != self._in_force and in_force in self._pairs:
            self._in_force = in_force
            self.table.go_to(self._pairs.index(in_force))

    def _explain_row(self, _index: int) -> str:
        evaluation = self.workspace.evaluation
        note = paging.alert_rules_note(evaluation.split) if isinstance(evaluation, ScoredEvaluation) else ""
        return f"Click to put it in force. {note}"

    def _put_in_force(self, index: int) -> None:
        hold, cooldown = self._pairs[index]
        evaluation = self.workspace.evaluation
        if not isinstance(evaluation, ScoredEvaluation):
            return
        parts = evaluation.split.parts
        if cooldown == parts.cooldown and hold == parts.hold:
            return
        if self.workspace.locked:
            self.workspace.announced.emit(POLICY_IS_LOCKED)
            self.table.go_to(self._pairs.index((parts.hold, parts.cooldown)))
            return
        options = {"cooldown": duration_as_typed(cooldown) if cooldown else None}
        if hold == parts.hold:
            self.workspace.change(options)
        else:
            # Under another hold a rule would choose another threshold, and the row's figures would not come true.
            change_at_same_threshold(self.workspace, options | {"hold": duration_as_typed(hold) if hold else None})

    def _show_and_go_on(self) -> None:
        self.refresh()
        self._start_trials()

    def _start_trials(self) -> None:
        evaluation = self.workspace.evaluation
        if self.table.isVisible() and isinstance(evaluation, ScoredEvaluation):
            self._trials.start(evaluation.validation)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._start_trials()

    def _forget(self) -> None:
        self._trials.forget()
        self._early.clear()
        self._pairs = []
        self._in_force = None
        self._draw_lost(None)
        self.table.show_table(None)


def _has_something_to_say(evaluation: ScoredEvaluation) -> bool:
    split = evaluation.split
    return split.incidents is not None or split.parts.has_alert_rules or evaluation.settings.try_alert_rules
