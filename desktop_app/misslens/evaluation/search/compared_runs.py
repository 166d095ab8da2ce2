"""Further search runs: each judged as it is alone, and all of them on one set of cases."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Floats, Ints, reaches
from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.retrieval import JudgedRun, Queries, QueryResults, break_down_by_query, query_results
from misslens.evaluation.search.differences import RunDifference
from misslens.evaluation.search.query_pairs import QueryPairs, pair_queries
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split, build_split
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


class FoundDocuments:
    """The relevant documents that one run retrieved, best first, with what another run scores them."""

    @visits_rows
    def __init__(self, own: Split, other: Split) -> None:
        query = own.dataset.query
        assert query is not None
        rows = np.flatnonzero(own.evaluated & (own.dataset.label == POSITIVE) & ~np.isnan(own.effective.score))
        rows = rows[np.argsort(-own.effective.score[rows])]
        self._negated_scores: Floats = -own.effective.score[rows]
        self._other_scores: Floats = other.effective.score[rows]
        self._codes = query.codes[rows]
        self._query_count = len(query.values)

    def count_exclusive(self, own_cutoff: float, other_cutoff: float) -> Ints:
        """By query code, those that this run flags and the other does not. It looks only at the flagged."""
        flagged = 0
        if not np.isnan(own_cutoff):
            flagged = int(np.searchsorted(self._negated_scores, -self._negated_scores.dtype.type(own_cutoff), "right"))
        is_exclusive = ~reaches(self._other_scores[:flagged], other_cutoff)
        return np.bincount(self._codes[:flagged][is_exclusive], minlength=self._query_count)


@dataclass(frozen=True, eq=False)
class ComparedRun:
    """What is known of a further run before any threshold."""

    split: Split
    """As it would be if this run were the only one."""
    queries: Queries
    pairs: QueryPairs
    """The main run's queries with this one's."""
    found_by_main: FoundDocuments
    found_by_this: FoundDocuments


@dataclass(frozen=True, eq=False)
class RunResult:
    """A further run at its threshold, as it is alone, and against the main run."""

    point: OperatingPoint
    results: QueryResults
    difference: RunDifference

    @property
    def detector(self) -> Detector:
        return self.point.split.detector


def run_at_threshold(run: ComparedRun, threshold: Threshold, main: OperatingPoint, of_main: QueryResults) -> RunResult:
    """The measures of two runs compare only at one depth, so the difference is at the main run's."""
    point = OperatingPoint(run.split, threshold, main.cost_model, main.settings)
    results = query_results(run.queries, point)
    at_same_depth = results
    if results.top != of_main.top:
        same_depth = OperatingPoint(run.split, main.threshold, main.cost_model, main.settings)
        at_same_depth = query_results(run.queries, same_depth)
    difference = RunDifference(
        first_name=main.split.detector.title,
        second_name=run.split.detector.title,
        first=of_main,
        second=at_same_depth,
        pairs=run.pairs,
        lost=run.found_by_main.count_exclusive(main.cutoff, point.cutoff)[run.pairs.codes],
        gained=run.found_by_this.count_exclusive(point.cutoff, main.cutoff)[run.pairs.codes],
    )
    return RunResult(point, results, difference)


@visits_rows
def judge_compared_runs(main: Split, main_queries: Queries, settings: Settings) -> tuple[ComparedRun, ...]:
    compared = []
    for run in main_queries.run.others:
        split = build_split(run.dataset, settings, main.members)
        if not split.row_counts.evaluated:
            raise InputError(
                f"{quoted(split.detector.title)} has no results for any query that is counted.",
                "Compare runs of the same queries.",
            )
        queries = break_down_by_query(split, run)
        pairs = pair_queries(main_queries, queries)
        compared.append(ComparedRun(split, queries, pairs, FoundDocuments(main, split), FoundDocuments(split, main)))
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


def warnings_of_missing_queries(main: Split, compared: tuple[ComparedRun, ...]) -> tuple[ResultWarning, ...]:
    """For each run that lacks a judged query of the other."""
    warnings = []
    for run in compared:
        for lacking, having, count in (
            (run.split, main, run.pairs.second.not_run),
            (main, run.split, run.pairs.first.not_run),
        ):
            if count:
                text = (
                    f"{quoted(lacking.detector.title)} has no results for {format_count(count, 'query', 'queries')} "
                    f"of {quoted(having.detector.title)}. The comparison counts that as finding nothing."
                )
                warnings.append(ResultWarning("queries-not-run", text))
    return tuple(warnings)
