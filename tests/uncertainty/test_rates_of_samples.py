"""When the rates of a sample are marked rough."""

import pytest

import misslens


@pytest.mark.parametrize(("heaviest", "is_rough"), [(3.5, False), (500.5, True)])
def test_one_weight_that_dwarfs_the_rest_makes_the_rates_of_negatives_rough(heaviest, is_rough):
    label = [1] * 40 + [0] * 100
    score = [0.9, 0.1] * 70
    metrics = misslens.evaluate(label=label, score=score, weight=[2.5] * 139 + [heaviest], threshold=0.5).metrics
    assert (metrics.specificity.caveat is not None) == is_rough
    assert (metrics.precision.caveat is not None) == is_rough
    assert metrics.recall.caveat is None
