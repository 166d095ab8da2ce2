"""The traits by which groups of cases are compared: each describing column, or what can be measured of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.core.arrays import Array, Floats, Ints
from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.times import SECOND
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.dataset import OPEN_END
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.distributions import Distribution, effective_size, in_bands
from misslens.reading.columns.categories import estimate_distinct_values, read_categories
from misslens.reading.columns.conditions.comparisons import MOST_VALUES_LISTED
from misslens.reading.columns.conditions.text_features import split_tags, tag_separator
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows
from misslens.review.queues import list_cases
from misslens.review.selection import QueueOrder, Selection
from misslens.settings.conditions.tree import WEEKDAYS

MOST_SAMPLED = 20_000
_SEED = 0
_MOST_NUMBERS_AS_NAMES = 4
"""A column of so few different numbers, such as 0 and 1, has shares and no useful median."""
_MOST_TAGS = 12
_HOURS_IN_A_BAND = 6
_HOUR_BANDS = tuple(f"{hour} to {hour + _HOURS_IN_A_BAND - 1}" for hour in range(0, 24, _HOURS_IN_A_BAND))


class TraitKind(Enum):
    """What a trait's values are."""

    CATEGORY = auto()
    NUMBER = auto()
    SECONDS = auto()


@dataclass(frozen=True, eq=False)
class Trait:
    """Something that each case has a value of."""

    title: str
    """The column's name, or such as length(text)."""
    column: str | None
    """None for an incident's duration."""
    kind: TraitKind
    names: Sequence[str] | None = None
    """What each code of a category stands for. None where the values are the numbers themselves."""
    time_columns: tuple[str, ...] = ()
    """The column, if the trait is its hour or its weekday."""

    def as_categories(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """Its values in two groups, with numbers in bands. Having no value is a category too."""
        if self.kind is TraitKind.CATEGORY:
            return np.nan_to_num(first, nan=-np.inf), np.nan_to_num(second, nan=-np.inf)
        return in_bands(first, second)


class TraitReader(NamedTuple):
    """A trait, and how to get its values."""

    trait: Trait
    values_of: Callable[[CaseRefs], Floats]
    """NaN for a case that has none."""


@dataclass(frozen=True, eq=False)
class CaseGroup:
    """The cases of some cells of the matrix or, if they are very many, a random sample of them."""

    cases: CaseRefs
    weight: Floats
    whole_size: float
    """The effective size of all the cases. A sample says no more than they do."""
    is_sample: bool = False

    def distribution(self, values: Array, design_effect: float) -> Distribution:
        return Distribution.of(values, self.weight, self.whole_size / design_effect)


@visits_rows
def cases_in(loaded: LoadedData, evaluation: ScoredEvaluation, cell: str) -> CaseRefs:
    """The validation cases in one cell of the matrix, in the order of the sweep."""
    return list_cases(loaded, evaluation, Selection(cell, order=QueueOrder.FILE))


def has_every_case(loaded: LoadedData, *cells: str) -> bool:
    """The negatives that an engine sends are its highest, and so no sample of the rest."""
    return not loaded.dataset.hides_cases or set(cells) <= {"tp", "fn"}


@visits_rows
def sample_group(loaded: LoadedData, evaluation: ScoredEvaluation, *cells: str) -> CaseGroup:
    """The sample is seeded. A case's chance is in proportion to its weight, so that no heavy one is overlooked.

    The group is empty unless every case of these cells is at hand.
    """
    if not has_every_case(loaded, *cells):
        return CaseGroup(CaseRefs.of([]), np.ones(0), 0)
    cases = CaseRefs.concatenate(*(cases_in(loaded, evaluation, cell) for cell in cells))
    counted = evaluation.sweep.cases
    weight = counted.weight
    if weight is not None:
        weight = np.concatenate([weight[counted.in_cell(cell, evaluation.cutoff)] for cell in cells])
        cases = cases.select(weight > 0)
        weight = weight[weight > 0].astype(float)
    whole_size = len(cases) if weight is None else effective_size(weight)
    if len(cases) <= MOST_SAMPLED:
        return CaseGroup(cases, np.ones(len(cases)) if weight is None else weight, whole_size)
    generator = np.random.default_rng(_SEED)
    if weight is None:
        drawn = generator.choice(len(cases), MOST_SAMPLED, replace=False)
    else:
        drawn = generator.choice(len(cases), MOST_SAMPLED, p=weight / weight.sum())
    return CaseGroup(cases.select(np.sort(drawn)), np.ones(MOST_SAMPLED), whole_size, is_sample=True)


@visits_rows
def read_traits(loaded: LoadedData) -> Iterator[TraitReader]:
    """One at a time, so that no more than one column need be in memory."""
    for name, kind in describing_columns(loaded).kinds.items():
        report_progress()
        try:
            yield from _traits_of_column(loaded, name, kind)
        except InputError:
            # Dates that cannot be read without a question are not worth one here.
            continue
    spans = loaded.spans
    if spans is not None and loaded.settings.unit == "incidents" and loaded.dataset.times is not None:
        yield TraitReader(Trait("duration", None, TraitKind.SECONDS), partial(_durations, spans))


def _traits_of_column(loaded: LoadedData, name: str, kind: ColumnKind) -> Iterator[TraitReader]:
    table = loaded.table
    if not table.has_column(name):
        yield _log_trait(loaded, name)
        return
    column = table.find_column(name)
    compared = loaded.condition_reader().rows
    at_rows = partial(_values_at_rows, loaded)
    if kind is ColumnKind.NUMBER:
        has_few = estimate_distinct_values(table, column) <= _MOST_NUMBERS_AS_NAMES
        trait = Trait(name, name, TraitKind.CATEGORY if has_few else TraitKind.NUMBER)
        numbers = read_numbers(table, column, loaded.settings.decimal, loaded.settings.missing)
        yield TraitReader(trait, partial(at_rows, numbers))
    elif kind is ColumnKind.TEXT:
        lengths = compared.read_function(column, "length")
        yield TraitReader(Trait(f"length({name})", name, TraitKind.NUMBER), partial(at_rows, lengths))
    elif kind is ColumnKind.TIME:
        hours = partial(at_rows, compared.read_function(column, "hour"))
        hour_trait = Trait(f"hour({name})", name, TraitKind.CATEGORY, _HOUR_BANDS, time_columns=(name,))
        yield TraitReader(hour_trait, lambda cases: hours(cases) // _HOURS_IN_A_BAND)
        weekdays = compared.read_function(column, "weekday")
        weekday_trait = Trait(f"weekday({name})", name, TraitKind.CATEGORY, WEEKDAYS, time_columns=(name,))
        yield TraitReader(weekday_trait, partial(at_rows, weekdays))
    elif estimate_distinct_values(table, column) <= MOST_VALUES_LISTED:
        grouping = read_categories(table, column)
        separator = tag_separator(table, column) if kind is ColumnKind.TAGS else None
        codes_of = partial(at_rows, grouping.codes)
        if separator is None:
            yield TraitReader(Trait(name, name, TraitKind.CATEGORY, grouping.values), codes_of)
        else:
            yield from _tag_traits(name, [split_tags(cell.lower(), separator) for cell in grouping.values], codes_of)


def _tag_traits(name: str, lists: list[list[str]], codes_of: Callable[[CaseRefs], Floats]) -> Iterator[TraitReader]:
    """Whether a case has each of the tags that are in the most lists. `lists` are the column's, by code."""
    tags, list_counts = np.unique([tag for tags in lists for tag in tags], return_counts=True)

    def has_tag(by_code: Floats, cases: CaseRefs) -> Floats:
        codes: Ints = np.nan_to_num(codes_of(cases), nan=-1).astype(int)
        return by_code[codes]

    for tag in tags[np.argsort(-list_counts, kind="stable")[:_MOST_TAGS]]:
        # The last entry serves the cases without a row.
        by_code = np.array([*(tag in tags for tags in lists), np.nan], float)
        yield TraitReader(
            Trait(f"{name} has {tag}", name, TraitKind.CATEGORY, ("no", "yes")), partial(has_tag, by_code)
        )


def _values_at_rows(loaded: LoadedData, by_row: Array, cases: CaseRefs) -> Floats:
    """An incident has the value of its first row."""
    rows = first_rows(loaded, cases)
    return np.where(rows >= 0, by_row[rows].astype(float), np.nan)


def _log_trait(loaded: LoadedData, name: str) -> TraitReader:
    grouping = loaded.grouping(name)
    incident_codes = grouping.incident_codes
    spans = loaded.spans
    assert incident_codes is not None and spans is not None

    def codes_of(cases: CaseRefs) -> Floats:
        numbers = spans.incident_of_row[cases.rows(for_incidents=0)]
        numbers[cases.is_incident] = cases.incident_numbers
        return np.where(numbers >= 0, incident_codes[numbers], np.nan)

    return TraitReader(Trait(name, name, TraitKind.CATEGORY, grouping.values), codes_of)


def _durations(spans: IncidentSpans, cases: CaseRefs) -> Floats:
    numbers = cases.incident_numbers
    ends = spans.end[numbers]
    seconds = np.full(len(cases), np.nan)
    seconds[cases.is_incident] = np.where(ends == OPEN_END, np.nan, (ends - spans.onset[numbers]) / SECOND)
    return seconds
