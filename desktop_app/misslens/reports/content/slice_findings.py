"""What a breakdown shows, in a line."""

from misslens.core.formatting import quoted
from misslens.evaluation.evaluation import ScoredEvaluation
from misslens.evaluation.metrics.spec import Better, MetricSpec
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.reports.content.gauge_scale import is_surely_worse
from misslens.reports.content.metric_tables import title_in_sentence
from misslens.reports.content.wording import group_name


def weakest_slice(evaluation: ScoredEvaluation, groups: GroupResults, spec: MetricSpec) -> str:
    """Names the slice that is most surely worse than the whole, if any is."""
    overall = evaluation.outcome.metrics[spec.name].value
    if overall is None or spec.better is Better.NEITHER or groups.why_no_intervals or len(groups) < 2:
        return f"{spec.title} by {groups.breakdown.grouping.name}"
    index = groups.worst_first(spec.name)[0]
    low, high = groups.interval(spec.name)
    if not is_surely_worse(spec, low[index], high[index], overall):
        return f"No slice is clearly worse than the overall {title_in_sentence(spec)} of {spec.format(overall)}"
    value = spec.format(groups.values(spec.name)[index])
    name = quoted(group_name(groups.breakdown.names[index]))
    return f"{spec.title} is {value} for {name}, against {spec.format(overall)} overall"
