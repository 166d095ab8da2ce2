import numpy as np
import pytest
from pytest import approx

from tests.evaluation.building import dataset, evaluate


@pytest.mark.parametrize("seed", range(20))
def test_queries_match_a_ranking_walked_document_by_document(seed):
    generator = np.random.default_rng(seed)
    query, document = generator.integers(0, 8, 50), generator.permutation(50)
    label = generator.choice([1, 0, -1], 50)
    score = generator.choice([1, 2, 3, np.nan], 50)
    lower, top = seed % 2 == 1, 1 + seed % 5
    data = dataset(label, -score if lower else score, query=query, document_order=document)
    found = evaluate(data, top=top, lower_is_positive=lower).retrieval

    expected = {}
    for name in np.unique(query):
        rows = np.flatnonzero(query == name)
        ranked = sorted((row for row in rows if not np.isnan(score[row])), key=lambda r: (-score[r], -document[r]))
        if ranked and (label[rows] >= 0).any():
            hits, relevant = label[ranked] == 1, max(1, np.sum(label[rows] == 1))
            precisions = [hits[: rank + 1].mean() for rank in np.flatnonzero(hits)]
            expected[str(name)] = (sum(precisions) / relevant, hits[:top].sum() / top, hits[:top].sum() / relevant)
    assert found.groups.breakdown.names == tuple(expected)
    assert found.queries.average_precision == approx([values[0] for values in expected.values()])
    means = (found.mean_average_precision, found.mean_precision, found.mean_recall)
    assert means == approx(tuple(np.mean(list(expected.values()), axis=0)))


def test_a_relevant_document_that_was_never_retrieved_is_a_miss():
    data = dataset([1, -1, 1, 0, 1, 1], [0.9, 0.8, np.nan, 0.9, 0.9, np.nan], query="aaabcd")
    evaluation = evaluate(data, threshold=0.5)
    found = evaluation.retrieval
    assert evaluation.outcome.counts.cells == (2, 2, 1, 0)
    assert (list(found.queries.never_retrieved), found.queries.unjudged_share) == ([1, 0, 0], 0.25)
    assert [found.groups.breakdown.names[index] for index in found.worst_first()] == ["a", "c", "b"]
    assert (found.without_relevant, found.mean_average_precision) == (1, 0.5)
