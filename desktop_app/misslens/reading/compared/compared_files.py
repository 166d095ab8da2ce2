"""Opening the files of other detectors, and pairing their rows with those of the main table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.data.dataset import Times
from misslens.reading.columns.categories import id_hashes
from misslens.reading.columns.id_columns import guess_id
from misslens.reading.columns.plain_ids import id_hashes_of_both
from misslens.reading.columns.times.time_column import read_times
from misslens.reading.compared.other_runs import open_other_run, pairs_by_row, run_key
from misslens.reading.engine.table import Table
from misslens.reading.joining.row_order import offering_row_order, open_in_row_order
from misslens.reading.joining.row_pairing import pair_rows
from misslens.reading.open_files import OpenFiles
from misslens.settings.settings import Settings


class _JoinKeys(NamedTuple):
    """A number for each row of two files, equal where the rows are the same case."""

    main: Ints
    other: Ints


@dataclass
class ComparedFiles:
    """The files that are compared with one table, and the warnings that joining them raises."""

    files: OpenFiles
    table: Table
    times: Times | None
    settings: Settings
    warnings: tuple[ResultWarning, ...] = ()

    def open(self, path: str) -> Table:
        if pairs_by_row(self.settings):
            return open_in_row_order(self.files, self.table, path, self.settings).table
        if self.settings.query:
            return open_other_run(self.files, self.table, path, self.settings)
        return self.files.side_file(path, self.settings)

    def rows_in(self, other: Table, path: str) -> Ints | None:
        """For each row of the main table, its row in the other, or -1. None when they are paired by row."""
        if pairs_by_row(self.settings):
            notes = open_in_row_order(self.files, self.table, path, self.settings).notes
            self.warnings += tuple(ResultWarning("reading", note) for note in notes)
            return None
        if self.settings.query:
            self.warnings += tuple(ResultWarning("reading", note) for note in other.notes)
        try:
            keys = self._join_keys(other)
        except InputError as error:
            key_names = self.settings.id or (self.settings.time or "",)
            if self.settings.qrels or all(map(other.has_column, key_names)):
                raise
            raise offering_row_order(error, self.table, other, path) from None
        rows, paired_by_order = pair_rows(*keys)
        if paired_by_order:
            subject = format_count(paired_by_order, "row shares", "rows share")
            text = f"{subject} an id or time, and were paired with {other.name} in file order."
            self.warnings += (ResultWarning("paired-by-order", text),)
        return rows

    def _join_keys(self, other: Table) -> _JoinKeys:
        id_names = run_key(self.table, other, self.settings) or self.settings.id
        if id_names:
            return self._keys_by_id(other, id_names)
        if self.times is not None and self.settings.time is not None:
            return self._keys_by_time(other, self.times, self.settings.time)
        guessed_id = guess_id(self.table)
        if guessed_id and other.has_column(guessed_id):
            return self._keys_by_id(other, (guessed_id,))
        raise InputError(f"Nothing joins {other.name} to {self.table.name}.", "Give --id or --time.")

    def _keys_by_id(self, other: Table, names: tuple[str, ...]) -> _JoinKeys:
        tables = (self.table, other)
        if self.settings.query:
            # Judgements and pooled documents go by the ids as they are written.
            keys = [id_hashes(table, [table.find_column(name, "id") for name in names]) for table in tables]
        else:
            keys = id_hashes_of_both(tables, names)
        main_keys, other_keys = keys
        # Rows without an id have the hash 0, and must not be paired with each other.
        return _JoinKeys(main_keys, np.where(other_keys == 0, 1, other_keys))

    def _keys_by_time(self, other: Table, times: Times, time_column: str) -> _JoinKeys:
        other_times = read_times(other, other.find_column(time_column, "time"), self.settings, self.settings.timezone)
        if (other_times.zone is None) != (times.zone is None):
            raise InputError(
                f"Only one of {self.table.name} and {other.name} has offsets in its times.", "Give --timezone."
            )
        return _JoinKeys(self._time_keys(self.table, times), self._time_keys(other, other_times))

    def _time_keys(self, table: Table, times: Times) -> Ints:
        if not self.settings.entity:
            return times.instant
        entity_hashes = id_hashes(table, [table.find_column(self.settings.entity, "entity")])
        return times.instant.view(np.uint64) ^ entity_hashes
