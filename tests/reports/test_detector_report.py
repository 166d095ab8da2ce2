"""Several detectors in words, tables and charts."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_curve, roc_auc_score

from misslens.reports.content.charts.detector_charts import DetectorCurves
from misslens.reports.content.detectors.section import detector_blocks
from misslens.reports.content.detectors.significance import brief_tests
from misslens.reports.content.detectors.verdict import detector_verdict
from misslens.reports.content.document import Figure, Table, Text
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.content.summary.trust import trust_blocks
from misslens.reports.content.words.detector_names import short_name
from misslens.reports.writers.pdf.report import render_pdf
from tests.reports.scenes import Pdf, open_report

CASES = pd.DataFrame(
    {
        "label": [1, 1, 1, 1, 0, 0, 0, 0],
        "amount": [100, 10, 10, 10, 1, 1, 1, 1],
        "region": list("nnssnnss"),
        "score": [0.9, 0.7, 0.4, 0.2, 0.8, 0.35, 0.1, 0.05],
        "better": [0.9, 0.8, 0.7, 0.1, 0.6, 0.3, 0.2, 0.05],
        "petty": [0.1, 0.8, 0.7, 0.9, 0.4, 0.3, 0.2, 0.05],
        "worse": [0.9, 0.3, 0.2, 0.1, 0.8, 0.7, 0.6, 0.05],
        "coarse": [1, 1, 0, 0, 0, 0, 0, 0],
    }
)
ROLES = {"label": "label", "score": "score", "threshold": 0.5}
COSTS = {"cost_fn": 10, "cost_fp": 5}


def verdict_of(**options):
    with open_report(CASES, **ROLES, **options) as report:
        return detector_verdict(report.evaluation.ranking, report.evaluation.settings)


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"compare": "better"}, "At equal alerts, “better” catches 1 more than “score”, with 1 fewer false alarm."),
        ({"compare": "better", **COSTS}, "At equal alerts, “better” costs 15 (60.0%) less than “score”."),
        (
            {"compare": "better", "compare_at": "recall"},
            "At equal recall, “better” raises 1 fewer false alarm than “score”, and catches as many.",
        ),
        (
            {"compare": "better", "compare_at": "cost", **COSTS},
            "For no more cost, “better” catches 2 more than “score”, and costs 10 (40.0%) less.",
        ),
        (
            {"compare": "coarse", "compare_at": "alerts"},
            "With no more alerts, “coarse” catches as many as “score”, with 1 fewer false alarm.",
        ),
        (
            {"compare": ["worse", "better"], "compare_at": "alerts", **COSTS},
            "“better” ranks first of 3 at equal alerts: it costs 15 (60.0%) less than “score”.",
        ),
        (
            {"compare": ["worse", "petty"], "compare_threshold": 0.85, **COSTS},
            "“score” ranks first of 3: the next, “worse”, costs 5 (20.0%) more.",
        ),
        (
            {"compare": ["better", "petty"]},
            "“better” ranks joint first of 3 at equal alerts: "
            "it catches 1 more than “score”, with 1 fewer false alarm.",
        ),
    ],
)
def test_the_verdict_gives_the_winner_the_terms_and_the_size(options, sentence):
    verdict = verdict_of(**options)
    assert verdict.sentence == sentence
    assert verdict.headline.startswith("Too few cases to tell")


def test_a_gap_beyond_chance_is_stated_plainly_and_each_test_says_which_way_it_points():
    # "bold" is ahead at the threshold, and puts the positives that it misses below every negative.
    cases = pd.concat([CASES.assign(bold=[0.9, 0.8, 0, 0.7, 0.6, 0.3, 0.2, 0.1])] * 200)
    cases["score"] = cases.score.replace({0.2: 0.45})
    with open_report(cases, **ROLES, compare="bold") as report:
        ranking = report.evaluation.ranking
        verdict = detector_verdict(ranking, report.evaluation.settings)
    assert roc_auc_score(cases.label, cases.bold) < roc_auc_score(cases.label, cases.score)
    assert verdict.headline == "“bold” is better than “score”."
    assert verdict.sentence == "At equal alerts, “bold” catches 200 more than “score”, with 200 fewer false alarms."
    tests = brief_tests(ranking.best_other)
    assert tests.startswith("Beyond chance: more caught (p < 0.001), fewer false alarms (p < 0.001), lower ROC area")


@pytest.mark.parametrize(("score", "compare"), [("score", "tidy"), ("tidy", "score")])
def test_too_few_at_the_threshold_does_not_hide_a_better_order(score, compare):
    cases = pd.concat([CASES] * 40)
    # Both flag the same cases, but for one. Only "tidy" puts the misses above the other unflagged cases.
    cases["tidy"] = cases.score.where((cases.score >= 0.5) | (cases.label == 0), 0.49)
    cases.iloc[0, cases.columns.get_loc("tidy")] = 0.495
    assert roc_auc_score(cases.label, cases.tidy) > roc_auc_score(cases.label, cases.score)
    with open_report(cases, label="label", score=score, compare=compare, compare_threshold=0.5) as report:
        verdict = detector_verdict(report.evaluation.ranking, report.evaluation.settings)
    assert verdict.headline.startswith("Too few cases to tell")
    assert verdict.at_other_thresholds == "Across all thresholds, “tidy” has the higher ROC area, beyond chance."


def test_too_few_catches_to_tell_do_not_hide_a_gap_in_false_alarms():
    # Of the positives 47 and 35 are flagged by one alone, and of the negatives 0 and 12.
    rows = [(1, 0.1, 0.9)] * 47 + [(1, 0.9, 0.1)] * 35 + [(0, 0.9, 0.1)] * 12 + [(0, 0.1, 0.1)] * 100
    cases = pd.DataFrame(rows, columns=["label", "score", "new"])
    with open_report(cases, label="label", score="score", threshold=0.5, compare="new") as report:
        verdict = detector_verdict(report.evaluation.ranking, report.evaluation.settings)
    assert verdict.headline.startswith("Too few cases to tell “new” from “score” in recall")
    assert verdict.detail == "The gap in false alarms is beyond chance."


def test_a_detector_that_is_cheaper_at_its_own_threshold_is_not_hidden():
    verdict = verdict_of(compare="better", compare_threshold=0.85, cost_fn=10, cost_fp=20)
    assert verdict.sentence.startswith("“better” costs 10 (25.0%) less than “score”")
    assert verdict.at_other_thresholds.endswith("“better” stays first: it costs 10, and “score” 30.")
    verdict = verdict_of(compare="better", compare_threshold=0.15, cost_fn=10, cost_fp=20)
    assert verdict.sentence.startswith("“better” costs 30 (75.0%) more than “score”")
    assert verdict.at_other_thresholds == (
        "With each at its cheapest threshold, “better” comes first: it costs 10, and “score” 30."
    )


def test_a_detector_that_cannot_match_is_not_said_to_be_on_equal_terms():
    verdict = verdict_of(compare="petty", compare_at="cost", cost_fn_column="amount", cost_fp=50)
    assert verdict.sentence.startswith("“petty” cannot match the cost of “score”: it catches 1 more, and costs 30 (")


def test_the_verdict_explains_a_cost_that_goes_against_the_counts():
    verdict = verdict_of(compare="petty", compare_threshold=0.5, cost_fn_column="amount", cost_fp=5)
    assert verdict.sentence == "“petty” costs 75 (300.0%) more than “score”."
    assert verdict.detail == "It catches 1 more, with 1 fewer false alarm, but its errors are the costlier ones."


def test_two_detectors_get_the_verdict_then_the_tables_then_the_tests():
    cases = CASES.assign(better=CASES.better.mask(CASES.index == 3))
    with open_report(cases, **ROLES, compare="better", slice="region") as report:
        blocks = detector_blocks(report.evaluation, with_charts=False)
    assert "the same 7 cases" in blocks[0].text
    figures, by_region = (block.table_spec for block in blocks if isinstance(block, Table))
    assert {title: cells for title, *cells in figures.shown(20)}["Missed"][:3] == ["1", "0", "−1"]
    assert by_region.shown(2) == [["s", "1", "0", "−1", "0"], ["n", "0", "0", "0", "−1"]]
    assert isinstance(blocks[-1], Text)
    assert "within chance (p = " in blocks[-1].text


def test_areas_that_a_rule_changes_are_not_passed_off_as_the_scores():
    for rules in ([], ["region=s"]):
        with open_report(CASES, **ROLES, compare="better", also_flag=rules) as report:
            lead = detector_blocks(report.evaluation, with_charts=False)[0]
        assert ("the whole policy's" in lead.text) == bool(rules)


def test_warnings_of_one_kind_share_a_headline():
    cases = CASES.assign(better=CASES.better.mask(CASES.index == 3), worse=CASES.worse.mask(CASES.index == 5))
    with open_report(cases, **ROLES, compare=["better", "worse"]) as report:
        blocks = trust_blocks(report, for_print=True)
    (skipped,) = (block.text for block in blocks if block.headline == "A compared detector skips rows")
    assert "“better”" in skipped
    assert "“worse”" in skipped


def test_the_saving_is_on_page_one_and_every_detector_has_its_row():
    with open_report(CASES, **ROLES, **COSTS, compare=["worse", "better"], compare_at="alerts") as report:
        pdf = Pdf(render_pdf(report))
        ranked = next(
            block for block in detector_blocks(report.evaluation, with_charts=False) if isinstance(block, Table)
        )
    assert pdf.page_of("it costs 15 (60.0%) less than “score”") == 1
    rows = [(row[1], *row[3:5]) for row in ranked.table_spec.shown(3)]
    assert rows == [("better", "10", "−15"), ("score", "25", "main"), ("worse", "40", "+15")]


def test_the_report_overlays_each_kind_of_curve_once():
    with open_report(CASES, **ROLES, compare="better") as report:
        blocks = [block for section in build_sections(report, for_print=True) for block in section.blocks]
    charts = [chart for block in blocks if isinstance(block, Figure) for chart in block.charts]
    overlays = [chart.title for chart in charts if any(series.name == "better" for series in chart.series)]
    assert overlays == ["Precision and recall", "ROC curves"]


def test_many_curves_keep_four_lines_apart_and_name_the_rest_under_the_pointer():
    generator = np.random.default_rng(0)
    label = generator.random(120) < 0.3
    scores = {f"m{number}": generator.random(120) + label * number / 9 for number in range(9)}
    frame = pd.DataFrame({"label": label.astype(int), **scores})
    with open_report(frame, label="label", score="m4", compare=[name for name in scores if name != "m4"]) as report:
        ranking = report.evaluation.ranking
        chart = DetectorCurves(report.evaluation, ranking).precision_recall(ranking, focus=ranking.named("m0"))
    backdrop, *lines = (series for series in chart.series if series.name)
    assert backdrop.name == "5 others"
    assert len({line.style for line in lines}) == 4
    assert {"m4", "m0"} < {line.name for line in lines}

    named = set()
    for place in np.flatnonzero(np.isfinite(chart.probe.y))[::25]:
        name = chart.probe.text(place).partition(":")[0]
        precision, recall, _ = precision_recall_curve(label, scores[name])
        assert (np.isclose(recall, chart.probe.x[place]) & np.isclose(precision, chart.probe.y[place])).any()
        named.add(name)
    assert named == set(scores)


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["gradient_boosting_retrained_v1", "gradient_boosting_retrained_v10"], ["…retrained_v1", "…retrained_v10"]),
        (["anomaly_score", "anomaly_score in random_cut_forest.csv"], ["anomaly_score", "…random_cut_forest.…"]),
        (["random_cut_forest_nyc_taxi.csv", "htm_nyc_taxi.csv"], ["random_cut_forest_n…", "htm_nyc_taxi.csv"]),
        (["x" * 20 + "a" + "x" * 9, "x" * 20 + "b" + "x" * 9], ["x" * 20 + "a" + "x" * 9, "x" * 20 + "b" + "x" * 9]),
    ],
)
def test_long_names_keep_what_tells_them_apart(names, shown):
    cases = CASES.rename(columns=dict(zip(("better", "worse"), names, strict=True)))
    with open_report(cases, **ROLES, compare=names) as report:
        ranking = report.evaluation.ranking
    assert [short_name(ranking, row, 20) for row in ranking.in_order[1:]] == shown
