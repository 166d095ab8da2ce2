"""Corrections come back out: in a copy of the rows, and as the labels that an evaluation uses."""

import csv

import duckdb
import numpy as np
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.opening import open_for_window
from misslens.cli.main import main
from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.locks import read_locks
from misslens.reading.sources import FileSource
from tests.analysis.test_classes import classified
from tests.project.scenes import FIRST_REVIEWER, SECOND_REVIEWER, open_for_review, write_csv

ADDED = ["label_after_review", "review_verdict", "review_causes", "review_note", "reviewed_by"]


def review(analysis, row, reviewer=FIRST_REVIEWER, **changes):
    case = row if isinstance(row, CaseRef) else CaseRef.of_row(row)
    analysis.review_index.review([case], reviewer, **changes)


def export(data, name="out.csv"):
    out = data.with_name(name)
    assert main(["reviews", "labels", str(data.with_name("data.misslens")), str(out)]) == 0
    return out


def read_rows(path, separator=","):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter=separator))


def labels_after_review(data):
    header, *rows = read_rows(export(data))
    return [row[header.index("label_after_review")] for row in rows]


def test_every_row_comes_back_unaltered_with_its_review(tmp_path, capsys):
    header = ["", "id", "score", "label", "Note", "note", "label_after_review"]
    rows = [
        ["1", "007", "1.10", "Fraud", "=1+1", " padded ", "old"],
        ["2", "1234567890123456789", "0.90", "genuine", 'two\n"lines"', "NA", ""],
        ["3", "7", "1e-2", "fraud", "", "é, ü", ""],
        ["4", "8", "0.2", "pending", "", "", ""],
        ["5", "9", "0.3", "Fraud", "", "", ""],
        ["6", "10", "0.4", "Fraud", "", "", ""],
        ["7", "11", "", "", "filtered", "", ""],
    ]
    data = write_csv(tmp_path / "data.csv", header, rows)
    options = {"id": "id", "label": "label", "positive": "fraud", "unknown": "pending", "where": "id!=11"}
    with open_for_review(data, **options) as analysis:
        review(analysis, 1, verdict="label-wrong", cause=["late", "odd; rare"], note="=cmd()")
        review(analysis, 2, verdict="label-wrong")
        review(analysis, 3, verdict="negative")
        review(analysis, 4, verdict="out-of-scope")
        review(analysis, 5, verdict="confirmed")
        with open_for_review(data, "other.misslens", **options) as other:
            review(other, 5, SECOND_REVIEWER, verdict="label-wrong")
    assert main(["reviews", "merge", str(tmp_path / "data.misslens"), str(tmp_path / "other.misslens")]) == 0

    written_header, *written = read_rows(export(data))
    assert written_header == [*header, "label_after_review_2", *ADDED[1:]]
    assert [row[:7] for row in written] == rows
    assert [row[7] for row in written] == ["Fraud", "Fraud", "genuine", "genuine", "", "Fraud", ""]
    assert written[1][8:] == ["label-wrong", 'late; "odd; rare"', "'=cmd()", FIRST_REVIEWER]
    assert written[5][8] == "confirmed | label-wrong"
    said = capsys.readouterr().out
    assert "with 3 labels corrected. 1 row is out of scope" in said
    assert "“label_after_review_2”" in said

    for name in ("data.csv", "data.misslens", "out.xlsx"):
        assert main(["reviews", "labels", str(tmp_path / "data.misslens"), str(tmp_path / name)]) == 2
    assert read_rows(data) == [header, *rows]


