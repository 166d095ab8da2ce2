"""What is fetched from an engine and when, and what becomes of odd columns and of a table that changes."""

import math
import threading
import uuid
from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal

import ibis
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import misslens
from misslens.core.errors import Cancelled
from misslens.core.progress import Progress
from misslens.evaluation.data.counted_rows import ScoreSteps
from misslens.evaluation.data.detector import Direction
from misslens.reading.engine import limits
from misslens.reading.inputs import Inputs
from misslens.reading.loading import load_data
from misslens.reading.warehouse.ibis_engine import IbisEngine, engine_of
from misslens.reading.warehouse.source import WarehouseSource
from misslens.reading.warehouse.stand_in_amounts import GroupAmounts, stand_ins
from misslens.review.identity.row_keys import RowKeys
from misslens.settings.settings import Settings
from tests.warehouse.tables import differences, in_duckdb, in_file, payments

FEW = {"keep_negatives": 20}
POSTGRES_TYPES = {
    "double": "float8",
    "float": "float4",
    "decimal128(9, 5)": "numeric",
    "int64": "int8",
    "bool": "boolean",
    "string": "text",
}


@dataclass(frozen=True, eq=False)
class WatchedEngine(IbisEngine):
    """Notes each answer, and can change the table after each."""

    answers: list = field(default_factory=list)
    meanwhile: list = field(default_factory=list)

    def fetch(self, query):
        self.answers.append(super().fetch(query))
        for statement in self.meanwhile:
            self.run(statement)
        return self.answers[-1]

    def run(self, statement):
        self.table.get_backend().con.execute(statement)


@pytest.fixture
def engine():
    return WatchedEngine("DuckDB", in_duckdb(payments(0)))


@pytest.fixture
def inputs(engine):
    with closing(Inputs(WarehouseSource(engine, "scores"))) as inputs:
        yield inputs


def loaded_from(rows, **options):
    return load_data(Inputs(in_duckdb(rows)), Settings().changed(**FEW | options))


def whole_cells(loaded, name):
    column = loaded.table.find_column(name)
    return [loaded.table.cell(column, row) for row in range(loaded.dataset.counted.whole)]


def test_the_engine_is_asked_again_only_for_what_a_change_needs(engine, inputs, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 300)
    loaded = load_data(inputs, Settings().changed(**FEW))
    rows = payments(0)
    highest = [*rows[rows.label == 0].nlargest(20, "score").id, *rows[rows.label.isna()].nlargest(20, "score").id]
    assert whole_cells(loaded, "id") == list(map(str, sorted([*highest, *rows[rows.label == 1].id])))
    assert max(answer.num_rows for answer in engine.answers if answer.column_names == ["score", "id"]) == 1
    assert loaded.dataset.counted.fetched <= loaded.dataset.counted.whole + 300

    engine.answers.clear()
    assert loaded.serves(loaded.settings.changed(threshold=0.21))
    repriced = load_data(inputs, loaded.settings.changed(cost_fn=9, threshold=0.21), loaded)
    assert repriced.table is loaded.table
    assert engine.answers == []

    steps = loaded.dataset.counted.steps
    inside_a_step = loaded.settings.changed(threshold=steps.highest[-1])
    assert not loaded.serves(inside_a_step)
    recounted = load_data(inputs, inside_a_step, repriced)
    assert recounted.serves(inside_a_step)
    assert len(engine.answers) == 1

    load_data(inputs, inside_a_step.changed(also_flag="amount>100"), recounted)
    assert not any("c0" in answer.column_names for answer in engine.answers), "whole rows were fetched again"


