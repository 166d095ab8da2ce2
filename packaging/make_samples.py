"""Write the synthetic samples and their index into resources/samples, or into the folder named.

Each sample is drawn from a fixed seed, so changing the order of the draws changes the shipped files.
"""

import csv
import json
import math
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

import sample_markers
import sample_search
from sample_messages import Message, draw_messages

Row = Sequence[object]

DEFAULT_FOLDER = Path(__file__).resolve().parents[1] / "resources" / "samples"
MINUTES_PER_DAY = 24 * 60
TIME_FORMAT = "%Y-%m-%d %H:%M"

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
        "about": "Six months of synthetic payments: a blind spot, a second model, and a next run to add.",
        "file": "card-payments.csv",
        "has_next_run": True,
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
        "title": "Scam messages",
        "about": "760 synthetic messages to read: three kinds of missed scam, wrong labels, three versions.",
        "file": "scam-messages.csv",
        "options": {
            "id": ["id"],
            "score": "score",
            "label": "label",
            "positive": ["scam"],
            "negative": ["genuine"],
            "threshold": 0.5,
            "positive_means": "A message that tries to get money or a password by deceit",
            "label_source": "Synthetic: the template that each message was written from, with a few made wrong",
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
            "cost_unit": "USD",
        },
    },
    sample_markers.INDEX_ENTRY,
    sample_search.INDEX_ENTRY,
]


def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


RARE_EVENT_COLUMNS = ["window", "score", "label"]
EVENT_SCORES = [0.9931, 0.9812, 0.9654, 0.9478, 0.9263, 0.9087, 0.7742, 0.5816, 0.3429, 0.0871]
QUIET_WINDOW_COUNT = 9990


def draw_rare_events(random: Random) -> list[Row]:
    """The scores are drawn band by band, so that 0.5 gives TP 8 and FP 92, and 0.9 gives TP 6 and FP 4."""
    high_false_alarms = [0.901 + 0.07 * random.random() for _ in range(4)]
    low_false_alarms = [0.501 + 0.39 * random.betavariate(1, 2.2) for _ in range(88)]
    quiet_scores = high_false_alarms + low_false_alarms
    while len(quiet_scores) < QUIET_WINDOW_COUNT:
        score = random.betavariate(0.8, 6.5)
        if score < 0.499:
            quiet_scores.append(score)

    positives = [(score, 1) for score in EVENT_SCORES]
    negatives = [(score, 0) for score in quiet_scores]
    cases = positives + negatives
    random.shuffle(cases)
    return [(f"W{number:05}", f"{score:.4f}", label) for number, (score, label) in enumerate(cases, start=1)]


class Payment(NamedTuple):
    """A row of the card payments sample."""

    id: str
    time: str
    score: int
    challenger: int
    label: str
    amount: str
    channel: str
    country: str
    memo: str


PAYMENT_COUNT = 6000
PAYMENTS_START = datetime(2025, 1, 1)
PAYMENT_DAYS = 181
FIRST_DRIFT_MONTH = 5
MOSTLY_PENDING_FROM = datetime(2025, 6, 12)
CHANNEL_SHARES = {"shop": 42, "online": 32, "wallet": 14, "atm": 12}
FRAUD_RATE_BY_CHANNEL = {"shop": 0.02, "online": 0.075, "wallet": 0.04, "atm": 0.065}
COUNTRY_SHARES = {"DE": 34, "FR": 26, "ES": 16, "IT": 12, "NL": 9, "US": 3}
PURCHASES = {
    "shop": ["Groceries", "Fuel", "Pharmacy", "Restaurant, tip added", "Clothing", "Hardware"],
    "online": ["Electronics", "Flight booking", "Gift cards", "Subscription renewal", "Concert tickets"],
    "wallet": ["Transit fare", "Coffee", "Food delivery", "Parking", "Top-up"],
    "atm": ["Cash at a branch", "Cash at a station", "Cash at an airport"],
}
ODDITIES = ["first use here", "after a declined attempt", "far from home", "third within an hour"]


def draw_card_payments(random: Random) -> list[Payment]:
    minutes = sorted(random.randrange(PAYMENT_DAYS * MINUTES_PER_DAY) for _ in range(PAYMENT_COUNT))
    times = [PAYMENTS_START + timedelta(minutes=minute) for minute in minutes]
    return [_draw_payment(random, number, time) for number, time in enumerate(times, start=1)]


def _draw_payment(
    random: Random, number: int, time: datetime, mostly_pending_from: datetime = MOSTLY_PENDING_FROM
) -> Payment:
    channel = _draw_by_share(random, CHANNEL_SHARES)
    is_fraud = random.random() < FRAUD_RATE_BY_CHANNEL[channel]
    amount = _draw_amount(random, channel, is_fraud)

    # Noise that both models share makes their scores correlated.
    shared_noise = random.gauss(0, 0.8)
    score = _draw_score(random, _first_model_signal(channel, time, is_fraud) + shared_noise)
    challenger_signal = 3.5 if is_fraud else 0.0
    challenger = _draw_score(random, challenger_signal + shared_noise)

    label = _draw_label(random, is_fraud, is_recent=time >= mostly_pending_from)
    memo = _draw_memo(random, channel, is_fraud)
    country = _draw_by_share(random, COUNTRY_SHARES)
    return Payment(
        f"P{number:05}", time.strftime(TIME_FORMAT), score, challenger, label, f"{amount:.2f}", channel, country, memo
    )


