"""How often the printed intervals hold the truth.

Each module of `checks` has `check(population, generator)`. It draws a workload and returns a `Trial` for each figure
that is printed with an interval, by name. `python -m tests.uncertainty.coverage` runs them in every scene.
"""

import argparse
import importlib
import math
import pkgutil
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.uncertainty.populations import SCENES, population

CHECKS = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "checks")])]
REQUIRED = 0.94
_RUNS_IN_A_BATCH = 200
_ROUNDING = 1e-9


class Trial(NamedTuple):
    """One interval against the truth."""

    holds: bool
    is_rough: bool = False
    """Whether the product says, beside it, that it may not hold."""


def trial(figure, truth):
    """Of a `Metric`. None when it has no interval."""
    if figure.low is None:
        return None
    slack = _ROUNDING * abs(truth)
    return Trial(figure.low - slack <= truth <= figure.high + slack, figure.caveat is not None)


class Coverage(NamedTuple):
    """Shares of the intervals that were printed."""

    held: float
    held_or_marked: float
    marked: float
    runs: int

    @property
    def is_surely_enough(self):
        return self.held_or_marked - REQUIRED > 2 * math.sqrt(REQUIRED * (1 - REQUIRED) / self.runs)


def measure(name, most_runs, scene):
    """By figure. Batches are added until every figure is two standard errors above what is required."""
    check = importlib.import_module(f"tests.uncertainty.checks.{name}").check
    generator = np.random.default_rng(SCENES.index(scene))
    trials = defaultdict(list)
    for run in range(1, most_runs + 1):
        for figure, result in check(population(scene), generator).items():
            if result is not None:
                trials[figure].append(result)
        if run % _RUNS_IN_A_BATCH == 0:
            coverages = _coverages(trials, run)
            if all(coverage.is_surely_enough for coverage in coverages.values()):
                return coverages
    return _coverages(trials, most_runs)


def _coverages(trials, runs):
    """A figure that is printed in under a tenth of the runs is left out, since so few say little."""
    coverages = {}
    for figure, results in trials.items():
        if len(results) >= runs / 10:
            holds, is_rough = np.array(results, bool).T
            coverages[figure] = Coverage(holds.mean(), (holds | is_rough).mean(), is_rough.mean(), len(results))
    return coverages


def _print_worst(figure, by_scene):
    worst = min(by_scene, key=lambda scene: by_scene[scene].held_or_marked)
    worst_of_all = min(by_scene, key=lambda scene: by_scene[scene].held)
    marked = np.mean([coverage.marked for coverage in by_scene.values()])
    print(
        f"{figure}: held or marked {by_scene[worst].held_or_marked:.1%} ({worst}); "
        f"held {by_scene[worst_of_all].held:.1%} ({worst_of_all}); marked {marked:.0%}",
        flush=True,
    )
    for scene, coverage in by_scene.items():
        if coverage.held_or_marked < REQUIRED:
            print(f"    SHORT {coverage.held_or_marked:.1%} of {coverage.runs}: {scene}")


def main():
    parser = argparse.ArgumentParser(description="Prints the worst scene of each figure.")
    parser.add_argument("checks", nargs="*", help=f"among {', '.join(CHECKS)}; all by default")
    parser.add_argument("--runs", type=int, default=3000, help="in a scene that is close to the limit")
    parser.add_argument("--scenes", default="", help="only those whose name contains this")
    parser.add_argument("--processes", type=int, default=1)
    arguments = parser.parse_args()
    scenes = [scene for scene in SCENES if arguments.scenes in str(scene)]
    with ProcessPoolExecutor(arguments.processes) as pool:
        for name in arguments.checks or CHECKS:
            by_figure = defaultdict(dict)
            results = pool.map(partial(measure, name, arguments.runs), scenes)
            for scene, coverages in zip(scenes, results, strict=True):
                for figure, coverage in coverages.items():
                    by_figure[figure][scene] = coverage
            for figure, by_scene in by_figure.items():
                _print_worst(figure, by_scene)


if __name__ == "__main__":
    main()
