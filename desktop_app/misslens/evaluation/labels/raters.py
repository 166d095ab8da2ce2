"""Data with several label columns: how far the raters agree, and the result under each one's labels."""

import numpy as np

from misslens.core.arrays import take_optional
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN
from misslens.evaluation.labels.agreement import CONSENSUS_RULES, Agreement, consensus_labels, measure_agreement
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.sweep import Sweep


@visits_rows
def agreement_of_raters(split: Split, raters: tuple[str, ...]) -> Agreement | None:
    dataset = split.dataset
    if dataset.ratings is None:
        return None
    repeats = None if split.row_sweep.cases.is_sample else take_optional(dataset.weight, split.included)
    return measure_agreement(raters, dataset.ratings[:, split.included], repeats)


@visits_rows
def sweeps_by_rater(split: Split, raters: tuple[str, ...]) -> dict[str, Sweep]:
    """The same scores under each rater's labels and under each consensus rule."""
    dataset = split.dataset
    if dataset.ratings is None or dataset.detector.score is None:
        return {}
    label_sets = dict(zip(raters, dataset.ratings, strict=True))
    for rule in CONSENSUS_RULES:
        label_sets[f"Consensus: {rule}"] = consensus_labels(dataset.ratings, rule)
    score = split.effective.score
    countable = split.included if split.counts_unscored else split.included & ~np.isnan(dataset.score)
    cluster = None if split.clusters is None else split.clusters.numbers
    is_sample = split.row_sweep.cases.is_sample
    sweeps = {}
    for name, label in label_sets.items():
        cases = Cases(score, label == POSITIVE, dataset.weight, cluster=cluster, is_sample=is_sample)
        sweeps[name] = Sweep(cases.subset(countable & (label != UNKNOWN)), split.direction)
    return sweeps
