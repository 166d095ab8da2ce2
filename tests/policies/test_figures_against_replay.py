"""The figures that explain a policy, held to the same replay as its counts."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from misslens.evaluation.backtest.part_effects import measure_parts
from misslens.evaluation.backtest.parts import PartName
from misslens.settings.policy_parts import RuleKind
from tests.policies.checks import parts_of
from tests.policies.evaluating import evaluate_arrays
from tests.policies.replay import AUTOMATIC, FLAGGED, NONE, REVIEWED, UNREACHED, fate_of_case
from tests.policies.scenarios import COMBINATIONS, COMBINATIONS_THAT_FLAG, random_scenario

pytestmark = pytest.mark.grid
THRESHOLDS = (NONE, 0.1, 0.7)


def points_of(scenario):
    """Each policy in each split at a few thresholds, with its part of the scenario and its replay."""
    evaluation = evaluate_arrays(scenario)
    parts = parts_of(scenario, evaluation)
    for threshold in THRESHOLDS:
        settings = evaluation.settings.changed(threshold=threshold, current=threshold)
        moved = replace(evaluation, settings=settings).with_pages()
        points_by_part = [(moved.validation, moved.current), (moved.held_out, moved.held_out_current)]
        for part, points in zip(parts, points_by_part, strict=False):
            for point, policy in zip(points, (scenario.policy, scenario.current), strict=True):
                yield moved, point, part, scenario.replay(part, threshold, policy)


@pytest.mark.parametrize("seed", range(COMBINATIONS))
def test_bands_money_caught_and_pages(seed):
    scenario = random_scenario(seed + 6016)
    for evaluation, point, part, replay in points_of(scenario):
        if replay.policy.auto is not None or replay.policy.capacity is not None:
            assert_bands(scenario, point, part, replay)
        if scenario.has_own_miss_costs:
            assert_money_caught(scenario, point, part, replay)
        if scenario.incident_source or replay.policy.cooldown:
            assert_pages(scenario, evaluation.pages_of(point), part, replay)


def assert_bands(scenario, point, part, replay):
    weights = Counter()
    for case in scenario.cases(part, "rows"):
        weights[fate_of_case(case, replay), case.positive] += case.weight
    for band in (AUTOMATIC, REVIEWED, UNREACHED):
        assert point.bands[band] == pytest.approx((float(weights[band, True]), float(weights[band, False])))


def assert_money_caught(scenario, point, part, replay):
    positives = [case for case in scenario.cases(part) if case.positive]
    at_stake = sum(case.weight * case.price for case in positives)
    caught = sum(case.weight * case.price for case in positives if fate_of_case(case, replay) in FLAGGED)
    expected = pytest.approx(float(Fraction(caught) / at_stake)) if at_stake else None
    assert point.outcome.metrics["value_recall"].value == expected


def assert_pages(scenario, pages, part, replay):
    def weigh(rows):
        return scenario.weigh_pages(rows, part, replay.policy)

    paging = [row for row in part.rows if row in replay.pages]
    false = [row for row in paging if row.label == 0 and row not in part.rows_of_any_incident]
    assert (pages.total, pages.false) == pytest.approx((weigh(paging), weigh(false)))
    if scenario.incident_source:
        incidents = [case for case in scenario.cases(part, "incidents") if case.positive]
        assert pages.incidents.paged == sum(any(row in replay.pages for row in case.rows) for case in incidents)


@pytest.mark.parametrize("seed", range(COMBINATIONS_THAT_FLAG))
def test_each_parts_change_is_the_policy_with_it_less_the_policy_without_it(seed):
    scenario = random_scenario(seed + 7040)
    evaluation = evaluate_arrays(scenario)
    part = parts_of(scenario, evaluation)[0]
    cases = scenario.cases(part)
    effects = measure_parts(evaluation.split, evaluation.settings)
    for threshold in (*THRESHOLDS, math.inf, -math.inf):
        point = replace(evaluation, settings=evaluation.settings.changed(threshold=threshold)).validation
        whole = scenario.result(cases, scenario.replay(part, threshold))
        for effect in effects:
            rest = scenario.result(cases, scenario.replay(part, threshold, without(scenario, effect.part)))
            expected = (whole.tp - rest.tp, whole.fp - rest.fp, whole.cost - rest.cost)
            assert effect.change(point, scenario.unit) == pytest.approx(tuple(map(float, expected)), abs=1e-9)


def without(scenario, part):
    policy = scenario.policy
    if part is PartName.HOLD:
        return replace(policy, hold=0)
    if part is PartName.REVIEW_CAPACITY:
        return replace(policy, capacity=None)
    if part is PartName.AUTO_THRESHOLD:
        return replace(policy, auto=None if scenario.review_price is None else NONE)
    kind = "also" if part.kind is RuleKind.ALSO_FLAG else "never"
    return replace(policy, **{kind: tuple(rule for rule in getattr(policy, kind) if rule.text != part.condition)})


@pytest.mark.parametrize("seed", range(COMBINATIONS_THAT_FLAG))
def test_the_misses_by_part_add_up_to_all_the_misses(seed):
    scenario = random_scenario(seed + 8064)
    evaluation = evaluate_arrays(scenario, threshold=0.3)
    part = parts_of(scenario, evaluation)[0]
    expected = scenario.result(scenario.cases(part), scenario.replay(part, 0.3))
    if evaluation.misses_by_part:
        assert sum(lost.misses for lost in evaluation.misses_by_part) == pytest.approx(float(expected.fn))
        assert sum(lost.cost for lost in evaluation.misses_by_part) == pytest.approx(float(expected.miss_cost))
    else:
        assert not evaluation.split.parts.changes_flags
