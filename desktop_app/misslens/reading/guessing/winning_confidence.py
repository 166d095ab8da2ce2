"""Notices a score that is the confidence in whichever class won, which read as it stands would rank nothing."""

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.errors import InputError, Question
from misslens.core.formatting import format_exact, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import label_key
from misslens.reading.columns import relations, roles
from misslens.reading.columns.categories import read_categories
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.columns.labels import Labelling
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.columns.role_names import PREDICTION_WORDS
from misslens.reading.engine import limits
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_PREDICTED_CLASS_WORDS = rf"{PREDICTION_WORDS}|labels?|class|output|decision|verdict|answer|guess|judge|model"


@visits_rows
def check_score_is_no_confidence(table: Table, label: Ints, labelling: Labelling, settings: Settings) -> None:
    """Raises a Question if the score stays high beside a predicted class that no threshold on it gives."""
    is_settled = settings.confidence_of or settings.plain_score or settings.lower_is_positive
    if is_settled or not settings.score or not settings.label or len(label) < relations.LEAST_ROWS:
        return
    score = ColumnProfile(table, table.find_column(settings.score))
    classes = {label_key(value.text) for value in labelling.values}
    if (score.numbers < relations.least_confidence(len(classes))).any():
        return
    taken = [settings.label, settings.score, *settings.compare]
    columns = [*roles.available_columns(table, taken), *roles.available_items(table, taken)]
    predictions = [column for column in columns if _could_be_predicted_class(column, classes)]
    if not predictions:
        return
    try:
        scores = read_numbers(table, score.index, settings.decimal, settings.missing)
    except InputError:
        return
    if not relations.could_be_winning_confidence(scores, len(classes)):
        return
    names = [column.name for column in predictions if _is_independent_of(column, scores)]
    if not names:
        return
    choices = [(f"The confidence in {name}", {"confidence_of": name}) for name in names]
    raise Question(
        f"{quoted(score.name)} never falls below {format_exact(float(np.nanmin(scores)))}, whichever class "
        f"{quoted(names[0])} names. Is it the confidence in that class, or the positive class's score?",
        f"Give --confidence-of {quoted(names[0])} or --plain-score.",
        [*choices, ("The positive class's score", {"plain_score": True})],
    )


def _could_be_predicted_class(column: ColumnProfile, classes: set[str]) -> bool:
    """It is named as a model's answer, or else it holds the label's own words."""
    if not column.values or roles.holds_probabilities(column):
        return False
    has_label_values = len(column.values & classes) > len(column.values) / 2
    if column.name_has(_PREDICTED_CLASS_WORDS):
        # A model may have a class, such as "unsure", that the truth has not.
        has_few_values = len(column.values) <= len(classes) + 1
        return has_label_values or (has_few_values and column.name_has(PREDICTION_WORDS, "label"))
    return has_label_values and not column.holds_only_yes_or_no and not column.holds_only_numbers


def _is_independent_of(prediction: ColumnProfile, scores: Floats) -> bool:
    """Whether several classes are predicted, and not by thresholds on the score."""
    grouping = read_categories(prediction.table, prediction.index)
    if len(grouping.values) > limits.LABEL_VALUES:
        return False
    classes = relations.class_codes(grouping.values)[grouping.codes]
    return bool(classes.max() > 0) and not relations.thresholds_reproduce(classes, scores)
