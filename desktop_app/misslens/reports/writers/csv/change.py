"""The tables of what changed since the earlier run."""

from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cases import join_column_names
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.json.values import Json
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, Selection

_RUNS = ("before", "now")
_CHANGES = {"newly missed": QueueKind.MISSED_SINCE, "newly caught": QueueKind.CAUGHT_SINCE}


def _names(*figures: str) -> list[str]:
    return [f"{figure}_{run}" for figure in figures for run in _RUNS]


def _values(record: Json, *figures: str) -> list[float | None]:
    return [record[run].get(figure) for figure in figures for run in _RUNS]


def change_slices_table(change: Json) -> CsvTable:
    yield "column", "value", *_names(*CELLS, "cost"), "cost_change"
    for column, groups in change["slices"].items():
        for value, record in groups.items():
            yield column, value, *_values(record, *CELLS, "cost"), record["cost_change"]


def change_causes_table(change: Json) -> CsvTable:
    """The causes, and then the places that the search found."""
    yield "cause", "condition", "cell", *_names("errors", "cost"), "cost_change"
    for record in (*change["causes"], *change["places"]):
        names = record.get("cause", ""), record.get("condition", "")
        yield *names, record["cell"], *_values(record, "errors", "cost"), record["cost_change"]


def change_parts_table(change: Json) -> CsvTable:
    yield "kind", "condition", *_names(*Change._fields), "cost_now_low", "cost_now_high"
    for record in change["parts"]:
        ends = record["now"]["cost_low"], record["now"]["cost_high"]
        yield record["kind"], record["condition"], *_values(record, *Change._fields), *ends


def changed_cases_table(report: ReportData) -> CsvTable:
    """Every newly missed, newly caught and dropped case. The first two have their cells if cases were asked for."""
    loaded = report.analysis.loaded
    assert loaded is not None
    yield join_column_names(("id", "change"), loaded.columns if report.with_cases else ())
    for name, kind in _CHANGES.items():
        for case in report.cases(list_cases(loaded, report.evaluation, Selection(kind))):
            yield case.id, name, *(case.cells if report.with_cases else ())
    evaluation = report.evaluation
    assert isinstance(evaluation, ScoredEvaluation) and evaluation.change is not None
    no_cells = [""] * len(loaded.columns) if report.with_cases else []
    for case_id in evaluation.change.dropped_ids:
        yield case_id, "dropped", *no_cells
