"""Whether a floor of recall or of precision can be promised on new data, in a sentence."""

from misslens.core.formatting import format_amount, format_percent
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.words.wording import threshold_text


def guarantee_sentence(evaluation: ScoredEvaluation) -> str:
    guarantee = evaluation.guarantee
    if guarantee is None:
        return ""
    goal = f"{guarantee.metric} of {format_percent(guarantee.floor)}"
    if guarantee.floor == 1:
        return f"No amount of data can promise {goal}."
    new_data = "new data" if guarantee.metric == "recall" else "new data of this prevalence"
    if guarantee.holds_at(evaluation.cutoff):
        return f"The data supports promising {goal} on {new_data}, with 95% confidence."
    if guarantee.cutoff is not None:
        threshold = threshold_text(evaluation.sweep.threshold(guarantee.cutoff), evaluation)
        return f"To promise {goal} on {new_data}, with 95% confidence, the threshold must be {threshold}."
    positives = evaluation.sweep.positives.total
    if guarantee.positives_needed is None or guarantee.positives_needed <= positives:
        return f"No threshold clears {goal} by enough to promise it on new data."
    kind = "scored positives" if evaluation.sweep.positives.are_counts else "scored positives like these"
    needed = format_amount(guarantee.positives_needed)
    return f"To promise {goal} on new data takes {needed} {kind}; there are {format_amount(positives)}."
