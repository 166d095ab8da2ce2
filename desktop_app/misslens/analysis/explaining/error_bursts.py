"""Which cases of one class may err together, so that one burst of errors is not taken for a pattern."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from misslens.analysis.explaining.cluster_guess import clusters_by_column
from misslens.analysis.explaining.signals import clusters_in_series
from misslens.analysis.explaining.traits import Trait, TraitKind
from misslens.core.arrays import Floats, Ints, Mask, take_optional
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.candidate_columns import Trait as SliceTrait
from misslens.evaluation.slices.related_errors import ClassErrors, likeness_in_clusters
from misslens.evaluation.splits.clusters import number_periods
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows
from misslens.review.queues import refer_to


class ErrorBursts:
    """The positives, for misses ("fn"), or the negatives, for false alarms ("fp"), in the order of the sweep.

    They are related in two ways. Neighbours in time are so for a while, and that is allowed for in every claim. The
    cases of a cluster that a column names are so throughout, which matters as far as a claim sets clusters apart.
    """

    def __init__(self, loaded: LoadedData, evaluation: ScoredEvaluation, cell: str) -> None:
        cases = evaluation.sweep.cases
        in_class = cases.positive if cell == "fn" else ~cases.positive
        self._loaded = loaded
        self._cases = refer_to(evaluation.split, evaluation.settings.unit, cases, in_class)
        is_error = cases.in_cell(cell, evaluation.cutoff)[in_class]
        self._errors = ClassErrors(is_error, take_optional(cases.weight, in_class), cases.is_sample)
        self._by_column = clusters_by_column(loaded)
        self._named = take_optional(cases.cluster, in_class)
        if cases.cluster is None and self._by_column is not None:
            self._named = self._by_column.numbers[self._rows]
        self._days_by_column: dict[str, Ints] = {}
        self._design_effects: dict[tuple[str, ...], float] = {}

    def p_value(self, members: Mask, traits: Sequence[SliceTrait]) -> float:
        """The chance of so many errors in the slice that has these traits."""
        errors = self._errors
        time_columns = [trait.column for trait in traits if trait.is_of_time]
        p_values = [errors.p_value(members, bursts) for bursts in self._bursts(time_columns)]
        p = max(p_values) if p_values else errors.p_value(members, cluster=None)
        if self._by_column is None or any(self._is_subject(trait.column) and trait.sign == "=" for trait in traits):
            return p
        assert self._named is not None
        # The slice stands if it holds between the clusters, or within them.
        between = errors.p_value(members, self._named)
        within = errors.p_value_within(members, self._named, self._in_series)
        return max(p, min(between, within))

    def design_effect(self, trait: Trait, cases: Sequence[CaseRefs], values: Sequence[Floats]) -> float:
        """How many cases say as much of a trait as one independent case does.

        `cases` are some errors and some right cases, and `values` the trait's values in each of the two groups.
        """
        time_columns = trait.time_columns
        if time_columns not in self._design_effects:
            effects = map(self._errors.design_effect, self._bursts(time_columns))
            self._design_effects[time_columns] = max(effects, default=1.0)
        of_bursts = self._design_effects[time_columns]
        if self._by_column is None or (self._is_subject(trait.column) and trait.kind is TraitKind.CATEGORY):
            return of_bursts
        rows = first_rows(self._loaded, CaseRefs.concatenate(*cases))
        likeness = likeness_in_clusters(np.concatenate(trait.as_categories(*values)), self._by_column.numbers[rows])
        return of_bursts + likeness * max(0.0, self._design_effect_of_named - of_bursts)

    def _is_subject(self, column: str | None) -> bool:
        """What is said of one host is not meant to hold of others."""
        return self._by_column is not None and self._by_column.is_subject and self._by_column.column == column

    @cached_property
    def _design_effect_of_named(self) -> float:
        assert self._named is not None
        return self._errors.design_effect(self._named)

    def _bursts(self, time_columns: Iterable[str]) -> list[Ints]:
        """One bad day, on all hosts at once or among payments, says nothing of its weekday. So any data has days."""
        in_series = [] if self._in_series is None else [self._in_series]
        return [*in_series, *map(self._days_of, time_columns)]

    @cached_property
    def _rows(self) -> Ints:
        return first_rows(self._loaded, self._cases)

    @cached_property
    def _in_series(self) -> Ints | None:
        clusters = None if self._cases.is_incident.any() else clusters_in_series(self._loaded)
        return None if clusters is None else clusters.numbers[self._rows]

    def _days_of(self, name: str) -> Ints:
        if name not in self._days_by_column:
            compared = self._loaded.condition_reader().rows
            times = compared.times(compared.table.find_column(name)).wall[self._rows]
            self._days_by_column[name] = number_periods(np.where(self._rows >= 0, times, NO_TIME), DAY)
        return self._days_by_column[name]
