"""The proposed policy against the current one: the verdict, and then one table."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent

from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.warnings.tuning import tuning_caveat
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.changed_links import ChangedLinks
from misslens.gui.pages.next_run_link import NextRunLink
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.pages.steady_words import SteadyWords
from misslens.gui.pages.view import View
from misslens.gui.state.current_policy import go_back_to_current, pin_policy
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import CARD_PADDING, card
from misslens.gui.widgets.changing_words import ChangingWords
from misslens.gui.widgets.controls import box, column, elided_label, label, row, tooltip_text
from misslens.reports.content.policy.change_table import present_table
from misslens.reports.content.policy.evidence_table import evidence_table
from misslens.reports.content.policy.headline import is_led_by_cross_validation, leading_verdict
from misslens.reports.content.policy.verdict import Verdict, is_unchanged
from misslens.reports.content.policy.words import policy_line
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.wording import join_sentences
from misslens.review.selection import Selection

_VERDICT_SCALE = 1.25
_MOST_ROWS = 14
_COLUMNS_THAT_ALWAYS_FIT = 3
_BOTH_MOVE = "Until you pin, both follow the slider."
_SURER_TEST = "Later or held-out rows are the surer test."
_NOTHING_TO_COMPARE = Verdict(
    "No fix is proposed yet.",
    "To try another threshold or score, pin this one first.",
)


class ResultCard(View):
    """It is never blank: with nothing pinned, the policy is set against its threshold alone."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.verdict = ChangingWords(bold=True, scale=_VERDICT_SCALE)
        self.detail = ChangingWords("muted")
        self.table = ShortTable("Current against proposed", always_shows=_MOST_ROWS)
        self.table.tighten_rows()
        self.table.cell_opened.connect(self._open_cases)
        self.changed_links = ChangedLinks(workspace, Lane.CHANGES_ON_FIX, self.refresh)

        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self.refresh)

        self.caveat = label(tone="muted", wrap=True)
        self._hold_out = link("Hold some out…", partial(workspace.dialog_wanted.emit, DialogId.HELD_OUT))
        self._lock = link("Lock and reveal", partial(workspace.set_locked, True), "See the held-out result")
        self._next_run = NextRunLink(workspace, "Check it on")
        self._caveat_row = box(row((self.caveat, 1), self._next_run, self._hold_out, self._lock))

        self.current = elided_label(tone="muted")
        self._go_back = link("Go back to it", partial(go_back_to_current, workspace), "Other rules are switched off")
        self._pin = link("Make proposed current", partial(pin_policy, workspace))
        self._current_row = box(row((self.current, 1), self._go_back, self._pin, spacing=16))

        self._words = SteadyWords(self.verdict, self.detail, self._caveat_row, spacing=3)
        content = column(self._words, self.table, self.changed_links, self._current_row, spacing=5)
        self.setLayout(column(card("", content)))

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, ScoredEvaluation):
            return
        self._words.hold(evaluation)
        verdict = leading_verdict(evaluation, has_table=True) or _NOTHING_TO_COMPARE
        self.verdict.setText(verdict.sentence.removesuffix("."))
        detail = join_sentences(verdict.detail, _BOTH_MOVE if self._both_move(evaluation) else "")
        self.detail.setText(detail)
        self.detail.setToolTip(tooltip_text(verdict.method))
        self.detail.setVisible(bool(detail))
        changed = self.changed_links.draw(evaluation)
        table = evidence_table(evaluation, changed, is_brief=True) or present_table(evaluation)
        self.table.show_table(self._narrowed_to_fit(table))
        differs = evaluation.against_current is not None and not is_unchanged(evaluation)
        self._draw_caveat(evaluation, verdict, differs=differs)
        self._draw_current(evaluation, differs=differs)

    def _both_move(self, evaluation: ScoredEvaluation) -> bool:
        """A worse threshold then shows a larger saving, since it harms the threshold alone the most."""
        return evaluation.against_current is not None and evaluation.current is None and not self.workspace.locked

    def _narrowed_to_fit(self, table: TableSpec) -> TableSpec:
        """Without the other policy's figures if need be, since they follow from the differences."""
        if len(table.heading) <= _COLUMNS_THAT_ALWAYS_FIT:
            return table
        rows = list(table.shown(table.size))
        columns = zip(table.heading, *map(table.texts, rows), strict=True)
        needed = sum(self.table.width_for(max(texts, key=len)) for texts in columns)
        if needed <= self.width() - 2 * CARD_PADDING:
            return table
        title, _, *headings = table.heading
        return TableSpec.from_rows([title, *headings], [[cells[0], *cells[2:]] for cells in rows])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._refresh_soon.start()

    def _draw_caveat(self, evaluation: ScoredEvaluation, verdict: Verdict, *, differs: bool) -> None:
        has_held_out = evaluation.settings.has_held_out
        caveat = _caveat_of(evaluation, verdict)
        self.caveat.setText(caveat)
        self._next_run.draw()
        self._hold_out.setVisible(not has_held_out and self._next_run.isHidden())
        self._lock.setVisible(has_held_out)
        self._caveat_row.setVisible(bool(caveat) and differs and evaluation.held_out is None)

    def _draw_current(self, evaluation: ScoredEvaluation, *, differs: bool) -> None:
        current = evaluation.current
        if current is not None:
            self.current.setText(f"Current: {policy_line(current.policy, evaluation)}")
        self._go_back.setVisible(differs and not self.workspace.locked)
        self._pin.setVisible(differs)
        self._current_row.setVisible(current is not None)

    def _open_cases(self, _index: int, queue: str) -> None:
        self.workspace.cases_wanted.emit(Selection(queue), None)


def _caveat_of(evaluation: ScoredEvaluation, verdict: Verdict) -> str:
    """With costs a drag can meet the least one, so there is a line at every threshold, and the table holds still."""
    evidence = evaluation.evidence
    allows_for_tuning = evidence is not None and is_led_by_cross_validation(evidence)
    tuning = "" if allows_for_tuning else tuning_caveat(evaluation)
    if tuning:
        return tuning
    if verdict.caveat:
        return verdict.caveat
    if evaluation.settings.has_held_out:
        return "The held-out rows have yet to confirm it."
    may_be_tuned = evaluation.settings.costs_are_stated and not evaluation.is_held_out_test
    return _SURER_TEST if allows_for_tuning or may_be_tuned else ""
