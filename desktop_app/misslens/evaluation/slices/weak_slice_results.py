"""What a search for weak slices finds."""

from dataclasses import dataclass

from misslens.core.formatting import format_amount, format_percent
from misslens.settings.conditions import all_of
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True)
class WeakSlice:
    """A set of cases in which misses, or false alarms, are significantly more common than elsewhere."""

    cell: str
    """The kind of error that is common in it: "fn" or "fp"."""
    where: tuple[str, ...]
    """The comparisons that select it."""
    errors: float
    cases: float
    """Its positives when the errors are misses, and its negatives when they are false alarms."""
    rate_elsewhere: float
    cost: float
    """What its errors cost."""
    p: float
    """Fisher's one-sided p-value, corrected for all the slices tried."""

    @property
    def condition(self) -> str:
        return all_of(self.where)

    @property
    def excess_cost(self) -> float:
        """What its errors cost beyond what they would at the rate elsewhere."""
        excess_errors = self.errors - self.cases * self.rate_elsewhere
        return excess_errors * self.cost / self.errors

    @property
    def figures(self) -> str:
        outcome = "missed" if self.cell == "fn" else "negatives flagged"
        errors = f"{format_amount(self.errors)} of {format_amount(self.cases)} {outcome}"
        return f"{errors}, against {format_percent(self.rate_elsewhere)} elsewhere"

    @property
    def sentence(self) -> str:
        return f"{self.condition}: {self.figures}"


@dataclass(frozen=True)
class WeakSliceSearch:
    """The weak slices at one threshold, and what was searched to find them."""

    threshold: Threshold
    findings: tuple[WeakSlice, ...]
    """Those of the misses and then those of the false alarms, each with the most surely weak first."""
    tried: int
    """How many slices the correction allows for."""
    untested: tuple[str, ...]
    """The kinds of error of which there are too few to search, or nothing else."""
    columns: tuple[str, ...]
    """The columns that were searched."""
    left_out: dict[str, str]
    """For each column that was not searched, the reason."""
    from_detectors: tuple[str, ...]
    """Those of `left_out` that seem to be a detector's scores or decisions."""
    from_label: tuple[str, ...]
    """Those that seem to exist only because of the label."""
    related_by: str | None = None
    """The column, stated or guessed, whose rows were taken to err together."""
    only_counted: tuple[str, ...] = ()
    """Those of `untested` of whose class an engine did not send every row."""

    def findings_of(self, cell: str) -> tuple[WeakSlice, ...]:
        return tuple(finding for finding in self.findings if finding.cell == cell)
