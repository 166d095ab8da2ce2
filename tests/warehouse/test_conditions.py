"""A condition must select the same rows in an engine as in a file, and have the same mistakes."""

import ibis
import numpy as np
import pyarrow as pa
import pytest

from misslens.core.errors import InputError, Question
from tests.warehouse import odd_conditions as odd
from tests.warehouse.odd_conditions import assert_same_rows, readers, times_in, without_listing
from tests.warehouse.odd_rows import engine_holding, odd_rows

only_postgres = pytest.mark.parametrize("engine", ["PostgreSQL"], indirect=True)
"""For what the file reader decides, so that the engine hardly matters."""


@pytest.fixture(scope="module", params=["DuckDB", "PostgreSQL"])
def engine(request):
    return engine_holding(odd_rows(seed=1, row_count=300), request.param, request)


@pytest.fixture
def many_values(monkeypatch):
    without_listing(monkeypatch)


@pytest.mark.grid
@pytest.mark.parametrize(
    "texts",
    [odd.NAMES, odd.TEXTS, odd.NUMBERS, [*odd.WRITTEN, *odd.JOINED, "flag=true", "flag=", *times_in("dotted")]],
    ids=["names", "texts", "numbers", "others"],
)
@only_postgres
def test_few_values(engine, texts):
    assert_same_rows(engine, texts)


@pytest.mark.grid
@pytest.mark.usefixtures("many_values")
@pytest.mark.parametrize("texts", [odd.NAMES, odd.TEXTS, odd.NUMBERS], ids=["names", "texts", "numbers"])
def test_many_values(engine, texts):
    assert_same_rows(engine, texts)


@pytest.mark.grid
@pytest.mark.usefixtures("many_values")
@pytest.mark.parametrize("name", odd.TIME_COLUMNS)
def test_times(engine, name):
    zones = {
        "local": {"timezone": "Europe/Berlin", "repeated_hour": "first"},
        "iso": {"timezone": "Europe/Berlin", "repeated_hour": "second"},
        "instant": {"timezone": "Europe/Berlin"},
        "offset": {"timezone": "America/St_Johns"},
        "day": {"timezone": "Asia/Tokyo"},
    }
    texts = [*times_in(name), f"{name}<=2025-10-26 00:45+00:00"]
    assert_same_rows(engine, texts, time=name, **zones.get(name, {}))


@pytest.mark.grid
@pytest.mark.usefixtures("many_values")
def test_words_for_no_value(engine):
    texts = ["amount<0", "amount=", "plain<0", "account<0", "local<2000-01-01", "iso<2000-01-01", "hour(local)=5"]
    assert_same_rows(engine, texts, missing=["-999", "1969-12-28 05:30:00", "1969-12-28T05:30:00"])


def test_a_spelling_far_down_the_table_decides_for_the_first_rows(request):
    rows = pa.table({"id": range(8), "country": ["DE"] * 6 + ["de", "a\0b"]})
    assert_same_rows(engine_holding(rows, "DuckDB", request), ["country=de", 'country="a\0b"'], first_row_count=3)


@pytest.mark.grid
@pytest.mark.usefixtures("many_values")
def test_accents_apart_from_their_letters(engine, request):
    rows = pa.table({"id": range(4), "note": ["ne\u0301e", "NÉE", "née\u0301", "nee"]})
    assert_same_rows(engine_holding(rows, engine.name, request), ["note~née", "note has ne\u0301e"])


@pytest.mark.grid
@pytest.mark.parametrize(
    "text",
    [
        "country=Food and Drnik",
        "country=DE and country=NL",
        "note~absent",
        "amount=123",
        "amount>much",
        "local>yesterday",
        "local>2025-03-30 10:00+02:00",
        "hour(amount)<6",
        "hour(local)<25",
        "weekday(day)=3",
        "cuontry=DE",
    ],
)
@only_postgres
def test_mistakes_are_the_same(engine, text):
    with readers(engine) as (of_file, of_engine):
        with pytest.raises(InputError) as expected:
            of_file.checked_rows(of_file.parse(text), None)
        with pytest.raises(InputError) as raised:
            condition = of_engine.parse(text)
            of_engine.check(condition, is_met=of_engine.asked.has_row(of_engine.test_of(condition)), is_strict=True)
    assert str(raised.value) == str(expected.value)


@pytest.mark.grid
@pytest.mark.usefixtures("many_values")
@pytest.mark.parametrize(
    ("text", "remedy"),
    [("written>5", "Cast it to a number"), ("hour(dotted)<6", "to a timestamp"), ("amount~55", "Cast it to text")],
)
@only_postgres
def test_what_the_engine_would_read_otherwise_is_refused(engine, text, remedy):
    with readers(engine) as (_, of_engine), pytest.raises(InputError, match=remedy):
        of_engine.test_of(of_engine.parse(text))


@pytest.mark.grid
@pytest.mark.parametrize(
    ("time", "error", "words"),
    [("2025-03-30T02:30", InputError, "skipped"), ("2025-10-26T02:30", Question, "showed twice")],
)
def test_an_hour_that_the_clocks_skipped_or_repeated_is_found_far_down(request, time, error, words):
    times = np.array(["2025-01-01T10:00", "2025-06-01T10:00", time, "9999-12-31"], "datetime64[us]")
    engine = engine_holding(pa.table({"id": range(4), "time": times}), "DuckDB", request)
    with readers(engine, 2, timezone="Europe/Berlin") as (_, of_engine), pytest.raises(error, match=words):
        of_engine.test_of(of_engine.parse("hour(time)<6"))


def test_no_long_list_of_values_is_sent_where_the_engine_can_compare(request):
    names = [f"Shop {number} {'ab'[number % 2]}" for number in range(600)]
    engine = engine_holding(pa.table({"id": range(600), "name": names}), "DuckDB", request)
    assert_same_rows(engine, ["name has A"])
    with readers(engine) as (_, of_engine):
        assert "Shop" not in ibis.to_sql(of_engine.test_of(of_engine.parse("name has A")))
