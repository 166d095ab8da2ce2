"""What the intervals of a matrix of several classes rest on, when its rows come in clusters or are a sample."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cell_spread import INDEPENDENT, CellSpread
from misslens.evaluation.data.class_predictions import ClassPredictions
from misslens.evaluation.splits.split import Split


class ClassSpreads(NamedTuple):
    """Of each class against the others, and of the right and the wrong calls as the first two cells of a matrix."""

    by_class: CellSpread = INDEPENDENT
    of_accuracy: CellSpread = INDEPENDENT


@visits_rows
def class_spreads(split: Split, predictions: ClassPredictions, counted: Mask) -> ClassSpreads:
    is_sample = split.row_sweep.cases.is_sample
    if split.clusters is None and not is_sample:
        return ClassSpreads()
    rows = np.flatnonzero(counted)
    weight = np.ones(len(rows)) if split.dataset.weight is None else split.dataset.weight[rows]
    cluster = np.arange(len(rows)) if split.clusters is None else split.clusters.numbers[rows].astype(np.int64)
    true = predictions.true[rows]
    predicted = predictions.predicted[rows]
    class_count = len(predictions.names)

    right = np.bincount(cluster, weight * (true == predicted))
    wrong = np.bincount(cluster, weight * (true != predicted))
    right_and_wrong = np.array([right, wrong, np.zeros(len(right)), np.zeros(len(right))])
    is_clustered = split.clusters is not None
    return ClassSpreads(
        CellSpread(
            products=_products_by_class(cluster, true, predicted, weight, class_count),
            case_weights=_heaviest_by_class(true, weight, class_count) if is_sample else None,
            is_clustered=is_clustered,
        ),
        CellSpread(
            products=right_and_wrong @ right_and_wrong.T,
            case_weights=np.full(4, weight.max(initial=0)) if is_sample else None,
            is_clustered=is_clustered,
        ),
    )


def _products_by_class(cluster: Ints, true: Ints, predicted: Ints, weight: Floats, class_count: int) -> Floats:
    """Only the pairs of a cluster and a class that occur are listed. In any other, every row is rightly ignored."""
    keys = np.concatenate([cluster * class_count + true, cluster * class_count + predicted])
    pairs, pair_of_key = np.unique(keys, return_inverse=True)
    pair_of_true, pair_of_predicted = np.split(pair_of_key, 2)
    cluster_of_pair, class_of_pair = np.divmod(pairs, class_count)
    is_right = true == predicted
    tp = np.bincount(pair_of_true, weight * is_right, len(pairs))
    fp = np.bincount(pair_of_predicted, weight * ~is_right, len(pairs))
    fn = np.bincount(pair_of_true, weight * ~is_right, len(pairs))
    sizes = np.bincount(cluster, weight)
    size = sizes[cluster_of_pair]
    cells = [tp, fp, fn, np.maximum(size - tp - fp - fn, 0)]
    products = np.array(
        [[np.bincount(class_of_pair, first * second, class_count) for second in cells] for first in cells], float
    )
    products[3, 3] += np.maximum(sizes @ sizes - np.bincount(class_of_pair, size**2, class_count), 0)
    return products


def _heaviest_by_class(true: Ints, weight: Floats, class_count: int) -> Floats:
    own = np.zeros(class_count)
    np.maximum.at(own, true, weight)
    heaviest = np.full(class_count, own.max())
    own = np.where(own > 0, own, heaviest)
    return np.array([own, heaviest, own, heaviest])
