"""The Breakdown page: where and when does the detector fail?"""

from enum import StrEnum

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from misslens.analysis.explaining.first_breakdowns import find_time_column, has_spare_column
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.breakdown.by_column import ColumnView
from misslens.gui.pages.breakdown.by_time import TimeView
from misslens.gui.pages.breakdown.classes import ClassesView
from misslens.gui.pages.view import SectionPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.controls import row
from misslens.reading.loading import LoadedData

_NOTICE = (
    "To see where and when a detector fails, the data needs a score and further columns, such as a region or a time. "
    "They can be in the main file, or in a file of labels."
)


class By(StrEnum):
    """A view of the page. The value is its title on the switch."""

    COLUMN = "By column"
    TIME = "By time"
    CLASS = "By class"


def can_break_down(loaded: LoadedData, evaluation: DataEvaluation) -> bool:
    """It visits no row."""
    if not isinstance(evaluation, ScoredEvaluation):
        return False
    settings = evaluation.settings
    is_asked_for = settings.slice or settings.cross or settings.period
    return bool(is_asked_for or _has_classes(loaded) or has_spare_column(loaded))


def _has_classes(loaded: LoadedData) -> bool:
    return bool(loaded.class_names) or loaded.prepared.classes is not None


class BreakdownPage(SectionPage[LoadedData]):
    """A switch among the views, with the controls of the one in sight beside it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _NOTICE)
        self.add_remedy(self.build_dialog_button("Choose the data…", DialogId.COLUMNS))
        self._by: By | None = None
        self.by_column = ColumnView(workspace)
        self.by_time = TimeView(workspace)
        self.by_class = ClassesView(workspace)
        self._views: dict[By, QWidget] = {By.COLUMN: self.by_column, By.TIME: self.by_time, By.CLASS: self.by_class}
        self._toolbars = {By.COLUMN: self.by_column.toolbar, By.TIME: self.by_time.toolbar}
        self.switch = Segments("Breakdown", self._turn_to)

        # The views are hidden until one is chosen, since showing one starts its work.
        for widget in (*self._views.values(), *self._toolbars.values()):
            widget.hide()
        toolbars = [(toolbar, 1) for toolbar in self._toolbars.values()]
        controls = row(self.switch, *toolbars, spacing=16)
        controls.setAlignment(self.switch, Qt.AlignmentFlag.AlignLeft)
        views = [(view, 1) for view in self._views.values()]
        self.fill(controls, *views)

    def show_slice(self, column_or_condition: str) -> None:
        """Shows a column or a condition as a slice, which then stays in the report."""
        self.by_column.show_slice(column_or_condition)
        self._turn_to(By.COLUMN)

    def look_at(self, by: By | None, column_or_condition: str | None) -> None:
        """It changes no setting."""
        self.by_column.look_at(column_or_condition)
        self._by = by

    def find_section(self, evaluation: ScoredEvaluation) -> LoadedData | None:
        loaded = self.workspace.loaded
        return loaded if loaded is not None and can_break_down(loaded, evaluation) else None

    def draw(self, evaluation: ScoredEvaluation, loaded: LoadedData) -> None:
        offered = [by for by in self._views if by is not By.CLASS or _has_classes(loaded)]
        self.switch.offer({by: by.value for by in offered}, self._by or _first_view(loaded))
        self._by = self.switch.key
        # Hiding comes first, or the page would for a moment need the room of two views.
        for by in sorted(self._views, key=lambda by: by is self._by):
            self._views[by].setVisible(by is self._by)
            if by in self._toolbars:
                self._toolbars[by].setVisible(by is self._by)

    def _turn_to(self, by: By) -> None:
        self._by = by
        self.refresh()


def _first_view(loaded: LoadedData) -> By:
    """What the analyst has asked for, or else what the data has."""
    settings = loaded.settings
    if settings.slice or settings.cross:
        return By.COLUMN
    if settings.period:
        return By.TIME
    if loaded.prepared.classes is not None:
        return By.CLASS
    return By.COLUMN if has_spare_column(loaded, besides=find_time_column(loaded)) else By.TIME
