"""Keys and settings that spell the data as the first release read it. A CSV file stands in for that reading."""

from dataclasses import replace

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.cli.main import main
from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.store import Project
from tests.project.scenes import FIRST_REVIEWER, open_for_review, write_csv

HEADER = ["account", "label", "score", "region"]


def note_as_first_read(tmp_path, header, rows, **options):
    """Gives row n the note "n"."""
    with open_for_review(write_csv(tmp_path / "earlier.csv", header, rows), **options) as analysis:
        analysis.review_index.keys.prepare()
        for row in range(len(rows)):
            analysis.review_index.review([CaseRef.of_row(row)], FIRST_REVIEWER, note=str(row))
    # The first release kept no evidence.
    project = Project(tmp_path / "data.misslens")
    reviews = [replace(review, evidence=None) for review in project.journal.by_uid.values()]
    return Project.create(tmp_path / "first.misslens", None, project.settings, reviews)


def noted_rows(project, data, **options):
    with open_analysis(data, {"score": "score"} | options) as analysis:
        standing = analysis.with_project(project).review_index.all_standing()
    return [None if case is None else case.row for _, case in standing]


def save_sheet(path, rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


@pytest.mark.parametrize("options", [{}, {"id": ["account"]}])
def test_merged_cells_errors_and_long_numbers(tmp_path, options):
    earlier = [["1.23e+17", 1, 0.9, "EU"], ["1234567890123450.0", 0, 0.8, ""], ["7", 1, 0.4, ""], ["8", 0, 0.2, "US"]]
    project = note_as_first_read(tmp_path, HEADER, earlier, **options)
    rows = [[7, 1, 0.4, "#DIV/0!"], [1.23e17, 1, 0.9, "EU"], [1234567890123450, 0, 0.8, None], [9, 0, 0.2, "US"]]
    data = save_sheet(tmp_path / "data.xlsx", [[], HEADER, *rows], "D4:D5")
    assert noted_rows(project, data, **options) == [1, 2, 0, None]


def test_names_that_have_taken_their_headings(tmp_path):
    header = ["label", "score", "rank", "rank"]
    rows = [[1, 0.9, 1, 2], [0, 0.8, 2, 3], [1, 0.4, 3, 1]]
    project = note_as_first_read(tmp_path, [*header, "x", "y"], [[*row, 5, 6] for row in rows])
    sheet = [[None, "Old", None, "New"], [*header, "x", "y"], *([*row, 5, 6] for row in rows)]
    data = save_sheet(tmp_path / "data.xlsx", sheet, "B1:C1", "D1:F1")
    assert noted_rows(project, data) == [0, 1, 2]


@pytest.fixture
def folder(tmp_path):
    for town, rows in {"M%C3%BCnchen": [[1, 1, 0.9], [2, 0, 0.8]], "a%2Fb": [[1, 1, 0.4]]}.items():
        partition = tmp_path / "parts" / f"home%20town={town}"
        partition.mkdir(parents=True)
        write_csv(partition / "part-0.csv", HEADER[:3], rows)
    return tmp_path / "parts"


@pytest.mark.parametrize("options", [{}, {"id": ["home%20town", "account"]}])
def test_encoded_partitions(tmp_path, folder, options):
    earlier = [[1, 1, 0.9, "M%C3%BCnchen"], [2, 0, 0.8, "M%C3%BCnchen"], [1, 1, 0.4, "a/b"]]
    project = note_as_first_read(tmp_path, [*HEADER[:3], "home%20town"], earlier, **options)
    assert noted_rows(project, folder, **options) == [0, 1, 2]


@pytest.mark.parametrize(("sign", "counts"), [("=", (1, 1, 0, 0)), ("!=", (0, 0, 1, 0))])
def test_a_filter_on_an_encoded_partition(folder, sign, counts):
    assert tuple(misslens.evaluate(folder, where=[f"home%20town{sign}M%C3%BCnchen"]).counts.cells) == counts


def write_namesakes(path, rows):
    """A Parquet file with the columns label, Score and score."""
    values = ", ".join(str(tuple(row)) for row in rows)
    duckdb.sql(f"COPY (FROM (VALUES {values}) t(label, Qcore, score)) TO '{path}'")
    path.write_bytes(path.read_bytes().replace(b"Qcore", b"Score"))
    return path


def test_a_lock_and_an_audit_on_a_score_that_was_numbered(tmp_path, capsys):
    labels = [1, 0, None, None] * 10
    rows = [[label, 3, number / 40] for number, label in enumerate(labels)]
    earlier = write_csv(tmp_path / "earlier.csv", ["label", "Score", "score_1"], rows)
    with open_for_review(earlier, score="score_1", held_out_share=0.5) as analysis:
        review_index = analysis.review_index
        review_index.write([review_index.audit_event(FIRST_REVIEWER, 0.5, size=2, bands=1, seed=0)])
        held_out_counts = analysis.evaluation().held_out.outcome.counts
        sample = review_index.sample

    for row in rows:
        row[0] = "" if row[0] is None else str(row[0])
    project = Project(tmp_path / "data.misslens")
    project.save(write_namesakes(tmp_path / "data.parquet", rows), project.settings)
    main(["runs", "list", str(project.path)])
    assert "is left out" not in capsys.readouterr().out
    with open_analysis(project.path, {}) as analysis:
        assert analysis.settings.score == "score"
        assert analysis.evaluation().held_out.outcome.counts == held_out_counts
        assert analysis.review_index.sample == sample
        assert analysis.saved_as(project.path).evaluation().locks.unlocks == 0


def test_parquet_names_that_differ_in_case(tmp_path):
    project = note_as_first_read(tmp_path, ["label", "Score", "score_1"], [[1, 3, 0.9], [0, 4, 0.2]], score="score_1")
    data = write_namesakes(tmp_path / "data.parquet", [[1, 3, 0.9], [0, 4, 0.2]])
    assert noted_rows(project, data, score="score_1") == [0, 1]
    assert tuple(misslens.evaluate(data, score="score_1").counts.cells) == (1, 0, 0, 1)


def test_a_project_that_now_meets_a_question_is_whole_once_it_is_answered(tmp_path):
    rows = [[number, number % 2, number % 3 % 2, 0.55 + number / 100] for number in range(40)]
    data = write_csv(tmp_path / "data.csv", ["id", "label", "predicted", "score"], rows)
    with open_for_review(data, label="label", id=["id"], plain_score=True) as analysis:
        analysis.review_index.review([CaseRef.of_row(7)], FIRST_REVIEWER, note="kept")
    # The first release did not ask.
    project = Project(tmp_path / "data.misslens")
    project.save(data, project.settings.changed(plain_score=None))
    with pytest.raises(misslens.Refusal, match="--plain-score"):
        misslens.evaluate(project.path)

    assert main(["evaluate", str(project.path), "--plain-score", "--save-project", str(project.path)]) == 0
    with open_analysis(project.path, {}) as analysis:
        standing = analysis.review_index.all_standing()
        assert [(review.note, case.row) for review, case in standing] == [("kept", 7)]


def test_categories_of_32_bit_numbers(tmp_path):
    earlier = [[1, "0.699999988079071"], [0, "0.10000000149011612"]]
    project = note_as_first_read(tmp_path, ["label", "score"], earlier)
    frame = pd.DataFrame({"label": [1, 0], "score": pd.Categorical(np.float32([0.7, 0.1]))})
    assert noted_rows(project, frame) == [0, 1]
