"""Synthetic populations, and workloads drawn from them.

A population is a large table. A workload draws its clusters with replacement, so the true value of any figure is that
of the whole table, and plain NumPy gives it.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.thresholds.sweep import Sweep
from tests.evaluation import building

POSITIVES = (10, 30, 200)
DETECTORS = ("weak", "strong", "partly blind")
DESIGNS = ("plain", "ties", "amounts", "heavy tails", "clusters", "few clusters", "down-sampled", "unequal weights")

_ROWS = 600_000
_ROWS_OF_A_WORKLOAD = {10: 1000, 30: 1500, 200: 3000}
_DISTANCES = {"weak": 0.8, "strong": 3.5, "partly blind": 3.5}
_BLIND_SHARE = 0.3
_AMOUNT_SIGMAS = {"amounts": 1.0, "heavy tails": 2.0, "clusters": 1.0}
_CLUSTER_SIZES = {"clusters": 5, "few clusters": 100}
_MEAN_MISS = 100.0


class Scene(NamedTuple):
    """`positives` is the number that a workload has on average."""

    positives: int
    detector: str
    design: str

    def __str__(self):
        return f"{self.positives} positives, {self.detector}, {self.design}"


SCENES = [Scene(*parts) for parts in product(POSITIVES, DETECTORS, DESIGNS)]


@dataclass(frozen=True, eq=False)
class Rows:
    """`rival` is a second detector that is as good as the first, and agrees with it in part."""

    label: np.ndarray
    score: np.ndarray
    rival: np.ndarray
    amount: np.ndarray | None
    """What a miss costs. None when each costs the same."""
    cluster: np.ndarray | None
    weight: np.ndarray | None = None

    def cases(self, score=None):
        score = self.score if score is None else score
        is_sample = self.weight is not None
        return Cases(score, self.label, self.weight, cost_fn=self.amount, cluster=self.cluster, is_sample=is_sample)

    def sweep(self, score=None):
        return Sweep(self.cases(score), Direction())

    def evaluation(self, *, with_rival=False, **options):
        """Through the whole of the evaluation, which is slower than a sweep."""
        roles = {"weight": self.weight, "cost_fn": self.amount, "cluster": self.cluster}
        data = building.dataset(self.label, self.score, compared=self.rival if with_rival else None, **roles)
        if self.weight is not None:
            options["weight_kind"] = "sampling"
        return building.evaluate(data, **options)


class Population:
    """Its counts and costs are those to expect of one workload."""

    def __init__(self, scene):
        self.scene = scene
        generator = np.random.default_rng(SCENES.index(scene))
        self.size = _ROWS_OF_A_WORKLOAD[scene.positives]
        self.rows = _make_rows(generator, scene, scene.positives / self.size)
        self._scale = self.size / _ROWS
        # A false alarm's price lets the two kinds of error weigh about the same.
        self.cost_fp = round(_MEAN_MISS * 2 * scene.positives / self.size, 2)
        self.cost_fn = _MEAN_MISS
        self.threshold = 2.0 if scene.detector != "weak" else 1.0

    @property
    def cost_options(self):
        if self.rows.amount is None:
            return {"cost_fp": self.cost_fp, "cost_fn": self.cost_fn}
        return {"cost_fp": self.cost_fp}

    def counts(self, threshold, *, of_rival=False):
        positives, negatives, _ = self._ranked_rival if of_rival else self._ranked
        fn = positives.searchsorted(threshold)
        tn = negatives.searchsorted(threshold)
        return Counts(*(self._scale * cell for cell in (len(positives) - fn, len(negatives) - tn, fn, tn)))

    def missed_amount(self, threshold, *, of_rival=False):
        positives, _, amount_below = self._ranked_rival if of_rival else self._ranked
        return self._scale * amount_below[positives.searchsorted(threshold)]

    def cost(self, threshold, *, of_rival=False):
        false_alarms = self.counts(threshold, of_rival=of_rival).fp
        return self.missed_amount(threshold, of_rival=of_rival) + self.cost_fp * false_alarms

    @cached_property
    def _ranked(self):
        return self._rank(self.rows.score)

    @cached_property
    def _ranked_rival(self):
        return self._rank(self.rows.rival)

    def _rank(self, score):
        label = self.rows.label
        order = np.argsort(score[label])
        amount = np.full(len(order), self.cost_fn) if self.rows.amount is None else self.rows.amount[label][order]
        return score[label][order], np.sort(score[~label]), np.append(0, np.cumsum(amount))

    @cached_property
    def _cluster_bounds(self):
        return np.append(0, np.cumsum(np.bincount(self.rows.cluster)))

    def draw(self, generator):
        """One workload."""
        rows = self.rows
        cluster = None
        if rows.cluster is None:
            drawn = generator.integers(_ROWS, size=self.size)
        else:
            drawn, cluster = self._draw_clusters(generator)
        weight = _sampling_weights(self.scene.design, rows.label[drawn], rows.score[drawn])
        if weight is not None:
            is_seen = generator.random(len(drawn)) < 1 / weight
            drawn = drawn[is_seen]
            weight = weight[is_seen]
        amount = None if rows.amount is None else rows.amount[drawn]
        return Rows(rows.label[drawn], rows.score[drawn], rows.rival[drawn], amount, cluster, weight)

    def _draw_clusters(self, generator):
        bounds = self._cluster_bounds
        clusters = len(bounds) - 1
        count = int(clusters * self._scale + generator.random())
        chosen = generator.integers(clusters, size=count)
        sizes = bounds[chosen + 1] - bounds[chosen]
        cluster = np.repeat(np.arange(count), sizes)
        place_in_cluster = np.arange(len(cluster)) - (np.cumsum(sizes) - sizes)[cluster]
        return bounds[chosen][cluster] + place_in_cluster, cluster


@lru_cache(maxsize=2)
def population(scene):
    return Population(scene)


def _make_rows(generator, scene, prevalence):
    cluster = _make_clusters(generator, scene.design)

    def shared(draw):
        """The same for all the rows of a cluster."""
        return draw(_ROWS) if cluster is None else draw(cluster[-1] + 1)[cluster]

    def noise():
        return np.sqrt(0.6) * shared(generator.standard_normal) + np.sqrt(0.4) * generator.standard_normal(_ROWS)

    # A customer is mostly defrauded or not at all, while every host has some bad rows.
    rate_if_hit = {"clusters": 0.7, "few clusters": 2 * prevalence}.get(scene.design, 1.0)
    label = (shared(generator.random) < prevalence / rate_if_hit) & (generator.random(_ROWS) < rate_if_hit)
    is_seen = label & (shared(generator.random) >= _BLIND_SHARE * (scene.detector == "partly blind"))
    common = _DISTANCES[scene.detector] * is_seen + np.sqrt(0.7) * noise()
    score = common + np.sqrt(0.3) * noise()
    rival = common + np.sqrt(0.3) * noise()
    if scene.design == "ties":
        score = np.floor(score)
        rival = np.floor(rival)
    sigma = _AMOUNT_SIGMAS.get(scene.design)
    amount = None if sigma is None else _MEAN_MISS * np.exp(sigma * noise() - sigma**2 / 2)
    return Rows(label, score, rival, amount, cluster)


def _make_clusters(generator, design):
    mean_size = _CLUSTER_SIZES.get(design)
    if mean_size is None:
        return None
    if design == "clusters":
        sizes = generator.geometric(1 / mean_size, _ROWS)
    else:
        sizes = generator.integers(mean_size // 2, 3 * mean_size // 2, _ROWS // 10)
    return np.cumsum(sizes).searchsorted(np.arange(_ROWS), "right")


def _sampling_weights(design, label, score):
    if design == "down-sampled":
        return np.where(label, 1.0, 20.0)
    if design == "unequal weights":
        # As when the higher a score, the likelier it is that someone labels the case.
        return np.select([score >= 2.5, score >= 0.5], [1.0, 2.5], 6.0)
    return None
