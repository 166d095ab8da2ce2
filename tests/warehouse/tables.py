"""Synthetic payments, as a table in an engine and as the same rows in a file."""

import math

import ibis
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def payments(seed, rows=1500, decimals=None):
    """One in ten is a fraud. Some have no label, and some no score."""
    random = np.random.default_rng(seed)
    is_fraud = random.random(rows) < 0.1
    score = 1 / (1 + np.exp(1.5 - 2 * is_fraud - random.normal(size=rows)))
    score = score if decimals is None else score.round(decimals)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "label": pd.Series(is_fraud, dtype="Int64").mask(random.random(rows) < 0.05),
            "score": np.where(random.random(rows) < 0.03, np.nan, score),
            "amount": random.lognormal(3, 1, rows).round(2),
            "country": random.choice(["DE", "FR", "IT"], rows),
            "severity": random.choice(["low", "high"], rows),
            "repeats": random.geometric(0.5, rows) - 1,
            "time": pd.Timestamp("2025-03-01") + pd.to_timedelta(random.integers(0, 20 * 86400, rows), "s"),
        }
    )


def in_duckdb(rows, name="scores"):
    """An Ibis table of a DataFrame or an Arrow table."""
    connection = ibis.duckdb.connect()
    connection.con.register("given", _as_arrow(rows))
    connection.con.execute(f'CREATE TABLE "{name}" AS FROM given')
    return connection.table(name)


def in_file(rows, folder):
    path = folder / "scores.parquet"
    pq.write_table(_as_arrow(rows), path)
    return path


def _as_arrow(rows):
    return rows if isinstance(rows, pa.Table) else pa.Table.from_pandas(rows, preserve_index=False)


def differences(first, second, path=""):
    """Where two parts of the JSON differ by more than the order of a sum explains."""
    if isinstance(first, dict) and isinstance(second, dict):
        keys = dict.fromkeys([*first, *second])
        return [one for key in keys for one in differences(first.get(key), second.get(key), f"{path}.{key}")]
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        pairs = enumerate(zip(first, second, strict=True))
        return [one for place, pair in pairs for one in differences(*pair, f"{path}[{place}]")]
    is_number = isinstance(second, float) and math.isfinite(second)
    is_same = first == (pytest.approx(second, rel=1e-9, abs=1e-12) if is_number else second)
    return [] if is_same else [f"{path}: {first!r} is not {second!r}"]
