"""Further search runs: each judged as it is alone, and all of them on one set of cases."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.judgement import Decision
from misslens.evaluation.data.dataset import NEGATIVE, UNKNOWN
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.retrieval import JudgedRun, Queries, QueryResults, break_down_by_query, query_results
from misslens.evaluation.search.differences import NDCG, SearchDifference
from misslens.evaluation.search.pairing import SearchPairing, SearchRun, pair_search_runs
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split, build_split
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, eq=False)
class ComparedSearchRun:
    """What is known of a further run before any threshold."""

    split: Split
    """As it would be if this run were the only one."""
    pairing: SearchPairing
    """The main run is the first."""


@dataclass(frozen=True, eq=False)
class SearchRunResult:
    """A further run at its threshold, as it is alone, and against the main run."""

    point: OperatingPoint
    results: QueryResults
    difference: SearchDifference

    @property
    def detector(self) -> Detector:
        return self.point.split.detector

    @property
    def decision(self) -> Decision:
        """Against the main run. It decides the ranking."""
        return self.difference.decision(NDCG)


def run_at_threshold(
    run: ComparedSearchRun, threshold: Threshold, main: OperatingPoint, others: int
) -> SearchRunResult:
    """`others` is how many runs are set against the main one."""
    point = replace(main, split=run.split, threshold=threshold)
    difference = SearchDifference(run.pairing, main, point, others)
    return SearchRunResult(point, query_results(run.pairing.second.queries, point), difference)


@visits_rows
def judge_search_runs(main: Split, main_queries: Queries, settings: Settings) -> tuple[ComparedSearchRun, ...]:
    first = SearchRun(main.detector.title, main, main_queries)
    compared = []
    for run in main_queries.run.others:
        split = build_split(run.dataset, settings, main.members)
        pairing = pair_search_runs(first, SearchRun(split.detector.title, split, break_down_by_query(split, run)))
        if pairing.second.not_run == len(pairing.names):
            raise InputError(
                f"{quoted(split.detector.title)} has no results for any query that is counted.",
                "Compare runs of the same queries.",
            )
        compared.append(ComparedSearchRun(split, pairing))
    return tuple(compared)


@visits_rows
def pooled_split(main: Split, run: JudgedRun | None, settings: Settings) -> Split:
    """With the queries and the documents of every run, so that one run's cases correspond to another's."""
    if run is None or not run.others:
        return main
    label = run.dataset.label.copy()
    matching = run.dataset.kept.copy()
    for other in run.others:
        label[other.unjudged] = NEGATIVE
        matching |= other.dataset.kept
    return build_split(replace(run.dataset, label=label, matching=matching), settings, main.members)


@visits_rows
def with_own_row_counts(split: Split, settings: Settings) -> Split:
    """An unjudged document that only another file's run retrieved is no row that this run read and left out."""
    dataset = split.dataset
    if dataset.query is None or not settings.compare_file or not dataset.compared:
        return split
    is_foreign = np.logical_or.reduce([~np.isnan(other.score) for other in dataset.compared])
    is_foreign &= np.isnan(dataset.score) & (dataset.label == UNKNOWN)
    if split.members.rows is not None:
        is_foreign &= split.members.rows
    foreign = int(np.count_nonzero(is_foreign))
    unlabelled = int(np.count_nonzero(is_foreign & split.included))
    counts = split.row_counts
    own_counts = replace(
        counts,
        read=counts.read - foreign,
        unlabelled=counts.unlabelled - unlabelled,
        filtered=counts.filtered - (foreign - unlabelled),
    )
    return replace(split, row_counts=own_counts)


def warnings_of_missing_queries(*pairings: SearchPairing | None) -> tuple[ResultWarning, ...]:
    """For each run that lacks a judged query of the other."""
    warnings = []
    for pairing in filter(None, pairings):
        for lacking, having in ((pairing.second, pairing.first), (pairing.first, pairing.second)):
            if lacking.not_run:
                text = (
                    f"{quoted(lacking.name)} has no results for {format_count(lacking.not_run, 'query', 'queries')} "
                    f"of {quoted(having.name)}. The difference by query counts that as finding nothing."
                )
                warnings.append(ResultWarning("queries-not-run", text))
    return tuple(warnings)
