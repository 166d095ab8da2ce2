"""Warnings about review bands and the review capacity."""

from collections.abc import Iterator

from misslens.core.formatting import format_amount, format_count
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.policies.bands import Band, Bands
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.settings.threshold_value import FLAG_NOTHING


def band_warnings(point: OperatingPoint) -> Iterator[ResultWarning]:
    bands = point.bands
    if bands is None:
        return
    yield from _about_capacity(point, bands)
    if point.split.parts.auto_threshold is not None:
        yield from _about_bands(point, bands)


def _about_capacity(point: OperatingPoint, bands: Bands) -> Iterator[ResultWarning]:
    unreached = point.split.unreached
    if unreached is None:
        return
    capacity = format_amount(point.split.parts.review_capacity or 0)
    unfilled_days = unreached.days_left_unfilled(point.cutoff)
    if unfilled_days:
        text = (
            f"On {format_count(unfilled_days, 'day')} some of the {capacity} reviews went unused: "
            "the next row's weight did not fit whole, so neither it nor any later row was reached."
        )
        yield ResultWarning("weight-exceeds-capacity", text)
    positives = bands[Band.UNREACHED].positives
    if positives and point.settings.unit == "rows":
        subject = format_count(positives, "true alert is", "true alerts are")
        yield ResultWarning("alerts-unreached", f"{subject} missed because only {capacity} a day can be reviewed.")


def _about_bands(point: OperatingPoint, bands: Bands) -> Iterator[ResultWarning]:
    settings = point.settings
    auto_threshold = point.split.parts.auto_threshold
    assert auto_threshold is not None
    own_scores = point.split.row_sweep.bare
    is_anything_for_review = bands[Band.REVIEWED].total or bands[Band.UNREACHED].total
    if own_scores.cutoff(auto_threshold) <= point.cutoff and not is_anything_for_review:
        text = "The automatic threshold is no stricter than the threshold, so every alert is acted on without review."
        yield ResultWarning("nothing-reviewed", text)
    costs_matter = settings.costs_are_stated or settings.choose == "cost"
    if settings.cost_review is None and is_anything_for_review and costs_matter:
        text = "No price is stated for a review, so a reviewed false alarm costs nothing and flagging more looks free."
        yield ResultWarning("reviews-free", text)
    if auto_threshold is FLAG_NOTHING and (settings.cost_fp or settings.cost_fp_column):
        text = "Every alert is reviewed, so a false alarm costs only its review and its own price has no effect."
        yield ResultWarning("false-alarm-cost-unused", text)
