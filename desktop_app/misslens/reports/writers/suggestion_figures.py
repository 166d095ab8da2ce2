"""The suggested rules, in the JSON and as a CSV table."""

from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.backtest.suggesting.results import RuleSuggestions, SuggestedRule
from misslens.evaluation.evaluation import ScoredEvaluation
from misslens.reports.writers.csv_cells import CsvTable
from misslens.reports.writers.json_values import Json, round_sum
from misslens.reports.writers.part_figures import change_json, kind_name

_PLAIN_COLUMNS = ("kind", "condition", "unit", "judged_share")


def suggestion_sections(evaluation: ScoredEvaluation) -> Json:
    suggestions = evaluation.suggestions
    if suggestions is None:
        return {}
    unit = evaluation.settings.unit
    return {
        "suggested_rules": [_suggestion_json(rule, suggestions, unit) for rule in suggestions.rules],
        "rule_search": {"columns": suggestions.columns, "left_out": suggestions.left_out},
    }


def _suggestion_json(suggestion: SuggestedRule, suggestions: RuleSuggestions, unit: str) -> Json:
    """`change` and `saving` are of the judging cases, which are `judged_share` of all."""
    saving = None
    if suggestion.judged_saving is not None:
        amounts = (-suggestion.judged.cost, *suggestion.judged_saving)
        saving = dict(zip(("value", "low", "high"), map(round_sum, amounts), strict=True))
    return {
        "condition": suggestion.rule.condition,
        "kind": kind_name(suggestion.rule),
        "unit": unit,
        "judged_share": suggestions.judged_share,
        "change": change_json(suggestion.judged),
        "saving": saving,
        "change_on_all": change_json(suggestion.overall),
    }


def suggestions_table(records: list[Json]) -> CsvTable:
    judged = [f"judged_{figure}_change" for figure in Change._fields]
    on_all = [f"all_{figure}_change" for figure in Change._fields]
    yield [*_PLAIN_COLUMNS, *judged, "judged_saving_low", "judged_saving_high", *on_all]
    for record in records:
        saving = record["saving"] or {}
        yield [
            *(record[column] for column in _PLAIN_COLUMNS),
            *record["change"].values(),
            saving.get("low"),
            saving.get("high"),
            *record["change_on_all"].values(),
        ]