def test_rows_that_arrive_later_are_read_as_one_state_of_the_table(engine, inputs):
    loaded = load_data(inputs, Settings().changed(**FEW))
    engine.run("INSERT INTO scores (id, label, score, country) VALUES (-1, 1, 0.01, 'DE'), (-2, 0, 0.999, 'DE')")

    later = load_data(inputs, loaded.settings.changed(slice="country"), loaded)
    assert whole_cells(later, "id")[:2] == ["-2", "-1"]
    assert later.validation.row_counts.read == 1502

    engine.run("UPDATE scores SET score = 0.02 WHERE id = -1")
    later = load_data(inputs, later.settings.changed(slice=None), later)
    assert whole_cells(later, "score")[1] == "0.02"

    engine.meanwhile.append("INSERT INTO scores (label, score) VALUES (1, 0.5)")
    with pytest.raises(misslens.Refusal, match="keeps changing"):
        load_data(inputs, loaded.settings.changed(slice="severity"), later)


def test_ties_and_row_order_do_not_depend_on_the_engine_and_keys_not_on_the_settings():
    rows = payments(1, rows=400, decimals=0)[["label", "score", "amount", "id"]]
    first = loaded_from(rows, keep_negatives=5)
    assert whole_cells(first, "id") == whole_cells(loaded_from(rows[::-1], keep_negatives=5), "id")
    assert whole_cells(first, "label").count("0") == 5

    def keys(loaded):
        return set(RowKeys(loaded.table, ()).keys_of(range(loaded.dataset.counted.whole)).values())

    assert keys(first) < keys(loaded_from(rows, keep_negatives=200))


def test_a_table_whose_negatives_fit_can_do_all_that_a_file_can(tmp_path):
    rows = payments(2, rows=300)
    options = {"time": "time", "entity": "country", "cooldown": "1d", "held_out_share": 0.3, "choose": "f1"}
    fetched = misslens.evaluate(in_duckdb(rows), keep_negatives=int((rows.label != 1).fillna(True).sum()), **options)
    assert differences(fetched.json, misslens.evaluate(in_file(rows, tmp_path), **options).json) == []


def test_so_can_one_whose_negatives_fit_once_it_is_filtered(tmp_path):
    rows = payments(2, rows=300)
    options = {"time": "time", "entity": "severity", "hold": "2h", "where": "country=DE", "threshold": 0.1}
    fetched = misslens.evaluate(in_duckdb(rows), keep_negatives=150, **options).json
    fetched.pop("warehouse", None)
    assert differences(fetched, misslens.evaluate(in_file(rows, tmp_path), **options).json) == []


@pytest.mark.parametrize(
    ("options", "most_groups"),
    [
        ({"period": "month", "from_": "2000-01-10"}, 400),
        pytest.param({"split": "severity", "held_out_value": "high"}, 700, marks=pytest.mark.grid),
    ],
)
def test_days_do_not_multiply_the_groups_and_what_rests_on_them_is_the_files(options, most_groups, tmp_path):
    rows = payments(8, rows=4000, decimals=1)
    day = rows.id % 100
    rows["time"] = pd.Timestamp("1999-12-20") + pd.to_timedelta(day, "D")
    rows["label"] = rows.label.mask((day > 85) & (rows.id % 3 > 0))
    options = options | {"time": "time", "max_alerts": "5/day"}

    counted = misslens.evaluate(in_duckdb(rows), **FEW, **options).json

    expected = misslens.evaluate(in_file(rows, tmp_path), **options).json
    assert "labels-immature" in [warning["code"] for warning in expected["warnings"]]
    assert counted["warehouse"]["rows_fetched"] - counted["warehouse"]["whole_rows"] < most_groups
    for key in ("counts", "periods", "label_delays", "held_out"):
        assert differences(counted.get(key), expected.get(key)) == []


@pytest.mark.grid
def test_the_smallest_scores_keep_their_digits(monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 100)
    rows = payments(9, rows=400)
    steps = loaded_from(rows.assign(score=rows.score * 1e-300)).dataset.counted.steps
    assert (steps.highest / steps.lowest).max() < 1 + 10.0 ** (1 - steps.digits)


