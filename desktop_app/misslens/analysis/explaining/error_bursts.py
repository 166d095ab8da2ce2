"""Which cases of one class may err together, so that one burst of errors is not taken for a pattern."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from misslens.analysis.explaining.signals import is_series
from misslens.core.arrays import Ints, take_optional
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.bursts import Clusters
from misslens.evaluation.splits.clusters import number_periods, number_series_clusters
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows
from misslens.review.queues import refer_to


class ErrorBursts:
    """The positives, for misses ("fn"), or the negatives, for false alarms ("fp"), in the order of the sweep."""

    def __init__(self, loaded: LoadedData, evaluation: ScoredEvaluation, cell: str) -> None:
        cases = evaluation.sweep.cases
        in_class = cases.positive if cell == "fn" else ~cases.positive
        self._loaded = loaded
        self._split = evaluation.split
        self._cases = refer_to(evaluation.split, evaluation.settings.unit, cases, in_class)
        self._is_error = cases.in_cell(cell, evaluation.cutoff)[in_class]
        self._weight = take_optional(cases.weight, in_class)
        self._days_by_column: dict[str, Clusters] = {}

    def clusterings(self, time_columns: Iterable[str] = ()) -> list[Clusters]:
        """Those to allow for in a claim that names an hour or a weekday of these columns, or else any other claim.

        One bad day, on all hosts at once or among payments, says nothing of its weekday. So any data has days.
        """
        in_series = [] if self._in_series is None else [self._in_series]
        return [*in_series, *map(self._days_of, time_columns)]

    def design_effect(self, time_columns: Iterable[str] = ()) -> float:
        return max((clusters.design_effect for clusters in self.clusterings(time_columns)), default=1.0)

    @cached_property
    def _rows(self) -> Ints:
        return first_rows(self._loaded, self._cases)

    @cached_property
    def _in_series(self) -> Clusters | None:
        loaded = self._loaded
        has_entities_in_time = loaded.dataset.entity is not None and loaded.dataset.times is not None
        has_neighbours = loaded.spans is not None or has_entities_in_time or is_series(loaded)
        if not has_neighbours or self._cases.is_incident.any():
            return None
        spans = None if self._split.incidents is None else self._split.incidents.spans
        return Clusters(number_series_clusters(self._split.dataset, spans, self._rows), self._is_error, self._weight)

    def _days_of(self, name: str) -> Clusters:
        if name not in self._days_by_column:
            compared = self._loaded.condition_reader().rows
            times = compared.times(compared.table.find_column(name)).wall[self._rows]
            days = number_periods(np.where(self._rows >= 0, times, NO_TIME), DAY)
            self._days_by_column[name] = Clusters(days, self._is_error, self._weight)
        return self._days_by_column[name]
