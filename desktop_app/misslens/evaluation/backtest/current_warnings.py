"""Where the data does not let the current policy be judged as the proposed one is."""

import numpy as np

from misslens.core.formatting import format_count, quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.splits.split import Split
from misslens.evaluation.splits.under_policy import PolicyFiles, Splits


@visits_rows
def current_policy_warnings(bare: Splits, current: Splits, files: PolicyFiles) -> tuple[ResultWarning, ...]:
    warnings = []
    unscored = _count_unscored(bare.validation, current.validation) + _count_unscored(bare.held_out, current.held_out)
    if unscored:
        text = (
            f"{quoted(current.validation.detector.name)} has no score for {format_count(unscored, 'row')}, "
            "which the current policy is taken not to flag. That can flatter the proposed one."
        )
        warnings.append(ResultWarning("current-unscored", text))
    if files.held_out_fault:
        text = f"The current policy cannot be tried on the held-out file. {files.held_out_fault}"
        warnings.append(ResultWarning("current-not-held-out", text))
    return tuple(warnings)


def _count_unscored(bare: Split | None, current: Split | None) -> int:
    """The counted rows that only the proposed detector scored."""
    if bare is None or current is None or current.detector == bare.detector:
        return 0
    return int(np.count_nonzero(bare.evaluated & np.isnan(current.dataset.score) & ~np.isnan(bare.dataset.score)))
