"""The ranked table of all the detectors, and one of them beside the main one."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from misslens.core.arrays import difference_of
from misslens.core.formatting import format_amount, format_duration, money_format
from misslens.evaluation.comparison.ranked_by import RankedBy
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.interval_arithmetic import times
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.metrics.spec import Metric, MetricSpec, Style
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.detectors.deciding_figure import deciding_format
from misslens.reports.content.outcomes.metric_tables import value_text
from misslens.reports.content.outcomes.outcome_tables import AREAS, SAME_CASES_METRICS
from misslens.reports.content.outcomes.side_by_side import Side, SideBySide, interval_cell, points_text, signed_text
from misslens.reports.content.policy.paging import page_rows_of
from misslens.reports.content.table_spec import Column, ColumnKind, Growth, LinkedCount, MutedText, TableSpec
from misslens.reports.content.words.cost_wording import cost_title
from misslens.reports.content.words.detector_names import flagged_scores_text, short_name
from misslens.reports.content.words.wording import CELL_TITLES, PENDING
from misslens.review.selection import QueueKind
from misslens.settings.settings import Settings

MAIN_MARK = MutedText("main")
"""In place of the main detector's difference from itself."""

_USUAL_METRICS = ("recall", "precision")
_RANKED_BY_METRIC = (RankedBy.F1, RankedBy.YOUDEN_J)
_LONGEST_RANKED_NAME = 20
_OF_MAIN = "main:"


class _Figure(NamedTuple):
    """A column of the ranking."""

    title: str
    cell_of: Callable[[RankedDetector], str]
    widest_text: str = ""
    gives_way: bool = False


class DetectorQueue(NamedTuple):
    """What a count opens, in a table that has counts of both the main detector and another."""

    kind: str
    is_of_main: bool

    @property
    def text(self) -> str:
        return _OF_MAIN + self.kind if self.is_of_main else self.kind

    @classmethod
    def read(cls, text: str) -> "DetectorQueue":
        return cls(text.removeprefix(_OF_MAIN), text.startswith(_OF_MAIN))


def ranking_table(evaluation: ScoredEvaluation, ranking: Ranking, *, is_wide: bool) -> TableSpec:
    """A row for each of `ranking.rows`. What ranks them comes first, where no narrow window hides it."""
    figures = [
        _Figure("Threshold", partial(flagged_scores_text, evaluation)),
        *_deciding_figures(ranking, evaluation.settings),
        *_further_figures(evaluation, ranking, is_wide=is_wide),
    ]
    rows = ranking.rows

    @cache
    def cells_of(index: int) -> list[str]:
        row = rows[index]
        rank = str(row.rank) if row.is_matched else MutedText("no match")
        cells = [figure.cell_of(row) for figure in figures]
        return [rank, short_name(ranking, row, _LONGEST_RANKED_NAME), *cells]

    columns = (
        Column("Rank", ColumnKind.TEXT, growth=Growth.NONE),
        Column("Detector", ColumnKind.TEXT),
        *(Column(figure.title, widest_text=figure.widest_text, gives_way=figure.gives_way) for figure in figures),
    )
    return TableSpec(columns, len(rows), cells_of)


def _deciding_figures(ranking: Ranking, settings: Settings) -> Iterator[_Figure]:
    """The difference is from the main detector, in the figure that ranks them."""
    write_cost = money_format([row.cost for row in ranking.in_order])
    if settings.costs_are_stated:
        yield _Figure(cost_title("Cost", settings), lambda row: write_cost(row.cost))
    if ranking.ranked_by in _RANKED_BY_METRIC:
        yield _metric_figure(metric_specs(settings.beta)[ranking.ranked_by.value])
    yield _Figure("Difference", partial(_difference_cell, ranking, write_cost))
    yield _Figure("95% interval", partial(_interval_cell, ranking.ranked_by), widest_text=_widest_interval(ranking))


def _interval_cell(ranked_by: RankedBy, row: RankedDetector) -> str:
    if row.is_main:
        return ""
    difference = None if row.judgement is None else row.judgement.differences.get(ranked_by.figure, Metric())
    return interval_cell(difference, deciding_format(ranked_by))


def _widest_interval(ranking: Ranking) -> str:
    """It is counted after a drag, and must not push the columns about."""
    counts = ranking.main.outcome.counts
    sizes = {RankedBy.COST: ranking.main.cost, RankedBy.CAUGHT: counts.positives, RankedBy.FALSE_ALARMS: counts.fp}
    size = f"{sizes[ranking.ranked_by]:,.0f}" if ranking.ranked_by in sizes else "0.000"
    return f"−{size} to +{size}"


