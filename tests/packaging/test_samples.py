"""The samples that ship with the program show what they are meant to show."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining.weak_slices import find_weak_slices
from misslens.evaluation.metrics.paired import Finding
from misslens.evaluation.search.differences import NDCG
from misslens.reports.writers.json.report import as_json
from misslens.resources import resource
from misslens.settings.settings import FILE_LISTS, FILES

FOLDER = resource("samples")
INDEX = json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))
SAMPLES = {sample["file"]: sample for sample in INDEX}
SAMPLE_SCRIPT = Path(__file__).parents[2] / "packaging" / "make_samples.py"


def open_sample(name, **changes):
    options = {}
    for setting, value in SAMPLES[name]["options"].items():
        options[setting] = FOLDER / value if setting in FILES else value
        if setting in FILE_LISTS:
            options[setting] = [FOLDER / name for name in value]
    return open_analysis(FOLDER / name, options | changes)


def sample_json(name, **changes):
    with open_sample(name, **changes) as analysis:
        return as_json(analysis, analysis.evaluation())


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_opens_with_its_options_and_fills_every_cell(name):
    with open_sample(name) as analysis:
        assert all(analysis.evaluation().outcome.counts.cells)
        assert not analysis.loaded.opened.guessed
    assert SAMPLES[name]["title"]
    assert "synthetic" in SAMPLES[name]["about"]


@pytest.mark.parametrize(("threshold", "cells"), [(0.5, [8, 92, 2, 9898]), (0.9, [6, 4, 4, 9986])])
def test_rare_events_give_the_two_known_matrices(threshold, cells):
    counts = sample_json("rare-events.csv", threshold=threshold)["counts"]
    assert list(counts.values()) == cells


def test_the_semantic_run_is_better_but_worse_on_every_error_code():
    with open_sample("keyword.run") as analysis:
        (run,) = analysis.evaluation().compared_search_runs
        gains = pd.Series(run.difference.of(NDCG).by_query, run.difference.pairing.names)
        assert run.decision.finding is Finding.BETTER
    texts = pd.read_csv(FOLDER / "help-queries.tsv", sep="\t", names=["query", "text"], index_col="query").text
    assert set(gains.nsmallest(10).index) == set(texts.index[texts.str.contains("error")])


def test_card_payments_have_pending_labels_and_drift():
    report = sample_json("card-payments.csv")
    precision = {month: period["metrics"]["precision"] for month, period in report["periods"].items()}
    assert report["rows"]["read"] == 6000
    assert report["rows"]["unlabelled"] > 300
    assert len(precision) == 6
    assert precision["2025-05"]["high"] < precision["2025-01"]["value"]


def test_the_next_card_payments_keep_the_blind_spot_and_add_takeovers():
    first, second = (pd.read_csv(FOLDER / name) for name in ("card-payments.csv", "card-payments-2.csv"))
    assert list(first) == list(second)
    assert first.time.max() < second.time.min()
    assert set(first.id).isdisjoint(second.id)
    missed_before, missed_now = (run.query("label == 'fraud' and score < 65") for run in (first, second))
    growth = missed_now.channel.value_counts() - missed_before.channel.value_counts()
    assert growth["wallet"] > 40
    assert growth.drop("wallet").abs().max() < 10
    assert missed_now.memo.str.contains("new phone").sum() > 40


def test_the_planted_weak_slice_is_found():
    with open_sample("card-payments.csv") as analysis:
        search = find_weak_slices(analysis.loaded, analysis.evaluation())
    assert "atm" in repr(search)


def test_the_messages_hide_three_kinds_of_miss_and_a_few_wrong_labels():
    messages = pd.read_csv(FOLDER / "scam-messages.csv")
    scams = messages[messages.label == "scam"]
    blind_spots = [scams.text.str.contains(words) for words in ("gift card", "new number", "[a-z][013@][a-z]")]
    for in_blind_spot in blind_spots:
        assert in_blind_spot.sum() >= 20
        assert (scams.score[in_blind_spot] < 0.5).mean() > 0.7
    assert (scams.score[~np.any(blind_spots, axis=0)] < 0.5).mean() < 0.1
    assert messages.text[messages.label == "genuine"].str.contains(".example", regex=False).sum() == 4


def test_the_search_finds_the_worded_blind_spots_of_the_messages():
    with open_sample("scam-messages.csv") as analysis:
        search = find_weak_slices(analysis.loaded, analysis.evaluation())
    leading = " | ".join(finding.condition for finding in search.findings[:3])
    assert "text has gift" in leading
    assert "text has new" in leading


def test_the_best_blood_marker_misses_those_who_come_early():
    with open_sample("blood-markers.csv", choose="youden") as analysis:
        search = find_weak_slices(analysis.loaded, analysis.evaluation())
    assert search.findings[0].condition == '"Hours since onset"<3'


def test_telemetry_has_incidents_caught_in_time_late_and_never():
    incidents = sample_json("telemetry.csv")["incidents"]
    assert incidents["total"] == 12
    assert incidents["detected"] == 9
    assert incidents["in_time"] == 6


def test_the_incident_without_rows_is_missed_at_any_threshold():
    incidents = sample_json("telemetry.csv", threshold=0)["incidents"]
    assert incidents["detected"] == 11


def test_the_script_writes_the_shipped_files(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SAMPLE_SCRIPT.parent)
    write_samples = runpy.run_path(str(SAMPLE_SCRIPT))["write_samples"]
    write_samples(tmp_path)
    written_files = list(tmp_path.iterdir())
    for written in written_files:
        shipped = FOLDER / written.name
        assert written.read_text(encoding="utf-8") == shipped.read_text(encoding="utf-8"), written.name
    total_bytes = sum(written.stat().st_size for written in written_files)
    assert 0 < total_bytes < 2_000_000
