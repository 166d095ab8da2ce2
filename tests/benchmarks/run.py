"""The benchmark: `python -m tests.benchmarks.run`. It prints the tables of docs/performance.md."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.benchmarks import files

PEER_COMMAND = [sys.executable, str(Path(__file__).with_name("peers.py"))]
EVALUATE_COMMAND = [sys.executable, "-m", "misslens", "evaluate", "--json", "--label", "label", "--score", "score"]
PEERS_BY_SUFFIX = {
    "csv": ["pandas_and_scikit_learn", "polars_and_rapidstats"],
    "parquet": ["polars_and_rapidstats"],
}
POLICY_ROLE_OPTIONS = ["--time", "time", "--entity", "source", "--cost-fn-column", "amount", "--cost-fp", "12"]
POLICY_OPTIONS = {
    "no policy": [],
    "two rules": ["--also-flag", "country=country-7 and amount>100", "--never-flag", "amount<5.5"],
    "bands and a capacity": ["--auto-threshold", "0.9", "--cost-review", "3", "--review-capacity", "500/day"],
    "a hold and a cool-down": ["--hold", "1m", "--cooldown", "4h"],
}
UNCERTAINTY_OPTIONS = {
    "independent rows": [],
    "least cost, cross-validated": ["--choose", "cost", "--current", "0.5"],
    "50 clusters": ["--cluster", "country"],
    "a cluster for each customer": ["--cluster", "customer"],
    "the same, with 20 slices": ["--cluster", "customer", "--slice", "source"],
}
SMALL_FILE_ROWS = 10_000
KILOBYTES_PER_MEGABYTE = 1024


class Shape(NamedTuple):
    """An awkward kind of file, its size as a share of the usual rows, and the options it is evaluated with."""

    name: str
    scale: float = 1
    options: tuple[str, ...] = ()


SHAPES = [
    Shape("half"),
    Shape("tied"),
    Shape("weighted", options=("--weight", "weight", "--cost-fn-column", "amount", "--cost-fp-column", "amount")),
    Shape("wide", scale=0.1),
    Shape("wordy", scale=0.05),
]


class Measurement(NamedTuple):
    """The wall time and the peak memory of a process."""

    seconds: float
    peak_megabytes: float = 0

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.peak_megabytes:.0f} MB"


def measure_process(command):
    start = time.perf_counter()
    process = subprocess.Popen([str(argument) for argument in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return Measurement(time.perf_counter() - start, usage.ru_maxrss / KILOBYTES_PER_MEGABYTE)


def measure_until_shown(command):
    """Measures the time until the process prints that its window is shown. Memory is not measured."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"shown\n"
        return Measurement(time.perf_counter() - start)


def play_scene(name, path, *extra_arguments):
    """Plays one scene in the window, with no earlier project or preferences, and returns its figures by name."""
    path.with_suffix(".misslens").unlink(missing_ok=True)
    path.with_name(path.name + ".misslens").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"XDG_DATA_HOME": scratch, "XDG_CONFIG_HOME": scratch}
        command = [sys.executable, "-m", "tests.benchmarks.in_window", name, path, scratch, *extra_arguments]
        return json.loads(subprocess.check_output(command, env=environment))


def print_row(name, figure):
    print(f"| {name} | {figure} |", flush=True)