def _further_figures(evaluation: ScoredEvaluation, ranking: Ranking, *, is_wide: bool) -> Iterator[_Figure]:
    for cell in ("tp", "fn", "fp") if is_wide else ("tp", "fp"):
        yield _Figure(CELL_TITLES[cell], partial(_count_cell, cell))
    if evaluation.split.parts.cooldown:
        yield _Figure("Pages", partial(_pages_cell, evaluation))
    if is_wide and len(ranking.in_order) > 2:
        yield _Figure("Caught alone", partial(_caught_alone_cell, evaluation), gives_way=True)
    detection = ranking.main.point.detection
    if is_wide and detection is not None and detection.has_times:
        yield _Figure("Median delay", _delay_cell)
    for spec in shown_metrics(evaluation.settings, (*_USUAL_METRICS, "average_precision")):
        has_room = is_wide or evaluation.settings.metric or spec.name in _USUAL_METRICS
        if has_room and spec.name != ranking.ranked_by.value:
            yield _metric_figure(spec)._replace(gives_way=not evaluation.settings.metric)


def _metric_figure(spec: MetricSpec) -> _Figure:
    return _Figure(spec.title, lambda row: value_text(spec, row.outcome.metrics[spec.name], with_reason=False))


def _count_cell(cell: str, row: RankedDetector) -> str:
    return LinkedCount(format_amount(getattr(row.outcome.counts, cell)), cell)


def _pages_cell(evaluation: ScoredEvaluation, row: RankedDetector) -> str:
    pages = evaluation.pages_of(row.point)
    return PENDING if pages is None else format_amount(pages.total)


def _caught_alone_cell(evaluation: ScoredEvaluation, row: RankedDetector) -> str:
    if evaluation.differences is None:
        return PENDING
    return LinkedCount(format_amount(evaluation.differences.caught_alone[row.name]), QueueKind.CAUGHT_ALONE)


def _delay_cell(row: RankedDetector) -> str:
    delay = None if row.point.detection is None else row.point.detection.delay(0.5)
    return MutedText("none detected") if delay is None else format_duration(delay)


def _difference_cell(ranking: Ranking, write_cost: Callable[[float], str], row: RankedDetector) -> str:
    if row.is_main:
        return MAIN_MARK
    gap = ranking.gap_of(row)
    if ranking.ranked_by is RankedBy.COST:
        return signed_text(gap.cost, write_cost)
    if ranking.ranked_by is RankedBy.CAUGHT:
        return f"{signed_text(gap.caught, format_amount)} caught"
    if ranking.ranked_by is RankedBy.FALSE_ALARMS:
        noun = "false alarm" if abs(gap.false_alarms) == 1 else "false alarms"
        return f"{signed_text(gap.false_alarms, format_amount)} {noun}"
    spec = metric_specs()[ranking.ranked_by.value]
    main_value = ranking.main.outcome.metrics[spec.name].value
    own_value = row.outcome.metrics[spec.name].value
    if main_value is None or own_value is None:
        return ""
    write = partial(points_text, beside=(main_value, own_value)) if spec.style is Style.PERCENT else spec.format
    return signed_text(difference_of(main_value, own_value), write)


def pair_table(evaluation: ScoredEvaluation, ranking: Ranking, other: RankedDetector) -> TableSpec:
    """Every figure of the two, and their difference. A count's queue says whose it is by `DetectorQueue`."""

    def side(row: RankedDetector) -> Side:
        queues = {cell: DetectorQueue(cell, is_of_main=row.is_main).text for cell in CELL_TITLES}
        threshold = flagged_scores_text(evaluation, row)
        return Side(short_name(ranking, row), row.outcome, threshold, row.point.detection, other_queues=queues)

    settings = evaluation.settings
    specs = shown_metrics(settings, (*SAME_CASES_METRICS, *AREAS))
    intervals = _intervals(other, [*CELL_TITLES, "cost", *(spec.name for spec in specs)])
    pages = page_rows_of(evaluation, ranking.main.point, other.point)
    return SideBySide(side(ranking.main), side(other), settings, leading_rows=pages, intervals=intervals).table(specs)


def _intervals(other: RankedDetector, names: list[str]) -> Mapping[str, Metric | None]:
    assert other.comparison is not None
    if other.judgement is None:
        return {name: other.comparison.areas.intervals.get(name) for name in names}
    differences = other.judgement.differences
    return differences | {"fn": times(differences["tp"], -1), "tn": times(differences["fp"], -1)}
