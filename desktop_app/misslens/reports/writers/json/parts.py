"""What each part of the policy changes, in the JSON."""

from misslens.evaluation.backtest.part_effects import Change, PartEffect
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.values import Json, round_sum
from misslens.settings.policy_parts import FlagRule


def part_sections(evaluation: ScoredEvaluation) -> Json:
    """The keys "rules" and "parts", each only if the policy has any."""
    sections: Json = {}
    for effect in evaluation.part_effects or ():
        part = effect.part
        changes = _changes_json(effect, evaluation)
        if isinstance(part, FlagRule):
            sections.setdefault("rules", []).append({"condition": part.condition, "kind": kind_name(part), **changes})
        else:
            value = getattr(evaluation.settings, part.value)
            sections.setdefault("parts", []).append({"kind": part.replace("_", "-"), "value": value, **changes})
    return sections


def kind_name(rule: FlagRule) -> str:
    return rule.kind.replace("_", "-")


def _changes_json(effect: PartEffect, evaluation: ScoredEvaluation) -> Json:
    """The plain figures are by row, whatever the unit in force."""
    changes = {"change": change_json(effect.change(evaluation.validation, "rows"))}
    if evaluation.split.incidents is not None:
        changes["change_by_incident"] = change_json(effect.change(evaluation.validation, "incidents"))
    return changes


def change_json(change: Change) -> Json:
    return {name: round_sum(figure) for name, figure in change._asdict().items()}
