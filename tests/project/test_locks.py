import math

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.detector import main_detector
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.thresholds.policy import Policy
from misslens.project import records
from misslens.project.locks import lock, read_locks, unlock
from misslens.project.store import Project
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.project.scenes import FIRST_REVIEWER, SECOND_REVIEWER, open_for_review

SETTINGS = Settings(score="score")


def policy_at(threshold, settings=SETTINGS):
    return Policy(main_detector(settings), threshold)


def saved_locks(project):
    return read_locks(Project(project.path), todays_names={})


@pytest.mark.parametrize("threshold", [0.0, 0.1 + 0.2, -3.0, 5e-324, math.inf, -math.inf, FLAG_NOTHING])
def test_a_lock_reads_back_exactly_and_is_recorded_once(project, threshold):
    policy = policy_at(threshold)
    lock(project, FIRST_REVIEWER, policy, todays_names={})
    lock(project, FIRST_REVIEWER, policy, todays_names={})
    assert saved_locks(project) == Locks(locked=policy, tried=(policy,), unlocks=0)


def test_every_threshold_tried_and_every_unlock_is_counted_though_the_clock_stands_still(project, monkeypatch):
    monkeypatch.setattr(records, "now", lambda: "2025-01-01T00:00:00.000000+00:00")
    for threshold in (0.5, 0.7, 0.5):
        lock(project, FIRST_REVIEWER, policy_at(threshold), todays_names={})
    tried = (policy_at(0.5), policy_at(0.7))
    assert saved_locks(project) == Locks(locked=policy_at(0.5), tried=tried, unlocks=2)
    unlock(project, FIRST_REVIEWER)
    unlock(project, FIRST_REVIEWER)
    assert saved_locks(project) == Locks(locked=None, tried=tried, unlocks=3)


@pytest.mark.parametrize("change", [{"score": "other"}, {"strict": True}, {"lower_is_positive": True}, {"top": 5}])
def test_a_lock_does_not_hold_for_another_detector(project, change):
    lock(project, FIRST_REVIEWER, policy_at(5.0), todays_names={})
    assert saved_locks(project).locked != policy_at(5.0, SETTINGS.changed(**change))


def test_a_lock_in_another_window_counts(project):
    other_window = Project(project.path)
    lock(project, FIRST_REVIEWER, policy_at(0.5), todays_names={})
    lock(other_window, SECOND_REVIEWER, policy_at(0.7), todays_names={})
    assert saved_locks(project) == Locks(locked=policy_at(0.7), tried=(policy_at(0.5), policy_at(0.7)), unlocks=1)


def test_held_out_results_appear_only_under_the_locked_policy(data):
    with open_for_review(data, split="channel", held_out_value="atm", threshold=0.35) as analysis:
        path = analysis.project.path
    with open_analysis(path, {}) as analysis:
        assert analysis.evaluation().held_out.outcome.counts.cells == (1, 0, 1, 0)
    with open_analysis(path, {"threshold": 0.25}) as analysis:
        assert analysis.evaluation().held_out is None
    with open_analysis(path, {"lower_is_positive": True}) as analysis:
        assert analysis.evaluation().held_out is None
