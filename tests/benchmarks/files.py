"""Synthetic files for the benchmark. Every value is a hash of the row number, so each run gets the same ones."""

from pathlib import Path

import duckdb


def _uniform(salt):
    return f"((hash(n * 31 + {salt}) % 1000003 + 0.5) / 1000003)"


def _usual(positive_share=0.01, score=None):
    is_positive = f"({_uniform(1)} < {positive_share})"
    logit = f"ln({_uniform(2)} / (1 - {_uniform(2)})) * 0.8 + {_uniform(3)} - 3 + 3 * {is_positive}::INT"
    return f"""
        'c' || n AS id,
        TIMESTAMP '2025-01-01' + to_seconds(n) AS time,
        {score or f"round(1 / (1 + exp(-({logit}))), 9)"} AS score,
        {is_positive}::INT AS label,
        round(5 / {_uniform(4)} ** 0.6, 2) AS amount,
        'source-' || hash(n * 31 + 5) % 20 AS source,
        'country-' || hash(n * 31 + 6) % 50 AS country"""


SHAPES = {
    "usual": _usual(),
    "half": _usual(0.5),
    "tied": _usual(score="0.5"),
    "weighted": _usual() + ", 1 + hash(n * 31 + 7) % 5 AS weight",
    "features": _usual() + ", 'device-' || hash(n * 31 + 7) % 8 AS device, 18 + hash(n * 31 + 8) % 70 AS age",
    "wide": _usual() + "".join(f", hash(n * 31 + {k}) % 1000 AS f{k}" for k in range(10, 203)),
    "wordy": _usual() + ", repeat(md5(n::VARCHAR) || ' ', 60) AS text",
}


def _written(path: Path, query: str) -> Path:
    if not path.exists():
        draft = path.with_name("draft" + path.suffix)
        with duckdb.connect() as database:
            database.execute(f"SET enable_progress_bar = false; COPY ({query}) TO $path", {"path": str(draft)})
        draft.rename(path)
    return path


def scores(folder: Path, shape: str, rows: int, suffix: str) -> Path:
    return _written(folder / f"{shape}-{rows}.{suffix}", f"SELECT {SHAPES[shape]} FROM range({rows}) AS r(n)")


def incident_log(folder: Path, rows: int) -> Path:
    """One incident for each 1,000 rows, a tenth of that long."""
    start = "TIMESTAMP '2025-01-01' + to_seconds(n * 1000)"
    query = f'SELECT {start} AS start, {start} + INTERVAL 100 SECOND AS "end" FROM range({rows // 1000}) AS r(n)'
    return _written(folder / f"incidents-{rows}.csv", query)