def _draw_by_share(random: Random, shares: dict[str, int]) -> str:
    return random.choices(list(shares), weights=list(shares.values()))[0]


def _draw_amount(random: Random, channel: str, is_fraud: bool) -> float:
    log_median = 4.7 if is_fraud else 3.6
    amount = random.lognormvariate(log_median, 0.9)
    if channel == "atm":
        # Cash comes in notes of 20.
        return 20 * math.ceil(amount / 12)
    return amount


def _first_model_signal(channel: str, time: datetime, is_fraud: bool) -> float:
    """The model is nearly blind to fraud at cash machines, and from May it suspects genuine online payments."""
    if is_fraud:
        return 1.2 if channel == "atm" else 3.7
    if channel == "online" and time.month >= FIRST_DRIFT_MONTH:
        return 0.9
    return 0.0


def _draw_score(random: Random, signal: float) -> int:
    log_odds = signal + random.gauss(0, 0.8) - 2
    return int(100 * logistic(log_odds))


def _draw_label(random: Random, is_fraud: bool, *, is_recent: bool) -> str:
    pending_rate = 0.6 if is_recent else 0.01
    if random.random() < pending_rate:
        return "pending"
    return "fraud" if is_fraud else "genuine"


def _draw_memo(random: Random, channel: str, is_fraud: bool) -> str:
    purchase = random.choice(PURCHASES[channel])
    oddity_rate = 0.5 if is_fraud else 0.15
    if random.random() < oddity_rate:
        return f"{purchase}, {random.choice(ODDITIES)}"
    return purchase


NEXT_PAYMENT_COUNT = 6300
NEXT_PAYMENTS_START = datetime(2025, 7, 1)
NEXT_PAYMENT_DAYS = 184
TAKEOVERS_FROM = datetime(2025, 9, 1)
TAKEOVER_RATE = 0.11
"""Among wallet payments."""
NEW_PHONE_RATE = 0.03
"""Among the other wallet payments."""
NEW_PHONE = "on a new phone"


def draw_next_card_payments(random: Random) -> list[Payment]:
    """The next six months, labelled a month after their end.

    All goes on as in June, so a rule for cash machines still pays. From September, thieves take over wallets.
    """
    minutes = sorted(random.randrange(NEXT_PAYMENT_DAYS * MINUTES_PER_DAY) for _ in range(NEXT_PAYMENT_COUNT))
    payments = []
    for number, minute in enumerate(minutes, start=PAYMENT_COUNT + 1):
        time = NEXT_PAYMENTS_START + timedelta(minutes=minute)
        payment = _draw_payment(random, number, time, mostly_pending_from=datetime.max)
        if payment.channel == "wallet":
            payment = _draw_wallet_use(random, payment, time)
        payments.append(payment)
    return payments


def _draw_wallet_use(random: Random, payment: Payment, time: datetime) -> Payment:
    """A takeover is a large top-up on a new phone, which the first model takes for genuine and the second suspects."""
    if time >= TAKEOVERS_FROM and random.random() < TAKEOVER_RATE:
        return payment._replace(
            score=_draw_score(random, 0.9),
            challenger=_draw_score(random, 2.4),
            label="fraud",
            amount=f"{random.lognormvariate(5.3, 0.5):.2f}",
            memo=f"Top-up, {NEW_PHONE}",
        )
    if random.random() < NEW_PHONE_RATE:
        return payment._replace(memo=f"{random.choice(PURCHASES['wallet'])}, {NEW_PHONE}")
    return payment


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


TELEMETRY_COLUMNS = ["time", "host", "score", "latency_ms"]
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


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _write_csv(folder / "rare-events.csv", RARE_EVENT_COLUMNS, draw_rare_events(Random(1)))
    _write_csv(folder / "card-payments.csv", Payment._fields, draw_card_payments(Random(2)))
    _write_csv(folder / "card-payments-2.csv", Payment._fields, draw_next_card_payments(Random(5)))
    _write_csv(folder / "telemetry.csv", TELEMETRY_COLUMNS, draw_telemetry(Random(3)))
    _write_csv(folder / "telemetry-incidents.csv", INCIDENT_LOG_COLUMNS, build_incident_log())
    _write_csv(folder / "scam-messages.csv", Message._fields, draw_messages(Random(4)))
    sample_search.write_search_sample(folder, Random(7))
    for name, numbers, seed in (
        ("blood-markers.csv", sample_markers.FIRST_COHORT, 6),
        ("blood-markers-2.csv", sample_markers.SECOND_COHORT, 7),
    ):
        _write_csv(folder / name, sample_markers.COLUMNS, sample_markers.draw_patients(Random(seed), numbers))
    index_text = json.dumps(INDEX, indent=2) + "\n"
    (folder / "index.json").write_text(index_text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_FOLDER)
