"""A condition selects the same rows on Spark as in a file, whatever the zone of the session."""

import pyarrow as pa
import pytest

from misslens.reading.sources import as_source
from tests.warehouse import odd_conditions as odd
from tests.warehouse.odd_conditions import assert_same_rows, readers, times_in, without_listing
from tests.warehouse.odd_rows import odd_rows
from tests.warehouse.tables import in_file


def engine_holding(rows, spark, folder):
    return as_source(spark.read.parquet(str(in_file(rows, folder)))).engine


@pytest.fixture(scope="module")
def engine(spark, tmp_path_factory):
    return engine_holding(odd_rows(seed=1, row_count=300), spark, tmp_path_factory.mktemp("rows"))


def test_few_values(engine):
    assert_same_rows(engine, [*odd.NAMES, *odd.WRITTEN, *odd.JOINED, "flag=true", *times_in("dotted", "instant")])


def test_many_values(engine, monkeypatch):
    without_listing(monkeypatch)
    assert_same_rows(engine, odd.NAMES + odd.TEXTS + odd.NUMBERS)


@pytest.mark.parametrize("name", odd.TIME_COLUMNS)
def test_times(engine, name, monkeypatch):
    without_listing(monkeypatch)
    assert_same_rows(engine, times_in(name), time=name, timezone="Europe/Berlin", repeated_hour="first")


def test_a_column_that_ignores_case_is_read_as_written(spark):
    rows = spark.sql("SELECT id, collate(if(id < 3, 'DE', 'de'), 'UTF8_LCASE') AS country FROM range(6)")
    assert_same_rows(as_source(rows).engine, ["country=de"])


def test_accents_apart_from_their_letters_are_refused(spark, tmp_path, monkeypatch):
    without_listing(monkeypatch)
    engine = engine_holding(pa.table({"id": [1, 2], "note": ["ne\u0301e", "NÉE"]}), spark, tmp_path)
    with readers(engine) as (_, of_engine), pytest.raises(ValueError, match="Compose them"):
        of_engine.test_of(of_engine.parse("note~née"))
