"""A labels file that covers both the validation file and the held-out file."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset
from misslens.reading.joining.joins import JoinedLabels


class SplitFile(NamedTuple):
    """The rows of one of the two files, and how its labels were joined to them."""

    dataset: Dataset
    joined: JoinedLabels | None

    @property
    def own_row_count(self) -> int:
        """The rows after these are labels that the file has no row for."""
        return len(self.dataset) - (self.joined.without_score if self.joined else 0)


@visits_rows
def without_labels_of(other: SplitFile, file: SplitFile) -> Dataset:
    """Filters out the labels of the other file's cases, which would count as cases without a score."""
    dataset = file.dataset
    start = file.own_row_count
    if start == len(dataset) or dataset.identity is None or other.dataset.identity is None:
        return dataset
    matching = np.ones(len(dataset), bool) if dataset.matching is None else dataset.matching.copy()
    matching[start:] &= ~np.isin(dataset.identity[start:], other.dataset.identity[: other.own_row_count])
    return replace(dataset, matching=matching)
