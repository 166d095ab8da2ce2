"""The analyst's choice of metrics reaches every table of the report."""

import math
from dataclasses import replace

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.reports.content import comparisons
from misslens.reports.content.detectors.tables import pair_table
from misslens.reports.content.document import Figure, Matrix, Table
from misslens.reports.content.groups import tables as group_tables
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.sections.details import period_blocks
from misslens.reports.writers.pdf.report import render_pdf
from misslens.reports.writers.text_report import render_text
from tests.project.scenes import write_csv
from tests.reports.scenes import (
    BASIC,
    INCIDENTS,
    Pdf,
    build_report_data,
    open_report,
    subsections_by_title,
    without_spaces,
)

TITLES = {name: spec.title for name, spec in metric_specs().items()}
AREAS = ("average_precision", "roc_auc")
COUNT_METRICS = tuple(name for name in TITLES if name not in AREAS)
FIVE_RATES = ["Recall", "Precision", "F1", "Accuracy", "Prevalence"]


@pytest.fixture(scope="module")
def full_report(project):
    with open_analysis(project, {}) as analysis:
        yield build_report_data(analysis)


def choosing(report, *names):
    evaluation = report.evaluation
    chosen_evaluation = replace(evaluation, settings=evaluation.settings.changed(metric=names))
    return replace(report, evaluation=chosen_evaluation)


def metric_titles(table):
    """The metrics that a table names, whether they are its columns or its rows."""
    row_names = [table.row(index)[0].removesuffix(" (sensitivity)") for index in range(table.size)]
    return [name for name in (*table.heading, *row_names) if name in TITLES.values()]


def first_table(report, section_title):
    sections = subsections_by_title(report)
    for block in sections[section_title].blocks:
        if isinstance(block, Matrix):
            return block.metrics
        if isinstance(block, Table):
            return block.table_spec
    return None


def metric_titles_by_table(report):
    evaluation = report.evaluation
    tables = {
        "page one": first_table(report, "Summary"),
        "slices": first_table(report, "Slices"),
        "periods": first_table(report, "Periods"),
        "nearby": first_table(report, "Other thresholds"),
        "raters": outcome_tables.raters_table(evaluation),
        "current": comparisons.with_current(evaluation).table,
        "held-out": outcome_tables.held_out_table(replace(evaluation, locks=None)),
        "what-if": outcome_tables.what_if_table(evaluation),
        "second detector": pair_table(evaluation, evaluation.ranking, evaluation.ranking.best_other),
        "after review": outcome_tables.after_review_table(evaluation),
    }
    return {name: metric_titles(table) for name, table in tables.items()}


def test_without_a_choice_each_table_has_its_own_metrics(full_report):
    with_money = ["Recall", "Money caught", *FIVE_RATES[1:]]
    assert metric_titles_by_table(full_report) == {
        "page one": ["Recall", "Money caught", "Precision", "F1", "Prevalence"],
        "slices": FIVE_RATES,
        "periods": ["Recall", "Precision", "Prevalence"],
        "nearby": ["Recall", "Precision"],
        "raters": ["Recall", "Precision"],
        "current": with_money[:-1],
        "held-out": [*with_money, "Average precision", "ROC area"],
        "what-if": FIVE_RATES,
        "second detector": [*with_money[:-1], "Average precision", "ROC area"],
        "after review": FIVE_RATES,
    }


@pytest.mark.parametrize("name", COUNT_METRICS)
def test_a_chosen_metric_is_the_only_one_in_every_table(full_report, name):
    report = choosing(full_report, name)
    for table_name, titles in metric_titles_by_table(report).items():
        assert titles == [TITLES[name]], table_name
    further_titles = metric_titles(first_table(report, "Further metrics"))
    assert further_titles == [title for title in TITLES.values() if title != TITLES[name]]


def test_the_table_by_incident_follows_the_choice(data):
    with open_report(data, **INCIDENTS, metric=["specificity", "roc_auc"]) as report:
        by_unit = subsections_by_title(report)["Incidents"].blocks[-1].table_spec
    assert metric_titles(by_unit) == ["Specificity", "ROC area"]


def test_a_table_that_cannot_show_the_areas_keeps_its_own_metrics(full_report):
    default_titles = metric_titles_by_table(full_report)
    titles = metric_titles_by_table(choosing(full_report, *AREAS))
    for table_name in ("page one", "current", "held-out", "second detector"):
        assert titles[table_name] == ["Average precision", "ROC area"]
    for table_name in ("slices", "periods", "nearby", "raters", "what-if", "after review"):
        assert titles[table_name] == default_titles[table_name]


def test_further_metrics_of_a_typed_matrix_need_no_scores():
    with open_report(None, counts=(184, 37, 16, 1763), metric=["recall"]) as report:
        titles = metric_titles(first_table(report, "Further metrics"))
    assert titles == [TITLES[name] for name in COUNT_METRICS if name not in ("recall", "value_recall")]


