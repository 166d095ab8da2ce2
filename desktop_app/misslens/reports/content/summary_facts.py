"""The named facts of the report's first page: one line for each of the deeper sections."""

from typing import NamedTuple

from misslens.analysis.backtest.cause_changes import cause_changes
from misslens.core.formatting import format_amount, format_count, format_percent, format_percents, quoted
from misslens.core.text import shortened, shortened_in_middle
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content import cost_wording, findings, wording
from misslens.reports.content.causes import main_cause_sentence
from misslens.reports.content.policy.section import has_policy_section
from misslens.reports.content.policy.verdict import is_unchanged, removed_causes_sentence
from misslens.reports.content.slice_findings import worse_slices
from misslens.settings.conditions import all_of

MAX_NAME_LENGTH = 70


class _LowSlice(NamedTuple):
    """A slice whose recall is below the overall one. These sort with the most surely low first."""

    may_be_chance: bool
    highest_plausible_recall: float
    column: str
    group_index: int


def validation_facts(evaluation: ScoredEvaluation) -> dict[str, str | None]:
    """A fact is empty when the evaluation lacks its section."""
    has_fix = has_policy_section(evaluation) and not is_unchanged(evaluation)
    return {
        "Queries": findings.retrieval(evaluation),
        "Worst query": _worst_query(evaluation),
        "Baseline": findings.baseline(evaluation),
        "Least cost": cost_wording.least_cost_fact(evaluation),
        "Weakest slice": _weakest_slice(evaluation),
        "Why it misses": main_cause_sentence(evaluation, "fn"),
        "What it fixes": removed_causes_sentence(cause_changes(evaluation)) if has_fix else "",
        "False alarms": main_cause_sentence(evaluation, "fp"),
        "Review": findings.after_review(evaluation),
        "Audit": _audit(evaluation),
    }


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


def _audit(evaluation: ScoredEvaluation) -> str:
    audit = evaluation.audit
    if audit is None:
        return ""
    fewest_hidden, most_hidden = audit.hidden
    conclusions = f"{fewest_hidden:,} to {most_hidden:,} misses hide among the unlabelled"
    if audit.recall:
        conclusions += f", and recall is {' to '.join(format_percents(*audit.recall))}"
    return (
        f"{audit.total('found'):,} of {format_count(audit.total('reviewed'), 'sampled case')} proved positive. "
        f"At threshold {wording.threshold_text(audit.threshold, evaluation)}, {conclusions}."
    )
