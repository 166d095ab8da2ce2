"""Seeded rows whose cells are as awkward as a condition can meet, and the engines that hold them."""

import math
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa

from misslens.analysis.connecting import named_data
from misslens.reading.warehouse.ibis_engine import ibis_source
from tests.warehouse.tables import in_duckdb

ODD_NAME = 'it\'s "a" `b` %s $1'
COUNTRIES = [
    "DE",
    "de",
    " DE\t",
    "NL",
    "Food and Drink",
    "a\\b",
    "o'k",
    '"q"',
    "5%",
    "a_b",
    "$1",
    "${x}",
    "{}",
    "",
    None,
]
COUNTRIES += ["1.0", "NA", "New\xa0York", "é", "'; DROP TABLE t; --", "\\'"]
NOTES = [
    "Refund now",
    "refunded",
    "no REFUND.",
    "re_fund",
    "50% off",
    "ÉCOLE privée",
    "ΟΔΟΣ",
    "\u212aelvin",
    "İstanbul",
]
NOTES += ["返金してください", "a\\b [x] ^$", "two\nrefund\nlines", "éclair-refundé", " 😀 ", "${x}", "", None]
TAGS = ["card;web", "gift card; web", "WEB", "card", "web;", '["card"; "app"]', "", None]
AMOUNTS = [0.1, 5.0, 55.9, 900.0, -999.0, -0.0, 1e300, math.inf, -math.inf, math.nan, None]
PLAIN_NUMBERS = ["5", " 5.0 ", "55.90", "1e3", "-.5", "+7", "NA", "-", "-999", "", None]
WRITTEN_NUMBERS = ["1,200.50", "$5", "(3.5)", "55.9", "n/a", "", None]
BEFORE_SUMMER = datetime(2025, 3, 29, 20)
BEFORE_WINTER = datetime(2025, 10, 25, 20)
_SQL_TYPES = {
    "bool": "boolean",
    "int64": "bigint",
    "float": "float4",
    "double": "float8",
    "string": "text",
    "date32[day]": "date",
    "timestamp[us]": "timestamp",
    "timestamp[us, tz=UTC]": "timestamptz",
    "decimal128(9, 2)": "numeric(9, 2)",
}


def odd_rows(seed, row_count):
    generator = np.random.default_rng(seed)

    def drawn(values, arrow_type=None):
        return pa.array([values[place] for place in generator.integers(len(values), size=row_count)], arrow_type)

    # Around both changes of Berlin's clocks, the ends of days, and the time before 1970.
    instants = [start + timedelta(minutes=30 * step) for start in (BEFORE_SUMMER, BEFORE_WINTER) for step in range(60)]
    instants += [datetime(2025, 3, 30, 23, 59, 59, 999999), datetime(2025, 3, 30, 21, 59, 59, 999999)]
    recent = list(instants)
    instants.append(datetime(1969, 12, 28, 5, 30))
    unskipped = [time for time in instants if (time.month, time.day, time.hour) != (3, 30, 2)]
    label = generator.random(row_count) < 0.15
    columns = {
        "id": np.arange(row_count),
        "label": label.astype(np.int64),
        "score": np.round(generator.random(row_count) * 0.7 + 0.3 * label, 1),
        "country": drawn(COUNTRIES),
        "note": drawn(NOTES),
        "tags": drawn(TAGS),
        "amount": drawn(AMOUNTS),
        "small": drawn([0.1, 0.3, 0.5, math.nan, None], pa.float32()),
        "size": pa.array(np.round(generator.lognormal(3, 1, row_count), 1), mask=generator.random(row_count) < 0.1),
        "price": drawn([Decimal("0.10"), Decimal("55.90"), Decimal("900.00"), None], pa.decimal128(9, 2)),
        "account": drawn([5, 7, -999, 9007199254740993123, 9007199254740993124, None]),
        "flag": drawn([True, False, None]),
        "plain": drawn(PLAIN_NUMBERS),
        "written": drawn(WRITTEN_NUMBERS),
        "part": drawn(["train", "train", "Test", " Test", None]),
        "local": drawn([*unskipped, None], pa.timestamp("us")),
        "instant": drawn([*instants, None], pa.timestamp("us", "UTC")),
        "day": drawn([date(2025, 3, 29), date(2025, 3, 30), date(2025, 10, 26), date(1969, 12, 28), None]),
        "iso": drawn([*(time.isoformat() for time in unskipped), "2025-03-30", "NA", None]),
        "offset": drawn([*(time.isoformat() + zone for time in recent for zone in ("Z", "+05:30", "-02")), None]),
        "unix": drawn([*(int(time.replace(tzinfo=UTC).timestamp() * 1000) for time in recent), None]),
        "dotted": drawn([*(f"{time:%d.%m.%Y %H:%M}" for time in unskipped), None]),
        ODD_NAME: drawn(["x", "y", None]),
    }
    return pa.table(columns)


def source_holding(rows, engine_name, request):
    if engine_name == "DuckDB":
        return ibis_source(in_duckdb(rows))
    postgres = request.getfixturevalue("postgres")
    types = {field.name: _SQL_TYPES[str(field.type)] for field in rows.schema}
    return named_data(postgres.url, postgres.add_table(types, (row.values() for row in rows.to_pylist())))


def engine_holding(rows, engine_name, request):
    return source_holding(rows, engine_name, request).engine
