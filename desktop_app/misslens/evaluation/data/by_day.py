"""A dataset's rows on their own days, where an engine has grouped some of them by a longer period."""

from dataclasses import replace

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset, Times


@visits_rows
def by_day(dataset: Dataset, rows: Mask) -> tuple[Dataset, Mask]:
    """Also gives what becomes of `rows`, which must be a split's.

    The new counted rows tell only their day, and whether they have a label and a score.
    """
    counted = dataset.counted
    if counted is None or counted.days is None or dataset.times is None:
        return dataset, rows
    days = counted.days
    unchanged = np.flatnonzero(~(counted.is_counted & dataset.kept))
    alike = np.append(unchanged, days.alike)
    times = Times(
        instant=np.append(dataset.times.instant[unchanged], days.instant),
        wall=np.append(dataset.times.wall[unchanged], days.wall),
        zone=dataset.times.zone,
    )
    daily = Dataset(
        label=dataset.label[alike],
        detectors=(replace(dataset.detectors[0], score=dataset.score[alike]),),
        matching=dataset.kept[alike],
        times=times,
        held_out_from=dataset.held_out_from,
        counted=replace(counted, stands_for=np.append(counted.stands_for[unchanged], days.stands_for), days=None),
    )
    return daily, rows[alike]
