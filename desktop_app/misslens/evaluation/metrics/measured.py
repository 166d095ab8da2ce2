"""The metrics of one confusion matrix."""

from collections.abc import Iterator, Mapping

from misslens.evaluation.data.cell_spread import INDEPENDENT, CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import CountFormula, Metric

FRACTIONAL_COUNTS = "no interval: fractional numbers are not counts of cases"
_NEEDS_SCORES = Metric(reason="needs scores")


class Metrics(Mapping[str, Metric]):
    """Every metric of the catalog, as `metrics["recall"]` or `metrics.recall`.

    Each is worked out when it is first asked for, so a frame of a drag pays only for those on the screen.
    """

    def __init__(
        self,
        counts: Counts,
        beta: float,
        spread: CellSpread = INDEPENDENT,
        measured: Mapping[str, Metric] | None = None,
    ) -> None:
        """`measured` has those that do not follow from the counts, such as the areas."""
        are_whole = all(float(cell).is_integer() for cell in counts.cells)
        self.why_no_intervals = None if are_whole or spread.products is not None else FRACTIONAL_COUNTS
        self._counts = counts
        self._specs = metric_specs(beta)
        self.spread = spread
        self._measured = dict(measured or {})

    def __getitem__(self, name: str) -> Metric:
        if name not in self._measured:
            self._measured[name] = self._measure(name)
        return self._measured[name]

    def estimate(self, name: str) -> Metric:
        """For where no interval is shown. It may lack one, which is most of the work."""
        formula = self._specs[name].formula
        if name in self._measured or not isinstance(formula, CountFormula):
            return self[name]
        return formula.estimate(self._counts)

    def __getattr__(self, name: str) -> Metric:
        if name.startswith("_") or name not in self._specs:
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._specs)

    def __len__(self) -> int:
        return len(self._specs)

    def _measure(self, name: str) -> Metric:
        formula = self._specs[name].formula
        if not isinstance(formula, CountFormula):
            return _NEEDS_SCORES
        return formula.measure(self._counts, self.spread).without_interval(self.why_no_intervals)
