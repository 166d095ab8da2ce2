"""The suggested rules, in the JSON."""

from misslens.evaluation.backtest.suggesting.results import SuggestedRule
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.gains import rounded_figure_json
from misslens.reports.writers.json.parts import change_json, key_in_unit, kind_name
from misslens.reports.writers.json.values import Json


def suggestion_sections(evaluation: ScoredEvaluation) -> Json:
    suggestions = evaluation.suggestions
    if suggestions is None:
        return {}
    unit = evaluation.settings.unit
    return {
        "suggested_rules": [_suggestion_json(rule, unit) for rule in suggestions.rules],
        "rule_search": {
            "columns": suggestions.columns,
            "left_out": suggestions.left_out,
            "judged_share": suggestions.judged_share,
        },
    }


def _suggestion_json(suggestion: SuggestedRule, unit: str) -> Json:
    """`change` and `saving` are of the judging cases. The search counts the unit in force, which the keys name."""
    saving = None if suggestion.judged_saving is None else rounded_figure_json(suggestion.judged_saving)
    return {
        "condition": suggestion.rule.condition,
        "kind": kind_name(suggestion.rule.kind),
        key_in_unit("change", unit): change_json(suggestion.judged),
        key_in_unit("saving", unit): saving,
        key_in_unit("change_on_all", unit): change_json(suggestion.overall),
    }
