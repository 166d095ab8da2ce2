"""Filters, rules, slices and periods must give the figures of the same rows as a file, though most are only counted."""

import ibis
import numpy as np
import pyarrow as pa
import pytest

import misslens
from misslens.reading.columns.conditions import comparisons
from misslens.reading.warehouse.conditions import columns
from tests.warehouse.odd_rows import ODD_NAME, odd_rows, source_holding
from tests.warehouse.tables import differences, in_duckdb, in_file, payments

ROWS = odd_rows(seed=2, row_count=600)
ALWAYS = {"label": "label", "score": "score", "threshold": 0.5, "cost_fn": 9, "cost_fp": 1}
BERLIN = {"timezone": "Europe/Berlin", "repeated_hour": "second"}
RULES = {"also_flag": ["size>60 and not country=de", "tags has web and hour(instant)<2"], "never_flag": ["flag=true"]}
CURRENT = {"current": 0.4, "current_with": ["also-flag=plain>=55.9", "never-flag=note~refund"]}
EVERYTHING = {
    "where": ["country!=NL", "not price=900"],
    "time": "instant",
    "from_": "2025-03-30 01:30",
    "period": "day",
    "slice": ["size", "amount>5"],
    "held_out_from": "2025-10-26 12:00",
    **BERLIN,
    **RULES,
    **CURRENT,
}
OPTIONS = {
    "any of several values": {"where": ["country=DE", "country=nl", "country=absent"]},
    "a filter that leaves few": {"where": ["country=NL"], "slice": ["size", "tags"]},
    "a rule switched off": {"also_flag": ["size>60", "flag=true", "gone=1"], "rule_off": ["flag=true", "gone=1"]},
    "slices by value": {"slice": ["country", "FLAG", ODD_NAME, "amount", "small", "price", "account", "day", "score"]},
    "bands and a cross": {"slice": ["id"], "cross": ["size", "note has refund"], "missing": ["20.1"]},
    "weeks": {"time": "local", "period": "week", "until": "2025-10-26 02:30", **BERLIN},
    "months of dates": {"time": "day", "period": "month", "from_": "2025-01-01"},
    "times as text": {"time": "iso", "period": "day", "from_": "2025-03-30 05:00", "until": "2025-10-26 07:00"},
    "offsets": {"time": "offset", "period": "day", "timezone": "Asia/Kathmandu", "mature_after": "6h"},
    "Unix times": {"time": "unix", "period": "day", "where": ["weekday(unix)=Sun"], "mature_after": "20h"},
    "times that only MissLens reads": {"time": "dotted", "period": "day", "from_": "2025-03-30", "mature_after": "5h"},
    "a daily capacity": {"time": "instant", "capacity": "20/day", "from_": "2025-01-01"},
    "alerts a day": {"time": "unix", "threshold": None, "max_alerts": "30/day", "held_out_from": "2025-10-26 12:00"},
    "a split": {"split": "part", "held_out_value": ["test"], "where": ["size>10"], "slice": ["part"]},
    "cost levels": {"cost_fp": None, "cost_fp_column": "flag", "cost_fp_level": ["true=3", "false=1", "=2"]},
}


def assert_same_figures(source, rows, options, folder):
    options = {name: value for name, value in (ALWAYS | options).items() if value is not None}
    expected = misslens.evaluate(in_file(rows, folder), **options).json
    counted = misslens.evaluate(source, keep_negatives=40, **options).json
    for figures in (expected, counted):
        figures.pop("warehouse", None)
        # Its folds are drawn at random, by the order of the rows.
        figures.pop("cross_validated", None)
        figures["warnings"] = [warning["code"] for warning in figures["warnings"]]
    assert not "\n".join(differences(counted, expected))


def test_everything_at_once(request, tmp_path):
    assert_same_figures(source_holding(ROWS, "PostgreSQL", request), ROWS, EVERYTHING, tmp_path)


