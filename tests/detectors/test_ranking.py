"""Several detectors, matched and ranked, against brute force."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.cli.main import main
from misslens.review.queues import list_cases
from misslens.review.selection import Selection
from tests.detectors.scenes import (
    COMPARED,
    COSTS,
    NAMES,
    ROLES,
    at_every_threshold,
    figures,
    flags,
    reported,
    scored_cases,
)


def with_gaps(cases):
    """Each detector skips other rows."""
    return cases.assign(**{name: cases[name].mask(cases.index % 13 == place) for place, name in enumerate(NAMES)})


def check_equal_alerts(got, main_figures, possible):
    assert got.alerts == max(one.alerts for one in possible if one.alerts <= main_figures.alerts)
    return True, got.alerts == main_figures.alerts


def check_equal_recall(got, main_figures, possible):
    wanted = min(main_figures.tp, max(one.tp for one in possible))
    assert got.fp == min(one.fp for one in possible if one.tp >= wanted)
    assert got.tp >= wanted
    return got.tp >= main_figures.tp, got.tp == main_figures.tp


def check_equal_cost(got, main_figures, possible):
    within = [one for one in possible if one.cost <= main_figures.cost]
    if within:
        assert got == min(within, key=lambda one: (-one.tp, one.fp))
    else:
        assert got.cost == min(one.cost for one in possible)
    return bool(within), bool(within)


CHECKS = {"alerts": check_equal_alerts, "recall": check_equal_recall, "cost": check_equal_cost}


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.grid) for seed in range(2, 7))])
@pytest.mark.parametrize("compare_at", CHECKS)
def test_each_detector_is_matched_on_the_common_cases(seed, compare_at):
    cases = with_gaps(scored_cases(seed))
    weighted = seed % 2 == 1
    options = {"weight": "copies", "unscored": "unflagged"} if weighted else {}
    threshold = 0.1 + seed / 10
    result = misslens.evaluate(
        cases, **ROLES, **COMPARED, **COSTS, **options, threshold=threshold, compare_at=compare_at
    )
    detectors = result.json["detectors"]
    common = cases if weighted else cases.dropna()
    main_figures = figures(common, flags(common, "first", threshold), weighted)
    assert reported(detectors["first"]) == main_figures
    for name in NAMES[1:]:
        detector = detectors[name]
        got = reported(detector)
        assert got == figures(common, flags(common, name, detector["threshold"]), weighted)
        is_matched, is_exact = CHECKS[compare_at](got, main_figures, at_every_threshold(common, name, weighted))
        assert (detector["matched"], "caveat" not in detector) == (is_matched, is_exact)
        assert detector["difference"]["cost"] == got.cost - main_figures.cost

    def shortcoming(name):
        own = reported(detectors[name])
        return not detectors[name].get("matched", True), own.fn if compare_at == "cost" else own.cost

    ranked = list(result.tables["detectors"].detector)
    assert list(map(shortcoming, ranked)) == sorted(map(shortcoming, NAMES))
    assert result.json["comparison"]["counts"] == detectors["coarse"]["counts"]


def test_each_has_its_own_direction_and_equals_share_a_rank():
    cases = scored_cases().assign(twin=lambda cases: cases["first"])
    options = COMPARED | {"compare": ["twin", "second", "coarse"], "compare_at": "alerts"}
    detectors = misslens.evaluate(cases, **ROLES, **options, threshold=0.5).json["detectors"]
    area = roc_auc_score(cases.label, -cases.coarse)
    assert detectors["coarse"]["metrics"]["roc_auc"]["value"] == pytest.approx(area)
    assert [detectors[name]["rank"] for name in ("second", "first", "twin", "coarse")] == [1, 2, 2, 4]


def test_a_detector_that_cannot_meet_the_rule_ranks_last_and_says_so():
    cases = scored_cases().assign(flat=0.5)
    detectors = misslens.evaluate(cases, **ROLES, compare=["flat", "second"], min_precision=0.7).json["detectors"]
    assert (detectors["flat"]["rank"], detectors["flat"]["matched"]) == (3, False)
    assert "meets the rule" in detectors["flat"]["caveat"]


@pytest.mark.parametrize(("compare_at", "threshold"), [("alerts", -9), ("cost", -9), ("recall", 2)])
def test_a_given_threshold_cannot_win_by_ignoring_the_match(compare_at, threshold):
    options = {"compare": "second", "compare_at": compare_at, "compare_threshold": threshold}
    second = misslens.evaluate(scored_cases(), **ROLES, **options, threshold=0.5).json["detectors"]["second"]
    assert (second["threshold"], second["rank"], second["matched"]) == (threshold, 2, False)


def test_a_detector_that_is_upside_down_is_pointed_out():
    def warned(**options):
        warnings = misslens.evaluate(scored_cases(), **ROLES, **options).warnings
        return [warning.text for warning in warnings if warning.code == "compared-worse-than-chance"]

    (text,) = warned(compare=["second", "coarse"])
    assert text.startswith("“coarse”") and "its low scores" in text
    assert not warned(**COMPARED)


def test_a_useless_detector_is_not_called_upside_down():
    cases = pd.DataFrame({"label": [1, 0] * 20, "first": [2, 1] * 20, "noise": range(40)})
    result = misslens.evaluate(cases, label="label", score="first", compare="noise")
    assert result.json["detectors"]["noise"]["metrics"]["roc_auc"]["value"] == 0.475
    assert "compared-worse-than-chance" not in [warning.code for warning in result.warnings]


def test_slices_add_up_under_rules_and_review_bands():
    cases = scored_cases(3)
    policy = {"also_flag": "amount>36", "auto_threshold": 1.4, "cost_review": 2, "weight": "copies"}
    result = misslens.evaluate(cases, **ROLES, **COMPARED, **COSTS, **policy, threshold=0.5, slice="kind")
    slices = result.tables["detector_slices"]
    for name, detector in result.json["detectors"].items():
        own = slices[slices.detector == name].set_index("value")
        assert own.cost.sum() == pytest.approx(detector["cost"]["total"])
        for kind, members in cases.groupby("kind"):
            flagged = flags(members, name, detector["threshold"]) | (members.amount > 36)
            assert tuple(own.loc[kind, ["tp", "fp", "fn", "tn"]]) == figures(members, flagged, weighted=True)[:4]
    assert list(slices[slices.detector == "first"].cost) == [
        result.json["slices"]["kind"][kind]["cost"]["total"] for kind in "abc"
    ]


@pytest.fixture
def project(tmp_path):
    """Its two causes overlap, and its detectors skip different rows."""
    with_gaps(scored_cases(4)).to_csv(tmp_path / "cases.csv", index=False)
    path = tmp_path / "cases.misslens"
    options = ROLES | COMPARED | COSTS | {"threshold": 0.6, "slice": "kind"}
    with open_analysis(tmp_path / "cases.csv", options) as analysis:
        analysis.saved_as(path)
    main(["reviews", "cause", str(path), "large", "--misses", "amount>15", "--false-alarms", "amount>15"])
    main(["reviews", "cause", str(path), "kind a", "--misses", "kind=a"])
    return path


def test_every_count_opens_its_cases_and_causes_tag_each_detectors_errors(project):
    common = with_gaps(scored_cases(4)).dropna()
    positive = common.label == 1
    with open_analysis(project, {}) as analysis:
        evaluation = analysis.completed(analysis.evaluation())
        differences = evaluation.differences
        flagged = {row.name: flags(common, row.name, row.point.threshold) for row in evaluation.ranking.rows}
        kinds = differences.by_slice["kind"]

        def listed(kind, name, **narrowing):
            cases = list_cases(analysis.loaded, evaluation, Selection(kind, detector=name, **narrowing))
            return sorted(case.row for case in cases)

        for name, own in flagged.items():
            missed = positive & ~own
            members = {
                "tp": positive & own,
                "fn": missed,
                "fp": ~positive & own,
                "tn": ~positive & ~own,
                "only-first": missed & flagged["first"],
                "only-second": positive & own & ~flagged["first"],
                "caught-alone": positive & own & (sum(flagged.values()) == 1),
            }
            for kind, which in members.items():
                assert listed(kind, name) == list(common.index[which]), (kind, name)
            assert differences.caught_alone[name] == members["caught-alone"].sum()
            in_b = (kinds.grouping, kinds.codes[kinds.names.index("b")])
            assert listed("fn", name, group=in_b) == list(common.index[missed & (common.kind == "b")])

            having = {"large": common.amount > 15, "kind a": common.kind == "a"}
            cause_count = sum(having.values())
            having[""] = cause_count == 0
            causes = differences.misses_by_cause
            for index, cause in enumerate(causes.names):
                errors = missed & having[cause]
                assert listed("fn", name, cause=cause) == list(common.index[errors])
                assert causes.misses[name][index] == errors.sum()
                shares = common.amount / np.maximum(cause_count, 1)
                assert causes.costs[name][index] == pytest.approx(shares[errors].sum())
            assert set(causes.names) == set(having)
            assert differences.false_alarms_by_cause.false_alarms[name][0] == (members["fp"] & having["large"]).sum()
        assert listed("fn", "gone") == []
