"""Ways of writing values and files that each work alone, and must work together."""

import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.choices.preview import begin_preview, preview_first_rows, with_edit
from misslens.core.errors import Question
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.reading.inputs import Inputs
from misslens.settings.settings import Settings
from tests.reading.files import LABELS, SCORES, read, read_error, workbook
from tests.reading.test_runs import JUDGEMENTS, RUNS, assert_usual_figures

SCORED_IDS = "id,score\nA1,0.9\nA2,0.2\nA3,0.4\nA4,0.7\n"


def zipped(path, **texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("header", [True, False])
def test_missing_values_of_a_lone_column_from_pandas_keep_their_rows(write, header):
    scores = pd.DataFrame({"score": [0.9, None, 0.4, 0.7, 0.1]}).to_csv(index=False, header=header)
    labels = pd.DataFrame({"label": [1, 0, 1, 0, None]}).to_csv(index=False, header=header)
    result = read(write(scores), labels=write(labels, "labels.csv"), pair_by_row=True)
    assert (result.labels, result.scores) == ([1, 0, 1, 0, UNKNOWN], [0.9, None, 0.4, 0.7, 0.1])


@pytest.mark.parametrize("labels", ["y\n1\n0\n1\n\n0\n", "y\n0\n1\n0\n1\n\n", "y\n\n1\n0\n1\n0\n", "\n1\n0\n1\n0\n"])
def test_empty_lines_in_different_places_are_refused(write, labels):
    scores = write("score\n0.9\n\n0.4\n0.7\n0.1\n")
    read_error(scores, "empty lines in different places", labels=write(labels, "labels.csv"), pair_by_row=True)


def test_empty_cells_of_a_sheet_are_such_lines(write, tmp_path):
    labels = workbook(tmp_path / "labels.xlsx", cases=[["label"], [1], [0], [1], [None], [0]])
    read_error(write("score\n0.9\n\n0.4\n0.7\n0.1\n"), "different places", labels=labels, pair_by_row=True)


@pytest.mark.parametrize("labels", ["y\n1\n0\n1\n0\n", "y\n1\n0\n1\n0\n\n", "y\n\n1\n\n0\n\n1\n\n0\n\n"])
def test_double_spacing_is_passed_over(write, labels):
    scores = write("score\r\r\n0.9\r\r\n0.2\r\r\n0.4\r\r\n0.7\r\r\n")
    result = read(scores, labels=write(labels, "labels.csv"), pair_by_row=True)
    assert (result.labels, result.scores) == (LABELS, SCORES)


def test_held_out_arrays_have_names_of_their_own(tmp_path):
    arrays = {"data": SCORES, "labels": LABELS, "held_out": [0.8, 0.6, 0.1], "held_out_labels": [1, 1, 0]}
    for name, values in arrays.items():
        np.save(tmp_path / name, values)
    result = misslens.evaluate(**{name: tmp_path / f"{name}.npy" for name in arrays}, pair_by_row=True, threshold=0.5)
    assert result.json["held_out"]["counts"].items() >= {"tp": 2, "fp": 0, "fn": 0, "tn": 1}.items()


@pytest.mark.parametrize("form", sorted(RUNS.keys() & JUDGEMENTS.keys() - {"json lists"}))
def test_a_zipped_run_and_judgements(tmp_path, form):
    run = zipped(tmp_path / "run.zip", run=RUNS[form], README="A run.")
    assert_usual_figures(run, zipped(tmp_path / "qrels.zip", qrels=JUDGEMENTS[form]))
    read_error(run, "--qrels", kind=Question)


def test_the_labels_of_held_out_cases_are_no_misses_in_validation(write):
    labels = write("id,label\nA1,1\nA2,0\nA3,1\nA4,0\nB1,1\nB2,0\nB3,1\n", "labels.csv")
    held_out = write("id,score\nB1,0.8\nB2,0.1\nB3,\n", "test.csv")
    result = misslens.evaluate(write(SCORED_IDS), labels=labels, held_out=held_out, unscored="unflagged", threshold=0.5)
    assert result.counts.cells == (1, 1, 1, 1)
    assert result.json["held_out"]["counts"].items() >= {"tp": 1, "fp": 0, "fn": 1, "tn": 1}.items()
    assert not {"unscored-positives", "held-out-overlap"} & {warning.code for warning in result.warnings}


@pytest.mark.parametrize("footer", ["Total,20,,\n", '"Total",20,,\n"A note\nof two lines",,,\n'])
def test_a_total_under_long_text_is_no_case(write, footer):
    text = "Total\nof the bill, in words\n" * 100
    rows = "".join(f'A{row},{row % 2},0.{row},"{text}"\n' for row in range(40))
    assert read(write("id,label,score,answer\n" + rows + footer)).labels == [0, 1] * 20


def test_one_of_several_zipped_runs(tmp_path, write):
    runs = zipped(tmp_path / "runs.zip", old="q1 Q0 d1 1 0.5 old\n", new="q1 Q0 d1 1 0.75 new\n")
    qrels = write("q1 0 d1 1\n", "qrels")
    read_error(runs, "--sheet", kind=Question, qrels=qrels)
    assert read(runs, qrels=qrels, sheet="new").scores == [0.75]


@pytest.mark.parametrize(("word", "missing"), [("ERROR", "error"), ("-999.0", "-999"), ("-", None), ("\\N", None)])
def test_a_repeated_id_keeps_the_label_that_is_not_missing(write, word, missing):
    labels = write(f"id,label\nA1,{word}\nA1,1\nA2,0\nA2,{word}\nA3,1\nA4,0\n", "labels.csv")
    assert read(write(SCORED_IDS), labels=labels, missing=missing).labels == LABELS


def test_a_minus_that_is_a_label_is_kept_and_can_conflict(write):
    rows = "id,label\nA1,+\nA2,ERROR\nA2,-\nA3,+\nA4,\nA4,-\n"
    options = {"positive": "+", "missing": "ERROR"}
    assert read(write(SCORED_IDS), labels=write(rows, "labels.csv"), **options).labels == LABELS
    read_error(write(SCORED_IDS), "conflicting", labels=write(rows + "A1,-\n", "labels.csv"), **options)


@pytest.mark.parametrize("word", ["ERROR", "-"])
def test_ratings_that_alternate_with_missing_words_are_not_lost(write, word):
    labels = write(f"id,ann,bob\nA1,1,{word}\nA1,{word},0\nA2,0,0\nA3,1,1\nA4,0,0\n", "labels.csv")
    read_error(write(SCORED_IDS), "spreads the ratings", labels=labels, rater=["ann", "bob"], missing="ERROR")


@pytest.mark.parametrize("word", ["NA", "null", "\\N", "-", "quiet"])
def test_a_missing_word_is_no_incident(write, word):
    names = [word, "outage", "outage", word]
    rows = "".join(f"2024-01-01 00:0{row},{SCORES[row]},{name}\n" for row, name in enumerate(names))
    result = read(write("time,score,event\n" + rows), time="time", incident="event", missing="quiet")
    assert result.labels == [0, 1, 1, 0]
    assert result.dataset.incident.values == ("", "outage")


def test_limits_are_still_noted_beside_a_word_that_has_a_class(write):
    path = write("label,score\n1,>80\n0,<15\n1,ERROR\n0,20\n1,55\n0,31\n")
    result = misslens.evaluate(path, positive=["1", "ERROR"], negative="0", threshold=10)
    assert {"scores-beyond-limit", "threshold-beyond-limit"} <= {warning.code for warning in result.warnings}


def test_an_answer_about_one_score_does_not_pass_to_another(write):
    with closing(Inputs(write("label,score,other\n1,0.9,0.6\n0,0.6,0.2\n"))) as inputs:
        preview = preview_first_rows(inputs, begin_preview(Settings(), is_new=True), None)
    preview = with_edit(preview, {"plain_score": True})
    assert with_edit(preview, {"score": "score"}).settings.plain_score
    assert not with_edit(preview, {"score": "other"}).settings.plain_score


def test_an_answer_about_one_incident_log_does_not_pass_to_another():
    preview = begin_preview(Settings().changed(time="time", incidents="june.csv", one_series=True), is_new=True)
    assert with_edit(preview, {"score": "other"}).settings.one_series
    assert not with_edit(preview, {"incidents": "july.csv"}).settings.one_series


@pytest.mark.parametrize(
    ("main_scale", "held_out_scale", "warning"),
    [(1, 100, "validation scores all lie"), (100, 1, "held-out scores all lie"), (1, 1, None), (100, 100, None)],
)
def test_a_held_out_file_on_another_scale_gives_a_warning(tmp_path, main_scale, held_out_scale, warning):
    for name, scale in (("main.csv", main_scale), ("held.csv", held_out_scale)):
        (tmp_path / name).write_text(f"label,score\n1,{0.9 * scale}\n0,{0.2 * scale}\n1,{0.1 * scale}\n")
    result = misslens.evaluate(tmp_path / "main.csv", held_out=tmp_path / "held.csv", threshold=0.5)
    texts = [entry["text"] for entry in result.json["warnings"] if entry["code"] == "held-out-scale"]
    assert [warning in text for text in texts] == ([True] if warning else [])
