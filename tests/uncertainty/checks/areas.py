"""The two areas, the band around the precision-recall curve, and the error bars of calibration."""

from functools import lru_cache

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from misslens.evaluation.thresholds.calibration import measure_calibration
from misslens.reports.content.charts.precision_band import precision_band
from tests.uncertainty.coverage import Trial, trial

_CHECKED_TENTHS = (0, 4, 8)
_BAND_CUTOFFS = 40


def as_probability(score):
    """It keeps the order of the scores, and so the areas."""
    return 1 / (1 + np.exp(2 - score))


@lru_cache(maxsize=1)
def _truth(population):
    label = population.rows.label
    score = population.rows.score
    areas = {"roc_auc": roc_auc_score(label, score), "average_precision": average_precision_score(label, score)}
    tenth = (10 * as_probability(score)).astype(int)
    return areas, np.bincount(tenth, label, 10) / np.maximum(np.bincount(tenth, minlength=10), 1)


def check(population, generator):
    areas, shares = _truth(population)
    rows = population.draw(generator)
    sweep = rows.sweep(as_probability(rows.score))
    trials = {name: trial(sweep.ranking_metrics[name], area) for name, area in areas.items()}
    trials["precision-recall band"] = _band_trial(sweep, population.counts(population.threshold))
    calibration = measure_calibration(sweep)
    for tenth, low, high in zip((10 * calibration.predicted).astype(int), *calibration.interval, strict=True):
        if tenth in _CHECKED_TENTHS:
            trials[f"calibration, tenth {tenth + 1}"] = Trial(low <= shares[tenth] <= high)
    return trials


def _band_trial(sweep, expected):
    """Whether it holds one point of the true curve. It is drawn from fewer cutoffs than in the window, for speed."""
    negatives = sweep.negatives.score
    spread_out = negatives[:: len(negatives) // _BAND_CUTOFFS + 1]
    cutoffs = np.unique(np.concatenate([sweep.positives.score, spread_out, negatives[-_BAND_CUTOFFS:], [np.inf]]))
    for band in precision_band(sweep, sweep.tally(cutoffs)):
        recall = expected.tp / expected.positives
        low, high = (np.interp(recall, band.x[::2], ends, np.nan, np.nan) for ends in (band.y[::2], band.y[1::2]))
        return Trial(low <= expected.tp / expected.alerts <= high)
    return None
