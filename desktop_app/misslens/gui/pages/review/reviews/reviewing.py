"""What the keys and the review controls do to the selected cases."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import shortened_in_middle
from misslens.evaluation.data.case_ref import CaseRef
from misslens.gui.pages.review.queues.queue import Queue
from misslens.gui.pages.review.reviews.class_prompt import ClassPrompt
from misslens.gui.pages.review.reviews.saved_line import SavedLine
from misslens.gui.pages.review.reviews.targets import LONGEST_SAID, Targets, fields_of, is_labelled
from misslens.gui.pages.review.reviews.verdicts import CAUSE_KEYS, ReviewFields, Verdicts, verdicts_for
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.table.view import TableView
from misslens.review.index import ReviewIndex, check_at_once

_LONGEST_NAME_SAID = 32


class Reviewing(QObject):
    """Writes the reviews that are given by key or by button.

    A verdict or a numbered cause moves the cursor on. What is typed never does.
    """

    finished = Signal()
    """The keyboard is to go back to the queue."""

    def __init__(self, workspace: Workspace, table: TableView, verdicts: Verdicts, saved_line: SavedLine) -> None:
        super().__init__(table)
        self._workspace = workspace
        self._table = table
        self._verdicts = verdicts
        self._saved_line = saved_line
        self.is_about_to_move = False
        """While it is set, the case need not be drawn again, since the next one will be."""
        self._queue: Queue | None = None
        self._last_review = ReviewFields()
        """The review last given, which can be repeated."""
        self._typed_for: Targets | None = None
        """The cases that were selected when the cause or note now being typed was begun."""
        self._class_prompt = ClassPrompt(verdicts, saved_line)
        self._fields = (verdicts.cause, verdicts.note)

        verdicts.verdict_given.connect(self.give_verdict)
        verdicts.cause_typed.connect(self._save_typed_cause)
        verdicts.cause_removed.connect(self._remove_cause)
        verdicts.noted.connect(self._save_note)
        verdicts.next_wanted.connect(self.move_on)
        self._class_prompt.named.connect(self._save_right_class)
        self._class_prompt.finished.connect(self.finished)
        workspace.leaving.connect(self._keep_note)
        for field in self._fields:
            field.textEdited.connect(self._begin_typing)
            field.returnPressed.connect(self.finished)
            field.cancelled.connect(self._cancel_typing)

    def show_case(self, queue: Queue | None, case: CaseRef | None) -> None:
        """What is being typed is saved to its own case before the fields show another's."""
        self._queue = queue
        if self._typed_for is not None and case not in self._typed_for.cases:
            self._commit_typing()
        self._class_prompt.close_unless_for(case)
        if any(field.is_being_typed for field in self._fields):
            self._begin_typing()
        # While the cases are being listed, the fields must take what is typed, or it would be read as keys.
        self._verdicts.setEnabled(case is not None or self._is_listing)
        self._show_review()

    def _show_review(self) -> None:
        queue = self._queue
        if queue is None or self._table.index is None:
            self._verdicts.show_review(ReviewFields(), (), labelled=True)
            return
        case = queue.cases[self._table.place]
        review_index = queue.review_index
        self._verdicts.cause.offer(review_index.journal.causes())
        fields = fields_of(review_index, case)
        rule_causes = queue.rule_causes_at(self._table.place)
        self._verdicts.show_review(fields, rule_causes, labelled=is_labelled(review_index, case))

    @property
    def _is_listing(self) -> bool:
        return self._workspace.jobs.is_running(Lane.QUEUE)

    def _selected(self) -> Targets | None:
        """None if the reviewer cannot have seen the cases, or if there are too many, which the banner then says."""
        queue = self._queue
        if queue is None or self._is_listing or self._table.index is None:
            return None
        if queue.review_index is not self._workspace.analysis.review_index:
            return None
        if not self._workspace.attempt(lambda: check_at_once(self._table.selection_size)):
            return None
        cases = [queue.cases[index] for index in self._table.selected()]
        if len(cases) > 1:
            return Targets.counted(cases)
        return Targets(cases, shortened_in_middle(queue.name_of(self._table.place), _LONGEST_NAME_SAID))

    def _begin_action(self) -> Targets | None:
        """Ends any typing, and returns the cases to act on."""
        self._commit_typing()
        self.finished.emit()
        if self._is_listing:
            self._saved_line.say("Not saved: the cases were still being listed.")
        # A click has already toggled its button, whatever comes of it.
        self._show_review()
        targets = self._selected()
        self._workspace.journal.finish_writing()
        return targets

    def _write(self, targets: Targets, action: str, *, moves_on: bool = False, **changes: Any) -> None:
        """`action` says what was done, up to the name of the cases."""
        uids: list[str] = []
        selected_before = self._extent_of_selection()

        def write_reviews(review_index: ReviewIndex, reviewer: str) -> list[str]:
            try:
                uids.extend(review_index.review(targets.cases, reviewer, **changes))
            except InputError as error:
                unsaved_note = f" The note was: {changes['note']}" if changes.get("note") else ""
                raise InputError(f"{error}{unsaved_note}") from None
            fields = fields_of(review_index, targets.cases[0])
            if any(fields):
                self._last_review = fields
            return uids

        def say_how_it_ended(is_saved: bool) -> None:
            self.is_about_to_move = False
            if not is_saved:
                self._saved_line.say("Not saved.")
                return
            # While a job saved many cases, the reviewer may have gone elsewhere.
            may_move = moves_on and self._extent_of_selection() == selected_before
            is_at_end = may_move and not self._step_past_selection()
            remark = ", the last case" if is_at_end and len(targets.cases) == 1 else ""
            if uids:
                self._saved_line.say_saved(f"{action} {targets.name}{remark}")
            else:
                self._saved_line.say(f"No change to {targets.name}{remark}.")

        self.is_about_to_move = moves_on
        try:
            self._workspace.journal.write_to_cases(
                len(targets.cases), write_reviews, say_how_it_ended, targets.cases[0]
            )
        finally:
            self.is_about_to_move = False
        if self._workspace.journal.is_writing:
            self._saved_line.say(f"Saving the review of {targets.name}…")

    def _extent_of_selection(self) -> tuple[int, int]:
        return self._table.place, self._table.selection_size

    # Keys and buttons

    def give_verdict(self, verdict: str) -> None:
        targets = self._begin_action()
        if targets is None or self._queue is None:
            return
        review_index = self._queue.review_index
        fitting = self._fitting(targets, verdict)
        if fitting is None:
            return
        if verdict == "label-wrong" and review_index.loaded.class_names and not fitting.cases[0].is_incident:
            self._class_prompt.ask(review_index, fitting)
        else:
            self._write(fitting, f"Saved “{verdict.replace('-', ' ')}” on", moves_on=True, verdict=verdict)

    def _save_right_class(self, targets: Targets, name: str) -> None:
        action = f"Saved the class {quoted(name, LONGEST_SAID)} on" if name else "Saved “label wrong” on"
        self._write(targets, action, moves_on=True, verdict="label-wrong", right_label=name)

    def _fitting(self, targets: Targets, verdict: str) -> Targets | None:
        """Those of the cases that can be given the verdict. If there are none, the reviewer is told why."""
        assert self._queue is not None
        review_index = self._queue.review_index
        cases = [case for case in targets.cases if verdict in verdicts_for(labelled=is_labelled(review_index, case))]
        if len(cases) == len(targets.cases):
            return targets
        if cases:
            return Targets.counted(cases)
        if verdict in verdicts_for(labelled=True):
            self._saved_line.say("This case has no label: press P or N.")
        else:
            self._saved_line.say("This case has a label: press C or W.")
        return None

    def give_numbered_cause(self, index: int) -> None:
        targets = self._begin_action()
        if targets is None:
            return
        causes = self._verdicts.cause.known_names
        if index < len(causes):
            self._add_cause(targets, causes[index], moves_on=True)
        else:
            self._saved_line.say(f"There is no cause {index + 1} yet: press A to name one.")

    def give_cause(self, cause: str) -> None:
        """Does what the cause's number key does."""
        targets = self._begin_action()
        if targets is not None:
            self._add_cause(targets, cause, moves_on=True)

    def _add_cause(self, targets: Targets, cause: str, *, moves_on: bool = False) -> None:
        self._write(targets, f"Saved {quoted(cause, LONGEST_SAID)} on", moves_on=moves_on, add_cause=cause)

    def _remove_cause(self, cause: str) -> None:
        targets = self._begin_action()
        if targets is not None:
            self._write(targets, f"Took {quoted(cause, LONGEST_SAID)} off", remove_cause=cause)

    def repeat(self) -> None:
        targets = self._begin_action()
        last = self._last_review
        if targets is not None and last.verdict:
            targets = self._fitting(targets, last.verdict)
        if targets is None:
            return
        changes = {"verdict": last.verdict, "cause": last.causes, "note": last.note, "right_label": last.right_label}
        filled_changes: dict[str, Any] = {name: value for name, value in changes.items() if value}
        if filled_changes:
            self._write(targets, "Repeated the review on", moves_on=True, **filled_changes)
        else:
            self._saved_line.say("There is no review to repeat yet.")

    def clear(self) -> None:
        targets = self._begin_action()
        if targets is not None:
            self._write(targets, "Cleared the review of", verdict="", cause="", note="")

    def move_on(self) -> None:
        self._commit_typing()
        self.finished.emit()
        self._step_past_selection()

    def move_back(self) -> None:
        self.finished.emit()
        self._table.go_to(self._table.place - 1)

    def _step_past_selection(self) -> bool:
        """Returns whether there was a case to go to."""
        next_place = self._table.last_selected_place + 1
        self._table.go_to(next_place)
        return next_place < self._table.table_spec.size

    # Typing a cause or a note

    def _begin_typing(self) -> None:
        if self._typed_for is None:
            self._typed_for = self._selected()

    def _commit_typing(self) -> None:
        for field in self._fields:
            field.commit()
        self._typed_for = None

    def _keep_note(self) -> None:
        """The cases are about to be replaced. Half a note is worth saving, but half a name would become a cause."""
        self._verdicts.note.commit()
        self._typed_for = None

    def _save_typed(self, save: Callable[[Targets], None], text: str) -> None:
        targets = self._typed_for or self._selected()
        if not any(field.is_being_typed for field in self._fields):
            self._typed_for = None
        if targets is None:
            self._saved_line.say(f"Not saved, as no case was on show: {quoted(text)}")
        else:
            save(targets)

    def _save_typed_cause(self, name: str) -> None:
        """A cause's number stands for it."""
        causes = self._verdicts.cause.known_names
        cause = name if name in causes else dict(zip(CAUSE_KEYS, causes, strict=False)).get(name, name)
        self._save_typed(lambda targets: self._add_cause(targets, cause), name)

    def _save_note(self, text: str) -> None:
        action = "Saved a note on" if text else "Removed the note on"
        self._save_typed(lambda targets: self._write(targets, action, note=text), text)

    def _cancel_typing(self) -> None:
        self._verdicts.cause.clear()
        self._verdicts.note.setModified(False)
        self._typed_for = None
        self.finished.emit()
        self._show_review()
