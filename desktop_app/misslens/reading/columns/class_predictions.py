"""Reads the class that is predicted for each row: from a column of classes, or as the highest probability."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.progress import with_progress
from misslens.core.result_warning import ResultWarning
from misslens.core.text import DATABASE_NULL, MISSING_MARKS, label_key, looks_like_number
from misslens.evaluation.data.class_predictions import NO_CLASS, ClassPredictions
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.data.grouping import Grouping
from misslens.reading.columns.categories import estimate_distinct_values, read_categories
from misslens.reading.columns.class_probabilities import LEAST_CLASSES, ProbabilityColumns, probability_columns_for
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.columns.error_cells import check_no_error_cells
from misslens.reading.columns.labels import Labelling, in_class_order, read_label_groups
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.columns.predicted_labels import holds_predictions_of
from misslens.reading.columns.scores import read_yes_or_no
from misslens.reading.engine import limits
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings


class Predicted(NamedTuple):
    """Each row's predicted class, as a position in `names`. An empty name stands for no prediction."""

    codes: Ints
    names: Sequence[str]


def read_class_predictions(table: Table, labelling: Labelling, settings: Settings) -> ClassPredictions | None:
    """None unless the label has several classes, and the detector predicts one of them."""
    classes = labelling.classes
    if not settings.label or settings.query or len(classes) < LEAST_CLASSES:
        return None
    probabilities = probability_columns_for(table, classes, settings.score)
    column = settings.predicted or settings.confidence_of or _score_that_holds_classes(table, classes, settings)
    if column and (settings.predicted or _names_a_class(table, column, classes)):
        predicted = read_predicted_column(table, column, labelling, settings)
    elif probabilities is not None and probabilities.class_of(settings.score):
        column = None
        predicted = _highest_probability(table, probabilities, settings)
    else:
        return None

    spelling_by_key = {label_key(name): name for name in (*reversed(predicted.names), *classes) if name}
    names = in_class_order(spelling_by_key.values())
    code_by_key = {label_key(name): code for code, name in enumerate(names)}
    labels = read_label_groups(table, table.find_column(settings.label))
    true_codes = {label_key(name): code_by_key[label_key(name)] for name in classes}
    probability_columns = {} if probabilities is None else probabilities.by_class
    return ClassPredictions(
        names=names,
        true=_recoded(labels.codes, labels.values, true_codes),
        predicted=_recoded(predicted.codes, predicted.names, code_by_key),
        column=column,
        probability_columns={
            spelling_by_key.get(label_key(name), name): own for name, own in probability_columns.items()
        },
        positives=in_class_order(value.text for value in labelling.values if value.meaning == POSITIVE),
    )


def _score_that_holds_classes(table: Table, classes: Sequence[str], settings: Settings) -> str | None:
    if not settings.score:
        return None
    score = ColumnProfile(table, table.find_column(settings.score))
    return score.name if holds_predictions_of(score, set(map(label_key, classes))) else None


def _names_a_class(table: Table, column: str, classes: Sequence[str]) -> bool:
    """The winner beside a confidence may be a mere yes or no."""
    profile = ColumnProfile(table, table.find_column(column))
    return not profile.holds_only_yes_or_no and not profile.values.isdisjoint(map(label_key, classes))


def _recoded(codes: Ints, values: Sequence[str], code_by_key: Mapping[str, int]) -> Ints:
    new_codes = [code_by_key.get(label_key(value), NO_CLASS) for value in values]
    return np.array(new_codes, np.int16)[codes]


