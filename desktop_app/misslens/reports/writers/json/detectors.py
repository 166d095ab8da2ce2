"""The compared detectors, as JSON."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from misslens.evaluation.comparison.detectors import DetectorComparison
from misslens.evaluation.comparison.group_differences import Differences, SliceDifferences
from misslens.evaluation.comparison.judgement import INTERVAL_FIGURES, Decision, Judgement
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.outcomes import incidents_section, interval_json, outcome_json
from misslens.reports.writers.json.values import Json, round_sum

DIFFERENCE_KEYS = ("tp", "fp", "cost")
SLICE_COLUMNS = ("column", "value", "detector", *CELLS, "cost", "tp_difference", "fp_difference", "cost_difference")
CAUSE_COLUMNS = ("cell", "cause", "detector", "errors", "cost", "errors_difference", "cost_difference")


def detector_sections(evaluation: ScoredEvaluation) -> Json:
    ranking = evaluation.ranking
    if ranking is None:
        return {}
    differences = evaluation.differences
    sections: Json = {
        "comparison": _comparison_json(evaluation, evaluation.comparisons[-1]),
        "detectors": {row.name: _detector_json(evaluation, ranking, row) for row in ranking.in_order},
        "ranked_by": ranking.ranked_by.value,
    }
    if differences is None:
        return sections
    if differences.by_slice:
        sections["detector_slices"] = list(_slice_records(differences))
    if differences.has_causes:
        sections["detector_causes"] = list(_cause_records(differences))
    return sections


def difference_from_main(ranking: Ranking, row: RankedDetector) -> Json:
    """Its figure less the main detector's, in the unit in force."""
    return dict(zip(DIFFERENCE_KEYS, map(round_sum, ranking.gap_of(row)), strict=True))


def _comparison_json(evaluation: ScoredEvaluation, comparison: DetectorComparison) -> Json:
    second = evaluation.alone(comparison.second)
    section = {"roc_auc": asdict(comparison.roc_auc), "threshold": second.threshold, **outcome_json(second.by_row)}
    return section | _tests_json(comparison) | incidents_section(second)


def _tests_json(comparison: DetectorComparison) -> Json:
    tests = {"roc_auc": asdict(comparison.roc_auc)}
    judgement = comparison.judgement
    if judgement is not None:
        tests |= {"positives": asdict(judgement.positives), "negatives": asdict(judgement.negatives)}
    return tests


def decision_json(decision: Decision | None) -> Json:
    if decision is None or decision.finding is None:
        return {"finding": None, "more_cases_needed": None}
    return {"finding": decision.finding.value, "more_cases_needed": decision.more_cases}


def _intervals_json(judgement: Judgement) -> Json:
    return {name: interval_json(judgement.differences.get(name, Metric())) for name in INTERVAL_FIGURES}


def _detector_json(evaluation: ScoredEvaluation, ranking: Ranking, row: RankedDetector) -> Json:
    differences = evaluation.differences
    section: Json = {"rank": row.rank, "main": row.is_main, "threshold": row.point.threshold}
    if row.comparison is not None:
        section |= {"how_set": row.how_set, "matched": row.is_matched}
    if row.caveat:
        section["caveat"] = row.caveat
    section |= outcome_json(evaluation.alone(row.point).by_row) | incidents_section(row.point)
    if differences is not None:
        section["caught_alone"] = round_sum(differences.caught_alone[row.name])
    if row.comparison is not None:
        section["difference"] = difference_from_main(ranking, row)
        section["tests"] = _tests_json(row.comparison)
    if row.judgement is not None:
        section |= decision_json(row.decision)
        section["intervals"] = _intervals_json(row.judgement)
        positives = row.judgement.positives
        section |= {"only_it_catches": positives.only_second, "only_main_catches": positives.only_first}
    return section


def _slice_records(differences: Differences) -> Iterator[Json]:
    for column, groups in differences.by_slice.items():
        figures = {name: _slice_figures(groups, name) for name in groups.costs}
        for index, value in enumerate(groups.names):
            for name, rows in figures.items():
                yield dict(zip(SLICE_COLUMNS, (column, value, name, *map(round_sum, rows[index])), strict=True))


def _slice_figures(groups: SliceDifferences, name: str) -> list[list[float]]:
    cells = (groups.caught[name], groups.false_alarms[name], groups.misses[name], groups.rightly_ignored[name])
    gaps = (groups.more_caught(name), groups.more_false_alarms(name), groups.more_cost(name))
    rows: list[list[float]] = np.column_stack([*cells, groups.costs[name], *gaps]).tolist()
    return rows


def _cause_records(differences: Differences) -> Iterator[Json]:
    for cell, causes in (("fn", differences.misses_by_cause), ("fp", differences.false_alarms_by_cause)):
        if causes is None:
            continue
        errors = causes.errors(cell)
        for index, cause in enumerate(causes.names):
            for name, costs in causes.costs.items():
                more_errors = errors[name][index] - errors[causes.main][index]
                figures = (errors[name][index], costs[index], more_errors, causes.more_cost(name)[index])
                yield dict(zip(CAUSE_COLUMNS, (cell, cause, name, *map(round_sum, figures)), strict=True))