class Benchmark:
    """The benchmark's tables, each printed by a public method."""

    def __init__(self, folder, rows, runs):
        self.folder = folder
        self.rows = rows
        self.runs = runs

    def command_line(self):
        for suffix, peers in PEERS_BY_SUFFIX.items():
            path = self._score_file(suffix=suffix)
            peer_commands = [[*PEER_COMMAND, peer, path] for peer in peers]
            misslens, *peer_measurements = self._measure_commands([*EVALUATE_COMMAND, path], *peer_commands)
            print_row(f"evaluate, {suffix}", misslens)
            for peer, measurement in zip(peers, peer_measurements, strict=True):
                ratio = misslens.seconds / measurement.seconds
                print_row(f"{peer}, {suffix}", f"{measurement}; MissLens takes {ratio:.2f}x")

    def shapes(self):
        for shape in SHAPES:
            small_file = self._score_file(shape.name, scale=shape.scale * 0.1)
            full_file = self._score_file(shape.name, scale=shape.scale)
            small, full = self._measure_commands(
                [*EVALUATE_COMMAND, small_file, *shape.options],
                [*EVALUATE_COMMAND, full_file, *shape.options],
            )
            ratio = full.seconds / small.seconds
            rows = self._scaled_rows(shape.scale)
            print_row(f"{shape.name}, {rows:,} rows", f"{full}; {ratio:.1f}x a tenth of the rows")

    def tenfold(self):
        usual_file = self._score_file(suffix="parquet")
        large_file = self._score_file(suffix="parquet", scale=10)
        usual, large = self._measure_commands([*EVALUATE_COMMAND, usual_file], [*EVALUATE_COMMAND, large_file])
        ratio = large.seconds / usual.seconds
        print_row(f"{self._scaled_rows(10):,} rows of Parquet", f"{large}; {ratio:.1f}x")

    def start(self):
        window, bare_plot = self._measure_commands(
            [*PEER_COMMAND, "empty_window"], [*PEER_COMMAND, "one_plot"], measure=measure_until_shown
        )
        ratio = window.seconds / bare_plot.seconds
        print_row("empty window", f"{window.seconds:.2f} s; {ratio:.2f}x one bare plot")

    def window(self):
        large_figures, small_figures = self._median_figures(
            partial(self._play_window_scenes, scale=1),
            partial(self._play_window_scenes, scale=SMALL_FILE_ROWS / self.rows),
        )
        opening_ratio = large_figures["first numbers s"] / large_figures["evaluate s"]
        print_row("first numbers against evaluate", f"{opening_ratio:.2f}x")
        for name, figure in large_figures.items():
            text = f"{figure:.4g}"
            if name.startswith("drag"):
                text += f"; {figure / small_figures[name]:.2f}x that on {SMALL_FILE_ROWS:,} rows"
            print_row(name, text)

    def search(self):
        path = self._score_file("features")
        (figures,) = self._median_figures(partial(play_scene, "search", path))
        for name, figure in figures.items():
            print_row(name, f"{figure:.4g}")

    def policies(self):
        path = self._score_file("weighted", suffix="parquet")
        plain = [*EVALUATE_COMMAND, path, *POLICY_ROLE_OPTIONS]
        commands = [[*plain, *options] for options in POLICY_OPTIONS.values()]
        for name, measurement in zip(POLICY_OPTIONS, self._measure_commands(*commands), strict=True):
            print_row(f"evaluate, {name}", measurement)
        self._policies_in_window("usual")

    def policy_variants(self):
        self._policies_in_window("sliced")
        self._policies_in_window("weighted")

    def _policies_in_window(self, variant):
        path = self._score_file("weighted", suffix="parquet")
        (figures,) = self._median_figures(partial(play_scene, "policies", path, variant))
        for name, figure in figures.items():
            print_row(f"{variant}: {name}", f"{figure:.4g}")

    def comparing(self):
        path, earlier = (self._score_file(shape, suffix="parquet") for shape in ("rivals", "rescored"))
        plain = [*EVALUATE_COMMAND, path, "--id", "id", "--cost-fn-column", "amount", "--cost-fp", "12"]
        options_by_name = {
            "alone": [],
            "three detectors": ["--compare", "second", "--compare", "third"],
            "against the same cases": ["--against", earlier],
        }
        commands = [[*plain, *options] for options in options_by_name.values()]
        for name, measurement in zip(options_by_name, self._measure_commands(*commands), strict=True):
            print_row(f"evaluate, {name}", measurement)
        (figures,) = self._median_figures(partial(play_scene, "comparing", path, earlier))
        for name, figure in figures.items():
            print_row(name, f"{figure:.4g}")

    def clusters(self):
        path = self._score_file("clustered", suffix="parquet")
        plain = [*EVALUATE_COMMAND, path, "--cost-fn-column", "amount", "--cost-fp", "12"]
        commands = [[*plain, *options] for options in UNCERTAINTY_OPTIONS.values()]
        for name, measurement in zip(UNCERTAINTY_OPTIONS, self._measure_commands(*commands), strict=True):
            print_row(f"evaluate, {name}", measurement)
        (figures,) = self._median_figures(partial(play_scene, "clusters", path))
        for name, figure in figures.items():
            print_row(name, f"{figure:.4g}")

    def leaks(self):
        path = self._score_file(scale=0.05)
        (figures,) = self._median_figures(partial(play_scene, "leaks", path))
        for name, figure in figures.items():
            print_row(f"opening and closing 20 times: {name}", f"{figure:.0f}")

    def _scaled_rows(self, scale):
        return int(self.rows * scale)

    def _score_file(self, shape="usual", suffix="csv", scale=1):
        return files.ensure_score_file(self.folder, shape, self._scaled_rows(scale), suffix)

    def _play_window_scenes(self, scale):
        path = self._score_file(scale=scale)
        incident_log = files.ensure_incident_log(self.folder, self._scaled_rows(scale))
        figures = {"evaluate s": measure_process([*EVALUATE_COMMAND, path]).seconds}
        figures |= play_scene("usual", path)
        figures |= play_scene("incidents", path, incident_log)
        figures |= play_scene("queries", path)
        return figures

    def _run_in_turns(self, tasks):
        """Returns each task's results. The tasks take turns, so that a slow spell of the machine affects all alike."""
        results_by_task = [[] for _ in tasks]
        for _ in range(self.runs):
            for task, results in zip(tasks, results_by_task, strict=True):
                results.append(task())
        return results_by_task

    def _measure_commands(self, *commands, measure=measure_process):
        """Returns the median time and the highest peak of each command."""
        tasks = [partial(measure, command) for command in commands]
        summaries = []
        for runs in self._run_in_turns(tasks):
            seconds = median(run.seconds for run in runs)
            peak_megabytes = max(run.peak_megabytes for run in runs)
            summaries.append(Measurement(seconds, peak_megabytes))
        return summaries

    def _median_figures(self, *scenes):
        """Returns, for each scene, the median of each of its figures."""
        medians_by_scene = []
        for runs in self._run_in_turns(scenes):
            medians = {}
            for name in runs[0]:
                medians[name] = median(run[name] for run in runs)
            medians_by_scene.append(medians)
        return medians_by_scene


TABLES = {
    "command_line": Benchmark.command_line,
    "shapes": Benchmark.shapes,
    "tenfold": Benchmark.tenfold,
    "start": Benchmark.start,
    "window": Benchmark.window,
    "search": Benchmark.search,
    "policies": Benchmark.policies,
    "policy_variants": Benchmark.policy_variants,
    "comparing": Benchmark.comparing,
    "clusters": Benchmark.clusters,
    "leaks": Benchmark.leaks,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(TABLES))
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmark"), help="keeps the files, about 9 GB")
    arguments = parser.parse_args()

    arguments.folder.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(arguments.folder.resolve(), arguments.rows, arguments.runs)
    for name in arguments.only or TABLES:
        print(f"\n| {name} | |\n|---|---|")
        print_table = TABLES[name]
        print_table(benchmark)


if __name__ == "__main__":
    main()
