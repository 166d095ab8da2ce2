"""Bounds on the misses hidden among unflagged, unlabelled cases, from a random sample of them.

Those cases are the population. It is divided into bands by score, and each band is sampled and bounded by itself.
The only chance is that of the draw, so the bounds hold for these very cases however they are related.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.errors import InputError
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.settings.threshold_value import Threshold

MOST_BANDS = 5
LARGEST_SAMPLE = 10_000


class BandPlan(NamedTuple):
    """How many cases a band holds, and how many of them to draw."""

    population: int
    sample_size: int


class SampledCase(NamedTuple):
    """A case that was drawn: its position in the population, and its band."""

    position: int
    band: int


@dataclass(frozen=True)
class BandTally:
    """How far the review of one band has come. The fields' names are keys of the JSON report."""

    population: int
    drawn: int
    reviewed: int
    """The cases up to the last that has an answer. The order is random, so these are a random sample too."""
    found: int
    """The reviewed cases that proved positive."""
    open: int
    """The reviewed cases that were skipped or unsure. They widen the interval at both ends."""


@dataclass(frozen=True)
class Audit:
    """What the reviewed sample shows about the hidden misses. Each interval is a pair of low and high."""

    threshold: Threshold
    """Where the sample was drawn. The audit says nothing about other thresholds."""
    seed: int
    bands: tuple[BandTally, ...]
    hidden: tuple[int, int]
    """The fewest and the most hidden misses that fit the sample."""
    counts: Counts
    """The confusion matrix of the labelled cases at that threshold."""
    cost: tuple[float, float] | None
    """The total cost, with the least and with the most that the hidden misses can cost."""
    guessed_amounts: int = 0
    """How many of the cases have no amount, and so are priced as the mean labelled positive."""

    @property
    def recall(self) -> tuple[float, float] | None:
        """Recall with the hidden misses counted. None when there may be no positive at all."""
        fewest_hidden, most_hidden = self.hidden
        fewest_positives = self.counts.positives + fewest_hidden
        most_positives = self.counts.positives + most_hidden
        if fewest_positives == 0:
            return None
        return self.counts.tp / most_positives, self.counts.tp / fewest_positives

    def total(self, field_name: str) -> int:
        """The sum of one field of Band over all the bands."""
        return sum(getattr(band, field_name) for band in self.bands)


