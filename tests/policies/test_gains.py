"""What a proposal gains: the intervals, the verdict, and the cases that would settle it."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gamma

import misslens
from misslens.evaluation.backtest.at_stake import Moves
from misslens.evaluation.backtest.gains import gains_by_case
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.metrics.paired import more_cases_needed
from misslens.evaluation.metrics.spec import Metric
from misslens.reports.content.policy.headline import leading_verdict
from tests.evaluation import building


def between(caught, false_alarms, times=1, **roles):
    """Moving the threshold from 0.8 to 0.4 adds so many alerts of each kind."""
    sizes = times * np.array([30, caught, 30, 10, false_alarms, 900])
    label = np.repeat([1, 1, 1, 0, 0, 0], sizes)
    return building.dataset(label, np.repeat([0.9, 0.5, 0.1] * 2, sizes), **roles)


def gains_of(data, **options):
    return building.evaluate(data, **{"current": 0.8, "threshold": 0.4} | options).with_gains().evidence.gains


def poisson_reaches(count):
    return count - gamma.ppf(0.025, count), gamma.ppf(0.975, count + 1) - count


def test_equal_amounts_give_the_intervals_of_poisson_counts():
    gains = gains_of(between(12, 40), cost_fn=5, cost_fp=1)
    caught_down, caught_up = poisson_reaches(12)
    false_down, false_up = poisson_reaches(40)
    assert (gains.caught.low, gains.caught.high) == pytest.approx((12 - caught_down, 12 + caught_up), rel=0.01)
    assert (gains.spared.low, gains.spared.high) == pytest.approx((-40 - false_up, -40 + false_down), rel=0.01)
    expected = (20 - np.hypot(5 * caught_down, false_up), 20 + np.hypot(5 * caught_up, false_down))
    assert (gains.saving.low, gains.saving.high) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("weights", [None, "frequency", "sampling"])
@pytest.mark.parametrize("threshold", [0.2, 1.7, "none"])
def test_binary_searches_give_what_the_cases_do(weights, threshold):
    generator = np.random.default_rng(1)
    label, score = building.binormal(generator, 400)
    roles = {"cost_fn": generator.integers(5, 50, 400), "cost_fp": generator.integers(1, 4, 400)}
    options = {}
    if weights:
        roles["weight"] = generator.integers(4, size=400)
        options["weight_kind"] = weights
    evaluation = building.evaluate(building.dataset(label, score, **roles), current=1, threshold=threshold, **options)
    change = evaluation.against_current
    cutoffs = (change.current.cutoff, change.proposed.cutoff)
    sweep = evaluation.sweep
    flaggings = [CasesAtCutoff(sweep.cases, cutoff) for cutoff in cutoffs]
    scope = change.scope("rows", Moves.between_cutoffs(*cutoffs))
    by_case = gains_by_case(*flaggings, tuple(map(sweep.tally, cutoffs)), scope)
    for searched, counted in zip(change.gains_by_search("rows"), by_case, strict=True):
        assert (searched.value, searched.low, searched.high) == pytest.approx(
            (counted.value, counted.low, counted.high)
        )


@pytest.mark.parametrize(("condition", "finding"), [("amount<20", "better"), ("shop=b", "too-few-cases")])
def test_only_a_rule_that_could_meet_a_large_amount_puts_one_at_stake(condition, finding):
    frame = pd.DataFrame({"label": np.arange(1000) < 200, "score": 0.9, "amount": 50.0, "shop": "a"})
    frame.loc[:19, "amount"] = 1000
    frame.loc[900:, ["amount", "shop"]] = [10, "b"]
    frame.loc[899, ["amount", "shop"]] = [1000, "b"]
    options = {"label": "label", "score": "score", "cost_fn_column": "amount", "cost_fp": 30}
    result = misslens.evaluate(frame, threshold=0.5, current=0.5, never_flag=condition, **options)
    assert result.saving.finding == finding


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    data = between(12, 40)
    alone = gains_of(data, cost_fn=5)
    cluster = np.repeat(np.arange(len(data)), 4)
    copied = gains_of(between(12, 40, times=4, cluster=cluster), cost_fn=5)
    assert copied.caught.low == pytest.approx(4 * alone.caught.low)
    assert copied.saving.low == pytest.approx(4 * alone.saving.low)


def test_an_overload_widens_the_interval_as_a_dearer_false_alarm_would():
    overloaded = gains_of(between(12, 40), cost_fn=5, capacity="1", overload_factor=3).saving
    dearer = gains_of(between(12, 40), cost_fn=5, cost_fp=3).saving
    assert (overloaded.value, overloaded.low, overloaded.high) == pytest.approx((-60, dearer.low, dearer.high))


@pytest.mark.parametrize(
    ("caught", "false_alarms", "options", "sentence"),
    [
        (24, 10, {"cost_fn": 5}, "Better: saves 110 against the current threshold."),
        (1, 80, {"cost_fn": 5}, "Worse: costs 75 more than the current threshold."),
        (12, 40, {"cost_fn": 5}, "Too few cases to tell: saves 20 against the current threshold."),
        (12, 40, {}, "A trade-off: catches 12 more than the current threshold, for 40 more false alarms."),
        (12, 0, {}, "Better: catches 12 more than the current threshold, with as many false alarms."),
        (0, 40, {}, "Worse: catches as many as the current threshold, with 40 more false alarms."),
    ],
)
def test_the_verdict_comes_first(caught, false_alarms, options, sentence):
    data = between(caught, false_alarms)
    # Positives below the threshold keep it from being that of the least cost.
    data = building.dataset([*data.label, 1, 1], [*data.score, 0.3, 0.3])
    verdict = leading_verdict(building.evaluate(data, current=0.8, threshold=0.4, **options))
    assert verdict.sentence == sentence
    assert verdict.detail.startswith("On these rows, the 95% interval")
    assert ("more cases would settle it" in verdict.detail) == sentence.startswith("Too few")
    assert "Fay-Feuer" in verdict.method


def test_the_cases_that_are_asked_for_do_about_settle_it():
    assert more_cases_needed(Metric(10, -10, 30), 1000) == 3000
    data = between(12, 40)
    times = 1 + more_cases_needed(gains_of(data, cost_fn=5).saving, len(data)) / len(data)
    assert gains_of(between(12, 40, times=int(0.7 * times)), cost_fn=5).saving.low < 0
    assert gains_of(between(12, 40, times=int(times) + 1), cost_fn=5).saving.low > 0


def test_a_saving_that_the_held_out_rows_reverse_is_reported_as_a_loss():
    parts = {"train": between(30, 10), "test": between(1, 80)}
    frame = pd.concat(
        pd.DataFrame({"label": data.label, "score": data.score, "part": name}) for name, data in parts.items()
    )
    options = {"split": "part", "held_out_value": "test", "cost_fn": 5, "current": 0.8, "choose": "cost"}
    result = misslens.evaluate(frame, **options)
    assert (result.saving.basis, result.saving.value, result.saving.finding) == ("held-out", -75, "worse")
    assert result.json["current"]["saving"]["finding"] == "better"
    page_one = result._repr_html_()
    assert "Worse: on the held-out rows it costs 75 more than the current threshold." in page_one
    assert "On the validation rows it saves 140." in page_one
    row = result.tables["held_out"].set_index("figure").loc["current.saving.value"]
    assert (row.low, row.high) == pytest.approx((result.saving.low, result.saving.high))
