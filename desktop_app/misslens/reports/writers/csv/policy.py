"""The tables with a row for each part, suggested rule, capacity or alert rule, made from the JSON."""

from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.data.counts import CELLS
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.json.pages import INCIDENT_KEYS
from misslens.reports.writers.json.parts import key_in_unit
from misslens.reports.writers.json.values import Json

COST_PARTS = ("misses", "false_alarms", "reviews")
COST_PART_COLUMNS = tuple(f"cost_{part}" for part in COST_PARTS)


def capacities_table(by_capacity: list[Json]) -> CsvTable:
    yield "capacity", *CELLS, "cost", *COST_PART_COLUMNS
    for entry in by_capacity:
        cost = entry["cost"]
        yield entry["capacity"], *entry["counts"].values(), cost["total"], *map(cost.get, COST_PARTS)


def parts_table(sections: Json) -> CsvTable:
    """The rules, and then the other parts. The changes by incident are empty without incidents."""
    by_row = [f"{figure}_change" for figure in Change._fields]
    yield ["kind", "value", *by_row, *(f"{name}_by_incident" for name in by_row)]
    for record in (*sections.get("rules", ()), *sections.get("parts", ())):
        by_incident = record.get("change_by_incident", dict.fromkeys(Change._fields))
        value = record["condition"] if "condition" in record else record["value"]
        yield [record["kind"], value, *record["change"].values(), *by_incident.values()]


def suggestions_table(sections: Json) -> CsvTable:
    unit = sections["unit"]
    judged = [f"judged_{figure}_change" for figure in Change._fields]
    on_all = [f"all_{figure}_change" for figure in Change._fields]
    yield ["kind", "condition", "unit", *judged, "judged_saving_low", "judged_saving_high", *on_all]
    for record in sections["suggested_rules"]:
        saving = record[key_in_unit("saving", unit)] or {}
        yield [
            record["kind"],
            record["condition"],
            unit,
            *record[key_in_unit("change", unit)].values(),
            saving.get("low"),
            saving.get("high"),
            *record[key_in_unit("change_on_all", unit)].values(),
        ]


def alert_rules_table(trials: list[Json]) -> CsvTable:
    yield "hold_s", "cooldown_s", "in_force", "caught", "pages", "false_pages", *INCIDENT_KEYS
    for trial in trials:
        pages = trial["pages"]
        of_incidents = [pages.get(key) for key in INCIDENT_KEYS]
        rules = [trial["hold_s"], trial["cooldown_s"], trial["in_force"]]
        yield *rules, trial["caught"], pages["total"], pages["false"], *of_incidents
