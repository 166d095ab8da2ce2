"""Allowing for errors that come in bursts, as they do in a series over time."""

import numpy as np
import pandas as pd

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.times import DAY
from misslens.evaluation.splits.split import Split


def clusters_of(split: Split, rows: Ints) -> Ints | None:
    """Numbers the rows that err together: those of one incident, and else those of one entity on one day.

    None unless the data is a series, with incidents or entities.
    """
    dataset = split.dataset
    if split.incidents is None and (dataset.entity is None or dataset.times is None):
        return None
    keys = np.arange(len(rows))
    if dataset.times is not None:
        keys = pd.factorize(dataset.times.wall[rows] // DAY)[0]
        if dataset.entity is not None:
            keys = keys * len(dataset.entity.values) + dataset.entity.codes[rows]
    if split.incidents is not None:
        incident = split.incidents.spans.incident_of_row[rows]
        keys = np.where(incident >= 0, -1 - incident, keys)
    clusters: Ints = pd.factorize(keys)[0]
    return clusters


def design_effect(clusters: Ints, is_error: Mask, weight: Floats | None) -> float:
    """How many of these cases say as much as one independent case does."""
    cases = np.bincount(clusters, weight)
    errors = np.bincount(clusters, is_error if weight is None else is_error * weight)
    rate = errors.sum() / cases.sum()
    variance_if_independent = cases.sum() * rate * (1 - rate)
    return max(1.0, float(np.sum((errors - rate * cases) ** 2) / variance_if_independent))
