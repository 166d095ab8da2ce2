"""The figures that are most often required, in words, for a reader who does not know their names in the JSON."""

from misslens.analysis.gate.names import Keys
from misslens.core.formatting import quoted
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.search.differences import NDCG
from misslens.settings.conditions.parser import SIGN
from misslens.settings.settings import Settings

_PLAIN_FIGURES = {
    "counts.tp": "Caught",
    "counts.fp": "False alarms",
    "counts.fn": "Misses",
    "cost.total": "Cost",
    "pages.total": "Pages",
    "pages.false": "False pages",
    "incidents.late": "Incidents caught late",
    "incidents.never": "Incidents never detected",
    "change.newly_missed": "Cases newly missed since the earlier run",
    "change.dropped": "Cases dropped since the earlier run",
    "change.retrieval.lost": "Relevant documents lost since the earlier run",
    "current.changed.newly_missed": "Cases newly missed against the current policy",
    "current.changed.new_false_alarms": "New false alarms against the current policy",
    "current.saving.value": "Saving against the current policy",
    "current.saving.low": "Saving against the current policy (lower end of the 95% interval)",
    "classes.accuracy": "Accuracy over all the classes",
    "classes.macro.f1": "Macro F1",
    "classes.macro.recall": "Macro recall",
    "classes.macro.precision": "Macro precision",
    "retrieval.mean_average_precision": "Mean average precision",
    "retrieval.mean_reciprocal_rank": "Mean reciprocal rank",
}
_ENDS = {"value": "", "low": " (lower end of the 95% interval)", "high": " (upper end of the 95% interval)"}


def figure_in_words(keys: Keys, settings: Settings) -> str | None:
    """None for a figure that has only its name."""
    match keys:
        case ("metrics", name, end) if end in _ENDS:
            return metric_specs(settings.beta)[name].title + _ENDS[end]
        case ("retrieval", NDCG.name):
            return NDCG.title_at(settings.top)
        case ("held_out", *rest):
            scope = "on the held-out data"
        case ("incidents", *rest) if len(rest) > 1:
            scope = "by incident"
        case ("slices", condition, "yes", *rest) if SIGN.search(condition):
            scope = f"where {quoted(condition)}"
        case ("slices", column, value, *rest):
            scope = f"where {quoted(column)} is {quoted(value)}"
        case ("detectors", name, *rest):
            scope = f"of {quoted(name)}"
        case ("classes", "by_class", name, *rest):
            scope = f"of the class {quoted(name)}"
        case _:
            return _PLAIN_FIGURES.get(".".join(keys))
    figure = figure_in_words(tuple(rest), settings)
    return None if figure is None else f"{figure} {scope}"
