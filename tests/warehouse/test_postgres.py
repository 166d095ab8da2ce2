"""The connection to a real server: what comes back, what is allowed, and how it ends."""

import math
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import ibis
import pytest

import misslens
from misslens.analysis.connecting import named_data
from misslens.core.addresses import parse_login
from misslens.core.errors import Cancelled, InputError
from misslens.core.progress import Progress
from misslens.reading.warehouse import postgres_session
from misslens.reading.warehouse.postgres_catalog import Catalog
from misslens.reading.warehouse.postgres_session import own_session
from tests.postgres_server import HOST, PASSWORD, READER

SLEEPERS = "SELECT pid FROM pg_stat_activity WHERE application_name = 'MissLens' AND wait_event = 'PgSleep'"


def fetched(postgres, table):
    engine = named_data(postgres.url, table).engine
    return engine.fetch(engine.table).to_pydict()


def until_asleep(postgres):
    deadline = time.monotonic() + 30
    while not postgres.execute(SLEEPERS):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def odd_defaults(postgres):
    for setting in ("extra_float_digits = -3", "DateStyle = German", "standard_conforming_strings = off"):
        postgres.execute(f"ALTER ROLE {READER} SET {setting}")
    try:
        yield
    finally:
        postgres.execute(f"ALTER ROLE {READER} RESET ALL")


def test_values_come_back_exactly_whatever_the_defaults(postgres):
    postgres.execute("CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN share AS float8")
    values = {
        "int8": (2**63 - 1, 2**63 - 1),
        "float8": (0.1 + 0.2, 0.1 + 0.2),
        "share": ("-Infinity", -math.inf),
        "numeric": ("0.12345678901234567890123", "0.12345678901234567890123"),
        "text": ('\\.\r\n"é",', '\\.\r\n"é",'),
        "varchar(3)": ("", ""),
        "char(4)": ("a", "a"),
        "bool": (False, False),
        "timestamptz": ("2024-03-10 07:30:00.000001Z", datetime(2024, 3, 10, 7, 30, 0, 1, UTC)),
        "date": ("infinity", "infinity"),
        "mood": ("ok", "ok"),
        "float8[]": ("{0.1,0.9}", "[0.1,0.9]"),
        "jsonb": ('{"a": 1.10}', '{"a": 1.10}'),
        "uuid": ("0" * 32, "00000000-0000-0000-0000-000000000000"),
    }
    rows = [[stored for stored, _ in values.values()], [None] * len(values)]
    table = postgres.add_table({sql_type: sql_type for sql_type in values}, rows)
    with odd_defaults(postgres):
        assert fetched(postgres, table) == {name: [read, None] for name, (_, read) in values.items()}


def test_names_and_values_stay_text(postgres):
    odd = "a\"; DROP TABLE x; --'%s $1 {} \\"
    postgres.add_table({odd: "text"}, [(odd,), ("other",), (None,)], name=odd)
    engine = named_data(postgres.url, odd).engine
    table = engine.table
    with odd_defaults(postgres):
        assert engine.fetch(table.filter(table[odd] == odd)).to_pydict() == {odd: [odd]}
    assert engine.fetch(table).num_rows == 3
    assert engine.fetch(table.limit(0)).to_pydict() == {odd: []}


def test_a_table_is_found_as_an_analyst_would_name_it(postgres):
    postgres.execute("""
        CREATE SCHEMA "Risk"; CREATE SCHEMA lab;
        CREATE VIEW twin AS SELECT 1 AS n; CREATE VIEW "Twin" AS SELECT 2 AS n; CREATE VIEW lab.twin AS SELECT 3 AS n;
        CREATE MATERIALIZED VIEW "Risk"."May.v2" AS SELECT 4 AS n;
        CREATE VIEW lab.pair AS SELECT 5 AS n; CREATE VIEW "Risk".pair AS SELECT 6 AS n
    """)
    names = {"twin": 1, "public.twin": 1, "Twin": 2, "LAB.twin": 3, "May.v2": 4, '"Risk"."May.v2"': 4, "risk.pair": 6}
    catalog = Catalog(parse_login(postgres.url))
    for name, number in names.items():
        full_name = catalog.table_named(name).full_name
        assert postgres.execute(f"TABLE {full_name}") == [(number,)]
        assert catalog.table_named(full_name).full_name == full_name
    assert fetched(postgres, "May.v2") == {"n": [4]}
    for name, words in {"pair": "Several tables", "twim": "no table.*It has .*twin", None: "Give --table"}.items():
        with pytest.raises(InputError, match=words):
            catalog.table_named(name)


def test_only_what_was_granted_is_read(postgres):
    table = postgres.add_table({"open": "int", "closed": "int"}, [(1, 2)])
    engine = named_data(postgres.url, table).engine
    query = engine.table
    postgres.execute(f"REVOKE ALL ON {table} FROM {READER}")
    with pytest.raises(InputError, match=r"permission denied.*Ask its owner"):
        engine.fetch(query)
    with pytest.raises(InputError, match="may not read"):
        named_data(postgres.url, table)
    postgres.execute(f"GRANT SELECT (open) ON {table} TO {READER}")
    assert fetched(postgres, table) == {"open": [1]}


