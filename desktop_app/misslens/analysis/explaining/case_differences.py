"""How one error differs from the cases of its class that the detector got right.

The groups are summed up once for a threshold. After that, setting a case against them visits no row.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.analysis.explaining.error_bursts import ErrorBursts
from misslens.analysis.explaining.traits import (
    CaseGroup,
    Trait,
    TraitKind,
    TraitReader,
    cases_in,
    has_every_case,
    read_traits,
    sample_group,
)
from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.distributions import Distribution, likelihood_ratio
from misslens.reading.loading import LoadedData

MOST_DIFFERENCES = 6
_FEWEST_TO_COMPARE_WITH = 5
_COMMONEST_TELLING_VALUE = 0.6
_TAIL = 0.25
_LEAST_LIFT = 1.5
"""Among very many cases, a difference can be beyond chance and yet too slight to explain one."""
_CHANCE_OF_A_FALSE_TREND = 0.05
_CHANCE_OF_A_FALSE_ODDITY = 0.1
"""Both are for a case, over all of its traits."""
_WEIGHT_OF_AN_ODDITY = 0.5


class _Cells(NamedTuple):
    """What the errors of one kind are set against."""

    right: tuple[str, ...]
    beside: tuple[str, ...]


_CELLS_BY_ERROR = {"fn": _Cells(right=("tp",), beside=("fp", "tn")), "fp": _Cells(right=("tn",), beside=("tp",))}


class Difference(NamedTuple):
    """One trait in which a case stands out. A figure is a share for a category, and else a median."""

    trait: Trait
    value: float
    """NaN for a missing number, whose figures are the shares without one."""
    right_figure: float
    """Among the caught or, for a false alarm, the rightly ignored."""
    beside_figure: float | None
    """Among the negatives or, for a false alarm, the caught. None if they have no such trait."""
    share_passed: float | None
    """For a number: the share of the right cases that it lies above or, if negative, below."""
    strength: float

    @property
    def has_medians(self) -> bool:
        return self.share_passed is not None


class CaseDifferences(NamedTuple):
    """How a case stands out, the most telling first."""

    cell: str
    differences: list[Difference]
    is_from_sample: bool
    trait_count: int
    """How many traits were compared."""


class _Spread(NamedTuple):
    """One trait among the errors, the right cases of their class, and the cases shown beside those."""

    errors: Distribution
    right: Distribution
    beside: Distribution


@dataclass(frozen=True, eq=False)
class _TraitProfile:
    """A trait's spread, and its value for each error."""

    trait: Trait
    values: Floats
    spread: _Spread
    missing: _Spread | None
    """For numbers: of 1 where a case has none, and 0 elsewhere."""


@dataclass(frozen=True, eq=False)
class _ErrorProfiles:
    """The misses or the false alarms."""

    cases: CaseRefs
    """Sorted."""
    traits: list[_TraitProfile]
    is_from_sample: bool


@dataclass(frozen=True, eq=False)
class CaseProfiles:
    """All that is needed to say how any error stands out, at one threshold."""

    by_cell: dict[str, _ErrorProfiles]

    def differences_of(self, case: CaseRef) -> CaseDifferences | None:
        """None for a case that is no error."""
        for cell, errors in self.by_cell.items():
            place = int(np.searchsorted(errors.cases.codes, case.code))
            if place < len(errors.cases) and errors.cases[place] == case:
                found = (_difference(profile, place, len(errors.traits)) for profile in errors.traits)
                ranked = sorted(filter(None, found), key=lambda difference: -difference.strength)
                return CaseDifferences(cell, ranked[:MOST_DIFFERENCES], errors.is_from_sample, len(errors.traits))
        return None


@visits_rows
def profile_cases(loaded: LoadedData, evaluation: ScoredEvaluation) -> CaseProfiles:
    """Of the validation cases alone."""
    by_cell = {}
    groups_by_cell = {}
    cells_by_error = {cell: cells for cell, cells in _CELLS_BY_ERROR.items() if has_every_case(loaded, cell)}
    bursts = {cell: ErrorBursts(loaded, evaluation, cell) for cell in cells_by_error}
    for cell, cells in cells_by_error.items():
        groups = [sample_group(loaded, evaluation, *members) for members in ((cell,), cells.right, cells.beside)]
        errors = cases_in(loaded, evaluation, cell)
        groups_by_cell[cell] = groups
        by_cell[cell] = _ErrorProfiles(errors.sorted(), [], any(group.is_sample for group in groups))
    for reader in read_traits(loaded):
        for cell, profiles in by_cell.items():
            profile = _profile_trait(reader, profiles.cases, groups_by_cell[cell], bursts[cell])
            if profile.spread.right.size >= _FEWEST_TO_COMPARE_WITH:
                profiles.traits.append(profile)
    return CaseProfiles(by_cell)


