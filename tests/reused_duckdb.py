"""Starting DuckDB takes longer than reading most tests' data, so a closed one is emptied and used again."""

import weakref
from collections import deque
from contextlib import suppress

import duckdb

from misslens.reading.engine.database import sql_literal

_EMPTY = """
    ATTACH ':memory:' AS spare; USE spare;
    DETACH DATABASE IF EXISTS packed; DETACH memory;
    ATTACH ':memory:' AS memory; USE memory; DETACH spare
"""
_idle = deque()


class ReusedDuckDB:
    """Stands in for the connection of a `Database`."""

    def __init__(self, config):
        folder = config["temp_directory"]
        self._settings = config | {"temp_directory": None}
        self._cursors = weakref.WeakSet()
        self._connection = _idle_connection(self._settings, folder) or duckdb.connect(config=config)

    def execute(self, sql):
        self._connection.execute(sql)

    def cursor(self):
        cursor = self._connection.cursor()
        self._cursors.add(cursor)
        return cursor

    def close(self):
        connection, self._connection = self._connection, None
        if connection is None:
            return
        # A cursor that is still about could reach the next user's tables.
        if self._cursors:
            connection.close()
            return
        try:
            connection.execute(_EMPTY)
        except duckdb.Error:
            connection.close()
        else:
            _idle.append((self._settings, connection))


def _idle_connection(settings, folder):
    # DuckDB refuses another folder once it has used one.
    with suppress(IndexError, duckdb.Error):
        its_settings, connection = _idle.pop()
        if its_settings == settings:
            return connection.execute(f"SET temp_directory = {sql_literal(folder)}")
    return None
