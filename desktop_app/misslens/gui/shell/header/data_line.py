"""The header's line on what is open: its cases, and the rows that were left out."""

from misslens.core.formatting import format_amount, format_count, format_percent, quoted
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.words import wording

_LONGEST_CLASS_NAME = 24


def describe_data(evaluation: Evaluation) -> str:
    if not isinstance(evaluation, DataEvaluation):
        counts = evaluation.outcome.counts
        return "" if counts.positives and counts.negatives else "Type the four counts on the left."
    if not isinstance(evaluation, ScoredEvaluation):
        return format_count(evaluation.split.row_counts.read, "row")
    return "  ·  ".join([*_describe_cases(evaluation), *_describe_rows_left_out(evaluation)])


def _describe_cases(evaluation: ScoredEvaluation) -> list[str]:
    counts = evaluation.outcome.counts
    if evaluation.settings.unit == "incidents":
        return [
            format_count(counts.positives, "incident"),
            f"{format_amount(counts.negatives)} quiet",
            format_count(evaluation.split.row_counts.read, "row"),
        ]
    positive_class = shortened_in_middle(wording.class_names(evaluation)[0], _LONGEST_CLASS_NAME)
    if not positive_class.isalpha():
        positive_class = f"of class {quoted(positive_class)}"
    prevalence = evaluation.outcome.metrics.estimate("prevalence").value or 0
    return [
        format_count(counts.total, "case"),
        f"{format_amount(counts.positives)} {positive_class} ({format_percent(prevalence)})",
    ]


def _describe_rows_left_out(evaluation: ScoredEvaluation) -> list[str]:
    row_counts = evaluation.split.row_counts
    held_out = evaluation.prepared.held_out
    rows_by_reason = {
        "unlabelled": row_counts.unlabelled,
        "unscored": row_counts.unscored,
        "filtered out": row_counts.filtered,
        "held out": held_out.row_counts.read if held_out else 0,
    }
    return [f"{rows:,} {reason}" for reason, rows in rows_by_reason.items() if rows]
