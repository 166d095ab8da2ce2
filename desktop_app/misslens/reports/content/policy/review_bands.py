"""What is said about review bands, the daily load and the worth of more capacity."""

from misslens.core.formatting import format_amount, format_count
from misslens.evaluation.backtest.review_load import MoreCapacity, ReviewLoad
from misslens.evaluation.policies.bands import Band, possible_bands
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.content.table_spec import Cell, LinkedCount, TableSpec
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.wording import join_sentences
from misslens.review.selection import BAND_QUEUES
from misslens.settings.settings import Settings

BAND_TITLES = {Band.AUTOMATIC: "Automatic", Band.REVIEWED: "Reviewed", Band.UNREACHED: "Not reached"}


def bands_table(point: OperatingPoint) -> TableSpec | None:
    """A row for each band that the policy has. On the validation data, each count leads to its cases."""
    bands = point.bands
    if bands is None:
        return None
    rows: list[list[Cell]] = []
    for band in possible_bands(point.split.parts):
        counts = map(LinkedCount, map(format_amount, bands[band]), BAND_QUEUES[band])
        rows.append([BAND_TITLES[band], *counts])
    title = "Alerts, by row" if point.settings.unit == "incidents" else "Alerts"
    return TableSpec.from_rows([title, "True", "False"], rows)


def reviews_fact(point: OperatingPoint, current: OperatingPoint | None) -> str:
    """For page one: the work that the policy asks for, and what its figures assume of that work."""
    if point.bands is None or point.settings.unit == "incidents":
        return ""
    reviews = _reviews_text(point)
    if current is not None and current.bands is not None and _reviews_text(current) != reviews:
        reviews += f", against {_reviews_text(current)} under the current policy"
    if point.split.unlabelled_count:
        reviews += ", besides those of unlabelled rows"
    return f"{reviews}. Reviewers are assumed not to err."


def _reviews_text(point: OperatingPoint) -> str:
    assert point.bands is not None
    reviewed = point.bands[Band.REVIEWED].total
    days = point.split.days
    if not days:
        return format_amount(reviewed)
    return f"{format_amount(reviewed)} ({reviewed / days:,.1f} a day)"


def load_sentence(load: ReviewLoad) -> str:
    """How many alerts there are to review, and how that stands to the capacity."""
    if not load.peak:
        return "No alert is left to review."
    mean = format_amount(round(load.mean, 1) or load.mean)
    opening = f"Alerts for review average {mean} a day, and peak at {format_amount(load.peak)}"
    if load.capacity is None:
        return f"{opening}."
    if not load.days_over:
        return f"{opening}, so all are reached."
    return f"{opening}: over capacity on {load.days_over:,} of {format_count(len(load.days), 'day')}."


def worth_sentence(load: ReviewLoad, settings: Settings) -> str:
    """What more capacity would bring, and where the cost is least. Empty when every alert is reached."""
    more = load.more_capacity
    if more is None:
        return ""
    reviews = format_count(more.reviews_a_day, "more review")
    over = f"over {format_count(len(load.days), 'day')}"
    if settings.has_held_out:
        over += " of validation data"
    return join_sentences(f"{reviews} a day would {change_phrase(more, settings)}, {over}.", _least_cost_sentence(load))


def change_phrase(change: MoreCapacity, settings: Settings) -> str:
    """Such as "catch 14 more and save 6,200"."""
    amount = format_amount(abs(change.caught)) if change.caught else "no"
    caught = f"catch {amount} {'fewer' if change.caught < 0 else 'more'}"
    if settings.unit == "incidents":
        caught += " incident" if abs(change.caught) == 1 else " incidents"
    if change.saving is None:
        direction = "fewer" if change.false_alarms < 0 else "more"
        return f"{caught}, for {format_count(abs(change.false_alarms), f'{direction} false alarm')}"
    joiner = "and" if (change.caught > 0) == (change.saving >= 0) else "but"
    if change.saving < 0:
        return f"{caught} {joiner} cost {cost_text(-change.saving, settings)} more"
    if not change.saving:
        return f"{caught} at the same cost"
    return f"{caught} {joiner} save {cost_text(change.saving, settings)}"


def _least_cost_sentence(load: ReviewLoad) -> str:
    if load.cheapest is None:
        return ""
    return f"The cost is least at {format_amount(load.capacities[load.cheapest])} a day."


def shared_load_sentence(evaluation: ScoredEvaluation) -> str:
    """Why the load can be more than the bands' counts."""
    others = []
    if evaluation.split.unlabelled_count:
        others.append("unlabelled")
    if evaluation.settings.held_out_share or evaluation.settings.split:
        others.append("held-out")
    return f"The load includes {' and '.join(others)} rows." if others else ""
