"""What is said about the causes of misses and of false alarms."""

from collections.abc import Collection
from typing import NamedTuple

from misslens.core.formatting import format_amount, format_count, format_percent, money_format, quoted
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.labels.cause_rules import CauseRule
from misslens.evaluation.labels.causes import ErrorsByCause
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, build_blocks, note
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Gauge, TableSpec
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.counted_rows import counted_false_alarms_sentence
from misslens.reports.content.words.wording import join_sentences


class ErrorName(NamedTuple):
    """What the errors of one cell are called."""

    singular: str
    plural: str


ERROR_NAMES = {"fn": ErrorName("miss", "misses"), "fp": ErrorName("false alarm", "false alarms")}
CAUSES_ON_PAGE_ONE = 5
"""The unexplained misses count as one."""
_NO_ERRORS = {"fn": "Nothing is missed.", "fp": "There is no false alarm."}


def count_errors(errors: float, cell: str) -> str:
    return format_count(errors, *ERROR_NAMES[cell])


def unexplained_sentence(by_cause: ErrorsByCause) -> str:
    if not by_cause.errors:
        return _NO_ERRORS[by_cause.cell]
    unexplained = by_cause.unexplained.errors
    share = format_percent(unexplained / by_cause.errors)
    return f"{format_amount(unexplained)} of {count_errors(by_cause.errors, by_cause.cell)} unexplained ({share})."


def overlap_sentence(by_cause: ErrorsByCause) -> str:
    """Why the causes' counts come to more than the errors. Empty if they do not."""
    if not by_cause.with_several:
        return ""
    errors = count_errors(by_cause.with_several, by_cause.cell)
    if by_cause.with_several == 1:
        return f"{errors} has several causes. It counts under each, and they share its cost equally."
    return f"{errors} have several causes. Each counts under all its causes, which share its cost equally."


def tagged_sentence(evaluation: Evaluation, cause: str, cell: str) -> str:
    """What a cause's condition for this side does at the threshold in force."""
    shares = evaluation.by_cause(cell).shares if isinstance(evaluation, ScoredEvaluation) else ()
    tagged = sum(share.by_rule for share in shares if share.cause == cause)
    errors = f"{count_errors(tagged, cell)} by rule" if tagged else f"no {ERROR_NAMES[cell].singular}"
    return join_sentences(f"It tags {errors} at this threshold.", counted_false_alarms_sentence(evaluation, cell))


def main_cause_sentence(evaluation: ScoredEvaluation, cell: str) -> str:
    """The leading cause and what is left unexplained, or nothing until there is something to say."""
    by_cause = evaluation.by_cause(cell)
    if not by_cause.errors or not is_under_study(evaluation, cell):
        return ""
    if not by_cause.shares:
        return unexplained_sentence(by_cause)
    leading = by_cause.ranked(by_cost=evaluation.settings.costs_are_stated)[0]
    named = f"{quoted(leading.cause)}: {count_errors(leading.errors, cell)}"
    if not evaluation.settings.costs_are_stated:
        return f"{unexplained_sentence(by_cause)} The commonest known cause is {named}."
    cost = cost_text(leading.cost, evaluation.settings)
    return f"{unexplained_sentence(by_cause)} The costliest known cause is {named}, costing {cost}."


def cause_blocks(
    evaluation: ScoredEvaluation, cell: str, *, page_one_has_causes: bool, with_examples: Collection[str]
) -> list[Block]:
    """What neither page one nor the causes that come `with_examples` have said."""
    if not is_under_study(evaluation, cell):
        return []
    by_cause = evaluation.by_cause(cell)
    rules = [rule for rule in rules_for(evaluation, cell) if rule.cause not in with_examples]
    is_on_page_one = page_one_has_causes and cell == "fn" and len(by_cause.shares) < CAUSES_ON_PAGE_ONE
    if is_on_page_one and not rules and not with_examples:
        return []
    table = None
    if not is_on_page_one and any(share.cause not in with_examples for share in by_cause.shares):
        table = causes_table(by_cause, with_cost=evaluation.settings.costs_are_stated)
    return build_blocks(
        unexplained_sentence(by_cause),
        table,
        *(_rule_sentence(evaluation, rule) for rule in rules),
        note(counted_false_alarms_sentence(evaluation, cell)),
        note(overlap_sentence(by_cause)),
        note(_costs_left_out_sentence(evaluation, cell)),
    )


def is_under_study(evaluation: ScoredEvaluation, cell: str) -> bool:
    """Misses are, once any case is reviewed. False alarms are only when they have a cause."""
    if cell == "fn" and evaluation.reviewed is not None and evaluation.reviewed.reviews:
        return True
    return bool(evaluation.by_cause(cell).shares or rules_for(evaluation, cell))


def rules_for(evaluation: ScoredEvaluation, cell: str) -> list[CauseRule]:
    if evaluation.reviewed is None:
        return []
    return [rule for rule in evaluation.reviewed.case_causes.rules if rule.criterion.cell == cell]


def _rule_sentence(evaluation: ScoredEvaluation, rule: CauseRule) -> str:
    assert evaluation.reviewed is not None
    if rule in evaluation.reviewed.case_causes.faults:
        return f"{quoted(rule.cause)} tags nothing, as this data does not fit its condition: {rule.criterion.condition}"
    errors = ERROR_NAMES[rule.criterion.cell].plural
    return f"{quoted(rule.cause)} is given by rule to the {errors} with {rule.criterion.condition}"


def _costs_left_out_sentence(evaluation: ScoredEvaluation, cell: str) -> str:
    if cell == "fp" and evaluation.sweep.automatic is not None and evaluation.settings.costs_are_stated:
        return "A false alarm that is sent to review costs its review here, and nothing more."
    if cell == "fn" or evaluation.cost_model.capacity is None:
        return ""
    return "These costs leave out the surcharge beyond the capacity, which belongs to no one cause."


def causes_table(by_cause: ErrorsByCause, *, with_cost: bool) -> TableSpec:
    """A row for each cause, the leading one first, with a bar for its number of errors and one for their cost."""
    shares = by_cause.ranked(by_cost=with_cost)
    most_errors = max(share.errors for share in shares) or 1
    highest_cost = max(share.cost for share in shares) or 1
    write_cost = money_format([share.cost for share in shares])
    has_rules = any(share.by_rule for share in shares)
    bar = Column("", ColumnKind.GAUGE)

    columns = [Column("Cause", ColumnKind.TEXT), Column(ERROR_NAMES[by_cause.cell].plural.capitalize()), bar]
    if with_cost:
        columns += [Column("Cost"), bar]
    if has_rules:
        columns.append(Column("By rule"))

    def row(index: int) -> list[Cell]:
        share = shares[index]
        colour = by_cause.cell if share.cause else "tn"
        cells: list[Cell] = [share.cause or "Unexplained", format_amount(share.errors)]
        cells.append(Gauge(share.errors / most_errors, colour=colour))
        if with_cost:
            cells += [write_cost(share.cost), Gauge(share.cost / highest_cost, colour=colour)]
        if has_rules:
            cells.append(format_amount(share.by_rule) if share.by_rule else "")
        return cells

    return TableSpec(tuple(columns), len(shares), row)
