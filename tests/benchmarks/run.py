"""The benchmark: `python -m tests.benchmarks.run`. It prints the tables of docs/performance.md."""

import argparse
import os
from pathlib import Path

from tests.benchmarks import engines, formats, general, real_job, real_job_in_window, reopening
from tests.benchmarks.measuring import Benchmark

TABLES = {
    "command_line": general.command_line,
    "real_job": real_job.command_line,
    "reopening": reopening.reopening,
    "formats": formats.command_line,
    "real_job_in_window": real_job_in_window.window,
    "real_job_drags": real_job_in_window.drags,
    "shapes": general.shapes,
    "tenfold": general.tenfold,
    "start": general.start,
    "window": general.window,
    "search": general.search,
    "policies": general.policies,
    "policy_variants": general.policy_variants,
    "comparing": general.comparing,
    "clusters": general.clusters,
    "leaks": general.leaks,
    "postgres": engines.postgres,
    "spark": engines.spark,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(TABLES))
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmark"), help="keeps the files, about 14 GB")
    arguments = parser.parse_args()

    # An installed program has its modules compiled.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(arguments.folder.resolve(), arguments.rows, arguments.runs)
    for name in arguments.only or TABLES:
        print(f"\n| {name} | |\n|---|---|")
        print_table = TABLES[name]
        print_table(benchmark)


if __name__ == "__main__":
    main()
