"""The differences between two sets of cases, each with its interval. A difference is the second less the first."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from misslens.evaluation.metrics.interval_arithmetic import independent_difference, times, widened
from misslens.evaluation.metrics.spec import CASES, Metric
from misslens.evaluation.thresholds.outcome import Outcome

TOTALS = ("cost", "cost_per_thousand", "errors", "errors_per_thousand")
"""The figures that have a difference, besides the metrics."""
PER_THOUSAND = "_per_thousand"


class OutcomeDifferences(Mapping[str, Metric]):
    """By the name of a metric, or of one of `TOTALS`. Each is worked out when it is first asked for."""

    def __init__(self, first: Outcome, second: Outcome, paired: Mapping[str, Metric] | None = None) -> None:
        """Any that is not among the `paired` takes the two for independent samples."""
        self._outcomes = (first, second)
        self._measured = dict(paired or {})

    def __getitem__(self, name: str) -> Metric:
        if name not in self._measured:
            first, second = (figure_of(outcome, name) for outcome in self._outcomes)
            self._measured[name] = independent_difference(second, first)
        return self._measured[name]

    @property
    def metrics(self) -> dict[str, Metric]:
        return {name: self[name] for name in self._outcomes[0].metrics}

    def __iter__(self) -> Iterator[str]:
        return iter((*self._outcomes[0].metrics, *TOTALS))

    def __len__(self) -> int:
        return len(self._outcomes[0].metrics) + len(TOTALS)


def figure_of(outcome: Outcome, name: str) -> Metric:
    """A metric, one of `TOTALS`, "misses" or "false_alarms", with its own interval."""
    counts = outcome.counts
    if name == "errors_per_thousand":
        return _remainder(1000 * counts.errors / (counts.total or 1), 1000, outcome.metrics["accuracy"])
    if name == "cost_per_thousand":
        return per_case(figure_of(outcome, "cost"), outcome, 1000)
    if name == "cost":
        assert outcome.cost is not None, "only typed counts lack one"
        return outcome.cost.expected or Metric(outcome.cost.total)
    if name == "errors":
        return _remainder(counts.errors, counts.total, outcome.metrics["accuracy"])
    if name == "misses":
        return _remainder(counts.fn, counts.unflagged, outcome.metrics["npv"])
    if name == "false_alarms":
        return _remainder(counts.fp, counts.negatives, outcome.metrics["specificity"])
    return outcome.metrics[name]


def _remainder(errors: float, cases: float, share_right: Metric) -> Metric:
    """The errors among so many cases."""
    # As a difference, Wilson's interval gets the continuity correction that makes it hold for small counts.
    share_wrong = independent_difference(Metric(1, 1, 1), share_right)
    return replace(times(share_wrong, cases), value=errors, method=share_right.method)


def per_case(total: Metric, outcome: Outcome, cases: float = 1) -> Metric:
    """One of the outcome's totals, for so many cases."""
    if not outcome.counts.total:
        return Metric(reason=CASES.reason)
    rate = times(total, cases / outcome.counts.total)
    rate = widened(rate, (rate.value or 0) ** 2 * volume_variance(outcome))
    return rate if rate.low is None else replace(rate, low=max(rate.low, 0.0))


def volume_variance(outcome: Outcome) -> float:
    """Relative to its square. The number of cases is known, unless a sample only gives an estimate of it."""
    spread = outcome.metrics.spread
    if spread.case_weights is None or spread.products is None or not outcome.counts.total:
        return 0.0
    return float(spread.products.sum() / outcome.counts.total**2)
