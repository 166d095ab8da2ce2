"""The report's charts of the missed incidents, and its bursts of false alarms."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest

from misslens.reports.content.comparisons import with_held_out
from misslens.reports.content.detectors.tables import pair_table
from misslens.reports.content.document import Figure, Table, Text
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.examples.errors import error_blocks
from misslens.reports.content.incidents import false_alarms as incident_false_alarms
from misslens.reports.content.incidents.false_alarms import early_alarm_blocks, false_alarm_blocks
from misslens.reports.content.incidents.section import held_out_incident_blocks, incident_blocks
from misslens.reports.content.summary.page import summary_blocks
from misslens.review.identity import row_keys
from misslens.review.identity.keys import CaseKeys
from tests.project.scenes import write_csv
from tests.reports.scenes import open_report

START = datetime(2025, 3, 1)
STEP = timedelta(minutes=10)
ONSET = 200
ROLES = {"score": "score", "label": "label", "time": "time", "entity": "host", "incident": "incident"}
OPTIONS = ROLES | {"threshold": 0.5, "deadline": "30m", "unit": "incidents"}
FIRST_ALERTS = {"h0": 1, "h1": None, "h2": 7, "h3": 0, "h4": 2}
"""The steps from the onset of each host's incident to its first alert."""


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    generator = random.Random(5)
    rows = []
    for host, first_alert in FIRST_ALERTS.items():
        for step in range(500):
            is_inside = ONSET <= step < ONSET + 12
            is_alert = step - ONSET == first_alert if is_inside else step < 40 and generator.random() < 0.15
            is_alert |= host == "h3" and step == ONSET - 1
            score = 0.9 if is_alert else round(generator.random() / 3, 3)
            incident = f"outage-{host}" if is_inside else ""
            rows.append([host, START + step * STEP, score, int(is_inside), incident, generator.random() * 99])
    generator.shuffle(rows)
    path = tmp_path_factory.mktemp("series") / "hosts.csv"
    return write_csv(path, ["host", "time", "score", "label", "incident", "value"], rows), rows


def cards_in(blocks):
    return [card for block in blocks if isinstance(block, Examples) for card in block.cards]


@pytest.mark.parametrize("with_cases", [False, True])
def test_each_missed_incident_has_a_chart_of_its_own_time(series, with_cases, monkeypatch):
    # Keys would take a digest of every row.
    monkeypatch.delattr(CaseKeys, "for_listing")
    with open_report(series[0], with_cases=with_cases, **OPTIONS, cooldown="1h") as report:
        blocks = incident_blocks(report, with_charts=True)
    cards = sorted(cards_in(blocks), key=lambda card: card.title)
    assert [(card.title, card.standing) for card in cards] == [
        ("outage-h1 · h1 · 2025-03-02 09:20:00", "Missed: the score never reached the threshold."),
        ("outage-h2 · h2 · 2025-03-02 09:20:00", "Late: first alert after 1 h 10 min, against a deadline of 30 min."),
        ("outage-h3 · h3 · 2025-03-02 09:20:00", "Caught, but the cool-down muted every alert."),
    ]
    onset = (START + ONSET * STEP).replace(tzinfo=UTC).timestamp()
    for card in cards:
        (deadline,) = [each for each in card.chart.series if each.name == "deadline"]
        assert deadline.x[0] == onset + 30 * 60
        assert card.chart.x.span == (onset - 150 * 600, onset + 161 * 600)
        assert ("value" in card.chart.y.label) == with_cases
    titles = [chart.title for block in blocks if isinstance(block, Figure) for chart in block.charts]
    assert not any("Timeline" in title for title in titles)
    (lanes,) = blocks[1].charts
    host_at = dict(lanes.y.ticks)
    marks = {each.name: sorted(zip(map(host_at.get, each.y), each.x, strict=True)) for each in lanes.series[1:]}
    assert marks["paged in time"] == [("h0", onset), ("h4", onset)]
    assert marks["no page in time"] == [("h1", onset), ("h2", onset), ("h3", onset)]
    assert ("h3", onset - 600) in marks["false pages"]


@pytest.mark.parametrize("by_host", [False, True])
def test_false_alarms_are_listed_as_bursts(series, by_host, monkeypatch):
    if by_host:
        monkeypatch.setattr(incident_false_alarms, "_MOST_BURSTS", 2)
    path, rows = series
    bursts = []
    for host, time, score, label, *_ in sorted(rows):
        if score < 0.5 or label:
            continue
        if not bursts or bursts[-1][0] != host or time - bursts[-1][1][-1] > timedelta(hours=1):
            bursts.append((host, []))
        bursts[-1][1].append(time)
    with open_report(path, **OPTIONS) as report:
        blocks = false_alarm_blocks(report)
        total = report.evaluation.outcome.counts.fp
    (table,) = [block.table_spec for block in blocks if isinstance(block, Table)]
    if by_host:
        listed = {host: (int(count), re.findall(r"\d\d:\d\d", begins)) for host, count, begins in table.shown(9)}
        for host in FIRST_ALERTS:
            own = [times for name, times in bursts if name == host]
            assert listed[host] == (sum(map(len, own)), [f"{times[0]:%H:%M}" for times in own])
    else:
        listed = [(host, start, size) for host, start, _, size, _ in table.shown(table.size)]
        assert sorted(listed) == [(host, str(times[0]), str(len(times))) for host, times in bursts]
    assert blocks[1].text.startswith(f"{total} false alarms in {len(bursts)} bursts.")


