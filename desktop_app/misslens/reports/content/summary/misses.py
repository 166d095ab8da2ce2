"""What is still missed, as the report's first page says it: by cause, or else by what is known."""

from dataclasses import replace
from typing import NamedTuple

from misslens.analysis.backtest.cause_changes import cause_changes
from misslens.core.formatting import format_amount, format_percent, quoted
from misslens.core.text import shortened, shortened_in_middle
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, Facts, build_blocks, heading, note
from misslens.reports.content.errors.causes import (
    CAUSES_ON_PAGE_ONE,
    causes_table,
    main_cause_sentence,
    unexplained_sentence,
)
from misslens.reports.content.groups.slice_findings import worse_slices
from misslens.reports.content.policy.section import has_policy_section
from misslens.reports.content.policy.verdict import is_unchanged, removed_causes_sentence
from misslens.reports.content.words import wording
from misslens.settings.conditions import all_of

MAX_NAME_LENGTH = 70
_MOST_INCIDENTS = 2


class _LowSlice(NamedTuple):
    """A slice whose recall is below the overall one. These sort with the most surely low first."""

    may_be_chance: bool
    highest_plausible_recall: float
    column: str
    group_index: int


def missed_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    """There are none when nothing is known."""
    where = ", on the validation data" if evaluation.settings.has_held_out else ""
    causes = _cause_blocks(evaluation)
    facts = missed_facts(evaluation)
    if not causes:
        facts["Why it misses"] = main_cause_sentence(evaluation, "fn")
    return build_blocks(heading(f"What it still misses{where}"), *causes, Facts(facts))


def _cause_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    by_cause = evaluation.by_cause("fn")
    if not by_cause.errors or not by_cause.shares:
        return []
    table = causes_table(by_cause, with_cost=evaluation.settings.costs_are_stated)
    remarks = ["A miss counts under each of its causes." if by_cause.with_several else ""]
    if table.size > CAUSES_ON_PAGE_ONE:
        table = replace(table, size=CAUSES_ON_PAGE_ONE)
        remarks.append(f"These are the leading {CAUSES_ON_PAGE_ONE}. {unexplained_sentence(by_cause)}")
    return build_blocks(table, note(wording.join_sentences(*remarks)))


def missed_facts(evaluation: ScoredEvaluation) -> dict[str, str | None]:
    """A fact is empty when the evaluation lacks its section."""
    has_fix = has_policy_section(evaluation) and not is_unchanged(evaluation)
    return {
        "Missed incidents": _missed_incidents(evaluation),
        "Worst query": _worst_query(evaluation),
        "Weakest slice": _weakest_slice(evaluation),
        "Now caught": removed_causes_sentence(cause_changes(evaluation)) if has_fix else "",
        "False alarms": main_cause_sentence(evaluation, "fp"),
    }


def _missed_incidents(evaluation: ScoredEvaluation) -> str:
    detection = evaluation.validation.detection
    if detection is None or detection.is_in_time.all():
        return ""
    incidents = detection.incidents
    missed = incidents.numbers[~detection.is_in_time]
    names = [quoted(incidents.spans.name(number), MAX_NAME_LENGTH) for number in missed[:_MOST_INCIDENTS]]
    if len(missed) > len(names):
        names.append(f"and {len(missed) - len(names):,} more")
    late = f" and {detection.late:,} late" if detection.late else ""
    return f"{detection.never:,} never detected{late}: {', '.join(names)}."


def _worst_query(evaluation: ScoredEvaluation) -> str:
    retrieval = evaluation.retrieval
    if retrieval is None or len(retrieval.groups) < 2:
        return ""
    index = int(retrieval.worst_first()[0])
    name = retrieval.groups.breakdown.names[index]
    counts = retrieval.groups.tally.counts(index)
    return (
        f"{quoted(name)}: average precision {retrieval.queries.average_precision[index]:.4f}, "
        f"{format_amount(counts.fn)} of {format_amount(counts.positives)} missed."
    )


def _weakest_slice(evaluation: ScoredEvaluation) -> str:
    """A weak slice has passed a test. Without one, the slice that is most surely low is named, chance or not."""
    if not evaluation.search or not evaluation.search.findings:
        return _lowest_slice(evaluation)
    weak_slice = evaluation.search.findings[0]
    short_description = shortened(weak_slice.condition, 2 * MAX_NAME_LENGTH)
    return f"{short_description}: {weak_slice.figures}."


def _lowest_slice(evaluation: ScoredEvaluation) -> str:
    overall_recall = evaluation.outcome.metrics["recall"].value or 0
    low_slices = _lowest_slice_of_each_column(evaluation, overall_recall)
    if not low_slices:
        return ""
    lowest = min(low_slices)
    groups = evaluation.slices[lowest.column]
    counts = groups.tally.counts(lowest.group_index)
    value = wording.group_name(groups.breakdown.names[lowest.group_index])
    name = f"{shortened_in_middle(lowest.column, MAX_NAME_LENGTH)} = {shortened_in_middle(value, MAX_NAME_LENGTH)}"
    grouping = groups.breakdown.grouping
    if grouping.condition is not None:
        name = shortened(all_of(grouping.conditions(grouping.values.index(value))), 2 * MAX_NAME_LENGTH)
    sentence = (
        f"{name}: {format_amount(counts.fn)} of {format_amount(counts.positives)} missed, "
        f"against {format_percent(1 - overall_recall)} overall."
    )
    return f"{sentence} Chance could explain the gap." if lowest.may_be_chance else sentence


def _lowest_slice_of_each_column(evaluation: ScoredEvaluation, overall_recall: float) -> list[_LowSlice]:
    low_slices = []
    for column, groups in evaluation.slices.items():
        is_worse = worse_slices(evaluation, groups, evaluation.metric_specs["recall"])
        order = groups.worst_first()
        clearly_worse = order[is_worse[order]]
        index = int(clearly_worse[0] if len(clearly_worse) else order[0])
        if groups.values("recall")[index] < overall_recall:
            low_slices.append(_LowSlice(not is_worse[index], groups.interval("recall").high[index], column, index))
    return low_slices