def test_one_reading_sees_one_state_and_cannot_write(postgres):
    table = postgres.add_table({"n": "int"}, [(1,)])
    postgres.execute(f"GRANT INSERT ON {table} TO {READER}")
    engine = named_data(postgres.url, table).engine
    with engine.reading() as session:
        assert engine.fetch(engine.table).num_rows == 1
        postgres.execute(f"INSERT INTO {table} VALUES (2)")
        assert engine.fetch(engine.table).num_rows == 1
        with pytest.raises(InputError, match="read-only transaction"):
            session.rows(f"INSERT INTO {table} VALUES (3) RETURNING n")
    assert engine.fetch(engine.table).num_rows == 2


@pytest.mark.grid
@pytest.mark.parametrize("autocommit", [True, False])
def test_a_callers_ibis_table_is_read_exactly_and_its_connection_left_alone(postgres, autocommit):
    rows = [(1, "0.5"), (1, "0.499999999999"), (0, "0.499999999999"), (0, "0.1"), (0, "0.1"), (0, "NaN")]
    name = postgres.add_table({"label": "int", "score": "numeric"}, rows)
    with postgres.as_reader() as connection:
        table = ibis.postgres.from_connection(connection).table(name)
        connection.autocommit = autocommit
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        status = connection.info.transaction_status
        result = misslens.evaluate(table, label="label", score="score", threshold=0.5, keep_negatives=1)
        assert result.json["counts"] == {"tp": 1, "fp": 0, "fn": 1, "tn": 3}
        assert connection.info.transaction_status == status
        assert connection.execute("SHOW TimeZone").fetchone() == ("Asia/Tokyo",)
        assert connection.execute("SHOW transaction_read_only").fetchone() == ("off",)


def test_each_way_to_give_the_password(postgres, monkeypatch, tmp_path):
    monkeypatch.delenv("PGPASSWORD", raising=False)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    login = parse_login(postgres.address)
    postgres.add_table({"n": "int"}, [])
    with pytest.raises(InputError, match="asks for a password"):
        Catalog(login)
    with pytest.raises(InputError, match="did not accept the user and password"):
        Catalog(parse_login(f"{postgres.address}?password=wrong"))
    with pytest.raises(InputError, match='database "postgresx" does not exist'):
        Catalog(parse_login(f"{postgres.url}x"))
    (tmp_path / "pgpass").touch(mode=0o600)
    (tmp_path / "pgpass").write_text("*:*:*:*:" + PASSWORD.replace("\\", "\\\\").replace(":", "\\:"), "utf-8")
    Catalog(login)
    (tmp_path / "pgpass").unlink()
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    Catalog(login)


def test_the_environment_cannot_lead_to_another_host(postgres, monkeypatch):
    with socket.create_server((HOST, 0)) as other:
        monkeypatch.setenv("PGPORT", str(other.getsockname()[1]))
        # No address at all, so libpq would fail if it took it.
        monkeypatch.setenv("PGHOSTADDR", "elsewhere")
        with own_session(parse_login(postgres.url)) as session:
            assert session.rows("SELECT inet_server_port()") == [(postgres.port,)]


def test_a_silent_server_is_given_up(monkeypatch):
    monkeypatch.setattr(postgres_session, "_SECONDS_TO_CONNECT", 2)
    with socket.create_server((HOST, 0)) as silent, pytest.raises(InputError, match="did not answer within 2 seconds"):
        Catalog(parse_login(f"postgresql://me@{HOST}:{silent.getsockname()[1]}/db"))


@pytest.fixture
def ctrl_c_interrupts():
    """A process that a shell starts in the background ignores it."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.usefixtures("ctrl_c_interrupts")
@pytest.mark.parametrize("ending", [Cancelled, KeyboardInterrupt])
def test_cancel_and_ctrl_c_stop_the_query_on_the_server(postgres, ending):
    progress = Progress()

    def stop():
        until_asleep(postgres)
        if ending is Cancelled:
            progress.cancel()
        else:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with own_session(parse_login(postgres.url)) as session, ThreadPoolExecutor() as pool, progress.watching():
        pool.submit(stop)
        with pytest.raises(ending):
            session.write_csv("SELECT pg_sleep(60)", print)
        assert postgres.execute(SLEEPERS) == []


def test_a_crash_mid_query_is_told_plainly_and_the_next_try_reconnects(postgres):
    postgres.execute("CREATE VIEW sleeper AS SELECT 1 AS n, pg_sleep(60)::text AS slept")
    engine = named_data(postgres.url, "sleeper").engine
    with ThreadPoolExecutor() as pool:
        fetching = pool.submit(engine.fetch, engine.table)
        until_asleep(postgres)
        postgres.stop()
        postgres.start()
        with pytest.raises(InputError, match=r"connection to .* was lost"):
            fetching.result()
    postgres.execute("CREATE OR REPLACE VIEW sleeper AS SELECT 1 AS n, 'no' AS slept")
    assert engine.fetch(engine.table).to_pydict() == {"n": [1], "slept": ["no"]}
