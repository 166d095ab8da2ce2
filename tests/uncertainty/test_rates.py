"""The intervals of the matrix's metrics under clusters and sampling weights, and the mark of a rough one."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.linear_model import WLS

import misslens
from misslens.cli.main import main
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.sorting import GroupCodes
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.interval_arithmetic import independent_difference
from misslens.evaluation.metrics.intervals import Z
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.metrics.shares import Side, share_interval
from misslens.reports.content.words.intervals import ROUGH_NOTE
from tests.analysis.test_classes import classified
from tests.uncertainty.test_spread import GROUPS, SIZE, random_cases

DESIGNS = ["sampling weights", "clusters", "clusters, weights", "clusters, sampling weights"]
RATES = [name for name, spec in metric_specs().items() if not spec.needs_scores and name != "value_recall"]


def metrics_of(cases, cutoff):
    ranked = RankedCases(cases)
    return Metrics(ranked.tally(cutoff).counts(), 2, ranked.cell_spread(cutoff))


def ends(metric):
    return [metric.low, metric.high]


def cells_by_cluster(cases, cutoff):
    cells = {
        cell: cases.in_cell(cell, cutoff) * cases.weights(np.arange(len(cases))) for cell in ("tp", "fp", "fn", "tn")
    }
    return pd.DataFrame(cells).groupby(np.arange(len(cases)) if cases.cluster is None else cases.cluster).sum()


def customers(seed, count):
    """A customer's rows are alike in their labels and in their scores."""
    generator = np.random.default_rng(seed)
    customer = np.repeat(np.arange(count), generator.integers(1, 9, count))
    label = generator.random(len(customer)) < generator.beta(0.5, 1, count)[customer]
    score = 1.5 * label + generator.normal(size=count)[customer] + 0.5 * generator.normal(size=len(customer))
    return pd.DataFrame({"label": label.astype(int), "score": score, "customer": customer})


@pytest.mark.parametrize("design", DESIGNS)
def test_the_products_of_the_cells_are_those_of_the_clusters_totals(design):
    generator = np.random.default_rng(2)
    cases = random_cases(generator, design)
    codes = generator.integers(GROUPS, size=SIZE)
    cutoffs = np.array([0, 3, 7, 9])
    along_the_curve = RankedCases(cases).cell_spread(cutoffs)
    grouped = RankedCases(cases, GroupCodes(codes, GROUPS + 1))
    for place, cutoff in enumerate(cutoffs):
        totals = cells_by_cluster(cases, cutoff).to_numpy()
        assert along_the_curve.select(place).products == pytest.approx(totals.T @ totals)
        totals = cells_by_cluster(cases.subset(codes == 1), cutoff).to_numpy()
        assert grouped.cell_spread(cutoff).select(1).products == pytest.approx(totals.T @ totals)


@pytest.mark.parametrize("design", DESIGNS)
def test_every_interval_holds_its_value_however_few_the_cases(design):
    generator = np.random.default_rng(3)
    cases = random_cases(generator, design)
    grouped = RankedCases(cases, GroupCodes(generator.integers(30, size=SIZE), 30))
    for cutoff in (0, 4, 9):
        counts = grouped.tally(cutoff).all_counts
        for name in RATES:
            formula = metric_specs()[name].count_formula
            values = formula.values(counts)
            low, high = formula.intervals(counts, grouped.cell_spread(cutoff)).interval
            assert (np.isnan(values) | ((low <= values + 1e-12) & (values <= high + 1e-12) & (low < high))).all(), name


@pytest.mark.parametrize(("hits", "others"), [(0, 12), (3, 40), (25, 25), (30, 0), (900, 17)])
def test_a_share_of_counts_has_clopper_pearson_s_interval(hits, others):
    exact = stats.binomtest(hits, hits + others).proportion_ci()
    assert share_interval(Side(hits, hits), Side(others, others)) == pytest.approx(exact, abs=0.002)


