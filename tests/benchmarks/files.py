"""Synthetic files for the benchmark. Every value is a hash of the row number `n`, so each run gets the same ones."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import duckdb

ROWS_PER_INCIDENT = 1000
INCIDENT_SECONDS = 100
ROWS_PER_CUSTOMER = 10
_FIRST_TIME = "TIMESTAMP '2025-01-01'"


def _random_integer(salt):
    """Returns SQL for a large random integer. Each salt gives an independent column of them."""
    return f"hash(n * 31 + {salt})"


def _uniform(salt):
    """Returns SQL for a random number strictly between 0 and 1."""
    return f"(({_random_integer(salt)} % 1000003 + 0.5) / 1000003)"


def _score(salt, positive_share=0.01):
    signal = f"3 * ({_uniform(1)} < {positive_share})::INT"
    logit = f"ln({_uniform(salt)} / (1 - {_uniform(salt)})) * 0.8 + {_uniform(salt + 1)} - 3 + {signal}"
    return f"round(1 / (1 + exp(-({logit}))), 9)"


def _usual_columns(positive_share=0.01, score=None):
    is_positive = f"({_uniform(1)} < {positive_share})"
    score = score or _score(2, positive_share)
    return [
        "'c' || n AS id",
        f"{_FIRST_TIME} + to_seconds(n) AS time",
        f"{score} AS score",
        f"{is_positive}::INT AS label",
        f"round(5 / {_uniform(4)} ** 0.6, 2) AS amount",
        f"'source-' || {_random_integer(5)} % 20 AS source",
        f"'country-' || {_random_integer(6)} % 50 AS country",
    ]


_FILLER_COLUMNS = [f"{_random_integer(salt)} % 1000 AS f{salt}" for salt in range(10, 203)]

COLUMNS_BY_SHAPE = {
    "usual": _usual_columns(),
    "rare": _usual_columns(positive_share=0.001),
    "half": _usual_columns(positive_share=0.5),
    "tied": _usual_columns(score="0.5"),
    "weighted": [*_usual_columns(), f"1 + {_random_integer(7)} % 5 AS weight"],
    "clustered": [*_usual_columns(), f"{_random_integer(7)} % (1 + n // {ROWS_PER_CUSTOMER}) AS customer"],
    "features": [
        *_usual_columns(),
        f"'device-' || {_random_integer(7)} % 8 AS device",
        f"18 + {_random_integer(8)} % 70 AS age",
    ],
    "rivals": [*_usual_columns(), f"{_score(12)} AS second", f"{_score(22)} AS third"],
    "rescored": [*_usual_columns(score=_score(12)), f"{_score(16)} AS second", f"{_score(22)} AS third"],
    "wide": [*_usual_columns(), *_FILLER_COLUMNS],
    "wordy": [*_usual_columns(), "repeat(md5(n::VARCHAR) || ' ', 60) AS text"],
}


def ensure_score_file(folder, shape, rows, suffix):
    path = folder / f"{shape}-{rows}.{suffix}"
    _write_if_missing(path, COLUMNS_BY_SHAPE[shape], rows)
    return path


def ensure_incident_log(folder, rows):
    """Returns a log with one incident for each 1,000 rows of the score file, a tenth of that long."""
    path = folder / f"incidents-{rows}.csv"
    start = f"{_FIRST_TIME} + to_seconds(n * {ROWS_PER_INCIDENT})"
    columns = [f"{start} AS start", f'{start} + INTERVAL {INCIDENT_SECONDS} SECOND AS "end"']
    _write_if_missing(path, columns, rows // ROWS_PER_INCIDENT)
    return path


def ensure_part_of(score_file, name, query):
    """Returns a file with the result of a query, in which `cases` are the rows of a score file."""
    path = score_file.with_name(f"{score_file.stem}-{name}")
    if not path.exists():
        _write(path, f"WITH cases AS (FROM read_csv($source)) {query}", source=str(score_file))
    return path


def ensure_with_footer(score_file, name, footer):
    path = score_file.with_name(f"{score_file.stem}-{name}")
    if not path.exists():
        draft = path.with_name("draft.csv")
        shutil.copyfile(score_file, draft)
        with draft.open("a") as stream:
            stream.write(footer)
        draft.rename(path)
    return path


def _write_if_missing(path, columns, rows):
    if not path.exists():
        _write(path, f"SELECT {', '.join(columns)} FROM range({rows}) AS r(n)")


def _write(path, query, **parameters):
    """In a process of its own, since each command that is measured later would inherit the peak of its memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(_copy_to, path, query, parameters).result()


def _copy_to(path, query, parameters):
    # An interrupted run must not leave a short file under the final name.
    draft = path.with_name("draft" + path.suffix)
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"COPY ({query}) TO $path", {"path": str(draft), **parameters})
    draft.rename(path)
