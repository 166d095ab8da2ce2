"""The gate's tables."""

from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.json.values import Json

REQUIREMENT_COLUMNS = ("requirement", "value", "met", "reason")


def regressions_table(regressions: list[Json]) -> CsvTable:
    """The ids are those of the JSON, so each row also says how many cases there are in all."""
    yield "against", "id", "cases"
    for regression in regressions:
        for case_id in regression["ids"]:
            yield regression["against"], case_id, regression["cases"]
