"""Formats other than plain text tables, and files that are none."""

import bz2
import gzip
import json
import sys
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from misslens.core.errors import Question
from tests.reading.files import CLEAN, LABELS, SAMPLES, SCORES, answers, parquet, read, read_error, workbook

RECORDS = [{"label": label, "score": score} for label, score in zip(LABELS, SCORES, strict=True)]
SHEET = [["label", "score"], *zip(LABELS, SCORES, strict=True)]


@pytest.mark.parametrize(
    "name",
    [
        "excel-german.csv",
        "excel-unicode.txt",
        "percent.csv",
        "r-write.csv",
        "scores [final].csv",
        "scores.jsonl",
        "scores.xlsx",
        "spark-output",
        "title-rows.csv",
        "typed-by-hand.csv",
    ],
)
def test_one_table_saved_in_many_ways(name):
    clean = read(SAMPLES / "scores.csv.gz")
    assert clean.scores[:3] == [0.91, 0.125, 0.42]
    expected_labels = list(clean.labels)
    if name == "r-write.csv":
        # This file has one more row, whose label is unknown.
        expected_labels.append(-1)

    result = read(SAMPLES / name)
    assert result.labels == expected_labels
    assert result.scores[:10] == clean.scores


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps({"took": 3, "hits": {"hits": RECORDS}}),
        json.dumps({"label": LABELS, "score": SCORES}),
        "\r\n\n".join(map(json.dumps, RECORDS)),
        ",\n".join(map(json.dumps, RECORDS)) + ",",
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        f"```json\n{json.dumps(RECORDS)}\n```",
        *(pd.DataFrame(RECORDS).to_json(orient=orient) for orient in ("columns", "index", "split", "table")),
    ],
)
def test_shapes_of_json(write, text):
    result = read(write(text, "data.txt"))
    assert result.labels == LABELS
    assert result.scores == SCORES


def test_json_keys_nest_and_come_late_and_numbers_stay_as_written(write):
    lines = '{"label":true,"alert":{"score":0.5}}\n{"id":1234567890123456789,"label":false,"note":"cut \\ud83d"}\n'
    result = read(write(lines, "data.jsonl"))
    assert result.names == ("label", "alert.score", "id", "note")
    assert result.rows == [("true", "0.5", "", ""), ("false", "", "1234567890123456789", "cut ?")]


def test_a_lone_json_line_is_a_case_even_with_a_list_in_it(write):
    assert read(write('{"label":1,"score":0.5,"tags":[{"a":1}]}\n', "data.jsonl")).scores == [0.5]


def test_several_lists_in_json_are_a_question(write):
    path = write(json.dumps({"train": RECORDS[:2], "test": RECORDS}), "data.json")
    question = read_error(path, "train", "test", kind=Question)
    _, take_test = answers(question)
    assert read(path, **take_test).scores == SCORES


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ('{"label":1,"score":0.5}\n{"label":1,"score":0.5}\n{"label":1,"sco\n', "line 3"),
        ('[\n{"label":1,"score":0.5},\n{"label" 1}]', "line 3"),
        ('[{"label":1,"label":0,"score":0.5}]', "“label” twice"),
        ("[[1,0.5]]", "record 1"),
        ("[]", "empty"),
        ("", "empty"),
    ],
)
def test_bad_json(write, text, phrase):
    read_error(write(text, "data.json"), "data.json", phrase)


@pytest.mark.parametrize("name", ["data.json.csv", "data.xlsx", "data", "it's [a] *?.csv", "données 東京.csv"])
def test_the_name_does_not_matter(write, name):
    if sys.platform == "win32" and "*" in name:
        pytest.skip("Windows has no such names")
    write("label,score\n1,0.1\n", "it's a xy.csv")
    assert read(write(CLEAN, name)).scores == SCORES


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow only Unicode names")
@pytest.mark.parametrize("name", [b"donn\xe9es.csv".decode(errors="surrogateescape"), "a\\b [1].csv"])
def test_names_that_duckdb_cannot_take(write, name):
    assert read(write(CLEAN, name)).scores == SCORES


def test_gzip_of_each_format(write, tmp_path, as_if_large):
    query = f"SELECT unnest({LABELS}) AS label, unnest({SCORES}) AS score"
    parquet_bytes = parquet(tmp_path / "data.parquet", query).read_bytes()
    for content in (CLEAN.encode(), CLEAN.encode("utf-16"), json.dumps(RECORDS).encode(), parquet_bytes):
        assert read(write(gzip.compress(content), "data.gz")).scores == SCORES


def test_parquet_keeps_types_and_flattens_structs(tmp_path, as_if_large):
    query = "FROM (VALUES (true, {'score': 0.1::FLOAT}), (NULL, {'score': 0.7::FLOAT}), (false, NULL)) t(label, alert)"
    result = read(parquet(tmp_path / "data.parquet", query))
    assert result.names == ("label", "alert.score")
    assert result.labels == [1, -1, 0]
    assert result.scores == [np.float32(0.1), np.float32(0.7), None]
    assert read(SAMPLES / "float32.parquet").dataset.score.dtype == np.float32


