"""What tuning a policy on the validation rows does to their result."""

from misslens.core.formatting import format_amount, format_count, money_format
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING


def tuning_caveat(evaluation: ScoredEvaluation) -> str:
    """Why the validation rows may flatter the proposed policy. Empty if nothing suggests that they do.

    Nothing tells where a rule came from, but one that the current policy has was not made for these rows.
    """
    if evaluation.is_held_out_test:
        return ""
    is_tuned = evaluation.settings.has_threshold_rule or (
        evaluation.threshold_is_chosen and evaluation.is_at_least_cost
    )
    is_tuned = is_tuned and evaluation.threshold is not FLAG_NOTHING
    new_rules = [] if evaluation.against_current is None else evaluation.against_current.new_rules
    rules = "rule" if len(new_rules) == 1 else "rules"
    of_rules = f"If these rows suggested the {rules}, new data will likely do worse." if new_rules else ""
    if not is_tuned:
        return of_rules
    figures = _cross_validated_figures(evaluation)
    if figures:
        return f"The threshold was tuned to this data. Cross-validated, {figures}. {of_rules}".strip()
    if new_rules:
        return f"The threshold, and perhaps the {rules}, were tuned to this data, so new data will likely do worse."
    return "The threshold was tuned to this data, so new data will likely do worse."


def _cross_validated_figures(evaluation: ScoredEvaluation) -> str:
    """Those that the rule went by, each beside the tuned one. Empty without a cross-validation."""
    validation = evaluation.cross_validation
    rule = evaluation.tuning_rule
    if validation is None or rule is None:
        return ""
    tuned = evaluation.outcome
    unseen = validation.outcome
    if not rule.goes_by_counts:
        return _cost_beside(unseen, tuned, evaluation.settings)
    phrases = []
    for name in _metrics_of_rule(evaluation.settings):
        spec = evaluation.metric_specs[name]
        unseen_value = unseen.metrics[name].value
        tuned_value = tuned.metrics[name].value
        if unseen_value is not None and tuned_value is not None:
            phrases.append(f"{name} is {_beside(spec.format(unseen_value), spec.format(tuned_value))}")
    return " and ".join(phrases)


def _metrics_of_rule(settings: Settings) -> tuple[str, str]:
    if settings.choose == "youden" or settings.min_specificity is not None:
        return "recall", "specificity"
    return "recall", "precision"


def _cost_beside(unseen: Outcome, tuned: Outcome, settings: Settings) -> str:
    if unseen.cost is None or tuned.cost is None:
        return ""
    if not settings.costs_are_stated:
        errors = format_count(unseen.counts.errors, "error")
        return f"it makes {_beside(errors, format_amount(tuned.counts.errors))}"
    write = money_format([unseen.cost.total, tuned.cost.total])
    cost = f"{write(unseen.cost.total)} {settings.cost_unit or ''}".strip()
    return f"it costs {_beside(cost, write(tuned.cost.total))}"


def _beside(unseen: str, tuned: str) -> str:
    is_same = unseen.split()[0] == tuned
    return f"{unseen} ({'the same' if is_same else tuned} as tuned)"
