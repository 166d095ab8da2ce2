"""The differences between two runs that share cases, which chance moves less than it does those of two samples.

Each is written as a sum of gains and losses over the draws. So the more the runs share, the narrower its interval.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from misslens.core.arrays import NO_PARTNER, Floats, Ints
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.change.draws import DrawTotals, line_up_draws
from misslens.evaluation.change.outcome_differences import PER_THOUSAND, OutcomeDifferences, volume_variance
from misslens.evaluation.change.overload import with_dearest_false_alarms
from misslens.evaluation.comparison.area_differences import compare_areas
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.interval_arithmetic import moved_to, widened
from misslens.evaluation.metrics.intervals import Fraction, Z
from misslens.evaluation.metrics.paired import Stakes, summed_gain
from misslens.evaluation.metrics.quantiles import t_widening
from misslens.evaluation.metrics.spec import CountFormula, Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.sweep import Sweep

_CAUGHT, _FALSE_ALARM, _MISSED, _RIGHTLY_IGNORED = (Counts(*cells) for cells in np.eye(4))
"""The matrices of one case."""
_BURST_BEYOND_THE_LARGEST = 3
"""A few clusters have most of the false alarms, so the next may well have more than any that was seen."""


@visits_rows
def paired_run_differences(before: OperatingPoint, now: OperatingPoint, partners: Ints) -> dict[str, Metric]:
    """Of the totals, and of each metric that is a fraction. `partners` is that of `SharedCases`."""
    pairing = _Pairing(before, now, partners)
    measured = pairing.of_totals()
    for name, spec in metric_specs().items():
        report_progress()
        if pairing.unpaired[name].value is None or not isinstance(spec.formula, CountFormula):
            continue
        if name == "value_recall":
            measured[name] = pairing.of_money_caught() if now.cost_model.misses_differ else measured["recall"]
        elif spec.formula.fraction is not None:
            measured[name] = pairing.of_fraction(spec.formula.fraction)
    return {name: pairing.completed(name, difference) for name, difference in measured.items()}


@visits_rows
def paired_areas(before: OperatingPoint, now: OperatingPoint, partners: Ints) -> dict[str, Metric]:
    """Empty unless the runs have the very same cases, with the same labels and weights."""
    earlier = before.sweep.cases
    cases = now.sweep.cases
    if len(earlier) != len(cases) or (partners == NO_PARTNER).any():
        return {}
    has_same_weights = np.array_equal(earlier.weights(partners), cases.weights(np.arange(len(cases))))
    if not has_same_weights or not np.array_equal(earlier.positive[partners], cases.positive):
        return {}
    in_todays_order = replace(cases, score=earlier.score[partners], automatic_score=None)
    return compare_areas(Sweep(in_todays_order, before.sweep.direction), [now.sweep])[0].intervals


class _Pairing:
    """Two runs at their thresholds, draw by draw."""

    def __init__(self, before: OperatingPoint, now: OperatingPoint, partners: Ints) -> None:
        self._outcomes = (before.outcome, now.outcome)
        self.unpaired = OutcomeDifferences(*self._outcomes)
        self._model = with_dearest_false_alarms(before, now)
        self._cases = now.sweep.cases
        self._clusters = now.sweep.cluster_count
        self._draws = line_up_draws(CasesAtCutoff.of(before), CasesAtCutoff.of(now), partners, self._model)
        self._sides = (self._draws.before, self._draws.now)

        self._share_in_both = np.count_nonzero(partners != NO_PARTNER) / max(len(before.sweep.cases), len(partners))

        # What one more draw could bring, of either class.
        self._positives = self._largest(lambda counts: counts.positives)
        self._negatives = max(self._largest(lambda counts: counts.fp), self._heaviest_negative())
        if self._cases.cluster is not None:
            self._negatives *= _BURST_BEYOND_THE_LARGEST
        self._amount = max(map(self._typical_amount, self._sides))

    def _typical_amount(self, side: DrawTotals) -> float:
        """That of the draw which a unit of money is in. The runs will hardly differ on the very largest, unseen."""
        amounts = side.counts.caught_amount + side.counts.miss_amount
        total = amounts @ self._draws.repeats
        return float(amounts**2 @ self._draws.repeats / total) if total else 0.0

    def _largest(self, total_of: Callable[[Counts], Numbers]) -> float:
        return max(float(total_of(side.counts).max(initial=0)) for side in self._sides)

    def _heaviest_negative(self) -> float:
        cases = self._cases
        if not cases.is_sample or cases.weight is None:
            return 1
        return float(cases.weight[~cases.positive].max(initial=0))

    def of_totals(self) -> dict[str, Metric]:
        dearest = max(self._model.miss * self._amount, self._model.false_alarm * self._negatives)
        totals: dict[str, tuple[list[Numbers], float]] = {
            "cost": ([side.cost for side in self._sides], dearest),
            "errors": ([side.counts.errors for side in self._sides], max(self._positives, self._negatives)),
        }
        thousands = [outcome.counts.total / 1000 for outcome in self._outcomes]
        measured = {}
        for name, (amounts, at_stake) in totals.items():
            measured[name] = self._difference(amounts, (1, 1), at_stake)
            measured[name + PER_THOUSAND] = self._difference(amounts, thousands, at_stake, is_per_case=True)
        return measured

    def of_fraction(self, fraction: Callable[[Counts], Fraction]) -> Metric:
        """Each draw adds (numerator − centre × denominator) / the run's denominator, whatever the centre."""
        wholes = [fraction(outcome.counts) for outcome in self._outcomes]
        ignored = fraction(_RIGHTLY_IGNORED)
        # The draws leave out the rightly ignored, so those must add nothing.
        centre = ignored.value if ignored.denominator else _pooled(wholes)

        def excess(counts: Counts) -> Numbers:
            numerator, denominator = fraction(counts)
            return numerator - centre * denominator

        moves = [excess(_CAUGHT) - excess(_MISSED)]
        if not self._have_same_positives:
            moves += [excess(_CAUGHT), excess(_MISSED)]
        at_stake = max(self._positives * np.abs(moves).max(), self._negatives * abs(excess(_FALSE_ALARM)))
        amounts = [excess(side.counts) for side in self._sides]
        denominators = [whole.denominator for whole in wholes]
        return self._difference(amounts, denominators, float(at_stake), is_per_case=bool(ignored.denominator))

    @cached_property
    def _have_same_positives(self) -> bool:
        draws = self._draws
        return bool(self._share_in_both == 1 and np.allclose(draws.before.counts.positives, draws.now.counts.positives))

    def of_money_caught(self) -> Metric:
        parts = [
            Fraction(side.counts.caught_amount, side.counts.caught_amount + side.counts.miss_amount)
            for side in self._sides
        ]
        wholes = [Fraction(*(float(amounts @ self._draws.repeats) for amounts in part)) for part in parts]
        amounts = [part.numerator - _pooled(wholes) * part.denominator for part in parts]
        return self._difference(amounts, [whole.denominator for whole in wholes], self._amount)

    def _difference(
        self, amounts: Sequence[Floats], denominators: Sequence[float], at_stake: float, *, is_per_case: bool = False
    ) -> Metric:
        """Of the sum of each run's amounts over its denominator."""
        repeats = self._draws.repeats
        before = amounts[0] / denominators[0]
        now = amounts[1] / denominators[1]
        at_stake /= min(denominators)
        difference = summed_gain(now - before, repeats, Stakes(at_stake, at_stake))
        if not is_per_case:
            return difference
        # In a sample the denominators are estimates, which err alike as far as the runs share their cases.
        rate_before = float(before @ repeats)
        rate_now = float(now @ repeats)
        squares = max(rate_before**2 + rate_now**2 - 2 * self._share_in_both * rate_before * rate_now, 0)
        return widened(difference, squares * max(map(volume_variance, self._outcomes)))

    def completed(self, name: str, difference: Metric) -> Metric:
        """With the exact value, and any caveat of the two sides."""
        unpaired = self.unpaired[name]
        if difference.low == difference.high:
            # Nothing can differ, as with the prevalence of the very same cases.
            return Metric(unpaired.value)
        if self._clusters is not None and difference.low is not None and difference.high is not None:
            # The spread of a few clusters is itself uncertain.
            variance = ((difference.high - difference.low) / (2 * Z)) ** 2
            difference = widened(difference, variance * (t_widening(self._clusters - 1) - 1))
        method = "Fay-Feuer intervals of the gains and of the losses, paired where the runs share their cases"
        return replace(moved_to(difference, unpaired.value or 0), method=method, caveat=unpaired.caveat)


def _pooled(fractions: list[Fraction]) -> float:
    return float(sum(each.numerator for each in fractions) / sum(each.denominator for each in fractions))