def plan_bands(population: int, sample_size: int, band_count: int) -> list[BandPlan]:
    """Divides the population and the sample among the bands, most suspicious first. Empty bands are dropped.

    Bands double in size and share the sample equally, so the cases nearest the threshold are looked at hardest.
    """
    if population == 0:
        raise InputError("No case is both unflagged and unlabelled, so there is nothing to audit.")
    if not 1 <= band_count <= MOST_BANDS or not band_count <= sample_size <= LARGEST_SAMPLE:
        raise InputError(
            f"An audit takes 1 to {MOST_BANDS} bands, and from one case a band to {LARGEST_SAMPLE:,} cases."
        )
    # The bands have relative sizes 1, 2, 4 and so on, and the first n of those add up to 2**n - 1.
    edges = [population * (2**band - 1) // (2**band_count - 1) for band in range(band_count + 1)]
    plans = []
    unallotted = sample_size
    for band, (start, stop) in enumerate(pairwise(edges)):
        band_population = stop - start
        if band_population == 0:
            continue
        # What a small band cannot use passes to the bands after it.
        equal_share = unallotted // (band_count - band)
        plan = BandPlan(band_population, sample_size=min(band_population, equal_share))
        plans.append(plan)
        unallotted -= plan.sample_size
    return plans


def draw_sample(scores: Floats, sample_size: int, band_count: int, seed: int) -> list[SampledCase]:
    """Draws the sample from the cases with these scores, and shuffles it so that the order hides the score."""
    generator = np.random.default_rng(seed)
    plans = plan_bands(len(scores), sample_size, band_count)
    members = band_members(scores, [plan.population for plan in plans])
    sample = []
    for band, plan in enumerate(plans):
        for offset in generator.choice(plan.population, plan.sample_size, replace=False):
            sample.append(SampledCase(position=int(members[band][offset]), band=band))
    return [sample[index] for index in generator.permutation(len(sample))]


def band_members(scores: Floats, populations: Sequence[int]) -> list[Ints]:
    """The positions of each band's cases."""
    # A single band holds every case, so it needs no sorting.
    order = np.argsort(-scores, kind="stable") if len(populations) > 1 else np.arange(len(scores))
    return np.split(order, np.cumsum(populations)[:-1])


def last_answered(sample: Sequence[tuple[int, bool | None]]) -> int:
    """The number of the last case that has an answer, counting from 1."""
    return max((number for number, (_, answer) in enumerate(sample, start=1) if answer is not None), default=0)


def tally_bands(populations: Sequence[int], sample: Sequence[tuple[int, bool | None]]) -> tuple[BandTally, ...]:
    """Counts the answers in each band.

    `sample` holds each case's band and answer, in the order drawn. The answer says whether the case proved positive,
    and is None while that is not known.
    """
    reviewed_count = last_answered(sample)
    drawn_bands = [band for band, _ in sample]

    tallies = []
    for band, population in enumerate(populations):
        answers = [answer for case_band, answer in sample[:reviewed_count] if case_band == band]
        tally = BandTally(
            population=population,
            drawn=drawn_bands.count(band),
            reviewed=len(answers),
            found=answers.count(True),
            open=answers.count(None),
        )
        tallies.append(tally)
    return tuple(tallies)


def hidden_misses(bands: Sequence[BandTally]) -> tuple[int, int]:
    """The fewest and the most positives in all the bands together that fit the answers."""
    # The bands share the error rate, so that their bounds all hold at once and can be added.
    alpha = ALPHA / len(bands)
    fewest = 0
    most = 0
    for band in bands:
        # An open case counts as negative for the low end, and as positive for the high end.
        low, _ = hidden_bounds(band.population, band.reviewed, band.found, alpha)
        _, high = hidden_bounds(band.population, band.reviewed, band.found + band.open, alpha)
        fewest += low
        most += high
    return fewest, most


def bound_if_none_found(population: int, sample_size: int, band_count: int) -> int:
    """The upper bound on hidden misses that such a sample would give if it found none."""
    plans = plan_bands(population, sample_size, band_count)
    alpha = ALPHA / len(plans)
    most = 0
    for plan in plans:
        _, high = hidden_bounds(plan.population, plan.sample_size, sample_positives=0, alpha=alpha)
        most += high
    return most


@lru_cache(maxsize=1024)
def hidden_bounds(population: int, sample_size: int, sample_positives: int, alpha: float = ALPHA) -> tuple[int, int]:
    """Exact bounds on the positives in the whole population, those in the sample included.

    They enclose the counts that neither hypergeometric tail rejects. Each tail moves one way as the count grows, so
    both bounds are found by bisection.
    """
    sample_negatives = sample_size - sample_positives
    possible_counts = range(sample_positives, population - sample_negatives + 1)

    def is_enough(positives: int) -> bool:
        return _tails(population, positives, sample_size, sample_positives).at_least > alpha / 2

    def is_too_many(positives: int) -> bool:
        return _tails(population, positives, sample_size, sample_positives).at_most <= alpha / 2

    first_enough = bisect_left(possible_counts, True, key=is_enough)
    first_too_many = bisect_left(possible_counts, True, key=is_too_many)
    return possible_counts[first_enough], possible_counts[first_too_many - 1]


class _Tails(NamedTuple):
    """The chances that a random sample holds at most, and at least, the observed number of positives."""

    at_most: float
    at_least: float


def _tails(population: int, positives: int, sample_size: int, observed: int) -> _Tails:
    negatives = population - positives
    outcomes = np.arange(max(0, sample_size - negatives), min(sample_size, positives) + 1)
    log_ways = _log_choose(positives, outcomes) + _log_choose(negatives, sample_size - outcomes)
    # The numbers of ways would overflow, so they are scaled by the largest.
    ways = np.exp(log_ways - log_ways.max())
    all_ways = ways.sum()
    return _Tails(
        at_most=ways[outcomes <= observed].sum() / all_ways,
        at_least=ways[outcomes >= observed].sum() / all_ways,
    )


def _log_choose(total: int, chosen: Ints) -> Floats:
    from scipy.special import gammaln

    log_ways: Floats = gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
    return log_ways
