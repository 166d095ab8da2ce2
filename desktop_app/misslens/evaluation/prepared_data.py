"""All the sorting that a dataset needs, done once. It outlives changes of threshold, flat cost and breakdown."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from misslens.core.arrays import Ints
from misslens.core.errors import InputError
from misslens.core.recent import RecentAnswers
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.current_warnings import current_policy_warnings
from misslens.evaluation.class_matrix import ClassMatrix, build_class_matrix
from misslens.evaluation.comparison.pairing import DetectorPair, pair_detectors, pairs_under
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.data.pricing import with_costs
from misslens.evaluation.incidents.delay_trade import DelayTrade, build_delay_trade
from misslens.evaluation.labels.agreement import Agreement
from misslens.evaluation.labels.corrections import Corrections
from misslens.evaluation.labels.raters import agreement_of_raters, sweeps_by_rater
from misslens.evaluation.retrieval import JudgedRun, Queries, break_down_by_query, judge_run
from misslens.evaluation.search.compared_runs import (
    ComparedSearchRun,
    judge_search_runs,
    pooled_split,
    warnings_of_missing_queries,
    with_own_row_counts,
)
from misslens.evaluation.splits.dividing import divide_data, overlap_warnings
from misslens.evaluation.splits.independence import independence_warnings
from misslens.evaluation.splits.split import Split, SplitMembers, build_split
from misslens.evaluation.splits.under_policy import PolicyFiles, Splits, splits_under, with_cooldown
from misslens.evaluation.thresholds.calibration import Calibration, measure_calibration
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings


class Policies(NamedTuple):
    """What the proposed policy and the current one read from the files."""

    proposed: PolicyFiles
    current: PolicyFiles


@dataclass(frozen=True, eq=False)
class PreparedData:
    """The splits of a dataset, ranked under the proposed policy. From `pairs` on, all is of the validation split."""

    validation: Split
    held_out: Split | None
    current: Splits
    """The same cases under the current policy, which is a bare threshold unless the settings say more."""
    pairs: tuple[DetectorPair, ...]
    """The main detector with each of the others."""
    calibration: Calibration | None
    delay_trade: DelayTrade | None
    agreement: Agreement | None
    by_rater: dict[str, Sweep]
    queries: Queries | None
    compared_search_runs: tuple[ComparedSearchRun, ...]
    classes: ClassMatrix | None
    warnings: tuple[ResultWarning, ...]
    read: Dataset
    """As it was read, before a search run was judged."""
    members: SplitMembers
    corrections: Corrections | None = None
    """Those that the validation split has taken. None for the labels as imported."""
    uncorrected: "PreparedData | None" = None
    policies: Policies | None = None
    """None when both policies are bare thresholds on the main detector."""
    without_policy: "PreparedData | None" = None

    @property
    def bare(self) -> "PreparedData":
        """With the same labels, under a bare threshold."""
        return self.without_policy or self

    @property
    def splits(self) -> Splits:
        return Splits(self.validation, self.held_out)

    @cached_property
    def shortest_thresholds(self) -> RecentAnswers:
        """The current, the automatic and the cheapest threshold are written again in every frame of a drag."""
        return RecentAnswers()

    @property
    def imported(self) -> "PreparedData":
        """With the labels that the data has, against which every review is made."""
        return self.uncorrected or self

    @property
    def imported_labels(self) -> Ints:
        return self.imported.validation.dataset.label


@visits_rows
def prepare_data(dataset: Dataset, held_out_file: Dataset | None, settings: Settings) -> PreparedData:
    run = None if dataset.query is None else judge_run(dataset, dataset.query)
    if held_out_file is not None and held_out_file.query is not None:
        held_out_file = judge_run(held_out_file, held_out_file.query).dataset

    division = divide_data(dataset if run is None else run.dataset, held_out_file, settings)
    held_out = None
    if division.held_out is not None:
        held_out = build_split(division.held_out.dataset, settings, division.held_out.members)
        held_out = with_own_row_counts(held_out, settings)
    members = division.validation.members
    validation = build_split(division.validation.dataset, settings, members)
    _refuse_empty(validation, held_out)
    return _measure_splits(dataset, run, members, validation, held_out, settings)


@visits_rows
def prepare_repriced(imported: PreparedData, settings: Settings) -> PreparedData:
    """The same rows under the same policies, at the rates and extras of these settings. It is not for search runs."""
    return prepare_again(imported, with_costs(imported.read, settings), settings)


@visits_rows
def prepare_again(imported: PreparedData, dataset: Dataset, settings: Settings) -> PreparedData:
    """Under the same policies, from a dataset with the same rows."""
    held_out = imported.bare.held_out
    held_out_file = with_costs(held_out.dataset, settings) if held_out is not None and settings.held_out else None
    prepared = prepare_data(dataset, held_out_file, settings)
    if imported.policies is None:
        return prepared
    return apply_policies(prepared, imported.policies, settings)


@visits_rows
def prepare_corrected(imported: PreparedData, corrections: Corrections, settings: Settings) -> PreparedData:
    """Every row stays in its split, and the held-out split stays as it is."""
    dataset = corrections.applied_to(imported.read)
    run = None if dataset.query is None else judge_run(dataset, dataset.query)
    validation = build_split(dataset if run is None else run.dataset, settings, imported.members)
    prepared = _measure_splits(dataset, run, imported.members, validation, imported.bare.held_out, settings)
    warnings = (*prepared.warnings, corrections.warning(dataset, has_held_out=imported.held_out is not None))
    corrected = replace(prepared, warnings=warnings, corrections=corrections, uncorrected=imported.bare)
    return with_policies_of(imported, corrected, settings)


@visits_rows
def with_policies_of(imported: PreparedData, corrected: PreparedData, settings: Settings) -> PreparedData:
    """Takes the corrected labels to the policies that the imported ones are under."""
    if imported.policies is None:
        return corrected.bare
    return replace(apply_policies(corrected, imported.policies, settings), uncorrected=imported)


@visits_rows
def apply_policies(earlier: PreparedData, policies: Policies, settings: Settings) -> PreparedData:
    """The same cases under other policies. Splits that `earlier` has under either of them are kept."""
    bare = earlier.bare
    known = [bare.splits, earlier.splits, earlier.current]

    def find_splits(files: PolicyFiles) -> Splits:
        usable = [splits for splits in known if splits.lacks_held_out_of(bare.splits) == bool(files.held_out_fault)]
        for splits in usable:
            if splits.are_under(files.main):
                return splits
        alike = next((splits for splits in usable if splits.flag_like(files.main)), None)
        if alike is None:
            known.append(splits_under(bare.splits, files, settings))
        else:
            known.append(with_cooldown(alike, bare.splits, files))
        return known[-1]

    proposed = find_splits(policies.proposed)
    current = find_splits(policies.current)
    if proposed.validation is earlier.validation and current.validation is earlier.current.validation:
        return earlier
    if proposed.validation is bare.validation and current.validation is bare.validation:
        return bare
    prepared = earlier if proposed.validation is earlier.validation else _with_proposed(bare, proposed, settings)
    warnings = bare.warnings + current_policy_warnings(bare.splits, current, policies.current)
    return replace(prepared, current=current, policies=policies, without_policy=bare, warnings=warnings)


def _with_proposed(bare: PreparedData, proposed: Splits, settings: Settings) -> PreparedData:
    """Calibration and the matrix of several classes are of the detector's own output, and stay."""
    validation = proposed.validation
    if validation is bare.validation:
        return bare
    return replace(
        bare,
        validation=validation,
        held_out=proposed.held_out,
        pairs=pairs_under(bare.pairs, validation, settings),
        delay_trade=None if validation.incidents is None else build_delay_trade(validation.incidents),
        by_rater=sweeps_by_rater(validation, settings.rater),
    )


