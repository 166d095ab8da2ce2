"""Both splits under one policy's detector and parts."""

from typing import NamedTuple

from misslens.core.row_work import visits_rows
from misslens.evaluation.policies.effective import PolicyInputs, effective_scores
from misslens.evaluation.splits.split import Split, split_under
from misslens.settings.settings import Settings


class Splits(NamedTuple):
    """The validation split and any held-out split, under the same policy."""

    validation: Split
    held_out: Split | None

    def are_under(self, inputs: PolicyInputs) -> bool:
        return self.validation.detector == inputs.scores.detector and self.validation.parts == inputs.parts


class PolicyFiles(NamedTuple):
    """What one policy reads from the main file, and from a held-out file."""

    main: PolicyInputs
    held_out_file: PolicyInputs | None = None
    """None when there is no such file."""
    held_out_fault: str = ""
    """Why the policy cannot be read from the held-out file. It then has no held-out split."""


@visits_rows
def splits_under(bare: Splits, files: PolicyFiles, settings: Settings) -> Splits:
    """`bare` are under a bare threshold on the main detector. The same cases are counted under every policy."""
    if bare.are_under(files.main):
        return bare
    counts_unscored = bare.validation.counts_unscored
    effective = effective_scores(bare.validation.dataset, files.main, counts_unscored=counts_unscored)
    validation = split_under(bare.validation, effective, settings)
    if bare.held_out is None or files.held_out_fault:
        return Splits(validation, None)
    if files.held_out_file is not None:
        effective = effective_scores(bare.held_out.dataset, files.held_out_file, counts_unscored=counts_unscored)
    return Splits(validation, split_under(bare.held_out, effective, settings))
