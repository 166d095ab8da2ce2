"""A condition must select the same rows in an engine as in a file, and have the same mistakes."""

from contextlib import closing, contextmanager

import ibis
import numpy as np
import pyarrow as pa
import pytest

from misslens.core.errors import InputError, Question
from misslens.reading.columns import comparisons, filters
from misslens.reading.columns.filters import ConditionReader
from misslens.reading.engine.database import Database
from misslens.reading.warehouse.asked import Asked
from misslens.reading.warehouse.conditions import columns
from misslens.reading.warehouse.conditions.reader import EngineConditions
from misslens.reading.warehouse.fetched_tables import fetched_table
from misslens.settings.conditions import comparison_text
from misslens.settings.settings import Settings
from tests.warehouse.odd_rows import COUNTRIES, ODD_NAME, engine_holding, odd_rows

SIGNS = ("=", "!=", "<", "<=", ">", ">=")
NAMES = [comparison_text("country", "=", value) for value in COUNTRIES if value is not None]
NAMES += ["country=nl", "country=De", "country=1", "country!=DE", "country=New York", "country=Food and Drink"]
NAMES += ['country="a\0b"', 'country="\\\1${\0"', "flag=true", "flag=", "tags=", comparison_text(ODD_NAME, "=", "x")]
WORDS = (
    "refund",
    "école",
    "οδος",
    "kelvin",
    "istanbul",
    "返金",
    "50%",
    "e_f",
    "a\\b",
    "[x]",
    "^$",
    "${x}",
    "😀",
    "\0",
    ".",
)
TEXTS = [comparison_text("note", sign, word) for sign in ("~", "has") for word in WORDS]
TEXTS += ["tags has card", "tags has web", "tags has gift card", "account~99", "length(note)<=1", "length(country)=2"]
NUMBERS = [f"amount{sign}55.9" for sign in SIGNS] + [f"small{sign}0.1" for sign in SIGNS]
NUMBERS += [f"{name}{test}" for name in ("amount", "price", "plain") for test in ("=", "=55.90", "=5", "<0", ">=0.1")]
NUMBERS += ["amount>=inf", "amount=nan", "small<1e300", "account=9007199254740993123", "account<6", "flag>0"]
WRITTEN = ["written>1000", "written<0", "written=55.90", "amount~55", "length(price)=5"]
SPANS = ("=2025-03-30", "<=2025-03", ">2025-10-26 02:30", "<1970-01-01", "=")
JOINED = ["not (amount>5 or country=DE) and not small<0.3", "country=NL and amount>5 or not note~refund"]


def times_in(*names):
    texts = [f"{name}{test}" for name in names for test in SPANS]
    return texts + [test.format(name) for name in names for test in ("hour({})<3", "hour({})=23", "weekday({})=Sun")]


@pytest.fixture(scope="module", params=["DuckDB", "PostgreSQL"])
def engine(request):
    return engine_holding(odd_rows(seed=1, row_count=300), request.param, request)


@pytest.fixture
def many_values(monkeypatch):
    for module in (comparisons, filters, columns):
        monkeypatch.setattr(module, "MOST_VALUES_LISTED", 1)


@contextmanager
def readers(engine, first_row_count=None, **options):
    """Of the rows as a file, and of the engine's."""
    settings = Settings().changed(**options)
    with closing(Database()) as database, engine.reading():
        rows = engine.fetch(engine.table.order_by("id"))
        table = fetched_table(database, "scores", engine.table.columns, rows)
        first_rows = fetched_table(database, "scores", engine.table.columns, rows[:first_row_count])
        asked = Asked(engine.table, first_rows, settings, engine.name, engine.fetch)
        yield ConditionReader(table, settings), EngineConditions(asked)


