"""The report's account of what changed since the earlier run."""

from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.change import tables
from misslens.reports.content.change.overview import overview_table
from misslens.reports.content.change.score_shift import shift_chart, shift_sentence
from misslens.reports.content.change.verdict import change_verdict
from misslens.reports.content.document import Block, Figure, Table, Text, TextStyle, build_blocks, heading, note
from misslens.reports.content.policy.verdict import differences_phrase, is_unchanged, reference_name

_MOST_GROUPS = 12


def change_verdict_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    """For page one."""
    if evaluation.change is None:
        return []
    verdict = change_verdict(evaluation.change)
    on_validation = "That is on the validation data. " if evaluation.settings.has_held_out else ""
    sentence = verdict.sentence
    if _has_proposal(evaluation):
        # After "saves 900", "costs 40 more" would read as a contradiction.
        sentence = f"With the proposal in both runs, {sentence}"
    return build_blocks(Text(sentence, TextStyle.VERDICT), f"{on_validation}{verdict.detail}".strip())


def _has_proposal(evaluation: ScoredEvaluation) -> bool:
    return evaluation.retrieval is None and evaluation.current is not None and not is_unchanged(evaluation)


def proposal_sentence(evaluation: ScoredEvaluation) -> str:
    """What the proposal saves in this run, which the change since the earlier one does not tell."""
    change = evaluation.against_current
    if change is None or not _has_proposal(evaluation):
        return ""
    if change.has_cooldown:
        return "Both runs are under the proposal."
    phrase = differences_phrase(evaluation, change)
    return f"Both runs are under the proposal. Against {reference_name(change)}, in this run it {phrase}."


def change_blocks(evaluation: Evaluation, *, with_charts: bool) -> list[Block]:
    """Page one has the verdict."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.change is None:
        return []
    change = evaluation.change
    chart = shift_chart(change) if with_charts else None
    slices = [Table(tables.slice_table(change, name), _MOST_GROUPS) for name in change.slices]
    # Two search runs are set side by side query by query, under the same names as these pooled figures.
    is_by_query = change.search is not None and not change.by_cost
    return build_blocks(
        None if is_by_query else overview_table(change),
        heading("Why it changed"),
        tables.why_table(change),
        note(tables.why_note(change)),
        heading("Where it changed"),
        tables.causes_table(change),
        tables.places_table(change),
        *slices,
        note(tables.where_note(change)),
        heading(
            "Whether each part of the policy still pays" if change.by_cost else "What each part of the policy does"
        ),
        tables.parts_table(change),
        note(tables.PARTS_NOTE if change.parts else ""),
        heading("The scores"),
        shift_sentence(change),
        None if chart is None else Figure((chart,)),
    )
