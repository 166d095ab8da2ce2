"""The review workbench: the queue and the case side by side, worked by keyboard."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSplitter

from misslens.analysis.book import MOST_AT_ONCE
from misslens.analysis.queues import KINDS, ORDERS, Selection, kinds_of
from misslens.evaluation.dataset import UNKNOWN
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.refusal import Refusal
from misslens.gui import exchange
from misslens.gui.pages.review.causes import Causes
from misslens.gui.pages.review.detail import Detail
from misslens.gui.pages.review.queue import Queue
from misslens.gui.pages.review.verdicts import VERDICT_KEYS, Verdicts, verdicts_for
from misslens.gui.view import View
from misslens.gui.widgets.controls import Picker, box, button, column, label, line, literal, named, row
from misslens.gui.widgets.grid import Grid
from misslens.gui.workspace import Workspace
from misslens.reports.wording import group_name

KEYS = "1–9 cause  ·  R repeat  ·  Space skip  ·  Backspace back  ·  Ctrl+Z undo  ·  / search"
_REMEMBERED = ("kind", "order", "column", "descending", "search")


class ReviewPage(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.selection = Selection()
        self.queue: Queue | None = None
        self._asked: object = None
        self._start_at: int | None = None
        self._last: dict[str, str] = {}
        self._noting: list[int] = []
        self._move_on_after_note = False
        self.kind = Picker("Queue", lambda kind: self.select(replace(self.selection, kind=kind, cause=None)), 13)
        self.order = Picker("Order", self._order, 16)
        self.search = named(
            QLineEdit(placeholderText="Search, or filter: amount>900", clearButtonEnabled=True), "Search"
        )
        self._typing = QTimer(self, singleShot=True, interval=250)
        self._typing.timeout.connect(lambda: self.select(replace(self.selection, search=self.search.text())))
        self.search.textEdited.connect(lambda: self._typing.start())
        self.widen = button("", lambda: self.select(Selection(self.selection.kind)), "Show the whole queue")
        self.progress = label(bold=True)
        self.table, self.detail, self.verdicts = Grid("Queue"), Detail(workspace), Verdicts()
        self.causes = Causes(workspace)
        self.table.moved.connect(self._show_case)
        self.table.header_clicked.connect(self._sort)
        self.verdicts.given.connect(self._give)
        self.verdicts.finished.connect(self._typed)
        self.search.returnPressed.connect(self.table.setFocus)
        for keyed in (self.table, self.verdicts.note, self.verdicts.cause):
            keyed.installEventFilter(self)
        sheet = button(
            "Sheet…",
            lambda: exchange.write_sheet(self, workspace, self.selection),
            "Export this queue as a sheet for a colleague to fill in",
        )
        left = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        left.addWidget(self.table)
        left.addWidget(self.causes)
        left.setSizes([7000, 3000])
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(left)
        halves.addWidget(box(column((self.detail, 1), self.verdicts)))
        halves.setSizes([5500, 4500])
        top = row(self.kind, self.order, self.widen, (self.search, 1), self.progress, sheet)
        self.setLayout(column(top, (halves, 1), line(KEYS, "muted", scale=0.9), margin=8, spacing=6))
        self.setFocusProxy(self.table)
        workspace.settled.connect(self._requeue)
        self._resume()

    def _resume(self) -> None:
        project = self.workspace.analysis.project
        place = project.view.get("review", {}) if project else {}
        self.selection = Selection(**{name: place[name] for name in _REMEMBERED if name in place})
        self._start_at = place.get("case")
        self.search.setText(self.selection.search)
        self._take(None)

    def select(self, selection: Selection | None, handle: int | None = None) -> None:
        """None keeps the queue, and only goes to the case."""
        if selection is None:
            if (
                self.queue is not None
                and handle is not None
                and len(found := (self.queue.handles == handle).nonzero()[0])
            ):
                self.table.go_to(int(found[0]))
            return
        self.verdicts.note.commit()
        self.selection, self._start_at, self._asked = selection, handle, None
        if selection.search != self.search.text():
            self.search.setText(selection.search)
        self._take(None)
        self.refresh()

    def _order(self, order: str) -> None:
        by_column = order.startswith(":")
        self.select(
            replace(
                self.selection,
                order="file" if by_column else order,
                column=order[1:] if by_column else None,
                descending=False,
            )
        )

    def _sort(self, at: int) -> None:
        if self.queue is not None and not self.queue.blind and (name := self.queue.source_name(at)):
            again = self.selection.column == name and not self.selection.descending
            self.select(replace(self.selection, column=name, descending=again))

    def _requeue(self) -> None:
        """A new queue is needed when the cases or the threshold have changed, and never for a review."""
        evaluation, book = self.workspace.evaluation, self.workspace.analysis.book
        if book is None or evaluation.study is None or not self.isVisible():
            return
        settings, selection = evaluation.settings, self.selection
        wanted = (
            book,
            evaluation.model,
            evaluation.threshold,
            settings.current,
            settings.compare_threshold,
            book.sample,
        )
        if wanted != self._asked:
            self._asked = wanted
            work = partial(Queue.of, book, evaluation, selection, self._start_at)
            self.workspace.jobs.start("queue", "Listing the cases", work, self._take, self._failed)

    def _failed(self, refusal: Refusal | None) -> None:
        self._take(None)
        self.table.placeholder = refusal.cause if refusal else "Listing was cancelled. Pick the queue again to list it."

    def _take(self, queue: Queue | None) -> None:
        self.verdicts.note.commit()
        self.queue = queue if queue and queue.book is self.workspace.analysis.book else None
        self.table.placeholder = "No case is in this queue." if self.queue else "Listing the cases…"
        self.table.show_listing(self.queue.listing if self.queue else None)
        if self.queue is not None:
            if self.selection.column:
                columns = range(len(self.queue.listing.columns))
                at = next((at for at in columns if self.queue.source_name(at) == self.selection.column), None)
                self.table.sorted_by = None if at is None else (at, self.selection.descending)
            self.table.go_to(self.queue.first_place)
        self._show_case()

    def redraw(self, evaluation: Evaluation) -> None:
        loaded, book, selection = self.workspace.loaded, self.workspace.analysis.book, self.selection
        if loaded is None:
            return
        if self.queue is not None and self.queue.book is not book:
            # Its rows and groups were numbered under other settings.
            self.selection, self._start_at = replace(selection, group=None), None
            self._take(None)
        kinds = kinds_of(evaluation)
        if self.selection.kind not in kinds:
            self.selection, self._asked = Selection("fn" if "fn" in kinds else "disputed"), None
        selection, blind = self.selection, self.selection.kind == "audit"
        self.kind.offer({kind: KINDS[kind] for kind in kinds}, selection.kind)
        orders = ORDERS | {f":{name}": f"By {name}" for name in loaded.table.names}
        self.order.offer(orders, f":{selection.column}" if selection.column else selection.order)
        for control in (self.order, self.search):
            control.setEnabled(not blind)
        narrowed = [*selection.where, *([] if selection.cause is None else [selection.cause or "unexplained"])]
        if selection.group:
            narrowed.append(f"{selection.group[0].name}: {group_name(selection.group[0].values[selection.group[1]])}")
        self.widen.setVisible(bool(narrowed))
        self.widen.setText(f"{literal(', '.join(narrowed), 28)}  ✕")
        self.causes.setVisible(evaluation.basis is not None and not blind)
        if self.queue is None:
            self._requeue()
        else:
            self.table.show_listing(self.queue.listing)
        self._show_case()

    def _handle(self) -> int | None:
        return int(self.queue.handles[self.table.place]) if self.queue and self.table.index is not None else None

    def _show_case(self) -> None:
        queue, handle = self.queue, self._handle()
        if self.verdicts.note.isModified() and handle not in self._noting:
            self.verdicts.note.commit()
        self.detail.show_case(queue, -1 if handle is None else self.table.place, self.table.selection_size)
        self.verdicts.setEnabled(handle is not None)
        self.progress.setText(
            f"{queue.reviewed(self.workspace.evaluation):,} of {len(queue.handles):,} reviewed" if queue else ""
        )
        if queue is None or handle is None:
            return
        book, self._start_at = queue.book, handle
        last = next(reversed(book.standing(handle)), None)
        said = (last.verdict, book.journal.cause(last), last.note) if last else ("", "", "")
        self.verdicts.show_review(book.journal.causes(), *said, labelled=book.label(handle) != UNKNOWN)
        book.project.view["review"] = {name: getattr(self.selection, name) for name in _REMEMBERED} | {"case": handle}

    def _chosen(self) -> list[int]:
        if self.queue is None:
            return []
        if self.table.selection_size > MOST_AT_ONCE:
            words = (
                f"At most {MOST_AT_ONCE:,} cases can be tagged at once, and {self.table.selection_size:,} are selected."
            )
            self.workspace.refused.emit(Refusal(words))
            return []
        return [int(self.queue.handles[index]) for index in self.table.selected()]

    def _give(self, changes: Mapping[str, str], *, repeated: bool = False) -> None:
        noting, book = set(changes) == {"note"} and not repeated, self.workspace.analysis.book
        handles = self._noting if noting else self._chosen()
        if verdict := changes.get("verdict"):
            handles = [h for h in handles if book and verdict in verdicts_for(labelled=book.label(h) != UNKNOWN)]
        if not handles or book is None:
            return
        if not self.workspace.write(lambda present, who: present.review(handles, who, **changes), handles[0]):
            if noting:
                self.verdicts.note.setText(changes["note"])
                self.verdicts.note.setModified(True)
            return
        review = next(reversed(book.standing(handles[0])), None)
        if review is not None:
            said = {"verdict": review.verdict, "cause": book.journal.cause(review), "note": review.note}
            self._last = {name: text for name, text in said.items() if text}
        if verdict == "label-wrong" and set(self._last) == {"verdict"}:
            self._move_on_after_note = True
            self.verdicts.note.setFocus()
        elif not noting:
            self._advance()

    def _advance(self) -> None:
        self.table.go_to(self.table.place + 1)

    def _typed(self) -> None:
        move_on = self._move_on_after_note and not self.verdicts.note.isModified()
        self.table.setFocus()
        if move_on:
            self._advance()

    def _command(self, event: QKeyEvent) -> bool:
        text, key = event.text().upper(), event.key()
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            return False
        if text in VERDICT_KEYS:
            self._give({"verdict": VERDICT_KEYS[text]})
        elif text in tuple("123456789"):
            self.verdicts.give_cause(int(text) - 1)
        elif text == "R" and self._last:
            self._give(self._last, repeated=True)
        elif key == Qt.Key.Key_Delete:
            self._give({"verdict": "", "cause": "", "note": ""})
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Backspace):
            self.table.go_to(self.table.place + (1 if key == Qt.Key.Key_Space else -1))
        elif field := {"E": self.verdicts.note, "A": self.verdicts.cause, "/": self.search}.get(text):
            field.setFocus()
            field.end(False)
        else:
            return False
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            watched is self.verdicts.note
            and event.type() == QEvent.Type.FocusIn
            and not self.verdicts.note.isModified()
        ):
            self._noting = self._chosen()
        elif watched is self.verdicts.note and event.type() == QEvent.Type.FocusOut:
            self._move_on_after_note = False
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if watched is self.table:
            return self._command(event)
        if event.key() == Qt.Key.Key_Escape:
            self.verdicts.cause.clear()
            self.verdicts.note.setModified(False)
            self.table.setFocus()
            self._show_case()
            return True
        return False
