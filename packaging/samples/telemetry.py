"""The synthetic server incidents sample: the hosts' scores, and the incident log."""

import math
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from samples.common import MINUTES_PER_DAY, TIME_FORMAT, Row, logistic

INDEX_ENTRY = {
    "title": "Server incidents",
    "about": "Four synthetic hosts over five days, with incidents caught in time, late and never.",
    "file": "telemetry.csv",
    "options": {
        "score": "score",
        "time": "time",
        "incidents": "telemetry-incidents.csv",
        "entity": "host",
        "deadline": "15m",
        "quiet_window": "1h",
        "unit": "incidents",
        "threshold": 0.7,
        "period": "day",
        "slice": ["host"],
        "cost_fp": 10,
        "cost_fn": 120,
        "cost_unit": "USD",
    },
}


class Incident(NamedTuple):
    """An incident in the telemetry sample, and how the score responds to it."""

    host: str
    day_and_time: str
    """When it starts, in March 2025."""
    duration_minutes: int
    severity: str
    summary: str
    peak_score: float
    """It is 0 when the host sends nothing during the incident."""
    rise_minutes: int
    """How long the score takes to reach its peak."""

    @property
    def onset(self) -> datetime:
        return datetime.fromisoformat(f"2025-03-{self.day_and_time}")

    @property
    def end(self) -> datetime:
        return self.onset + timedelta(minutes=self.duration_minutes)


COLUMNS = ["time", "host", "score", "latency_ms"]
TELEMETRY_START = datetime(2025, 3, 3)
TELEMETRY_DAYS = 5
MINUTES_PER_READING = 2
READINGS_PER_DAY = MINUTES_PER_DAY // MINUTES_PER_READING
STRAY_SPIKE_RATE = 0.0015
HOSTS = ("web-1", "web-2", "db-1", "queue-1")
INCIDENT_LOG_COLUMNS = ["incident", "start", "end", "host", "severity", "summary"]
INCIDENTS = [
    Incident("web-1", "03 09:20", 50, "major", "Error rate up after a release", peak_score=0.95, rise_minutes=4),
    Incident("db-1", "03 21:04", 150, "critical", "Disk filling slowly", peak_score=0.92, rise_minutes=70),
    Incident("web-2", "04 06:30", 36, "minor", "Slow image requests", peak_score=0.55, rise_minutes=8),
    Incident("queue-1", "04 13:10", 80, "major", "Consumers stalled", peak_score=0.9, rise_minutes=10),
    Incident("db-1", "05 04:40", 30, "critical", "Failover", peak_score=0.98, rise_minutes=2),
    Incident("web-1", "05 11:00", 180, "minor", "Memory leak", peak_score=0.84, rise_minutes=110),
    Incident("queue-1", "05 19:16", 60, "critical", "Host down, no telemetry", peak_score=0, rise_minutes=1),
    Incident("web-2", "06 08:44", 44, "major", "Certificate expired", peak_score=0.88, rise_minutes=6),
    Incident("db-1", "06 15:30", 70, "major", "Lock contention", peak_score=0.8, rise_minutes=30),
    Incident("web-1", "06 23:10", 40, "minor", "Stale cache", peak_score=0.4, rise_minutes=10),
    Incident("queue-1", "07 10:06", 56, "minor", "Retry storm", peak_score=0.82, rise_minutes=8),
    Incident("web-2", "07 17:50", 90, "critical", "Traffic flood", peak_score=0.97, rise_minutes=4),
]


def draw_telemetry(random: Random) -> list[Row]:
    """Each host's score wanders around a daily cycle, and rises during its incidents."""
    rows: list[Row] = []
    wander_by_host = dict.fromkeys(HOSTS, 0.0)
    for step in range(TELEMETRY_DAYS * READINGS_PER_DAY):
        time = TELEMETRY_START + timedelta(minutes=MINUTES_PER_READING * step)
        fraction_of_day = step % READINGS_PER_DAY / READINGS_PER_DAY
        daily_cycle = math.sin((fraction_of_day - 0.35) * 2 * math.pi)
        for host in HOSTS:
            wander_by_host[host] = 0.9 * wander_by_host[host] + random.gauss(0, 0.15)
            usual_score = logistic(-1.9 + 0.3 * daily_cycle + wander_by_host[host])
            score = _draw_reading(random, host, time, usual_score)
            if score is None:
                continue
            latency = 30 + 260 * score**2 * random.lognormvariate(0, 0.25)
            rows.append((time.strftime(TIME_FORMAT), host, f"{score:.3f}", round(latency)))
    return rows


def _draw_reading(random: Random, host: str, time: datetime, usual_score: float) -> float | None:
    """The host's score, or None while it is down. The nightly backup and stray spikes raise false alarms."""
    score = usual_score
    is_backing_up = host == "db-1" and time.hour == 2 and time.minute < 12
    if is_backing_up:
        score = random.uniform(0.58, 0.76)

    incident = _find_incident(host, time)
    if incident is None:
        if random.random() < STRAY_SPIKE_RATE:
            return random.uniform(0.45, 0.85)
        return score
    if incident.peak_score == 0:
        return None
    fraction_risen = min(1, (time - incident.onset) / timedelta(minutes=incident.rise_minutes))
    rise = (incident.peak_score - score) * fraction_risen + random.uniform(-0.04, 0.02)
    return score + rise


def _find_incident(host: str, time: datetime) -> Incident | None:
    for incident in INCIDENTS:
        if incident.host == host and incident.onset <= time <= incident.end:
            return incident
    return None


def build_incident_log() -> list[Row]:
    rows: list[Row] = []
    for number, incident in enumerate(INCIDENTS, start=101):
        start = incident.onset.strftime(TIME_FORMAT)
        end = incident.end.strftime(TIME_FORMAT)
        rows.append((f"INC-{number}", start, end, incident.host, incident.severity, incident.summary))
    return rows
