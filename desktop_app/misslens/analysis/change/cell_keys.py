"""Integers by which the cells of two runs can be compared, whatever the formats of their files."""

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import readable_kind
from misslens.core.arrays import HASH_MULTIPLIER, Ints
from misslens.core.progress import report_progress
from misslens.core.times import NO_TIME
from misslens.reading.columns.categories import id_hashes
from misslens.reading.loading import LoadedData
from misslens.review.identity.evidence_columns import EvidenceColumn


def hold_columns(before: LoadedData, now: LoadedData, columns: list[EvidenceColumn]) -> None:
    """In one pass over each file, not one for each column."""
    for run in (before, now):
        run.table.hold(run.table.find_column(column.name) for column in columns)


def cell_keys(before: LoadedData, now: LoadedData, name: str) -> list[Ints]:
    """For each run, integers that are equal where the cells mean the same, and 0 where a cell is empty."""
    runs = (before, now)
    report_progress()
    if name == now.settings.time:
        times = [run.dataset.times.instant for run in runs if run.dataset.times is not None]
        if len(times) == len(runs):
            # An export may drop the fractions of a second.
            return [np.where(instant == NO_TIME, 0, instant // 10**6 + 1).view(np.uint64) for instant in times]
    if all(readable_kind(run, name) is ColumnKind.NUMBER for run in runs):
        return [_number_keys(run, name) for run in runs]
    return [id_hashes(run.table, [run.table.find_column(name)]) for run in runs]


def _number_keys(run: LoadedData, name: str) -> Ints:
    """In single precision, which is all that some formats keep."""
    numbers = run.numbers(name)
    with np.errstate(over="ignore"):
        bits = (numbers.astype(np.float32) + np.float32(0)).view(np.uint32)
    return np.where(np.isnan(numbers), np.uint64(0), bits.astype(np.uint64) + np.uint64(1))


def content_hashes(before: LoadedData, now: LoadedData, columns: list[EvidenceColumn]) -> list[Ints]:
    hold_columns(before, now, columns)
    hashes: list[Ints] = [np.ones(len(run.dataset), np.uint64) for run in (before, now)]
    for column in columns:
        for combined, values in zip(hashes, cell_keys(before, now, column.name), strict=True):
            combined *= HASH_MULTIPLIER
            combined ^= combined >> np.uint64(32)
            combined += values
    return hashes
