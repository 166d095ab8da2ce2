"""Holds an evaluation to the replay of its scenario."""

import math

import numpy as np
import pytest

from misslens.settings.threshold_value import FLAG_NOTHING
from tests.policies.replay import NONE


def plain(threshold):
    return NONE if threshold is FLAG_NOTHING else threshold


def parts_of(scenario, evaluation):
    """Which rows a random share draws is the one thing that the replay is told."""
    held_out = evaluation.prepared.held_out
    return scenario.parts(drawn=None if held_out is None else held_out.members.rows)


def assert_result(counts, cost, expected):
    found = (*counts.cells, cost.false_alarms, cost.misses, cost.reviews or 0)
    wanted = (*expected.cells, expected.false_alarm_cost, expected.miss_cost, expected.review_cost)
    assert found == pytest.approx(tuple(map(float, wanted)), abs=1e-9)


def assert_follows_replay(scenario, evaluation):
    """The proposed policy and the current one, in each split."""
    points_by_part = [(evaluation.validation, evaluation.current), (evaluation.held_out, evaluation.held_out_current)]
    for part, (proposed, current) in zip(parts_of(scenario, evaluation), points_by_part, strict=False):
        _assert_point(scenario, part, proposed, scenario.policy)
        _assert_point(scenario, part, current, scenario.current)


def _assert_point(scenario, part, point, policy):
    replay = scenario.replay(part, plain(point.threshold), policy)
    is_flagged = dict(zip(part.file, point.split.effective.score >= point.cutoff, strict=True))
    assert [is_flagged[row] for row in part.rows] == [replay.is_flagged(row) for row in part.rows]
    assert_result(point.by_row.counts, point.by_row.cost, scenario.result(scenario.cases(part, "rows"), replay))
    if policy.column == "score":
        _assert_unlabelled_rows(scenario, part, point, replay)
    if scenario.incident_source:
        expected = scenario.result(scenario.cases(part, "incidents"), replay)
        assert_result(point.by_incident.counts, point.by_incident.cost, expected)
        delays = point.split.incidents.delays(point.cutoff)
        assert sorted(delays[~np.isnan(delays)]) == _delays(part, replay)


def _assert_unlabelled_rows(scenario, part, point, replay):
    scored = [row for row in part.rows if not math.isnan(row.score)]
    counted_unscored = [row for row in part.rows if scenario.counts_unscored and row.label >= 0 and row not in scored]
    seen = [*scored, *filter(replay.is_flagged, counted_unscored)]
    flagged_weight = sum(row.weight for row in seen if replay.is_flagged(row))
    if flagged_weight:
        assert point.split.alert_share(point.cutoff) == pytest.approx(flagged_weight / sum(row.weight for row in seen))
    to_audit = [row for row in scored if row.label < 0 and not replay.is_flagged(row)]
    assert [part.file[place] for place in point.split.unflagged_unlabelled_rows(point.cutoff)] == to_audit
    assert point.split.count_unflagged_unlabelled(point.cutoff) == len(to_audit)


def _delays(part, replay):
    delays = []
    for incident in part.incidents:
        alerts = [row.second for row in incident.rows if row in part.rows and replay.is_flagged(row)]
        if alerts:
            delays.append(min(alerts) - incident.onset)
    return sorted(delays)
