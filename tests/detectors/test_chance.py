"""The intervals of the differences between detectors, and what is made of them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import average_precision_score, f1_score, precision_score, roc_auc_score

import misslens
from misslens.evaluation.comparison.group_differences import compare_by_group
from misslens.evaluation.metrics.paired import Finding
from misslens.evaluation.search.differences import MeasureDifference
from misslens.reports.content.detectors.group_tables import beyond_chance_sentence
from misslens.reports.content.detectors.significance import brief_tests
from misslens.reports.content.detectors.verdict import detector_verdict
from tests.evaluation.building import dataset, evaluate, grouping
from tests.uncertainty.checks.equal_detectors import findings
from tests.uncertainty.populations import Rows

GIVEN = {"threshold": 0.8, "compare_threshold": 0.6}


def two_detectors(seed, size=600, prevalence=0.3, lead=0.0):
    """The second is better by `lead`."""
    generator = np.random.default_rng(seed)
    label = np.arange(size) < size * prevalence
    common = 1.5 * label + generator.normal(0, 0.7, size)
    return label, common + generator.normal(0, 0.7, size), common + lead * label + generator.normal(0, 0.7, size)


def judged(label, first, second, roles=None, **options):
    evaluation = evaluate(dataset(label, first, compared=second, **roles or {}), **options)
    return evaluation.with_discordant_counts().ranking.best_other


def ends(judgement, names):
    return [end for name in names for end in (judgement.differences[name].low, judgement.differences[name].high)]


@pytest.mark.grid
@pytest.mark.parametrize("design", ["clusters", "sampling weights"])
def test_intervals_are_about_as_wide_as_the_jackknife_s(design):
    label, first, second = two_detectors(1, size=1200, lead=0.4)
    generator = np.random.default_rng(2)
    weight = np.ones(len(label))
    if design == "clusters":
        # Each case comes three times, so that taking the rows for independent would show.
        label, first, second, weight = (values.repeat(3) for values in (label, first, second, weight))
        unit = np.arange(len(label)) // 3
        row = judged(label, first, second, {"cluster": unit}, **GIVEN)
    else:
        weight = np.where(label, 1.0, generator.choice([2.0, 8.0], len(label)))
        unit = np.arange(len(label))
        row = judged(label, first, second, {"weight": weight}, weight_kind="sampling", **GIVEN)
    batch = generator.permutation(unit.max() + 1)[unit] % 25
    scores = (first, second)
    flags = (first >= 0.8, second >= 0.6)
    oracles = {
        "roc_auc": (roc_auc_score, scores),
        "average_precision": (average_precision_score, scores),
        "precision": (precision_score, flags),
        "f1": (f1_score, flags),
    }
    for name, (measure, both) in oracles.items():

        def gap(kept, measure=measure, both=both):
            before, after = (measure(label[kept], each[kept], sample_weight=weight[kept]) for each in both)
            return after - before

        standard_error = np.sqrt(24 * np.var([gap(batch != left_out) for left_out in range(25)]))
        difference = row.judgement.differences[name]
        assert difference.value == approx(gap(batch >= 0))
        assert (difference.high - difference.low) / (2 * 1.96) == approx(standard_error, rel=0.35)


def test_frequency_weights_give_what_repeated_rows_do():
    label, first, second = two_detectors(3, size=150)
    copies = np.random.default_rng(4).integers(0, 4, len(label))
    options = {**GIVEN, "cost_fn": 9, "cost_fp": 2}
    weighted = judged(label, first, second, {"weight": copies}, **options).judgement
    repeated = judged(label.repeat(copies), first.repeat(copies), second.repeat(copies), **options).judgement
    assert ends(weighted, repeated.differences) == approx(ends(repeated, repeated.differences), rel=1e-4)
    assert weighted.positives.p == approx(repeated.positives.p)


def test_copies_of_a_case_in_one_cluster_prove_nothing_more():
    label, first, second = (values.repeat(20) for values in two_detectors(5, size=100, lead=0.8))
    as_independent = judged(label, first, second, threshold=0.8)
    by_cluster = judged(label, first, second, {"cluster": np.arange(len(label)) // 20}, threshold=0.8)
    assert as_independent.decision.finding is Finding.BETTER
    assert by_cluster.decision.finding is Finding.TOO_FEW
    assert as_independent.judgement.positives.p < 0.05 < by_cluster.judgement.positives.p
    assert as_independent.comparison.roc_auc.p < 1e-9 < 0.001 < by_cluster.comparison.roc_auc.p


WAYS = [{}, {"compare_at": "recall"}, {"compare_at": "cost"}, {"min_recall": 0.8}, {"min_precision": 0.6}]
WAYS += [{"choose": "f1"}, {"choose": "youden"}, {"max_alerts": 200}, {"choose": "cost", "cost_fn": 5, "cost_fp": 1}]


@pytest.mark.grid
@pytest.mark.parametrize("options", WAYS, ids=str)
def test_equal_detectors_seldom_differ_and_a_better_one_is_found(options):
    found = []
    for seed in range(20):
        label, first, second = two_detectors(seed, size=500, prevalence=0.02)
        found.append(any((findings(Rows(label, first, second, None, None), options) or {}).values()))
    assert sum(found) <= 2
    label, first, second = two_detectors(0, size=3000, prevalence=0.1, lead=2.0)
    assert judged(label, first, second, **options).decision.finding is Finding.BETTER


def test_a_tie_that_stops_one_detector_short_does_not_make_it_worse():
    label, first, _ = two_detectors(6, size=2000)
    first = np.floor(first)
    second = first.copy()
    second[np.flatnonzero(first == 0)[0]] = 1
    row = judged(label, first, second, threshold=1, compare_at="alerts")
    assert row.decision.difference.value < -100
    assert row.decision.finding is Finding.TOO_FEW
    assert row.judgement.positives.p > 0.05
    # The interval of the false alarms leaves out zero, so they are not said to be within chance.
    assert row.judgement.differences["fp"].high < 0
    assert brief_tests(row).startswith("Perhaps only from where the thresholds fell: fewer false alarms. Within")


def test_a_slice_is_named_only_where_they_differ_beyond_chance():
    label, first, second = two_detectors(7, size=3000)
    desks = np.random.default_rng(8).integers(20, size=len(label))
    for blind_desk, sentence in ((None, ""), (3, "Their misses differ beyond chance where desk is “3”.")):
        data = dataset(label, first, compared=np.where((desks == blind_desk) & label, -5, second))
        ranking = evaluate(data, threshold=0.8, compare_threshold=0.8).with_discordant_counts().ranking
        groups = compare_by_group(ranking, grouping("desk", desks))
        assert beyond_chance_sentence(groups, ranking.best_other, tables=1) == sentence


def test_scripts_get_the_finding_and_the_best_of_many_is_held_to_more():
    label, first, second = two_detectors(9, lead=1.0)
    cases = pd.DataFrame({"label": label.astype(int), "old": first, "new": second, "noise": first[::-1]})
    roles = {"label": "label", "score": "old", "threshold": 0.8}
    result = misslens.evaluate(cases, **roles, compare="new", require="detectors.new.intervals.tp.low>0")
    alone = result.detectors["new"]
    caught = alone.intervals["tp"]
    assert alone.finding == "better"
    assert result.json["detectors"]["new"]["intervals"]["tp"] == approx({"low": caught.low, "high": caught.high})
    assert result.tables["detectors"].tp_difference_low[0] == approx(caught.low)
    assert result.requirements[0].met

    among_two = misslens.evaluate(cases, **roles, compare=["new", "noise"]).detectors
    widened = (caught.value - among_two["new"].intervals["tp"].low) / (caught.value - caught.low)
    assert widened == approx(stats.norm.isf(0.0125) / stats.norm.isf(0.025))
    assert among_two["noise"].finding == "worse"


def test_the_further_queries_that_are_asked_for_do_settle_it():
    generator = np.random.default_rng(10)
    first = generator.uniform(0.2, 0.8, 20)
    gains = generator.normal(0, 0.1, 20)
    second = first + gains - gains.mean() + 0.02
    copies = 1 + MeasureDifference(first, second).more_queries / 20

    def lowest(times):
        return MeasureDifference(np.tile(first, times), np.tile(second, times)).interval.low

    assert lowest(int(0.8 * copies)) < 0 < lowest(int(copies) + 1)


def test_the_queries_of_one_user_count_together():
    users = np.arange(24) // 6
    gain = np.array([1, 1, 1, 0])[users]
    documents = {"query": np.arange(24).repeat(2), "user": users.repeat(2), "label": np.tile([1, 0], 24)}
    scores = {"old": np.tile([0.2, 0.5], 24), "new": np.column_stack([gain, np.full(24, 0.5)]).ravel()}
    roles = {"label": "label", "score": "old", "query": "query", "top": 1, "compare": "new"}
    cases = pd.DataFrame(documents | scores)
    assert misslens.evaluate(cases, **roles).detectors["new"].finding == "better"
    assert misslens.evaluate(cases, **roles, cluster="user").detectors["new"].finding == "too-few-cases"


def test_with_incidents_it_is_more_incidents_that_would_settle_it():
    label = np.arange(2000) % 100 == 0
    incident = np.cumsum(label)
    first = label & (incident <= 10)
    second = label & (incident > 3) & (incident <= 17)
    data = dataset(label, first, compared=second, incident=np.where(label, incident.astype(str), ""))
    headlines = {}
    for unit in ("rows", "incidents"):
        evaluation = evaluate(data, **GIVEN, cost_fn=9, cost_fp=1, unit=unit).with_discordant_counts()
        headlines[unit] = detector_verdict(evaluation.ranking, evaluation.settings).headline
    assert headlines["rows"].endswith("about 4,600 more cases would settle it.")
    assert headlines["incidents"].endswith("about 47 more incidents would settle it.")
