"""A table reduced by GROUP BY and opened with --weight gives the figures of the full one."""

import sqlite3
from contextlib import closing

import pytest

from tests.project.scenes import written
from tests.reports.scenes import read_csv


@pytest.fixture
def queried(data, tmp_path):
    """Runs SQL on the table `scores`, which has tied scores, missing scores and missing labels."""
    rows = [
        [None if at % 97 == 0 else round(float(row["score"]), 1), row["label"] or None, row["channel"], row["amount"]]
        for at, row in enumerate(read_csv(data))
    ]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE scores (score REAL, label INTEGER, channel TEXT, amount REAL)")
        database.executemany("INSERT INTO scores VALUES (?, ?, ?, ?)", rows)

        def query(name, sql):
            cursor = database.execute(sql)
            return written(tmp_path / name, [column[0] for column in cursor.description], cursor.fetchall())

        yield query


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, item in items for place, leaf in leaves(item, (*path, key)).items()}


@pytest.mark.parametrize(
    ("columns", "keys", "options"),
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
def test_the_reduced_table_gives_the_same_figures(run, queried, columns, keys, options):
    full = queried("full.csv", "SELECT * FROM scores")
    reduced = queried(
        "few.csv", f"SELECT score, label, {columns} count(*) AS n FROM scores GROUP BY score, label{keys}"
    )
    words = ["--score", "score", "--label", "label", *options.split(), "--json"]
    expected, found = run("evaluate", full, *words).json, run("evaluate", reduced, "--weight", "n", *words).json
    assert found.pop("rows")["read"] <= expected.pop("rows")["read"]
    assert found["counts"] == expected["counts"] and found["threshold"] == expected["threshold"]
    assert leaves(found) == {
        place: pytest.approx(leaf, rel=1e-10) if isinstance(leaf, float) else leaf
        for place, leaf in leaves(expected).items()
    }
