"""The case itself, in whichever ways its data can be shown."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from misslens.analysis.signals import is_series, may_have_signal
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.gui.pages.review.content.picture_pane import MOST_PICTURES, PicturePane
from misslens.gui.pages.review.content.reading_pane import ReadingPane
from misslens.gui.pages.review.content.signal_pane import SignalPane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column
from misslens.reading.loading import LoadedData
from misslens.reports.content.signal_chart import has_time
from misslens.review.case_rows import first_rows
from misslens.review.content.blocks import Marks
from misslens.review.content.cells import ContentCell, fetch_content
from misslens.review.content.kinds import ContentKind, content_columns, with_item_columns

_MOST_TEXTS = 8


class _Shown(NamedTuple):
    """All that the panes depend on. They are filled again only when it changes, which keeps the reader's place."""

    data: object
    case: CaseRef
    marks: tuple[str, ...]
    blind: bool


class CaseContent(QWidget):
    """Stacks the panes that a case needs. Each takes the height of its content, within limits."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: _Shown | None = None
        self.shown_columns: list[str] = []
        """The columns whose cells are on show, and need not be listed again."""
        self.pictures = PicturePane(workspace)
        self.text = ReadingPane()
        self.signal = SignalPane(workspace)
        self._panes = (self.pictures, self.text, self.signal)
        self.setLayout(column(*self._panes, spacing=6))
        self.clear()

    @property
    def has_content(self) -> bool:
        """Whether the case last shown has anything to show."""
        return not all(pane.isHidden() for pane in self._panes)

    def clear(self) -> None:
        self._shown = None
        self.shown_columns = []
        for pane in self._panes:
            pane.hide()

    def show_case(self, case: CaseRef, marks: Sequence[str] = (), *, blind: bool = False) -> None:
        """`marks` are the texts that the search looks for. A blind reviewer sees nothing that tells the score."""
        loaded = self._workspace.loaded
        if loaded is None:
            self.clear()
            return
        shown = _Shown(loaded.prepared, case, tuple(marks), blind)
        if shown == self._shown:
            return
        self._shown = shown
        cells = _cells_of(loaded, case, blind=blind)
        pictures = [cell for cell in cells if cell.kind is ContentKind.PICTURE][:MOST_PICTURES]
        texts = [cell for cell in cells if cell.kind is not ContentKind.PICTURE][:_MOST_TEXTS]
        self.shown_columns = with_item_columns(loaded.table, [cell.name for cell in (*pictures, *texts)])
        self.pictures.setVisible(bool(pictures))
        self.pictures.show_cells(pictures)
        self.text.setVisible(bool(texts))
        self.text.show_cells(texts, Marks(marks), with_headings=len(cells) > 1)
        has_signal = _has_signal(loaded, case, blind=blind)
        if has_signal:
            self.signal.show_case(loaded.validation, case, blind=blind)
        self.signal.setVisible(has_signal)


def _has_signal(loaded: LoadedData, case: CaseRef, *, blind: bool) -> bool:
    if not is_series(loaded) or not has_time(loaded.validation, case):
        return False
    has_score_to_show = loaded.settings.score is not None and not blind
    return has_score_to_show or may_have_signal(loaded)


def _cells_of(loaded: LoadedData, case: CaseRef, *, blind: bool) -> list[ContentCell]:
    if case.is_incident and loaded.dataset.log is not None:
        # A logged incident is not its first row.
        return []
    (row,) = first_rows(loaded, CaseRefs.of([case])).tolist()
    return fetch_content(loaded.table, content_columns(loaded, blind=blind), row)
