"""The corners of the parts that small random files seldom reach."""

import math

import numpy as np
import pytest

from misslens.evaluation.data.entity_order import series_of
from misslens.evaluation.policies import hold
from misslens.evaluation.policies.capacity import reached_rows
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation.building import grouping
from tests.policies.evaluating import analysed, evaluate_arrays
from tests.policies.replay import PlainPolicy, Row
from tests.policies.scenarios import ALSO_RULES, HOUR, random_scenario


@pytest.mark.parametrize("length", [1, 7, 60, 10_000])
@pytest.mark.parametrize("block", [1, 5, 64])
def test_a_hold_looks_back_across_the_blocks_that_it_works_in(monkeypatch, block, length):
    monkeypatch.setattr(hold, "_BLOCK", block)
    generator = np.random.default_rng(block)
    instant = generator.integers(0, 400, 300)
    host = generator.choice(list("aaaabbcd"), 300)
    score = np.where(generator.random(300) < 0.02, np.nan, generator.random(300))
    held = hold.held_scores(score, series_of(np.ones(300, bool), instant, grouping("host", host)), length)

    expected = np.full(300, np.nan)
    for name in "abcd":
        rows = sorted(np.flatnonzero(host == name), key=lambda row: instant[row])
        for place, row in enumerate(rows):
            old_enough = [start for start in range(place) if instant[row] - instant[rows[start]] >= length]
            if old_enough:
                expected[row] = score[rows[old_enough[-1] : place + 1]].min()
    np.testing.assert_array_equal(held, expected)


def test_a_weighted_queue_is_followed_past_many_light_rows():
    score = np.arange(500.0) // 3
    weight = np.full(500, 0.01)
    reached = reached_rows(score, np.ones(500, bool), np.zeros(500, int), weight, capacity=1)
    queue = sorted(range(500), key=lambda row: -score[row])
    assert np.flatnonzero(reached).tolist() == sorted(queue[:100])


def scenario_of(rows, policy, **fields):
    plain_fields = {"is_weighted": False, "held_out": None, "lead": 0, "window": None, "deadline": None, "log": []}
    scenario = random_scenario(0, policy=policy, current=PlainPolicy(), **plain_fields | fields)
    made = [
        Row(hour * HOUR, hour * HOUR, "", label, score, 0.0, segment, 5, 2, 1, True, incident)
        for hour, (label, score, segment, incident) in enumerate(rows)
    ]
    return type(scenario)(**vars(scenario) | {"rows": made})


def test_an_alert_budget_does_not_loosen_the_threshold_just_to_make_an_incident_automatic():
    rows = [(1, 0.1, "a", "x"), (1, 0.8, "d", "x"), (0, 0.9, "d", ""), (0, 0.2, "d", "")]
    policy = PlainPolicy(also=ALSO_RULES[:1], auto=0.7)
    scenario = scenario_of(rows, policy, incident_source="id", unit="incidents")
    evaluation = evaluate_arrays(scenario)
    for rule in ({"max_alerts": 5}, {"min_precision": 0.1}, {"min_specificity": 0.1}):
        assert analysed(scenario, evaluation.prepared, evaluation.settings.changed(**rule)).threshold is FLAG_NOTHING


def test_an_infinite_score_is_chosen_as_infinity_beside_a_rule():
    rows = [(1, math.inf, "d", ""), (1, 0.1, "a", ""), (0, 0.9, "d", "")]
    scenario = scenario_of(rows, PlainPolicy(also=ALSO_RULES[:1]), incident_source=None, unit="rows")
    assert evaluate_arrays(scenario, choose="cost").threshold == math.inf
