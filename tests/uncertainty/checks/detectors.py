"""The differences between two detectors, and the findings between two that are equally good."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from misslens.evaluation.metrics.catalog import metric_specs
from tests.uncertainty.coverage import trial

_METRICS = ("recall", "precision", "f1", "youden_j", "mcc")
_AREAS = ("roc_auc", "average_precision")


def check(population, generator):
    """The rival is made worse: it is blind to a part of what it saw, and is given a looser threshold."""
    weaker = _with_weaker_rival(population)
    threshold = population.threshold
    looser = threshold - 0.5
    rows = weaker.draw(generator)
    options = {"threshold": threshold, "compare_threshold": looser, **population.cost_options}
    (comparison,) = rows.evaluation(with_rival=True, **options).comparisons
    differences = comparison.judge([comparison]).differences

    first = weaker.counts(threshold)
    second = weaker.counts(looser, of_rival=True)
    truths = {"tp": second.tp - first.tp, "fp": second.fp - first.fp, **_area_gaps(weaker)}
    truths["cost"] = weaker.cost(looser, of_rival=True) - weaker.cost(threshold)
    for name in _METRICS:
        formula = metric_specs()[name].count_formula
        truths[name] = formula.value(second) - formula.value(first)
    return {f"detectors.{name}": trial(differences[name], truths[name]) for name in truths if name in differences}


@lru_cache(maxsize=1)
def _with_weaker_rival(population):
    weaker = type(population)(population.scene)
    rows = weaker.rows
    generator = np.random.default_rng(0)
    unit = np.arange(len(rows.label)) if rows.cluster is None else rows.cluster
    is_blind = rows.label & (generator.random(len(unit))[unit] < 0.15)
    weaker.rows = replace(
        rows, rival=np.where(is_blind, generator.choice(rows.rival[~rows.label], len(unit)), rows.rival)
    )
    return weaker


@lru_cache(maxsize=1)
def _area_gaps(population):
    rows = replace(population.rows, amount=None, cluster=None)
    first, second = (rows.sweep(score).ranking_metrics for score in (rows.score, rows.rival))
    return {name: second[name].value - first[name].value for name in _AREAS}
