"""Search runs against each other, as a CSV file."""

from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.search.differences import SEARCH_MEASURES, SearchDifference
from misslens.reports.content.groups.search_runs import search_differences
from misslens.reports.writers.csv.cells import CsvTable

_SIDES = ("first", "second", "difference")


def query_differences_table(evaluation: Evaluation) -> CsvTable:
    measure_columns = [f"{measure.name}_{side}" for measure in SEARCH_MEASURES for side in _SIDES]
    yield "first_run", "second_run", "query", "run_by", "lost", "gained", *measure_columns
    for difference in search_differences(evaluation):
        pairing = difference.pairing
        measures = [difference.of(measure) for measure in SEARCH_MEASURES]
        columns = [column.tolist() for values in measures for column in (values.first, values.second, values.by_query)]
        for index, query in enumerate(pairing.names):
            names = (difference.first_name, difference.second_name, query, _run_by(difference, index))
            counts = (int(difference.lost[index]), int(difference.gained[index]))
            yield *names, *counts, *(column[index] for column in columns)


def _run_by(difference: SearchDifference, index: int) -> str:
    if not difference.pairing.second.was_run(index):
        return "first"
    return "both" if difference.pairing.first.was_run(index) else "second"
