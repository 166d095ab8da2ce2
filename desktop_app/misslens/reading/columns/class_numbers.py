"""A score column that holds predicted class numbers. Class 2 is no more like class 1 than class 0 is."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.errors import InputError
from misslens.core.formatting import format_exact, quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.core.text import label_key
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.columns.labels import Labelling, read_label_groups
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.columns.role_names import ALARM_WORDS, ORDINAL_WORDS, PREDICTION_WORDS
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_MOST_DIGITS = 9
_CLASS_WORDS = rf"{PREDICTION_WORDS}|class|label"


class _ClassNumbers(NamedTuple):
    """The label's values, by what they mean."""

    positive: list[int]
    negative: list[int]
    unknown: list[int]

    @property
    def known(self) -> list[int]:
        return self.positive + self.negative


@visits_rows
def as_decisions(column: ColumnProfile, numbers: Floats, labelling: Labelling, settings: Settings) -> Floats | None:
    """A score that is 0 unless a positive class is predicted. None if the numbers are a ranking as they stand."""
    classes = _class_numbers(labelling)
    if classes is None or not _must_be_read_as_classes(column, numbers, classes, settings):
        return None
    # The highest class keeps its number, so that a threshold at that number goes on flagging it.
    is_highest = min(classes.positive) > max(classes.negative)
    flagged_score = max(1, *classes.positive) if is_highest else 1
    decisions = np.where(np.isin(numbers, classes.positive), float(flagged_score), 0.0)
    decisions[np.isnan(numbers) | np.isin(numbers, classes.unknown)] = np.nan
    return decisions


def class_number_warnings(table: Table, labelling: Labelling, settings: Settings) -> list[ResultWarning]:
    """Says so if the main score was read as classes, or could have been."""
    classes = _class_numbers(labelling)
    if classes is None or not settings.score or settings.confidence_of or settings.lower_is_positive:
        return []
    column = ColumnProfile(table, table.find_column(settings.score))
    if settings.score == settings.predicted or _ranking_serves(column, classes):
        return []
    try:
        numbers = read_numbers(table, column.index, settings.decimal, settings.missing)
    except InputError:
        return []
    if not _must_be_read_as_classes(column, numbers, classes, settings):
        if settings.query or not _may_be_alerts_or_classes(column, numbers, classes):
            return []
        text = f"{quoted(column.name)} holds only 0 and 1, so 1 is read as an alert and not as the label's class 1."
        return [ResultWarning("reading", text)]
    positives = " or ".join(format_exact(number) for number in sorted(classes.positive))
    text = f"{quoted(column.name)} holds the label's class numbers, so a row is flagged where it is {positives}."
    return [ResultWarning("reading", text)]


def _class_numbers(labelling: Labelling) -> _ClassNumbers | None:
    """None unless both classes are written as whole numbers."""
    by_meaning: dict[int | None, list[int]] = {POSITIVE: [], NEGATIVE: [], UNKNOWN: []}
    for value in labelling.values:
        key = label_key(value.text)
        if key.removeprefix("-").isdecimal() and len(key) <= _MOST_DIGITS:
            by_meaning[value.meaning].append(int(key))
        elif value.meaning != UNKNOWN:
            return None
    if not by_meaning[POSITIVE] or not by_meaning[NEGATIVE]:
        return None
    return _ClassNumbers(by_meaning[POSITIVE], by_meaning[NEGATIVE], by_meaning[UNKNOWN])


def _must_be_read_as_classes(
    column: ColumnProfile, numbers: Floats, classes: _ClassNumbers, settings: Settings
) -> bool:
    if settings.query or _ranking_serves(column, classes):
        return False
    if _may_be_alerts_or_classes(column, numbers, classes):
        return _one_means_class_one(column, numbers, classes, settings)
    if not _holds_classes(column, numbers, classes):
        return False
    return len(classes.known) > 2 or _is_coded_like_label(column, numbers, classes, settings)


def _ranking_serves(column: ColumnProfile, classes: _ClassNumbers) -> bool:
    """Whether the numbers are grades or alarms, or a threshold on them picks out the positive class anyway."""
    if column.name_has(ALARM_WORDS):
        return True
    is_graded = column.name_has(ORDINAL_WORDS)
    if min(classes.positive) > max(classes.negative):
        is_one_of_many = len(classes.positive) == 1 and len(classes.negative) > 1
        return is_graded or not is_one_of_many or not column.name_has(_CLASS_WORDS)
    return is_graded and len(classes.known) > 2 and max(classes.positive) < min(classes.negative)


def _may_be_alerts_or_classes(column: ColumnProfile, numbers: Floats, classes: _ClassNumbers) -> bool:
    """Beside three classes, 0 and 1 are a detector's alerts, or come from a model that never predicts the third."""
    if len(classes.known) <= 2 or 1 not in classes.negative or not column.name_has(PREDICTION_WORDS):
        return False
    return bool(np.isin(numbers[~np.isnan(numbers)], (0, 1)).all())


def _one_means_class_one(column: ColumnProfile, numbers: Floats, classes: _ClassNumbers, settings: Settings) -> bool:
    """Alerts fall on the positives, where a predicted class 1 falls on the rows of class 1."""
    if not settings.label or not column.table.has_column(settings.label):
        return False
    among_ones, among_positives = _shares_holding(1, numbers, column.table, settings.label, [[1], classes.positive])
    return among_ones >= among_positives


def _holds_classes(column: ColumnProfile, numbers: Floats, classes: _ClassNumbers) -> bool:
    first_numbers = column.numbers[~np.isnan(column.numbers)]
    if (first_numbers != np.round(first_numbers)).any():
        return False
    predicted = set(np.unique(numbers[~np.isnan(numbers)]).tolist()) - set(classes.unknown)
    if len(classes.known) > 2 and predicted <= {0, 1}:
        return False
    strangers = predicted - set(classes.known)
    if not strangers:
        return True
    # A class may be predicted that no row truly has.
    is_mostly_known = len(classes.known) > 2 and len(strangers) < len(predicted) / 2
    return is_mostly_known and column.name_has(_CLASS_WORDS) and all(number.is_integer() for number in strangers)


def _is_coded_like_label(column: ColumnProfile, numbers: Floats, classes: _ClassNumbers, settings: Settings) -> bool:
    """Of two codes the lower is positive. The column may yet use the higher for an alert, and then it disagrees."""
    table = column.table
    if not settings.label or not table.has_column(settings.label):
        return column.name_has(_CLASS_WORDS)
    sides = [classes.positive, classes.negative]
    among_positives, among_negatives = _shares_holding(classes.positive[0], numbers, table, settings.label, sides)
    return among_positives >= among_negatives


def _shares_holding(number: int, numbers: Floats, table: Table, label: str, groups: list[list[int]]) -> list[float]:
    """For each group of true classes, the share of its rows that hold the number."""
    grouping = read_label_groups(table, table.find_column(label))
    keys = np.array([label_key(text) for text in grouping.values])
    holds_number = numbers == number
    is_filled = ~np.isnan(numbers)
    shares = []
    for group in groups:
        in_group = np.isin(keys, [str(true_class) for true_class in group])[grouping.codes] & is_filled
        shares.append(int(np.count_nonzero(holds_number & in_group)) / max(1, int(np.count_nonzero(in_group))))
    return shares
