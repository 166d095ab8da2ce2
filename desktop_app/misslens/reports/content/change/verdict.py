"""What changed since the earlier run and why, in one sentence, and what that rests on."""

from functools import partial

from misslens.core.formatting import format_amount, format_count, format_percent, format_percents, quoted
from misslens.evaluation.change.run_change import RunChange
from misslens.reports.content.change.reasons import COULD_BE_CHANCE, reason_clause
from misslens.reports.content.change.score_shift import (
    brief_shift_sentence,
    has_other_scale,
    threshold_meets_two_scales,
)
from misslens.reports.content.change.sizes import like_for_like, run_names, size_text, tenths_text
from misslens.reports.content.change.where import Where, from_to, where_it_lies
from misslens.reports.content.groups.search_runs import search_detail, search_verdict
from misslens.reports.content.outcomes.side_by_side import signed_range_text, signed_text
from misslens.reports.content.policy.parts_table import part_name
from misslens.reports.content.policy.verdict import Verdict
from misslens.reports.content.words.wording import compared_threshold_text, join_sentences
from misslens.settings.policy_parts import FlagRule

_LEAST_WHOLE_PERCENTAGE = 0.1


def change_verdict(change: RunChange, *, with_interval: bool = True) -> Verdict:
    """Beside the table of the two runs it needs no interval."""
    reason = reason_clause(change)
    where = Where()
    # A threshold on the wrong scale errs everywhere.
    if not threshold_meets_two_scales(change):
        where = where_it_lies(change, whole_could_be_chance=reason == COULD_BE_CHANCE)
    sentence = _size_clause(change) + reason + where.clause
    detail = join_sentences(
        where.sentence,
        _incidents_sentence(change) or _counts_sentence(change) or _recall_sentence(change, reason),
        _interval_sentence(change) if with_interval else "",
        _shared_sentence(change),
        _lapsed_parts_sentence(change),
        brief_shift_sentence(change),
        _threshold_sentence(change),
        _held_out_sentence(change),
    )
    if change.search is not None:
        # Counts of errors say little of a ranking.
        errors = f"{sentence}." if change.by_cost or change.is_from_labels else ""
        return Verdict(search_verdict(change.search), join_sentences(search_detail(change.search), errors, detail))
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
    return f"The misses went {from_to(before.fn, now.fn)}, and the false alarms {from_to(before.fp, now.fp)}."


def _recall_sentence(change: RunChange, reason: str) -> str:
    """A sure change in recall is news even where it is a small part of the whole."""
    if change.sure is None or not change.sure.of_metric("recall") or "the detector" in reason:
        return ""
    recalls = [point.outcome.metrics["recall"].value or 0 for point in (change.before, change.now)]
    before, now = format_percents(*recalls)
    verb = "rose" if change.sure.of_metric("recall") > 0 else "fell"
    return f"Recall {verb} beyond chance, from {before} to {now}."


def _interval_sentence(change: RunChange) -> str:
    """Per case where the volumes differ, since those alone would move the total."""
    sure = change.sure
    if sure is None or not change.size or change.is_from_labels or change.search is not None:
        return ""
    if not sure.volume and not change.split.held_out:
        interval = signed_range_text(sure.total)
        return f"The whole change has a 95% interval of {interval}." if interval else ""
    difference = sure.per_thousand
    if difference.value is None or difference.low is None:
        return ""
    write = partial(size_text, change) if change.by_cost else tenths_text
    size = signed_text(difference.value, write)
    return f"Per 1,000 cases the change is {size} (95% interval {signed_range_text(difference)})."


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
    lapsed = [part.part for part in change.parts if part.costs and part.costs.has_lapsed(len(change.parts))]
    if not lapsed:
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
