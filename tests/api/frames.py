"""Synthetic payments as a DataFrame, and what pandas says of them."""

import numpy as np
import pandas as pd

ROLES = {"label": "label", "score": "score", "threshold": 0.5}


def payments(seed=0, size=120):
    """The index is shuffled, as after a split into training and test rows."""
    generator = np.random.default_rng(seed)
    label = (generator.random(size) < 0.3).astype(int)
    frame = pd.DataFrame(
        {
            "id": np.arange(size) + 1000,
            "label": label,
            "score": (generator.random(size) * 0.7 + 0.3 * label).round(4),
            "amount": (generator.random(size) * 900).round(2),
            "channel": pd.Categorical(generator.choice(["atm", "shop", "web"], size)),
            "paid": pd.Timestamp("2025-03-01") + pd.to_timedelta(generator.permutation(size * 50)[:size], unit="min"),
        }
    )
    return frame.set_axis(generator.permutation(size) + 7)


def counts_of(label, score, threshold=0.5):
    positive = np.asarray(label) == 1
    flagged = np.asarray(score) >= threshold
    cells = (positive & flagged, ~positive & flagged, positive & ~flagged, ~positive & ~flagged)
    return tuple(int(cell.sum()) for cell in cells)


def errors_in(frame):
    return frame[(frame.score >= 0.5) != (frame.label == 1)]
