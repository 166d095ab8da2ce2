import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining.describing_columns import describing_columns

ROWS = 1500


def described(frame, **options):
    with open_analysis(frame, {"label": "label", "score": "score", **options}) as analysis:
        return describing_columns(analysis.loaded)


def test_other_detectors_and_what_follows_from_the_label_are_left_out_whatever_their_names():
    random = np.random.default_rng(0)
    label = random.random(ROWS) < 0.1
    signal = 2 * label + random.normal(size=ROWS)
    acme = np.clip(30 + 11 * (signal + random.normal(0, 0.8, ROWS)), 0, 99).astype(int)
    is_known = label & (random.random(ROWS) < 0.6)
    frame = pd.DataFrame(
        {
            "label": label,
            "score": expit(signal - 3),
            "acme": acme,
            "m2": expit(2 * label + random.normal(size=ROWS) - 2),
            "route": np.select([signal > 3, signal > 2], ["stop", "hold"], "go"),
            "acme_says": acme > 60,
            "predicted": random.integers(0, 2, ROWS),
            "outcome": np.where(label, "bad", "good"),
            "closed": np.where(is_known, "2025-10-01", ""),
            "why": np.where(is_known, random.choice(["stolen", "lost"], ROWS), "none"),
            "refund": np.where(is_known, random.random(ROWS) * 90, 0),
            "settled": np.where(label, "", "2025-10-02"),
            "site": "north",
            # These tell much of the label, or are named like a detector's output, and yet describe the case.
            "x1": random.lognormal(3 + 1.5 * label, 0.9),
            "x2": random.random(ROWS) < np.where(label, 0.8, 0.1),
            "x3": random.random(ROWS),
            "coupon": np.where(random.random(ROWS) < 0.05, "SPRING", ""),
            "credit_score": random.integers(300, 850, ROWS),
            "foreign_flag": random.integers(0, 2, ROWS),
            "model": random.choice(["phone", "tablet"], ROWS),
        }
    )

    columns = described(frame)

    assert columns.names == ("x1", "x2", "x3", "coupon", "credit_score", "foreign_flag", "model")
    assert columns.left_out == {
        "label": "it is the label",
        "score": "it is the score",
        "acme": "it looks like a detector's score",
        "m2": "it looks like a detector's score",
        "route": "it restates the score",
        "acme_says": "it looks like a detector's decision",
        "predicted": "it looks like a detector's decision",
        "outcome": "it restates the label",
        "closed": "it is filled only for positives",
        "why": "it varies only among positives",
        "refund": "it varies only among positives",
        "settled": "it is filled only for negatives",
        "site": "it has one value",
    }
    assert columns.from_detectors == ("acme", "m2", "route", "acme_says", "predicted")
    assert columns.from_label == ("outcome", "closed", "why", "refund", "settled")


@pytest.mark.parametrize(
    ("names", "lower_is_positive"), [(("amount", "account_days", "new_device"), False), (("x1", "x2", "x3"), True)]
)
def test_the_inputs_of_a_model_are_kept_and_a_second_model_of_them_is_not(names, lower_is_positive):
    random = np.random.default_rng(1)
    first = random.random(ROWS)
    second = random.integers(0, 100, ROWS)
    third = random.random(ROWS) < 0.3
    logit = 6 * first - 0.04 * second + third - 3
    frame = pd.DataFrame(dict(zip(names, (first, second, third), strict=True)))
    frame["label"] = random.random(ROWS) < expit(logit)
    frame["score"] = -logit if lower_is_positive else logit
    frame["acme"] = expit(5 * first - 0.05 * second + random.normal(0, 0.5, ROWS))

    columns = described(frame, lower_is_positive=lower_is_positive)

    assert columns.names == names
    assert columns.from_detectors == ("acme",)


def test_each_column_is_known_by_what_it_holds():
    random = np.random.default_rng(2)
    rows = 200
    words = ["call", "now", "for", "your", "prize", "see", "you", "at", "home,", "today"]
    lengths = random.integers(3, 30, rows)
    frame = pd.DataFrame(
        {
            "label": random.integers(0, 2, rows),
            "score": lengths + random.random(rows),
            "message": [" ".join(random.choice(words, length)) for length in lengths],
            "topics": [";".join(random.choice(["a", "b", "c"], count)) for count in random.integers(0, 3, rows)],
            "city": random.choice(["Paris, France", "Rio de Janeiro, Brazil"], rows),
            "version": random.choice(["1.2.3", "1.10.0"], rows),
            "sent": pd.date_range("2025-01-01", periods=rows, freq="h").astype(str),
            "size": random.normal(size=rows),
            "token": [f"a{number}" for number in range(rows)],
        }
    )

    assert described(frame).kinds == {
        "message": "text",
        "topics": "tags",
        "city": "category",
        "version": "category",
        "sent": "time",
        "size": "number",
    }
