"""Under any policy the tables, queues, plots and reports agree, and each case names the part that decided it."""

import json
import re
from collections import Counter

import numpy as np
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from misslens.reports.content.policy.deciders import decider_name, decision_text
from misslens.reports.writers.csv.cases import review_sheet
from misslens.reports.writers.csv.tables import csv_tables
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.pdf.report import render_pdf
from misslens.reports.writers.text_report import render_text
from misslens.review.case_rows import case_outcomes
from misslens.review.queues import list_cases
from misslens.review.selection import Selection
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.reports.policy import policy_scenes
from tests.reports.policy.policy_scenes import BANDS, COSTS, EVERY_PART, POLICIES, ROLES, RULES, non_numbers, replay
from tests.reports.scenes import Pdf, build_report_data, open_report, subsections_by_title

FRAME = policy_scenes.payments()
ALWAYS_RUN = ("every part", "incidents", "rules")
SCENES = [name if name in ALWAYS_RUN else pytest.param(name, marks=pytest.mark.grid) for name in POLICIES]


@pytest.fixture(scope="module")
def payments(tmp_path_factory):
    return policy_scenes.write_payments(tmp_path_factory.mktemp("policies"))


@pytest.fixture(scope="module", params=SCENES)
def scene(request, payments):
    options = ROLES | POLICIES[request.param]
    with open_report(payments, with_cases=True, **options) as report:
        yield report, options


def listed(report, *selection, **more):
    return list_cases(report.analysis.loaded, report.evaluation, Selection(*selection, **more))


def weight_of(cases, options):
    return FRAME["n"][cases.codes].sum() if "weight" in options else len(cases)


def test_each_case_shows_its_own_score_and_the_part_that_decided_it(scene):
    report, options = scene
    expected = replay(FRAME, options)
    scores = FRAME[options["score"]]
    for cell in CELLS:
        cases = listed(report, cell, order="score")
        assert weight_of(cases, options) == getattr(report.evaluation.outcome.counts, cell)
        outcomes = case_outcomes(report.evaluation, cases)
        shown_scores = [outcome.score for outcome in outcomes if outcome.score is not None]
        assert shown_scores == sorted(shown_scores)
        for case, outcome in zip(cases, outcomes, strict=True):
            assert outcome.cell == cell
            assert outcome.decision.is_flagged == (cell in ("tp", "fp"))
            if case.is_incident:
                check_incident(report.analysis.loaded.spans.name(case.incident_number), outcome, expected)
                continue
            assert (outcome.score if outcome.score is not None else np.nan) == pytest.approx(
                scores[case.row], nan_ok=True
            )
            text = decision_text(outcome.decision)
            if "quiet_window" in options:
                # A window is automatic if any of its rows is.
                assert text.split(", ")[-1] == expected[case.row][1].split(", ")[-1]
            else:
                assert text == expected[case.row][1]


def check_incident(name, outcome, expected):
    """A missed incident goes to the furthest part that any of its rows came to within the deadline."""
    in_time = FRAME.index[FRAME["incident"] == name][:3]
    assert outcome.score == FRAME["score"][in_time].max()
    flagged = [expected[row][1] for row in in_time if expected[row][0]]
    if flagged:
        assert outcome.decision.is_automatic == any(text.startswith("automatic") for text in flagged)
        assert decider_name(outcome.decision.decider) in [text.split(", ")[-1] for text in flagged]
        return
    order = ["threshold", *(f"never flag: {rule}" for rule in RULES["never_flag"]), "hold", "review capacity"]
    assert decision_text(outcome.decision) == max((expected[row][1] for row in in_time), key=order.index)


def test_the_misses_of_each_part_add_up_and_open_their_cases(scene):
    report, options = scene
    outcome = report.evaluation.outcome
    parts = report.evaluation.misses_by_part
    assert sum(part.misses for part in parts) == outcome.counts.fn
    assert sum(part.cost for part in parts) == pytest.approx(outcome.cost.misses)
    for part in parts:
        cases = listed(report, "fn", decided_by=part.decider)
        assert weight_of(cases, options) == part.misses
        assert sum(case.cost for case in case_outcomes(report.evaluation, cases)) == pytest.approx(part.cost)


def test_the_cases_costs_add_up_and_the_costliest_come_first(scene):
    report, options = scene
    costs = {cell: [case.cost for case in case_outcomes(report.evaluation, listed(report, cell))] for cell in CELLS}
    assert costs["fp"] == sorted(costs["fp"], reverse=True)
    caught = listed(report, "tp")
    is_reviewed = [case.decision.is_automatic is False for case in case_outcomes(report.evaluation, caught)]
    reviews_of_caught = options.get("cost_review", 0) * weight_of(caught.select(np.array(is_reviewed, bool)), options)
    total = sum(costs["fp"]) + sum(costs["fn"]) + reviews_of_caught
    assert total == pytest.approx(report.evaluation.outcome.cost.total)


