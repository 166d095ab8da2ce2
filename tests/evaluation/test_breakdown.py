"""Results by slice and by period."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Times
from misslens.evaluation.data.grouping import group_by_period, group_into_bands
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.reports.content.charts.chart import SeriesStyle
from misslens.reports.content.charts.period_charts import period_chart
from misslens.reports.writers.json.groups import group_sections
from tests.evaluation.brute_force import floats, tables
from tests.evaluation.building import DAY, dataset, evaluate, grouping, log, moved, times
from tests.evaluation.replay import random_stream


def cells_by_name(groups):
    return {name: groups.tally.counts(index).cells for index, name in enumerate(groups.breakdown.names)}


def total_cells(groups):
    return tuple(np.sum(list(cells_by_name(groups).values()), axis=0))


def days(*matrices):
    """The results by period of one day of rows for each TP, FP, FN, TN."""
    sizes = np.ravel(matrices)
    label = np.tile([1, 0, 1, 0], len(matrices)).repeat(sizes)
    score = np.tile([1, 1, 0, 0], len(matrices)).repeat(sizes)
    day = np.arange(len(matrices)).repeat(4).repeat(sizes)
    return evaluate(dataset(label, score, seconds=day * DAY), period="day").periods


@given(tables(per_case=True), st.data())
def test_each_slice_matches_brute_force_and_they_add_up(table, data):
    names = data.draw(st.lists(st.sampled_from(["", "a", "b"]), min_size=len(table.label), max_size=len(table.label)))
    evaluation = table.evaluation(columns=[grouping("kind", names)], slice="kind", period="day")
    for threshold in table.thresholds():
        at_threshold = moved(evaluation, threshold)
        for groups in (at_threshold.slices["kind"], at_threshold.periods.groups):
            assert total_cells(groups) == approx(at_threshold.outcome.counts.cells)
            assert groups.costs.total.sum() == approx(at_threshold.outcome.cost.total)
        for name, cells in cells_by_name(at_threshold.slices["kind"]).items():
            weight = [table.weight_of(row) if kind == name else 0 for row, kind in enumerate(names)]
            alone = replace(table, weight=weight)
            assert cells == approx(floats(alone.counts(threshold)))


@pytest.mark.parametrize("seed", range(15))
def test_slices_crosses_and_periods_of_incidents_add_up(seed):
    stream = random_stream(seed)
    columns = [grouping("host", stream.host), grouping("side", np.arange(40) % 2)]
    evaluation = stream.evaluation(columns=columns, slice="host", cross=["host", "side"], period="day", threshold=0.5)
    for groups in (*evaluation.slices.values(), evaluation.periods.groups):
        assert total_cells(groups) == evaluation.outcome.counts.cells


def test_an_incident_without_rows_keeps_its_entity_and_its_severity():
    data = dataset([0, 0], [0.9, 0.9], seconds=[0, 0], entity="ab", log=log([(0, 0), (5, 6)], "ab"))
    severity = replace(grouping("severity", ["low", ""]), values=("", "low", "high"), incident_codes=np.array([1, 2]))
    options = {"slice": "entity", "cross": ["entity", "severity"], "unit": "incidents"}
    slices = evaluate(data, [data.entity, severity], **options).slices
    assert cells_by_name(slices["entity"]) == {"a": (1, 0, 0, 0), "b": (0, 1, 1, 0)}
    assert cells_by_name(slices["entity × severity"])["b × high"] == (0, 0, 1, 0)


def test_slices_come_worst_first_with_intervals_and_undefined_last():
    data = dataset([1, 1, 1, 1, 0], [0.9, 0.9, 0.9, 0.1, 0.1])
    groups = evaluate(data, [grouping("kind", "aabbc")], slice="kind").slices["kind"]
    assert [groups.breakdown.names[index] for index in groups.worst_first()] == ["b", "a", "c"]
    low, high = groups.interval("recall")
    assert (low[1], high[1]) == approx(proportion_confint(1, 2, method="wilson"))
    assert np.isnan([groups.values("recall")[2], low[2], high[2]]).all()
    assert groups.is_small().all()


def slices_of(caught_and_missed, weights=None, **options):
    """An evaluation of positives only, sliced by kind."""
    sizes = np.ravel(list(caught_and_missed.values()))
    kinds = np.repeat(list(caught_and_missed), 2).repeat(sizes)
    score = np.tile([0.9, 0.1], len(caught_and_missed)).repeat(sizes)
    weight = None if weights is None else [weights.get(kind, 1.5) for kind in kinds]
    data = dataset(np.ones(len(kinds)), score, weight=weight)
    return evaluate(data, [grouping("kind", kinds)], slice="kind", **options)


@pytest.mark.parametrize("weights", [None, {"one": 40.5}])
def test_slices_rank_by_evidence_and_not_by_value(weights):
    cells = {"one": (0, 1), "few": (1, 2), "many": (100, 100), "good": (900, 100), "lucky": (4, 0)}
    evaluation = slices_of(cells, weights)
    groups = evaluation.slices["kind"]
    expected = ["many", "few", "good", "lucky", "one"]
    assert [groups.breakdown.names[index] for index in groups.worst_first()] == expected
    written = group_sections(evaluation)["slices"]["kind"]
    assert sorted(written, key=lambda name: written[name]["rank"]) == expected


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=2, max_size=6))
def test_slices_that_are_surely_worse_come_before_all_others(cells):
    evaluation = slices_of({f"kind {number}": pair for number, pair in enumerate(cells)})
    overall = evaluation.outcome.metrics.recall.value
    upper_ends = [proportion_confint(caught, caught + missed, method="wilson")[1] for caught, missed in cells]
    is_worse = [upper_ends[index] < overall for index in evaluation.slices["kind"].worst_first()]
    assert is_worse == sorted(is_worse, reverse=True)


@pytest.mark.parametrize("run_length", [3, 200])
def test_a_line_over_periods_breaks_where_there_is_no_data(run_length):
    day = np.r_[0:run_length, 500, 600:602]
    evaluation = evaluate(dataset(np.ones(len(day)), np.full(len(day), 0.9), seconds=day * DAY), period="day")
    series = period_chart(evaluation, evaluation.periods, "recall").series
    lines = [line for line in series if line.style is SeriesStyle.THIN]
    for line in lines:
        is_drawn = ~np.isnan(line.y[:-1] + line.y[1:])
        assert list(np.diff(line.x)[is_drawn]) == [1] * run_length
    [dots] = [marks for marks in series if marks.style is SeriesStyle.DOT]
    assert lines
    assert 501 in dots.x


def test_each_metric_of_a_slice_is_that_of_its_own_matrix():
    label = [1, 1, 1, 0, 0, 0, 0, 1, 0, 0]
    score = [0.9, 0.1, 0.1, 0.9, 0.1, 0.1, 0.1, 0.9, 0.9, 0.1]
    evaluation = evaluate(dataset(label, score), [grouping("kind", "aaaaaaabbb")], slice="kind")
    groups = evaluation.slices["kind"]
    assert groups.values("specificity") == approx([3 / 4, 1 / 2])
    assert groups.values("accuracy") == approx([4 / 7, 2 / 3])
    assert list(groups.worst_first("false_positive_rate")) == [1, 0]
    for name, spec in evaluation.metric_specs.items():
        if not spec.needs_scores:
            expected = [groups.metrics(index)[name].value for index in range(2)]
            assert groups.values(name) == approx(expected), name


@given(st.lists(st.floats() | st.integers(0, 30).map(float), min_size=1, max_size=60))
def test_a_band_holds_the_numbers_that_its_filter_keeps(numbers):
    bands = group_into_bands("x", np.array(numbers))
    assert len(set(bands.values)) == len(bands.values)
    for number, code in zip(numbers, bands.codes, strict=True):
        assert (code == 0) == np.isnan(number)
        if code == 0:
            continue
        for condition in bands.conditions(int(code)):
            edge = float(condition.lstrip("x<>="))
            if ">=" in condition:
                assert number >= edge
            else:
                assert number < edge


@given(st.lists(st.datetimes(datetime(1965, 1, 1), datetime(1975, 1, 1)), min_size=1, max_size=4))
def test_periods_are_named_as_the_calendar_names_them(moments):
    wall = np.array(moments, "datetime64[us]").astype(np.int64)
    for period, pattern in (("day", "%Y-%m-%d"), ("week", "%G-W%V"), ("month", "%Y-%m")):
        periods, spans = group_by_period(period, wall, None)
        for moment, code in zip(moments, periods.codes, strict=True):
            assert periods.values[code] == moment.strftime(pattern)
            start, end = spans[code - 1]
            assert start <= moment.date() < end


@pytest.mark.parametrize("period", ["day", "week", "month"])
def test_the_last_day_of_the_calendar_has_a_period(period):
    periods, spans = group_by_period(period, np.array(["9999-12-31"], "datetime64[us]").astype(np.int64), None)
    assert periods.values[1].startswith("9999")
    assert date.max - spans[0][0] < timedelta(31)


def test_rows_without_a_time_and_periods_without_labels_are_shown():
    wall = np.append(times([0, 0, DAY]).wall, NO_TIME)
    periods = evaluate(dataset([1, -1, -1, 0], [0.9] * 4, times=Times(wall, wall, None)), period="day").periods
    assert periods.groups.breakdown.names == ("", "1970-01-01")
    assert list(periods.calendar.unlabelled) == [0, 0.5]
    assert periods.calendar.without_labels == ("1970-01-02",)


def test_unusual_periods_are_those_of_exact_tests_with_holm_s_correction():
    periods = days(*[(40, 20, 10, 400)] * 9, (15, 8, 35, 412))
    p_values = []
    for rate in periods.unusual:
        hits, trials = metric_specs()[rate].count_formula.fraction(periods.groups.tally.all_counts)
        overall = hits.sum() / trials.sum()
        lower_tail = binom.cdf(hits, trials, overall)
        upper_tail = binom.sf(hits - 1, trials, overall)
        p_values.extend(2 * np.minimum(lower_tail, upper_tail))
    expected = multipletests(np.minimum(p_values, 1), method="holm")[0]
    assert list(np.concatenate(list(periods.unusual.values()))) == list(expected)
    assert list(np.flatnonzero(expected)) == [29]


def test_a_change_in_precision_is_laid_on_prevalence_or_on_the_detector():
    periods = days((80, 10, 20, 90), (8, 10, 2, 90), (8, 30, 2, 70), (30, 5, 30, 95))
    by_prevalence, by_detector = periods.precision_change
    assert by_detector[1] == approx(0)
    assert by_prevalence[2] == approx(0)
    assert (by_prevalence + by_detector)[1:] == approx(np.diff(periods.groups.values("precision")))
    assert np.isnan([by_prevalence[0], by_detector[0]]).all()
