"""The mean difference between two search runs. A scene's number of positives serves as its number of queries."""

import numpy as np

from misslens.evaluation.search.differences import MeasureDifference
from tests.uncertainty.coverage import trial

_CHANGED_SHARES = {"weak": 1.0, "partly blind": 0.3, "strong": 0.08}
"""On how many of the queries the second run differs."""
_QUERIES_OF_A_USER = {"clusters": 2, "few clusters": 5}
_MEAN_FIRST = 0.4
_MEAN_CHANGED = 2 / 3


def check(population, generator):
    scene = population.scene
    user = np.arange(scene.positives) // _QUERIES_OF_A_USER.get(scene.design, 1)
    users = user[-1] + 1
    share = _CHANGED_SHARES[scene.detector]
    first = generator.beta(0.8, 1.2, users)[user]
    changed = generator.beta(2, 1, len(user))
    if scene.design == "ties":
        first, changed = (generator.random(len(user)) < chance for chance in (first, changed))
    second = np.where(generator.random(users)[user] < share, changed, first)
    difference = MeasureDifference(first.astype(float), second.astype(float), user if users < len(user) else None)
    return {"search runs.mean": trial(difference.interval, share * (_MEAN_CHANGED - _MEAN_FIRST))}
