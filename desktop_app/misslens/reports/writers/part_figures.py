"""What each part of the policy changes, in the JSON and as a CSV table."""

from misslens.evaluation.backtest.part_effects import Change, PartEffect
from misslens.evaluation.evaluation import ScoredEvaluation
from misslens.reports.writers.csv_cells import CsvTable
from misslens.reports.writers.json_values import Json, round_sum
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


def parts_table(sections: Json) -> CsvTable:
    """The rules, and then the other parts. The changes by incident are empty without incidents."""
    by_row = [f"{figure}_change" for figure in Change._fields]
    yield ["kind", "value", *by_row, *(f"{name}_by_incident" for name in by_row)]
    for record in (*sections.get("rules", ()), *sections.get("parts", ())):
        by_incident = record.get("change_by_incident", dict.fromkeys(Change._fields))
        value = record["condition"] if "condition" in record else record["value"]
        yield [record["kind"], value, *record["change"].values(), *by_incident.values()]
