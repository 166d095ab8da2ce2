"""What is said of the rows that an engine counted and did not send."""

from decimal import ROUND_CEILING, Context

from misslens.core.formatting import format_count
from misslens.evaluation.data.counted_rows import CountedRows
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.metrics.area_errors import AreaErrors
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.words.wording import join_sentences
from misslens.review.selection import Selection

_UP_TO_ONE_DIGIT = Context(prec=1, rounding=ROUND_CEILING)


def area_errors(evaluation: DataEvaluation) -> AreaErrors:
    """The greatest under any policy and in either split, so that they hold of every area in a result."""
    prepared = evaluation.prepared
    splits = filter(None, (*prepared.splits, *prepared.current, *prepared.bare.splits))
    return AreaErrors(*map(max, zip(*(split.row_sweep.area_errors for split in splits), strict=True)))


def _counted_cases(evaluation: DataEvaluation) -> CountedRows | None:
    """None if every case is at hand."""
    return evaluation.split.dataset.counted if evaluation.hides_cases else None


def counted_phrase(evaluation: DataEvaluation) -> str:
    """For the window's header. Empty if every case is at hand."""
    counted = _counted_cases(evaluation)
    if counted is None:
        return ""
    grouped = "" if counted.steps is None else f", scores to {format_count(counted.steps.digits, 'digit')}"
    return f"counted in {counted.engine}{grouped}"


def counting_invitation(evaluation: DataEvaluation, choice: str) -> str:
    """In place of a breakdown that takes another query. Empty if every case is at hand."""
    counted = _counted_cases(evaluation)
    if counted is None:
        return ""
    return f"Choose a {choice}, and {counted.engine} counts the rows by it."


def fetched_sentence(evaluation: DataEvaluation) -> str:
    """Empty if every case is at hand."""
    counted = _counted_cases(evaluation)
    if counted is None:
        return ""
    others = "negatives and unlabelled rows" if evaluation.split.unlabelled_count else "negatives"
    return (
        f"{counted.engine} sent the positives and the highest-scoring {others}, "
        f"{format_count(counted.whole, 'row')} in all, and counted the others."
    )


def counted_paragraph(evaluation: Evaluation) -> str:
    """What was fetched, and what is exact. Empty if every case is at hand."""
    if not isinstance(evaluation, DataEvaluation):
        return ""
    counted = _counted_cases(evaluation)
    if counted is None:
        return ""
    fetched = fetched_sentence(evaluation)
    if counted.steps is None:
        return f"{fetched} Counts, costs and areas are those of the full table."
    errors = area_errors(evaluation)
    return join_sentences(
        fetched,
        "Counts and costs are those of the full table at every threshold shown.",
        f"Scores are grouped to {format_count(counted.steps.digits, 'significant digit')}, "
        f"which moves the ROC area by at most {_rounded_up(errors.roc_auc)} "
        f"and average precision by at most {_rounded_up(errors.average_precision)}.",
        "The cheapest threshold, or any that a rule chooses, is the best of those steps.",
    )


def _rounded_up(bound: float) -> str:
    return f"{_UP_TO_ONE_DIGIT.create_decimal_from_float(bound):f}"


def unlisted_sentence(listed: int, unlisted: int, selection: Selection) -> str:
    """Why a queue is shorter than its count. Empty if it is not."""
    if not unlisted:
        return ""
    if selection.where or selection.search.strip() or selection.cause is not None:
        return f"{format_count(unlisted, 'more row was', 'more rows were')} only counted, and not looked through."
    if not listed:
        return f"{format_count(unlisted, 'row was', 'rows were')} only counted."
    return f"These are the {listed:,} highest-scoring of {listed + unlisted:,}. The rest were only counted."


def counted_false_alarms_sentence(evaluation: Evaluation, cell: str = "fp") -> str:
    """Goes with whatever lists the errors of a cell, or gives them causes. Empty if all are at hand."""
    if cell != "fp" or not isinstance(evaluation, ScoredEvaluation):
        return ""
    unlisted = evaluation.split.unlisted_false_alarms(evaluation.cutoff)
    if not unlisted:
        return ""
    return f"{format_count(unlisted, 'false alarm was', 'false alarms were')} only counted: no list or cause has them."
