"""The score over the raw signal, and lines that break across gaps in time."""

import numpy as np
import pandas as pd
import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining.signals import is_series, read_signal, signal_columns
from misslens.evaluation.data.case_ref import CaseRef
from misslens.reports.content.charts.chart import SeriesStyle
from misslens.reports.content.charts.signal_chart import SignalChart, entity_of
from misslens.reports.content.charts.timeline_chart import TimelineChart

ROLES = {"label": "label", "score": "score", "time": "time", "entity": "host", "threshold": 0.5}
MONTH = 30 * 86_400


def series_frame(seconds):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"time": pd.to_datetime(seconds, unit="s"), "host": "a", "label": 0})
    frame["memory"] = generator.normal(5, 1, len(frame))
    frame["value"] = generator.uniform(10, 20, len(frame))
    frame["score"] = generator.uniform(0, 0.2, len(frame))
    frame["score_v2"] = frame.score**2
    frame.loc[50:59, "label"] = 1
    return frame


def joined_pairs(series):
    """The start and the end, in time, of each segment that is drawn."""
    is_drawn = np.isfinite(series.y[1:]) & np.isfinite(series.y[:-1])
    return series.x[:-1][is_drawn], series.x[1:][is_drawn]


def test_a_steady_beat_or_incidents_make_a_series_and_payments_do_not():
    steady = np.arange(300) * 60
    at_random = np.cumsum(np.random.default_rng(0).exponential(60, 300)).round()
    for seconds, options, expected in [
        (steady, {}, True),
        (at_random, {}, False),
        (steady // 3600 * 3600, {}, False),
        (at_random, {"incident_runs": True}, True),
    ]:
        with open_analysis(series_frame(seconds), ROLES | options) as analysis:
            assert is_series(analysis.loaded) == expected


@pytest.mark.parametrize("rows_each_side", [100, 5000])
def test_lines_keep_a_spike_and_a_lone_reading_and_bridge_no_gap(rows_each_side):
    steps = np.arange(rows_each_side) * 60
    frame = series_frame(np.concatenate([steps, [MONTH], 2 * MONTH + steps]))
    frame.loc[77, ["value", "score"]] = 1000, 0.9
    with open_analysis(frame, ROLES | {"incident_runs": True}) as analysis:
        evaluation = analysis.evaluation()
        signal_chart = SignalChart(evaluation, 1, read_signal(analysis.loaded, "value"), blind=False)
        chart = signal_chart.chart(evaluation, CaseRef.of_row(77), signal_chart.span)
        timeline = TimelineChart(evaluation).chart(evaluation.validation.detection)

    lines = [series for series in (*chart.series, *timeline.series) if series.style is SeriesStyle.THIN]
    assert len(lines) == 3
    for line in lines:
        starts, ends = joined_pairs(line)
        assert (ends - starts).max() < 86_400
        assert (ends[starts == MONTH] > MONTH).any()
        assert np.isnan(line.y).sum() == 3
    read_outs = [chart.probe.text(index) for index in range(len(chart.probe.x))]
    assert any(text.endswith("value 1000") for text in read_outs)
    assert any(text.endswith("score 0.9") for text in read_outs)


@pytest.mark.parametrize("is_lower", [False, True])
def test_a_case_is_drawn_in_its_own_entity_and_blind_without_its_score(is_lower):
    frame = series_frame(np.repeat(np.arange(1000), 2) * 60)
    frame["host"] = ["a", "b"] * 1000
    frame.loc[frame.host == "a", "value"] += 500
    frame.loc[1001, "score"] = 0.9
    if is_lower:
        frame["score"] = 1 - frame.score
    case = CaseRef.of_row(1001)
    with open_analysis(frame, ROLES | {"lower_is_positive": is_lower, "incident_runs": True}) as analysis:
        evaluation = analysis.evaluation()
        assert signal_columns(analysis.loaded) == ["value", "memory"]
        signal = read_signal(analysis.loaded, "value")
        charts = [SignalChart(evaluation, entity_of(evaluation.split, case), signal, blind=blind) for blind in (0, 1)]
        assert SignalChart(evaluation, entity=0, signal=signal, blind=False).is_empty
        chart, blind_chart = (each.chart(evaluation, case, each.around(case)) for each in charts)

    named = {series.name: series for series in chart.series}
    score_line, signal_line = (series for series in chart.series if series.style is SeriesStyle.THIN)
    assert chart.title == "b"
    assert set(named["this case"].x) == set(named["alerts"].x) == {500 * 60}
    assert np.nanmax(signal_line.y) < np.nanmin(score_line.y)
    assert (named["alerts"].y[0] < chart.threshold_at[1]) == is_lower
    # The signal's ticks turn its heights back into the file's numbers.
    heights, numbers = zip(*((height, float(text)) for height, text in chart.y.ticks if height < 0.5), strict=True)
    drawn = np.polyval(np.polyfit(heights, numbers, 1), signal_line.y[:-2])
    written = frame[frame.host == "b"].value.to_numpy()[(signal_line.x[:-2] // 60).astype(int)]
    assert drawn == pytest.approx(written)

    assert blind_chart.threshold_at is None
    assert [series.style for series in blind_chart.series] == [SeriesStyle.DOTTED, SeriesStyle.THIN]
    assert "score" not in blind_chart.y.label + blind_chart.probe.text(0)
