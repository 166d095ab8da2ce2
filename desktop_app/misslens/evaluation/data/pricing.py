"""From the cost columns to each case's cost: rate × column + extra."""

from dataclasses import replace

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset
from misslens.settings.settings import Settings

RATES_AND_EXTRAS = ("cost_fp_rate", "cost_fp_extra", "cost_fn_rate", "cost_fn_extra")


@visits_rows
def with_costs(dataset: Dataset, settings: Settings) -> Dataset:
    """Works out the costs of the rows, and of any logged incidents, from their amounts."""
    log = dataset.log
    if log is not None and log.amount_fn is not None:
        log = replace(log, cost_fn=_costs(log.amount_fn, settings.cost_fn_rate, settings.cost_fn_extra))
    return replace(
        dataset,
        cost_fp=_costs(dataset.amount_fp, settings.cost_fp_rate, settings.cost_fp_extra),
        cost_fn=_costs(dataset.amount_fn, settings.cost_fn_rate, settings.cost_fn_extra),
        log=log,
    )


def _costs(amounts: Floats | None, rate: float, extra: float) -> Floats | None:
    """A row without an amount can count only once its label is corrected. It then costs the extra alone."""
    if amounts is None:
        return None
    is_missing = np.isnan(amounts)
    if is_missing.any():
        amounts = np.where(is_missing, 0.0, amounts)
    if rate == 1 and extra == 0:
        return amounts
    return rate * amounts + extra
