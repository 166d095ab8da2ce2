"""What changed since the earlier run and why, in one sentence, and what that rests on."""

from typing import NamedTuple

from misslens.core.formatting import format_amount, format_count, format_percent, quoted
from misslens.core.text import shortened_in_middle
from misslens.evaluation.change.count_tests import CountPair, rate_p_value
from misslens.evaluation.change.group_changes import CauseChange
from misslens.evaluation.change.places import Place
from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.reports.content.change.reasons import reason_clause
from misslens.reports.content.change.score_shift import (
    brief_shift_sentence,
    has_other_scale,
    threshold_meets_two_scales,
)
from misslens.reports.content.change.sizes import ERROR_NOUNS, LEAST_SHARE_TO_NAME, like_for_like, run_names, size_text
from misslens.reports.content.policy.parts_table import part_name
from misslens.reports.content.policy.verdict import Verdict
from misslens.reports.content.search_runs import largest_difference, search_verdict
from misslens.reports.content.side_by_side import signed_text
from misslens.reports.content.wording import compared_threshold_text, join_sentences
from misslens.settings.policy_parts import FlagRule

_LEAST_WHOLE_PERCENTAGE = 0.1
_LONGEST_CONDITION = 80


class _Where(NamedTuple):
    """Where the change lies."""

    clause: str = ""
    sentence: str = ""


def change_verdict(change: RunChange) -> Verdict:
    # A threshold on the wrong scale errs everywhere.
    where = _Where() if threshold_meets_two_scales(change) else _where(change)
    sentence = _size_clause(change) + reason_clause(change) + where.clause
    detail = join_sentences(
        _incidents_sentence(change) or _counts_sentence(change),
        where.sentence,
        _shared_sentence(change),
        _lapsed_parts_sentence(change),
        brief_shift_sentence(change),
        _threshold_sentence(change),
        _held_out_sentence(change),
    )
    if change.search is not None:
        # Counts of errors say little of a ranking.
        by_query = largest_difference(change.search)
        return Verdict(search_verdict(change.search), join_sentences(by_query, f"{sentence}.", detail))
    return Verdict(f"{sentence}.", detail)


def _size_clause(change: RunChange) -> str:
    before, now = run_names(change)
    size = like_for_like(change)
    earlier_total, total = (size_text(change, total) for total in change.sizes)
    if not size:
        return f"{now} {'costs the same' if change.by_cost else 'has as many errors'} as {before}, {total}"
    if change.by_cost:
        difference = f"costs {size_text(change, abs(size))} {'more' if size > 0 else 'less'}"
    else:
        difference = f"has {format_count(abs(size), 'more error' if size > 0 else 'fewer error')}"
    if change.split.held_out:
        return f"Allowing for the held-out rows, {now} {difference} than {before}"
    if change.by_cost and change.sizes[0]:
        return f"{now} {difference} than {before} ({signed_text(size / change.sizes[0], _rough_percent)})"
    return f"{now} {difference} than {before} ({total} against {earlier_total})"


def _rough_percent(share: float) -> str:
    return f"{share:,.0%}" if share >= _LEAST_WHOLE_PERCENTAGE else format_percent(share)


def _incidents_sentence(change: RunChange) -> str:
    """What an on-call engineer asks first. Pages take the place of false alarms once a cool-down has been replayed."""
    if change.now.settings.unit != "incidents":
        return ""
    before = change.before.outcome.counts
    now = change.now.outcome.counts
    earlier_pages, pages = change.pages
    if change.now.split.parts.cooldown and earlier_pages is not None and pages is not None:
        earlier_load = format_amount(earlier_pages.total)
        load = format_count(pages.total, "page")
    else:
        earlier_load = format_amount(before.fp)
        load = format_count(now.fp, "false alarm")
    caught = f"{format_amount(now.tp)} of {format_count(now.positives, 'incident')}"
    caught_before = f"{format_amount(before.tp)} of {format_amount(before.positives)}"
    return f"It catches {caught} with {load}, against {caught_before} with {earlier_load} before."


def _counts_sentence(change: RunChange) -> str:
    """A total of errors is mostly false alarms, and would hide that the misses went the other way."""
    before = change.before.outcome.counts
    now = change.now.outcome.counts
    if change.by_cost or change.split.held_out or (now.fn - before.fn) * (now.fp - before.fp) >= 0:
        return ""
    return f"The misses went {_from_to(before.fn, now.fn)}, and the false alarms {_from_to(before.fp, now.fp)}."


def _from_to(before: float, now: float) -> str:
    return f"from {format_amount(before)} to {format_amount(now)}"