def test_a_few_amounts_keep_a_groups_total_squares_and_extremes():
    random = np.random.default_rng(10)
    groups = [random.choice(random.lognormal(3, 1, kinds), size) for size in (1, 2, 3, 7, 400) for kinds in (1, 2, 99)]

    def described(parts):
        return GroupAmounts(*np.array([[part.sum(), part @ part, part.min(), part.max()] for part in parts]).T)

    columns = {"fp": described(groups), "fn": described([1 / group for group in groups])}
    found = stand_ins(np.array([len(group) for group in groups]), columns)

    for cell, expected in columns.items():
        rows = np.repeat(found.amounts[cell], found.stands_for)
        actual = described(np.split(rows, np.cumsum([len(group) for group in groups])[:-1]))
        assert np.all(actual.least >= expected.least)
        assert np.array(actual._replace(least=expected.least)) == pytest.approx(np.array(expected), rel=1e-9)


@pytest.mark.grid
def test_a_savings_interval_rests_on_the_amounts_of_counted_rows_too(tmp_path):
    rows = payments(11, decimals=1)
    options = {"threshold": 0.3, "current": 0.3, "never_flag": "amount<6"}
    options |= {"cost_fp_column": "amount", "cost_fp_rate": 0.1, "cost_fn_column": "amount"}
    counted = misslens.evaluate(in_duckdb(rows), **FEW, **options).json["current"]
    assert differences(counted, misslens.evaluate(in_file(rows, tmp_path), **options).json["current"]) == []


def _scores_of_each_type():
    numbers = payments(3, rows=300).score.to_numpy().copy()
    odd = np.concatenate([[math.inf, -math.inf, 0.0, -0.0, 5e-324, 1e-200, 1.7e308, math.nan] * 3, numbers[24:]])
    written = [None if math.isnan(number) else f"{number:.5f}" for number in numbers]
    return {
        "infinite, tiny and NaN": pa.array(odd, from_pandas=False),
        "32 bits": pa.array(np.append([0.1234] * 9, numbers[9:]), pa.float32()),
        "decimal": pa.array([text and Decimal(text) for text in written], pa.decimal128(9, 5)),
        "integer": pa.array([text and int(float(text) * 5000) - 900 for text in written]),
        "boolean": pa.array([text and float(text) > 0.3 for text in written]),
        "text": pa.array([f" {text}" if text else "NA" for text in written]),
        "decision": pa.array([text and ("yes" if float(text) > 0.3 else "no") for text in written]),
    }


def _in_postgres(rows, postgres):
    sql_type = POSTGRES_TYPES[str(rows["key0"].type)]
    cells = zip(*rows.to_pydict().values(), strict=True)
    return {"data": postgres.url, "table": postgres.add_table({"n": "text", "key0": sql_type}, list(cells))}


@pytest.mark.grid
@pytest.mark.parametrize("engine_name", ["DuckDB", "PostgreSQL"])
@pytest.mark.parametrize("kind", _scores_of_each_type())
def test_scores_of_any_type_are_counted_as_in_a_file(kind, engine_name, tmp_path, monkeypatch, request):
    monkeypatch.setattr(limits, "GROUPS", 10)
    labels = payments(3, rows=300).label.map({1: "it's \\ fraud", 0: "${fine}"})
    rows = pa.table({"n": labels, "key0": _scores_of_each_type()[kind]})
    options = {"label": "n", "score": "key0", "positive": "it's \\ fraud", "threshold": 0.1234}
    is_duckdb = engine_name == "DuckDB"
    table = {"data": in_duckdb(rows)} if is_duckdb else _in_postgres(rows, request.getfixturevalue("postgres"))

    counted = misslens.evaluate(**table, **FEW, **options).json

    expected = misslens.evaluate(in_file(rows, tmp_path), **options).json
    assert (counted["counts"], counted["rows"]) == (expected["counts"], expected["rows"])


def test_structs_lists_and_uuids_come_with_the_whole_rows():
    table = in_duckdb(payments(4, rows=200))
    table.get_backend().con.execute(
        """CREATE VIEW odd AS SELECT label = 1 AS "is fraud ", {'score': score} AS model, [amount, 1] AS "a""b",
        md5(id::VARCHAR)::UUID AS uuid, to_json({'to': country}) AS c0, MAP {'a': id} AS fate FROM scores"""
    )
    loaded = load_data(Inputs(table.get_backend().table("odd")), Settings().changed(**FEW))

    assert (loaded.settings.label, loaded.settings.score) == ("is fraud", "model.score")
    assert all(map(uuid.UUID, whole_cells(loaded, "uuid")))
    assert set(whole_cells(loaded, "c0")) == {'{"to":"DE"}', '{"to":"FR"}', '{"to":"IT"}'}
    assert set(whole_cells(loaded, 'a"b[1]')) == {"1.0"}


