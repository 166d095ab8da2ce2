"""False alarms soon after an entity's first row, which a detector raises while it is still learning what is usual."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Floats, int_if_whole
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, HOUR, MINUTE
from misslens.evaluation.data.warm_up import find_warm_up
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.splits.split import Split

_LENGTHS = (7 * DAY, DAY, 6 * HOUR, HOUR, 10 * MINUTE)
_LARGEST_SHARE_OF_QUIET_CASES = 0.1
_FEWEST_WORTH_TELLING = 10
_LEAST_SHARE_WORTH_TELLING = 1 / 3


@dataclass(frozen=True, eq=False)
class EarlyCases:
    """The quiet cases within one round length of their entity's first row. They are at most a tenth of all."""

    length: int
    """In microseconds."""
    scores: Floats
    """Effective and oriented, in ascending order."""
    weight_from: Floats
    """Of the cases from each place on, with a last 0."""

    def false_alarms(self, detection: Detection) -> float:
        """0 unless they are so many that the analyst should know."""
        place = np.searchsorted(self.scores, self.scores.dtype.type(detection.cutoff))
        count = int_if_whole(self.weight_from[place])
        least = max(_FEWEST_WORTH_TELLING, _LEAST_SHARE_WORTH_TELLING * detection.false_alarms)
        return count if count >= least else 0


@visits_rows
def find_early_cases(split: Split) -> EarlyCases | None:
    """The split must have incidents and times. None if its series are too short to have a beginning."""
    dataset = split.dataset
    assert split.incidents is not None and dataset.times is not None
    cases = split.incidents.cases
    quiet = np.flatnonzero(~cases.positive & ~np.isnan(cases.score))
    rows = cases.rows(quiet)
    instants = dataset.times.instant[rows]
    entities = None if dataset.entity is None else dataset.entity.codes[rows]
    warm_up = find_warm_up(dataset.times.instant, dataset.entity, 0)
    for length in _LENGTHS:
        early = quiet[replace(warm_up, length=length).covers(instants, entities)]
        if len(early) <= _LARGEST_SHARE_OF_QUIET_CASES * len(quiet):
            early = early[np.argsort(cases.score[early])]
            weight_from = np.cumsum(cases.weights(early)[::-1], dtype=float)[::-1]
            return EarlyCases(length, cases.score[early], np.append(weight_from, 0))
    return None
