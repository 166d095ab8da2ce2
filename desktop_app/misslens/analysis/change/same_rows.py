"""Finds the rows of one run that are the same cases as rows of another: not merely those with the same id.

Rows are paired by their ids or, without any, by what they hold. The pairs are then checked against the columns that
say what a case is, since ids may start again in each run.
"""

from typing import NamedTuple

import numpy as np

from misslens.analysis.change.cell_keys import cell_keys, content_hashes, hold_columns
from misslens.analysis.change.counted_runs import overlap_of_positives
from misslens.core.arrays import NO_PARTNER, Array, Ints, Mask
from misslens.core.formatting import format_count, quoted_list
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.change.earlier_run import Overlap
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.reading.columns.id_columns import guess_id
from misslens.reading.columns.plain_ids import id_hashes_of_both
from misslens.reading.joining.row_pairing import pair_rows
from misslens.reading.loading import LoadedData
from misslens.review.identity.evidence_columns import EvidenceColumn, Kind, row_columns

_MOST_WITNESSES = 4
_MOST_COLUMNS_OF_CONTENT = 8
_LEAST_KAPPA = 0.5
"""Agreement beyond chance. It is near 1 among the same cases, and near 0 among others."""
_MOST_CHANCE_OF_PROOF = 0.01
"""A coarser column, such as the day of the month, can agree merely because both files are in its order."""
_FEWEST_LABEL_CHANGES = 8
"""Labels that change less often than this down a file are sorted, and would agree between any two such files."""
_NAMES_SHOWN = 3


class SameRows(NamedTuple):
    """Which rows two runs share."""

    partners: Ints | None
    """The earlier row of each of today's, or NO_PARTNER. None if no row has one."""
    overlap: Overlap


_NONE_SHARED = SameRows(None, Overlap(0))


class _Pairs(NamedTuple):
    """Rows of each run that may be the same, in the order of today's file."""

    before: Ints
    now: Ints

    def select(self, which: Mask) -> "_Pairs":
        return _Pairs(self.before[which], self.now[which])


class _Agreement(NamedTuple):
    """How one column agrees between the paired rows."""

    name: str
    defines: bool
    differs: Mask
    """For each pair. A missing value differs from nothing."""
    kappa: float
    chance: float = 1
    """How often unrelated rows agree."""

    @property
    def is_steady(self) -> bool:
        return self.kappa >= _LEAST_KAPPA


@visits_rows
def find_same_rows(before: LoadedData, now: LoadedData) -> SameRows:
    guessed_id = None if now.settings.id else guess_id(now.table)
    id_names = (guessed_id,) if guessed_id else now.settings.id
    if before.dataset.is_reduced or now.dataset.is_reduced:
        return SameRows(None, overlap_of_positives(before, now, id_names))
    columns = _columns_of_both(before, now, id_names)
    if id_names and all(map(before.table.has_column, id_names)):
        earlier_ids, ids = id_hashes_of_both((before.table, now.table), id_names)
        has_repeats = _has_repeats(ids)
        # A guessed column with repeats, such as customer_id, does not name cases.
        if not guessed_id or not has_repeats:
            pairs = _pair_equal_keys(earlier_ids, ids)
            if not len(pairs.now):
                return _paired_despite_ids(before, now, columns)
            if has_repeats or _has_repeats(earlier_ids):
                pairs = _paired_within_ids(pairs, (earlier_ids, ids), before, now, columns)
            return _checked(_without_strays(pairs, before, now), before, now, columns)
    if any(column.kind is not Kind.CATEGORY for column in columns):
        return _paired_by_content(before, now, columns[:_MOST_COLUMNS_OF_CONTENT])
    return _paired_by_order(before, now)


def own_row_count(run: LoadedData) -> int:
    """The rows after these are labels that its file has no row for. In a search, those are cases like any other."""
    joined = run.opened.joined
    if joined is None or run.settings.is_ranking:
        return len(run.dataset)
    return len(run.dataset) - joined.without_score


