"""Splits a change in cost among the things that the cost is a product of.

A run costs cases × share counted × (prevalence × what a positive costs + (1 − prevalence) × what a negative costs).
In a search, queries take the place of cases, since how many documents a run lists is its own choice.
Each factor is given its Shapley value: the mean, over every order of changing the factors, of what changing it adds.
So the parts add up to the change, and exchanging the runs only reverses their signs.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from misslens.evaluation.change.overload import overload_of
from misslens.evaluation.splits.operating_point import OperatingPoint

_CRUMB = 1e-11
"""A part that is smaller than this share of the costs comes from rounding."""


@dataclass(frozen=True)
class ChangeSplit:
    """A change in cost, or in the number of errors. The parts add up to `total`."""

    volume: float
    prevalence: float
    """Of how much there is to catch: the share of positives and, where cases have their own costs, their amounts."""
    detector: float
    amounts: float = 0
    """The part of `prevalence` that comes from larger or smaller amounts."""
    false_alarms: float = 0
    """The part of `detector` that comes from the negatives."""
    held_out: float = 0
    """Of counting another share of the cases, when the runs hold out different shares."""
    overload: float = 0
    """Of the surcharge beyond a capacity, which is in proportion to nothing."""

    @property
    def parts(self) -> dict[str, float]:
        """By name. The last two are there only where they arise."""
        always = {"volume": self.volume, "prevalence": self.prevalence, "detector": self.detector}
        occasional = {"held_out": self.held_out, "overload": self.overload}
        return always | {name: size for name, size in occasional.items() if size}

    @property
    def total(self) -> float:
        return math.fsum(self.parts.values())


class _ByClass(NamedTuple):
    """A figure for each class. NaN where there are no cases to give it."""

    positive: float
    negative: float


class _Losses(NamedTuple):
    """What the detector makes of one class. NaN where there is nothing to take a share of."""

    share: float
    """Of the class's amount: that which is missed, or that which is flagged and not reviewed."""
    review_per_case: float = 0


class _Factors(NamedTuple):
    """One run's cost, taken apart."""

    volume: float
    share_counted: float
    prevalence: _ByClass
    """How many cases of each class a unit of volume has."""
    amounts: _ByClass
    """The mean cost of an error on each class, were every case of it an error."""
    on_positives: _Losses
    on_negatives: _Losses

    @property
    def cost(self) -> float:
        per_positive = self.amounts.positive * self.on_positives.share + self.on_positives.review_per_case
        per_negative = self.amounts.negative * self.on_negatives.share + self.on_negatives.review_per_case
        per_case = self.prevalence.positive * per_positive + self.prevalence.negative * per_negative
        return self.volume * self.share_counted * per_case


class CountedRun(NamedTuple):
    """A run at its threshold."""

    point: OperatingPoint
    share_counted: float = 1
    """The share of its cases that are not held out."""
    queries: int | None = None
    """None unless it is a search."""

    @property
    def size(self) -> float:
        """Its counted cases, or its queries."""
        return self.queries or self.point.outcome.counts.total

    @property
    def volume(self) -> float:
        return self.size / self.share_counted

    @property
    def negatives(self) -> float:
        """What its false alarms are a rate of."""
        return self.queries or self.point.outcome.counts.negatives


def split_errors(before: CountedRun, now: CountedRun) -> ChangeSplit:
    return _split(_error_factors(before), _error_factors(now), overload=0)


def split_cost(before: CountedRun, now: CountedRun) -> ChangeSplit:
    overload = overload_of(now.point) - overload_of(before.point)
    return _split(_cost_factors(before), _cost_factors(now), overload)


def _error_factors(run: CountedRun) -> _Factors:
    counts = run.point.outcome.counts
    return _Factors(
        volume=run.volume,
        share_counted=run.share_counted,
        prevalence=_ByClass(_ratio(counts.positives, run.size), _ratio(run.negatives, run.size)),
        amounts=_ByClass(1, 1),
        on_positives=_Losses(_ratio(counts.fn, counts.positives)),
        on_negatives=_Losses(_ratio(counts.fp, run.negatives)),
    )


def _cost_factors(run: CountedRun) -> _Factors:
    point = run.point
    model = point.cost_model
    sweep = point.sweep
    tally = sweep.tally(point.cutoff)
    counts = tally.counts()
    cost = model.cost(tally, overload=False)

    caught_amount = tally.tp if tally.caught_amount is None else tally.caught_amount
    positives_at_stake = cost.misses + model.miss * caught_amount
    all_flagged = sweep.bare.tally(-math.inf)
    amounts = _ByClass(
        positive=_ratio(positives_at_stake, counts.positives),
        negative=_ratio(model.false_alarm * all_flagged.false_alarm_amount, all_flagged.fp),
    )
    if cost.false_alarms and not amounts.negative > 0:
        # Only a rule flags negatives that have a cost, since none of them has a score.
        amounts = amounts._replace(negative=cost.false_alarms / counts.fp)
    _, false_alarms_with_reviews = model.errors_and_cost(sweep, "fp", point.cutoff)
    reviews_of_negatives = false_alarms_with_reviews - cost.false_alarms
    on_positives = _Losses(
        share=_ratio(cost.misses, positives_at_stake),
        review_per_case=_ratio((cost.reviews or 0) - reviews_of_negatives, counts.positives),
    )
    on_negatives = _Losses(
        share=_ratio(cost.false_alarms, amounts.negative * run.negatives),
        review_per_case=_ratio(reviews_of_negatives, run.negatives),
    )
    return _error_factors(run)._replace(amounts=amounts, on_positives=on_positives, on_negatives=on_negatives)


def _ratio(part: float, whole: float) -> float:
    return float(part) / float(whole) if whole else math.nan


def _split(before: _Factors, now: _Factors, overload: float) -> ChangeSplit:
    first = _completed(before, now)
    second = _completed(now, before)
    crumb = _CRUMB * max(first.cost, second.cost)
    sizes = {name: size if abs(size) > crumb else 0 for name, size in _shapley_values(first, second).items()}
    return ChangeSplit(
        volume=sizes["volume"],
        prevalence=sizes["prevalence"] + sizes["amounts"],
        detector=sizes["on_positives"] + sizes["on_negatives"],
        false_alarms=sizes["on_negatives"],
        amounts=sizes["amounts"],
        held_out=sizes["share_counted"],
        overload=overload,
    )


def _completed(run: _Factors, other: _Factors) -> _Factors:
    """What a run cannot show, such as its recall without positives, is taken to be as in the other run."""

    def known(value: float, otherwise: float) -> float:
        return next(number for number in (value, otherwise, 0) if not math.isnan(number))

    return run._replace(
        prevalence=_ByClass(*map(known, run.prevalence, other.prevalence)),
        amounts=_ByClass(*map(known, run.amounts, other.amounts)),
        on_positives=_Losses(*map(known, run.on_positives, other.on_positives)),
        on_negatives=_Losses(*map(known, run.on_negatives, other.on_negatives)),
    )


def _shapley_values(before: _Factors, now: _Factors) -> dict[str, float]:
    changing = [name for name in _Factors._fields if getattr(before, name) != getattr(now, name)]

    def cost_after(*names: str) -> float:
        return before._replace(**{name: getattr(now, name) for name in names}).cost

    values = dict.fromkeys(_Factors._fields, 0.0)
    for name in changing:
        others = [other for other in changing if other != name]
        for size in range(len(changing)):
            share_of_orders = 1 / (len(changing) * math.comb(len(others), size))
            for changed in combinations(others, size):
                values[name] += share_of_orders * (cost_after(name, *changed) - cost_after(*changed))
    return values
