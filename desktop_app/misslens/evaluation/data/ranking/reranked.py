"""Groups of cases under new scores, without sorting again the many negatives whose scores stay the same."""

from dataclasses import replace

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.ranking.ranked import RankedCases, RankedScores
from misslens.evaluation.data.sorting import GroupCodes
from misslens.evaluation.data.spread import Spread, Squares
from misslens.evaluation.data.tally import Tally

_MOST_RANKED_AGAIN = 0.3
"""Beyond this share of the cases, ranking them all is as quick."""


class RerankedCases:
    """Answers as `RankedCases` does. The negatives that are left alone are counted by subtraction."""

    @visits_rows
    def __init__(
        self, earlier: RankedCases, earlier_score: Floats, cases: Cases, again: Mask, groups: GroupCodes
    ) -> None:
        """`earlier` ranked the same cases in the same groups by `earlier_score`. Only those `again` are sorted."""
        groups_again = GroupCodes(groups.codes[again], groups.groups)
        cases_again = cases.subset(again)
        self._ranked_again = RankedCases(cases_again, groups_again)
        self._all_as_before = earlier.negatives
        as_before = replace(cases_again, score=earlier_score[again])
        self._again_as_before = RankedScores(as_before, ~as_before.positive, grouped_by=groups_again)

    def tally(self, cutoff: float) -> Tally:
        all_start = self._all_as_before.position(cutoff)
        again_start = self._again_as_before.position(cutoff)
        flagged = self._all_as_before.weight_from(all_start) - self._again_as_before.weight_from(again_start)
        unflagged = self._all_as_before.weight_below(all_start) - self._again_as_before.weight_below(again_start)
        tally = self._ranked_again.tally(cutoff)
        tally = replace(tally, fp=tally.fp + flagged, tn=tally.tn + unflagged)
        if tally.reviewed is None:
            return replace(tally, false_alarm_amount=tally.false_alarm_amount + flagged)
        return replace(tally, reviewed=tally.reviewed + flagged)

    def spread(self, cutoff: float) -> Spread:
        tally = self.tally(cutoff)
        negatives = Squares(tally.fp, tally.tn, tally.fp + tally.tn, largest=1.0)
        return replace(self._ranked_again.spread(cutoff), negatives=negatives)

    def cell_spread(self, cutoff: float) -> CellSpread:
        """The cases are independent, and every positive is ranked again."""
        return self._ranked_again.cell_spread(cutoff)


@visits_rows
def cases_to_rank_again(earlier_score: Floats, cases: Cases) -> Mask | None:
    """The changed, the positive and the automatic. None when all must be: subtraction is exact only for counts."""
    if cases.weight is not None or cases.cost_fp is not None or cases.cluster is not None:
        return None
    again: Mask = (cases.score != earlier_score) | cases.positive
    if cases.automatic_score is not None:
        again |= ~np.isnan(cases.automatic_score)
    return again if np.count_nonzero(again) <= _MOST_RANKED_AGAIN * len(cases) else None
