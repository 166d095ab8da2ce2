"""Reads one table of an engine for one analysis, and asks the engine again only when the settings need it."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from ibis.expr import types as ir

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.reading.counted_reading import refuse_what_reads_filtered_rows, splits_a_step, stated_cuts
from misslens.reading.engine.database import Database, Lease
from misslens.reading.engine.table import Table
from misslens.reading.renamed_columns import apply_renames
from misslens.reading.warehouse.asked import Asked
from misslens.reading.warehouse.engine import Engine
from misslens.reading.warehouse.fetched_tables import append_rows, store_in_fixed_order, stored_table
from misslens.reading.warehouse.plain_columns import named, numbered, with_plain_columns
from misslens.reading.warehouse.queries import Queries
from misslens.reading.warehouse.reduction import Reduction
from misslens.settings.every_row import refuse_what_needs_every_row
from misslens.settings.settings import Settings

_FIRST_ROWS = 5000
_TRIES = 2


class _Reduced(NamedTuple):
    """A table, and the query that counted its rows but for the grid."""

    plan: Hashable
    table: Table


class WarehouseReader:
    """The first rows of a table, from which roles are guessed, and then its reduction."""

    def __init__(self, engine: Engine, name: str, database: Database) -> None:
        self._engine = engine
        self._name = name
        self._database = database
        self._queries = Queries(engine)
        self._latest: _Reduced | None = None
        self._digests: dict[Hashable, int] = {}

    @cached_property
    def _table(self) -> ir.Table:
        return with_plain_columns(self._engine.table, self._name)

    @visits_rows
    def first_rows(self, settings: Settings) -> Table:
        """All the rows, if there are so few that even the negatives would be fetched."""
        rows = numbered(self._table)
        with self._queries.reading():
            some_rows = rows.limit(settings.keep_negatives + 1)
            row_count = self._queries.fetch(some_rows.aggregate(n=some_rows.count())).column(0)[0].as_py()
            is_small = row_count <= settings.keep_negatives
            fetched = self._queries.fetch(rows if is_small else rows.limit(_FIRST_ROWS))
            self._queries.forget()
        table = self._as_table(store_in_fixed_order(self._database, fetched))
        table.is_first_rows = not is_small
        return table

    @visits_rows
    def reduced(self, first_rows: Table, settings: Settings) -> Table:
        """The same object as last time, if that serves. The settings have their roles settled."""
        table = named(self._table, [first_rows.names[column] for column in first_rows.written_columns])
        asked = Asked(table, first_rows, settings, self._engine.name, self._queries.fetch)
        for _ in range(_TRIES):
            with self._queries.reading():
                reduced = self._reduce(Reduction(asked))
                if reduced is not None:
                    return reduced
                self._queries.forget()
                self._digests = {}
                self._latest = None
        raise InputError(
            f"{self._name} keeps changing while it is read.",
            "Leave out the latest rows in a view, or read a copy of it.",
        )

    def _reduce(self, reduction: Reduction) -> Table | None:
        """None if the table changed between two queries."""
        settings = reduction.asked.settings
        if reduction.fits_entirely:
            rows = self._queries.fetch(numbered(self._table))
            self._queries.forget()
            return apply_renames(self._as_table(store_in_fixed_order(self._database, rows)), settings.renamed)
        refuse_what_reads_filtered_rows(settings)
        if reduction.hides_cases:
            refuse_what_needs_every_row(settings)
        plan = reduction.plan
        latest = self._latest
        if latest is not None and latest.plan == plan and not splits_a_step(latest.table, settings):
            return latest.table

        whole_rows = reduction.whole_rows()
        counts = reduction.counts(stated_cuts(reduction.asked.first_rows, settings))
        part = reduction.counted_part(counts)
        if part is None or self._were_edited(counts.digests):
            return None
        stored = store_in_fixed_order(self._database, whole_rows)
        columns = reduction.asked.table.columns
        append_rows(self._database, stored, {columns.index(name): cells for name, cells in counts.cells().items()})
        table = apply_renames(self._as_table(stored), settings.renamed)
        # The empty cells of counted rows would mislead a guess of which column is the id.
        table.sample = table.sample[: whole_rows.num_rows or None]
        table.counted = part
        table.answers = reduction.group_keys.answers(table)
        self._latest = _Reduced(plan, table)
        self._digests |= counts.digests
        self._queries.forget_unused()
        return table

    def _were_edited(self, digests: dict[Hashable, int]) -> bool:
        """Whether the whole rows have changed since an earlier count, in a column that both have read."""
        return any(self._digests.get(name, digest) != digest for name, digest in digests.items())

    def _as_table(self, stored: Lease) -> Table:
        return stored_table(self._database, self._name, self._table.columns, stored)
