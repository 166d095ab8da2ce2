"""The tables with a row for each slice, period, query, class or cause, made from those sections of the JSON."""

from collections.abc import Sequence
from typing import Any

from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.metrics.spec import ALERTS, POSITIVES
from misslens.reports.writers.csv.cells import CsvTable, value_or_undefined
from misslens.reports.writers.csv.policy import COST_PART_COLUMNS, COST_PARTS
from misslens.reports.writers.json.metric_columns import count_formulas
from misslens.reports.writers.json.values import Json

_RELEASED_METRICS = ("recall", "precision", "f1", "accuracy", "prevalence")
"""These keep their places. The catalog's other metrics follow the last released column."""
_FIRST_AFTER_RANK = "value_recall"


def slices_table(slices: Json, beta: float) -> CsvTable:
    further_metrics = _further_metrics(beta)
    rank_place = further_metrics.index(_FIRST_AFTER_RANK)
    before_rank = further_metrics[:rank_place]
    after_rank = further_metrics[rank_place:]
    last_columns = [*metric_columns(after_rank), *_cost_part_columns(next(iter(slices.values())))]
    last_columns += ["rough", "clearly_worse"]
    yield "column", "value", *_group_columns(), *metric_columns(before_rank), "rank", *last_columns
    for column, groups in slices.items():
        for value, group in groups.items():
            cells = [*_group_cells(group), *metric_cells(group, before_rank), group["rank"]]
            cells += [*metric_cells(group, after_rank), *_cost_part_cells(group), _rough(group)]
            yield column, value, *cells, " ".join(group["clearly_worse"])


def periods_table(periods: Json, beta: float) -> CsvTable:
    further_metrics = _further_metrics(beta)
    yield (
        "period",
        *_group_columns(),
        "precision_change_from_prevalence",
        "precision_change_from_detector",
        "unusual",
        "unlabelled_share",
        *metric_columns(further_metrics),
        *_cost_part_columns(periods),
        "rough",
    )
    for name, period in periods.items():
        yield (
            name,
            *_group_cells(period),
            period["precision_change"]["prevalence"],
            period["precision_change"]["detector"],
            " ".join(period["unusual"]),
            period["unlabelled_share"],
            *metric_cells(period, further_metrics),
            *_cost_part_cells(period),
            _rough(period),
        )


def queries_table(queries: Json) -> CsvTable:
    ranks = ("ndcg_at_top", "reciprocal_rank")
    yield "query", "average_precision", "precision_at_top", "recall_at_top", *CELLS, "never_retrieved", *ranks
    for name, query in queries.items():
        yield (
            name,
            value_or_undefined(query["average_precision"], POSITIVES.reason),
            value_or_undefined(query["precision_at_top"], ALERTS.reason),
            value_or_undefined(query["recall_at_top"], POSITIVES.reason),
            *query["counts"].values(),
            query["never_retrieved"],
            *(query[column] for column in ranks),
        )


def causes_table(review: Json, errors: str) -> CsvTable:
    """`errors` is the JSON's word for one side: misses or false_alarms."""
    yield "cause", errors, "cost", "by_rule"
    for cause, share in review[f"{errors}_by_cause"].items():
        yield cause or "(unexplained)", share[errors], share["cost"], share["by_rule"]


def _further_metrics(beta: float) -> list[str]:
    return [name for name in count_formulas(beta) if name not in _RELEASED_METRICS]


def _group_columns() -> list[str]:
    return [*CELLS, *metric_columns(_RELEASED_METRICS), "cost", "small"]


def _group_cells(group: Json) -> list[Any]:
    return [
        *group["counts"].values(),
        *metric_cells(group, _RELEASED_METRICS),
        group["cost"]["total"],
        " ".join(group["small"]),
    ]


def _rough(group: Json) -> str:
    """The metrics whose intervals have a caveat."""
    return " ".join(name for name, metric in group["metrics"].items() if "caveat" in metric)


def _cost_part_columns(groups: Json) -> Sequence[str]:
    """Only with review bands."""
    return COST_PART_COLUMNS if any(map(_cost_part_cells, groups.values())) else ()


def _cost_part_cells(group: Json) -> list[Any]:
    cost = group["cost"]
    return [cost[part] for part in COST_PARTS] if "reviews" in cost else []


def metric_columns(metric_names: Sequence[str]) -> list[str]:
    columns = []
    for name in metric_names:
        columns += [name, f"{name}_low", f"{name}_high"]
    return columns


def metric_cells(group: Json, metric_names: Sequence[str]) -> list[Any]:
    cells = []
    for name in metric_names:
        metric = group["metrics"][name]
        cells += [value_or_undefined(metric["value"], metric["reason"]), metric["low"], metric["high"]]
    return cells


def by_class_table(by_class: Json, beta: float) -> CsvTable:
    metric_names = list(count_formulas(beta))
    yield "class", *CELLS, *metric_columns(metric_names), "rough"
    for name, outcome in by_class.items():
        yield name, *outcome["counts"].values(), *metric_cells(outcome, metric_names), _rough(outcome)


def class_matrix_table(matrix: Json) -> CsvTable:
    yield "true \\ predicted", *matrix
    for name, cells in matrix.items():
        yield name, *cells.values()
