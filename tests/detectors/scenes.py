"""Synthetic cases with three detectors, and their figures by brute force."""

from typing import NamedTuple

import numpy as np
import pandas as pd

NAMES = ("first", "second", "coarse")
ROLES = {"label": "label", "score": "first", "id": "id"}
COMPARED = {"compare": ["second", "coarse"], "compare_direction": "coarse=low"}
COSTS = {"cost_fp": 7, "cost_fn_column": "amount"}


def scored_cases(seed=0, size=160):
    """`coarse` has many ties, and its low scores are the suspicious ones."""
    random = np.random.default_rng(seed)
    label = random.random(size) < 0.3
    return pd.DataFrame(
        {
            "id": [f"case{row}" for row in range(size)],
            "kind": random.choice(["a", "b", "c"], size),
            "amount": random.integers(1, 40, size),
            "copies": random.integers(1, 4, size),
            "label": label.astype(int),
            "first": (label + random.normal(0, 0.9, size)).round(3),
            "second": (label + random.normal(0, 0.6, size)).round(3),
            "coarse": -(label + random.normal(0, 0.8, size)).round(0),
        }
    )


class Figures(NamedTuple):
    tp: float
    fp: float
    fn: float
    tn: float
    cost: float

    @property
    def alerts(self):
        return self.tp + self.fp


def flags(cases, name, threshold):
    if threshold in (None, "none"):
        return pd.Series(False, cases.index)
    return cases[name] <= threshold if name == "coarse" else cases[name] >= threshold


def figures(cases, flagged, weighted=False):
    weight = cases.copies.to_numpy() if weighted else np.ones(len(cases), int)
    positive = cases.label.to_numpy() == 1
    flagged = np.asarray(flagged)
    cells = (flagged & positive, flagged & ~positive, ~flagged & positive, ~flagged & ~positive)
    counts = [weight[cell].sum() for cell in cells]
    return Figures(*counts, 7 * counts[1] + (weight * cases.amount.to_numpy())[cells[2]].sum())


def at_every_threshold(cases, name, weighted=False):
    return [figures(cases, flags(cases, name, value), weighted) for value in (None, *cases[name].dropna().unique())]


def reported(detector):
    return Figures(*(detector["counts"][cell] for cell in ("tp", "fp", "fn", "tn")), detector["cost"]["total"])