def _measure_splits(
    read: Dataset,
    run: JudgedRun | None,
    members: SplitMembers,
    validation: Split,
    held_out: Split | None,
    settings: Settings,
) -> PreparedData:
    dataset = validation.dataset
    validation = with_own_row_counts(validation, settings)
    queries = None if run is None else break_down_by_query(validation, run)
    compared_search_runs = () if queries is None else judge_search_runs(validation, queries, settings)
    warnings = dataset.warnings + overlap_warnings(validation, held_out) + independence_warnings(validation)
    return PreparedData(
        validation=validation,
        held_out=held_out,
        current=Splits(validation, held_out),
        pairs=pair_detectors(pooled_split(validation, run, settings), members, settings),
        calibration=measure_calibration(validation.row_sweep, dataset.counted),
        delay_trade=None if validation.incidents is None else build_delay_trade(validation.incidents),
        agreement=agreement_of_raters(validation, settings.rater),
        by_rater=sweeps_by_rater(validation, settings.rater),
        queries=queries,
        compared_search_runs=compared_search_runs,
        classes=build_class_matrix(validation),
        warnings=warnings + warnings_of_missing_queries(*(other.pairing for other in compared_search_runs)),
        read=read,
        members=members,
    )


def _refuse_empty(validation: Split, held_out: Split | None) -> None:
    if held_out is not None:
        _refuse_empty_split("held-out", held_out)
        _refuse_empty_split("validation", validation)
    rows = validation.row_counts
    if rows.filtered == rows.read:
        raise InputError("No row passes the row filters and time boundaries.", "Loosen --where, --from or --until.")
    if not rows.evaluated and validation.detector.score:
        raise InputError(
            f"No row has both a label and a score: {rows.unlabelled:,} lack a label and {rows.unscored:,} a score.",
            "Check --label and --score, and --id if labels are joined.",
        )


def _refuse_empty_split(name: str, split: Split) -> None:
    if not split.row_counts.evaluated:
        raise InputError(
            f"The {name} part is empty: it has no labelled, scored row.",
            "Change --held-out, --held-out-value, --held-out-from or --held-out-share.",
        )
