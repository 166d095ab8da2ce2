"""Synthetic payments whose frauds are labelled within a day or so if they were flagged, and after weeks if not."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2025-01-01")
DAYS = 120
THRESHOLD = 1.5


def payments(rows=12_000, seed=0):
    """`fraud` is the truth, and `chargeback_date` is empty where it has not come to light by the last row."""
    generator = np.random.default_rng(seed)
    day = np.sort(generator.random(rows)) * DAYS
    fraud = generator.random(rows) < 0.2
    score = generator.normal(size=rows) + 2 * fraud
    delay = np.where(score >= THRESHOLD, generator.exponential(1, rows), generator.gamma(4, 8, rows))
    arrived = np.where(fraud & (day + delay <= day[-1]), day + delay, np.nan)
    return pd.DataFrame(
        {
            "id": [f"p{row}" for row in range(rows)],
            "time": _as_times(day),
            "score": score.round(4),
            "fraud": fraud,
            "delay": delay,
            "chargeback_date": _as_times(arrived),
        }
    )


def _as_times(days):
    return START + pd.to_timedelta(np.floor(days * 86_400), unit="s")


def write_files(frame, folder):
    """The file of scores, and the options that read it with its list of chargebacks."""
    frame[["id", "time", "score"]].to_csv(folder / "payments.csv", index=False)
    frame[["id", "chargeback_date"]].dropna().to_csv(folder / "chargebacks.csv", index=False)
    options = {"labels": str(folder / "chargebacks.csv"), "unlisted": "negative", "threshold": THRESHOLD}
    return folder / "payments.csv", options