def _paired_within_ids(
    by_order: _Pairs, ids: tuple[Ints, Ints], before: LoadedData, now: LoadedData, columns: list[EvidenceColumn]
) -> _Pairs:
    """Rows that share an id need not come in the same order, so they go by what else they hold."""
    defining = [column for column in columns if column.kind is Kind.DEFINING]
    contents = content_hashes(before, now, (defining or columns)[:_MOST_WITNESSES])
    earlier_keys, keys = (np.where(own == 0, own, own + content) for own, content in zip(ids, contents, strict=True))
    by_content = _pair_equal_keys(earlier_keys, keys)
    return by_content if 2 * len(by_content.now) > len(by_order.now) else by_order


def _paired_despite_ids(before: LoadedData, now: LoadedData, columns: list[EvidenceColumn]) -> SameRows:
    """An export may give the same cases new ids. It is worth a look only if the runs begin at the same time."""
    starts = {_first_second(run) for run in (before, now)}
    if len(starts) == 1 and None not in starts and len(columns) > 1:
        pairs = _pair_equal_keys(*content_hashes(before, now, columns[:_MOST_COLUMNS_OF_CONTENT]))
        if _are_same_data(pairs, before, now):
            return _same_rows(pairs, now)
    return _NONE_SHARED


def _first_second(run: LoadedData) -> int | None:
    if run.dataset.times is None:
        return None
    times = run.dataset.times.instant
    times = times[times != NO_TIME]
    return int(times.min()) // 10**6 if len(times) else None


def _are_most(pairs: _Pairs, before: LoadedData, now: LoadedData) -> bool:
    return 2 * len(pairs.now) > min(len(before.dataset), len(now.dataset))


def _are_same_data(pairs: _Pairs, before: LoadedData, now: LoadedData) -> bool:
    """Whether most rows have a partner, and their labels bear that out."""
    if not _are_most(pairs, before, now):
        return False
    return _labels_bear_out(_label_agreement(pairs, before, now), now.dataset.label[pairs.now])


def _without_strays(pairs: _Pairs, before: LoadedData, now: LoadedData) -> _Pairs:
    """One file of labels for two months gives each a row for every case of the other."""
    is_own = (pairs.before < own_row_count(before)) & (pairs.now < own_row_count(now))
    is_same_data = 2 * np.count_nonzero(is_own) > own_row_count(now)
    return pairs if is_same_data else pairs.select(is_own)


def _paired_by_content(before: LoadedData, now: LoadedData, columns: list[EvidenceColumn]) -> SameRows:
    pairs = _pair_equal_keys(*content_hashes(before, now, columns))
    defining = [column for column in columns if column.kind is Kind.DEFINING or column.name == now.settings.entity]
    if not _are_most(pairs, before, now) and 0 < len(defining) < len(columns):
        # One of the other columns may have been worked out anew.
        looser = _pair_equal_keys(*content_hashes(before, now, defining))
        if _are_same_data(looser, before, now):
            pairs = looser
    # Some rows are alike by chance, unless one of the columns is the time.
    if now.settings.time or _are_same_data(pairs, before, now):
        return _same_rows(pairs, now)
    return _NONE_SHARED


def _columns_of_both(before: LoadedData, now: LoadedData, id_names: tuple[str, ...]) -> list[EvidenceColumn]:
    """Those that can tell one case from another, the most telling first."""
    columns = [column for column in row_columns(now, id_names).values() if column.kind is not Kind.OUTPUT]
    ignored = now.filler_columns
    shared = [column for column in columns if before.table.has_column(column.name) and column.name not in ignored]
    return sorted(shared, key=lambda column: (column.name not in (now.settings.time, now.settings.entity), column.kind))


def _has_repeats(keys: Ints) -> bool:
    ordered = np.sort(keys[keys != 0])
    return bool((ordered[1:] == ordered[:-1]).any())


def _pair_equal_keys(earlier_keys: Ints, keys: Ints) -> _Pairs:
    """Rows that share a key pair off in their order. The key 0 stands for none."""
    partners = pair_rows(keys, earlier_keys).partner_rows
    rows = np.flatnonzero((partners != NO_PARTNER) & (keys != 0))
    return _Pairs(partners[rows], rows)


