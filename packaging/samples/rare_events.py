"""The synthetic sample of rare events, where accuracy misleads."""

from random import Random

from samples.common import Row

INDEX_ENTRY = {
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
}
COLUMNS = ["window", "score", "label"]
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
