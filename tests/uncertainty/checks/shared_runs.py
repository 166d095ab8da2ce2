"""The differences between two runs that share all their cases, or most of them."""

from dataclasses import replace

from misslens.evaluation.change.paired_runs import paired_run_differences
from tests.uncertainty.checks.runs import true_figures
from tests.uncertainty.coverage import trial
from tests.uncertainty.two_runs import cluster_numbers, partners_of, select

_TOTALS = ("cost", "errors")


def check(population, generator):
    rows = population.draw(generator)
    share_left_out = generator.choice([0, 0.25])
    earlier_threshold = population.threshold + generator.choice([0, 1])
    cluster = cluster_numbers(rows)
    lot = generator.random(cluster.max() + 1)[cluster]
    in_before = lot >= share_left_out
    in_now = lot <= 1 - share_left_out

    earlier_rows = select(replace(rows, score=rows.rival), in_before)
    before = earlier_rows.evaluation(threshold=float(earlier_threshold), **population.cost_options).validation
    now = select(rows, in_now).evaluation(threshold=population.threshold, **population.cost_options).validation
    earlier_truth = true_figures(population, earlier_threshold, of_rival=True)
    truth = true_figures(population, population.threshold)
    trials = {}
    for name, difference in paired_run_differences(before, now, partners_of(in_before, in_now)).items():
        volume = 1 - share_left_out if name in _TOTALS else 1
        trials[f"paired change in {name}"] = trial(difference, volume * (truth[name] - earlier_truth[name]))
    return trials