def _checked(pairs: _Pairs, before: LoadedData, now: LoadedData, columns: list[EvidenceColumn]) -> SameRows:
    """The pairs with equal ids that are the same cases."""
    if not len(pairs.now):
        return _NONE_SHARED
    hold_columns(before, now, columns[:_MOST_WITNESSES])
    agreements = []
    for column in columns[:_MOST_WITNESSES]:
        earlier_values, values = cell_keys(before, now, column.name)
        defines = column.kind is Kind.DEFINING
        agreements.append(_agreement(column.name, earlier_values[pairs.before], values[pairs.now], defines=defines))
    agreements = [agreement for agreement in agreements if not np.isnan(agreement.kappa)]
    if _are_same_cases(agreements, _label_agreement(pairs, before, now), now.dataset.label[pairs.now]):
        # A column that differs throughout has been rewritten, and speaks against no case.
        differs = [agreement.differs for agreement in agreements if agreement.defines and agreement.is_steady]
        return _same_rows(pairs.select(~np.any(differs, axis=0)) if differs else pairs, now)
    unsteady = [agreement.name for agreement in agreements if not agreement.is_steady]
    what_differs = quoted_list(unsteady, _NAMES_SHOWN) if unsteady else "their labels"
    ids_are = format_count(len(pairs.now), "id is", "ids are")
    return SameRows(None, Overlap(0, f"{ids_are} in both runs, but as other cases, which differ in {what_differs}."))


def _are_same_cases(agreements: list[_Agreement], of_labels: _Agreement, labels: Ints) -> bool:
    """The labels settle what the columns leave open. They cannot overrule them, since cases are relabelled."""
    steady = [agreement for agreement in agreements if agreement.is_steady]
    if 2 * len(steady) > len(agreements) and any(agreement.chance < _MOST_CHANCE_OF_PROOF for agreement in steady):
        return True
    defining = [agreement for agreement in agreements if agreement.defines]
    if defining and not any(agreement.is_steady for agreement in defining):
        return False
    if len(agreements) > 1 and not steady:
        return False
    return _labels_bear_out(of_labels, labels)


def _agreement(name: str, earlier_values: Array, values: Array, *, defines: bool = False) -> _Agreement:
    """Its kappa is NaN if the pairs say nothing: their cells are empty, or all alike."""
    is_filled = (earlier_values != 0) & (values != 0)
    differs = is_filled & (earlier_values != values)
    count = np.count_nonzero(is_filled)
    if not count:
        return _Agreement(name, defines, differs, np.nan)
    earlier_distinct, earlier_counts = np.unique(earlier_values[is_filled], return_counts=True)
    distinct, counts = np.unique(values[is_filled], return_counts=True)
    _, earlier_places, places = np.intersect1d(earlier_distinct, distinct, assume_unique=True, return_indices=True)
    chance = float((earlier_counts[earlier_places] / count) @ (counts[places] / count))
    kappa = np.nan if chance == 1 else 1 - np.count_nonzero(differs) / count / (1 - chance)
    return _Agreement(name, defines, differs, kappa, chance)


def _label_agreement(pairs: _Pairs, before: LoadedData, now: LoadedData) -> _Agreement:
    return _agreement("", before.dataset.label[pairs.before] - UNKNOWN, now.dataset.label[pairs.now] - UNKNOWN)


def _labels_bear_out(agreement: _Agreement, labels: Ints) -> bool:
    if not agreement.differs.any():
        return True
    return agreement.is_steady and not _are_sorted(labels)


def _are_sorted(labels: Ints) -> bool:
    return int(np.count_nonzero(labels[1:] != labels[:-1])) < _FEWEST_LABEL_CHANGES


def _paired_by_order(before: LoadedData, now: LoadedData) -> SameRows:
    """With only labels and scores, two files hold the same cases if their labels run alike from top to bottom."""
    labels = now.dataset.label
    is_copy = np.array_equal(before.dataset.score, now.dataset.score, equal_nan=True)
    if np.array_equal(before.dataset.label, labels) and (is_copy or not _are_sorted(labels)):
        return SameRows(np.arange(len(labels)), Overlap(1))
    return SameRows(None, Overlap(0, "No column says which cases are in both runs.", is_known=False))


def _same_rows(pairs: _Pairs, now: LoadedData) -> SameRows:
    if not len(pairs.now):
        return _NONE_SHARED
    partners = np.full(len(now.dataset), NO_PARTNER)
    partners[pairs.now] = pairs.before
    return SameRows(partners, Overlap(len(pairs.now) / len(partners)))