@pytest.mark.parametrize("options", [{"cooldown": "1h"}, {"quiet_window": "2h"}])
def test_the_bursts_add_up_to_the_false_pages_or_windows(series, options):
    with open_report(series[0], **OPTIONS, **options) as report:
        texts = [block.text for block in false_alarm_blocks(report) if isinstance(block, Text)]
        evaluation = report.evaluation
    counted = f"{evaluation.outcome.counts.fp} false alarms"
    assert texts[1].startswith(f"{evaluation.pages.false} false pages" if "cooldown" in options else counted)


def test_a_host_that_is_filtered_out_has_no_timeline(series):
    with open_report(series[0], **OPTIONS, where="host=h1") as report:
        charts = [block.charts[0] for block in incident_blocks(report, with_charts=True) if isinstance(block, Figure)]
    assert [chart.title for chart in charts] == ["Timeline of h1", "Delay against false alarms"]


def test_false_alarms_of_a_warm_up_are_named(series):
    path, rows = series
    false_times = [time for _, time, score, label, *_ in rows if score >= 0.5 and not label]
    early = sum(time < START + timedelta(hours=6) for time in false_times)
    with open_report(path, **OPTIONS) as report:
        (facts,) = early_alarm_blocks(report)
    sentence = f"{early} of the {len(false_times)} false alarms come in the first 6 hours of a series."
    assert facts.pairs == {"Warm-up": sentence}
    with open_report(path, **OPTIONS | {"threshold": 0.2}) as report:
        assert early_alarm_blocks(report) == []


def test_detectors_under_a_cool_down_are_compared_in_pages(series):
    path, rows = series
    with open_report(path, **OPTIONS, cooldown="1h", compare=["value"], compare_threshold=["value=90"]) as report:
        evaluation = report.evaluation
        table = pair_table(evaluation, evaluation.ranking, evaluation.ranking.best_other)
    pages = []
    for column, threshold in ((2, 0.5), (5, 90)):
        paged = []
        for host, time, *_ in sorted(row for row in rows if row[column] >= threshold):
            if not paged or paged[-1][0] != host or time - paged[-1][1] >= timedelta(hours=1):
                paged.append((host, time))
        pages.append(str(len(paged)))
    assert [row[1:3] for row in table.shown(table.size) if row[0] == "Pages"] == [pages]


def test_the_held_out_incidents_without_a_page_are_listed_or_drawn(series):
    with open_report(series[0], **OPTIONS, cooldown="1h", held_out_from="2025-03-02") as report:
        _, table = held_out_incident_blocks(report, with_charts=False)
        cards = cards_in(held_out_incident_blocks(report, with_charts=True))
    assert sorted(card.standing for card in cards if card.chart) == [
        "Caught, but the cool-down muted every alert.",
        "Late: first alert after 1 h 10 min, against a deadline of 30 min.",
        "Missed: the score never reached the threshold.",
    ]
    assert sorted(table.table_spec.shown(9)) == [
        ["outage-h1 · h1 · 2025-03-02 09:20:00", "never", "never"],
        ["outage-h2 · h2 · 2025-03-02 09:20:00", "1 h 10 min", "1 h 10 min"],
        ["outage-h3 · h3 · 2025-03-02 09:20:00", "0 s", "never"],
    ]


def test_a_held_out_file_is_named_and_its_figures_are_those_of_the_whole_policy(series, tmp_path):
    rows = [[host, time + timedelta(days=30), *others] for host, time, *others in series[1] if host == "h0"]
    april = write_csv(tmp_path / "april.csv", ["host", "time", "score", "label", "incident", "value"], rows)
    with open_report(series[0], **OPTIONS, never_flag="host=h0", held_out=str(april)) as report:
        (card,) = cards_in(held_out_incident_blocks(report, with_charts=True))
        texts = [block.text for block in summary_blocks(report) if isinstance(block, Text)]
        assert "the whole policy's" in with_held_out(report.evaluation).tests[-1]
    assert any("The held-out data is april.csv." in text for text in texts)
    assert "another part of the policy stopped" in card.standing
    start, end = card.chart.x.span
    assert start < (START + timedelta(days=30) + ONSET * STEP).replace(tzinfo=UTC).timestamp() < end


def test_listed_cases_have_their_keys_without_a_digest_of_every_row(series, tmp_path, monkeypatch):
    alerts = [row for row in series[1] if row[2] >= 0.5]
    twins = [[host, time.isoformat(), "0.90", *others] for host, time, _, *others in alerts[::3]]
    path = write_csv(tmp_path / "twins.csv", ["host", "time", "score", "label", "incident", "value"], alerts + twins)
    with open_report(path, **OPTIONS | {"incident": None, "incident_runs": True}) as report:
        cases = report.errors_and_reviewed
        with monkeypatch.context() as patch:
            patch.delattr(row_keys, "content_digests")
            listed = [case.key for case in report.cases(cases)]
        assert listed == CaseKeys(report.loaded).for_listing(list(cases))
    assert any(key.text.endswith("-2") for key in listed)


def test_one_stretch_of_a_series_gives_one_example(series):
    with open_report(series[0], with_cases=True, **OPTIONS | {"unit": "rows"}) as report:
        cards = cards_in(error_blocks(report, "fn"))
    assert len({card.title.split(" · ")[0] for card in cards}) == len(cards) == 4
    assert all("value" in card.chart.y.label for card in cards)
