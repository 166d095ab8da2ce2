"""What a policy does at one threshold, found by stepping through the rows. It shares no code with MissLens."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

NONE = "none"
"""The threshold that flags no row for its score."""
AUTOMATIC = "automatic"
REVIEWED = "reviewed"
UNREACHED = "unreached"
PASSED_OVER = "passed over"
FLAGGED = (AUTOMATIC, REVIEWED)
DAY = 86_400


@dataclass(frozen=True, eq=False)
class Row:
    """One row of a file. Times are in seconds, and a label of -1 is unknown."""

    second: int
    wall: int
    host: str
    label: int
    score: float
    other: float
    """A second detector's score."""
    segment: str
    amount: int
    fee: int
    weight: Fraction
    kept: bool
    incident: str


class Rule(NamedTuple):
    """A condition as it is typed, and the same in Python."""

    text: str
    holds: Callable[[Row], bool]


@dataclass(frozen=True)
class PlainPolicy:
    """A policy but for its threshold. Lengths of time are in seconds."""

    column: str = "score"
    dtype: type = np.float64
    lower: bool = False
    strict: bool = False
    also: tuple[Rule, ...] = ()
    never: tuple[Rule, ...] = ()
    auto: float | str | None = None
    """None without review bands."""
    capacity: int | None = None
    hold: int = 0
    cooldown: int = 0

    def score(self, row):
        return getattr(row, self.column)

    def reaches(self, row, threshold):
        if threshold == NONE:
            return False
        score = self.score(row)
        with np.errstate(over="ignore"):
            threshold = float(self.dtype(threshold))
        if score == threshold:
            return not self.strict
        return score < threshold if self.lower else score > threshold


class Replay:
    """Each kept row's fate, and the rows that page."""

    def __init__(self, rows, policy, threshold, *, counts_unscored):
        self.policy = policy
        self.threshold = threshold
        self.counts_unscored = counts_unscored
        self.rows = [row for row in rows if row.kept]
        self.fate = dict.fromkeys(self.rows, PASSED_OVER)
        self._review(self._alerts())
        self.pages = self._pages()

    def is_flagged(self, row):
        return self.fate[row] in FLAGGED

    def _series(self):
        by_host = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: row.second):
            by_host[row.host].append(row)
        return by_host.values()

    def _meets_also_flag(self, row):
        if math.isnan(self.policy.score(row)):
            is_counted = self.counts_unscored or not math.isnan(row.score)
            if self.policy.hold or not is_counted:
                return False
        return any(rule.holds(row) for rule in self.policy.also)

    def _passes(self, row):
        if any(rule.holds(row) for rule in self.policy.never):
            return False
        return self._meets_also_flag(row) or self.policy.reaches(row, self.threshold)

    def _urgency(self, row):
        if self._meets_also_flag(row):
            return (1, 0)
        score = self.policy.score(row)
        return (0, -score if self.policy.lower else score)

    def _alerts(self):
        """With the urgency of each. Under a hold, that is the least among the rows that it waited through."""
        urgency = {}
        for series in self._series():
            run = []
            for row in series:
                run = [*run, row] if self._passes(row) else []
                old_enough = [place for place, start in enumerate(run) if row.second - start.second >= self.policy.hold]
                if old_enough:
                    urgency[row] = min(map(self._urgency, run[old_enough[-1] :]))
        return urgency

    def _review(self, urgency):
        policy = self.policy
        queues = defaultdict(list)
        for row in self.rows:
            if row not in urgency:
                continue
            if policy.auto is not None and policy.reaches(row, policy.auto):
                self.fate[row] = AUTOMATIC
            else:
                queues[row.wall // DAY].append(row)
        for queue in queues.values():
            work = 0
            for row in sorted(queue, key=urgency.get, reverse=True):
                work += row.weight
                self.fate[row] = REVIEWED if policy.capacity is None or work <= policy.capacity else UNREACHED

    def _pages(self):
        pages = set()
        for series in self._series():
            last_page = -math.inf
            for row in series:
                if self.is_flagged(row) and row.second - last_page >= self.policy.cooldown:
                    pages.add(row)
                    last_page = row.second
        return pages


class Case(NamedTuple):
    """What is counted once: a row, an incident or a quiet window. It is flagged if any of its rows is."""

    positive: bool
    rows: list[Row]
    weight: Fraction
    price: Fraction
    """That of being wrong about it."""
    described_by: Row | None


@dataclass
class Result:
    """The matrix of some cases, and what they cost."""

    tp: Fraction = 0
    fp: Fraction = 0
    fn: Fraction = 0
    tn: Fraction = 0
    false_alarm_cost: Fraction = 0
    miss_cost: Fraction = 0
    review_cost: Fraction = 0

    @property
    def cells(self):
        return (self.tp, self.fp, self.fn, self.tn)

    @property
    def alerts(self):
        return self.tp + self.fp

    @property
    def cost(self):
        return self.false_alarm_cost + self.miss_cost + self.review_cost


def fate_of_case(case, replay):
    fates = {replay.fate[row] for row in case.rows}
    return next((fate for fate in (AUTOMATIC, REVIEWED, UNREACHED) if fate in fates), PASSED_OVER)


def count(cases, replay, review_price):
    result = Result()
    for case in cases:
        fate = fate_of_case(case, replay)
        is_cleared_by_review = fate == REVIEWED and replay.policy.auto is not None
        if is_cleared_by_review:
            result.review_cost += case.weight * review_price
        if case.positive and fate in FLAGGED:
            result.tp += case.weight
        elif case.positive:
            result.fn += case.weight
            result.miss_cost += case.weight * case.price
        elif fate in FLAGGED:
            result.fp += case.weight
            if not is_cleared_by_review:
                result.false_alarm_cost += case.weight * case.price
        else:
            result.tn += case.weight
    return result
