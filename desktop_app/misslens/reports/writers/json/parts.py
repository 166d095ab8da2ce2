"""What each part of the policy changes, in the JSON."""

from enum import StrEnum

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
            sections.setdefault("rules", []).append(
                {"condition": part.condition, "kind": kind_name(part.kind), **changes}
            )
        else:
            value = getattr(evaluation.settings, part.value)
            sections.setdefault("parts", []).append({"kind": kind_name(part), "value": value, **changes})
    return sections


def kind_name(kind: StrEnum) -> str:
    """Spelled as the part's option is."""
    return kind.replace("_", "-")


def key_in_unit(key: str, unit: str) -> str:
    """The plain key is always by row, whatever the unit in force."""
    return key if unit == "rows" else f"{key}_by_incident"


def _changes_json(effect: PartEffect, evaluation: ScoredEvaluation) -> Json:
    point = evaluation.validation
    return {key_in_unit("change", unit): change_json(effect.change(point, unit)) for unit in point.split.sweeps}


def change_json(change: Change) -> Json:
    return {name: round_sum(figure) for name, figure in change._asdict().items()}