@pytest.mark.grid
@pytest.mark.parametrize("name", OPTIONS)
def test_same_figures(name, request, tmp_path):
    assert_same_figures(source_holding(ROWS, "PostgreSQL", request), ROWS, OPTIONS[name], tmp_path)


@pytest.mark.grid
@pytest.mark.parametrize(("spelling", "most_listed"), [(None, 30), ("{:.1f}", 30), ("${:,.2f}", 1000)])
def test_bands_are_those_of_a_file(spelling, most_listed, request, tmp_path, monkeypatch):
    for module in (comparisons, columns):
        monkeypatch.setattr(module, "MOST_VALUES_LISTED", most_listed)
    sizes = [size and size * 100 for size in ROWS["size"].to_pylist()]
    cells = [spelling.format(size) if size and spelling else size for size in sizes]
    rows = ROWS.select(["id", "label", "score"]).append_column("size", pa.array(cells))
    assert_same_figures(source_holding(rows, "PostgreSQL", request), rows, {"slice": ["size"]}, tmp_path)


@pytest.mark.grid
@pytest.mark.parametrize("engine_name", ["DuckDB", "PostgreSQL"])
def test_a_column_that_ignores_case_is_read_as_written(engine_name, request, tmp_path):
    rows = ROWS.select(["id", "label", "score"]).append_column("country", pa.array(["DE", "de", "dé"] * 200))
    source = source_holding(rows, engine_name, request)
    if engine_name == "DuckDB":
        connection = ibis.get_backend(source.engine.table)
        connection.raw_sql("ALTER TABLE scores ALTER country TYPE VARCHAR COLLATE NOCASE")
    else:
        request.getfixturevalue("postgres").execute(
            "CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);"
            f"ALTER TABLE {source.name} ALTER country TYPE text COLLATE any_case"
        )
    assert_same_figures(source, rows, {"slice": ["country"], "never_flag": ["country=de"]}, tmp_path)


@pytest.mark.grid
@pytest.mark.parametrize(
    "options",
    [
        {"where": ["country=Food and Drnik"]},
        {"where": ["size<0"]},
        {"slice": ["country=XX"]},
        {"slice": ["cuontry"]},
        {"also_flag": ["country=nowhere"]},
        {"also_flag": ["label=1"]},
        {"current": 0.4, "current_with": ["also-flag=size>much"]},
        {"time": "day", "from_": "2025-05-01", "until": "2025-04-01"},
        {"time": "unix", "mature_after": "400d"},
        {"split": "part", "held_out_value": ["holdout"]},
    ],
    ids=str,
)
def test_same_refusals(options, request, tmp_path):
    with pytest.raises(misslens.Refusal) as expected:
        misslens.evaluate(in_file(ROWS, tmp_path), **ALWAYS, **options)
    with pytest.raises(misslens.Refusal) as raised:
        misslens.evaluate(source_holding(ROWS, "DuckDB", request), keep_negatives=40, **ALWAYS, **options)
    # The examples that may follow are taken from the first rows, whose order is the engine's.
    assert str(raised.value).startswith(str(expected.value).replace(".parquet", "").partition("such as")[0])


def test_the_sql_of_a_rule_has_a_spelling_that_only_counted_rows_have(request, tmp_path):
    is_counted = (ROWS["label"].to_numpy() == 0) & (ROWS["score"].to_numpy() < 0.1)
    rows = ROWS.select(["id", "label", "score"]).append_column("country", pa.array(np.where(is_counted, "de", "DE")))
    assert_same_figures(source_holding(rows, "DuckDB", request), rows, {"also_flag": ["country=de"]}, tmp_path)


def test_a_rule_is_not_blamed_for_a_failure_of_the_engine():
    table = in_duckdb(payments(1, rows=20_000))
    # Only the last row cannot be cast, so the first rows are read well.
    table = table.mutate(size=(table.id == 19_999).ifelse("word", "1").cast("int64"))
    with pytest.raises(misslens.Refusal, match="DuckDB could not read") as raised:
        misslens.evaluate(table, keep_negatives=40, also_flag="size=1", **ALWAYS)
    assert "rule" not in str(raised.value)