def test_the_plots_agree_with_the_matrix(scene):
    report, options = scene
    evaluation = report.evaluation
    counts = evaluation.outcome.counts
    charts = ThresholdCharts(evaluation)
    drawn = [
        draw(evaluation)
        for draw in (charts.precision_recall, charts.roc, charts.cost, charts.distributions, charts.decision_curve)
    ]
    for chart in drawn:
        assert np.isfinite([*chart.x.span, *chart.y.span]).all()
        assert not any(np.isinf(series.x).any() or np.isinf(series.y).any() for series in chart.series)
        read_outs = " ".join(map(chart.probe.text, range(len(chart.probe.x))))
        assert set(non_numbers(read_outs)) <= ({"inf"} if options["score"] == "wild" else set())

    _, roc, cost, histogram, _ = drawn
    rules_only = evaluation.sweep.counts(evaluation.sweep.cutoff(FLAG_NOTHING))
    (curve,) = [series for series in roc.series if series.colour == "accent" and len(series.x) > 1]
    assert (curve.x[-1], curve.y[-1]) == (rules_only.fp / counts.negatives, rules_only.tp / counts.positives)
    (total,) = [series for series in cost.series if series.name == "total"]
    assert total.y.min() == pytest.approx(evaluation.threshold_analysis.cheapest.total)
    assert evaluation.sweep.threshold(histogram.cutoff_at(charts.scores.strictest)) is FLAG_NOTHING

    for cell, series in zip(("fn", "tp", "tn", "fp"), histogram.series[:4], strict=True):
        assert (series.y != 0).any() == (getattr(counts, cell) > 0)
    own = evaluation.sweep.bare
    for bars, ranked in zip((charts._histogram.positives, charts._histogram.negatives), own.classes, strict=True):
        assert (bars.following + bars.always_flagged + bars.never_flagged).sum() == ranked.weight_from(0)


def test_the_exports_agree_and_show_no_effective_score(scene):
    report, options = scene
    counts = report.evaluation.outcome.counts
    sections = as_json(report.analysis, report.evaluation)
    tables = {name: [list(row) for row in build()] for name, build in csv_tables(report).items()}
    heading, *rows = tables["thresholds"]
    (in_force,) = [row for row in rows if "in force" in (row[heading.index("note")] or "")]
    assert tuple(in_force[1:5]) == counts.cells
    assert in_force[heading.index("cost")] == pytest.approx(report.evaluation.outcome.cost.total)
    assert rows[0][0] == "none"

    (decision,) = [row[1] for row in tables["summary"] if row[0] == "decision"]
    assert all(rule in decision for rule in (*options.get("also_flag", ()), *options.get("never_flag", ())))
    assert tables["cases"][0][-1] == "decided_by"
    if "weight" not in options and "misses_by_part" in sections:
        named = Counter(row[-1].partition(": ")[2] for row in tables["cases"] if row[1] == "missed")
        for _part, condition, misses, _cost in tables["misses_by_part"][1:]:
            assert not condition or named[condition] == misses
    del tables["cases"]
    # A threshold can stay the cheapest up to an infinite ratio of costs.
    tables["summary"] = [row for row in tables["summary"] if not row[0].endswith("ratio_range")]
    sections_text = re.sub(r'"ratio_range": \[.*?\]', "", json.dumps(sections))
    everything = " ".join([render_text(report), sections_text, str(tables)])
    assert set(non_numbers(everything)) <= ({"inf"} if options["score"] == "wild" else set())


@pytest.mark.grid
@pytest.mark.parametrize("name", ["every part", "none can be flagged", "only the rules", "incidents"])
def test_the_pdf_says_what_let_the_misses_through(payments, name):
    with open_report(payments, with_cases=True, **ROLES | POLICIES[name]) as report:
        pdf = Pdf(render_pdf(report))
    assert pdf.page_of("Let through by")
    assert not non_numbers(pdf.text)


def test_a_policy_neither_causes_nor_hides_a_fault_of_the_detector():
    def codes(**options):
        return {warning.code for warning in misslens.evaluate(FRAME, **ROLES | options).warnings}

    assert not codes(also_flag=["incident~i"]) & {"circular-labels"}
    assert not codes(never_flag=["score>0.4"]) & {"worse-than-chance", "unscored-positives"}
    assert "worse-than-chance" in codes(score="distance", also_flag=["score>0.4"])


def test_the_areas_of_the_score_alone_are_those_without_the_policy():
    bare = misslens.evaluate(FRAME, **ROLES).json
    under_rules = misslens.evaluate(FRAME, **ROLES | RULES).json
    assert "score_alone" not in bare
    for name in ("average_precision", "roc_auc"):
        assert under_rules["score_alone"][name] == bare["metrics"][name] != under_rules["metrics"][name]


@pytest.fixture
def reviewed(payments, tmp_path):
    """A project under every part, with each kind of correction in each cell and among the unlabelled."""
    with open_analysis(payments, ROLES | EVERY_PART | COSTS | {"threshold": 0.2}) as unsaved:
        analysis = unsaved.saved_as(tmp_path / "payments.misslens")
        report = build_report_data(analysis)
        for cell in CELLS:
            cases = list(listed(report, cell, order="file"))
            analysis.review_index.review(cases[0::4], "Ann", verdict="label-wrong")
            analysis.review_index.review(cases[1::4], "Ann", verdict="out-of-scope")
        analysis.review_index.review(list(listed(report, "unlabelled"))[::2], "Ann", verdict="negative")
        analysis.review_index.set_conditions("Ann", "Online", [Criterion("fp", "channel=web")])
        analysis.review_index.write([analysis.review_index.audit_event("Ann", 0.2, 5, 1, 0)])
        yield analysis


