"""Ranked retrieval, by the conventions of trec_eval."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, run_starts, safe_divide
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN, Dataset, DetectorScores
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.metrics.ndcg import DiscountedGains, ndcg
from misslens.evaluation.slices.breakdown import Breakdown, GroupResults
from misslens.evaluation.slices.within_subjects import break_down
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.settings.threshold_value import FLAG_NOTHING

_HIGHEST_RANK = 2**53


@dataclass(frozen=True, eq=False)
class RankedRows:
    """Some of the retrieved rows, by query and then by rank."""

    rows: Ints
    codes: Ints
    ranks: Floats

    def ranks_in_query(self, code: int) -> dict[int, int]:
        """By row."""
        places = slice(*np.searchsorted(self.codes, [code, code + 1]))
        return dict(zip(self.rows[places].tolist(), self.ranks[places].astype(int).tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class JudgedRun:
    """A dataset of queries, made ready to be evaluated like any other, and what the main detector's ranking gives."""

    dataset: Dataset
    query: Grouping
    average_precision: Floats
    """By query code, as is the next."""
    reciprocal_rank: Floats
    gains: DiscountedGains
    ideal_gains: DiscountedGains
    """Of all the judged documents, in the order of their grades."""
    relevant: RankedRows
    unjudged: Mask
    """The retrieved rows that nobody judged, though their query was."""
    was_skipped: Mask
    """By query code: it has judgements, but no results."""
    others: tuple["JudgedRun", ...]
    """The compared detectors, each judged as it would be alone."""


@visits_rows
def judge_run(dataset: Dataset, query: Grouping) -> JudgedRun:
    """Unjudged documents become negatives, and queries that were not run are filtered out.

    A detector that goes by rank gets its ranks for scores, so that "top k" is a threshold like any other.
    """
    retrieved = dataset.kept & ~np.isnan(dataset.score)
    query_was_judged = _count_by_query(query, dataset.label != UNKNOWN) > 0
    query_was_run = _count_by_query(query, retrieved) > 0
    unjudged = (dataset.label == UNKNOWN) & query_was_judged[query.codes] & retrieved
    label = np.where(unjudged, NEGATIVE, dataset.label).astype(np.int8)
    matching = query_was_run[query.codes]
    if dataset.matching is not None:
        matching &= dataset.matching

    own_scores = dataset.detectors[0]
    ranking = _rows_by_rank(dataset, query, own_scores)
    rank = _ranks(query, ranking)
    if dataset.detector.by_rank:
        own_scores = replace(own_scores, score=rank)
    others = tuple(judge_run(dataset.scored_by(scores), query) for scores in dataset.compared)
    detectors = (own_scores, *(other.dataset.detectors[0] for other in others))

    relevant_rows = ranking[label[ranking] == POSITIVE]
    relevant = RankedRows(relevant_rows, query.codes[relevant_rows], rank[relevant_rows])
    gain = (label == POSITIVE).astype(float) if dataset.grade is None else dataset.grade
    gaining = ranking[gain[ranking] > 0]
    return JudgedRun(
        dataset=replace(dataset, label=label, matching=matching, detectors=detectors),
        query=query,
        average_precision=_average_precision(relevant, _count_by_query(query, (label == POSITIVE) & dataset.kept)),
        reciprocal_rank=_reciprocal_rank(relevant, len(query.values)),
        gains=DiscountedGains(query.codes[gaining], rank[gaining], gain[gaining], len(query.values)),
        ideal_gains=_ideal_gains(query, gain, dataset.kept),
        relevant=relevant,
        unjudged=unjudged,
        was_skipped=query_was_judged & ~query_was_run,
        others=others,
    )


def _average_precision(found: RankedRows, relevant_counts: Ints) -> Floats:
    precision_at_each = _count_within_runs(found.codes) / found.ranks
    precision_sums = np.bincount(found.codes, precision_at_each, len(relevant_counts))
    return np.nan_to_num(safe_divide(precision_sums, relevant_counts))


def _reciprocal_rank(found: RankedRows, query_count: int) -> Floats:
    firsts = run_starts(found.codes)
    reciprocal_rank = np.zeros(query_count)
    reciprocal_rank[found.codes[firsts]] = 1 / found.ranks[firsts]
    return reciprocal_rank


def _ideal_gains(query: Grouping, gain: Floats, kept: Mask) -> DiscountedGains:
    rows = np.flatnonzero(kept & (gain > 0))
    rows = rows[np.lexsort((-gain[rows], query.codes[rows]))]
    codes = query.codes[rows]
    return DiscountedGains(codes, _count_within_runs(codes).astype(float), gain[rows], len(query.values))


