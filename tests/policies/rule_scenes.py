"""Synthetic cases in which rules are planted, or in which there are none to find."""

import numpy as np
import pandas as pd

ROLES = {"label": "label", "score": "score"}
FLAT_COSTS = {"cost_fp": 1, "cost_fn": 10}
AMOUNTS = {"cost_fp": 12, "cost_fn_column": "amount"}
START = pd.Timestamp("2025-09-01")
WORDS = np.array([f"{first}{second}" for first in "bcdfghklmn" for second in ("at", "en", "ip", "or", "ush", "ale")])


def noise(seed, rows=3000, prevalence=0.1, extra_columns=0, tail=1.0):
    """Every column is independent of the label and the score."""
    generator = np.random.default_rng(seed)
    label = generator.random(rows) < prevalence
    table = pd.DataFrame(
        {
            "label": label.astype(int),
            "score": _score(1.5 * label + generator.normal(size=rows)),
            "time": START + pd.to_timedelta(np.sort(generator.integers(0, 30 * 86400, rows)), unit="s"),
            "amount": generator.lognormal(4, tail, rows).round(2),
            "channel": generator.choice(["web", "ios", "phone"], rows, p=[0.6, 0.25, 0.15]),
            "category": generator.choice(["food", "gift card", "travel", "toys"], rows),
            "age": generator.integers(18, 90, rows),
        }
    )
    extras = {f"size_{number}": generator.integers(0, 1000, rows) for number in range(extra_columns)}
    return table.assign(**extras)


def _score(signal):
    return (1 / (1 + np.exp(1.5 - signal))).round(4)


def blind_spot(seed, rows=3000):
    """Most gift cards bought by phone are positive, and score like any negative."""
    table = noise(seed, rows, prevalence=0.04)
    is_spot = (table.category == "gift card") & (table.channel == "phone")
    table.loc[is_spot & (np.random.default_rng([seed, 1]).random(rows) < 0.7), "label"] = 1
    return table


def with_words(seed):
    table = noise(seed)
    words = np.random.default_rng([seed, 1]).choice(WORDS, (len(table), 6))
    return table.assign(text=[" ".join(chosen) for chosen in words])


def with_weights(seed):
    """Each negative stands for many."""
    table = noise(seed, prevalence=0.3)
    return table.assign(weight=np.where(table.label, 1, np.random.default_rng([seed, 1]).uniform(5, 40, len(table))))


def clustered(seed, rows_each=15):
    """The rows of one customer are nearly copies."""
    customers = noise(seed, rows=400, prevalence=0.25)
    table = customers.loc[customers.index.repeat(rows_each)].rename_axis("customer").reset_index()
    jitter = np.random.default_rng([seed, 1]).normal(0, 0.03, len(table))
    return table.assign(score=(table.score + jitter).round(4), customer="C" + table.customer.astype(str))


def bad_day(seed):
    """On one day, half of the rows are positives that the detector does not see."""
    table = noise(seed, prevalence=0.03)
    is_bad = (table.time.dt.day == 1 + seed % 30) & (table.index % 2 == 0)
    return table.assign(label=table.label | is_bad)


def series(seed, hosts=4, rows_each=1500):
    """Incidents of ten rows, on hosts whose load drifts slowly and has nothing to do with them."""
    generator = np.random.default_rng(seed)
    rows = hosts * rows_each
    stretch = np.arange(rows) // 10
    label = (generator.random(stretch[-1] + 1) < 0.12)[stretch] & (stretch % 2 == 0)
    strength = generator.normal(0.8, 1, stretch[-1] + 1)[stretch]
    return pd.DataFrame(
        {
            "label": label.astype(int),
            "score": _score(label * strength + generator.normal(0, 0.5, rows)),
            "time": START + pd.to_timedelta(np.tile(np.arange(rows_each), hosts) * 30, unit="min"),
            "host": np.repeat([f"host-{name}" for name in "abcdefghijklmnop"[:hosts]], rows_each),
            "incident": np.where(label, np.char.add("I", stretch.astype(str)), ""),
            "load": np.convolve(generator.normal(size=rows), np.ones(20), "same").round(2),
        }
    )


SERIES = {"time": "time", "entity": "host", "incident": "incident"}
NOISE = {
    "flat costs": (noise, FLAT_COSTS),
    "no costs": (noise, {}),
    "heavy-tailed amounts": (lambda seed: noise(seed, tail=2.0), AMOUNTS),
    "few positives": (lambda seed: noise(seed, prevalence=0.012), {"cost_fp": 1, "cost_fn": 100}),
    "many positives": (lambda seed: noise(seed, prevalence=0.5), {}),
    "many columns": (lambda seed: noise(seed, rows=1500, extra_columns=40), FLAT_COSTS),
    "words": (with_words, FLAT_COSTS),
    "sampling weights": (with_weights, FLAT_COSTS | {"weight": "weight", "weight_kind": "sampling"}),
    "threshold far too high": (noise, {"cost_fp": 1, "cost_fn": 1000, "threshold": 0.95}),
    "threshold far too low": (noise, {"cost_fp": 1, "cost_fn": 1, "threshold": 0.02}),
    "clustered rows": (clustered, FLAT_COSTS | {"entity": "customer", "time": "time"}),
    "clustered rows, not named": (clustered, FLAT_COSTS),
    "one bad day": (bad_day, FLAT_COSTS),
    "series by row": (series, FLAT_COSTS | SERIES | {"unit": "rows"}),
    "series by incident": (series, {"cost_fp": 1, "cost_fn": 100, "unit": "incidents"} | SERIES),
}


def is_degraded(table):
    return table.incident.str[-2:-1].isin(list("01234"))


def degraded_series():
    """Half of the incidents score low, and a column marks them."""
    table = series(0, hosts=8)
    is_marked = is_degraded(table)
    table["state"] = np.where(is_marked | (table.index % 300 == 0), "degraded", "up")
    table.loc[is_marked, "score"] = 0.1
    return table