def test_a_workbook_with_a_title_totals_dates_and_whole_ids(tmp_path):
    rows = [[None, 100 + index, datetime(2024, 6, 1 + index, 9), *case] for index, case in enumerate(SHEET[1:])]
    sheet = [[], ["Review"], [None, "id", "time", "label", "score"], *rows, [], [None, "Total", None, 2, 2.2]]
    result = read(workbook(tmp_path / "data.xlsx", Notes=[["Read me"]], Cases=sheet))
    assert result.labels == LABELS
    assert result.scores == SCORES
    assert result.rows[0][1:3] == ("100", "2024-06-01 09:00:00")


def test_the_only_sheet_with_a_table_is_read_without_a_warning(tmp_path):
    result = read(workbook(tmp_path / "data.xlsx", Notes=[["Exported in June"]], Cases=SHEET))
    assert result.scores == SCORES
    assert not result.warnings
    classes = [["label", "predicted"], *[["spam", "ham"]] * 30]
    assert "reading" in read(workbook(tmp_path / "two.xlsx", Classes=classes, Cases=SHEET)).warnings


def test_sheets_are_picked(tmp_path):
    path = workbook(tmp_path / "data.xlsx", May=SHEET[:4], June=SHEET)
    question = read_error(path, "--sheet", kind=Question)
    assert answers(question) == [{"sheet": "May"}, {"sheet": "June"}]
    assert read(path, sheet="june").scores == SCORES
    read_error(path, "no sheet “July”", kind=Question, sheet="July")

    book = openpyxl.load_workbook(path)
    book["May"].sheet_state = "hidden"
    book.active = 1
    book.save(path)
    assert read(path).scores == SCORES


@pytest.mark.parametrize("options", [{}, {"decimal": "comma"}])
def test_a_number_in_a_sheet_is_not_reread_by_the_marks_of_its_text_cells(tmp_path, options):
    path = workbook(tmp_path / "data.xlsx", Cases=[["label", "score"], [1, 1.234], [0, "0,5"], [0, 2]])
    assert read(path, **options).scores == [1.234, 0.5, 2]


def workbook_with_stray_cell(path, cell):
    book = openpyxl.load_workbook(workbook(path, Cases=SHEET))
    book.active[cell] = " "
    book.save(path)
    return path


def test_a_sparse_workbook(tmp_path):
    within_limit = workbook_with_stray_cell(tmp_path / "data.xlsx", "H200000")
    assert read(within_limit).scores == SCORES
    past_limit = workbook_with_stray_cell(tmp_path / "data.xlsx", "XFD1048576")
    read_error(past_limit, "100 million cells", "stray cells")


def test_a_folder_of_parts(write, tmp_path, as_if_large):
    write("label,score\n1,0.9\n0,0.2\n", "out/region=EU/part-0.csv")
    write("Score;Label\n0,4;1\n", "out/region=US%2FCA/part-0.csv")
    write("label,score\n", "out/region=US%2FCA/part-1.csv")
    write(gzip.compress(b"label,score\n0,0.7\n"), "out/region=__HIVE_DEFAULT_PARTITION__/part-0.csv.gz")
    for name in ("_SUCCESS", ".part-0.crc", "~$lock.xlsx", "Thumbs.db"):
        write("x", f"out/{name}")
    result = read(tmp_path / "out")
    assert result.labels == LABELS
    assert result.scores == SCORES
    assert [row[2] for row in result.rows] == ["EU", "EU", "US/CA", ""]


def test_parts_without_headers_keep_their_columns_apart(write, tmp_path):
    write("1,0.9\n0,0.2\n", "out/a.csv")
    write("1,0.4\n0,0.7\n", "out/b.csv")
    assert read(tmp_path / "out").scores == SCORES
    write("7,1,0.4\n8,0,0.7\n", "out/c.csv")
    read_error(tmp_path / "out", "c.csv", "number or order")


def test_parts_must_agree(write, tmp_path):
    write(CLEAN, "out/a.csv")
    write(CLEAN.replace("score", "risk"), "out/b.csv")
    read_error(tmp_path / "out", "b.csv", "risk")


def test_a_dataframe():
    index = pd.Index(["007", "008", "009", "010"], name="id")
    result = read(pd.DataFrame({"label": [True, 0, None, "yes"], "score": SCORES}, index))
    assert result.labels == [1, 0, -1, 1]
    assert result.scores == SCORES
    assert result.rows[0][0] == "007"


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\n\n", "empty"),
        (b"label,score\n", "no rows"),
        (np.random.default_rng(0).bytes(5000), "binary"),
        (bytes(5000), "data.csv"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged gzip"),
        (gzip.compress(gzip.compress(CLEAN.encode())), "archive"),
        (bz2.compress(CLEAN.encode()), "archive"),
        (b"PAR1" + bytes(100), "damaged Parquet"),
        (b"PK\x03\x04" + bytes(100), "not a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "not a workbook"),
        (b"%PDF-1.4\n", "PDF"),
        (b"<html><table></table></html>", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table(write, content, phrase):
    read_error(write(content), "data.csv", phrase)


def test_nothing_there(tmp_path):
    read_error(tmp_path / "gone.csv", "gone.csv", "does not exist")
    read_error(tmp_path, "no part files")
