"""The benchmark's table of opening the real job's project again, with its data unchanged."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from tests.benchmarks.measuring import EVALUATE_COMMAND, MISSLENS_COMMAND, REAL_JOB_OPTIONS, measure_process, print_row

TARGET_RATIO = 0.7
REVIEW_COUNT = 10_000


def reopening(benchmark):
    with tempfile.TemporaryDirectory(dir=benchmark.folder) as scratch:
        own_folders = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), scratch)
        with patch.dict(os.environ, own_folders):
            _measure(benchmark, Path(scratch))


def _measure(benchmark, scratch):
    project = scratch / "job.misslens"
    plain_command = [*EVALUATE_COMMAND, benchmark.score_file()]
    saving_command = [*plain_command, *REAL_JOB_OPTIONS, "--save-project", project]
    first_runs = [partial(_first_run, saving_command, cache) for cache in ("off", "on")]
    without_cache, with_cache = map(median, benchmark.run_in_turns(first_runs))
    print_row("saving the real job", f"{with_cache:.2f} s; {with_cache / without_cache:.2f}x that with the cache off")

    _print_reopening(benchmark, "opening it again", plain_command, project)
    sheet = scratch / "sheet.csv"
    sheet.write_text("id,verdict\n" + "".join(f"c{row},unsure\n" for row in range(REVIEW_COUNT)))
    _run("reviews", "import", project, sheet)
    _print_reopening(benchmark, f"the same with {REVIEW_COUNT:,} reviews", plain_command, project)


def _first_run(command, cache):
    _run("cache", "clear")
    _run("cache", cache)
    return measure_process(command).seconds


def _print_reopening(benchmark, name, plain_command, project):
    plain, reopened = benchmark.measure_commands(plain_command, [*MISSLENS_COMMAND, "evaluate", "--json", project])
    print_row(name, f"{reopened}; {reopened.seconds / plain.seconds:.2f}x the plain run (target: {TARGET_RATIO}x)")
    (window,) = benchmark.median_figures(partial(_play_in_window, project))
    ratio = window["open s"] / plain.seconds
    print_row("  in the open window", f"{window['open s']:.2f} s; {ratio:.2f}x the plain run (target: {TARGET_RATIO}x)")


def _play_in_window(project):
    return json.loads(subprocess.check_output([sys.executable, "-m", __name__, project]))


def _open_in_window(project):
    from PySide6.QtWidgets import QApplication

    from tests.benchmarks.in_window import Bench

    _application = QApplication([])
    bench = Bench()
    bench.time_step("open", partial(bench.open, project), lambda: bench.workspace.analysis.project is not None)
    bench.analyst.close()
    print(json.dumps(bench.figures))


def _run(*arguments):
    subprocess.run([*MISSLENS_COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    _open_in_window(Path(sys.argv[1]))
