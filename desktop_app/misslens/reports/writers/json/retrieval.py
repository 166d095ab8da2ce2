"""The queries of a search, and further runs against the main one, as JSON."""

from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG, SEARCH_MEASURES, SearchDifference
from misslens.reports.writers.json.detectors import decision_json
from misslens.reports.writers.json.outcomes import counts_json
from misslens.reports.writers.json.values import Json, round_sum


def retrieval_json(evaluation: ScoredEvaluation, retrieval: QueryResults) -> Json:
    section = _run_json(retrieval)
    if evaluation.compared_search_runs:
        section["runs"] = {
            run.detector.name: _run_json(run.results) | {"difference": search_difference_json(run.difference)}
            for run in evaluation.compared_search_runs
        }
    return section


def search_difference_json(difference: SearchDifference) -> Json:
    """Each difference is the second run's figure less the first's."""
    by_measure = {measure.name: difference.of(measure) for measure in SEARCH_MEASURES}
    section: Json = {
        "queries": len(difference.pairing.names),
        "lost": int(difference.lost.sum()),
        "gained": int(difference.gained.sum()),
    }
    for name, values in by_measure.items():
        section[name] = {"mean": values.mean, "better": values.better, "worse": values.worse, "p": values.p}
        section[name] |= {"low": values.interval.low, "high": values.interval.high}
    section |= decision_json(difference.decision(NDCG))
    section["by_query"] = {
        query: {name: values.by_query[index] for name, values in by_measure.items()}
        | {"lost": int(difference.lost[index]), "gained": int(difference.gained[index])}
        for index, query in enumerate(difference.pairing.names)
    }
    return section


def _run_json(retrieval: QueryResults) -> Json:
    groups = retrieval.groups
    queries = retrieval.queries
    precision = retrieval.precision
    recall = groups.values("recall")
    by_query = {
        name: {
            "average_precision": queries.average_precision[index],
            "ndcg_at_top": retrieval.ndcg[index],
            "reciprocal_rank": queries.reciprocal_rank[index],
            "precision_at_top": precision[index],
            "recall_at_top": recall[index],
            "counts": counts_json(groups.tally.counts(index)),
            "never_retrieved": round_sum(queries.never_retrieved[index]),
        }
        for index, name in enumerate(groups.breakdown.names)
    }
    return {
        "queries": len(groups),
        "mean_average_precision": retrieval.mean_average_precision,
        "ndcg_at_top": retrieval.mean_ndcg,
        "mean_reciprocal_rank": retrieval.mean_reciprocal_rank,
        "precision_at_top": retrieval.mean_precision,
        "recall_at_top": retrieval.mean_recall,
        "without_relevant": retrieval.without_relevant,
        "unjudged_share": queries.unjudged_share,
        "by_query": by_query,
    }
