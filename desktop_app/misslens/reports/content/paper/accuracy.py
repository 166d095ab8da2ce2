"""The table of diagnostic accuracy: a line for each marker."""

from collections.abc import Sequence
from dataclasses import replace

from misslens.evaluation.metrics.areas import RocArea
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import Metric
from misslens.reports.content.outcomes.metric_tables import fraction_text, interval_text
from misslens.reports.content.paper.cohorts import Cohort, Marker
from misslens.reports.content.table_spec import TableSpec

TITLES = {
    "recall": "Sensitivity",
    "specificity": "Specificity",
    "roc_auc": "ROC area",
    "precision": "PPV",
    "npv": "NPV",
    "positive_likelihood_ratio": "LR+",
    "negative_likelihood_ratio": "LR−",
}
"""By the name of the metric."""
_IN_FIRST_HALF = ("recall", "specificity", "roc_auc")
_FEWEST_FOR_DELONG = 30
"""In the smaller class."""


def figures_of(marker: Marker) -> dict[str, Metric]:
    """By the name of the metric. A typed matrix has no ROC area."""
    figures = {name: marker.outcome.metrics[name] for name in TITLES if name != "roc_auc" or marker.point is not None}
    area = figures.get("roc_auc")
    if isinstance(area, RocArea):
        figures["roc_auc"] = _for_papers(area, marker)
    return figures


def _for_papers(area: RocArea, marker: Marker) -> Metric:
    """Journals expect DeLong's interval. Clusters and sampling weights have none, and keep their own."""
    if area.delong is None:
        return area
    counts = marker.outcome.counts
    caveat = area.caveat
    if min(counts.positives, counts.negatives) < _FEWEST_FOR_DELONG:
        caveat = f"a class has under {_FEWEST_FOR_DELONG} cases"
    elif area.delong.low == area.delong.high:
        caveat = "it has no width"
    return replace(area.with_interval(area.delong), method="DeLong's method", caveat=caveat)


def accuracy_table(cohort: Cohort) -> TableSpec:
    return _table(cohort, list(TITLES), with_cutoff=True)


def accuracy_halves(cohort: Cohort) -> tuple[TableSpec, TableSpec]:
    """The same in two, for a page or a card that it is too wide for."""
    rest = [name for name in TITLES if name not in _IN_FIRST_HALF]
    return _table(cohort, _IN_FIRST_HALF, with_cutoff=True), _table(cohort, rest, with_cutoff=False)


def _table(cohort: Cohort, names: Sequence[str], *, with_cutoff: bool) -> TableSpec:
    lines = []
    for marker in cohort.markers:
        cells = {} if marker.point is None else {"Marker": marker.name}
        if with_cutoff and marker.cutoff:
            cells["Cut-off"] = marker.cutoff
        figures = figures_of(marker)
        cells |= {TITLES[name]: _cell(name, figures[name]) for name in names if name in figures}
        lines.append(cells)
    headings = list(lines[0])
    text_columns = sum(heading not in TITLES.values() for heading in headings)
    return TableSpec.from_rows(headings, [list(cells.values()) for cells in lines], texts=text_columns)


def _cell(name: str, metric: Metric) -> str:
    """Such as "26/41, 63.4% (48.1–76.4%)"."""
    return ", ".join(filter(None, (fraction_text(metric), estimate_text(name, metric))))


def estimate_text(name: str, metric: Metric) -> str:
    """With its interval, if it has one."""
    if metric.value is None:
        return "undefined"
    spec = metric_specs()[name]
    interval = interval_text(spec, metric)
    return f"{spec.format(metric.value)} ({interval})" if interval else spec.format(metric.value)
