"""Agreement between raters, and the labels their consensus gives."""

from dataclasses import dataclass

import numpy as np

from misslens.evaluation.arrays import Ints, Mask
from misslens.evaluation.dataset import NEGATIVE, POSITIVE, UNKNOWN

CONSENSUS_RULES = ("majority", "any", "all")


@dataclass(frozen=True)
class Agreement:
    """Each coefficient is None where it does not apply or every rating is the same."""

    raters: tuple[str, ...]
    rated_twice: int
    disputed: int
    krippendorff_alpha: float | None
    cohen_kappa: float | None
    fleiss_kappa: float | None


def _votes(ratings: Ints) -> tuple[Ints, Ints]:
    return (ratings == POSITIVE).sum(axis=0, dtype=np.int32), (ratings == NEGATIVE).sum(axis=0, dtype=np.int32)


def disputed(ratings: Ints) -> Mask:
    yes, no = _votes(ratings)
    return (yes > 0) & (no > 0)


def consensus(ratings: Ints, rule: str) -> Ints:
    """Among the raters who rated each case. A tied majority is unknown."""
    yes, no = _votes(ratings)
    positive = {"majority": yes > no, "any": yes > 0, "all": no == 0}[rule]
    undecided = yes == no if rule == "majority" else yes + no == 0
    return np.where(undecided, UNKNOWN, positive).astype(np.int8)


def agreement(raters: tuple[str, ...], ratings: Ints) -> Agreement:
    ratings = ratings[:, (ratings != UNKNOWN).any(axis=0)]
    yes, no = _votes(ratings)
    twice = yes + no >= 2
    yes, no = yes[twice], no[twice]
    all_yes, all_no = float(yes.sum()), float(no.sum())
    alpha = cohen = fleiss = None
    if all_yes and all_no:
        clashes = float(np.sum(yes * no / (yes + no - 1)))
        alpha = 1 - (all_yes + all_no - 1) * clashes / (all_yes * all_no)
        if (ratings != UNKNOWN).all():
            fleiss = 1 - (all_yes + all_no) * clashes / (all_yes * all_no)
        if len(raters) == 2:
            first, second = ratings[:, twice].mean(axis=1)
            cohen = float(1 - clashes / len(yes) / (first * (1 - second) + second * (1 - first)))
    return Agreement(raters, len(yes), int(np.count_nonzero(yes * no)), alpha, cohen, fleiss)
