"""The few figures that head the Incidents and Queries pages."""

from typing import NamedTuple

from misslens.core.formatting import format_amount, format_coefficient, format_count, format_duration, format_percent
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG
from misslens.reports.content.policy.paging import cooldown_losses
from misslens.reports.content.words.wording import PENDING
from misslens.review.selection import QueueKind

_ROOM_FOR_DELAYS = 31


class HeadlineFigure(NamedTuple):
    """A figure, the few words under it, and what else there is to know of it."""

    value: str
    caption: str
    explanation: str = ""
    room: int = 21
    """Its share of the width: about the characters of its longest caption."""
    opens: QueueKind | None = None
    """The queue of its cases."""


def incident_figures(detection: Detection) -> list[HeadlineFigure]:
    caught = f"{detection.in_time:,} of {len(detection.incidents):,}"
    figures = [HeadlineFigure(caught, "incidents caught in time", room=24)]
    if detection.incidents.deadline is None:
        figures.append(HeadlineFigure(f"{detection.never:,}", "never detected"))
    else:
        figures.append(HeadlineFigure(f"{detection.late:,} late", f"and {detection.never:,} never detected"))
    if detection.has_times:
        figures.append(_delay_figure(detection))
    chance = HeadlineFigure(
        format_amount(round(detection.caught_by_chance, 1)),
        "would be caught by chance",
        f"By random flags on as many rows: {format_percent(detection.alert_share or 0)} of them.",
        room=26,
    )
    return [*figures, _false_alarm_figure(detection), chance]


def page_figures(evaluation: ScoredEvaluation) -> list[HeadlineFigure]:
    """Without a cool-down, the incidents that are paged are those that are caught."""
    pages = evaluation.pages
    has_cooldown = bool(evaluation.split.parts.cooldown)
    if pages is None or pages.incidents is None:
        captions = ["pages", "incidents paged"] if has_cooldown else ["pages"]
        return [HeadlineFigure(PENDING, caption) for caption in captions]
    origin = "The alerts that the cool-down leaves." if has_cooldown else "Without a cool-down, every alert is one."
    total = HeadlineFigure(
        format_amount(pages.total),
        f"pages; {format_amount(pages.false)} false",
        f"{origin} A false page lies outside every incident and its lead time.",
        opens=QueueKind.PAGES,
    )
    if not has_cooldown:
        return [total]
    paged = f"{pages.incidents.paged:,} of {len(pages.incidents.incidents):,}"
    caption = "incidents paged" if pages.incidents.incidents.deadline is None else "paged in time"
    queue = QueueKind.PAGED if evaluation.settings.unit == "incidents" else None
    return [total, HeadlineFigure(paged, caption, cooldown_losses(pages.incidents), opens=queue)]


def _delay_figure(detection: Detection) -> HeadlineFigure:
    median = detection.delay(0.5)
    long_delay = detection.delay(0.9)
    if median is None or long_delay is None:
        return HeadlineFigure("none detected", "median delay", room=_ROOM_FOR_DELAYS)
    caption = f"median delay; 90%: {format_duration(long_delay)}"
    explanation = "The median and 90th percentile, of those detected."
    return HeadlineFigure(format_duration(median), caption, explanation, _ROOM_FOR_DELAYS)


def _false_alarm_figure(detection: Detection) -> HeadlineFigure:
    days = detection.incidents.days
    if detection.false_alarms_per_day is None or days is None:
        return HeadlineFigure(format_amount(detection.false_alarms), "false alarms")
    explanation = f"{format_amount(detection.false_alarms)} in {format_count(round(days, 2), 'day')} with data."
    return HeadlineFigure(format_amount(detection.false_alarms_per_day), "false alarms a day", explanation)


def query_figures(results: QueryResults) -> list[HeadlineFigure]:
    depth = "at the threshold" if results.top is None else f"in the top {results.top:,}"
    queries = HeadlineFigure(f"{len(results.groups):,}", "judged queries")
    if results.without_relevant:
        caption = f"queries; {results.without_relevant:,} with nothing relevant"
        queries = HeadlineFigure(queries.value, caption, "A query with nothing relevant counts as 0.")
    unjudged = format_percent(results.queries.unjudged_share)
    return [
        HeadlineFigure(format_coefficient(results.mean_average_precision), "mean average precision", room=23),
        HeadlineFigure(format_percent(results.mean_precision), f"mean precision {depth}", room=29),
        HeadlineFigure(format_percent(results.mean_recall), f"mean recall {depth}", room=26),
        HeadlineFigure(format_coefficient(results.mean_ndcg), f"mean {NDCG.title_at(results.top)}", room=17),
        HeadlineFigure(format_coefficient(results.mean_reciprocal_rank), "mean reciprocal rank"),
        HeadlineFigure(unjudged, "unjudged", "Of the retrieved documents. They count as not relevant.", room=11),
        queries,
    ]
