"""The columns along which the gap between two detectors varies most."""

import math

import numpy as np

from misslens.analysis.explaining.first_breakdowns import suggest_slices
from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.group_differences import compare_by_group
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reading.loading import LoadedData

_MOST_TRIED = 16


@visits_rows
def differing_columns(loaded: LoadedData, evaluation: ScoredEvaluation, other: RankedDetector) -> list[str]:
    """The stated slices, and then other columns in which the two differ beyond chance: the most uneven gap first."""
    assert evaluation.ranking is not None
    main = evaluation.ranking.main
    pair = Ranking((main, other), evaluation.ranking.ranked_by)
    stated = list(evaluation.threshold_analysis.breakdowns)
    others = [name for name in suggest_slices(loaded, evaluation, _MOST_TRIED) if name not in stated]
    by_column = {column: compare_by_group(pair, loaded.grouping(column)) for column in (*stated, *others)}

    def unevenness(column: str) -> float:
        groups = by_column[column]
        positives = groups.caught[main.name] + groups.misses[main.name]
        negatives = groups.false_alarms[main.name] + groups.rightly_ignored[main.name]
        of_positives, of_negatives = groups.tests[other.name]
        among_positives = _unevenness(groups.more_caught(other.name), positives, of_positives.squares)
        return max(among_positives, _unevenness(groups.more_false_alarms(other.name), negatives, of_negatives.squares))

    def differs(column: str) -> bool:
        return any(by_column[column].beyond_chance(other.name, cell, len(others)).any() for cell in ERROR_CELLS)

    differing = filter(differs, others)
    return [*sorted(stated, key=unevenness, reverse=True), *sorted(differing, key=unevenness, reverse=True)]


def _unevenness(gaps: Floats, sizes: Floats, variance: float) -> float:
    """How far the gap is from being shared out by size: a chi-square, in standard deviations above its mean."""
    is_filled = sizes > 0
    freedom = int(np.count_nonzero(is_filled)) - 1
    if freedom < 1 or not variance:
        return -math.inf
    shares = sizes[is_filled] / sizes.sum()
    excess = gaps[is_filled] - shares * gaps.sum()
    chi_square = float(np.sum(excess**2 / (shares * variance)))
    return (chi_square - freedom) / math.sqrt(2 * freedom)
