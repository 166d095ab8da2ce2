"""The case itself, in whichever ways its data can be shown."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from misslens.analysis.explaining.signals import is_series, may_have_signal
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.splits.split import Split
from misslens.gui.pages.review.content.picture_pane import PicturePane
from misslens.gui.pages.review.content.ranking_pane import RankingPane
from misslens.gui.pages.review.content.reading_pane import ReadingPane
from misslens.gui.pages.review.content.signal_pane import SignalPane
from misslens.gui.pages.review.content.texts_line import TextsLine
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column
from misslens.reading.loading import LoadedData
from misslens.reports.content.charts.signal_chart import has_time
from misslens.review.content.blocks import Marks
from misslens.review.content.case_cells import case_cells, subjects_without_texts
from misslens.review.content.kinds import with_item_columns


class _Shown(NamedTuple):
    """What the panes were asked to show. They are filled again only when it changes, which keeps the reader's place."""

    split: Split
    case: CaseRef
    marks: tuple[str, ...]
    blind: bool


class CaseContent(QWidget):
    """Stacks the panes that a case needs, and hides itself if it needs none. Each takes the height of its content."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: _Shown | None = None
        self._text_paths = workspace.settings.texts
        self.shown_columns: list[str] = []
        """The columns whose cells are on show, and need not be listed again."""
        self.pictures = PicturePane(workspace)
        self.text = ReadingPane()
        self.texts_line = TextsLine(workspace)
        self.ranking = RankingPane(workspace)
        self.signal = SignalPane(workspace)
        self._panes = (self.pictures, self.text, self.texts_line, self.ranking, self.signal)
        self.setLayout(column(*self._panes, spacing=6))
        self.texts_line.texts_changed.connect(self._fill)
        workspace.changed.connect(self._follow_files_of_texts)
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
        shown = _Shown(loaded.validation, case, tuple(marks), blind)
        if shown != self._shown:
            self._shown = shown
            self._fill()

    def _follow_files_of_texts(self) -> None:
        if self._workspace.settings.texts != self._text_paths:
            self._text_paths = self._workspace.settings.texts
            self._fill()

    def _fill(self) -> None:
        loaded = self._workspace.loaded
        if loaded is None or self._shown is None or self._shown.split is not loaded.validation:
            return
        split, case, marks, blind = self._shown
        self.texts_line.follow_settings()
        joined = self.texts_line.texts
        self.texts_line.show_state(subjects_without_texts(loaded, joined))

        cells = case_cells(loaded, case, joined, blind=blind)
        has_ranking = _has_ranking(loaded, case) and not blind
        has_signal = _has_signal(loaded, case, blind=blind)
        self.text.shares_room = has_ranking or has_signal
        self.ranking.shares_room = bool(cells.texts or cells.pictures)
        self.shown_columns = with_item_columns(loaded.table, cells.columns)
        self.pictures.setVisible(bool(cells.pictures))
        self.pictures.show_cells(cells.pictures)
        self.text.setVisible(bool(cells.texts))
        is_only_content = len(cells.texts) + len(cells.pictures) == 1 and loaded.dataset.query is None
        self.text.show_cells(cells.texts, Marks(marks), with_headings=not is_only_content)

        if has_ranking:
            self.ranking.show_row(split, case.row, joined)
        self.ranking.setVisible(has_ranking)
        if has_signal:
            self.signal.show_case(split, case, blind=blind)
        self.signal.setVisible(has_signal)
        self.setVisible(self.has_content)


def _has_ranking(loaded: LoadedData, case: CaseRef) -> bool:
    return loaded.dataset.query is not None and loaded.settings.score is not None and not case.is_incident


def _has_signal(loaded: LoadedData, case: CaseRef, *, blind: bool) -> bool:
    if not is_series(loaded) or not has_time(loaded.validation, case):
        return False
    has_score_to_show = loaded.settings.score is not None and not blind
    return has_score_to_show or may_have_signal(loaded)
