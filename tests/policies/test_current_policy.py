"""The current policy against the proposed one, through the API, held to plain arithmetic on a frame."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.opening import open_for_window
from misslens.analysis.plan import with_options
from misslens.evaluation.backtest.policy_change import SharedFlags
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.detector import main_detector
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.evaluation.thresholds.policy import Policy
from misslens.reading.sources import as_source
from misslens.reports.writers.text_report import render_text
from misslens.review.queues import list_cases
from misslens.review.selection import Selection
from misslens.settings.current_policy import current_settings, options_to_go_back, options_to_pin
from misslens.settings.policy_parts import PolicyParts
from misslens.settings.settings import Settings
from tests.evaluation.building import moved
from tests.project.scenes import FIRST_REVIEWER, open_for_review
from tests.reports.scenes import open_report

ROLES = {"label": "label", "score": "score", "id": "id"}
COSTS = {"cost_fp": 3, "cost_fn_column": "amount"}
RULES = {"also_flag": "channel=atm", "never_flag": "amount<20"}
ON_TRUST = {"current": 40, "current_with": ["score=trust", "lower-is-positive", "never-flag=channel=web"]}


def draw_payments(seed, rows=300):
    """Scores have ties. A low trust is suspicious."""
    generator = np.random.default_rng(seed)
    label = generator.random(rows) < 0.3
    return pd.DataFrame(
        {
            "id": [f"{seed}-{row}" for row in range(rows)],
            "label": label.astype(int),
            "score": (generator.random(rows) * 0.7 + 0.3 * label).round(1),
            "trust": generator.integers(20, 100, rows) - 20 * label,
            "channel": generator.choice(["atm", "shop", "web"], rows),
            "amount": generator.integers(1, 200, rows),
            "copies": generator.integers(1, 4, rows),
        }
    )


def flagged_by_rules(frame, threshold=0.6):
    return ((frame.score >= threshold) | (frame.channel == "atm")) & (frame.amount >= 20)


def flagged_on_trust(frame):
    return (frame.trust <= 40) & (frame.channel != "web")


def cost_of(frame, flagged):
    return 3 * (flagged & (frame.label == 0)).sum() + frame.amount[~flagged & (frame.label == 1)].sum()


def changed(frame, before, after, weight=1):
    positive = frame.label == 1
    return {
        "newly_caught": ((positive & after & ~before) * weight).sum(),
        "newly_missed": ((positive & before & ~after) * weight).sum(),
        "new_false_alarms": ((~positive & after & ~before) * weight).sum(),
        "spared_false_alarms": ((~positive & before & ~after) * weight).sum(),
    }


def codes_of(result):
    return {warning.code for warning in result.warnings}


@pytest.fixture
def payments():
    return draw_payments(0)


@pytest.fixture
def path(payments, tmp_path):
    payments.to_csv(tmp_path / "payments.csv", index=False)
    return tmp_path / "payments.csv"


def save_project(path, **options):
    with open_analysis(path, ROLES | options) as analysis:
        return analysis.saved_as(path.with_suffix(".misslens")).project.path


def policy_of(settings, threshold):
    return Policy(main_detector(settings), threshold, PolicyParts.from_settings(settings))


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"also_flag": ["a=1 or b='x=y'", "c>2"], "never_flag": "d<0", "rule_off": "c>2"},
        {"auto_threshold": 0.1 + 0.2, "review_capacity": "2.5/day", "hold": "90s", "cooldown": "4h"},
        {"cost_review": 2},
    ],
)
@pytest.mark.parametrize("change", [{}, {"score": "other"}, {"lower_is_positive": None}, {"strict": True}])
def test_a_pin_outlasts_any_change_and_leads_back(parts, change):
    settings = Settings().changed(score="score", time="time", lower_is_positive=True, **parts)
    pinned = policy_of(settings, 0.4)
    settings = with_options(settings, options_to_pin(settings, 0.4))
    assert bool(settings.current_with) == bool(parts)
    settings = with_options(settings, change | {"never_flag": "e=1", "rule_off": None, "hold": "1h", "cost_review": 5})
    assert policy_of(current_settings(settings), settings.current) == pinned

    settings = with_options(settings, options_to_go_back(settings))
    assert policy_of(settings, settings.threshold) == pinned
    assert "e=1" in settings.never_flag
    assert with_options(settings, {"current": None}).current_with == ()


def test_the_saving_and_the_changed_cases_on_both_splits(payments, path, tmp_path):
    later = draw_payments(1)
    later.to_csv(tmp_path / "later.csv", index=False)
    options = ROLES | COSTS | RULES | ON_TRUST | {"threshold": 0.6, "held_out": tmp_path / "later.csv"}
    result = misslens.evaluate(path, **options)
    json = result.json
    for frame, current in ((payments, json["current"]), (later, json["held_out"]["current"])):
        before = flagged_on_trust(frame)
        after = flagged_by_rules(frame)
        assert current["saving"]["value"] == cost_of(frame, before) - cost_of(frame, after)
        assert current["changed"] == changed(frame, before, after)
    assert json["policy"]["parts"] == {"also_flag": ["channel=atm"], "never_flag": ["amount<20"]}
    assert json["current"]["policy"]["detector"]["score"] == "trust"
    assert "Never flag when amount<20" in result.tables["summary"].set_index("figure").value["decision"]

    with open_report(path, **options) as report:
        summary = " ".join(render_text(report).partition("\nPOLICY\n")[0].split())
    saving = json["held_out"]["current"]["saving"]["value"]
    assert "Also flag when channel=atm. Never flag when amount<20." in summary
    assert f": on the held-out rows it saves {saving:,} against the current policy." in summary


@pytest.mark.parametrize("pin", [ON_TRUST, {}])
def test_the_changed_cases_follow_the_threshold_and_match_their_queues(payments, path, pin):
    with open_analysis(path, ROLES | RULES | pin | {"weight": "copies"}) as analysis:
        shared_flags = SharedFlags(analysis.evaluation().against_current, "rows")
        for threshold in (0, 0.3, 0.65, 1, np.inf, "none"):
            evaluation = moved(analysis.evaluation(), threshold)
            number = np.inf if threshold == "none" else threshold
            before = flagged_on_trust(payments) if pin else payments.score >= number
            expected = changed(payments, before, flagged_by_rules(payments, number), payments.copies)
            assert shared_flags.changed_cases(evaluation.against_current)._asdict() == expected
            for queue, weight in zip(
                ("newly-caught", "newly-missed", "new-fp", "spared-fp"), expected.values(), strict=True
            ):
                cases = list_cases(analysis.loaded, evaluation, Selection(queue))
                assert payments.copies[[case.row for case in cases]].sum() == weight


def test_no_conclusion_is_drawn_from_unstated_costs(path):
    with open_report(path, **ROLES, **RULES, threshold=0.6) as report:
        text = render_text(report)
    assert "than the threshold alone" in text
    assert "Saves" not in text
    assert "Costs the same" not in text
    with open_report(path, **ROLES, threshold=0.6, current=0.5) as report:
        assert "polic" not in render_text(report).lower()


def test_a_cool_down_is_judged_by_its_pages_and_the_incidents_that_it_mutes():
    hours = pd.date_range("2025-01-01", periods=8, freq="h")
    signal = pd.DataFrame({"time": hours, "score": [1, 1, 0, 1, 0, 0, 1, 0], "event": list("aa b  c ")})
    signal["label"] = (signal.event != " ").astype(int)
    options = {"incident": "event", "unit": "incidents", "time": "time", "cooldown": "4h", "threshold": 1}
    with open_report(signal, score="score", label="label", **options) as report:
        assert "Sends 2 fewer pages than the threshold alone, but 1 incident is no longer paged." in render_text(report)


def test_rows_that_the_current_detector_skipped_are_not_flagged_by_it(payments):
    skipping = payments.assign(trust=payments.trust.where(payments.index >= 50))
    result = misslens.evaluate(skipping, **ROLES, **ON_TRUST)
    assert result.json["current"]["counts"]["tp"] == (flagged_on_trust(skipping) & (skipping.label == 1)).sum()
    assert sum(result.json["current"]["counts"].values()) == len(skipping)
    assert "no score for 50 rows" in next(item.text for item in result.warnings if item.code == "current-unscored")


def test_a_held_out_file_without_the_current_score_still_tests_the_proposal(path, tmp_path):
    draw_payments(1).drop(columns="trust").to_csv(tmp_path / "later.csv", index=False)
    result = misslens.evaluate(path, **ROLES, **ON_TRUST, held_out=tmp_path / "later.csv")
    assert "current" not in result.json["held_out"]
    assert "trust" in next(item.text for item in result.warnings if item.code == "current-not-held-out")


@pytest.mark.parametrize("option", ["strict", "lower_is_positive"])
def test_how_the_same_column_is_read_applies_to_both_thresholds_as_released(path, option):
    project = save_project(path, threshold=0.5, current=0.5)
    result = misslens.evaluate(project, **{option: True})
    assert result.json["current"]["counts"] == result.json["counts"]
    assert result.json["current"]["policy"]["detector"] == result.json["policy"]["detector"]


def test_another_score_over_a_project(path):
    project = save_project(path, threshold=0.6, current=0.5)
    stored = misslens.evaluate(project)
    other = {"score": "trust", "lower_is_positive": True}
    result = misslens.evaluate(project, **other)
    assert result.json["current"]["counts"] == stored.json["current"]["counts"]
    assert result.json["threshold"] == 0.6
    assert "threshold-carried-over" in codes_of(result)
    assert "threshold-carried-over" not in codes_of(misslens.evaluate(project, score="SCORE"))

    restated = misslens.evaluate(project, **other, threshold=40, current=40)
    assert restated.json["current"]["counts"] == restated.json["counts"]
    assert "threshold-carried-over" not in codes_of(restated)

    in_window = open_for_window(as_source(project), other, defaults={}, moved_to=None)
    in_window.loaded.inputs.close()
    assert in_window.settings.threshold is None
    assert in_window.evaluation().current.policy.detector.score == "score"


def test_a_current_threshold_given_alone_is_bare(path):
    result = misslens.evaluate(save_project(path, threshold=0.6, **ON_TRUST), current=0.6)
    assert result.json["current"]["counts"] == result.json["counts"]


def test_a_saved_project_locks_the_whole_policy(path):
    project = save_project(path, threshold=0.6, held_out_share=0.3, **RULES)
    assert misslens.evaluate(project).json["held_out"]["thresholds_tried"] == 1
    for change in ({"also_flag": None}, {"rule_off": "amount<20"}, {"auto_threshold": 0.9}):
        assert "held_out" not in misslens.evaluate(project, **change).json


def test_no_policy_is_tried_uncounted_by_making_it_the_current_one(path):
    project = save_project(path, threshold=0.6, held_out_share=0.3, current=0.8)
    assert "current" in misslens.evaluate(project).json["held_out"]
    another = {"current": 0.7, "current_with": "also-flag=channel=atm"}
    unlocked = misslens.evaluate(project, **another)
    assert "current" not in unlocked.json["held_out"]
    assert "current-not-locked" in codes_of(unlocked)

    with open_analysis(project, another) as analysis:
        analysis.saved_as(project)
    for options in ({}, {"current": 0.8}, {"current": 0.6}):
        held_out = misslens.evaluate(project, **options).json["held_out"]
        assert "current" in held_out
        assert (held_out["thresholds_tried"], held_out["unlocks"]) == (2, 0)


def test_only_new_rules_can_have_been_tuned_to_these_rows(payments):
    options = ROLES | {"threshold": 0.95, "also_flag": "channel=atm"}
    assert "tuned-on-same-data" in codes_of(misslens.evaluate(payments, **options))
    in_use = {"current": 0.95, "current_with": "also-flag=channel=atm"}
    assert "tuned-on-same-data" not in codes_of(misslens.evaluate(payments, **options, **in_use))


def test_causes_by_review_and_by_condition_tag_the_misses_of_either_policy(payments, path):
    project = save_project(path, threshold=0.6, **COSTS, **RULES, **ON_TRUST)
    missed_before = ~flagged_on_trust(payments) & (payments.label == 1)
    at_atm = missed_before & (payments.channel == "atm")
    reviewed_row = int(at_atm.idxmax())
    at_atm[reviewed_row] = False
    with open_analysis(project, {}) as analysis:
        analysis.review_index.set_conditions("model", "Cash", [Criterion("fn", "channel=atm")])
        analysis.review_index.review([CaseRef.of_row(reviewed_row)], "model", cause="Stolen")
        cases = list_cases(analysis.loaded, analysis.evaluation(), Selection("current-fn", cause="Cash"))
    assert {case.row for case in cases} == set(payments.index[at_atm])

    by_cause = misslens.evaluate(project).json["current"]["misses_by_cause"]
    assert by_cause["Cash"] == {"misses": at_atm.sum(), "cost": payments.amount[at_atm].sum(), "by_rule": at_atm.sum()}
    assert by_cause["Stolen"]["misses"] == 1
    assert by_cause[""]["misses"] == missed_before.sum() - at_atm.sum() - 1


def test_a_spared_quiet_window_is_shown_by_the_row_that_raised_its_alarm(tmp_path):
    signal = pd.DataFrame(
        {
            "time": pd.date_range("2025-01-01", periods=6, freq="30min"),
            "score": [0.1, 0.9, 0.2, 0.8, 0.9, 0.9],
            "job": ["none", "backup", "backup", "none", "none", "none"],
            "event": ["", "", "", "", "a", "a"],
            "label": [0, 0, 0, 0, 1, 1],
        }
    )
    signal.to_csv(tmp_path / "signal.csv", index=False)
    options = {"label": "label", "score": "score", "time": "time", "incident": "event", "unit": "incidents"}
    options |= {"quiet_window": "1h", "threshold": 0.5, "current": 0.5, "never_flag": "job=backup"}
    with open_for_review(tmp_path / "signal.csv", **options) as analysis:
        analysis.review_index.set_conditions(FIRST_REVIEWER, "backups", [Criterion("fp", "job=backup")])

        def rows_of(selection):
            return [case.row for case in list_cases(analysis.loaded, analysis.evaluation(), selection)]

        assert rows_of(Selection("spared-fp")) == [1]
        assert rows_of(Selection("current-fp", order="file")) == [1, 3]
        assert rows_of(Selection("current-fp", cause="backups")) == [1]
        assert rows_of(Selection("current-fp", cause="")) == [3]
