"""Differences between two flaggings of the same cases: how wide they are, and that they are the same everywhere."""

import numpy as np
import pandas as pd
import pytest

import misslens

COLUMNS = {"label": "label", "score": "score"}


def payments():
    """The second detector catches 60 more frauds and 2 fewer. Both catch the one that dwarfs the rest."""
    sizes = [1, 300, 60, 2, 100, 1000]
    columns = {
        "label": [1, 1, 1, 1, 1, 0],
        "score": [0.9, 0.9, 0.1, 0.9, 0.1, 0.1],
        "second": [0.9, 0.9, 0.9, 0.1, 0.1, 0.1],
        "amount": [10_000, 200, 200, 200, 200, 50],
    }
    return pd.DataFrame({name: np.repeat(values, sizes) for name, values in columns.items()})


def test_the_largest_amount_is_not_taken_to_be_among_a_handful_of_losses():
    options = {"threshold": 0.5, "compare": "second", "compare_threshold": 0.5, "cost_fn_column": "amount"}
    result = misslens.evaluate(payments(), **COLUMNS, cost_fp=12, **options)
    second = result.json["detectors"]["second"]
    assert (second["difference"]["cost"], second["finding"]) == (-11_600, "better")


@pytest.mark.parametrize("cluster", [None, "customer"])
def test_a_detector_gets_the_intervals_that_it_gets_as_a_proposal(cluster):
    generator = np.random.default_rng(0)
    frame = payments().assign(customer=lambda rows: generator.integers(40, size=len(rows)))
    frame.loc[(frame.customer == 0) & (frame.label == 0), "second"] = 0.9
    options = {"label": "label", "threshold": 0.5, "cost_fn_column": "amount", "cost_fp": 12, "cluster": cluster}
    compared = misslens.evaluate(frame, score="score", compare="second", compare_threshold=0.5, **options)
    proposed = misslens.evaluate(frame, score="second", current=0.5, current_with="score=score", **options)
    cost = compared.json["detectors"]["second"]["intervals"]["cost"]
    assert (-cost["high"], -cost["low"]) == pytest.approx((proposed.saving.low, proposed.saving.high))


def test_rows_that_count_many_cases_are_cross_validated_at_their_own_weights():
    frame = pd.DataFrame({"label": [1, 1, 1, 0, 0, 0], "score": [0.9, 0.5, 0.1] * 2, "n": [30, 40, 5, 10, 20, 900]})
    options = {**COLUMNS, "cost_fn": 5, "current": 0.8, "choose": "cost"}
    counted = misslens.evaluate(frame, weight="n", weight_kind="frequency", **options).saving
    listed = misslens.evaluate(frame.loc[frame.index.repeat(frame.n)], **options).saving
    assert counted.basis == "cross-validated"
    assert (counted.value, counted.low, counted.high) == pytest.approx((180, listed.low, listed.high))


@pytest.mark.parametrize(
    ("false_alarms", "ranked_by", "rank", "finding"), [(2, "caught", 1, "too-few-cases"), (200, "f1", 2, "worse")]
)
def test_the_alerts_that_a_tie_adds_do_not_make_a_detector_better(false_alarms, ranked_by, rank, finding):
    frame = pd.DataFrame({"label": np.arange(1000) < 200, "score": np.arange(1000) < 188}).astype(int)
    frame["second"] = (frame.index < 200 + false_alarms).astype(int)
    printed = misslens.evaluate(frame, **COLUMNS, threshold=0.5, compare="second").json
    second = printed["detectors"]["second"]
    assert (second["counts"]["tp"], second["counts"]["fp"]) == (200, false_alarms)
    assert (printed["ranked_by"], second["rank"], second["finding"]) == (ranked_by, rank, finding)