@pytest.mark.parametrize(
    ("names", "order"),
    [
        (("specificity", "recall"), "Strongest evidence of low recall first."),
        (("prevalence", "false_positive_rate"), "Strongest evidence of high false-positive rate first."),
        (("youden_j",), "Strongest evidence of low Youden's J first."),
        (AREAS, "Strongest evidence of low recall first."),
    ],
)
def test_slices_are_ranked_by_recall_unless_it_is_left_out(full_report, names, order):
    assert render_text(choosing(full_report, *names)).count(order) == 1


@pytest.mark.parametrize(
    ("names", "plotted"),
    [
        ((), ["Recall", "Precision", "Prevalence", "Alerts"]),
        (("specificity", "roc_auc", "f1"), ["Specificity", "F1", "Alerts"]),
    ],
)
def test_the_plots_by_period_follow_the_choice(full_report, names, plotted):
    blocks = period_blocks(choosing(full_report, *names).evaluation, with_charts=True)
    charts = [chart for block in blocks if isinstance(block, Figure) for chart in block.charts]
    assert [chart.title.partition(" by ")[0] for chart in charts] == plotted


@pytest.fixture(scope="module")
def extreme_slices(tmp_path_factory):
    """An evaluation whose slices give undefined, zero, negative and unbounded values."""
    cells_by_slice = {
        "good": (90, 10, 10, 90),
        "perfect": (50, 0, 0, 50),
        "inverted": (5, 95, 95, 5),
        "nothing caught": (0, 2, 3, 20),
        "no positives": (0, 1, 0, 9),
    }
    rows = []
    for name, (tp, fp, fn, tn) in cells_by_slice.items():
        rows += [[0.9, 1, name]] * tp + [[0.9, 0, name]] * fp + [[0.1, 1, name]] * fn + [[0.1, 0, name]] * tn
    data = write_csv(tmp_path_factory.mktemp("extreme") / "slices.csv", ["score", "label", "kind"], rows)
    with open_report(data, score="score", label="label", threshold=0.5, slice="kind") as report:
        yield report.evaluation


def gauges_worst_first(evaluation, metric):
    table = group_tables.slices_table(evaluation, evaluation.slices["kind"], by=metric)
    return {row[0]: row[1] for row in table.shown(table.size) if row[1] != ""}


@pytest.mark.parametrize("name", COUNT_METRICS)
def test_every_count_metric_fits_on_the_gauge(extreme_slices, name):
    for gauge in gauges_worst_first(extreme_slices, name).values():
        low, high = gauge.interval
        assert 0 <= low <= gauge.value <= high <= 1
        assert 0 <= gauge.reference <= 1
        assert not math.isclose(low, high)


@pytest.mark.parametrize(
    "name", ["specificity", "false_positive_rate", "alerts_per_finding", "youden_j", "negative_likelihood_ratio"]
)
def test_the_worse_side_comes_first_and_is_marked(extreme_slices, name):
    gauges = gauges_worst_first(extreme_slices, name)
    assert next(iter(gauges)) == "inverted"
    assert gauges["inverted"].colour == "fn"
    assert gauges["good"].colour == "accent"


@pytest.mark.parametrize("name", ["prevalence", "alert_rate"])
def test_a_metric_without_a_worse_side_marks_no_slice(extreme_slices, name):
    colours = {gauge.colour for gauge in gauges_worst_first(extreme_slices, name).values()}
    assert colours == {"accent"}


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"prevalence": 0.005}, "at a prevalence of 0.50%, precision would be 18.4%"),
        ({"cost_rationale": "A miss is a chargeback."}, "A miss is a chargeback."),
    ],
)
def test_a_typed_matrix_reports_its_projection_and_rationale(options, sentence):
    with open_report(None, counts=(184, 37, 16, 1763), **options) as report:
        assert without_spaces(sentence) in without_spaces(render_text(report))
        assert Pdf(render_pdf(report)).page_of(sentence)


def test_a_second_detector_of_the_other_direction_is_said_to_be(data):
    options = BASIC | {"compare": "rival", "compare_threshold": 0.3}
    with open_report(data, **options) as report:
        table = first_table(report, "Detectors")
    assert table.heading == ["", "score", "rival", "Difference", "95% interval"]
    assert table.row(0) == ["Threshold", "≥ 0.5", "≥ 0.3", "", ""]
    with open_report(data, **options, compare_direction="low") as report:
        text = without_spaces(render_text(report))
    assert without_spaces("The threshold of “rival” (≤ 0.3) is set as given.") in text
    assert without_spaces("“score” flags high scores, and “rival” low ones.") in text
    assert without_spaces("Threshold ≥ 0.5 ≤ 0.3") in text
