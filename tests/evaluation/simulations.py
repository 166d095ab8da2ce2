"""Seeded simulations on synthetic data. Run as a module, it prints the manual's figures for patterns."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.integrate import quad
from scipy.stats import binom, norm

from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining.weak_slices import find_weak_slices
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.labels.audit import draw_sample, hidden_misses, plan_bands, tally_bands
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.guarantee import guarantee_recall
from misslens.evaluation.thresholds.outcome import outcome_at
from misslens.evaluation.thresholds.sweep import Sweep
from tests.evaluation.building import binormal

DISTANCE = 1.5
THRESHOLD = 1.0
BETA = 2
AUDITS = [
    (hidden, bands, near)
    for hidden, (bands, near) in product((10, 100, 1000), ((1, False), (3, True), (5, True), (5, False)))
]
"""Hidden misses, score bands, and whether the misses crowd just below the threshold."""
TWO_SAMPLE_METRICS = ("youden_j", "positive_likelihood_ratio", "negative_likelihood_ratio")
POSITIVE_COUNTS = (10, 30, 200)


def _population_matrix(threshold, prevalence):
    recall = norm.sf(threshold - DISTANCE)
    false_positive_rate = norm.sf(threshold)
    return Counts(
        tp=prevalence * recall,
        fp=(1 - prevalence) * false_positive_rate,
        fn=prevalence * (1 - recall),
        tn=(1 - prevalence) * (1 - false_positive_rate),
    )


def _population_values(prevalence):
    def precision_gained(threshold):
        matrix = _population_matrix(threshold, prevalence)
        return matrix.tp / matrix.alerts * norm.pdf(threshold - DISTANCE)

    metrics = Metrics(_population_matrix(THRESHOLD, prevalence), BETA)
    values = {name: metric.value for name, metric in metrics.items()}
    values["average_precision"] = quad(precision_gained, -8, 10)[0]
    values["roc_auc"] = norm.cdf(DISTANCE / 2**0.5)
    return values


def _draw_sweep(generator, size, prevalence):
    label, score = binormal(generator, size, prevalence, DISTANCE)
    return Sweep(Cases(score, label), Direction())


@cache
def interval_coverage(size, prevalence, runs):
    """For each metric, the share of its intervals that hold the population's value."""
    generator = np.random.default_rng(0)
    truth = _population_values(prevalence)
    covered = {name: [] for name in metric_specs()}
    for _ in range(runs):
        outcome = outcome_at(_draw_sweep(generator, size, prevalence), THRESHOLD, CostModel(), BETA)
        for name, metric in outcome.metrics.items():
            if metric.low is not None:
                covered[name].append(metric.low <= truth[name] <= metric.high)
    return {name: np.mean(answers) for name, answers in covered.items()}


class Design(NamedTuple):
    """The sizes of the two classes, and a detector's true rates."""

    positives: int
    negatives: int
    recall: float
    false_positive_rate: float

    def matrix(self, tp, fp):
        return Counts(tp, fp, self.positives - tp, self.negatives - fp)

    @property
    def expected(self):
        return self.matrix(self.positives * self.recall, self.negatives * self.false_positive_rate)


def designs(positives):
    """Few and many negatives, under detectors from barely better than chance to nearly perfect."""
    grid = product(
        [positives],
        (30, 200, 5000),
        (0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99),
        (0.001, 0.01, 0.05, 0.1, 0.2, 0.4),
    )
    return [design for design in map(Design._make, grid) if design.recall > design.false_positive_rate]


@cache
def _likely_counts(trials, rate):
    """Every count of a binomial but for its negligible tails, and the chance of each."""
    counts = np.arange(binom.ppf(1e-9, trials, rate), binom.isf(1e-9, trials, rate) + 1)
    return counts, binom.pmf(counts, trials, rate)


@cache
def exact_coverage(name, design):
    """The chance that an interval, when there is one, holds the true value. It sums over both binomials."""
    formula = metric_specs()[name].count_formula
    tp_counts, tp_chances = _likely_counts(design.positives, design.recall)
    fp_counts, fp_chances = _likely_counts(design.negatives, design.false_positive_rate)
    tp, fp = np.meshgrid(tp_counts, fp_counts)
    chance = np.outer(fp_chances, tp_chances)
    truth = formula.value(design.expected)
    low, high = formula.intervals(design.matrix(tp, fp)).interval
    return chance[(low <= truth) & (truth <= high)].sum() / chance[~np.isnan(low)].sum()


def worst_design(name, positives, fewest_false_alarms=0):
    """The design of least coverage, among those that expect at least so many false alarms."""
    eligible = [design for design in designs(positives) if design.expected.fp >= fewest_false_alarms]
    return min(eligible, key=lambda design: exact_coverage(name, design))