def _where(change: RunChange) -> _Where:
    """A cause has the analyst's own name, so it comes before a place unless chance could explain it."""
    causes = [cause for cause in change.causes if cause.has_condition and _is_large(change, cause)]
    cause = max(causes, key=lambda cause: _share_of_change(change, cause), default=None)
    place = next((place for place in change.places or () if _is_large(change, place)), None)
    if cause is not None and not _could_be_chance(change, cause):
        verb = "grew" if cause.size(by_cost=change.by_cost) > 0 else "shrank"
        return _Where(f"; {quoted(cause.cause)} {verb} most", _cause_sentence(change, cause))
    if place is not None:
        extent = "most" if _share_of_change(change, place) > 1 / 2 else "much"
        clause = f"; {extent} of it lies where {shortened_in_middle(place.condition, _LONGEST_CONDITION)}"
        return _Where(clause, join_sentences(_place_sentence(change, place), _cause_sentence(change, cause)))
    return _Where("", _cause_sentence(change, cause))


def _volume_ratio(change: RunChange) -> float:
    before, now = change.runs
    return now.size / before.size if before.size and now.size else 1


def _share_of_change(change: RunChange, group: CauseChange | Place) -> float:
    """Beyond what the number of cases accounts for. It is 0 if the group's own figures go the other way."""
    size = like_for_like(change)
    before, now = (figures.cost if change.by_cost else figures.errors for figures in (group.before, group.now))
    if (now - before) * size <= 0:
        return 0
    return (now - before * _volume_ratio(change)) / size


def _is_large(change: RunChange, group: CauseChange | Place) -> bool:
    return _share_of_change(change, group) >= LEAST_SHARE_TO_NAME


def _could_be_chance(change: RunChange, cause: CauseChange) -> bool:
    """Going by the number of its errors, where weights are counts."""
    if change.now.split.row_sweep.why_no_intervals:
        return False
    before = cause.before.errors
    now = cause.now.errors
    ratio = _volume_ratio(change)
    has_grown = now > before * ratio
    if has_grown != (cause.size(by_cost=change.by_cost) > 0):
        return True
    return bool(rate_p_value(CountPair(before, now, before + now), ratio / (1 + ratio)) > ALPHA)


def _cause_sentence(change: RunChange, cause: CauseChange | None) -> str:
    if cause is None:
        return ""
    return f"For {quoted(cause.cause)}, {_errors_phrase(change, cause)}."


def _place_sentence(change: RunChange, place: Place) -> str:
    before = place.before.positives
    now = place.now.positives
    if before is None or now is None or before == now:
        return f"There {_errors_phrase(change, place)}."
    return f"There the positives went {_from_to(before, now)}; {_errors_phrase(change, place)}."


def _errors_phrase(change: RunChange, group: CauseChange | Place) -> str:
    before = group.before
    now = group.now
    phrase = f"the {ERROR_NOUNS[group.cell]} went {_from_to(before.errors, now.errors)}"
    if not change.by_cost:
        return phrase
    return f"{phrase}, and their cost from {size_text(change, before.cost)} to {size_text(change, now.cost)}"


def _shared_sentence(change: RunChange) -> str:
    """Empty for two runs whose ids simply differ."""
    if not change.shared_cases:
        return change.earlier.overlap.why_none
    cases = format_count(change.shared_cases, "case")
    missed = format_count(change.newly_missed, "is newly missed", "are newly missed")
    sentence = f"Of the {cases} in both runs, {missed} and {format_amount(change.newly_caught)} newly caught."
    relabelled = change.earlier.shared.relabelled
    dropped = format_count(change.dropped, "case that was caught before is", "cases that were caught before are")
    return join_sentences(
        sentence,
        f"{format_count(relabelled, 'has', 'have')} another label now." if relabelled else "",
        f"Besides, {dropped} unscored or gone." if change.dropped else "",
    )


def _lapsed_parts_sentence(change: RunChange) -> str:
    lapsed = [part.part for part in change.parts if part.before.cost < 0 < part.now.cost]
    if not lapsed or not change.by_cost:
        return ""
    if len(lapsed) > 1:
        return f"{len(lapsed)} parts of the policy no longer pay."
    name = part_name(lapsed[0])
    subject = f"The rule {quoted(name)}" if isinstance(lapsed[0], FlagRule) else name.capitalize()
    return f"{subject} no longer pays."


def _threshold_sentence(change: RunChange) -> str:
    if change.before.threshold == change.now.threshold:
        return ""
    before, now = map(compared_threshold_text, (change.before, change.now))
    advice = "" if has_other_scale(change) else "; give one to see whether it held"
    return f"Each run chose its own threshold, {before} and then {now}{advice}."


def _held_out_sentence(change: RunChange) -> str:
    """Whether this run is a held-out test of the policy. Empty where that is not known."""
    if change.is_held_out_test:
        return "This is a held-out test: the policy was fixed before this run was added, and the cases are new."
    if change.policy_has_changed and change.has_new_cases:
        return "This is no longer a held-out test: the policy has changed since this run was added."
    return ""
