"""Both splits under one policy's detector and parts."""

from dataclasses import replace
from typing import NamedTuple

from misslens.core.row_work import visits_rows
from misslens.evaluation.policies.effective import PolicyInputs, check_times, effective_scores
from misslens.evaluation.splits.split import Split, split_under
from misslens.settings.settings import Settings


class Splits(NamedTuple):
    """The validation split and any held-out split, under the same policy."""

    validation: Split
    held_out: Split | None

    def are_under(self, inputs: PolicyInputs) -> bool:
        return self.validation.detector == inputs.scores.detector and self.validation.parts == inputs.parts

    def lacks_held_out_of(self, bare: "Splits") -> bool:
        return self.held_out is None and bare.held_out is not None

    def flag_like(self, inputs: PolicyInputs) -> bool:
        """Whether their policy differs from this one in its cool-down at most, which changes no flag."""
        return self.are_under(replace(inputs, parts=replace(inputs.parts, cooldown=self.validation.parts.cooldown)))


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


@visits_rows
def with_cooldown(splits: Splits, bare: Splits, files: PolicyFiles) -> Splits:
    """`splits` flag like this policy, so nothing is sorted again."""
    validation = _with_inputs(splits.validation, bare.validation, files.main)
    if splits.held_out is None or bare.held_out is None:
        return Splits(validation, None)
    return Splits(validation, _with_inputs(splits.held_out, bare.held_out, files.held_out_file or files.main))


def _with_inputs(split: Split, bare: Split, inputs: PolicyInputs) -> Split:
    check_times(bare.dataset, inputs, counts_unscored=bare.counts_unscored)
    without_policy = bare if split is bare else split.without_policy
    return replace(split, effective=replace(split.effective, inputs=inputs), without_policy=without_policy)
