"""The verdict's "because": the parts of a change that are large enough to name."""

from collections.abc import Iterator
from typing import NamedTuple

from misslens.evaluation.change.run_change import RunChange
from misslens.reports.content.change.detector_parts import detector_parts
from misslens.reports.content.change.score_shift import threshold_meets_two_scales
from misslens.reports.content.change.sizes import LEAST_SHARE_TO_NAME, like_for_like

_NEARLY_ALL = 0.95
_WORDS = {
    "cases": ("there were fewer cases", "there were more cases"),
    "queries": ("there were fewer queries", "there were more queries"),
    "gaps": ("more cases lacked a label or a score", "fewer cases lacked a label or a score"),
    "prevalence": ("there was less to catch", "there was more to catch"),
    "share": ("positives were rarer", "positives were more common"),
    "amounts": ("the amounts at stake were smaller", "the amounts at stake were larger"),
    "detector": ("the detector did better", "the detector did worse"),
    "fn": ("the detector missed less", "the detector missed more"),
    "fp": ("false alarms were rarer", "false alarms were more common"),
    "overload": ("fewer false alarms were over capacity", "more false alarms were over capacity"),
}
"""For a fall, and for a rise."""


class _Reason(NamedTuple):
    """A part of the change."""

    words: str
    size: float


def reason_clause(change: RunChange) -> str:
    """It names the largest part, the next if that is large, and two large ones that went the other way."""
    size = like_for_like(change)
    if not size:
        return ""
    if change.is_from_labels:
        return ", because the labels changed, while the scores did not"
    reasons = sorted(_reasons(change), key=lambda reason: -reason.size / size)
    largest, *others = reasons
    # Where large parts nearly cancel, even a trifling one is a large share of what is left.
    least_share = LEAST_SHARE_TO_NAME * max(1, largest.size / size)
    with_it = [reason for reason in others[:1] if reason.size / size >= least_share]
    against_it = [reason for reason in reversed(others) if reason.size / size <= -least_share]
    because = _listed([largest, *with_it])
    if against_it:
        return f", because {because}, although {_listed(against_it[:2])}"
    if with_it or largest.size / size >= _NEARLY_ALL:
        return f", because {because}"
    return f", mostly because {because}"


def _listed(reasons: list[_Reason]) -> str:
    return " and ".join(reason.words for reason in reasons)


def _reason(name: str, size: float) -> _Reason:
    for_fall, for_rise = _WORDS[name]
    return _Reason(for_rise if size > 0 else for_fall, size)


def _reasons(change: RunChange) -> Iterator[_Reason]:
    split = change.split
    yield _reason(_kind_of_volume(change), split.volume)
    yield from _prevalence_reasons(change)
    yield from _detector_reasons(change)
    yield _reason("overload", split.overload)


def _kind_of_volume(change: RunChange) -> str:
    if change.now.settings.is_ranking:
        return "queries"
    return "gaps" if change.volume_is_from_gaps else "cases"


def _prevalence_reasons(change: RunChange) -> list[_Reason]:
    """With many more cases, "less to catch" would be untrue of the run as a whole."""
    split = change.split
    if split.volume * split.prevalence >= 0:
        return [_reason("prevalence", split.prevalence)]
    return [_reason("share", split.prevalence - split.amounts), _reason("amounts", split.amounts)]


def _detector_reasons(change: RunChange) -> list[_Reason]:
    """One that trades misses for false alarms did neither better nor worse."""
    size = change.split.detector
    if threshold_meets_two_scales(change):
        return [_Reason("the scores are on another scale", size)]
    larger, smaller = detector_parts(change)
    is_a_trade = larger.size * smaller.size < 0 and larger.follows_rate and smaller.follows_rate
    # Without costs, nothing says that a few more misses matter less than many fewer false alarms.
    matters = not change.by_cost or abs(smaller.size / like_for_like(change)) >= LEAST_SHARE_TO_NAME
    if is_a_trade and matters:
        return [_reason(part.cell, part.size) for part in (larger, smaller)]
    reason = _reason("detector", size)
    if change.before.threshold != change.now.threshold:
        return [_Reason(f"{reason.words} at its threshold", size)]
    return [reason]
