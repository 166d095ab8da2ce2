"""Noise is not reported as a finding, however the rows are related or weighted, and what was planted still is."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import fisher_exact, norm

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining.case_differences import profile_cases
from misslens.analysis.explaining.telling_columns import evidence_by_column
from misslens.analysis.explaining.traits import cases_in
from misslens.evaluation.slices.effective_counts import (
    EffectiveCounts,
    effective_counts,
    excess_in_standard_errors,
    sides_by_cluster,
)
from misslens.reports.content.groups.slice_findings import weakest_slice, worse_slices
from misslens.reports.content.groups.tables import slices_table
from misslens.reports.content.summary.misses import missed_facts
from misslens.reports.writers.json.report import as_json
from tests.analysis.test_patterns import OPTIONS, conditions, searched
from tests.evaluation.building import DAY, HOUR, dataset, evaluate


def customers(count=25, rows=80, planted=None):
    """Each has its own chance of an error. `plan` and `age` are the customer's, and `channel` is the row's."""
    generator = np.random.default_rng(0)
    customer = np.repeat(np.arange(count), rows)
    frame = pd.DataFrame(
        {
            "who": [f"c{number}" for number in customer],
            "plan": generator.choice(list("abcd"), count)[customer],
            "age": generator.integers(18, 80, count)[customer],
            "channel": generator.choice(["web", "atm", "shop"], len(customer)),
            "label": generator.random(len(customer)) < 0.5,
        }
    )
    risk = generator.normal(size=count)[customer] + 0.5 * generator.normal(size=len(customer))
    if planted:
        risk += 1.2 * (frame.eval(planted) & frame.label)
    return frame.assign(score=np.where((risk > 0.6) != frame.label, 0.9, 0.1))


def test_the_quick_test_of_a_slice_follows_fisher_s():
    generator = np.random.default_rng(0)
    for _ in range(60):
        table = generator.integers(0, [[40, 20], [100, 600]]) + 1
        counts = EffectiveCounts(*table[0], *table.sum(axis=0))
        exact = fisher_exact(table, "greater").pvalue
        if 1e-9 < exact < 0.05:
            assert -0.3 < excess_in_standard_errors(counts) - norm.isf(exact) < 0.05


def test_copies_of_a_case_and_its_weight_count_for_no_more_than_the_case():
    is_error = np.arange(50) % 5 == 0
    groups = [np.arange(50) < 20, np.arange(50) >= 20]
    copied = np.repeat(np.arange(50), 7)
    as_copies = sides_by_cluster(is_error[copied], None, copied, [group[copied] for group in groups])
    as_weights = sides_by_cluster(is_error, np.where(is_error, 0.1, 30), None, groups)
    for counts in (effective_counts(as_copies), effective_counts(as_weights, case_weight=24)):
        assert np.array(counts) == approx(np.array([[4, 6], [16, 24], [10, 10], [40, 40]]))


def twenty_values(missed_in_first):
    """Each has 40 positives, of which the others miss 12."""
    missed = np.concatenate([np.arange(40) < count for count in [missed_in_first, *[12] * 19]])
    value = np.repeat(np.arange(20), 40).astype(str)
    return pd.DataFrame(
        {"label": 1, "score": np.where(missed, 0.1, 0.9), "shop": np.char.add("s", value), "till": "a", "lane": "b"}
    )


@pytest.mark.parametrize(
    ("missed", "columns", "is_found"),
    [(20, ["shop"], False), (22, ["shop"], True), (22, ["shop", "till", "lane"], False)],
)
def test_the_weakest_slice_allows_for_the_slices_and_the_columns(missed, columns, is_found):
    p = fisher_exact([[missed, 40 - missed], [12 * 19, 28 * 19]], "greater").pvalue
    assert (p < 0.05 / 20 / len(columns)) == is_found
    with open_analysis(twenty_values(missed), OPTIONS | {"slice": columns}) as analysis:
        evaluation = analysis.evaluation()
        groups = evaluation.slices["shop"]
        sentence = weakest_slice(evaluation, groups, evaluation.metric_specs["recall"])
        assert sentence.endswith("overall" if is_found else "given how many were compared")
        assert missed_facts(evaluation)["Weakest slice"].endswith("overall." if is_found else "explain the gap.")
        table = slices_table(evaluation, groups)
        assert [table.row(index)[1].colour for index in range(20)].count("fn") == is_found
        assert table.row(0)[2].endswith("†") == is_found
        assert as_json(analysis, evaluation)["slices"]["shop"]["s0"]["clearly_worse"] == ["recall"] * is_found


def test_a_bad_period_is_unusual_unless_it_is_one_cluster_or_one_heavy_case():
    day = np.repeat(np.arange(10), 60)
    is_missed = np.where(day == 3, np.arange(600) % 60 < 30, np.arange(600) % 20 == 0)
    rows = {"label": np.ones(600), "score": np.where(is_missed, 0.1, 0.9), "seconds": day * DAY}

    def unusual(data, **options):
        return list(np.flatnonzero(evaluate(data, period="day", threshold=0.5, **options).periods.unusual["recall"]))

    assert unusual(dataset(**rows)) == [3]
    assert unusual(dataset(**rows, cluster=np.arange(600) // 2)) == [3]
    assert unusual(dataset(**rows, weight=np.full(600, 0.01))) == [3]
    assert unusual(dataset(**rows, cluster=np.where(is_missed & (day == 3), -1, np.arange(600)))) == []
    rows["score"] = np.where(np.arange(600) % 20 == 0, 0.1, 0.9)
    assert unusual(dataset(**rows, weight=np.where(np.arange(600) == 200, 50, 1)), weight_kind="sampling") == []


def test_what_belongs_to_a_customer_is_no_pattern_and_sets_no_case_apart():
    frame = customers()
    assert searched(frame.drop(columns="who")).findings
    search = searched(frame, cluster="who", search_also="who")
    assert (search.findings, search.left_out["who"]) == ((), "each of its values is one cluster")
    with open_analysis(frame, OPTIONS | {"cluster": "who"}) as analysis:
        evaluation = analysis.evaluation()
        assert max(evidence_by_column(analysis.loaded, evaluation).values()) < 5
        profiles = profile_cases(analysis.loaded, evaluation)
        misses = cases_in(analysis.loaded, evaluation, "fn")
        assert not any(profiles.differences_of(misses[place]).differences for place in range(0, len(misses), 10))


def test_a_search_allows_for_customers_that_nobody_named():
    search = searched(customers().rename(columns={"who": "customer"}))
    assert search.related_by == "customer"
    assert all("customer=" in finding.condition for finding in search.findings)


@pytest.mark.parametrize(
    ("count", "rows", "planted", "found"),
    [(25, 80, "channel == 'atm'", "channel=atm"), (400, 5, "plan == 'a'", "plan=a")],
)
def test_a_planted_pattern_is_found_within_clusters_and_between_them(count, rows, planted, found):
    assert conditions(searched(customers(count, rows, planted), cluster="who")) == [found]


def test_one_host_of_many_can_be_found_weak_by_its_own_days():
    generator = np.random.default_rng(0)
    host, hour = np.divmod(np.arange(12 * 240), 240)
    is_flagged = generator.random(len(host)) < np.where(host == 5, 0.4, 0.05)
    time = pd.to_datetime(hour * HOUR, unit="s")
    frame = pd.DataFrame({"host": [f"h{n}" for n in host], "time": time, "label": hour == 7, "score": is_flagged * 0.9})
    options = {"entity": "host", "time": "time", "slice": ["host", "host=h5"], "never_flag": "score>5"}
    with open_analysis(frame, OPTIONS | options) as analysis:
        evaluation = analysis.evaluation()
        for groups in evaluation.slices.values():
            (worse,) = np.flatnonzero(worse_slices(evaluation, groups, evaluation.metric_specs["specificity"]))
            assert groups.breakdown.names[worse] in ("h5", "yes")
    assert conditions(searched(frame, entity="host", time="time"), "fp") == ["host=h5"]


def test_the_clusters_are_reported_and_a_word_for_no_value_names_none():
    frame = customers(12, 5)
    frame.loc[:4, "who"] = ["NA", "NA", "", "-", " c1 "]
    for option in ("cluster", "entity"):
        result = misslens.evaluate(frame[4:], **OPTIONS, **{option: "who"})
        assert result.json["clusters"] == {"count": 11, "column": "who", "words": "11 clusters, by “who”"}
        assert "rows-not-independent" not in [warning["code"] for warning in result.json["warnings"]]
    assert misslens.evaluate(frame, **OPTIONS, cluster="who").json["clusters"]["count"] == 15
    with pytest.raises(misslens.Refusal, match="names no cluster"):
        misslens.evaluate(frame.assign(who="NA"), **OPTIONS, cluster="who")


def test_an_incident_on_many_hosts_is_one_cluster():
    host, minute = np.divmod(np.arange(12 * 30), 30)
    is_outage = minute < 5
    data = dataset(is_outage, is_outage, entity=host, incident=np.where(is_outage, "outage", ""), seconds=minute * 60)
    cluster = evaluate(data).split.clusters.numbers
    assert len(set(cluster[is_outage])) == 1
    assert len(set(cluster)) == 13


def test_a_random_share_holds_out_whole_clusters_whatever_the_order_of_the_rows():
    def held_out(frame):
        with open_analysis(frame, OPTIONS | {"cluster": "who", "held_out_share": 0.3}) as analysis:
            is_held_out = analysis.loaded.prepared.held_out.included
        assert set(frame.who[is_held_out]).isdisjoint(frame.who[~is_held_out])
        return set(frame.who[is_held_out])

    frame = customers(40, 5)
    assert held_out(frame) == held_out(frame[::-1])
