"""Synthetic files for the window's tests, and their counts by plain arithmetic."""

import shutil

import numpy as np
import pandas as pd

from misslens.resources import resource

ROLES = {"label": "outcome", "positive": "bad", "score": "score", "id": "id"}


def loans(path, rows=2_000, seed=0):
    random = np.random.default_rng(seed)
    bad = random.random(rows) < 0.15
    region = random.choice(["north", "south", "<b>east</b>"], rows)
    lift = np.where(region == "south", 0.05, 0.3) * bad
    frame = pd.DataFrame(
        {
            "id": [f"L{n:05}" for n in range(rows)],
            "day": (pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 120, rows), "D")).astype(str),
            "score": np.clip(random.normal(0.35, 0.15, rows) + lift, 0, 1).round(3),
            "rival": np.clip(random.normal(0.35, 0.15, rows) + 0.2 * bad, 0, 1).round(3),
            "outcome": np.where(bad, "bad", "good"),
            "amount": random.integers(10, 1000, rows),
            "region": region,
        }
    )
    frame.to_csv(path, index=False)
    return frame


def cells(frame, threshold, score="score"):
    flagged, bad = frame[score] >= threshold, frame.outcome == "bad"
    return tuple(int(mask.sum()) for mask in (flagged & bad, flagged & ~bad, ~flagged & bad, ~flagged & ~bad))


def shown(counts):
    return tuple(f"{count:,}" for count in counts)


def misses(frame, threshold):
    return frame[(frame.score < threshold) & (frame.outcome == "bad")]


def sample(name, folder):
    return folder / shutil.copy(resource("samples") / name, folder)
