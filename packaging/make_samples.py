"""Write the synthetic samples and their index into resources/samples, or into the folder named."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

Row = Sequence[object]

INDEX = [
    {
        "title": "Rare events",
        "about": "10 events in 10,000 synthetic windows, where flagging nothing is 99.9% accurate.",
        "file": "rare-events.csv",
        "options": {
            "id": ["window"],
            "score": "score",
            "label": "label",
            "threshold": 0.5,
            "cost_fp": 1,
            "cost_fn": 10,
        },
    },
    {
        "title": "Card payments",
        "about": "Six months of synthetic payments, with a blind spot, some drift and a second model.",
        "file": "card-payments.csv",
        "options": {
            "id": ["id"],
            "score": "score",
            "compare": "challenger",
            "label": "label",
            "positive": ["fraud"],
            "negative": ["genuine"],
            "unknown": ["pending"],
            "threshold": 65,
            "time": "time",
            "period": "month",
            "slice": ["channel", "country"],
            "cost_fp": 15,
            "cost_fn_column": "amount",
            "cost_unit": "EUR",
            "cost_rationale": "Checking an alert costs about 15 EUR; a missed fraud costs its amount.",
            "positive_means": "A payment that the cardholder did not make",
            "label_source": "Synthetic chargebacks; the latest payments are still pending",
            "labels_independent": "yes",
        },
    },
    {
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
            "cost_unit": "minutes",
        },
    },
]


def logistic(value: float) -> float:
    return 1 / (1 + math.exp(-value))


def rare_events(random: Random) -> list[Row]:
    """Drawn band by band, so that 0.5 gives TP 8 and FP 92, and 0.9 gives TP 6 and FP 4."""
    events = [0.9931, 0.9812, 0.9654, 0.9478, 0.9263, 0.9087, 0.7742, 0.5816, 0.3429, 0.0871]
    quiet = [0.901 + 0.07 * random.random() for _ in range(4)]
    quiet += [0.501 + 0.39 * random.betavariate(1, 2.2) for _ in range(88)]
    while len(quiet) < 9990:
        if (score := random.betavariate(0.8, 6.5)) < 0.499:
            quiet.append(score)
    cases = [(score, 1) for score in events] + [(score, 0) for score in quiet]
    random.shuffle(cases)
    return [(f"W{number:05}", f"{score:.4f}", label) for number, (score, label) in enumerate(cases, 1)]


CHANNELS = {"shop": 42, "online": 32, "wallet": 14, "atm": 12}
COUNTRIES = {"DE": 34, "FR": 26, "ES": 16, "IT": 12, "NL": 9, "US": 3}
PURCHASES = {
    "shop": ["Groceries", "Fuel", "Pharmacy", "Restaurant, tip added", "Clothing", "Hardware"],
    "online": ["Electronics", "Flight booking", "Gift cards", "Subscription renewal", "Concert tickets"],
    "wallet": ["Transit fare", "Coffee", "Food delivery", "Parking", "Top-up"],
    "atm": ["Cash at a branch", "Cash at a station", "Cash at an airport"],
}
ODDITIES = ["first use here", "after a declined attempt", "far from home", "third within an hour"]


def _pick(random: Random, shares: dict[str, int]) -> str:
    return random.choices(list(shares), list(shares.values()))[0]


def card_payments(random: Random) -> list[Row]:
    """The score is blind to fraud at cash machines, and from May it takes genuine online payments for fraud."""
    rows: list[Row] = []
    for number, minute in enumerate(sorted(random.randrange(181 * 1440) for _ in range(6000)), 1):
        time, channel = datetime(2025, 1, 1) + timedelta(minutes=minute), _pick(random, CHANNELS)
        fraud = random.random() < {"shop": 0.02, "online": 0.075, "wallet": 0.04, "atm": 0.065}[channel]
        amount = random.lognormvariate(4.7 if fraud else 3.6, 0.9)
        amount = 20 * math.ceil(amount / 12) if channel == "atm" else amount
        shared = random.gauss(0, 0.8)
        signal = (1.2 if channel == "atm" else 3.7) if fraud else 0.9 * (channel == "online" and time.month >= 5)
        score, challenger = (
            int(100 * logistic(lift + shared + random.gauss(0, 0.8) - 2)) for lift in (signal, 3.5 * fraud)
        )
        pending = random.random() < (0.6 if time >= datetime(2025, 6, 12) else 0.01)
        label = "pending" if pending else "fraud" if fraud else "genuine"
        memo = random.choice(PURCHASES[channel])
        memo += f", {random.choice(ODDITIES)}" if random.random() < (0.5 if fraud else 0.15) else ""
        payment = (f"{amount:.2f}", channel, _pick(random, COUNTRIES), memo)
        rows.append((f"P{number:05}", f"{time:%Y-%m-%d %H:%M}", score, challenger, label, *payment))
    return rows


class Incident(NamedTuple):
    host: str
    start: str
    minutes: int
    severity: str
    summary: str
    peak: float
    """The score that it reaches; 0 when the host sends nothing meanwhile."""
    rise: int
    """The minutes that it takes to get there."""

    @property
    def onset(self) -> datetime:
        return datetime.fromisoformat(f"2025-03-{self.start}")

    @property
    def end(self) -> datetime:
        return self.onset + timedelta(minutes=self.minutes)


INCIDENTS = [
    Incident("web-1", "03 09:20", 50, "major", "Error rate up after a release", 0.95, 4),
    Incident("db-1", "03 21:04", 150, "critical", "Disk filling slowly", 0.92, 70),
    Incident("web-2", "04 06:30", 36, "minor", "Slow image requests", 0.55, 8),
    Incident("queue-1", "04 13:10", 80, "major", "Consumers stalled", 0.9, 10),
    Incident("db-1", "05 04:40", 30, "critical", "Failover", 0.98, 2),
    Incident("web-1", "05 11:00", 180, "minor", "Memory leak", 0.84, 110),
    Incident("queue-1", "05 19:16", 60, "critical", "Host down, no telemetry", 0, 1),
    Incident("web-2", "06 08:44", 44, "major", "Certificate expired", 0.88, 6),
    Incident("db-1", "06 15:30", 70, "major", "Lock contention", 0.8, 30),
    Incident("web-1", "06 23:10", 40, "minor", "Stale cache", 0.4, 10),
    Incident("queue-1", "07 10:06", 56, "minor", "Retry storm", 0.82, 8),
    Incident("web-2", "07 17:50", 90, "critical", "Traffic flood", 0.97, 4),
]


def telemetry(random: Random) -> list[Row]:
    """A reading every two minutes. The nightly backup on db-1 and stray spikes raise false alarms."""
    rows: list[Row] = []
    wander = dict.fromkeys(("web-1", "web-2", "db-1", "queue-1"), 0.0)
    for step in range(5 * 720):
        time = datetime(2025, 3, 3) + timedelta(minutes=2 * step)
        daytime = math.sin((step % 720 / 720 - 0.35) * 2 * math.pi)
        for host in wander:
            wander[host] = 0.9 * wander[host] + random.gauss(0, 0.15)
            score = logistic(-1.9 + 0.3 * daytime + wander[host])
            if host == "db-1" and time.hour == 2 and time.minute < 12:
                score = random.uniform(0.58, 0.76)
            incident = next((i for i in INCIDENTS if i.host == host and i.onset <= time <= i.end), None)
            if incident and not incident.peak:
                continue
            if incident:
                risen = min(1, (time - incident.onset) / timedelta(minutes=incident.rise))
                score += (incident.peak - score) * risen + random.uniform(-0.04, 0.02)
            elif random.random() < 0.0015:
                score = random.uniform(0.45, 0.85)
            latency = 30 + 260 * score**2 * random.lognormvariate(0, 0.25)
            rows.append((f"{time:%Y-%m-%d %H:%M}", host, f"{score:.3f}", round(latency)))
    return rows


def incident_log() -> list[Row]:
    return [
        (f"INC-{number}", f"{i.onset:%Y-%m-%d %H:%M}", f"{i.end:%Y-%m-%d %H:%M}", i.host, i.severity, i.summary)
        for number, i in enumerate(INCIDENTS, 101)
    ]


def _write(path: Path, header: str, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header.split(), *rows])


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "rare-events.csv", "window score label", rare_events(Random(1)))
    payments = card_payments(Random(2))
    _write(folder / "card-payments.csv", "id time score challenger label amount channel country memo", payments)
    _write(folder / "telemetry.csv", "time host score latency_ms", telemetry(Random(3)))
    _write(folder / "telemetry-incidents.csv", "incident start end host severity summary", incident_log())
    (folder / "index.json").write_text(json.dumps(INDEX, indent=2) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1] / "resources" / "samples")