def test_the_cost_after_review_is_that_of_the_corrected_labels(reviewed):
    project = reviewed.project.path
    for options in ({}, {"hold": "2h", "auto_threshold": 0.5}):
        after_review = misslens.evaluate(project, **options).json["review"]
        corrected = misslens.evaluate(project, corrected_labels=True, **options).json
        assert after_review["counts"] == corrected["counts"]
        for part in ("total", "misses", "false_alarms", "reviews"):
            assert after_review["cost"].get(part) == corrected["cost"].get(part)


def test_the_causes_share_out_the_cost_of_false_alarms_and_their_reviews(payments, tmp_path):
    with open_analysis(payments, ROLES | COSTS | BANDS | {"auto_threshold": 0.6}) as unsaved:
        analysis = unsaved.saved_as(tmp_path / "payments.misslens")
        analysis.review_index.set_conditions("Ann", "Online", [Criterion("fp", "channel=web")])
        false_alarms = listed(build_report_data(analysis), "fp")
        analysis.review_index.review(list(false_alarms)[::3], "Ann", verdict="confirmed")
        (share,) = analysis.evaluation().by_cause("fp").shares
    online = FRAME[(FRAME["label"] == 0) & (FRAME["channel"] == "web")]
    assert share.errors == (online["score"] >= 0.5).sum()
    assert share.cost == 7 * (online["score"] >= 0.6).sum() + 2 * online["score"].between(0.5, 0.6, "left").sum()


def test_an_audit_lapses_only_when_other_cases_could_be_flagged(reviewed):
    def has_lapsed(**options):
        return misslens.evaluate(reviewed.project.path, **options).json["review"]["audit_lapsed"]

    assert not has_lapsed(cooldown="4h", cost_review=5)
    assert has_lapsed(review_capacity="4/day")


def test_a_blind_sheet_does_not_say_what_decided_a_case(reviewed):
    report = build_report_data(reviewed)
    cases = listed(report, "fn")
    heading, *rows = review_sheet(report, cases, blind=False)
    assert "hold" in {row[heading.index("decided_by")] for row in rows}
    blind = str(list(review_sheet(report, cases, blind=True)))
    assert "decided_by" not in blind
    assert "hold" not in blind


def test_each_rater_is_judged_under_the_policy():
    frame = FRAME.assign(other=FRAME["label"].where(FRAME.index % 7 > 0, 1))
    options = ROLES | EVERY_PART
    roles = {name: value for name, value in options.items() if name != "label"}
    by_labels = misslens.evaluate(frame, **roles, rater=["label", "other"]).json["agreement"]["by_labels"]
    flagged = frame["other"][[is_flagged for is_flagged, _ in replay(frame, options)]]
    counts = by_labels["other"]["counts"]
    assert (counts["tp"], counts["fp"]) == ((flagged == 1).sum(), (flagged == 0).sum())


def test_an_audit_draws_from_all_that_the_policy_leaves_unflagged(reviewed):
    decisions = replay(FRAME, ROLES | EVERY_PART | {"threshold": 0.2})
    population = {row for row in FRAME.index[FRAME["label"].isna()] if not decisions[row][0]}
    sample = reviewed.review_index.sample
    assert any(FRAME["score"][row] >= 0.2 for row in population)
    assert sample.populations == (len(population),)
    assert {case.row for case, _band in sample.cases} <= population


@pytest.mark.parametrize(("count", "decimals"), [(270, 0), pytest.param(550, 20, marks=pytest.mark.grid)])
def test_page_one_keeps_every_part_of_a_long_policy_and_the_next_pages_have_it_whole(payments, count, decimals):
    terms = [f"amount>{amount:.{decimals}f}" for amount in range(1450 - count, 1450)]
    rules = [" or ".join(terms[::2]), " or ".join(terms[1::2]), *(f"amount>{amount}" for amount in range(800, 806))]
    with open_report(payments, **ROLES | EVERY_PART | {"also_flag": rules}) as report:
        pdf = Pdf(render_pdf(report))
    for words in ("more rules.)", "Review at most", "How far to trust it"):
        assert pdf.page_of(words) == 1
    assert pdf.text_of(1).startswith("The proposal")
    assert any("amount>1449" in pdf.text_of(place) for place in range(1, 5))
    assert pdf.page_of("The CSV report has it, as policy.sql.")


def test_the_sections_on_a_policy_follow_one_another_and_print_has_the_sql(payments):
    with open_report(payments, **ROLES | EVERY_PART | {"cooldown": "4h"}) as report:
        sections = subsections_by_title(report, for_print=True)
    titles = ["Summary", "Policy", "Pages and alert rules", "Review bands and capacity"]
    assert list(sections)[:4] == titles
    assert sections["Policy"].blocks[-1].text == report.evaluation.policy_sql
