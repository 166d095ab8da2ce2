"""The cause or the place in which a change lies, for the verdict."""

from functools import partial
from typing import NamedTuple

from misslens.core.formatting import format_amount, quoted
from misslens.core.text import shortened_in_middle
from misslens.evaluation.change.group_changes import CauseChange
from misslens.evaluation.change.places import Place
from misslens.evaluation.change.run_change import RunChange
from misslens.reports.content.change.sizes import ERROR_NOUNS, LEAST_SHARE_TO_NAME, like_for_like, size_text

_LONGEST_CONDITION = 80


class Where(NamedTuple):
    """A clause for the verdict's sentence, and the figures behind it."""

    clause: str = ""
    sentence: str = ""


def where_it_lies(change: RunChange, *, whole_could_be_chance: bool) -> Where:
    """A cause has the analyst's own name, so it comes before a place."""
    causes = [cause for cause in change.causes if cause.has_condition and _is_large(change, cause)]
    share_of = partial(_share_of_change, change)
    cause = max(filter(change.is_beyond_chance, causes), key=share_of, default=None)
    if cause is not None:
        verb = "grew" if cause.size(by_cost=change.by_cost) > 0 else "shrank"
        named = f"{quoted(cause.cause)} {verb}"
        if whole_could_be_chance:
            clause = f"; but {named} beyond chance"
        elif share_of(cause) == max(map(share_of, causes)):
            clause = f"; {named} most"
        else:
            clause = f"; {named} beyond chance"
        return Where(clause, f"For {quoted(cause.cause)}, {_errors_phrase(change, cause)}.")

    place = next((place for place in change.places or () if _is_large(change, place)), None)
    if place is None:
        return Where()
    condition = shortened_in_middle(place.condition, _LONGEST_CONDITION)
    if whole_could_be_chance:
        verb = "grew" if place.size(by_cost=False) > 0 else "shrank"
        counted = ERROR_NOUNS[place.cell] if place.is_sure_of_errors else "positives"
        clause = f"; but the {counted} {verb} beyond chance where {condition}"
    else:
        extent = "most" if share_of(place) > 1 / 2 else "much"
        clause = f"; {extent} of it lies where {condition}"
    return Where(clause, _place_sentence(change, place))


def _share_of_change(change: RunChange, group: CauseChange | Place) -> float:
    """Beyond what the number of cases accounts for. It is 0 if the group's own figures go the other way."""
    size = like_for_like(change)
    before, now = (figures.cost if change.by_cost else figures.errors for figures in (group.before, group.now))
    if (now - before) * size <= 0:
        return 0
    return (now - before * change.volume_ratio) / size


def _is_large(change: RunChange, group: CauseChange | Place) -> bool:
    return _share_of_change(change, group) >= LEAST_SHARE_TO_NAME


def from_to(before: float, now: float) -> str:
    return f"from {format_amount(before)} to {format_amount(now)}"


def _place_sentence(change: RunChange, place: Place) -> str:
    before = place.before.positives
    now = place.now.positives
    if before is None or now is None or before == now:
        return f"There {_errors_phrase(change, place)}."
    return f"There the positives went {from_to(before, now)}; {_errors_phrase(change, place)}."


def _errors_phrase(change: RunChange, group: CauseChange | Place) -> str:
    before = group.before
    now = group.now
    phrase = f"the {ERROR_NOUNS[group.cell]} went {from_to(before.errors, now.errors)}"
    if not change.by_cost:
        return phrase
    return f"{phrase}, and their cost from {size_text(change, before.cost)} to {size_text(change, now.cost)}"
