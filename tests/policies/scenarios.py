"""Small random files with every awkward feature, under every combination of a policy's parts."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from tests.evaluation.replay import LoggedSpan, Stream
from tests.policies.replay import NONE, Case, PlainPolicy, Replay, Row, Rule, count

HOUR = 3600
PARTS = ("also", "never", "auto", "review price", "capacity", "hold", "cooldown")
COMBINATIONS = 2 ** len(PARTS)
"""Any run of this many seeds has each combination of the parts once."""
COMBINATIONS_THAT_FLAG = COMBINATIONS // 2
"""The same, but for the cool-down."""
HELD_OUT_FROM = 60 * HOUR
SCORES = (0.0, 0.1, 0.25, 0.3, 0.31, 0.5, 0.627, 0.7, 0.7, 0.9, 1.0, -2.5, math.inf, -math.inf, math.nan)
WEIGHTS = tuple(map(Fraction, ("0", "0.1", "0.7", "1", "1", "2")))
ALSO_RULES = (
    Rule("segment=a", lambda row: row.segment == "a"),
    Rule("segment=b and score>=0.25", lambda row: row.segment == "b" and row.score >= 0.25),
    Rule("amount>15 or fee=1", lambda row: row.amount > 15 or row.fee == 1),
)
NEVER_RULES = (
    Rule("segment=c and amount<10", lambda row: row.segment == "c" and row.amount < 10),
    Rule("not amount>3", lambda row: not row.amount > 3),
)


@dataclass(frozen=True, eq=False)
class Incident:
    """With its lead rows in `rows`, and without them in `body`."""

    onset: int
    body: list[Row]
    rows: list[Row]


@dataclass(frozen=True, eq=False)
class Part:
    """The validation or the held-out part: its file, and the kept rows and incidents that belong to it."""

    file: list[Row]
    rows: list[Row]
    incidents: list[Incident]
    rows_of_any_incident: set[Row]


@dataclass(frozen=True)
class Scenario:
    """Files, and all that is said about them but for the threshold. Lengths of time are in seconds."""

    rows: list[Row]
    held_out_file: list[Row]
    policy: PlainPolicy
    current: PlainPolicy
    review_price: int | None
    counts_unscored: bool
    is_weighted: bool
    has_own_miss_costs: bool
    has_own_false_alarm_costs: bool
    utc_offset: int
    held_out: str | None
    """ "file", "date", "share" or "column"."""
    incident_source: str | None
    """ "id", "runs" or "log"."""
    log: list[LoggedSpan]
    deadline: int | None
    lead: int
    window: int | None
    unit: str

    flat_miss_cost = 9
    flat_false_alarm_cost = 2

    def replay(self, part, threshold, policy=None):
        return Replay(part.file, policy or self.policy, threshold, counts_unscored=self.counts_unscored)

    def result(self, cases, replay):
        return count(cases, replay, self.review_price or 0)

    def parts(self, drawn=None):
        """The validation part, and any held-out part. `drawn` says of each row whether a share has drawn it."""
        if self.held_out == "file":
            return [self._part(file, file, self.incidents_in(file)) for file in (self.rows, self.held_out_file)]
        incidents = self.incidents_in(self.rows)
        if self.held_out is None:
            return [self._part(self.rows, self.rows, incidents)]
        held_rows = {row for place, row in enumerate(self.rows) if self._is_held_out(row, place, drawn)}

        def goes_with_held_rows(incident):
            return incident.onset >= HELD_OUT_FROM if self.held_out == "date" else incident.body[0] in held_rows

        return [
            self._part(
                self.rows,
                [row for row in self.rows if (row in held_rows) == is_held_out],
                [incident for incident in incidents if goes_with_held_rows(incident) == is_held_out],
            )
            for is_held_out in (False, True)
        ]

    def _is_held_out(self, row, place, drawn):
        if self.held_out == "share":
            return drawn[place]
        return row.second >= HELD_OUT_FROM if self.held_out == "date" else is_in_test_column(row)

    def _part(self, file, rows, incidents):
        in_scope = [incident for incident in incidents if not incident.body or any(row.kept for row in incident.body)]
        rows_of_any_incident = {row for incident in self.incidents_in(file) for row in incident.rows}
        return Part(file, [row for row in rows if row.kept], in_scope, rows_of_any_incident)

    def incidents_in(self, file):
        if self.incident_source is None:
            return []
        stream = Stream(
            source=self.incident_source,
            seconds=[row.second for row in file],
            score=[row.score for row in file],
            label=[row.label for row in file],
            host=[row.host for row in file],
            ids=[row.incident for row in file],
            spans=self.log,
            deadline=None,
            lead=self.lead,
            window=None,
            strict=False,
            lower=False,
        )
        incidents = []
        for onset, places in stream.incidents():
            rows = [file[place] for place in places]
            incidents.append(Incident(onset, [row for row in rows if row.second >= onset], rows))
        return incidents

    def cases(self, part, unit=None):
        if (unit or self.unit) == "incidents":
            return [*(self._incident_case(incident, part) for incident in part.incidents), *self._quiet_cases(part)]
        counted = [row for row in part.rows if self.counts_unscored or not math.isnan(row.score)]
        return [self._row_case(row) for row in counted if row.label >= 0]

    def weigh_pages(self, rows, part, policy):
        """Under a cool-down, only the first of a row's copies pages. Weights with fractions are no copies."""
        are_copies = all(case.weight % 1 == 0 for case in self.cases(part, "rows"))
        return float(sum(min(row.weight, 1) if policy.cooldown and are_copies else row.weight for row in rows))

    def _row_case(self, row):
        miss_cost = row.amount if self.has_own_miss_costs else self.flat_miss_cost
        false_alarm_cost = row.fee if self.has_own_false_alarm_costs else self.flat_false_alarm_cost
        return Case(row.label == 1, [row], row.weight, miss_cost if row.label == 1 else false_alarm_cost, row)

    def _incident_case(self, incident, part):
        last_moment = math.inf if self.deadline is None else incident.onset + self.deadline
        in_time = [row for row in incident.rows if row in part.rows and row.second <= last_moment]
        price = self.flat_miss_cost
        if self.has_own_miss_costs:
            price = max((row.amount for row in incident.body if row in part.rows), default=0)
        return Case(True, in_time, 1, price, incident.body[0] if incident.body else None)

    def _quiet_cases(self, part):
        outside = [row for row in part.rows if row not in part.rows_of_any_incident]
        quiet = [row for row in outside if row.label == 0 and not math.isnan(row.score)]
        if not self.window:
            return [self._row_case(row) for row in quiet]
        windows = defaultdict(list)
        for row in quiet:
            windows[row.host, row.wall // self.window].append(row)
        return [Case(False, rows, 1, self.flat_false_alarm_cost, rows[0]) for rows in windows.values()]

    @cached_property
    def thresholds(self):
        """Every threshold that can make a difference."""
        scores = {row.score for row in (*self.rows, *self.held_out_file) if not math.isnan(row.score)}
        return [NONE, *sorted(scores | {-math.inf, -7.0, 7.0, math.inf})]


def is_in_test_column(row):
    return row.amount % 3 == 0


def random_scenario(seed, **fixed):
    """`fixed` are fields that are not left to chance."""
    pick = random.Random(seed).choice
    parts = {part for place, part in enumerate(PARTS) if seed >> place & 1}
    source = fixed.get("incident_source", pick([None, None, None, "id", "runs", "log"]))
    hosts = pick([("",), ("a", "b"), ("a", "b", "c")])
    window = pick([None, 6 * HOUR]) if source else None
    policy = _random_policy(pick, parts, PlainPolicy(dtype=pick([np.float64, np.float32]), **_random_direction(pick)))
    other_detector = PlainPolicy(column="other", **_random_direction(pick))
    current_detector = pick([other_detector, PlainPolicy("score", policy.dtype, policy.lower, policy.strict)])
    current_parts = {part for part in PARTS if part != "review price" and pick([False, False, True])}
    scenario = Scenario(
        rows=[],
        held_out_file=[],
        policy=policy,
        current=_random_policy(pick, current_parts, current_detector),
        review_price=pick([0, 1, 5]) if "review price" in parts else None,
        counts_unscored=pick([False, True]),
        is_weighted=pick([False, False, True]),
        has_own_miss_costs=source != "log" and pick([False, True]),
        has_own_false_alarm_costs=not window and pick([False, True]),
        utc_offset=pick([0, 9 * HOUR]),
        held_out=pick([None, "date"] if source == "log" else [None, None, "file", "date", "share", "column"]),
        incident_source=source,
        log=[_random_span(pick, hosts) for _ in range(6)] if source == "log" else [],
        deadline=pick([None, 0, 5 * HOUR]) if source else None,
        lead=pick([0, 4 * HOUR]) if source else 0,
        window=window,
        unit=pick(["rows", "incidents", "incidents"]) if source else "rows",
    )
    scenario = replace(scenario, **fixed)
    if scenario.incident_source and scenario.held_out == "share":
        # Three hosts are too few to draw a share from.
        scenario = replace(scenario, held_out="column")
    held_out_file = _random_rows(pick, scenario, hosts) if scenario.held_out == "file" else []
    return replace(scenario, rows=_random_rows(pick, scenario, hosts), held_out_file=held_out_file)


def _random_direction(pick):
    return {"lower": pick([False, True]), "strict": pick([False, True])}


def _random_policy(pick, parts, detector):
    auto = pick([0.3, 0.7, 0.7, math.inf, NONE]) if "auto" in parts else None
    return replace(
        detector,
        also=pick([ALSO_RULES[:1], ALSO_RULES[1:], ALSO_RULES]) if "also" in parts else (),
        never=pick([NEVER_RULES[:1], NEVER_RULES]) if "never" in parts else (),
        auto=NONE if auto is None and "review price" in parts else auto,
        capacity=pick([0, 1, 2, 3, 5]) if "capacity" in parts else None,
        hold=pick([1, 2 * HOUR, 5 * HOUR]) if "hold" in parts else 0,
        cooldown=pick([1, 4 * HOUR, 30 * HOUR]) if "cooldown" in parts else 0,
    )


def _random_span(pick, hosts):
    start = pick(range(-5, 100)) * HOUR
    return LoggedSpan(start, start + pick([0, 4, 12]) * HOUR, pick([*hosts, ""]))


def _random_rows(pick, scenario, hosts, size=48):
    has_filter = pick([False, True])
    rows = []
    for _ in range(size):
        second = pick(range(96)) * HOUR
        host = pick(hosts)
        label = pick([1, 1, 1, 0, 0, 0, 0, 0, -1])
        if scenario.incident_source == "log":
            label = int(any(span.start <= second <= span.end and span.host in ("", host) for span in scenario.log))
        row = Row(
            second=second,
            wall=second + scenario.utc_offset,
            host=host,
            label=label,
            score=float(scenario.policy.dtype(pick(SCORES))),
            other=pick(SCORES),
            segment=pick("abbccdd"),
            amount=pick(range(1, 20)),
            fee=pick(range(1, 9)),
            weight=pick(WEIGHTS) if scenario.is_weighted else 1,
            kept=not has_filter or pick(range(6)) > 0,
            incident=pick(["", "x", "y", "z"] if label == 1 else ["", "", "", "", "", "x"]),
        )
        rows.append(row)
    return rows
