"""Judgements as numbers: what a document gains the ranking that has it."""

import math

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.core.text import label_key
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN, Dataset


def grade_of(text: str, label: int) -> float:
    """A word counts as 1 if it means relevant. As in trec_eval, a grade below 0 costs nothing."""
    if label == UNKNOWN:
        return 0.0
    number = _number_in(text)
    return float(label == POSITIVE) if math.isnan(number) else max(number, 0.0)


@visits_rows
def grades_in(dataset: Dataset) -> Floats | None:
    """`grade_of` each row. None without a column of labels."""
    written = dataset.written_labels
    if written is None:
        return None
    number = np.array([_number_in(text) for text in written.values])[written.codes]
    grade: Floats = np.where(np.isnan(number), dataset.label == POSITIVE, np.maximum(number, 0.0))
    grade[dataset.label == UNKNOWN] = 0.0
    return grade


def _number_in(text: str) -> float:
    try:
        number = float(label_key(text))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan
