"""The confusion matrix of several classes. It goes by the predicted class, so no threshold moves it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole, safe_divide
from misslens.core.row_work import visits_rows
from misslens.evaluation.class_spread import class_spreads
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.class_predictions import NO_CLASS, ClassPredictions
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping, narrow_codes
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.split import Split

MACRO_METRICS = ("precision", "recall", "f1")

_GROUPING_NAME = "class"

Group = tuple[Grouping, int]


class Confusion(NamedTuple):
    """A cell off the diagonal, by the positions of its classes."""

    true: int
    predicted: int


@dataclass(frozen=True, eq=False)
class ClassMatrix:
    """The cases of a split, by true and predicted class. Like scikit-learn's, it has the classes that occur there."""

    predictions: ClassPredictions
    names: tuple[str, ...]
    cells: Floats
    """The true class is the row, and the predicted class the column."""
    without_prediction: int
    """How many labelled rows are left out, for lack of a predicted class."""
    spread: CellSpread
    """Of each class against the others."""
    spread_of_accuracy: CellSpread
    """Of a matrix whose first cell is the right calls, and whose second is the wrong ones."""
    by_cell: Grouping
    """The rows of each cell. A row that is not counted has the empty value."""
    cell_codes: Ints
    """The code in `by_cell` of each of `cells`."""
    misses: Grouping
    """The wrongly predicted rows, by their true class."""
    false_alarms: Grouping
    """The same rows, by their predicted class."""

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def total(self) -> float:
        return int_if_whole(self.cells.sum())

    @cached_property
    def correct(self) -> float:
        return int_if_whole(np.trace(self.cells))

    @cached_property
    def against_rest(self) -> Counts:
        """Each class against the others, as arrays. Sums of the cells leave no crumb, as differences would."""
        errors = self.cells - np.diag(self.cells.diagonal())
        others = 1 - np.eye(len(self))
        true_negatives = ((others @ self.cells) * others).sum(axis=1)
        return Counts(self.cells.diagonal(), errors.sum(axis=0), errors.sum(axis=1), true_negatives)  # type: ignore[arg-type]

    def counts(self, place: int) -> Counts:
        return Counts.of(*(np.asarray(cell)[place] for cell in self.against_rest.cells))

    def metric_values(self, name: str) -> Floats:
        """One for each class, and NaN where it is undefined."""
        values: Floats = metric_specs()[name].count_formula.values(self.against_rest)
        return values

    @cached_property
    def accuracy(self) -> Metric:
        right_and_wrong = Counts.of(self.correct, max(0, self.total - self.correct), 0, 0)
        return Metrics(right_and_wrong, 1, self.spread_of_accuracy)["accuracy"]

    @cached_property
    def macro(self) -> dict[str, float | None]:
        """The plain mean over the classes. As in scikit-learn, a class for which it is undefined counts as 0."""
        if not self.total:
            return dict.fromkeys(MACRO_METRICS)
        return {name: float(np.nan_to_num(self.metric_values(name)).mean()) for name in MACRO_METRICS}

    @cached_property
    def has_undefined_metrics(self) -> bool:
        return any(np.isnan(self.metric_values(name)).any() for name in MACRO_METRICS)

    @cached_property
    def errors_of_positives(self) -> tuple[float, float]:
        """The misses and the false alarms of the classes that are studied, taken as one."""
        is_positive = np.isin(self.names, self.predictions.positives)
        return self.cells[is_positive][:, ~is_positive].sum(), self.cells[~is_positive][:, is_positive].sum()

    @cached_property
    def shares(self) -> Floats:
        """Each cell as a share of its true class."""
        shares: Floats = np.nan_to_num(safe_divide(self.cells, self.cells.sum(axis=1, keepdims=True)))
        return shares

    @cached_property
    def confusions(self) -> list[Confusion]:
        """The largest first."""
        true, predicted = np.nonzero(self.cells * (1 - np.eye(len(self))))
        order = np.argsort(-self.cells[true, predicted], kind="stable")
        return list(map(Confusion, true[order].tolist(), predicted[order].tolist()))

    def rows_in_cell(self, true: int, predicted: int) -> Group | None:
        code = int(self.cell_codes[true, predicted])
        return None if code == EMPTY_CODE else (self.by_cell, code)

    def rows_against_rest(self, place: int, cell: str) -> Group | None:
        """The rows behind a class's "tp", "fn" or "fp"."""
        if cell == "tp":
            return self.rows_in_cell(place, place)
        return (self.misses if cell == "fn" else self.false_alarms), place + 1


@visits_rows
def build_class_matrix(split: Split) -> ClassMatrix | None:
    """None unless the data has several classes, and predicts them."""
    predictions = split.dataset.classes
    if predictions is None:
        return None
    labelled = split.included & (predictions.true != NO_CLASS)
    counted = labelled & (predictions.predicted != NO_CLASS)
    class_count = len(predictions.names)
    flat_cells = predictions.true[counted].astype(np.int32) * class_count + predictions.predicted[counted]
    rows = np.bincount(flat_cells, minlength=class_count**2).reshape(class_count, class_count)
    cells = rows.astype(float)
    if split.dataset.weight is not None:
        cells = np.bincount(flat_cells, split.dataset.weight[counted], class_count**2).reshape(rows.shape)

    present = np.flatnonzero(rows.any(axis=0) | rows.any(axis=1))
    names = tuple(predictions.names[code] for code in present)
    among_present = np.ix_(present, present)
    cell_codes = np.where(rows > 0, np.cumsum(rows > 0).reshape(rows.shape), EMPTY_CODE)
    cell_codes = narrow_codes(cell_codes, int(cell_codes.max()) + 1)
    code_of_row = np.zeros(len(counted), cell_codes.dtype)
    code_of_row[counted] = cell_codes.ravel()[flat_cells]
    cell_names = [
        f"{predictions.names[true]} predicted as {predictions.names[predicted]}"
        for true, predicted in zip(*np.nonzero(rows), strict=True)
    ]
    wrong = counted & (predictions.true != predictions.predicted)
    spreads = class_spreads(split, predictions, counted)
    return ClassMatrix(
        predictions=predictions,
        names=names,
        cells=cells[among_present],
        without_prediction=int(np.count_nonzero(labelled & ~counted)),
        spread=spreads.by_class.select(present),
        spread_of_accuracy=spreads.of_accuracy,
        by_cell=Grouping(_GROUPING_NAME, code_of_row, ("", *cell_names)),
        cell_codes=cell_codes[among_present],
        misses=_by_class(wrong, predictions.true, present, [f"{name} predicted as another" for name in names]),
        false_alarms=_by_class(
            wrong, predictions.predicted, present, [f"another predicted as {name}" for name in names]
        ),
    )


def _by_class(rows: Mask, class_of_row: Ints, present: Ints, group_names: list[str]) -> Grouping:
    codes = np.zeros(len(rows), np.int16)
    codes[rows] = np.searchsorted(present, class_of_row[rows]) + 1
    return Grouping(_GROUPING_NAME, codes, ("", *group_names))