def test_with_many_clusters_the_width_is_that_of_cluster_robust_errors():
    rows = customers(0, 4000)
    weight = np.random.default_rng(0).uniform(1, 5, len(rows))
    label = rows.label.to_numpy() == 1
    flagged = rows.score.to_numpy() >= 1
    cluster = rows.customer.to_numpy()
    metrics = metrics_of(Cases(rows.score.to_numpy(), label, weight, cluster=cluster, is_sample=True), 1)
    for name, hit, among in [("recall", flagged, label), ("precision", label, flagged), ("npv", ~label, ~flagged)]:
        mean = WLS(hit[among].astype(float), np.ones(among.sum()), weight[among])
        error = mean.fit(cov_type="cluster", cov_kwds={"groups": cluster[among]}).bse[0]
        assert metrics[name].high - metrics[name].low == pytest.approx(2 * Z * error, rel=0.1)


def test_the_unit_of_sampling_weights_does_not_matter():
    cases = random_cases(np.random.default_rng(4), "clusters, sampling weights")
    scaled = Cases(cases.score, cases.positive, cases.weight / 1000, cluster=cases.cluster, is_sample=True)
    for name in RATES:
        assert ends(metrics_of(scaled, 4)[name]) == pytest.approx(ends(metrics_of(cases, 4)[name]))


def test_down_sampled_negatives_leave_precision_open_and_recall_alone():
    positive = np.arange(200) < 100
    score = (np.arange(200) < 80).astype(float)
    metrics = metrics_of(Cases(score, positive, np.where(positive, 1.0, 50.0), is_sample=True), 1)
    assert metrics.precision.value == 1
    assert metrics.precision.low < 0.4
    assert metrics.mcc.low <= np.sqrt(metrics.precision.low * metrics.recall.low)
    assert ends(metrics.recall) == pytest.approx(stats.binomtest(80, 100).proportion_ci(), abs=0.002)


def test_a_thin_sample_of_the_unflagged_leaves_recall_open_and_precision_alone():
    score = np.linspace(2, 0, 200)
    positive = (score > 1) & (np.arange(200) % 5 > 0)
    metrics = metrics_of(Cases(score, positive, np.where(score > 1, 1.0, 50.0), is_sample=True), 1)
    assert metrics.recall.value == 1
    assert metrics.recall.low < 0.4
    assert ends(metrics.precision) == pytest.approx(stats.binomtest(80, 100).proportion_ci(), abs=0.002)


