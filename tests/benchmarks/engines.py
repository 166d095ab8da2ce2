"""The benchmark's tables of Spark and PostgreSQL. Each result is also held to that of the same rows as a file."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measuring import KILOBYTES_PER_MEGABYTE, print_row

# It lies among the counted negatives, and on no grid.
PLAIN = {"label": "label", "score": "score", "threshold": 0.1234567}
REAL_JOB = PLAIN | {"id": "id", "time": "time", "period": "week", "slice": "source"}
REAL_JOB |= {"cost_fn_column": "amount", "cost_fp": 12}
AREAS = ("roc_auc", "average_precision")
POSTGRES_COLUMNS = "id text, time timestamp, score float8, label int, amount float8, source text, country text"


def spark(benchmark):
    """The second table has the positives of the first in ten times the rows, and the third ten times its positives."""
    for shape, scale, name, options in (
        ("usual", 1, "1% positive", PLAIN),
        ("rare", 10, "0.1% positive", PLAIN),
        ("usual", 10, "1% positive", PLAIN),
        ("rare", 10, "0.1% positive, the real job", REAL_JOB),
    ):
        path = benchmark.score_file(shape, "parquet", scale)
        figures = _in_own_process("spark", path, options)
        _print_against_file(f"{benchmark.scaled_rows(scale):,} rows, {name}", figures, path, options)


def postgres(benchmark):
    from tests.postgres_server import running_postgres

    path = benchmark.score_file()
    with running_postgres() as server:
        server.execute(f"CREATE TABLE scores ({POSTGRES_COLUMNS})")
        copying = "COPY scores FROM STDIN (FORMAT csv, HEADER)"
        with server.as_owner() as owner, owner.cursor().copy(copying) as copy, path.open("rb") as rows:
            while chunk := rows.read(2**20):
                copy.write(chunk)
        server.execute("VACUUM ANALYZE scores")
        for name, options in (("plain", PLAIN), ("the real job", REAL_JOB)):
            figures = _in_own_process("as given", server.url, options | {"table": "scores"})
            _print_against_file(f"{benchmark.rows:,} rows, {name}", figures, path, options)


def _print_against_file(name, figures, path, options):
    counted = figures["result"]
    whole = _in_own_process("as given", path, options)["result"]
    assert counted["counts"] == whole["counts"]
    assert abs(counted["cost"]["total"] / whole["cost"]["total"] - 1) < 1e-9
    warehouse = counted["warehouse"]
    parts = [f"{figures['seconds']:.0f} s, {figures['megabytes']:.0f} MB"]
    parts.append(f"{warehouse['rows_fetched']:,} rows fetched, {warehouse['score_digits']} digits")
    for area in AREAS:
        error = abs(counted["metrics"][area]["value"] - whole["metrics"][area]["value"])
        bound = warehouse[f"{area}_error"]
        assert error <= bound + 1e-12
        parts.append(f"{area} off by {error:.1e}, within {bound:.1e}")
    print_row(name, "; ".join(parts))


def _in_own_process(way, data, options):
    command = [sys.executable, "-m", "tests.benchmarks.engines", way, str(data), json.dumps(options)]
    return json.loads(subprocess.check_output(command))


def _evaluate(data, options):
    """The memory is that of Python alone: in local mode, Java's process stands for the cluster."""
    import resource

    import misslens

    start = time.perf_counter()
    result = misslens.evaluate(data, **options).json
    seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / KILOBYTES_PER_MEGABYTE
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, "result": result}))


def _main(way, data, options):
    if way != "spark":
        _evaluate(data, json.loads(options))
        return
    from tests.spark.session import local_spark

    with tempfile.TemporaryDirectory() as scratch, local_spark(Path(scratch), memory="4g") as session:
        _evaluate(session.read.parquet(data), json.loads(options))


if __name__ == "__main__":
    _main(*sys.argv[1:])
