"""Conditions on the odd rows, and the check that an engine and a file agree on them."""

from contextlib import closing, contextmanager

from misslens.reading.columns.conditions import comparisons, filters
from misslens.reading.columns.conditions.filters import ConditionReader
from misslens.reading.engine.database import Database
from misslens.reading.warehouse.asked import Asked
from misslens.reading.warehouse.conditions import columns
from misslens.reading.warehouse.conditions.reader import EngineConditions
from misslens.reading.warehouse.fetched_tables import store_in_fixed_order, stored_table
from misslens.settings.conditions import comparison_text
from misslens.settings.settings import Settings
from tests.warehouse.odd_rows import COUNTRIES, ODD_NAME

SIGNS = ("=", "!=", "<", "<=", ">", ">=")
NAMES = [comparison_text("country", "=", value) for value in COUNTRIES if value is not None]
NAMES += ["country=nl", "country=De", "country=1", "country!=DE", "country=New York", "country=Food and Drink"]
NAMES += ['country="a\0b"', 'country="\\\1${\0"', "tags=", comparison_text(ODD_NAME, "=", "x")]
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
TIME_COLUMNS = ("local", "instant", "day", "iso", "offset", "unix")
JOINED = ["not (amount>5 or country=DE) and not small<0.3", "country=NL and amount>5 or not note~refund"]


def times_in(*names):
    texts = [f"{name}{test}" for name in names for test in SPANS]
    return texts + [test.format(name) for name in names for test in ("hour({})<3", "hour({})=23", "weekday({})=Sun")]


def without_listing(monkeypatch):
    """Every column then has very many values."""
    for module in (comparisons, filters, columns):
        monkeypatch.setattr(module, "MOST_VALUES_LISTED", 1)


def _as_table(database, names, rows):
    """In the order of the ids, which are the first column."""
    assert names[0] == "id"
    return stored_table(database, "scores", names, store_in_fixed_order(database, rows))


@contextmanager
def readers(engine, first_row_count=None, **options):
    """Of the rows as a file, and of the engine's."""
    settings = Settings().changed(**options)
    with closing(Database()) as database, engine.reading():
        rows = engine.fetch(engine.table.order_by("id"))
        table = _as_table(database, engine.table.columns, rows)
        first_rows = _as_table(database, engine.table.columns, rows[:first_row_count])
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
