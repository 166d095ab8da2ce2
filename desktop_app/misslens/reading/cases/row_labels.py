"""Each row's label, from a label column, from raters' columns, or from a column of incidents."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import MISSING_MARKS, label_key
from misslens.evaluation.data.dataset import NEGATIVE, UNKNOWN
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.labels.agreement import consensus_labels
from misslens.reading.columns.categories import read_incident_names
from misslens.reading.columns.conditions.comparisons import rows_with_value
from misslens.reading.columns.error_cells import check_no_error_cells
from misslens.reading.columns.labels import Labelling, build_labelling, read_label_groups
from misslens.reading.inputs import OpenedTable
from misslens.reading.joining.joins import LISTED_COLUMN_NAME, JoinedLabels
from misslens.settings.settings import Settings


class RowLabels(NamedTuple):
    """The labels of a table's rows, and how its label values were understood."""

    label: Ints
    """Empty when an incident log will give the labels."""
    labelling: Labelling
    ratings: Ints | None = None
    """One row of labels per rater."""
    written: Grouping | None = None
    """The label column as it stands."""


def read_row_labels(opened: OpenedTable) -> RowLabels:
    table = opened.table
    settings = opened.settings
    if settings.rater:
        return _read_ratings(opened)
    if not settings.label:
        return RowLabels(_labels_from_incident_column(opened), Labelling(()))

    grouping = _read_label_column(opened, settings.label)
    labelling = _understand_values(opened, [grouping])
    label = labelling.apply(grouping)
    if opened.joined is not None and not opened.joined.is_by_row and settings.unlisted == "negative":
        listed_column = len(table.names) - 1
        label[rows_with_value(table, listed_column, "no", None)] = NEGATIVE
    return RowLabels(label, labelling, written=grouping)


def _read_label_column(opened: OpenedTable, name: str) -> Grouping:
    column = opened.table.find_column(name)
    grouping = read_label_groups(opened.table, column)
    check_no_error_cells(opened.table, column, grouping, opened.settings)
    return grouping


def _read_ratings(opened: OpenedTable) -> RowLabels:
    groupings = [_read_label_column(opened, name) for name in opened.settings.rater]
    labelling = _understand_values(opened, groupings)
    ratings = np.array([labelling.apply(grouping) for grouping in groupings])
    return RowLabels(consensus_labels(ratings, opened.settings.consensus), labelling, ratings)


def _labels_from_incident_column(opened: OpenedTable) -> Ints:
    if not opened.settings.incident:
        return np.zeros(0, np.int8)
    column = opened.table.find_column(opened.settings.incident, "incident")
    incidents = read_incident_names(opened.table, column, opened.settings.missing)
    return (incidents.codes > 0).astype(np.int8)


def _understand_values(opened: OpenedTable, groupings: list[Grouping]) -> Labelling:
    if opened.joined is None:
        counted = opened.table.counted
        stands_for = None if counted is None else counted.rows.stands_for
        return build_labelling(opened.table.name, groupings, opened.settings, stands_for)
    # The yes and no of a list of positives are not the analyst's values, so the stated classes do not apply.
    is_list = opened.settings.label == LISTED_COLUMN_NAME
    settings = Settings() if is_list else opened.settings
    dropped_values = _values_of_dropped_repeats(opened.joined, groupings)
    labelling = build_labelling(opened.table.name, [*groupings, dropped_values], settings)
    _check_repeats_agree(opened.joined, labelling, settings)
    return labelling


def _values_of_dropped_repeats(joined: JoinedLabels, groupings: list[Grouping]) -> Grouping:
    """Values that only dropped repeats have. They need a meaning too, or a conflict could not be told."""
    values: set[str] = set()
    for _, texts in joined.differing:
        values.update(texts)
    for grouping in groupings:
        values.difference_update(grouping.values)
    return Grouping(groupings[0].name, np.arange(1, len(values) + 1), ("", *sorted(values)))


def _check_repeats_agree(joined: JoinedLabels, labelling: Labelling, settings: Settings) -> None:
    meanings = {label_key(value.text): value.meaning for value in labelling.values}
    possibly_missing = map(label_key, (*MISSING_MARKS, *settings.missing))
    missing_keys = {"", *(key for key in possibly_missing if meanings.get(key) == UNKNOWN)}
    for case_id, texts in joined.differing:
        filled_texts = [text for text in texts if label_key(text) not in missing_keys]
        distinct_meanings = {meanings[label_key(text)] for text in filled_texts}
        if len(distinct_meanings) > 1:
            raise InputError(
                f"The labels file gives id {quoted(case_id)} conflicting labels: {quoted_list(filled_texts)}. Keep one."
            )
