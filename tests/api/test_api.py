import dataclasses
import hashlib
import json
import pickle

import pandas as pd
import pytest

import misslens
from misslens.cli.main import main
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.reading.sources import as_source
from misslens.reports.content import report_data
from misslens.reports.writers.json.report import as_json
from tests.reports.conftest import data, project, user_folder
from tests.reports.scenes import BASIC, read_csv

__all__ = ["data", "project", "user_folder"]

ONE_ROW = pd.DataFrame({"score": [0.1], "label": [1]})


def test_a_frame_a_path_and_the_command_agree(data, capsys):
    frame = pd.read_csv(data)
    untouched = frame.copy()
    options = BASIC | {"slice": "channel", "from_": "2025-01-05", "time": "time", "cost_fn": 2.5}
    by_frame = misslens.evaluate(frame, **options)
    by_path = misslens.evaluate(str(data), **options)
    arguments = "--id id --score score --label label --threshold 0.5 --slice channel --from 2025-01-05 --time time"
    main(["evaluate", str(data), *arguments.split(), "--cost-fn", "2.5", "--json"])

    assert by_frame.json == by_path.json
    assert by_path.json == json.loads(capsys.readouterr().out)
    assert frame.equals(untouched)


def test_the_result_is_what_pandas_counts(data):
    frame = pd.read_csv(data).dropna(subset="label")
    flagged = frame.score >= 0.5
    positive = frame.label == 1
    tp = (flagged & positive).sum()
    fp = (flagged & ~positive).sum()
    fn = (~flagged & positive).sum()

    result = misslens.evaluate(frame, **BASIC, cost_fn=10)
    assert result.counts.tp == tp
    assert result.counts.fp == fp
    assert result.counts.fn == fn
    assert result.threshold == 0.5
    assert result.cost == fp + 10 * fn
    assert result.metrics.recall.value == tp / (tp + fn)


def test_a_typed_matrix():
    result = misslens.evaluate(counts=(0, 0, 10, 9990))
    assert result.threshold is None
    assert f"fn={result.counts.fn}" in repr(result)
    assert result.metrics.precision.value is None
    assert result.metrics.precision.reason == "no alerts"
    assert "silent-as-accurate" in [warning.code for warning in result.warnings]


def test_flagging_nothing_has_no_threshold():
    result = misslens.evaluate(ONE_ROW, threshold="none")
    assert result.threshold is None
    assert result.counts.fn == 1


def test_metrics_are_a_frozen_dataclass():
    metrics = misslens.evaluate(counts=(8, 92, 2, 9898)).metrics
    assert list(dataclasses.asdict(metrics)) == list(metric_specs())
    assert dataclasses.asdict(metrics)["recall"]["value"] == 0.8
    assert repr(metrics).startswith("Metrics(recall=Metric(value=0.8, ")
    assert metrics == misslens.evaluate(counts=(8, 92, 2, 9898)).metrics
    assert metrics != misslens.evaluate(counts=(9, 92, 1, 9898)).metrics
    assert pickle.loads(pickle.dumps(metrics)) == metrics
    assert type(metrics.recall.fraction) is tuple
    assert repr(metrics.recall.fraction) == "(8, 10)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        metrics.recall = metrics.precision


def test_tables_are_the_csv_files(project, tmp_path):
    main(["report", str(project), "--csv", str(tmp_path), "--with-cases"])
    tables = misslens.evaluate(project, with_cases=True).tables
    assert {*tables, "report_files"} == {path.stem for path in tmp_path.iterdir()}
    for name, table in tables.items():
        rows = read_csv(tmp_path / f"{name}.csv")
        assert len(table) == len(rows)
        assert list(table.columns) == list(rows[0])

    precision = tables["thresholds"].precision
    assert precision.dtype == float
    assert precision.isna().sum() == 1
    assert tables["slices"] is tables["slices"]


def test_nothing_is_made_until_it_is_asked_for(data, monkeypatch):
    json_calls = []

    def counting_as_json(*arguments):
        json_calls.append(arguments)
        return as_json(*arguments)

    monkeypatch.setattr(report_data, "source_hashes", lambda _: pytest.fail("hashed the file"))
    monkeypatch.setattr("misslens.reports.writers.csv.tables.as_json", counting_as_json)
    result = misslens.evaluate(data, **BASIC, slice="channel")
    assert "slices" in result.tables
    assert "cases" not in result.tables
    assert not json_calls

    data.unlink()
    assert all(len(table.columns) for table in result.tables.values())
    assert result.tables["slices"].tp.sum() == result.counts.tp
    assert result.json["counts"]["tp"] == result.counts.tp
    assert len(json_calls) == 1


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (None, {}, "nothing to evaluate"),
        ([0.1, 0.2], {}, "not a list"),
        (None, {"counts": (1, 2, 3, 4), "treshold": 1}, "no option 'treshold'"),
        (None, {"counts": (1, 2, 3, 4), "metric": "recal"}, "no metric “recal”"),
        (ONE_ROW, {"labels": {"id": [1]}}, "DataFrame or the path of a file"),
        (ONE_ROW, {"score": "nope"}, "nope"),
    ],
)
def test_refusals_are_value_errors(source, options, message):
    with pytest.raises(misslens.Refusal, match=message) as caught:
        misslens.evaluate(source, **options)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("source", "options", "message"), [([0.1], {}, "not a list"), (ONE_ROW, {"metric": "recal"}, "no metric")]
)
def test_show_refuses_before_there_is_a_window(monkeypatch, source, options, message):
    monkeypatch.setattr("misslens.gui.start.qt_application", lambda: pytest.fail("started Qt"))
    with pytest.raises(misslens.Refusal, match=message):
        misslens.show(source, **options)


def test_a_files_fingerprint_is_its_sha256(data):
    assert as_source(data).fingerprint() == hashlib.sha256(data.read_bytes()).hexdigest()


def test_a_compared_detectors_columns_are_not_searched_for_weak_slices():
    frame = pd.DataFrame(
        {
            "label": [1, 0, 1, 0],
            "score": [0.9, 0.2, 0.4, 0.6],
            "Sureness": [0.8, 0.7, 0.6, 0.9],
            "Verdict": [1, 0, 0, 1],
        }
    )
    result = misslens.evaluate(frame, compare="sureness", compare_confidence_of="verdict", weak_slices=True)
    left_out = result._report.evaluation.search.left_out
    assert left_out["Sureness"] == "it is a score"
    assert left_out["Verdict"] == "it is a decision"
    assert result._report.analysis.loaded.score_columns == {"score", "Sureness", "Verdict"}
