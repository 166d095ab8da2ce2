"""What the proposed policy gains and loses against the current one, in sentences."""

from collections.abc import Sequence
from typing import NamedTuple

from misslens.analysis.backtest.cause_changes import CauseChange
from misslens.core.arrays import difference_of
from misslens.core.formatting import format_amount, format_count, quoted
from misslens.evaluation.backtest.policy_change import ChangedCounts, PolicyChange
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.cost_wording import cost_text, total_cost
from misslens.reports.content.wording import join_sentences
from misslens.settings.threshold_value import FLAG_NOTHING

_MOST_CAUSES_NAMED = 3


class Verdict(NamedTuple):
    """One sentence, and what it rests on."""

    sentence: str
    detail: str = ""

    @property
    def text(self) -> str:
        return join_sentences(self.sentence, self.detail)


def reference_name(change: PolicyChange) -> str:
    """What a sentence calls the policy that the proposed one is set against."""
    if change.is_pinned:
        return "the current policy"
    return "flagging nothing" if change.current.threshold is FLAG_NOTHING else "the threshold alone"


def is_unchanged(evaluation: ScoredEvaluation) -> bool:
    """Whether the proposed policy is the pinned one, but for digits of its threshold that decide no case."""
    change = evaluation.against_current
    if change is None or not change.shares_ranking:
        return False
    return change.current.threshold in (evaluation.threshold, evaluation.shortest(evaluation.threshold))


def policy_verdict(evaluation: ScoredEvaluation, change: PolicyChange) -> Verdict:
    """On either split. It goes by a stated cost that differs, then by a cool-down's pages, and then by the counts."""
    if is_unchanged(evaluation):
        return Verdict("The proposed policy is the current one.", "Change it to see what is gained and lost.")
    settings = evaluation.settings
    other = reference_name(change)
    catches = f"It catches {_catches_phrase(change)}."
    pages = _pages_phrase(evaluation, change)
    saving = change.saving if settings.costs_are_stated else None
    if saving:
        costs = [total_cost(point.outcome) for point in (change.current, change.proposed)]
        amount = cost_text(abs(saving), settings, beside=costs)
        sentence = f"Saves {amount} against {other}." if saving > 0 else f"Costs {amount} more than {other}."
        return Verdict(sentence, join_sentences(catches, pages and f"It sends {pages}."))
    if pages:
        has_same_counts = change.current.outcome.counts == change.proposed.outcome.counts
        return Verdict(f"Sends {_pages_phrase(evaluation, change, other)}.", "" if has_same_counts else catches)
    if saving is not None:
        return Verdict(f"Costs the same as {other}.", catches)
    return Verdict(f"Catches {_catches_phrase(change, other)}.")


def leading_verdict(evaluation: ScoredEvaluation) -> Verdict | None:
    """That of the held-out rows where they show, since it is the one that counts."""
    change = evaluation.against_current
    if change is None:
        return None
    on_validation = policy_verdict(evaluation, change)
    if evaluation.held_out is None or is_unchanged(evaluation):
        return on_validation
    validation_sentence = said_of("validation", on_validation.sentence)
    if evaluation.held_out_against_current is None:
        return on_validation._replace(sentence=validation_sentence)
    on_held_out = policy_verdict(evaluation, evaluation.held_out_against_current)
    return Verdict(said_of("held-out", on_held_out.sentence), join_sentences(on_held_out.detail, validation_sentence))


def said_of(split_name: str, sentence: str) -> str:
    return f"On the {split_name} rows it {sentence[0].lower()}{sentence[1:]}"


def _catches_phrase(change: PolicyChange, other: str = "") -> str:
    before = change.current.outcome.counts
    after = change.proposed.outcome.counts
    catches = difference_of(before.tp, after.tp)
    false_alarms = difference_of(before.fp, after.fp)
    phrase = more_or_fewer(catches) + _than(catches, other)
    if catches > 0 and false_alarms > 0:
        return f"{phrase}{',' if other else ''} for {more_or_fewer(false_alarms, 'false alarm')}"
    return f"{phrase}, with {more_or_fewer(false_alarms, 'false alarm')}"


def _pages_phrase(evaluation: ScoredEvaluation, change: PolicyChange, other: str = "") -> str:
    """Empty without a cool-down, and while the pages are being counted."""
    before = evaluation.pages_of(change.current)
    after = evaluation.pages_of(change.proposed)
    if not change.has_cooldown or before is None or after is None:
        return ""
    pages = difference_of(before.total, after.total)
    phrase = more_or_fewer(pages, "page") + _than(pages, other)
    if before.incidents is None or after.incidents is None:
        return phrase
    return f"{phrase}, for {more_or_fewer(after.incidents.paged - before.incidents.paged, 'incident')}"


def _than(difference: float, other: str) -> str:
    if not other:
        return ""
    return f" {'than' if difference else 'as'} {other}"


def more_or_fewer(difference: float, noun: str = "") -> str:
    """Such as "3 more", "1 fewer page" or "as many pages"."""
    amount = "as many"
    if difference:
        amount = f"{format_amount(abs(difference))} {'more' if difference > 0 else 'fewer'}"
    if not noun:
        return amount
    return f"{amount} {noun}" if abs(difference) == 1 else f"{amount} {noun}s"


def changed_cases_sentence(changed: ChangedCounts) -> str:
    """Empty when the differences of the counts say it all."""
    sentences = []
    if changed.newly_caught and changed.newly_missed:
        caught = format_count(changed.newly_caught, "is", "are")
        sentences.append(f"{caught} newly caught, and {format_amount(changed.newly_missed)} newly missed.")
    if changed.new_false_alarms and changed.spared_false_alarms:
        new = format_count(changed.new_false_alarms, "false alarm is", "false alarms are")
        sentences.append(f"{new} new, and {format_amount(changed.spared_false_alarms)} spared.")
    return join_sentences(*sentences)


def removed_causes_sentence(causes: Sequence[CauseChange]) -> str:
    """Names the causes whose misses fall the most. Empty if no miss has a cause."""
    if not causes:
        return ""
    falling = [change for change in causes if change.cause and difference_of(change.current, change.proposed) < 0]
    if not falling:
        return "No known cause has fewer misses."
    falling.sort(key=lambda change: change.proposed - change.current)
    falls = [
        f"from {format_amount(change.current)} to {format_amount(change.proposed)} for {quoted(change.cause)}"
        for change in falling[:_MOST_CAUSES_NAMED]
    ]
    return f"Misses fall {', and '.join(falls)}."
