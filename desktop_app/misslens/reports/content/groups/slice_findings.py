"""What a breakdown shows, in a line."""

from misslens.core.arrays import Mask
from misslens.core.formatting import quoted
from misslens.core.text import shortened_in_middle
from misslens.evaluation.data.grouping import EMPTY_CODE, MEETING_CODE, Grouping
from misslens.evaluation.metrics.spec import Better, MetricSpec
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.evaluation.slices.standing import clearly_worse, looks_worse
from misslens.reports.content.outcomes.metric_tables import title_in_sentence

_MAX_NAME_LENGTH = 50


def worse_slices(evaluation: ScoredEvaluation, groups: GroupResults, spec: MetricSpec, columns_seen: int = 1) -> Mask:
    """Those that are clearly worse, allowing for the report's columns, or for so many if more were looked through."""
    return clearly_worse(groups, spec, max(1, columns_seen, len(evaluation.slices)))


def weakest_slice(evaluation: ScoredEvaluation, groups: GroupResults, spec: MetricSpec, columns_seen: int = 1) -> str:
    """Names the slice that is most surely worse than the whole, if any is."""
    overall = evaluation.outcome.metrics[spec.name].value
    if overall is None or spec.better is Better.NEITHER or len(groups) < 2:
        return f"{spec.title} by {shortened_in_middle(groups.breakdown.grouping.name, _MAX_NAME_LENGTH)}"
    order = groups.worst_first(spec.name)
    worse = order[worse_slices(evaluation, groups, spec, columns_seen)[order]]
    if not len(worse):
        sentence = f"No slice is clearly worse than the overall {title_in_sentence(spec)} of {spec.format(overall)}"
        return f"{sentence}, given how many were compared" if looks_worse(groups, spec).any() else sentence
    value = spec.format(groups.values(spec.name)[worse[0]])
    where = describe_slice(groups.breakdown.grouping, int(groups.breakdown.present[worse[0]]))
    return f"{spec.title} is {value} where {where}, against {spec.format(overall)} overall"


def describe_slice(grouping: Grouping, code: int) -> str:
    """Completes "where …"."""
    if grouping.pairs is not None:
        parts = zip(grouping.parents, grouping.pairs[code].tolist(), strict=True)
        return " and ".join(describe_slice(parent, parent_code) for parent, parent_code in parts)
    name = shortened_in_middle(grouping.name, _MAX_NAME_LENGTH)
    if code == EMPTY_CODE:
        return f"{name} is empty"
    if grouping.condition is not None:
        return name if code == MEETING_CODE else f"{name} does not hold"
    value = grouping.values[code]
    return f"{name} is {quoted(value, _MAX_NAME_LENGTH) if grouping.edges is None else value}"
