"""The files of one analysis, each opened once."""

import threading
import weakref
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from misslens.core.errors import Question
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.names import file_of, split_file_column
from misslens.reading.counted_reading import refuse_labels_from_elsewhere
from misslens.reading.engine.database import Database
from misslens.reading.engine.file_signatures import FileSignatures
from misslens.reading.engine.table import Table
from misslens.reading.formats.opening import open_table
from misslens.reading.renamed_columns import apply_renames
from misslens.reading.sources import FileSource, SourceLike, as_source
from misslens.reading.warehouse.source import WarehouseSource
from misslens.settings.settings import Settings
from misslens.settings.spec import Stage

if TYPE_CHECKING:
    from misslens.reading.warehouse.reader import WarehouseReader

Opened = TypeVar("Opened")

_MAIN_DATA = ("scores", True)
_MOST_KEPT = 48
"""More than one analysis can use at a time, even with a dozen compared files."""


class _Kept(NamedTuple):
    """A table or a join, and what it was made from."""

    made_from: tuple[Any, ...]
    value: object


class OpenFiles:
    """The main data and the files that settings name, as tables in one database."""

    def __init__(self, data: SourceLike, database: Database | None = None) -> None:
        """Files that use the `database` of others are closed with those."""
        self.source = as_source(data)
        self.database = database or Database()
        self._kept: dict[Hashable, _Kept] = {}
        """By purpose, the least recently used first."""
        self._lock = threading.Lock()
        self._has_keeper = False

    def close(self) -> None:
        if not self._has_keeper:
            self._kept.clear()
            self.database.close()

    def close_only_with(self, keeper: object) -> None:
        """The tables then stay readable for as long as `keeper` exists."""
        self._has_keeper = True
        weakref.finalize(keeper, self.database.close)

    @visits_rows
    def scores(self, settings: Settings, path: str | None = None) -> Table:
        """The main data, or else the file at `path`, which is laid out like it.

        Of a large table in an engine it gives the first rows, until `reduced` finds that all can be fetched.
        """
        source = self.source if path is None else FileSource(Path(path))
        # A column that a compared file supplies is not lacking.
        renames = [one for one in settings.renamed if not file_of(one.rpartition("=")[0], settings.compare_file)]
        table = self.open_once(
            purpose=("scores", path is None),
            made_from=(path, settings.key(Stage.TABLE), settings.pair_by_row, renames),
            make=lambda: apply_renames(source.open_table(self.database, settings), renames),
        )
        if table.is_first_rows:
            refuse_labels_from_elsewhere(settings)
        return table

    @visits_rows
    def reduced(self, settings: Settings) -> Table:
        """A large table in an engine, as whole and counted rows. The settings have their roles settled."""
        table = self._warehouse.reduced(self.scores(settings), settings)
        if table.counted is None:
            with self._lock:
                self._kept[_MAIN_DATA] = self._kept[_MAIN_DATA]._replace(value=table)
        return table

    @visits_rows
    def side_file(self, path: str, settings: Settings) -> Table:
        """A file with a layout of its own: labels, an incident log or another detector's scores."""
        renames = [one for one in settings.renamed if not split_file_column(one.rpartition("=")[0])]
        return self.open_once(
            purpose=("side", path),
            made_from=(settings.key(Stage.TABLE), settings.pair_by_row),
            make=lambda: apply_renames(self._open_side_file(Path(path), settings), renames),
        )

    def signatures_of(self, path: Path) -> list[FileSignatures]:
        """The signatures taken when this file, or the parts of this folder, were read."""
        with self._lock:
            tables = [kept.value for kept in self._kept.values() if isinstance(kept.value, Table)]
        return [table.signatures for table in tables if _was_read_from(table, path)]

    def open_once(self, *, purpose: Hashable, made_from: tuple[Any, ...], make: Callable[[], Opened]) -> Opened:
        """Keeps the latest table for each purpose. One that is let go lasts while a result still uses it."""
        kept = self._kept.get(purpose)
        if kept is None or kept.made_from != made_from:
            kept = _Kept(made_from, make())
        with self._lock:
            self._kept.pop(purpose, None)
            self._kept[purpose] = kept
            while len(self._kept) > _MOST_KEPT:
                oldest_purpose = next(iter(self._kept))
                del self._kept[oldest_purpose]
        self.database.free_expired_leases()
        return cast(Opened, kept.value)

    @cached_property
    def _warehouse(self) -> "WarehouseReader":
        assert isinstance(self.source, WarehouseSource)
        return self.source.reader(self.database)

    def _open_side_file(self, path: Path, settings: Settings) -> Table:
        """The layout settings describe the main file, so another gets them only when it has a question."""
        try:
            table = open_table(self.database, path, Settings(pair_by_row=settings.pair_by_row))
            if settings.pad_rows or settings.quotes:
                # A large file asks what these answer only once its rows are read.
                table.hold([0])
            return table
        except Question as question:
            asks_for_header = any("header_row" in change for _, change in question.choices)
            header_row = settings.header_row if asks_for_header else None
            return open_table(self.database, path, replace(settings, header_row=header_row, separator=None))


def _was_read_from(table: Table, path: Path) -> bool:
    return any(file.is_relative_to(path) for file in table.signatures.paths)