def promises_kept(runs, recall=0.9):
    """The share of promised thresholds that have that recall in the population."""
    generator = np.random.default_rng(0)
    cutoffs = [guarantee_recall(_draw_sweep(generator, 1000, 0.1), recall).cutoff for _ in range(runs)]
    return np.mean(norm.sf(np.array(cutoffs) - DISTANCE) >= recall)


def audit_coverage(hidden, bands, near, runs, population=10_000, size=300):
    """The share of audits whose interval holds the number of hidden misses."""
    scores = np.linspace(1, 0, population)
    odds = np.exp(8 * scores) if near else np.ones(population)
    missed = np.zeros(population, bool)
    missed[np.random.default_rng(0).choice(population, hidden, replace=False, p=odds / odds.sum())] = True
    band_sizes = [members for members, _ in plan_bands(population, size, bands)]
    covered = []
    for seed in range(runs):
        answers = [(band, bool(missed[place])) for place, band in draw_sample(scores, size, bands, seed)]
        low, high = hidden_misses(tally_bands(band_sizes, answers))
        covered.append(low <= hidden <= high)
    return np.mean(covered)


def cases_of_every_kind(seed, rows=2000):
    """Synthetic labels and scores, beside categories, numbers, text, tags and times that are pure noise."""
    generator = np.random.default_rng(seed)
    label, score = binormal(generator, rows, prevalence=0.3, distance=2)
    words = np.array([f"w{rank}" for rank in range(1, 301)])
    word_shares = 1 / np.arange(1, 301)
    texts = generator.choice(words, (rows, 20), p=word_shares / word_shares.sum())
    tags = generator.choice([f"t{number}" for number in range(8)], (rows, 3))
    return pd.DataFrame(
        {
            "label": label,
            "score": score,
            "a": generator.choice(["a0", "a1", "a2"], rows),
            "b": generator.choice(["b0", "b1", "b2", "b3"], rows),
            "c": generator.choice([f"c{number}" for number in range(40)], rows),
            "amount": np.where(generator.random(rows) < 0.1, np.nan, generator.lognormal(5, 1, rows).round(2)),
            "text": [" ".join(["see you soon", *text[: generator.integers(1, 20)]]) for text in texts],
            "tags": [";".join(some[: generator.integers(0, 4)]) for some in tags],
            "time": pd.Timestamp("2025-01-01") + pd.to_timedelta(generator.integers(0, 30 * 86400, rows), unit="s"),
        }
    )


def patterns_in(cases, columns=(), **roles):
    options = {"label": "label", "score": "score", "threshold": 1, "search_column": columns, **roles}
    with open_analysis(cases, options) as analysis:
        return find_weak_slices(analysis.loaded, analysis.evaluation()).findings


def noise_reported(runs, columns=(), rows=2000):
    return np.mean([bool(patterns_in(cases_of_every_kind(seed, rows), columns)) for seed in range(runs)])


def bursty_series(seed, hosts=4, days=28):
    """Synthetic hourly rows, whose errors come in bursts at random. A third of the bursts strike every host."""
    generator = np.random.default_rng(seed)
    hours = 24 * days
    is_wrong = np.zeros((hosts, hours), bool)
    for _ in range(days):
        start = generator.integers(hours)
        struck = slice(None) if generator.random() < 1 / 3 else generator.integers(hosts)
        is_wrong[struck, start : start + int(generator.lognormal(1.3, 0.9)) + 1] = True
    label = generator.random(is_wrong.size) < 0.2
    return pd.DataFrame(
        {
            "label": label,
            "score": np.where(label != is_wrong.ravel(), 2, 0),
            "host": np.repeat([f"h{number}" for number in range(hosts)], hours),
            "time": np.tile(pd.date_range("2025-01-01", periods=hours, freq="h"), hosts),
            "value": generator.normal(size=(hosts, hours)).cumsum(axis=1).ravel().round(2),
        }
    )


def bursts_reported(runs, hosts):
    roles = {"time": "time", "entity": "host" if hosts > 1 else None}
    return np.mean([bool(patterns_in(bursty_series(seed, hosts), **roles)) for seed in range(runs)])


def planted_first(runs):
    def comes_first(seed):
        cases = cases_of_every_kind(seed)
        cases.loc[cases.label & (cases.a == "a1") & (cases.b == "b1"), "score"] -= 2
        findings = patterns_in(cases)
        return bool(findings) and findings[0].condition == "a=a1 and b=b1"

    return np.mean([comes_first(seed) for seed in range(runs)])


def print_figures():
    print(f"Patterns, 500 runs: noise reported {noise_reported(500):.1%}")
    for columns in (("a", "b", "c"), ("amount",), ("text",), ("tags",), ("time",)):
        print(f"  in {', '.join(columns)} alone, 200 runs: {noise_reported(200, columns):.1%}")
    for hosts in (1, 4):
        print(f"  in bursts on {hosts} hosts, 200 runs: {bursts_reported(200, hosts):.1%}")
    print(f"Patterns, 100 runs: planted first {planted_first(100):.1%}")


if __name__ == "__main__":
    print_figures()
