"""The test server must forbid what a warehouse's would, or the other tests prove little."""

import psycopg
import pytest


@pytest.mark.parametrize(
    "statement", ["DELETE FROM {}", "CREATE TEMP VIEW v AS TABLE {}", "CREATE TABLE t AS TABLE {}"]
)
def test_the_reader_may_only_select(postgres, statement):
    table = postgres.add_table({"a": "int"}, [(1,), (None,)])
    with postgres.as_reader() as connection:
        assert connection.execute(f"TABLE {table}").fetchall() == [(1,), (None,)]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute(statement.format(table))
