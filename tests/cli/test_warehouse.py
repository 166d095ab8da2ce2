"""A table reduced by GROUP BY and opened with --weight gives the figures of the full one."""

import sqlite3
from contextlib import closing

import pytest

from tests.project.scenes import write_csv
from tests.reports.scenes import read_csv


@pytest.fixture
def database(data):
    """A database whose table `scores` has tied scores, missing scores and missing labels."""
    rows = []
    for number, payment in enumerate(read_csv(data)):
        score = None if number % 97 == 0 else round(float(payment["score"]), 1)
        label = payment["label"] or None
        rows.append([score, label, payment["channel"], payment["amount"]])
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE scores (score REAL, label INTEGER, channel TEXT, amount REAL)")
        connection.executemany("INSERT INTO scores VALUES (?, ?, ?, ?)", rows)
        yield connection


def write_query_result(database, query, path):
    cursor = database.execute(query)
    header = [name for name, *_ in cursor.description]
    return write_csv(path, header, cursor.fetchall())


def flatten(value, path=()):
    """Returns every scalar of a JSON value, by the keys and indexes that lead to it."""
    if isinstance(value, dict):
        children = value.items()
    elif isinstance(value, list):
        children = enumerate(value)
    else:
        return {path: value}
    scalars = {}
    for key, child in children:
        scalars |= flatten(child, (*path, key))
    return scalars


def allow_rounding(scalar):
    if isinstance(scalar, float):
        return pytest.approx(scalar, rel=1e-10)
    return scalar


@pytest.mark.grid
@pytest.mark.parametrize(
    ("extra_columns", "extra_keys", "options"),
    [
        ("", "", ""),
        ("", "", "--choose cost --cost-fn 7 --capacity 20 --prevalence 0.01 --current 0.9"),
        ("", "", "--min-recall 0.7 --strict --unscored unflagged"),
        ("", "", "--choose f1"),
        ("channel,", ", channel", "--max-alerts 100 --slice channel"),
        ("channel,", ", channel", "--weak-slices --search-column channel"),
        ("amount,", ", amount", "--choose cost --cost-fp 40 --cost-fn-column amount"),
        ("avg(amount) AS amount,", "", "--choose cost --cost-fp 40 --cost-fn-column amount"),
    ],
)
def test_the_reduced_table_gives_the_same_figures(run, database, tmp_path, extra_columns, extra_keys, options):
    grouping_query = f"SELECT score, label, {extra_columns} count(*) AS n FROM scores GROUP BY score, label{extra_keys}"
    full_file = write_query_result(database, "SELECT * FROM scores", tmp_path / "full.csv")
    reduced_file = write_query_result(database, grouping_query, tmp_path / "few.csv")
    arguments = ["--score", "score", "--label", "label", *options.split(), "--json"]

    full_report = run("evaluate", full_file, *arguments).json
    reduced_report = run("evaluate", reduced_file, "--weight", "n", *arguments).json

    full_rows = full_report.pop("rows")
    reduced_rows = reduced_report.pop("rows")
    assert reduced_rows["read"] <= full_rows["read"]
    assert reduced_report["counts"] == full_report["counts"]
    assert reduced_report["threshold"] == full_report["threshold"]
    for report in (full_report, reduced_report):
        # The folds are drawn from other rows, and one warning quotes their result.
        report.pop("cross_validated", None)
        report["warnings"] = [warning for warning in report["warnings"] if "ross-validated" not in warning["text"]]
        if "avg(" in extra_columns:
            # An average hides how the amounts vary, as the manual warns.
            for figure in (report["cost"], report["metrics"]["value_recall"]):
                del figure["low"], figure["high"]
    expected_scalars = {path: allow_rounding(scalar) for path, scalar in flatten(full_report).items()}
    assert flatten(reduced_report) == expected_scalars
