"""Cool-down: a flagged row pages unless its entity paged less than this long before."""

from dataclasses import replace

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.data.entity_order import Series, series_of


@visits_rows
def series_of_alerts(dataset: Dataset, alerts: Ints) -> Series:
    """Sorts only these rows, which are in file order and are seldom more than a few of all."""
    assert dataset.times is not None, "the settings need a time column"
    entities = dataset.entity
    if entities is not None:
        entities = replace(entities, codes=entities.codes[alerts])
    series = series_of(np.ones(len(alerts), bool), dataset.times.instant[alerts], entities)
    return replace(series, rows=alerts[series.rows])


@visits_rows
def paging_rows(alerts: Series, cooldown: int) -> Ints:
    """Those of the alerts that page, in the same order. The cool-down is in microseconds, and is not 0.

    A burst begins with an entity's first alert, or with one that follows a pause of a whole cool-down. That alert
    pages, and each page leads to the burst's first alert past its cool-down. Those steps double at each pass.
    """
    count = len(alerts.rows)
    clock = alerts.clock(cooldown)
    begins_burst = np.diff(clock, prepend=0) >= cooldown
    begins_burst[alerts.starts] = True
    pages = np.flatnonzero(begins_burst)
    burst_stop = np.repeat(np.append(pages, count)[1:], np.diff(pages, append=count))

    # The position `count` stands for no further page, and leads to itself.
    step = np.searchsorted(clock, clock + cooldown)
    step[step >= burst_stop] = count
    step = np.append(step, count)
    while True:
        report_progress()
        later_pages = step[pages]
        later_pages = later_pages[later_pages < count]
        if not len(later_pages):
            break
        pages = np.concatenate([pages, later_pages])
        step = step[step]
    is_page = np.zeros(count, bool)
    is_page[pages] = True
    return alerts.rows[is_page]