def test_positives_that_stand_alone_keep_wilson_s_interval():
    positive = np.arange(100) < 30
    cluster = np.where(positive, np.arange(100), 30 + np.arange(100) // 10)
    metrics = metrics_of(Cases(np.arange(100.0) % 2, positive, cluster=cluster), 1)
    assert ends(metrics.recall) == pytest.approx(stats.binomtest(15, 30).proportion_ci(method="wilson"))
    assert "by cluster" in metrics.precision.method


def test_a_slice_and_a_rater_get_the_interval_of_their_own_rows():
    rows = customers(1, 150).assign(side=lambda frame: np.where(frame.index % 3, "left", "right"))
    rows["other"] = rows.label * (rows.customer % 4 > 0)
    options = {"score": "score", "cluster": "customer", "threshold": 1}
    sliced = misslens.evaluate(rows, label="label", slice="side", **options).json["slices"]["side"]["right"]
    rated = misslens.evaluate(rows, rater=["label", "other"], **options).json["agreement"]["by_labels"]["other"]
    for section, own_rows in [(sliced, rows[rows.side == "right"]), (rated, rows.assign(label=rows.other))]:
        cases = Cases(own_rows.score.to_numpy(), own_rows.label.to_numpy() == 1, cluster=own_rows.customer.to_numpy())
        for name in RATES:
            written = section["metrics"][name]
            assert [written["low"], written["high"]] == pytest.approx(ends(metrics_of(cases, 1)[name]))


def test_a_class_gets_the_interval_of_itself_against_the_rest():
    rows = classified().assign(batch=np.arange(200) // 4)
    by_class = misslens.evaluate(rows, label="truth", predicted="predicted", cluster="batch").json["classes"][
        "by_class"
    ]
    for name, outcome in by_class.items():
        is_predicted = (rows.predicted == name).to_numpy(float)
        expected = metrics_of(Cases(is_predicted, (rows.truth == name).to_numpy(), cluster=rows.batch.to_numpy()), 1)
        for rate in RATES:
            written = outcome["metrics"][rate]
            assert [written["low"], written["high"]] == pytest.approx(ends(expected[rate]))


def test_after_a_few_corrections_the_intervals_are_nearly_those_of_the_corrected_labels():
    rows = customers(2, 200)
    score = rows.score.to_numpy()
    label = rows.label.to_numpy() == 1
    corrected = label ^ (np.arange(len(rows)) % 40 == 0)
    before = RankedCases(Cases(score, label, cluster=rows.customer.to_numpy()))
    after = Cases(score, corrected, cluster=rows.customer.to_numpy())
    counts = RankedCases(after).tally(1).counts()
    estimated = Metrics(counts, 2, before.cell_spread(1).recounted(before.tally(1).counts(), counts))
    for name in ("recall", "precision", "f1", "mcc"):
        assert ends(estimated[name]) == pytest.approx(ends(metrics_of(after, 1)[name]), abs=0.01)


def test_a_difference_of_two_rates_is_newcombe_s_with_a_continuity_correction():
    """The example of Newcombe (1998), 56/70 less 48/80, by his method 11."""
    first = Metrics(Counts(56, 0, 14, 0), 2).recall
    second = Metrics(Counts(48, 0, 32, 0), 2).recall
    assert ends(independent_difference(first, second)) == pytest.approx([0.0428, 0.3422], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "low", "high", "expected"),
    [
        ("recall", 0.000002, 0.728114, ["0.0%", "72.8%"]),
        ("recall", 0.981, 0.99965, ["98.10%", "99.97%"]),
        ("recall", 0.00002, 0.0004, ["0.002%", "0.040%"]),
        ("negative_likelihood_ratio", 0.000013, 3.2, ["0.00", "3.20"]),
    ],
)
def test_an_interval_has_no_more_digits_than_its_width_warrants(name, low, high, expected):
    assert metric_specs()[name].format_interval(low, high) == expected


def text_report(rows, tmp_path, capsys):
    rows.to_csv(tmp_path / "rows.csv", index=False)
    main(["evaluate", str(tmp_path / "rows.csv"), "--label", "label", "--score", "score", "--threshold", "1"])
    return capsys.readouterr().out


def test_a_rough_interval_is_marked_in_every_output_and_explained_once(tmp_path, capsys):
    rows = customers(3, 12).assign(side=lambda frame: frame.index % 2)
    result = misslens.evaluate(rows, label="label", score="score", threshold=1, slice="side")
    caveat = result.metrics.recall.caveat
    assert caveat == "it rests on a count under 10"
    assert result.json["metrics"]["recall"]["caveat"] == caveat
    assert result.tables["summary"].set_index("figure").reason["recall"] == caveat
    assert all("recall" in names.split() for names in result.tables["slices"].rough)
    for printed in (text_report(rows, tmp_path, capsys), result._repr_html_()):
        assert printed.count(ROUGH_NOTE) == 1
        assert printed.count("≈") > 1


def test_ample_counts_have_no_mark(tmp_path, capsys):
    rows = customers(3, 200)
    result = misslens.evaluate(rows, label="label", score="score", threshold=1)
    assert not any("caveat" in metric for metric in result.json["metrics"].values())
    assert "≈" not in text_report(rows, tmp_path, capsys)


@pytest.mark.parametrize(("heaviest", "is_rough"), [(3.5, False), (500.5, True)])
def test_one_weight_that_dwarfs_the_rest_makes_the_rates_of_negatives_rough(heaviest, is_rough):
    label = [1] * 40 + [0] * 100
    score = [0.9, 0.1] * 70
    metrics = misslens.evaluate(label=label, score=score, weight=[2.5] * 139 + [heaviest], threshold=0.5).metrics
    assert (metrics.specificity.caveat is not None) == is_rough
    assert (metrics.precision.caveat is not None) == is_rough
    assert metrics.recall.caveat is None
