"""Synthetic payments under many policies, and a plain replay that says which part decides each row."""

import math
import re
from collections import defaultdict

import duckdb
import numpy as np
import pandas as pd

ROW_COUNT = 240
ROLES = {"id": "id", "score": "score", "label": "label", "time": "time", "threshold": 0.5}
COSTS = {"cost_fp": 7, "cost_fn_column": "amount"}
RULES = {"also_flag": ["channel=atm and amount>150", "amount>280"], "never_flag": ["amount<40", "channel=shop"]}
BANDS = {"auto_threshold": 0.7, "cost_review": 2}
HOLD = {"hold": "1h", "entity": "host"}
CAPACITY = {"review_capacity": "3/day"}
EVERY_PART = RULES | BANDS | HOLD | CAPACITY
BY_INCIDENT = {"incident": "incident", "entity": "host", "unit": "incidents", "deadline": "2h"}

POLICIES = {
    "every part": EVERY_PART | COSTS,
    "rules": RULES | COSTS | {"slice": "channel", "period": "day", "weak_slices": True, "prevalence": 0.01},
    "hold": HOLD,
    "capacity": CAPACITY | {"threshold": 0.3},
    "bands": BANDS | COSTS,
    "only the rules": RULES | COSTS | {"threshold": "none"},
    "lower": RULES | CAPACITY | {"score": "distance", "lower_is_positive": True},
    "strict": RULES | {"strict": True},
    "float32": EVERY_PART | COSTS | {"score": "narrow", "auto_threshold": 0.75},
    "infinite scores": RULES | {"score": "wild"},
    "unscored": RULES | {"score": "patchy", "unscored": "unflagged"},
    "none can be flagged": COSTS | {"never_flag": ["amount>=0"]},
    "all are flagged": COSTS | {"also_flag": ["amount>=0"]},
    "weights": RULES | BANDS | COSTS | {"weight": "n"},
    "held out": EVERY_PART | COSTS | {"held_out_share": 0.3},
    "second detector": RULES | BANDS | COSTS | {"compare": "rival", "current": 0.6},
    "incidents": EVERY_PART | COSTS | BY_INCIDENT,
    "quiet windows": RULES | BANDS | COSTS | BY_INCIDENT | {"quiet_window": "6h"},
}
_ADVICE_IN_SQL = "NULL (not NaN)"
_NOT_A_NUMBER = re.compile(r"(?<![\w'])(nan|inf|infinity)(?!\w)|e\+(38|308)", re.IGNORECASE)


def payments():
    """Scores tie often. Positives come in runs of four, and every ninth negative has no label."""
    generator = np.random.default_rng(5)
    rows = np.arange(ROW_COUNT)
    is_positive = rows % 12 < 4
    score = np.round(generator.random(ROW_COUNT) * 0.7 + 0.3 * is_positive, 2)
    return pd.DataFrame(
        {
            "id": [f"p{row}" for row in rows],
            "time": pd.Timestamp("2025-01-01") + pd.to_timedelta(rows, unit="h"),
            "score": score,
            "distance": np.round(1 - score, 2),
            "narrow": score.astype(np.float32),
            "wild": np.where(score > 0.9, np.inf, np.where(score < 0.05, -np.inf, score)),
            "patchy": np.where(rows % 5 == 0, np.nan, score),
            "rival": np.round(generator.random(ROW_COUNT) * 0.8 + 0.2 * is_positive, 2),
            "label": np.where(is_positive, 1, np.where(rows % 9 == 0, np.nan, 0)),
            "amount": generator.integers(1, 300, ROW_COUNT),
            "channel": generator.choice(["atm", "web", "web", "app", "shop"], ROW_COUNT),
            "host": np.where(rows // 24 % 2, "north", "south"),
            "incident": np.where(is_positive, [f"i{row // 12}" for row in rows], ""),
            "n": generator.integers(1, 4, ROW_COUNT),
        }
    )


def write_payments(folder, leaving_out=()):
    path = folder / "payments.parquet"
    duckdb.from_df(payments().drop(columns=list(leaving_out))).write_parquet(str(path))
    return path


def non_numbers(text):
    """What betrays an effective score that was shown as if it were a number."""
    return [found.group() for found in _NOT_A_NUMBER.finditer(text.replace(_ADVICE_IN_SQL, ""))]


def _meeting(frame, condition):
    query = re.sub(r"channel=(\w+)", r"channel == '\1'", condition)
    return frame.eval(query).tolist()


def _passes(score, threshold, options):
    if threshold in (None, "none") or math.isnan(score):
        return False
    if options.get("lower_is_positive"):
        return score <= threshold
    return score > threshold if options.get("strict") else score >= threshold


def replay(frame, options):
    """For each row: whether it is flagged, and the text that names what decided it. A hold must be of one hour."""
    scores = frame[options["score"]].tolist()
    also = {condition: _meeting(frame, condition) for condition in options.get("also_flag", ())}
    never = {condition: _meeting(frame, condition) for condition in options.get("never_flag", ())}
    raised_by = {}
    lost_at = {}
    for row, score in enumerate(scores):
        causes = ["threshold"] if _passes(score, options["threshold"], options) else []
        causes += [f"also flag: {condition}" for condition, meets in also.items() if meets[row]]
        blocks = [f"never flag: {condition}" for condition, meets in never.items() if meets[row]]
        if not causes:
            lost_at[row] = "no score" if math.isnan(score) else "threshold"
        elif blocks:
            lost_at[row] = blocks[0]
        else:
            raised_by[row] = causes[0]

    by_rule = {row for row in raised_by if any(meets[row] for meets in also.values())}
    sign = -1 if options.get("lower_is_positive") else 1
    priority = {row: math.inf if row in by_rule else sign * scores[row] for row in raised_by}
    if "hold" in options:
        priority = _held(frame, priority)
        lost_at |= dict.fromkeys(raised_by.keys() - priority.keys(), "hold")
    automatic = {row for row in priority if _passes(scores[row], options.get("auto_threshold"), options)}
    if "review_capacity" in options:
        for_review = {row: value for row, value in priority.items() if row not in automatic}
        lost_at |= dict.fromkeys(_unreached(frame, for_review, options), "review capacity")

    has_reviews = "auto_threshold" in options or "review_capacity" in options
    decisions = []
    for row in range(len(frame)):
        if row in lost_at:
            decisions.append((False, lost_at[row]))
        elif has_reviews:
            decisions.append((True, f"{'automatic' if row in automatic else 'sent to review'}, {raised_by[row]}"))
        else:
            decisions.append((True, raised_by[row]))
    return decisions


def _held(frame, priority):
    """The rows are an hour apart or more, so a row needs just its host's row before it."""
    held = {}
    last_row = {}
    for row, host in enumerate(frame["host"]):
        if row in priority and last_row.get(host) in priority:
            held[row] = min(priority[row], priority[last_row[host]])
        last_row[host] = row
    return held


def _unreached(frame, priority, options):
    capacity = int(options["review_capacity"].partition("/")[0])
    by_day = defaultdict(list)
    for row in sorted(priority, key=lambda row: (-priority[row], row)):
        by_day[frame["time"][row].date()].append(row)
    return [row for rows in by_day.values() for row in rows[capacity:]]