@pytest.mark.grid
@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"label": ["a"] * 199 + ["b"]}, {}, "Which is the positive class"),
        ({"label": [1] * 150 + [0] * 50}, {}, "has 150 positives. Each is fetched, and the limit is 100"),
        ({"score": [f"{number}%" for number in range(200)]}, {}, "more than plain numbers"),
        ({"amount": None, "label": 0, "score": 0.1}, {"cost_fp_column": "amount"}, "A row of .* 200 lack one"),
        ({"repeats": 1.5}, {"weight": "repeats"}, "are a sample's"),
        ({"repeats": 50, "score": 0.1}, {"weight": "repeats"}, "--weight-kind frequency"),
        ({}, {"labels": "labels.csv"}, "needs the whole table"),
        ({}, {"cluster": "country"}, "adds up the rows of each cluster"),
    ],
)
def test_what_cannot_be_counted_is_refused_with_its_reason(changes, options, message, monkeypatch):
    monkeypatch.setattr(limits, "POSITIVES", 100)
    rows = payments(5, rows=200).assign(**changes).astype({"amount": float})
    with pytest.raises(misslens.Refusal, match=message):
        loaded_from(rows, **options)


@pytest.mark.parametrize("direction", [Direction(), Direction(lower=True)])
def test_a_cutoff_splits_a_step_just_when_it_parts_its_scores(direction):
    random = np.random.default_rng(6)
    lowest = random.integers(0, 60, 25).astype(float)
    highest = lowest + random.integers(0, 3, 25)
    steps = ScoreSteps.covering(lowest, highest, digits=2)
    scores = np.arange(0, 64, 0.5)
    for cutoff in direction.oriented(scores):
        parts_a_range = ((direction.oriented(lowest) >= cutoff) != (direction.oriented(highest) >= cutoff)).any()
        assert steps.splits(cutoff, direction) == parts_a_range
        if not parts_a_range:
            stepped = direction.oriented(steps.stepped(scores, direction))
            assert np.array_equal(stepped >= cutoff, direction.oriented(scores) >= cutoff)


def test_scores_are_grouped_more_coarsely_before_too_many_groups_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 10)
    monkeypatch.setattr(limits, "MOST_GROUPS", 100)
    assert loaded_from(payments(7)).dataset.counted.steps.digits == 1
    with pytest.raises(misslens.Refusal, match="more than 100 groups"):
        loaded_from(payments(7), slice="amount")


def test_one_column_of_text_can_be_the_split_and_a_slice_under_a_filter(tmp_path):
    rows = payments(7)
    options = {"label": "label", "score": "score", "threshold": 0.3, "where": "amount>15", "slice": "country"}
    options |= {"split": "country", "held_out_value": "DE"}
    counted = misslens.evaluate(in_duckdb(rows), keep_negatives=20, **options).json
    whole = misslens.evaluate(in_file(rows, tmp_path), **options).json
    for key in ("rows", "slices"):
        assert differences(counted[key], whole[key]) == []
    assert counted["held_out"]["rows"] == whole["held_out"]["rows"]


def test_cancel_stops_a_query_in_duckdb():
    connection = ibis.duckdb.connect()
    connection.raw_sql("CREATE VIEW endless AS SELECT sum(hash(n)) AS total FROM range(10000000000000) AS r(n)")
    engine = engine_of(connection.table("endless"))
    progress = Progress()
    threading.Timer(0.1, progress.cancel).start()
    with pytest.raises(Cancelled), progress.watching():
        engine.fetch(engine.table)
    assert connection.raw_sql("SELECT 1").fetchall() == [(1,)]
