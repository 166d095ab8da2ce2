"""Review bands and the daily alert budget, in the JSON, the tables, the sentences and the charts."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.core.errors import InputError
from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from misslens.reports.content.document import Figure
from misslens.reports.content.policy.review_charts import capacity_chart, load_chart
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.writers.text_report import render_text
from misslens.settings.settings import Settings

TWO_DAYS = pd.DataFrame(
    {
        "time": ["2025-03-01 09:00"] * 6 + ["2025-03-03 09:00"] * 4,
        "score": [0.95, 0.9, 0.7, 0.6, 0.5, 0.1, 0.7, 0.6, 0.2, 0.1],
        "label": [1, 0, 0, 1, 1, 0, 1, 0, 1, 0],
        "shop": list("ababababab"),
    }
)
ROLES = {"label": "label", "score": "score"}
BANDS = ROLES | {"threshold": 0.5, "auto_threshold": 0.9}
PRICED = BANDS | {"cost_fn": 100, "cost_fp": 10, "cost_review": 2, "review_capacity": "1/day"}
PARTS = ["cost_misses", "cost_false_alarms", "cost_reviews"]


def report_of(**options):
    with open_analysis(TWO_DAYS, options) as analysis:
        report = ReportData.of(analysis, analysis.completed(analysis.evaluation()))
        return report.evaluation, " ".join(render_text(report).split()), build_sections(report, for_print=True)


def test_the_json_and_the_tables():
    result = misslens.evaluate(
        TWO_DAYS, **PRICED, slice="shop", period="day", current=0.6, current_with="review-capacity=2/day"
    )
    assert result.json["bands"] == {
        "automatic": {"positives": 1, "negatives": 1},
        "reviewed": {"positives": 1, "negatives": 1},
        "unreached": {"positives": 2, "negatives": 1},
    }
    assert result.json["current"]["bands"]["unreached"] == {"positives": 1, "negatives": 1}
    assert result.tables["daily_load"].values.tolist() == [["2025-03-01", 3], ["2025-03-03", 2]]
    assert result.tables["capacities"]["cost"].tolist() == [410, 314, 218, 120]
    for name in ("thresholds", "slices", "periods", "capacities"):
        table = result.tables[name]
        assert ",".join(PARTS) in ",".join(table.columns)
        assert table[PARTS].sum(axis=1).tolist() == table["cost"].tolist()
    assert result.tables["slices"]["cost_reviews"].sum() == result.json["cost"]["reviews"] == 4


def test_nothing_is_added_without_bands():
    result = misslens.evaluate(TWO_DAYS, **ROLES, time="time", slice="shop")
    assert not {"bands", "review_load"} & set(result.json)
    assert not set(PARTS) & {column for table in result.tables.values() for column in table.columns}


def test_the_report_gives_the_parts_of_the_cost_and_the_worth_of_more_capacity():
    evaluation, text, sections = report_of(**PRICED)
    assert "cost 314 (95% interval " in text
    assert "): 300 for the misses, 10 for automatic false alarms and 4 for reviews." in text
    assert "an automatic false alarm costs 10. Each review costs 2" in text
    assert "over capacity on 2 of 2 days" in text
    assert "1 more review a day would catch 1 more and save 96, over 2 days. The cost is least at 3 a day." in text
    figures = [block for section in sections for block in section.blocks if isinstance(block, Figure)]
    assert {"Daily load", "Cost by capacity"} <= {chart.title for figure in figures for chart in figure.charts}

    curves = {series.name: series for series in ThresholdCharts(evaluation).cost(evaluation).series}
    assert np.array_equal(curves["misses"].y + curves["false alarms"].y + curves["reviews"].y, curves["total"].y)
    assert curves["automatic"].x.tolist() == [0.9, 0.9]
    chart = capacity_chart(evaluation.review_load, evaluation.settings)
    assert (chart.series[-1].x[0], chart.series[-1].y[0]) == (1, 314)
    assert chart.probe.text(0) == "At 0 a day: 1 caught, cost 410\nThat would catch 1 fewer and cost 96 more"
    assert load_chart(evaluation.review_load).probe.text(0) == "2025-03-01: 3 alerts for review, 2 over capacity"


def test_without_costs_the_curve_is_of_the_caught():
    evaluation, text, _ = report_of(**ROLES, threshold=0.5, review_capacity="2/day")
    assert "1 more review a day would catch no more, for 1 more false alarm, over 2 days." in text
    assert capacity_chart(evaluation.review_load, evaluation.settings).series[0].y.tolist() == [0, 2, 2, 2, 3, 4]


def test_the_price_of_false_alarms_beyond_a_daily_limit_follows_the_review_capacity():
    options = ROLES | {"threshold": 0.1, "cost_fn": 9, "capacity": "1/day", "overload_factor": 5}
    for entry in misslens.evaluate(TWO_DAYS, **options, review_capacity="2/day").json["review_load"]["by_capacity"]:
        afresh = misslens.evaluate(TWO_DAYS, **options, review_capacity=f"{entry['capacity']}/day")
        assert entry["cost"]["total"] == afresh.json["cost"]["total"]


def test_a_typed_what_if_has_a_cost_only_when_every_alert_is_reviewed():
    options = ROLES | {"cost_fn": 100, "cost_review": 2, "counts": "4,3,1,2"}
    cost = misslens.evaluate(TWO_DAYS, **options).json["what_if"]["cost"]
    assert (cost["total"], cost["misses"], cost["false_alarms"], cost["reviews"]) == (114, 100, 0, 14)
    assert misslens.evaluate(TWO_DAYS, **options, auto_threshold=0.9).json["what_if"]["cost"]["total"] is None


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (BANDS, set()),
        (BANDS | {"cost_fn": 5, "cost_fp": 1, "cost_review": 0}, set()),
        (BANDS | {"cost_fn": 5}, {"reviews-free"}),
        (BANDS | {"auto_threshold": 0.3, "cost_fn": 5}, {"nothing-reviewed"}),
        (BANDS | {"auto_threshold": 0.7, "lower_is_positive": True}, {"nothing-reviewed"}),
        (BANDS | {"auto_threshold": 0.3, "also_flag": "shop=b"}, set()),
        (ROLES | {"cost_review": 2, "cost_fp": 10}, {"false-alarm-cost-unused"}),
        (PRICED, {"alerts-unreached"}),
        (PRICED | {"review_capacity": "3/day"}, set()),
    ],
)
def test_warnings(options, expected):
    about_bands = {"reviews-free", "nothing-reviewed", "false-alarm-cost-unused", "alerts-unreached"}
    assert {warning.code for warning in misslens.evaluate(TWO_DAYS, **options).warnings} & about_bands == expected


def test_a_daily_budget_guesses_the_time_and_counts_only_days_with_rows():
    result = misslens.evaluate(TWO_DAYS, **ROLES, max_alerts="2 / Day")
    assert result.json["guessed"] == {"time": "time"}
    assert result.json["rule"] == "the highest recall within 2 alerts a day, on average"
    assert result.json["threshold"] == misslens.evaluate(TWO_DAYS, **ROLES, max_alerts=4).json["threshold"] == 0.7
    with pytest.raises(InputError, match="needs a time column"):
        misslens.evaluate(TWO_DAYS.drop(columns="time"), **ROLES, max_alerts="2/day")


def test_a_plain_budget_is_stored_as_a_number():
    assert Settings().changed(max_alerts="20").stated() == {"max_alerts": 20.0}
    assert Settings().changed(max_alerts="20/day").stated() == {"max_alerts": "20/day"}
    assert Settings().changed(max_alerts="7,20 %").stated() == {"max_alerts": "7.2%"}
    for wrong in ("20/week", "-1/day", "/day", "many"):
        with pytest.raises(InputError, match="40/day"):
            Settings().changed(max_alerts=wrong)


def test_there_is_no_load_when_an_alert_for_review_has_no_time():
    for undated_row, has_load in ((2, False), (5, True)):
        rows = TWO_DAYS.assign(time=TWO_DAYS.time.mask(TWO_DAYS.index == undated_row))
        result = misslens.evaluate(rows, **BANDS, time="time")
        assert result.json["bands"]["reviewed"] == {"positives": 3, "negatives": 2}
        assert ("review_load" in result.json) == has_load


def test_quiet_windows_with_their_own_costs_get_a_curve_of_counts_only():
    options = ROLES | {"incident_runs": True, "unit": "incidents", "quiet_window": "1d", "review_capacity": "1/day"}
    result = misslens.evaluate(TWO_DAYS.assign(fee=range(10)), **options, cost_fp_column="fee")
    curve = result.json["review_load"]["by_capacity"]
    assert curve[1]["counts"] == result.json["incidents"]["counts"]
    assert {entry["cost"]["total"] for entry in curve} == {None}
