"""One case in full: where it stands, the case itself, how it differs, its other columns and its history."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget

from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.review.case_record import CaseRecord, history_of
from misslens.gui.pages.review.case_wording import CaseWording, describe_case
from misslens.gui.pages.review.compared_wording import describe_compared_case
from misslens.gui.pages.review.content.case_content import CaseContent
from misslens.gui.pages.review.differences import Differences
from misslens.gui.pages.review.queues.queue import NamedText, Queue
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import box, column, elided_label, label, row, scrolling
from misslens.reading.loading import LoadedData

_MOST_CLASSES = 3
_SHARE_SCROLLED = 0.8
_BLIND_WORDING = CaseWording("Positive or negative?", "The score is hidden, so that it cannot sway the audit.")


class _Shown(NamedTuple):
    """The case on show. The panes are filled only when it changes, which keeps the reader's place."""

    queue: Queue
    place: int
    case: CaseRef


class Detail(QWidget):
    """Shows the case that the cursor is on in the queue. All but its first two lines scroll together."""

    def __init__(self, workspace: Workspace, *tools: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: _Shown | None = None
        self.headline = elided_label(scale=1.2, bold=True)
        self.standing = label(tone="muted", wrap=True)
        self.content = CaseContent(workspace)
        self.differences = Differences(workspace)
        self.text = CaseRecord()
        self.differences.changed.connect(self._show_record)

        self.body = scrolling(box(column(self.content, self.differences, self.text, None, spacing=10)))
        self.body.setBackgroundRole(QPalette.ColorRole.Base)
        heading = column(row((self.headline, 1), *tools), self.standing, spacing=3)
        self.setLayout(column(heading, (self.body, 1)))

    def clear(self) -> None:
        self._shown = None
        self._show_wording(CaseWording("", ""))
        self.content.clear()
        self.differences.clear()
        self.text.show_sections({})

    def show_case(self, queue: Queue, place: int, selected_count: int) -> None:
        evaluation = self._workspace.evaluation
        if not isinstance(evaluation, DataEvaluation):
            self.clear()
            return
        case = queue.cases[place]
        if selected_count > 1:
            self._show_wording(
                CaseWording(f"{selected_count:,} cases selected", "A verdict, cause or note goes to them all.")
            )
        elif queue.blind:
            self._show_wording(_BLIND_WORDING)
        else:
            compared = describe_compared_case(evaluation, queue.selection, case)
            self._show_wording(compared or describe_case(queue.review_index.loaded, evaluation, case))

        shown = _Shown(queue, place, case)
        if shown != self._shown:
            if self._shown is None or self._shown.case != case:
                self.body.verticalScrollBar().setValue(0)
            self._shown = shown
            self.content.ranking.follow_queue(queue.selection.detector)
            self.content.show_case(case, queue.sought_texts, blind=queue.blind)
            if queue.blind:
                self.differences.clear()
            else:
                self.differences.show_case(case)
        self._show_record()

    def scroll_pages(self, pages: int) -> None:
        """A little of the last page stays in sight."""
        scroll_bar = self.body.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.value() + round(pages * _SHARE_SCROLLED * scroll_bar.pageStep()))

    def _show_wording(self, wording: CaseWording) -> None:
        self.headline.setText(wording.headline)
        self.standing.setText(wording.standing)
        self.standing.setVisible(bool(wording.standing))

    def _show_record(self) -> None:
        if self._shown is None:
            return
        queue, place, case = self._shown
        loaded = self._workspace.loaded
        if loaded is None or loaded.opened is not queue.review_index.loaded.opened:
            # The page is out of sight, and has not yet heard that the cases were read again.
            return
        source = [cell for cell in queue.source_of(place) if cell.text.strip()]
        if not queue.review_index.keys.id_names and not case.is_incident and loaded.has_row_numbers:
            source.insert(0, NamedText("Row in the file" if loaded.path else "Row", f"{case.row + 1:,}"))
        class_by_column = _class_by_column(loaded)
        shown_above = {*self.content.shown_columns, *self.differences.shown_columns}
        said_already = shown_above | set(class_by_column) | self._in_the_headline(queue, case)
        sections: dict[str, Sequence[NamedText]] = {
            "Likeliest classes": _likeliest_classes(source, class_by_column),
            "Other columns" if shown_above or self.content.has_content else "Details": [
                cell for cell in source if cell.name not in said_already
            ],
            "History": history_of(queue.review_index, case),
        }
        self.text.show_sections(sections)

    def _in_the_headline(self, queue: Queue, case: CaseRef) -> set[str | None]:
        """The columns of the score and the label, where the first two lines say all that they hold."""
        evaluation = self._workspace.evaluation
        if not isinstance(evaluation, ScoredEvaluation) or case.is_incident or queue.blind:
            return set()
        loaded = queue.review_index.loaded
        settings = loaded.settings
        names: set[str | None] = set()
        if not settings.top and not settings.confidence_of:
            names.add(settings.score)
        if loaded.class_names and loaded.class_of(case.row):
            names |= {settings.label, settings.predicted}
        elif not settings.qrels and evaluation.split.contains(case):
            names.add(settings.label)
        return names


def _class_by_column(loaded: LoadedData) -> dict[str, str]:
    """The class whose probability each such column holds."""
    classes = loaded.dataset.classes
    return {} if classes is None else {column: name for name, column in classes.probability_columns.items()}


def _likeliest_classes(source: Sequence[NamedText], class_by_column: Mapping[str, str]) -> list[NamedText]:
    ranked = []
    for name, text in source:
        if name in class_by_column:
            with suppress(ValueError):
                ranked.append((float(text.replace(",", ".")), NamedText(class_by_column[name], text)))
    return [entry for _probability, entry in sorted(ranked, reverse=True)[:_MOST_CLASSES]]
