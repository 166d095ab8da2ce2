"""Which cases of a run may err together, such as one customer's."""

import numpy as np

from misslens.analysis.suggesting.clusters import guess_row_groups
from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.grouping import EMPTY_CODE
from misslens.reading.loading import LoadedData


@visits_rows
def number_clusters(run: LoadedData, cases: CaseRefs) -> Ints | None:
    """A number for each case, by --keep-together or a column whose rows share their labels. None if there is none."""
    if cases.is_incident.any():
        return None
    rows = cases.rows(for_incidents=0)
    together = run.dataset.together
    if together is not None:
        keys = np.where(together.codes[rows] == EMPTY_CODE, -1 - rows, together.codes[rows])
    else:
        groups = guess_row_groups(run, run.settings)
        if groups is None:
            return None
        keys = groups.keys[rows]
    numbers: Ints = np.unique(keys, return_inverse=True)[1]
    return numbers
