"""Breakdown by class: which classes are taken for which, and each of them against the rest."""

from dataclasses import replace
from enum import StrEnum

from PySide6.QtWidgets import QStackedLayout, QWidget

from misslens.analysis.class_study import options_to_study
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.class_matrix import ClassMatrix, Group
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.breakdown.classes_grid import ClassGrid
from misslens.gui.pages.view import SectionPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.cards import CARD_GAP, card, card_splitter
from misslens.gui.widgets.controls import column, elided_label, label, row
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content import classes
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, MutedText, TableSpec
from misslens.review.selection import QueueKind, Selection

_NOTICE = "To see which classes are taken for which, name the column of predicted classes."
_AXES = "True class in rows, predicted class in columns"
_STUDY = "study"


class _Shown(StrEnum):
    """The two ways to see the confusions."""

    MATRIX = "Matrix"
    LARGEST = "Largest confusions"


class ClassesView(SectionPage[ClassMatrix]):
    """The full matrix beside a table by class. Every count leads to its cases."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _NOTICE)
        self.add_remedy(self.build_dialog_button("Pick the predicted class…", DialogId.SCORES))
        self._matrix: ClassMatrix | None = None
        self.summary = label(wrap=True)
        self.basis = label(tone="muted", wrap=True)
        self.grid = ClassGrid()
        self.grid.cell_opened.connect(self._open_cell)
        self.confusions = TableView("Largest confusions")
        self.confusions.placeholder = "No class is taken for another."
        self.confusions.cell_opened.connect(lambda index, _cell: self._open_confusion(index))
        self.confusions.row_activated.connect(self._open_confusion)
        self.by_class = TableView("Each class against the rest")
        self.by_class.cell_opened.connect(self._open_of_class)
        self.by_class.row_activated.connect(self.study)
        self.shown = Segments("Confusions", self._show)
        self._axes = elided_label(tone="muted")
        views = QWidget()
        # Until the layout has a parent, its first widget would flash up as a window.
        self._stack_of_views = QStackedLayout(views)
        self._stack_of_views.addWidget(self.grid)
        self._stack_of_views.addWidget(self.confusions)

        left = card("", row(self.shown, (self._axes, 1), spacing=14), (views, 1))
        right = card("Each class against the rest", (self.by_class, 1))
        halves = card_splitter(left, right, sizes=(44, 56))
        self.content.setLayout(column(card("", self.summary, self.basis), (halves, 1), spacing=CARD_GAP))

    def find_section(self, evaluation: ScoredEvaluation) -> ClassMatrix | None:
        return evaluation.prepared.classes

    def draw(self, evaluation: ScoredEvaluation, matrix: ClassMatrix) -> None:
        self.basis.setText(classes.basis_note(evaluation, matrix))
        if matrix is self._matrix:
            return
        has_other_classes = self._matrix is None or self._matrix.names != matrix.names
        self._matrix = matrix
        self.summary.setText(classes.accuracy_sentence(matrix))
        self.grid.show_matrix(matrix)
        self.confusions.show_table(classes.confusions_table(matrix))
        self.by_class.show_table(_with_study_links(classes.by_class_table(matrix), matrix))
        if has_other_classes:
            self._show(_Shown.MATRIX if len(matrix) <= classes.MOST_CLASSES_AT_A_GLANCE else _Shown.LARGEST)

    def _show(self, shown: _Shown) -> None:
        self.shown.offer({choice: choice.value for choice in _Shown}, shown)
        self._stack_of_views.setCurrentWidget(self.grid if shown is _Shown.MATRIX else self.confusions)
        self._axes.setText(_AXES if shown is _Shown.MATRIX else "")

    def _open_cell(self, true: int, predicted: int) -> None:
        if self._matrix is not None:
            self._open(self._matrix.rows_in_cell(true, predicted))

    def _open_confusion(self, index: int) -> None:
        if self._matrix is not None:
            self._open_cell(*self._matrix.confusions[index])

    def _open_of_class(self, place: int, cell: str) -> None:
        if cell == _STUDY:
            self.study(place)
        elif self._matrix is not None:
            self._open(self._matrix.rows_against_rest(place, cell))

    def _open(self, group: Group | None) -> None:
        if group is not None:
            self.workspace.cases_wanted.emit(Selection(QueueKind.CLASSIFIED, group), None)

    def study(self, place: int) -> None:
        """Makes this class the positive one, on every page."""
        workspace = self.workspace
        matrix = self._matrix
        if matrix is None or workspace.loaded is None or not _can_be_studied(matrix, place):
            return
        name = matrix.names[place]

        def announce(error: InputError | None) -> None:
            if error is not None:
                workspace.refused.emit(error)
            else:
                score = quoted(workspace.settings.score or "")
                workspace.announced.emit(f"Every page now studies {quoted(name)} against the rest, by {score}.")

        loaded = workspace.loaded
        workspace.attempt(lambda: workspace.change(options_to_study(loaded, workspace.changes.latest, name), announce))


def _is_studied(matrix: ClassMatrix, place: int) -> bool:
    return matrix.predictions.positives == (matrix.names[place],)


def _can_be_studied(matrix: ClassMatrix, place: int) -> bool:
    return bool(matrix.counts(place).positives) and not _is_studied(matrix, place)


def _with_study_links(table: TableSpec, matrix: ClassMatrix) -> TableSpec:
    def row_with_link(place: int) -> list[Cell]:
        link: Cell = "Study" if _can_be_studied(matrix, place) else ""
        name, *figures = table.row(place)
        return [name, MutedText("studied") if _is_studied(matrix, place) else link, *figures]

    links = Column("", ColumnKind.TEXT, opens=_STUDY, title="Study against the rest")
    return replace(table, columns=(table.columns[0], links, *table.columns[1:]), row=row_with_link)
