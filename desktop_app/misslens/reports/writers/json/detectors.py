"""The compared detectors, as JSON."""

from dataclasses import asdict

from misslens.evaluation.comparison.detectors import DetectorComparison
from misslens.evaluation.comparison.ranking import RankedDetector
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.outcomes import incidents_section, outcome_json
from misslens.reports.writers.json.values import Json


def detector_sections(evaluation: ScoredEvaluation) -> Json:
    ranking = evaluation.ranking
    if ranking is None:
        return {}
    return {
        "comparison": _comparison_json(evaluation.comparisons[-1]),
        "detectors": {row.name: _detector_json(row) for row in ranking.in_order},
        "ranked_by": ranking.ranked_by.value,
    }


def _comparison_json(comparison: DetectorComparison) -> Json:
    section = {
        "roc_auc": asdict(comparison.roc_auc),
        "threshold": comparison.second.threshold,
        **outcome_json(comparison.second.by_row),
    }
    if comparison.discordant is not None:
        section |= asdict(comparison.discordant)
    return section | incidents_section(comparison.second)


def _detector_json(row: RankedDetector) -> Json:
    section: Json = {"rank": row.rank, "main": row.is_main, "threshold": row.point.threshold}
    if not row.is_main:
        section |= {"how_set": row.how_set, "matched": row.is_matched}
    if row.caveat:
        section["caveat"] = row.caveat
    return section | outcome_json(row.point.by_row) | incidents_section(row.point)
