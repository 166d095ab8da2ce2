"""The verdict's "because": the parts of a change that are large enough to name, and that chance does not explain."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.change.sure_changes import SureChanges
from misslens.evaluation.metrics.significance import sure_sign
from misslens.reports.content.change.detector_parts import DetectorPart, detector_parts
from misslens.reports.content.change.score_shift import threshold_meets_two_scales
from misslens.reports.content.change.sizes import LEAST_SHARE_TO_NAME, like_for_like

COULD_BE_CHANCE = ", which could be chance"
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
    sure = change.sure
    if not size or sure is None:
        return ""
    if change.is_from_labels:
        return ", because the labels changed, while the scores did not"
    reasons = sorted(_sure_reasons(change, sure), key=lambda reason: -reason.size / size)
    if not reasons or reasons[0].size / size < LEAST_SHARE_TO_NAME:
        return COULD_BE_CHANCE if _could_be_chance(change, sure) else ""
    largest, *others = reasons
    # Where large parts nearly cancel, even a trifling one is a large share of what is left.
    least_share = LEAST_SHARE_TO_NAME * max(1, largest.size / size)
    with_it = [largest, *(reason for reason in others[:1] if reason.size / size >= least_share)]
    against_it = [reason for reason in reversed(others) if reason.size / size <= -least_share]
    if against_it:
        return f", because {_listed(with_it)}, although {_listed(against_it[:2])}"
    explained = sum(reason.size for reason in with_it) / size
    if explained <= 1 / 2:
        return f", partly because {_listed(with_it)}"
    if len(with_it) > 1 or explained >= _NEARLY_ALL:
        return f", because {_listed(with_it)}"
    return f", mostly because {_listed(with_it)}"


def _could_be_chance(change: RunChange, sure: SureChanges) -> bool:
    """The totals of runs that hold out different shares are not comparable."""
    difference = sure.per_thousand if change.split.held_out else sure.total
    return difference.low is not None and not sure_sign(difference)


def chance_parts(change: RunChange) -> set[str]:
    """Those that chance could explain: "prevalence", "detector", and its "fn" and "fp". Empty until that is known."""
    sure = change.sure
    if sure is None or change.is_from_labels:
        return set()
    parts = set()
    if change.split.prevalence and not any(_prevalence_reasons(change, sure)):
        parts.add("prevalence")
    if change.split.detector and not _detector_reasons(change, sure):
        parts.add("detector")
    elif not threshold_meets_two_scales(change):
        parts |= {part.cell for part in detector_parts(change) if not _is_sure(part, sure)}
    return parts


def _is_sure(part: DetectorPart, sure: SureChanges) -> bool:
    return _goes_with(part.size, *sure.of_detector(part.cell))


def _listed(reasons: list[_Reason]) -> str:
    return " and ".join(reason.words for reason in reasons)


def _reason(name: str, size: float) -> _Reason:
    for_fall, for_rise = _WORDS[name]
    return _Reason(for_rise if size > 0 else for_fall, size)


def _goes_with(size: float, *signs: int) -> bool:
    return bool(size) and np.sign(size) in signs


def _sure_reasons(change: RunChange, sure: SureChanges) -> Iterator[_Reason]:
    split = change.split
    # Queries are set, and do not arrive by chance.
    if change.now.settings.is_ranking or sure.volume:
        yield _reason(_kind_of_volume(change), split.volume)
    yield from _prevalence_reasons(change, sure)
    yield from _detector_reasons(change, sure)
    if _goes_with(split.overload, sure.volume, *sure.of_detector("fp")):
        yield _reason("overload", split.overload)


def _kind_of_volume(change: RunChange) -> str:
    if change.now.settings.is_ranking:
        return "queries"
    return "gaps" if change.volume_is_from_gaps else "cases"


def _prevalence_reasons(change: RunChange, sure: SureChanges) -> Iterator[_Reason]:
    """With many more cases, "less to catch" would be untrue of the run as a whole."""
    split = change.split
    is_against_volume = bool(sure.volume) and split.volume * split.prevalence < 0
    if not is_against_volume and _goes_with(split.prevalence, *sure.to_catch):
        yield _reason("prevalence", split.prevalence)
        return
    from_share = split.prevalence - split.amounts
    # Where a negative costs more than a positive, more positives lower the cost.
    if from_share and sure.positives:
        yield _reason("share", sure.positives)._replace(size=from_share)
    if _goes_with(split.amounts, *sure.amounts):
        yield _reason("amounts", split.amounts)


def _detector_reasons(change: RunChange, sure: SureChanges) -> list[_Reason]:
    """One that trades misses for false alarms did neither better nor worse."""
    if threshold_meets_two_scales(change):
        return [_Reason("the scores are on another scale", change.split.detector)]
    larger, smaller = detector_parts(change)
    parts = [part for part in (larger, smaller) if _is_sure(part, sure)]
    if not parts:
        return []
    is_a_trade = larger.size * smaller.size < 0 and larger.follows_rate and smaller.follows_rate
    # Without costs, nothing says that a few more misses matter less than many fewer false alarms.
    matters = not change.by_cost or abs(smaller.size) >= LEAST_SHARE_TO_NAME * abs(like_for_like(change))
    if parts == [smaller] or (is_a_trade and matters):
        return [_reason(part.cell, part.size) for part in parts]
    reason = _reason("detector", change.split.detector)
    if change.before.threshold != change.now.threshold:
        return [reason._replace(words=f"{reason.words} at its threshold")]
    return [reason]
