"""The few metrics beside the matrix on the report's first page: the analyst's own, or those that suit the job."""

from misslens.core.formatting import format_amount, format_duration, format_percent
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.content.outcomes.metric_tables import metrics_table
from misslens.reports.content.paper.cohorts import is_for_a_paper
from misslens.reports.content.table_spec import TableSpec

_USUAL = ("recall", "precision", "f1", "accuracy", "prevalence")
_WITH_AMOUNTS = ("recall", "precision", "f1", "prevalence")
"""The money caught joins these."""
_CLINICAL = ("recall", "specificity", "precision", "npv", "prevalence")
_OF_ONE_CLASS = ("recall", "precision", "f1", "prevalence")
"""Its accuracy against the rest would be taken for that of all the classes."""
_BY_INCIDENT = ("recall", "precision", "prevalence")


def leads_with_queries(evaluation: Evaluation) -> bool:
    """The means are of the validation queries, so they cannot stand beside a held-out matrix."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.retrieval is None:
        return False
    return evaluation.held_out is None and not evaluation.settings.metric


def lead_specs(evaluation: Evaluation) -> list[MetricSpec]:
    settings = evaluation.settings
    if leads_with_queries(evaluation):
        return []
    if settings.unit == "incidents":
        return shown_metrics(settings, _BY_INCIDENT)
    if settings.cost_fn_column:
        return shown_metrics(settings, _WITH_AMOUNTS)
    if isinstance(evaluation, ScoredEvaluation) and evaluation.prepared.classes is not None:
        return shown_metrics(settings, _OF_ONE_CLASS)
    return shown_metrics(settings, _CLINICAL if is_for_a_paper(evaluation) else _USUAL)


def lead_metrics(evaluation: Evaluation) -> TableSpec:
    """Of the held-out rows, where their result is shown."""
    if not isinstance(evaluation, ScoredEvaluation):
        return metrics_table(evaluation.outcome, lead_specs(evaluation))
    if evaluation.retrieval is not None and leads_with_queries(evaluation):
        return _query_means(evaluation.retrieval)
    point = evaluation.held_out or evaluation.validation
    table = metrics_table(point.outcome, lead_specs(evaluation))
    rows = table.shown(table.size)
    if evaluation.settings.unit == "incidents":
        rows += [[name, value, "", ""] for name, value in _on_call_figures(point).items()]
    names = table.heading
    if evaluation.held_out is not None:
        names[0] = "Held-out data"
    return TableSpec.from_rows(names, rows)


def _query_means(results: QueryResults) -> TableSpec:
    depth = "" if results.top is None else f"@{results.top}"
    rows = [
        [NDCG.title_at(results.top), f"{results.mean_ndcg:.4f}"],
        ["Average precision", f"{results.mean_average_precision:.4f}"],
        ["Reciprocal rank", f"{results.mean_reciprocal_rank:.4f}"],
        [f"Precision{depth}", format_percent(results.mean_precision)],
        [f"Recall{depth}", format_percent(results.mean_recall)],
    ]
    return TableSpec.from_rows([f"Mean of the queries ({len(results.groups):,} judged)", "Value"], rows)


def _on_call_figures(point: OperatingPoint) -> dict[str, str]:
    detection = point.detection
    if detection is None:
        return {}
    figures = {}
    median_delay = detection.delay(0.5)
    if median_delay is not None:
        figures["Median delay"] = format_duration(median_delay)
    if detection.false_alarms_per_day is not None:
        figures["False alarms a day"] = format_amount(detection.false_alarms_per_day)
    return figures
