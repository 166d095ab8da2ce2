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

from tests.benchmarks import files

PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
EVALUATE = [sys.executable, "-m", "misslens", "evaluate", "--json", "--label", "label", "--score", "score"]


def measured(command):
    """Seconds and peak megabytes of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def until_shown(command):
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"shown\n"
        return time.perf_counter() - start, 0


def played(name, path, *more):
    """The figures of one scene in the window."""
    path.with_suffix(".misslens").unlink(missing_ok=True)
    path.with_name(path.name + ".misslens").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        own = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), scratch)
        command = [sys.executable, "-m", "tests.benchmarks.in_window", name, path, scratch, *more]
        return json.loads(subprocess.check_output(command, env=os.environ | own))


def show(name, figure):
    print(f"| {name} | {figure} |", flush=True)


class Benchmark:
    def __init__(self, folder, rows, runs):
        self.folder, self.rows, self.runs = folder, rows, runs

    def file(self, shape="usual", suffix="csv", scale=1):
        return files.scores(self.folder, shape, int(self.rows * scale), suffix)

    def alternating(self, *commands, measure=measured):
        """The median seconds and the highest peak of each."""
        results = [[measure(command) for command in commands] for _ in range(self.runs)]
        return [(median(s for s, _ in runs), max(peak for _, peak in runs)) for runs in zip(*results, strict=True)]

    def scenes(self, *scenes):
        """For each scene, its figures' medians over alternating runs."""
        results = [[scene() for scene in scenes] for _ in range(self.runs)]
        return [{name: median(run[name] for run in runs) for name in runs[0]} for runs in zip(*results, strict=True)]

    def command_line(self):
        for suffix, peers in (
            ("csv", ("pandas_and_scikit_learn", "polars_and_rapidstats")),
            ("parquet", ("polars_and_rapidstats",)),
        ):
            path = self.file(suffix=suffix)
            (ours, peak), *theirs = self.alternating([*EVALUATE, path], *([*PEERS, peer, path] for peer in peers))
            show(f"evaluate, {suffix}", f"{ours:.2f} s, {peak:.0f} MB")
            for peer, (seconds, peak) in zip(peers, theirs, strict=True):
                show(f"{peer}, {suffix}", f"{seconds:.2f} s, {peak:.0f} MB; MissLens takes {ours / seconds:.2f}x")

    def shapes(self):
        weighted = ["--weight", "weight", "--cost-fn-column", "amount", "--cost-fp-column", "amount"]
        for shape, scale, options in (
            ("half", 1, []),
            ("tied", 1, []),
            ("weighted", 1, weighted),
            ("wide", 0.1, []),
            ("wordy", 0.05, []),
        ):
            commands = ([*EVALUATE, self.file(shape, scale=scale * part), *options] for part in (0.1, 1))
            (small, _), (full, peak) = self.alternating(*commands)
            show(
                f"{shape}, {int(self.rows * scale):,} rows",
                f"{full:.2f} s, {peak:.0f} MB; {full / small:.1f}x a tenth of the rows",
            )

    def tenfold(self):
        (usual, _), (large, peak) = self.alternating(
            *([*EVALUATE, self.file(suffix="parquet", scale=s)] for s in (1, 10))
        )
        show(f"{10 * self.rows:,} rows of Parquet", f"{large:.2f} s, {peak:.0f} MB; {large / usual:.1f}x")

    def start(self):
        commands = ([*PEERS, name] for name in ("empty_window", "one_plot"))
        (ours, _), (bare, _) = self.alternating(*commands, measure=until_shown)
        show("empty window", f"{ours:.2f} s; {ours / bare:.2f}x one bare plot")

    def _in_window(self, scale):
        path, log = self.file(scale=scale), files.incident_log(self.folder, int(self.rows * scale))
        figures = {"evaluate s": measured([*EVALUATE, path])[0]}
        return figures | played("usual", path) | played("incidents", path, log) | played("queries", path)

    def window(self):
        large, small = self.scenes(partial(self._in_window, 1), partial(self._in_window, 10_000 / self.rows))
        show("first numbers against evaluate", f"{large['first numbers s'] / large['evaluate s']:.2f}x")
        for name, figure in large.items():
            against = f"; {figure / small[name]:.2f}x that on 10,000 rows" if name.startswith("drag") else ""
            show(name, f"{figure:.4g}{against}")

    def search(self):
        for name, figure in self.scenes(partial(played, "search", self.file("features")))[0].items():
            show(name, f"{figure:.4g}")

    def leaks(self):
        for name, figure in self.scenes(partial(played, "leaks", self.file(scale=0.05)))[0].items():
            show(f"opening and closing 20 times: {name}", f"{figure:.0f}")


PARTS = ("command_line", "shapes", "tenfold", "start", "window", "search", "leaks")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmark"), help="keeps the files, about 9 GB")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(arguments.folder.resolve(), arguments.rows, arguments.runs)
    for part in arguments.only or PARTS:
        print(f"\n| {part} | |\n|---|---|")
        getattr(benchmark, part)()
