"""Two runs of which an engine has counted some rows. Only their positives are sure to be at hand."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

import numpy as np

from misslens.analysis.change.cell_keys import cell_keys
from misslens.core.formatting import format_count
from misslens.evaluation.change.earlier_run import Overlap
from misslens.evaluation.data.dataset import POSITIVE
from misslens.reading.columns.plain_ids import id_hashes_of_both
from misslens.reading.loading import LoadedData
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


def overlap_of_positives(before: LoadedData, now: LoadedData, id_names: tuple[str, ...]) -> Overlap:
    """A positive is in both runs if its id and its time agree, of which either will do."""
    runs = (before, now)
    witnesses = []
    if id_names and all(map(before.table.has_column, id_names)):
        witnesses.append(id_hashes_of_both((before.table, now.table), id_names))
    if now.settings.time and all(run.dataset.times is not None for run in runs):
        witnesses.append(cell_keys(before, now, now.settings.time))
    if not witnesses:
        return Overlap(0, "No id or time says which cases are in both runs.", is_known=False)

    earlier_keys, keys = (np.sum(of_run, axis=0) for of_run in zip(*witnesses, strict=True))
    earlier_keys = earlier_keys[before.dataset.kept & (before.dataset.label == POSITIVE)]
    keys = keys[now.dataset.kept & (now.dataset.label == POSITIVE)]
    if not len(keys) or not len(earlier_keys):
        return Overlap(0, is_known=False)
    # The key 0 stands for none.
    shared = int(np.isin(keys[keys != 0], earlier_keys).sum())
    if not shared:
        return Overlap(0)
    return Overlap(shared / len(keys), f"{format_count(shared, 'positive is', 'positives are')} in both runs.")


def was_counted_at(run: LoadedData, threshold: Threshold | None) -> bool:
    """False if it lies within one of the run's steps. It visits no row."""
    sweep = run.validation.row_sweep
    return threshold is None or threshold is FLAG_NOTHING or sweep.direction.is_exact(threshold, sweep.dtype)


def on_both_grids(threshold: Threshold, before: LoadedData, now: LoadedData, away_from: Threshold | None) -> Threshold:
    """A threshold of today's, rounded if the earlier run was not counted at it, so that a drag sends no query.

    away_from: where a single step began, which the nearest number might lead back to.
    """
    if threshold is FLAG_NOTHING or not math.isfinite(threshold) or was_counted_at(before, threshold):
        return threshold
    counted = [run.dataset.counted for run in (before, now)]
    digits = min(rows.steps.digits for rows in counted if rows is not None and rows.steps is not None)
    rounding = ROUND_HALF_EVEN
    if isinstance(away_from, float):
        rounding = ROUND_CEILING if threshold > away_from else ROUND_FLOOR
    return float(Context(digits, rounding).plus(Decimal(repr(float(threshold)))))
