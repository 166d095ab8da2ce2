"""The synthetic card payments sample, and its next run."""

import math
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from samples.common import MINUTES_PER_DAY, TIME_FORMAT, logistic

INDEX_ENTRY = {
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
}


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
