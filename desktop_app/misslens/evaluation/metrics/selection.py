"""Which metrics a table shows: those that the analyst chose, or else the table's own few."""

from collections.abc import Iterable, Sequence

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.settings.settings import Settings

MAIN_METRICS = ("recall", "precision", "f1", "accuracy", "prevalence", "alerts_per_finding")
"""What the panel shows until the analyst chooses."""
_MONEY_CAUGHT = "value_recall"
_OF_A_SEARCH_RUN = frozenset({"recall", "precision", "f1", "f_beta", _MONEY_CAUGHT})
"""The others count its negatives, which are whatever happened to be judged, or speak of alerts."""


def check_metric_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in metric_specs():
            raise InputError(
                f"There is no metric {quoted(name)}.", f"Give --metric one of {', '.join(metric_specs())}."
            )


def shown_metrics(settings: Settings, default: Sequence[str] = MAIN_METRICS) -> list[MetricSpec]:
    specs = metric_specs(settings.beta)
    return [specs[name] for name in settings.metric or default_metrics(settings, default)]


def default_metrics(settings: Settings, usual: Sequence[str] = MAIN_METRICS) -> list[str]:
    """The money caught follows recall when misses have their own costs. Otherwise it would only repeat recall."""
    names = [name for name in usual if name != _MONEY_CAUGHT and suits_the_data(name, settings)]
    if settings.cost_fn_column and "recall" in names:
        names.insert(names.index("recall") + 1, _MONEY_CAUGHT)
    return names


def suits_the_data(name: str, settings: Settings) -> bool:
    """Whether a metric is shown unasked."""
    return not settings.qrels or name in _OF_A_SEARCH_RUN


def offered_metrics(settings: Settings) -> list[MetricSpec]:
    """The whole catalog, but for the money caught while it only repeats recall and has not been chosen."""
    repeats_recall = not settings.cost_fn_column and _MONEY_CAUGHT not in settings.metric
    return [spec for name, spec in metric_specs(settings.beta).items() if name != _MONEY_CAUGHT or not repeats_recall]


def shown_count_metrics(settings: Settings, default: Sequence[str] = MAIN_METRICS) -> list[MetricSpec]:
    """For a table with a row for each slice, period or threshold, which has no use for the two areas."""
    specs = metric_specs(settings.beta)
    return [specs[name] for name in settings.metric or default if not specs[name].needs_scores]
