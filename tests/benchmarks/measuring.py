"""What every table of the benchmark measures with."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from statistics import median
from typing import NamedTuple

from tests.benchmarks import files

MISSLENS_COMMAND = [sys.executable, "-m", "misslens"]
EVALUATE_COMMAND = [*MISSLENS_COMMAND, "evaluate", "--json", "--label", "label", "--score", "score"]
"""The plain run, once a file is added."""
REAL_JOB_OPTIONS = [
    *("--id", "id"),
    *("--time", "time", "--period", "week"),
    *("--slice", "source"),
    *("--cost-fn-column", "amount", "--cost-fp", "12"),
]
"""What the real job adds to the plain run."""
KILOBYTES_PER_MEGABYTE = 1024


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
    """The files' folder and size, and how often each thing is measured."""

    def __init__(self, folder, rows, runs):
        self.folder = folder
        self.rows = rows
        self.runs = runs

    def scaled_rows(self, scale):
        return int(self.rows * scale)

    def score_file(self, shape="usual", suffix="csv", scale=1):
        return files.ensure_score_file(self.folder, shape, self.scaled_rows(scale), suffix)

    def run_in_turns(self, tasks):
        """Returns each task's results. The tasks take turns, so that a slow spell of the machine affects all alike."""
        results_by_task = [[] for _ in tasks]
        for _ in range(self.runs):
            for task, results in zip(tasks, results_by_task, strict=True):
                results.append(task())
        return results_by_task

    def measure_commands(self, *commands, measure=measure_process):
        """Returns the median time and the highest peak of each command."""
        tasks = [partial(measure, command) for command in commands]
        summaries = []
        for runs in self.run_in_turns(tasks):
            seconds = median(run.seconds for run in runs)
            peak_megabytes = max(run.peak_megabytes for run in runs)
            summaries.append(Measurement(seconds, peak_megabytes))
        return summaries

    def median_figures(self, *scenes):
        """Returns, for each scene, the median of each of its figures."""
        medians_by_scene = []
        for runs in self.run_in_turns(scenes):
            medians = {}
            for name in runs[0]:
                medians[name] = median(run[name] for run in runs)
            medians_by_scene.append(medians)
        return medians_by_scene
