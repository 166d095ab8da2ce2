"""Dealing cases into the folds of a cross-validation: by cluster, stratified, and whatever the order of the rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from misslens.core.arrays import HASH_MULTIPLIER, Floats, Ints, Mask, take_optional
from misslens.core.parallel import both, put, take
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases

FOLDS = 10
_MOST_OF_A_CLASS = 0.001
"""A row that counts more than this share of its class is spread over the folds, as its cases would be."""
_HALF_OF_THE_BITS = np.uint64(32)


@dataclass(frozen=True, eq=False)
class Folds:
    """Some cases in pieces, each of which is in one fold. A piece is a whole case, but for a row that counts many."""

    fold: Ints
    positions: Ints | None = None
    """Of each piece's case. None when each case is one piece."""
    weight: Floats | None = None
    """Of each piece, if there are `positions`."""

    def pieces(self, cases: Cases) -> Cases:
        """Of the cases that were dealt, or of the same under another policy."""
        if self.positions is None or self.weight is None:
            return cases
        pieces = cases.at(self.positions)
        if pieces.overload is None:
            return replace(pieces, weight=self.weight)
        share = self.weight / cases.weights(self.positions)
        return replace(pieces, weight=self.weight, overload=pieces.overload * share)

    def of_pieces(self, values: Ints | None) -> Ints | None:
        """From a value for each case."""
        return values if self.positions is None else take_optional(values, self.positions)


@visits_rows
def deal_folds(cases_by_unit: dict[str, Cases], unit: str, seed: int, *, spreads_all: bool = False) -> dict[str, Folds]:
    """The cases of `unit` are the ones stratified. A cluster is in the same fold in every unit.

    `spreads_all` is for the groups that an engine counted, of which even the smallest holds unrelated cases.
    """
    generator = np.random.default_rng(seed)
    cases = cases_by_unit[unit]
    clusters = {name: other.cluster for name, other in cases_by_unit.items() if other.cluster is not None}
    if unit not in clusters:
        most_of_a_class = 0 if spreads_all else _MOST_OF_A_CLASS
        return {name: _deal_cases(other, generator, most_of_a_class) for name, other in cases_by_unit.items()}
    count = 1 + max(int(numbers.max(initial=0)) for numbers in clusters.values())
    keys = np.zeros(count, np.uint64)
    np.add.at(keys, clusters[unit], _content_keys(cases))
    has_cases = np.bincount(clusters[unit], minlength=count) > 0
    has_positives = np.bincount(clusters[unit][cases.positive], minlength=count) > 0
    fold_of_cluster = _deal(keys, [has_positives, has_cases & ~has_positives, ~has_cases], generator)
    return {name: Folds(fold_of_cluster[numbers]) for name, numbers in clusters.items()}


def _deal_cases(cases: Cases, generator: np.random.Generator, most_of_a_class: float) -> Folds:
    keys = _content_keys(cases)
    fold = _deal(keys, [cases.positive, ~cases.positive], generator)
    if cases.weight is None or not cases.are_counts:
        return Folds(fold)
    class_total = np.where(cases.positive, cases.total_weight(cases.positive), cases.total_weight(~cases.positive))
    is_spread = cases.weight > np.maximum(most_of_a_class * class_total, 1)
    whole = np.flatnonzero(~is_spread & (cases.weight > 0))
    spread = np.flatnonzero(is_spread)
    spread = spread[np.lexsort((keys[spread], cases.positive[spread]))]
    counts = generator.multinomial(cases.weight[spread].astype(np.int64), np.full(FOLDS, 1 / FOLDS))
    row_of_piece, fold_of_piece = np.nonzero(counts)
    return Folds(
        fold=np.append(fold[whole], fold_of_piece.astype(fold.dtype)),
        positions=np.append(whole, spread[row_of_piece]),
        weight=np.append(cases.weight[whole], counts[row_of_piece, fold_of_piece]),
    )


def _deal(keys: Ints, strata: list[Mask], generator: np.random.Generator) -> Ints:
    """Each stratum is shared out evenly and at random. Its members are lined up by their keys first."""
    fold = np.zeros(len(keys), np.int8)
    turns = np.arange(FOLDS, dtype=np.int8)
    for stratum in strata:
        members = np.flatnonzero(stratum)
        shares = np.tile(turns, len(members) // FOLDS + 1)[: len(members)]
        order, dealt = both(keys[stratum].argsort, partial(generator.permutation, shares), rows=len(members))
        put(fold, take(members, order), dealt)
        turns = np.roll(turns, -len(members))
    return fold


def _content_keys(cases: Cases) -> Ints:
    """A hash of all that the cases are counted by. Those that share one are interchangeable."""
    keys = cases.positive.astype(np.uint64)
    for values in (cases.score, cases.weight, cases.cost_fn, cases.cost_fp, cases.automatic_score):
        if values is not None:
            keys += values.astype(np.float64, copy=False).view(np.uint64)
            keys ^= keys >> _HALF_OF_THE_BITS
            keys *= HASH_MULTIPLIER
    return keys