def assert_same_rows(engine, texts, first_row_count=None, **options):
    with readers(engine, first_row_count, **options) as (of_file, of_engine):
        conditions = [of_engine.parse(text) for text in texts]
        tests = {f"test{place}": of_engine.test_of(condition) for place, condition in enumerate(conditions)}
        answers = engine.fetch(engine.table.select("id", **tests)).sort_by("id")
        for text, condition, answer in zip(texts, conditions, answers.columns[1:], strict=True):
            assert condition == of_file.parse(text)
            expected = of_file.rows_meeting(condition, None).tolist()
            assert answer.to_pylist() == expected, text
            assert of_engine.fetched_rows_meeting(condition, of_file.rows.table, 4).tolist() == expected[:4], text


def test_few_values(engine):
    assert_same_rows(engine, NAMES + TEXTS[::3] + NUMBERS[::2] + WRITTEN + JOINED + times_in("dotted"))


@pytest.mark.usefixtures("many_values")
def test_many_values(engine):
    assert_same_rows(engine, [name for name in NAMES if "flag" not in name] + TEXTS + NUMBERS + JOINED)


@pytest.mark.grid
@pytest.mark.usefixtures("many_values")
@pytest.mark.parametrize("name", ["local", "instant", "day", "iso", "offset", "unix"])
@pytest.mark.parametrize(
    "zone",
    [
        {},
        {"timezone": "Europe/Berlin", "repeated_hour": "first"},
        {"timezone": "Europe/Berlin", "repeated_hour": "second"},
        {"timezone": "America/St_Johns"},
    ],
)
def test_times(engine, name, zone):
    texts = times_in(name)
    if zone or name in ("instant", "offset", "unix"):
        texts.append(f"{name}<=2025-10-26 00:45+00:00")
    assert_same_rows(engine, texts, time=name, **zone)


@pytest.mark.usefixtures("many_values")
def test_words_for_no_value(engine):
    texts = ["amount<0", "amount=", "plain<0", "account<0", "local<2000-01-01", "iso<2000-01-01", "hour(local)=5"]
    assert_same_rows(engine, texts, missing=["-999", "1969-12-28 05:30:00", "1969-12-28T05:30:00"])


def test_a_spelling_far_down_the_table_decides_for_the_first_rows(request):
    rows = pa.table({"id": range(8), "country": ["DE"] * 6 + ["de", "a\0b"]})
    assert_same_rows(engine_holding(rows, "DuckDB", request), ["country=de", 'country="a\0b"'], first_row_count=3)


@pytest.mark.usefixtures("many_values")
def test_accents_apart_from_their_letters(engine, request):
    rows = pa.table({"id": range(4), "note": ["ne\u0301e", "NÉE", "née\u0301", "nee"]})
    assert_same_rows(engine_holding(rows, engine.name, request), ["note~née", "note has ne\u0301e"])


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
def test_mistakes_are_the_same(engine, text):
    with readers(engine) as (of_file, of_engine):
        with pytest.raises(InputError) as expected:
            of_file.checked_rows(of_file.parse(text), None)
        with pytest.raises(InputError) as raised:
            condition = of_engine.parse(text)
            of_engine.check(condition, is_met=of_engine.asked.has_row(of_engine.test_of(condition)), is_strict=True)
    assert str(raised.value) == str(expected.value)


@pytest.mark.usefixtures("many_values")
@pytest.mark.parametrize(
    ("text", "remedy"),
    [("written>5", "Cast it to a number"), ("hour(dotted)<6", "to a timestamp"), ("amount~55", "Cast it to text")],
)
def test_what_the_engine_would_read_otherwise_is_refused(engine, text, remedy):
    with readers(engine) as (_, of_engine), pytest.raises(InputError, match=remedy):
        of_engine.test_of(of_engine.parse(text))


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


def test_a_very_long_condition(request):
    engine = engine_holding(pa.table({"id": range(4), "n": [1, 250, 2000, None]}), "DuckDB", request)
    assert_same_rows(engine, [" or ".join(f"n>{bound}" for bound in range(200, 320))])