def _profile_trait(
    reader: TraitReader, errors: CaseRefs, groups: list[CaseGroup], bursts: ErrorBursts
) -> _TraitProfile:
    values_by_group = [reader.values_of(group.cases) for group in groups]
    wrong, right, _beside = groups
    wrong_values, right_values, _beside_values = values_by_group
    design_effect = bursts.design_effect(reader.trait, [wrong.cases, right.cases], [wrong_values, right_values])

    def spread_of(values_by_group: list[Floats]) -> _Spread:
        paired = zip(groups, values_by_group, strict=True)
        return _Spread(*(group.distribution(values, design_effect) for group, values in paired))

    missing = None
    if reader.trait.names is None and reader.trait.title == reader.trait.column:
        missing = spread_of([np.isnan(values).astype(float) for values in values_by_group])
    return _TraitProfile(reader.trait, reader.values_of(errors), spread_of(values_by_group), missing)


def _difference(profile: _TraitProfile, place: int, trait_count: int) -> Difference | None:
    value = float(profile.values[place])
    if math.isnan(value):
        if profile.missing is None:
            return None
        difference = _category_difference(profile.trait, profile.missing, 1, trait_count)
        return None if difference is None else difference._replace(value=value)
    if profile.trait.kind is TraitKind.CATEGORY:
        difference = _category_difference(profile.trait, profile.spread, value, trait_count)
        return difference if difference is None or profile.missing is None else _of_all(difference, profile.missing)
    return _number_difference(profile.trait, profile.spread, value, trait_count)


def _of_all(difference: Difference, missing: _Spread) -> Difference:
    """Turns shares of the cases that have a number into shares of all the cases."""
    beside = difference.beside_figure
    return difference._replace(
        right_figure=difference.right_figure * missing.right.share_of(0),
        beside_figure=None if beside is None else beside * missing.beside.share_of(0),
    )


def _category_difference(trait: Trait, spread: _Spread, value: float, trait_count: int) -> Difference | None:
    share = spread.right.share_of(value)
    lift = None
    if share <= _COMMONEST_TELLING_VALUE:
        lift = _lift(spread, spread.errors.share_of(value), share, trait_count)
    is_oddity = _is_oddity(spread.right, spread.right.share_as_rare_as(share), trait_count)
    if lift is None and not is_oddity:
        return None
    beside = spread.beside.share_of(value) if spread.beside.size else None
    return Difference(trait, value, share, beside, None, _strength(spread.right, share, lift))


def _number_difference(trait: Trait, spread: _Spread, value: float, trait_count: int) -> Difference | None:
    right = spread.right
    is_high = value > right.median
    passed = right.share_below(value) if is_high else right.share_above(value)
    if passed < 1 - _TAIL - 1e-9:
        return None
    # The other errors are asked only whether they lie in the same tail, since none lies as far out as the farthest.
    if is_high:
        edge = right.quantile(1 - _TAIL)
        lift = _lift(spread, spread.errors.share_above(edge), right.share_above(edge), trait_count)
    else:
        edge = right.quantile(_TAIL + 2e-9)
        lift = _lift(spread, spread.errors.share_below(edge), right.share_below(edge), trait_count)
    as_far_out = max(0.0, 1 - passed)
    if lift is None and not _is_oddity(right, as_far_out, 2 * trait_count):
        return None
    beside = spread.beside.median if spread.beside.size else None
    strength = _strength(right, as_far_out, lift)
    return Difference(trait, value, right.median, beside, passed if is_high else -passed, strength)


def _lift(spread: _Spread, error_share: float, right_share: float, trait_count: int) -> float | None:
    """How many times as often the other errors are like this as the right cases are. None if it could be chance."""
    others = spread.errors.size - 1
    alike = error_share * spread.errors.size - 1
    if others <= 0 or alike / others <= _LEAST_LIFT * right_share:
        return None
    right_alike = right_share * spread.right.size
    counts = np.array([[alike, others - alike], [right_alike, spread.right.size - right_alike]])
    one_sided_p = math.erfc(math.sqrt(likelihood_ratio(np.maximum(counts, 0)) / 2)) / 2
    if one_sided_p > _CHANCE_OF_A_FALSE_TREND / trait_count:
        return None
    return alike / others / _smoothed(spread.right, right_share)


def _is_oddity(right: Distribution, share_as_unusual: float, test_count: int) -> bool:
    """Whether hardly any of the right cases is as unusual among them as this case is."""
    return _smoothed(right, share_as_unusual) <= _CHANCE_OF_A_FALSE_ODDITY / test_count


def _strength(right: Distribution, share_alike: float, lift: float | None) -> float:
    """What the case shares with other errors tells more than an oddity of its own."""
    surprise = -math.log(_smoothed(right, share_alike))
    return surprise * _WEIGHT_OF_AN_ODDITY if lift is None else surprise + math.log(lift)


def _smoothed(group: Distribution, share: float) -> float:
    """With this case counted in, so that none of few cases is weaker evidence than none of many."""
    return (share * group.size + 1) / (group.size + 1)
