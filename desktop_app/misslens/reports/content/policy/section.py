"""The report's section on the policy: what it is, what each part does, and what it changes."""

from misslens.analysis.backtest.cause_changes import cause_changes
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.policy_change import PolicyChange, count_changed_cases
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, Facts, build_blocks, heading, note
from misslens.reports.content.policy.change_table import cause_changes_table, change_table
from misslens.reports.content.policy.parts_table import policy_table, policy_table_note
from misslens.reports.content.policy.verdict import changed_cases_sentence, is_unchanged, policy_verdict, reference_name
from misslens.reports.content.policy.words import policy_paragraph
from misslens.reports.content.wording import join_sentences


def has_policy_section(evaluation: ScoredEvaluation) -> bool:
    """Not while the proposal, and anything pinned, is a bare threshold on one score."""
    return evaluation.against_current is not None and not evaluation.against_current.is_of_thresholds


@visits_rows
def policy_blocks(evaluation: Evaluation) -> list[Block]:
    if not isinstance(evaluation, ScoredEvaluation) or not has_policy_section(evaluation):
        return []
    change = evaluation.against_current
    assert change is not None
    on_validation = ", on the validation data" if evaluation.settings.has_held_out else ""
    title = "Current against proposed" if change.is_pinned else f"Against {reference_name(change)}"
    policies: dict[str, str | None] = {"Proposed": policy_paragraph(evaluation.policy, evaluation)}
    if evaluation.current is not None:
        policies["Current"] = (
            "The same." if is_unchanged(evaluation) else policy_paragraph(change.current.policy, evaluation)
        )
    parts_note = policy_table_note(evaluation)
    blocks = build_blocks(
        Facts(policies),
        heading(f"What each part changes{on_validation}"),
        policy_table(evaluation) if parts_note else None,
        note(parts_note),
    )
    if is_unchanged(evaluation):
        return blocks
    return blocks + build_blocks(
        heading(f"{title}, on the held-out data"),
        *_change_blocks(evaluation, evaluation.held_out_against_current),
        heading(f"{title}{on_validation}"),
        *_change_blocks(evaluation, change),
        heading(f"Misses by cause{on_validation}"),
        cause_changes_table(change, cause_changes(evaluation)),
    )


def _change_blocks(evaluation: ScoredEvaluation, change: PolicyChange | None) -> list[Block]:
    if change is None:
        return []
    changed = count_changed_cases(change, evaluation.settings.unit)
    lead = join_sentences(policy_verdict(evaluation, change).text, changed_cases_sentence(changed))
    return build_blocks(lead, change_table(evaluation, change))