def _count_by_query(query: Grouping, rows: Mask) -> Ints:
    return np.bincount(query.codes[rows], minlength=len(query.values))


def _rows_by_rank(dataset: Dataset, query: Grouping, scores: DetectorScores) -> Ints:
    """The retrieved rows, by query and then best first. Ties go by descending document id."""
    rows = np.flatnonzero(dataset.kept & ~np.isnan(scores.score))
    tie_breaker = rows if dataset.document_order is None else -dataset.document_order[rows]
    best_lowest = scores.score[rows] if scores.detector.lower_is_positive else -scores.score[rows]
    return rows[np.lexsort((tie_breaker, best_lowest, query.codes[rows]))]


def _ranks(query: Grouping, rows_by_rank: Ints) -> Floats:
    """By source row; NaN for a row that was not retrieved."""
    rank = np.full(len(query.codes), np.nan)
    rank[rows_by_rank] = _count_within_runs(query.codes[rows_by_rank])
    return rank


def _count_within_runs(codes: Ints) -> Ints:
    """1, 2, 3 … within each run of equal codes."""
    starts = run_starts(codes)
    lengths = np.diff(starts, append=len(codes))
    return np.arange(1, len(codes) + 1) - np.repeat(starts, lengths)


@dataclass(frozen=True, eq=False)
class Queries:
    """What is known of each judged query before any threshold. Arrays follow `breakdown.names`."""

    breakdown: Breakdown
    average_precision: Floats
    reciprocal_rank: Floats
    never_retrieved: Ints
    """How many of its relevant documents have no score."""
    unjudged_share: float
    """Of all the retrieved documents."""
    run: JudgedRun

    def ndcg(self, top: int | None) -> Floats:
        return ndcg(self.run.gains, self.run.ideal_gains, top)[self.breakdown.present]


@visits_rows
def break_down_by_query(split: Split, run: JudgedRun) -> Queries:
    dataset = split.dataset
    breakdown = break_down(split, "rows", run.query)
    retrieved = split.evaluated & ~np.isnan(dataset.score)
    never_retrieved = split.evaluated & ~retrieved & (dataset.label == POSITIVE)
    retrieved_count = int(np.count_nonzero(retrieved))
    unjudged_count = int(np.count_nonzero(run.unjudged & retrieved))
    return Queries(
        breakdown=breakdown,
        average_precision=run.average_precision[breakdown.present],
        reciprocal_rank=run.reciprocal_rank[breakdown.present],
        never_retrieved=_count_by_query(run.query, never_retrieved)[breakdown.present],
        unjudged_share=unjudged_count / max(1, retrieved_count),
        run=run,
    )


@dataclass(frozen=True, eq=False)
class QueryResults:
    """The judged queries at one threshold. In the means, an undefined rate counts as 0."""

    queries: Queries
    groups: GroupResults
    top: int | None
    """How many documents of each query are flagged; None when the threshold is a score."""

    @property
    def precision(self) -> Floats:
        """At top k the divisor is k, even when fewer documents were retrieved."""
        if self.top is None:
            return self.groups.values("precision")
        return safe_divide(self.groups.tally.tp, self.top)

    @cached_property
    def ndcg(self) -> Floats:
        """Of the whole ranking when the threshold is a score."""
        return self.queries.ndcg(self.top)

    @property
    def mean_ndcg(self) -> float:
        return float(self.ndcg.mean())

    @property
    def mean_reciprocal_rank(self) -> float:
        return float(self.queries.reciprocal_rank.mean())

    @property
    def mean_precision(self) -> float:
        return float(np.nan_to_num(self.precision).mean())

    @property
    def mean_recall(self) -> float:
        return float(np.nan_to_num(self.groups.values("recall")).mean())

    @property
    def mean_average_precision(self) -> float:
        return float(self.queries.average_precision.mean())

    @property
    def without_relevant(self) -> int:
        return int(np.count_nonzero(self._has_nothing_relevant))

    def worst_first(self) -> Ints:
        """Queries with nothing to find come last."""
        return np.lexsort((self.queries.average_precision, self._has_nothing_relevant))

    @property
    def _has_nothing_relevant(self) -> Mask:
        has_nothing: Mask = self.groups.support("recall") == 0
        return has_nothing


def query_results(queries: Queries, point: OperatingPoint) -> QueryResults:
    """`point` is of the split whose queries these are."""
    groups = GroupResults(queries.breakdown, point.cutoff, point.cost_model, point.settings.beta)
    return QueryResults(queries, groups, _documents_flagged(point))


def _documents_flagged(point: OperatingPoint) -> int | None:
    if not point.split.detector.by_rank:
        return None
    if point.threshold is FLAG_NOTHING:
        return 0
    return int(min(max(point.threshold, 0), _HIGHEST_RANK))
