"""The tables and views of a PostgreSQL database, and the one that a name stands for."""

import difflib
from typing import NamedTuple

from misslens.core.addresses import DatabaseTable, Login
from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.reading.warehouse.postgres_session import own_session

_NAMES_SHOWN = 30
_TABLES = """
    SELECT n.nspname, c.relname, pg_catalog.pg_table_is_visible(c.oid), c.relispartition,
        pg_catalog.has_schema_privilege(n.oid, 'USAGE') AND pg_catalog.has_any_column_privilege(c.oid, 'SELECT')
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    ORDER BY n.nspname <> 'public', n.nspname, c.relname
"""


class _Listed(NamedTuple):
    """A table or a view, and how it stands to the user."""

    table: DatabaseTable
    is_on_search_path: bool
    is_partition: bool
    is_readable: bool


class Catalog:
    """What a database held at the moment of asking."""

    def __init__(self, login: Login) -> None:
        with own_session(login) as session:
            rows = session.rows(_TABLES)
        self._listed = [_Listed(DatabaseTable(login.address, schema, name), *facts) for schema, name, *facts in rows]
        self.offered = [one.table for one in self._listed if one.is_readable and not one.is_partition]
        """A partition can be named, but a year of them would bury the rest."""
        if not any(one.is_readable for one in self._listed):
            raise InputError("The database has no table that this user may read.", "Check the database and the user.")

    def table_named(self, name: str | None) -> DatabaseTable:
        if not name:
            raise InputError("An address needs a table.", f"Give --table, with one of {self._offer()}.")
        found = self._matches(name)
        if not found:
            raise InputError(f"The database has no table or view {quoted(name)}.", f"It has {self._offer(name)}.")
        if len(found) > 1:
            full_names = ", ".join(one.table.full_name for one in found[:_NAMES_SHOWN])
            raise InputError(f"Several tables are named {quoted(name)}.", f"Name one in full: {full_names}.")
        if not found[0].is_readable:
            raise InputError(f"This user may not read {quoted(name)}.", "Ask its owner for the right to select.")
        return found[0].table

    def _matches(self, name: str) -> list[_Listed]:
        """As SQL would find it; else in any schema; else in any case."""
        return (
            [one for one in self._listed if name == one.table.full_name]
            or [one for one in self._listed if name == one.table.name and one.is_on_search_path]
            or [one for one in self._listed if name in _spellings(one.table)]
            or [one for one in self._listed if name.casefold() in map(str.casefold, _spellings(one.table))]
        )

    def _offer(self, like: str = "") -> str:
        names = [table.short_name for table in self.offered]
        alike = difflib.get_close_matches(like, names)
        return quoted_list(dict.fromkeys([*alike, *names]), _NAMES_SHOWN)


def _spellings(table: DatabaseTable) -> list[str]:
    names = [table.name, f'"{table.name}"']
    schemas = ["", f"{table.schema}.", f'"{table.schema}".']
    return [schema + name for schema in schemas for name in names]
