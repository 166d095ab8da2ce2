"""A metric in words, and the one table of an outcome's metrics, for the window's panel and the reports alike."""

from collections.abc import Sequence

from misslens.core.formatting import format_amount
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.selection import shown_count_metrics
from misslens.evaluation.metrics.spec import Metric, MetricSpec
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.intervals import range_text
from misslens.settings.settings import Settings

UNDEFINED = "undefined"
_PEOPLE = ("Matthews", "Youden")


def count_metrics_or_default(settings: Settings, default: Sequence[str]) -> list[MetricSpec]:
    """The chosen metrics of the confusion matrix, or the default ones when the analyst chose only areas."""
    specs = metric_specs(settings.beta)
    return shown_count_metrics(settings, default) or [specs[name] for name in default]


def title_in_sentence(spec: MetricSpec) -> str:
    """The title without its capital, unless it is a name such as F1 or Youden's J."""
    is_common_noun = spec.title[1:].islower() and not spec.title.startswith(_PEOPLE)
    return spec.title.lower() if is_common_noun else spec.title


def value_text(spec: MetricSpec, metric: Metric, *, with_reason: bool = True) -> str:
    if metric.value is not None:
        return spec.format(metric.value)
    return f"{UNDEFINED} ({metric.reason})" if with_reason else UNDEFINED


def interval_text(spec: MetricSpec, metric: Metric) -> str:
    return range_text(metric, spec.format_interval)


def fraction_text(metric: Metric) -> str:
    if metric.fraction is None:
        return ""
    return "/".join(map(format_amount, metric.fraction))


def explain_metric(spec: MetricSpec, metric: Metric) -> str:
    """What the metric means, and how it comes to have this value."""
    if metric.value is None:
        return f"{spec.meaning}\nIt is undefined here: {metric.reason}."
    value = spec.format(metric.value)
    if metric.fraction is not None:
        value = f"{fraction_text(metric)} = {value}"
    interval = interval_text(spec, metric)
    certainty = f"95% interval {interval}" if interval else metric.reason
    return f"{spec.meaning}\nHere: {value}; {certainty}."


def metrics_table(
    outcome: Outcome, specs: Sequence[MetricSpec], *, narrow: bool = False, what_if: Outcome | None = None
) -> TableSpec:
    """With `what_if`, its values take the place of the fractions and intervals."""
    rows = []
    for spec in specs:
        metric = outcome.metrics[spec.name]
        title = spec.narrow_title if narrow and spec.narrow_title else spec.full_title
        value = value_text(spec, metric, with_reason=not narrow)
        if what_if is not None:
            details = ["what-if", value_text(spec, what_if.metrics[spec.name], with_reason=False)]
        elif narrow and metric.value is None:
            details = ["", metric.reason or ""]
        else:
            details = [fraction_text(metric), interval_text(spec, metric)]
        rows.append([title, value, *details])
    return TableSpec.from_rows(["Metric", "Value", "Fraction", "95% interval"], rows)