def test_semicolons_stay_with_their_decimal_commas(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("score;label\n0,9;TRUE\n0,10;TRUE\n")
    with open_for_review(data) as analysis:
        review(analysis, 1, verdict="label-wrong")
    assert read_rows(export(data), ";")[2][:3] == ["0,10", "TRUE", "FALSE"]


def test_parquet_keeps_its_types(tmp_path):
    data = tmp_path / "data.parquet"
    columns = (
        "1234567890123456780 + i AS id, (i / 10)::FLOAT AS score, i % 2 = 0 AS label, 1.10::DECIMAL(5, 2) AS amount, "
        "{'tags': ['a'], 'day': DATE '2025-01-02'} AS detail"
    )
    duckdb.sql(f"COPY (SELECT {columns} FROM range(6) rows(i)) TO '{data}'")
    with open_for_review(data, id="id") as analysis:
        review(analysis, 1, verdict="label-wrong", note="=kept")
        review(analysis, 2, verdict="out-of-scope")
    source = duckdb.read_parquet(str(data))
    written = duckdb.read_parquet(str(export(data, "out.parquet")))
    assert written.columns == [*source.columns, *ADDED]
    assert written.types[:6] == [*source.types, "BOOLEAN"]
    rows = written.fetchall()
    assert [row[:5] for row in rows] == source.fetchall()
    assert [row[5] for row in rows] == [True, True, None, False, True, False]
    assert rows[1][8] == "=kept"


def test_a_joined_list_of_positives_gives_every_row_a_label(tmp_path):
    data = tmp_path / "data.parquet"
    duckdb.sql(f"COPY (SELECT i AS id, i / 10 AS score FROM range(4) rows(i)) TO '{data}'")
    labels = write_csv(tmp_path / "labels.csv", ["id", "label"], [["1", "1"], ["2", "1"], ["9", "1"]])
    with open_for_review(data, id="id", labels=labels, unlisted="negative") as analysis:
        review(analysis, 1, verdict="label-wrong")
        review(analysis, 3, verdict="label-wrong")
    written = duckdb.read_parquet(str(export(data, "out.parquet")))
    assert written.columns == ["id", "score", "label", *ADDED]
    assert written.select("id, label_after_review").fetchall() == [(0, "0"), (1, "0"), (2, "1"), (3, "1"), (9, "1")]


def test_the_rows_of_a_rejected_incident_follow_it(tmp_path):
    rows = [[f"2025-01-01 0{hour}:00", "0.1"] for hour in range(8)]
    data = write_csv(tmp_path / "data.csv", ["time", "score"], rows)
    spans = [("01:00", "03:00"), ("03:00", "04:00"), ("06:00", "06:30")]
    log = write_csv(tmp_path / "log.csv", ["start", "end"], [[f"2025-01-01 {time}" for time in span] for span in spans])
    with open_for_review(data, incidents=log, unit="incidents") as analysis:
        review(analysis, CaseRef.of_incident(0), verdict="label-wrong", note="a drill")
        review(analysis, CaseRef.of_incident(2), verdict="out-of-scope")
    assert labels_after_review(data) == ["0", "0", "0", "1", "1", "0", "", "0"]
    assert [row[5] for row in read_rows(tmp_path / "out.csv")[1:4]] == ["", "a drill", "a drill"]
    with pytest.raises(misslens.Refusal, match="incidents"):
        misslens.evaluate(tmp_path / "data.misslens", corrected_labels=True)


def test_no_class_is_guessed_whichever_is_studied(tmp_path):
    rows = [["8", "3"], ["8", "3"], ["3", "8"], ["3", "5"], ["3", "5"], ["5", "5"]]
    data = write_csv(tmp_path / "data.csv", ["digit", "predicted"], rows)
    options = {"label": "digit", "predicted": "predicted", "score": None}
    with open_for_review(data, **options, positive="8") as analysis:
        review(analysis, 0, right_label="3")
        for row in (1, 2, 3):
            review(analysis, row, verdict="label-wrong")
        review(analysis, 4, right_label="5.0")
        project = analysis.project
        for positive in ("8", "3", "5"):
            project.save(data, analysis.settings.changed(positive=positive))
            assert labels_after_review(data) == ["3", "not 8", "8", "not 3", "5", "5"]
            after_review = misslens.evaluate(project.path).json["review"]
            assert after_review["corrected"] == 5
            assert misslens.evaluate(project.path, corrected_labels=True).json["counts"] == after_review["counts"]
            as_exported = options | {"label": "label_after_review", "positive": positive, "rest_negative": True}
            assert misslens.evaluate(tmp_path / "out.csv", **as_exported).json["counts"] == after_review["counts"]
    warnings = misslens.evaluate(project.path, corrected_labels=True, positive="8").warnings
    assert "only-errors-reviewed" in [warning.code for warning in warnings]


def test_the_switch_keeps_the_audit_and_works_on_a_search_run(tmp_path):
    rows = [[f"d{row}", f"q{row % 2}", row / 20, (2, 0, 1)[row % 3] if row >= 10 else ""] for row in range(20)]
    data = write_csv(tmp_path / "data.csv", ["id", "query", "score", "label"], rows)
    with open_for_review(data, id="id", positive=["1", "2"], negative="0") as analysis:
        index = analysis.review_index
        index.write([index.audit_event(FIRST_REVIEWER, 0.5, size=10, bands=1, seed=0)])
        review(analysis, 0, verdict="negative")
        review(analysis, 10, verdict="label-wrong")
    project = tmp_path / "data.misslens"
    switched = misslens.evaluate(project, corrected_labels=True)
    assert switched.json["audit"] == misslens.evaluate(project).json["audit"]
    assert "labels-only-for-alerts" in [warning.code for warning in switched.warnings]

    search = {"id": "id", "score": "score", "query": "query", "top": 3, "threshold": None}
    project.unlink()
    with open_for_review(data, **search) as analysis:
        review(analysis, 19, verdict="label-wrong")
        review(analysis, 18, verdict="label-wrong")
    assert labels_after_review(data)[17:] == ["1", "0", "1"]
    exported = misslens.evaluate(tmp_path / "out.csv", label="label_after_review", **search)
    assert misslens.evaluate(project, corrected_labels=True).json["retrieval"] == exported.json["retrieval"]


def test_corrections_that_leave_a_rule_no_positives_lock_nobody_out(tmp_path):
    data = write_csv(tmp_path / "data.csv")
    with open_for_review(data, threshold=None, min_recall=0.5) as analysis:
        for row in (0, 2, 3):
            review(analysis, row, verdict="label-wrong")
        project = analysis.project
        project.save(data, analysis.settings.changed(corrected_labels=True))
    with pytest.raises(misslens.Refusal, match="corrected labels cannot be used"):
        misslens.evaluate(project.path)
    assert main(["evaluate", str(project.path), "--unset", "corrected-labels"]) == 0
    assert labels_after_review(data) == ["0", "0", "0", "0", "0", ""]
    in_window = open_for_window(FileSource(project.path), {}, defaults={}, moved_to=None)
    in_window.loaded.inputs.close()
    assert not in_window.settings.corrected_labels


def without(report, *keys):
    return {key: value for key, value in report.items() if key not in keys}


@pytest.mark.parametrize("seed", range(2))
def test_the_switch_gives_what_the_exported_labels_give(tmp_path, seed):
    generator = np.random.default_rng(seed)
    frame = classified(seed=seed).assign(region=generator.choice(["north", "south"], 200))
    frame["truth"] = frame.truth.mask(generator.random(200) < 0.1)
    if seed:
        frame = frame[["truth", "prob_cat", "prob_dog", "region"]]
        frame["truth"] = frame.truth.where(frame.truth.isna() | (frame.truth == "cat"), "dog")
    data = tmp_path / "data.csv"
    frame.assign(w=generator.integers(1, 4, 200)).to_csv(data, index=False)
    options = {"score": "prob_cat", "positive": "cat", "weight": "w", "slice": "region", "compare": "prob_dog"}
    options |= {"min_recall": 0.7, "threshold": None, "cost_fn": 5}
    verdicts = [{"verdict": verdict} for verdict in ("confirmed", "label-wrong", "out-of-scope", "unsure")]
    verdicts += [{"right_label": "dog"}, {"right_label": "cat"}]
    with open_for_review(data, label="truth", **options) as analysis:
        for row in range(40):
            review(analysis, row, **generator.choice(verdicts))
    project = tmp_path / "data.misslens"

    switched = misslens.evaluate(project, corrected_labels=True).json
    exported = misslens.evaluate(export(data), label="label_after_review", rest_negative=True, **options).json
    # Read from the copy, "not cat" is one more class.
    apart = ("review", "warnings", "corrected_labels", "guessed", "classes")
    assert without(switched, *apart) == without(exported, *apart)
    for name, cells in switched.get("classes", {}).get("matrix", {}).items():
        assert cells.items() <= exported["classes"]["matrix"][name].items()
    assert ("classes" in switched) == (seed == 0)

    changed = frame.truth.fillna("") != labels_after_review(data)
    assert sum(switched["corrected_labels"].values()) == changed.sum()
    assert switched["warnings"][0]["code"] == "corrected-labels"
    unswitched = misslens.evaluate(project, min_recall=None, threshold=switched["threshold"]).json
    assert unswitched["review"]["counts"] == switched["review"]["counts"] == switched["counts"]
    assert unswitched["review"]["corrected"] == switched["review"]["corrected"]


def test_reviews_are_made_against_the_imported_labels_and_held_out_rows_keep_theirs(tmp_path):
    data = tmp_path / "data.csv"
    classified(["ham", "spam"]).to_csv(data, index=False)
    with open_for_review(data, label="truth", score="prob_spam", positive="spam", held_out_share=0.3) as analysis:
        before = analysis.evaluation()
        is_miss = (analysis.loaded.dataset.label == 1) & (analysis.loaded.dataset.score < 0.5)
        misses = np.flatnonzero(is_miss).tolist()
        for row in misses:
            review(analysis, row, verdict="label-wrong")
    project = tmp_path / "data.misslens"
    with open_analysis(project, {"corrected_labels": True}) as analysis:
        for row in misses:
            review(analysis, row, SECOND_REVIEWER, verdict="label-wrong")
    with open_analysis(project, {"corrected_labels": True}) as analysis:
        after = analysis.evaluation()
        assert len(read_locks(analysis.project, {}).tried) == 1
    assert after.outcome.counts.fn == 0 < before.outcome.counts.fn
    assert after.as_imported.counts == before.outcome.counts
    assert after.held_out.outcome.counts == before.held_out.outcome.counts
    assert after.held_out.outcome.counts.fn > 0
    codes = [warning.code for warning in misslens.evaluate(project, corrected_labels=True).warnings]
    assert "only-errors-reviewed" in codes
    with pytest.raises(misslens.Refusal, match="project"):
        misslens.evaluate(data, corrected_labels=True)
