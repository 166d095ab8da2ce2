"""What changed since the earlier run, in the JSON."""

from dataclasses import asdict

from misslens.analysis.analysis import Analysis
from misslens.evaluation.change.cost_split import ChangeSplit
from misslens.evaluation.change.group_changes import CauseChange, GroupFigures, SliceChange
from misslens.evaluation.change.places import Place, PlaceFigures
from misslens.evaluation.change.run_change import PartChange, RunChange
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.outcome_differences import total_difference_json
from misslens.reports.writers.json.outcomes import incidents_section, metrics_json, outcome_json
from misslens.reports.writers.json.pages import pages_section
from misslens.reports.writers.json.parts import change_json, kind_name
from misslens.reports.writers.json.retrieval import search_difference_json
from misslens.reports.writers.json.values import Json, round_sum, settled_list
from misslens.review.identity.keys import first_ids
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, Selection
from misslens.settings.policy_parts import FlagRule

MOST_IDS = 100


def change_section(analysis: Analysis, evaluation: Evaluation) -> Json:
    """The key "change", or nothing without an earlier run. `before` is by row, and all else in the unit in force."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.change is None:
        return {}
    # It brings in the tables and charts, which a plain evaluation need not wait for.
    from misslens.reports.content.change.verdict import change_verdict

    change = evaluation.change
    before = change.before
    differences = change.counted_differences
    section = {
        "against": change.earlier.name,
        "verdict": change_verdict(change).text,
        "before": {
            "rows": asdict(before.split.row_counts),
            "threshold": before.threshold,
            **outcome_json(before.by_row),
            **incidents_section(before),
            **pages_section(evaluation, before),
        },
        "difference": _difference_json(change),
        "metrics": metrics_json(differences.metrics),
        "errors": {**_split_json(change.error_split), **total_difference_json(differences, "errors")},
        "cost": {
            **_split_json(change.cost_split),
            "amounts": round_sum(change.cost_split.amounts),
            **total_difference_json(differences, "cost"),
        },
        "held_out_test": change.is_held_out_test,
        **_shared_json(change),
        "newly_missed_ids": _costliest_ids(analysis, evaluation, QueueKind.MISSED_SINCE),
        "newly_caught_ids": _costliest_ids(analysis, evaluation, QueueKind.CAUGHT_SINCE),
        "dropped_ids": list(change.dropped_ids[:MOST_IDS]),
        "score_shift": _shifts_json(change),
        "slices": {name: _slice_json(slice_change) for name, slice_change in change.slices.items()},
        "causes": list(map(_cause_json, change.causes)),
        "places": list(map(_place_json, change.places or ())),
        "parts": list(map(_part_json, change.parts)),
    }
    if change.search is not None:
        section["retrieval"] = search_difference_json(change.search)
    return {"change": section}


def _shared_json(change: RunChange) -> Json:
    """Null where the rows could not be paired, since an engine only counted some."""
    counts = {
        "shared_cases": round_sum(change.shared_cases),
        "relabelled": round_sum(change.earlier.shared.relabelled),
        "newly_missed": round_sum(change.newly_missed),
        "newly_caught": round_sum(change.newly_caught),
        "dropped": round_sum(change.dropped),
    }
    return counts if change.earlier.has_every_row else dict.fromkeys(counts)


def _difference_json(change: RunChange) -> Json:
    """Now less before, for each count and metric."""
    before = change.before.outcome
    now = change.now.outcome
    differences: Json = {cell: round_sum(getattr(now.counts, cell) - getattr(before.counts, cell)) for cell in CELLS}
    for name, metric in now.metrics.items():
        earlier_value = before.metrics[name].value
        differences[name] = None if metric.value is None or earlier_value is None else metric.value - earlier_value
    return differences


def _split_json(split: ChangeSplit) -> Json:
    return {name: round_sum(size) for name, size in {"total": split.total, **split.parts}.items()}


def _costliest_ids(analysis: Analysis, evaluation: ScoredEvaluation, kind: QueueKind) -> list[str]:
    assert analysis.loaded is not None
    cases = list_cases(analysis.loaded, evaluation, Selection(kind))
    return list(first_ids(analysis.loaded, cases, MOST_IDS))


def _shifts_json(change: RunChange) -> Json:
    direction = change.now.split.bare.direction
    return {
        name: {
            "psi": shift.index,
            "shifted": shift.is_notable,
            "median_before": direction.as_written(shift.median_before, change.before.split.row_sweep.dtype),
            "median_now": direction.as_written(shift.median_now, change.now.split.row_sweep.dtype),
        }
        for name, shift in change.earlier.score_shifts.items()
    }


def _slice_json(change: SliceChange) -> Json:
    before = _groups_json(change.before)
    now = _groups_json(change.now)
    costs = settled_list(change.now.cost - change.before.cost)
    return {
        change.names[index]: {"before": before[index], "now": now[index], "cost_change": costs[index]}
        for index in change.largest_first
    }


def _groups_json(figures: GroupFigures) -> list[Json]:
    return [dict(zip(figures._fields, row, strict=True)) for row in zip(*map(settled_list, figures), strict=True)]


def _cause_json(change: CauseChange) -> Json:
    return {
        "cause": change.cause,
        "cell": change.cell,
        "has_condition": change.has_condition,
        "before": {"errors": round_sum(change.before.errors), "cost": round_sum(change.before.cost)},
        "now": {"errors": round_sum(change.now.errors), "cost": round_sum(change.now.cost)},
        "cost_change": round_sum(change.size(by_cost=True)),
    }


def _place_json(place: Place) -> Json:
    def figures_json(figures: PlaceFigures) -> Json:
        return {name: round_sum(figure) for name, figure in figures._asdict().items() if figure is not None}

    return {
        "condition": place.condition,
        "cell": place.cell,
        "before": figures_json(place.before),
        "now": figures_json(place.now),
        "cost_change": round_sum(place.size(by_cost=True)),
    }


def _part_json(change: PartChange) -> Json:
    part = change.part
    cost = Metric() if change.costs is None else change.costs.now
    return {
        "kind": kind_name(part.kind if isinstance(part, FlagRule) else part),
        "condition": part.condition if isinstance(part, FlagRule) else "",
        "before": change_json(change.before),
        "now": change_json(change.now) | {"cost_low": cost.low, "cost_high": cost.high},
    }
