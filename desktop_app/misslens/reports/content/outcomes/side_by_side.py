"""Two outcomes side by side: a column for each, and one for their difference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from misslens.core.arrays import difference_of
from misslens.core.formatting import format_amount, format_duration, format_percents
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.metrics.spec import Metric, MetricSpec, Style
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.outcomes.metric_tables import interval_text, value_text
from misslens.reports.content.table_spec import ExplainedText, LinkedCount, MutedText, TableSpec
from misslens.reports.content.words.cost_wording import cost_text, total_cost
from misslens.reports.content.words.intervals import explain_interval, mark_of, rounded_outwards
from misslens.reports.content.words.wording import CELL_TITLES, PENDING
from misslens.settings.settings import Settings

_Row = list[str]


@dataclass(frozen=True)
class Side:
    """One of the two columns."""

    title: str
    outcome: Outcome
    threshold: str = ""
    """Its threshold in words, when the two sides have their own."""
    detection: Detection | None = None
    has_queues: bool = False
    """Whether the review queues of the four cells hold the cases of its counts."""
    other_queues: Mapping[str, str] = field(default_factory=dict)
    """If not, the queue that does hold a count's cases, by its cell."""


@dataclass(frozen=True)
class SideBySide:
    """A row for each count, cost and metric. A difference is the second side less the first."""

    first: Side
    second: Side
    settings: Settings
    same_cases: bool = True
    """Counts and total costs of different cases have no difference worth giving."""
    queues_of_differences: Mapping[str, str] = field(default_factory=dict)
    """The review queue that holds the cases of a count's difference, by the count's cell."""
    is_brief: bool = False
    """Whether to leave out the intervals, and the counts that follow from the alerts."""
    has_own_intervals: bool = True
    """Two that overlap would pass for no difference, which on the same cases is wrong."""
    leading_rows: Sequence[_Row] = ()
    """They stand before the counts."""
    further_rows: Sequence[_Row] = ()
    """They stand between the metrics and the cost."""
    intervals: Mapping[str, Metric | None] = field(default_factory=dict)
    """Of the differences: by cell, by metric, "cost" and "cost_per_thousand". None is for one still being counted.

    They take the place of the two sides' own.
    """

    def table(self, specs: Sequence[MetricSpec], *, with_differences: bool = True) -> TableSpec:
        rows = [
            *self._threshold_rows(),
            *self.leading_rows,
            *map(self._count_row, ("tp", "fp") if self.is_brief else CELLS),
            *self._delay_rows(),
            *map(self._metric_row, specs),
            *self.further_rows,
            *self._cost_rows(),
        ]
        return self._table_of(rows, with_differences=with_differences)

    def of_metrics(self, specs: Sequence[MetricSpec]) -> TableSpec:
        """Without the counts and the cost."""
        return self._table_of(list(map(self._metric_row, specs)), with_differences=True)

    def _table_of(self, rows: Sequence[_Row], *, with_differences: bool) -> TableSpec:
        names = ["", self.first.title, self.second.title]
        if with_differences:
            names += ["Difference", "95% interval"] if self.intervals else ["Difference"]
        # A row that can have no interval ends with its difference.
        return TableSpec.from_rows(names, [[*row, ""][: len(names)] for row in rows])

    def _interval(self, name: str, format_size: Callable[[float], str] | None = None) -> str:
        return interval_cell(self.intervals[name], format_size) if name in self.intervals else ""

    def _threshold_rows(self) -> list[_Row]:
        if not self.first.threshold:
            return []
        return [["Threshold", self.first.threshold, self.second.threshold, ""]]

    def _count_row(self, cell: str) -> _Row:
        difference = ""
        if self.same_cases:
            counts = [getattr(side.outcome.counts, cell) for side in (self.first, self.second)]
            difference = _difference_text(counts, format_amount)
        if cell in self.queues_of_differences:
            difference = LinkedCount(difference, self.queues_of_differences[cell])
        texts = [_count_text(side, cell) for side in (self.first, self.second)]
        return [CELL_TITLES[cell], *texts, difference, self._interval(cell)]

    def _delay_rows(self) -> list[_Row]:
        """There are none unless both sides have incidents with times."""
        detections = [side.detection for side in (self.first, self.second) if side.detection is not None]
        if len(detections) < 2 or not detections[0].has_times:
            return []
        rows = []
        counts_by_title = {}
        if self.settings.unit != "incidents":
            counts_by_title["Incidents caught in time"] = [detection.in_time for detection in detections]
        if self.settings.deadline:
            counts_by_title["Incidents caught late"] = [detection.late for detection in detections]
        for title, counts in counts_by_title.items():
            rows.append([title, *map(format_amount, counts), _difference_text(counts, format_amount)])
        delays = [detection.delay(0.5) for detection in detections]
        delay_texts = ["none detected" if delay is None else format_duration(delay) for delay in delays]
        return [*rows, ["Median delay", *delay_texts, _difference_text(delays, format_duration)]]

    def _metric_row(self, spec: MetricSpec) -> _Row:
        shows_own_intervals = self.has_own_intervals and not self.is_brief and not self.intervals
        sides = [side.outcome.metrics for side in (self.first, self.second)]
        metrics = [side[spec.name] if shows_own_intervals else side.estimate(spec.name) for side in sides]
        texts = []
        for metric in metrics:
            value = value_text(spec, metric)
            interval = interval_text(spec, metric) if shows_own_intervals else ""
            texts.append(f"{value} ({interval})" if interval else value)
        values = [metric.value for metric in metrics]
        format_size = partial(points_text, beside=values) if spec.style is Style.PERCENT else spec.format
        return [spec.title, *texts, _difference_text(values, format_size), self._interval(spec.name, format_size)]

    def _cost_rows(self) -> list[_Row]:
        if not self.settings.costs_are_stated:
            return []
        outcomes = [self.first.outcome, self.second.outcome]
        totals = [total_cost(outcome) for outcome in outcomes]
        total_row = self._cost_row("Cost", "cost", totals)
        if not self.same_cases:
            total_row[-2:] = ["", ""]
        elif "cost_per_thousand" not in self.intervals:
            return [total_row]
        rates = [outcome.cost_per_thousand for outcome in outcomes]
        title = "Per 1,000 cases" if self.is_brief else "Cost per 1,000 cases"
        return [total_row, self._cost_row(title, "cost_per_thousand", rates)]

    def _cost_row(self, title: str, name: str, costs: Sequence[float | None]) -> _Row:
        write = partial(cost_text, settings=self.settings, beside=costs)
        return [title, *map(write, costs), _difference_text(costs, write), self._interval(name)]


