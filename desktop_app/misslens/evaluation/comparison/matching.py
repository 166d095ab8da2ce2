"""Setting a compared detector's threshold, given the main one's. It takes binary searches only."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

from misslens.core.arrays import ROUNDING
from misslens.core.formatting import format_amount, format_count
from misslens.evaluation.comparison.pair_analysis import PairAnalysis
from misslens.evaluation.comparison.pairing import DetectorPair
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.rules import cutoff_for_count
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

_AS_GIVEN = "as given"
_BY_THE_SAME_RULE = "by the same rule"
_UNEVEN_RATIO = 1.1
"""With so many times the other's alerts, a detector catches more for that reason alone."""


@dataclass(frozen=True)
class Match:
    """A compared detector's threshold, and how it came about."""

    threshold: Threshold
    how_set: str
    """Completes "Its threshold is set …"."""
    is_met: bool = True
    """False when no threshold does what was asked, and the nearest stands in."""
    caveat: str = ""
    """A sentence about "it": why it is not met, or how tied scores keep it from being exact."""
    is_uneven: bool = False
    """Whether nobody asked for equal alerts, and tied scores leave them far from equal."""

    @property
    def is_given(self) -> bool:
        return self.how_set == _AS_GIVEN

    @property
    def is_by_rule(self) -> bool:
        return self.how_set == _BY_THE_SAME_RULE


def match_threshold(analysis: PairAnalysis, first: OperatingPoint) -> Match:
    settings = first.settings
    sweep = analysis.pair.second.sweep(settings.unit)
    if analysis.given_threshold is not None:
        return _as_given(analysis.given_threshold, sweep, first)
    if settings.compare_at == "alerts":
        return _at_equal_alerts(sweep, first.outcome.counts.alerts)
    if settings.compare_at == "recall":
        return _at_equal_recall(sweep, first.outcome.counts.tp)
    if settings.compare_at == "cost":
        return _at_equal_cost(analysis, sweep, first)
    if analysis.threshold_by_rule is not None:
        return Match(analysis.threshold_by_rule, _BY_THE_SAME_RULE)
    match = _without_rule(analysis.pair, sweep, first)
    if settings.has_threshold_rule:
        return replace(match, is_met=False, caveat="No threshold of it meets the rule.")
    return match


def is_matched_on_alerts_unasked(settings: Settings) -> bool:
    """Whether nothing else says how to set a compared detector's threshold."""
    return not (settings.compare_at or settings.compare_threshold or settings.has_threshold_rule or settings.top)


def _as_given(threshold: Threshold, sweep: Sweep, first: OperatingPoint) -> Match:
    """Among detectors that are matched, it must not win by taking more than they may."""
    match = Match(threshold, _AS_GIVEN)
    compare_at = first.settings.compare_at
    if compare_at is None:
        return match
    tally = sweep.tally(sweep.cutoff(threshold))
    main = first.outcome
    assert main.cost is not None
    if compare_at == "alerts" and _exceeds(tally.tp + tally.fp, main.counts.alerts):
        excess = "raises more alerts"
    elif compare_at == "recall" and _exceeds(main.counts.tp, tally.tp):
        excess = "catches fewer"
    elif compare_at == "cost" and _exceeds(first.cost_model.cost(tally).total, main.cost.total):
        excess = "costs more" if first.settings.costs_are_stated else "makes more errors"
    else:
        return match
    return replace(match, is_met=False, caveat=f"At the threshold given, it {excess} than the main detector.")


def _at_equal_alerts(sweep: Sweep, alerts: float) -> Match:
    """Cases that tie are flagged together or not at all, so it may have to stop short."""
    cutoff = loosest_within(sweep, alerts * (1 + ROUNDING))
    raised = sweep.counts(cutoff).alerts
    threshold = sweep.threshold(cutoff)
    if _is_equal(raised, alerts):
        return Match(threshold, "to raise as many alerts")
    if raised > alerts:
        caveat = f"The rules alone raise {format_count(raised, 'alert')} with it."
        return Match(threshold, "to raise the fewest alerts that it can", is_met=False, caveat=caveat)
    looser = sweep.counts(sweep.looser(cutoff))
    caveat = _across_the_tie(alerts, looser) if looser.alerts > raised else "It has no more cases to flag."
    return Match(threshold, "to raise no more alerts", caveat=caveat)


