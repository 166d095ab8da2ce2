"""The misses or the false alarms, cause by cause, with examples of each."""

from dataclasses import replace

import numpy as np

from misslens.core.formatting import format_amount, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import shortened
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.labels.causes import CauseShare
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, build_blocks, note
from misslens.reports.content.errors.causes import ERROR_NAMES, cause_blocks, count_errors, is_under_study, rules_for
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.examples.excerpts import MOST_CHARACTERS, MOST_PIXELS
from misslens.reports.content.examples.showing import CaseShower
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.counted_rows import counted_false_alarms_sentence
from misslens.reports.content.words.wording import flags_by_decision, join_sentences
from misslens.review.case_rows import scores_and_costs
from misslens.review.queues import list_cases
from misslens.review.selection import QueueOrder, Selection

_MOST_CAUSES = 8
_LONGEST_CONDITION = 600


def errors_title(evaluation: ScoredEvaluation, cell: str) -> str:
    errors = ERROR_NAMES[cell].plural
    if evaluation.compared_search_runs:
        errors += f" of {quoted(evaluation.split.detector.title)}"
    return f"{errors[0].upper()}{errors[1:]} by cause" if is_under_study(evaluation, cell) else f"Examples of {errors}"


def error_blocks(report: ReportData, cell: str, *, page_one_has_causes: bool = True) -> list[Block]:
    """The causes of the errors in one cell of the matrix and, in a report with cases, examples."""
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    examples = report.once(_examples_by_cause, cell) if report.with_cases else {}
    causes = cause_blocks(evaluation, cell, page_one_has_causes=page_one_has_causes, with_examples=examples)
    if not examples:
        return causes
    only_counted = "" if causes else counted_false_alarms_sentence(evaluation, cell)
    limits = _limits(evaluation, cell, list(examples.values()))
    return build_blocks(*causes, *examples.values(), note(join_sentences(limits, only_counted)))


@visits_rows
def _examples_by_cause(report: ReportData, cell: str) -> dict[str, Examples]:
    """The leading causes, and last the empty one."""
    evaluation = report.scored
    errors = _worst_first(report, evaluation, cell)
    if not len(errors):
        return {}
    shower = CaseShower(report, evaluation)
    *explained, unexplained = evaluation.by_cause(cell).ranked(by_cost=evaluation.settings.costs_are_stated)
    if evaluation.reviewed is None or not explained:
        if errors[0].is_incident and not shower.has_content_for_incidents:
            return {}
        examples = shower.examples(errors, is_only_group=True)
        summary = _sample_sentence(examples.size, unexplained.errors, cell)
        if evaluation.settings.weight:
            summary = f"{examples.size:,} of the rows that stand for {count_errors(unexplained.errors, cell)}."
        return {"": replace(examples, summary=summary)}

    by_cause = {}
    for share in (*explained[:_MOST_CAUSES], unexplained):
        cases = errors.select(evaluation.reviewed.case_causes.have_cause(errors, share.cause, evaluation.cutoff))
        if not len(cases):
            continue
        conditions = _conditions(evaluation, share.cause, cell)
        summary = join_sentences(_size_sentence(evaluation, share, cell), _rule_sentence(share, conditions))
        examples = shower.examples(cases, conditions=conditions)
        by_cause[share.cause] = replace(examples, title=share.cause or "Unexplained", summary=summary)
    return by_cause


def _worst_first(report: ReportData, evaluation: ScoredEvaluation, cell: str) -> CaseRefs:
    """The costliest and, among equals, the most confident: a borderline case shows little of why a detector errs."""
    errors = list_cases(report.loaded, evaluation, Selection(cell, order=QueueOrder.FILE))
    score, cost = scores_and_costs(evaluation, errors)
    return errors.select(np.lexsort((score if cell == "fn" else -score, -cost)))


def _conditions(evaluation: ScoredEvaluation, cause: str, cell: str) -> list[str]:
    """Those that fit the data."""
    assert evaluation.reviewed is not None
    faults = evaluation.reviewed.case_causes.faults
    rules = [rule for rule in rules_for(evaluation, cell) if rule.cause == cause and rule not in faults]
    return [rule.criterion.condition for rule in rules]


def _sample_sentence(shown: int, errors: float, cell: str) -> str:
    if shown != errors:
        return f"{shown:,} of the {count_errors(errors, cell)}."
    return f"All {count_errors(errors, cell)}." if errors > 1 else f"The only {ERROR_NAMES[cell].singular}."


def _size_sentence(evaluation: ScoredEvaluation, share: CauseShare, cell: str) -> str:
    errors = count_errors(share.errors, cell)
    if not evaluation.settings.costs_are_stated:
        return f"{errors}."
    # Where causes overlap, this is less than these errors cost, since they share it with their other causes.
    return f"{errors}, accounting for {cost_text(share.cost, evaluation.settings)} of the cost."


def _rule_sentence(share: CauseShare, conditions: list[str]) -> str:
    if not conditions:
        return ""
    tagged = "All" if share.by_rule == share.errors else format_amount(share.by_rule)
    return f"{tagged} by the rule {shortened(' or '.join(conditions), _LONGEST_CONDITION)}"


def _costs_differ(evaluation: ScoredEvaluation, cell: str) -> bool:
    cases = evaluation.sweep.cases
    amounts = cases.cost_fn if cell == "fn" else cases.cost_fp
    # Counted rows have weights too, but are never examples.
    return evaluation.settings.costs_are_stated and (amounts is not None or bool(evaluation.settings.weight))


def _limits(evaluation: ScoredEvaluation, cell: str, groups: list[Examples]) -> str:
    """How the examples were chosen, and what was done to them."""
    order = "the first in the data" if flags_by_decision(evaluation) else "those furthest from the threshold"
    if _costs_differ(evaluation, cell):
        order = "the costliest"
    if evaluation.reviewed is not None and evaluation.reviewed.reviews:
        order = f"the reviewed and then {order}"
    cards = [card for group in groups for card in group.cards]
    if any(card.table is not None for card in cards):
        order += ", from different queries"
    elif any(card.chart is not None for card in cards):
        order += ", from different stretches of time"
    sentences = []
    if sum(group.size for group in groups) < evaluation.by_cause(cell).errors:
        sentences.append(f"The examples are no random sample, but {order}.")
    if len(evaluation.by_cause(cell).shares) > _MOST_CAUSES:
        sentences.append(f"Only the first {_MOST_CAUSES} causes have any.")
    if any("…" in paragraph.text for card in cards for paragraph in card.paragraphs):
        sentences.append(f"A case's text is cut to {MOST_CHARACTERS} characters.")
    if any(card.pictures for card in cards):
        sentences.append(f"Pictures are at most {MOST_PIXELS} pixels across.")
    return join_sentences(*sentences)