def _count_text(side: Side, cell: str) -> str:
    text = format_amount(getattr(side.outcome.counts, cell))
    if side.has_queues:
        return LinkedCount(text, cell)
    return LinkedCount(text, side.other_queues[cell]) if cell in side.other_queues else text


def figure_row(title: str, values: Sequence[float | None], write: Callable[[float], str]) -> _Row:
    """For `further_rows`. A value is None while it is being counted."""
    texts = [PENDING if value is None else write(value) for value in values]
    return [title, *texts, _difference_text(values, write)]


def _difference_text(values: Sequence[float | None], format_size: Callable[[float], str]) -> str:
    first, second = values
    if first is None or second is None:
        return ""
    return signed_text(difference_of(first, second), format_size)


def signed_text(difference: float, format_size: Callable[[float], str]) -> str:
    if difference == 0:
        return "0"
    size = format_size(abs(difference))
    if size == format_size(0):
        return size
    return f"+{size}" if difference > 0 else f"−{size}"


def interval_cell(difference: Metric | None, format_size: Callable[[float], str] | None = None) -> str:
    """For beside a difference, which has the unit. `difference` is None while it is being counted."""
    if difference is None:
        return MutedText(PENDING)
    text = signed_range_text(difference, format_size).removesuffix(" points")
    return ExplainedText(text, explain_interval(difference)) if text else ""


def signed_range_text(difference: Metric, format_size: Callable[[float], str] | None = None) -> str:
    """Such as "−3 to +12". Empty without an interval. Counts and money need no `format_size`."""
    if difference.low is None or difference.high is None:
        return ""
    ends = (difference.low, difference.high)
    if format_size is None:
        low, high = map(_with_plus, rounded_outwards(*ends))
    else:
        low, high = (signed_text(end, format_size) for end in ends)
    mark = mark_of(difference.caveat)
    return f"{mark}{low.removesuffix(' points')} to {high}"


def _with_plus(amount: str) -> str:
    is_zero = not amount.strip("0.")
    return amount if is_zero or amount.startswith("−") else f"+{amount}"


def points_text(size: float, beside: Sequence[float | None] = ()) -> str:
    """The size of a difference between two shares. It has as many decimals as the shares `beside` it, or one."""
    shares = [share for share in beside if share is not None]
    written = format_percents(0.5, *shares)[0].removesuffix("%")
    decimals = len(written.partition(".")[2])
    return f"{100 * size:.{decimals}f} points"
