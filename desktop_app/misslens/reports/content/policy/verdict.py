"""What the proposed policy gains and loses against the current one, in sentences."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from misslens.analysis.backtest.cause_changes import CauseChange
from misslens.core.arrays import difference_of
from misslens.core.formatting import format_amount, format_count, quoted
from misslens.evaluation.backtest.gains import Gains
from misslens.evaluation.backtest.page_change import PageChange
from misslens.evaluation.backtest.policy_change import ChangedCounts, PolicyChange
from misslens.evaluation.metrics.interval_arithmetic import times
from misslens.evaluation.metrics.paired import Finding, finding_of
from misslens.evaluation.metrics.quantiles import beta_high
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.policy.paging import longest_wait
from misslens.reports.content.words.cost_wording import cost_text, total_cost
from misslens.reports.content.words.intervals import cost_range, mark_of, rounded_outwards
from misslens.reports.content.words.wording import PENDING, as_sentence, continued, join_sentences
from misslens.settings.threshold_value import FLAG_NOTHING

_MOST_CAUSES_NAMED = 3


class Verdict(NamedTuple):
    """One sentence, and what it rests on."""

    sentence: str
    detail: str = ""
    method: str = ""
    """How any interval was made, for a tooltip."""
    caveat: str = ""
    """Why new data may do worse."""

    @property
    def text(self) -> str:
        return join_sentences(self.sentence, self.detail, self.caveat)


class PolicyDifferences(NamedTuple):
    """The proposed policy less the current one, but for the saving, which is the other way round."""

    saving: float | None
    caught: float
    false_alarms: float

    @classmethod
    def of_change(cls, change: PolicyChange) -> "PolicyDifferences":
        before = change.current.outcome.counts
        after = change.proposed.outcome.counts
        return cls(change.saving, difference_of(before.tp, after.tp), difference_of(before.fp, after.fp))

    @classmethod
    def of_gains(cls, gains: Gains) -> "PolicyDifferences":
        return cls(gains.saving.value, gains.caught.value or 0, -(gains.spared.value or 0))


def reference_name(change: PolicyChange) -> str:
    """What a sentence calls the policy that the proposed one is set against."""
    if change.is_pinned:
        return "the current threshold" if change.is_of_thresholds else "the current policy"
    return "flagging nothing" if change.current.threshold is FLAG_NOTHING else "the threshold alone"


def is_unchanged(evaluation: ScoredEvaluation) -> bool:
    """Whether the proposed policy is the pinned one, but for digits of its threshold that decide no case."""
    change = evaluation.against_current
    if change is None or not change.shares_ranking:
        return False
    return change.current.threshold in (evaluation.threshold, evaluation.shortest(evaluation.threshold))


def policy_verdict(
    evaluation: ScoredEvaluation, change: PolicyChange, differences: PolicyDifferences | None = None
) -> Verdict:
    """On either split. It goes by a cool-down's pages, then by a stated cost, and then by the counts.

    `differences` stand in for those of the change itself.
    """
    if is_unchanged(evaluation) and change.is_of_thresholds:
        return Verdict("The proposed threshold is the current one.", "Move it to see what is gained and lost.")
    if is_unchanged(evaluation):
        return Verdict("The proposed policy is the current one.", "Change it to see what is gained and lost.")
    if change.has_cooldown:
        return _verdict_by_pages(evaluation, change)
    differences = differences or PolicyDifferences.of_change(change)
    other = reference_name(change)
    later = _later_sentence(evaluation.page_change(change), "caught")
    cost = _cost_phrase(evaluation, change, differences.saving, other)
    if not cost:
        return Verdict(f"Catches {_catches_phrase(differences, other)}.", later)
    catches = f"It catches {_catches_phrase(differences)}."
    return Verdict(as_sentence(cost), join_sentences(catches, later))


def differences_phrase(evaluation: ScoredEvaluation, change: PolicyChange) -> str:
    """Such as "saves 40" or, until costs are stated, "catches 3 more, for 9 more false alarms"."""
    cost = _cost_phrase(evaluation, change, change.saving)
    return cost or f"catches {_catches_phrase(PolicyDifferences.of_change(change))}"


def _verdict_by_pages(evaluation: ScoredEvaluation, change: PolicyChange) -> Verdict:
    """The counts and the cost are those of alerts, which a cool-down leaves alone. They follow only if they differ."""
    before = evaluation.pages_of(change.current)
    after = evaluation.pages_of(change.proposed)
    if before is None or after is None:
        return Verdict(f"Sends {PENDING} pages.", "They are being counted.")
    pages = difference_of(before.total, after.total)
    incidents = evaluation.page_change(change)
    sentence = f"Sends {more_or_fewer(pages, 'page')}{_than(pages, reference_name(change))}{_fate_clause(incidents)}."

    details = []
    if incidents is not None and incidents.lost and incidents.gained:
        details.append(f"It reaches {format_count(incidents.gained, 'other')} instead.")
    details.append(_later_sentence(incidents, "paged"))
    if pages < 0:
        details.append(_unseen_loss_sentence(incidents))
    if change.current.outcome.counts != change.proposed.outcome.counts:
        by_row = incidents is not None and evaluation.settings.unit != "incidents"
        catches = _catches_phrase(PolicyDifferences.of_change(change))
        details.append(f"{'By row it' if by_row else 'It'} catches {catches}.")
    if evaluation.settings.costs_are_stated:
        if change.saving:
            details.append(_saving_sentence(evaluation, change))
        if incidents is not None and incidents.proposed.is_lost.any():
            details.append("The cost counts a muted incident as caught.")
    return Verdict(sentence, join_sentences(*details))


def _saving_sentence(evaluation: ScoredEvaluation, change: PolicyChange) -> str:
    phrase = _cost_phrase(evaluation, change, change.saving)
    gains = evaluation.gains_of(change, evaluation.settings.unit)
    if gains is None:
        return f"It {phrase} (95% interval {PENDING})."
    chance = ", which could be chance" if finding_of(gains.saving) is Finding.TOO_FEW else ""
    return f"It {phrase}{chance} (95% interval {saving_range(gains.saving)})."


def saving_range(saving: Metric) -> str:
    """To follow "saves" or "costs more". Across zero, a sign would not say which way is which."""
    assert saving.low is not None and saving.high is not None
    if saving.low >= 0:
        return cost_range(saving)
    if saving.high <= 0:
        return cost_range(times(saving, -1))
    lost, saved = rounded_outwards(saving.low, saving.high)
    mark = mark_of(saving.caveat)
    return f"from {mark}{lost.removeprefix('−')} lost to {saved} saved"


def _unseen_loss_sentence(incidents: PageChange | None) -> str:
    """To lose none of a few incidents promises little."""
    if incidents is None or incidents.lost or incidents.gained or not incidents.current.paged:
        return ""
    paged = incidents.current.paged
    share = math.ceil(100 * float(beta_high(1, paged)))
    return f"With {format_count(paged, 'incident')} to go by, it could still lose {share}% of future ones."


def _fate_clause(incidents: PageChange | None) -> str:
    """The worst that happens to an incident. One that is gained does not make up for one that is lost."""
    if incidents is None:
        return ""
    if incidents.lost:
        in_time = "" if incidents.current.incidents.deadline is None else " in time"
        return f", but {format_count(incidents.lost, 'incident is', 'incidents are')} no longer paged{in_time}"
    if incidents.gained:
        return f", and reaches {more_or_fewer(incidents.gained, 'incident')}"
    return ", and loses no incident" if incidents.later else ", with no incident lost or delayed"


def _later_sentence(incidents: PageChange | None, verb: str) -> str:
    if incidents is None or not incidents.later:
        return ""
    subject = format_count(incidents.later, "incident is", "incidents are")
    return f"{subject} {verb} later, by {longest_wait(incidents.waits[incidents.is_later])}."


def _cost_phrase(evaluation: ScoredEvaluation, change: PolicyChange, saving: float | None, other: str = "") -> str:
    """Such as "saves 40 against the current policy". Empty until costs are stated."""
    settings = evaluation.settings
    if saving is None or not settings.costs_are_stated:
        return ""
    if not saving:
        return f"costs the same{_than(saving, other)}"
    costs = [total_cost(point.outcome) for point in (change.current, change.proposed)]
    amount = cost_text(abs(saving), settings, beside=costs)
    if saving < 0:
        return f"costs {amount} more{_than(saving, other)}"
    return f"saves {amount} against {other}" if other else f"saves {amount}"


def said_of(split_name: str, sentence: str) -> str:
    return f"On the {split_name} rows it {continued(sentence)}"


def _catches_phrase(differences: PolicyDifferences, other: str = "") -> str:
    catches = differences.caught
    false_alarms = differences.false_alarms
    phrase = more_or_fewer(catches) + _than(catches, other)
    if catches > 0 and false_alarms > 0:
        return f"{phrase}{',' if other else ''} for {more_or_fewer(false_alarms, 'false alarm')}"
    return f"{phrase}, with {more_or_fewer(false_alarms, 'false alarm')}"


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
