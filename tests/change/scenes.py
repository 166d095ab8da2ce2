"""Two synthetic months of payments, and their figures by brute force."""

import numpy as np
import pandas as pd

import misslens

ROLES = {"label": "label", "score": "score"}
PRICED = ROLES | {"threshold": 0.5, "cost_fp": 4, "cost_fn_column": "amount"}


def month(seed, rows=600, *, prevalence=0.15, strength=1.5, takeovers=0.0, first_id=None):
    """Takeovers are positives on tablets that the score cannot see."""
    generator = np.random.default_rng(seed)
    is_takeover = generator.random(rows) < takeovers
    label = (generator.random(rows) < prevalence) | is_takeover
    signal = strength * (label & ~is_takeover) + generator.normal(size=rows) - 1
    first_id = seed * 100_000 if first_id is None else first_id
    return pd.DataFrame(
        {
            "id": [f"c{number}" for number in range(first_id, first_id + rows)],
            "time": pd.Timestamp("2025-01-01")
            + pd.to_timedelta(seed * 30 * 86400 + np.sort(generator.integers(0, 9 * 86400, rows)), unit="s"),
            "amount": generator.lognormal(4, 1, rows).round(2),
            "device": np.where(is_takeover, "tablet", generator.choice(["phone", "web", "tablet"], rows)),
            "country": generator.choice(["DE", "FR", "NL", "US"], rows),
            "weight": generator.integers(1, 4, rows),
            "score": (1 / (1 + np.exp(-signal))).round(4),
            "label": label.astype(int),
        }
    )


def rescored(frame, seed=9):
    """The same cases in another order, as another model scores them."""
    noise = np.random.default_rng(seed).normal(0, 0.15, len(frame))
    return frame.assign(score=(frame.score + noise).clip(0, 1).round(4)).sample(frac=1, random_state=seed)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def change_between(folder, before, now, **options):
    result = misslens.evaluate(saved(now, folder / "now.csv"), against=saved(before, folder / "before.csv"), **options)
    return result.json["change"]


def case_costs(frame):
    """Under `PRICED`."""
    is_flagged = frame.score >= 0.5
    return np.select([is_flagged & (frame.label == 0), ~is_flagged & (frame.label == 1)], [4, frame.amount], 0)