def _at_nearest_alerts(sweep: Sweep, alerts: float) -> Match:
    """On the side of a tie that is nearer in ratio, so that it flags something whenever the main one does."""
    match = _at_equal_alerts(sweep, alerts)
    if not match.is_met or not match.caveat:
        return match
    cutoff = sweep.cutoff(match.threshold)
    fewer = sweep.counts(cutoff)
    more = sweep.counts(sweep.looser(cutoff))
    raised = fewer.alerts
    if more.alerts > alerts and more.alerts * fewer.alerts < alerts**2:
        raised = more.alerts
        match = replace(match, threshold=sweep.threshold(sweep.looser(cutoff)), caveat=_across_the_tie(alerts, fewer))
    is_uneven = max(raised, alerts) > _UNEVEN_RATIO * min(raised, alerts)
    return replace(match, how_set="to raise the nearest number of alerts", is_uneven=is_uneven)


def _across_the_tie(alerts: float, other_side: Counts) -> str:
    return (
        f"No threshold of it raises exactly {format_count(alerts, 'alert')}: "
        f"the next raises {format_amount(other_side.alerts)} and catches {format_amount(other_side.tp)}."
    )


def loosest_within(sweep: Sweep, most_alerts: float) -> float:
    """As `Sweep.loosest_where`, but with no tally at each step, since it runs for every detector during a drag."""

    def is_within(score: float) -> bool:
        return bool(sum(ranked.weight_from(ranked.position(score)) for ranked in sweep.classes) <= most_alerts)

    scores = []
    for ranked in sweep.classes:
        lowest_reachable = int(ranked.position(-math.inf, "right")) if sweep.direction.strict else 0
        position = bisect_left(ranked.score, True, lowest_reachable, key=is_within)
        scores += ranked.score[position : position + 1].tolist()
    return min(scores, default=sweep.direction.strictest_cutoff)


def _at_equal_recall(sweep: Sweep, caught: float) -> Match:
    cutoff = cutoff_for_count(sweep, "tp", caught)
    reached = sweep.counts(cutoff).tp
    threshold = sweep.threshold(cutoff)
    if _is_equal(reached, caught):
        return Match(threshold, "to catch as many")
    if reached < caught:
        caveat = f"No threshold of it catches {format_amount(caught)}."
        return Match(threshold, "to catch the most that it can", is_met=False, caveat=caveat)
    stricter = sweep.counts(sweep.stricter(cutoff))
    caveat = f"No threshold of it catches exactly {format_amount(caught)}"
    if stricter.tp < reached:
        caveat += f": the next catches {format_amount(stricter.tp)} with {format_count(stricter.fp, 'false alarm')}"
    return Match(threshold, "to catch no fewer", caveat=caveat + ".")


def _at_equal_cost(analysis: PairAnalysis, sweep: Sweep, first: OperatingPoint) -> Match:
    """Cost falls and then rises as a threshold loosens. The loosest threshold within the cost catches the most."""
    assert first.outcome.cost is not None
    has_costs = first.settings.costs_are_stated
    budget = first.outcome.cost.total * (1 + ROUNDING)
    within = int(analysis.least_cost_from.searchsorted(budget, "right"))
    if not within:
        how_set = "to its least cost" if has_costs else "to make the fewest errors"
        caveat = "No threshold of it costs as little." if has_costs else "No threshold of it makes as few errors."
        return Match(analysis.cheapest.threshold, how_set, is_met=False, caveat=caveat)
    threshold = sweep.threshold(float(sweep.candidates.cutoff[within - 1]))
    limit = "for no more cost" if has_costs else "with no more errors"
    return Match(threshold, f"to catch the most {limit}")


def _without_rule(pair: DetectorPair, sweep: Sweep, first: OperatingPoint) -> Match:
    if first.settings.top is not None:
        return Match(first.threshold, "at the same rank")
    if pair.score_alike:
        # Tuning it would make a detector seem to beat itself.
        return Match(_same_threshold(pair, first), "to flag the same cases, as their scores agree")
    # It reads no labels, so it favours neither detector.
    return _at_nearest_alerts(sweep, first.outcome.counts.alerts)


def _same_threshold(pair: DetectorPair, first: OperatingPoint) -> Threshold:
    """The second detector's threshold that flags the same cases, when the two score alike."""
    first_sweep = pair.first.sweep(first.settings.unit)
    second_sweep = pair.second.sweep(first.settings.unit)
    if first_sweep.dtype != second_sweep.dtype:
        # One threshold rounds differently in the two precisions.
        return second_sweep.threshold(first_sweep.lowest_flagged(first.cutoff))
    threshold = first.threshold
    if threshold is FLAG_NOTHING or pair.first.direction == pair.second.direction:
        return threshold
    return 0.0 - threshold


def _is_equal(count: float, other: float) -> bool:
    return math.isclose(count, other, rel_tol=ROUNDING)


def _exceeds(amount: float, limit: float) -> bool:
    return amount > limit * (1 + ROUNDING)