def read_predicted_column(table: Table, name: str, labelling: Labelling, settings: Settings) -> Predicted:
    """Raises unless it holds some of the label's classes."""
    column = table.find_column(name, "predicted")
    grouping = read_predicted_groups(table, column)
    check_no_error_cells(table, column, grouping, settings)
    class_keys = set(map(label_key, labelling.classes))
    no_class = {"", DATABASE_NULL, *MISSING_MARKS, *map(label_key, (*settings.missing, *settings.unknown))} - class_keys
    names = ["" if label_key(value) in no_class else value for value in grouping.values]
    keys = set(map(label_key, names))
    holds_scores = any(looks_like_number(key) and "." in key for key in keys - class_keys)
    if holds_scores or keys.isdisjoint(class_keys):
        held = quoted_list(filter(None, names)) or "nothing"
        classes = quoted_list(labelling.classes)
        raise InputError(
            f"Column {quoted(name)} of {table.name} holds {held}, and the label holds {classes}.",
            "Write the predicted classes as the label does, or name another column with --predicted.",
        )
    return Predicted(grouping.codes, names)


def read_predicted_groups(table: Table, column: int) -> Grouping:
    if estimate_distinct_values(table, column) < 2 * limits.LABEL_VALUES:
        grouping = read_categories(table, column)
        if len(grouping.values) - 1 <= limits.LABEL_VALUES:
            return grouping
    raise InputError(
        f"Column {quoted(table.names[column])} of {table.name} has more than {limits.LABEL_VALUES:,} different "
        "values, which is the limit for classes.",
        "Name another with --predicted, or give a score with --score.",
    )


def read_predicted_decisions(table: Table, detector: Detector, labelling: Labelling, settings: Settings) -> Floats:
    """A score that is 1 where a positive class is predicted, and 0 where any other is."""
    if detector.lower_is_positive:
        raise InputError(
            "Predicted classes have no low end to flag.", "Leave out --lower-is-positive, or give --score."
        )
    if len(labelling.classes) < LEAST_CLASSES:
        return read_yes_or_no(table, table.find_column(detector.score or ""), labelling, settings)
    predicted = read_predicted_column(table, detector.score or "", labelling, settings)
    positives = {label_key(value.text) for value in labelling.values if value.meaning == POSITIVE}
    positives.update(map(label_key, settings.positive))
    decisions = [float(label_key(name) in positives) if name else np.nan for name in predicted.names]
    return np.array(decisions)[predicted.codes]


def _highest_probability(table: Table, probabilities: ProbabilityColumns, settings: Settings) -> Predicted:
    """A tie goes to the first column, as with argmax. A row that lacks a probability has no prediction."""
    class_by_column = {table.names.index(column): name for name, column in probabilities.by_class.items()}
    columns = sorted(class_by_column)
    sign = -1 if settings.lower_is_positive else 1

    def read() -> Ints:
        row_count = table.database.scalar(f"SELECT count(*) FROM {table.hold(columns)}")
        highest = np.full(row_count, -np.inf)
        codes = np.ones(row_count, np.int16)
        for code, column in enumerate(with_progress(columns), start=1):
            probability = sign * read_numbers(table, column, settings.decimal, settings.missing)
            codes[probability > highest] = code
            np.maximum(highest, probability, out=highest)
        codes[np.isnan(highest)] = 0
        return codes

    codes = table.cached(("highest", tuple(columns), sign, settings.decimal, settings.missing), read)
    return Predicted(codes, ["", *(class_by_column[column] for column in columns)])


def class_warnings(
    classes: ClassPredictions | None, labelling: Labelling, settings: Settings
) -> Iterator[ResultWarning]:
    if classes is None:
        return
    true_classes = {value.text for value in labelling.values if value.meaning != UNKNOWN}
    never_true = [name for name in classes.names if name not in true_classes]
    if never_true and classes.column:
        text = f"{quoted(classes.column)} holds {quoted_list(never_true)}, which no row has for its label."
        yield ResultWarning("reading", text)
    for name, column in classes.probability_columns.items():
        if column == settings.score and (name,) != classes.positives and not settings.lower_is_positive:
            positives = quoted_list(classes.positives or settings.positive)
            text = f"{quoted(column)} is the probability of {quoted(name)}, but the positive class is {positives}."
            yield ResultWarning("reading", text)
