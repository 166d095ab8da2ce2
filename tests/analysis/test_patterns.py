import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import fisher_exact

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining.weak_slices import find_weak_slices
from misslens.core.errors import Cancelled
from misslens.core.progress import Progress
from misslens.evaluation.slices import error_sample
from misslens.evaluation.slices.candidate_columns import roundest_between
from tests.evaluation.simulations import bursty_series, cases_of_every_kind

OPTIONS = {"label": "label", "score": "score", "threshold": 0.5}


def searched(frame, **options):
    with open_analysis(frame, OPTIONS | options) as analysis:
        return find_weak_slices(analysis.loaded, analysis.evaluation())


def conditions(search, cell="fn"):
    return [finding.condition for finding in search.findings_of(cell)]


def with_errors(frame, chance_of_error, seed=0):
    is_wrong = np.random.default_rng(seed).random(len(frame)) < chance_of_error
    return frame.assign(score=np.where(frame.label != is_wrong, 0.9, 0.1))


def two_sources(**columns):
    """Of the positives, 14 of 19 are missed at atm and 22 of 100 elsewhere."""
    repeats = [14, 5, 22, 78, 50, 50]
    return pd.DataFrame(
        {
            "label": np.repeat([1, 1, 1, 1, 0, 0], repeats),
            "score": np.repeat([0.1, 0.9, 0.1, 0.9, 0.1, 0.1], repeats),
            "source": np.repeat(["atm", "atm", "web", "web", "atm", "web"], repeats),
            **columns,
        }
    )


def test_a_finding_has_its_condition_its_cost_and_fisher_s_p_corrected():
    result = misslens.evaluate(two_sources(), **OPTIONS, cost_fn=10, weak_slices=True)

    (finding,) = result.json["weak_slices"]["findings"]
    assert finding == {
        "sentence": "source=atm: 14 of 19 missed, against 22.0% elsewhere",
        "condition": "source=atm",
        "where": ["source=atm"],
        "cell": "fn",
        "errors": 14,
        "cases": 19,
        "rate_elsewhere": 0.22,
        "cost": 140,
        "excess_cost": approx(10 * (14 - 19 * 0.22)),
        # Two values, for each of two kinds of error.
        "p": approx(4 * fisher_exact([[14, 5], [22, 78]], "greater").pvalue),
    }


def test_whole_weights_count_as_rows_and_others_as_one_case_each():
    (finding,) = searched(two_sources(n=2, loss=3), weight="n", cost_fn_column="loss").findings
    assert (finding.errors, finding.cases, finding.cost) == (28, 38, 84)
    (plain,) = searched(two_sources()).findings
    for weight in (0.5, 100):
        (finding,) = searched(two_sources(n=weight), weight="n", weight_kind="sampling").findings
        assert (finding.errors, finding.cases, finding.p) == (14 * weight, 19 * weight, approx(plain.p))


def test_the_search_can_be_cancelled():
    progress = Progress()
    with open_analysis(two_sources(), OPTIONS) as analysis, progress.watching(), pytest.raises(Cancelled):
        progress.cancel()
        find_weak_slices(analysis.loaded, analysis.evaluation())


def payments(seed, rows=3000):
    """Synthetic. Gift cards by phone are a narrow blind spot, inside the broad weakness of old accounts."""
    random = np.random.default_rng(seed)
    label = random.random(rows) < 0.15
    is_planted = label & (random.random(rows) < 0.13)
    channel = random.choice(["web", "app", "phone"], rows, p=[0.5, 0.45, 0.05])
    category = random.choice(["food", "travel", "gift card"], rows, p=[0.6, 0.35, 0.05])
    days = np.where(is_planted, random.integers(300, 1000, rows), random.integers(0, 1000, rows))
    signal = np.where(is_planted, 0, label * np.where(days >= 300, 2, 3.5)) + random.normal(size=rows)
    return pd.DataFrame(
        {
            "label": label,
            "score": signal,
            "channel": np.where(is_planted, "phone", channel),
            "category": np.where(is_planted, "gift card", category),
            "account_days": days,
            "vendor": np.clip(30 + 11 * (signal + random.normal(0, 0.8, rows)), 0, 99).astype(int),
        }
    )


@pytest.mark.parametrize("seed", range(2))
def test_a_narrow_blind_spot_leads_the_broad_weakness_that_holds_it_and_neither_is_repeated(seed):
    search = searched(payments(seed), threshold=2)

    narrow, broad = conditions(search)
    assert narrow == 'channel=phone and category="gift card"'
    assert broad.startswith("account_days>=")
    assert search.from_detectors == ("vendor",)
    assert conditions(search, "fp") == []


def test_columns_can_be_put_back_taken_out_or_named():
    frame = payments(0)

    amended = searched(frame, threshold=2, search_also="VENDOR", search_skip="channel")
    assert amended.columns == ("category", "account_days", "vendor")
    assert amended.left_out["channel"] == "it was taken out"
    assert amended.from_detectors == ()
    assert conditions(amended, "fp")[0].startswith("vendor>=")

    assert conditions(searched(frame, threshold=2, search_column="channel")) == ["channel=phone"]


def test_of_two_columns_that_always_go_together_one_is_named():
    random = np.random.default_rng(0)
    city = random.choice(["Paris", "Lyon", "Rome", "Bonn"], 2000, p=[0.14, 0.06, 0.4, 0.4])
    country = pd.Series(city).map({"Paris": "FR", "Lyon": "FR", "Rome": "IT", "Bonn": "DE"})
    frame = pd.DataFrame({"label": random.random(2000) < 0.5, "city": city, "country": country})
    assert conditions(searched(with_errors(frame, np.where(country == "FR", 0.6, 0.05), seed=1))) == ["country=FR"]


PLANTED = {
    "text has w7": lambda frame: frame.text.str.contains(r"\bw7\b"),
    "length(text)<20": lambda frame: frame.text.str.len() < 20,
    "tags has t3": lambda frame: frame.tags.str.contains("t3"),
    "hour(time)<4": lambda frame: frame.time.dt.hour < 4,
    "weekday(time)>=Sat": lambda frame: frame.time.dt.day_of_week >= 5,
    "a=a1 and amount>=200": lambda frame: (frame.a == "a1") & (frame.amount >= 200),
    'amount=""': lambda frame: frame.amount.isna(),
}


@pytest.mark.parametrize("condition", PLANTED)
def test_a_pattern_of_each_kind_is_found_for_both_errors_and_counted_as_pandas_counts_it(condition):
    frame = cases_of_every_kind(0, rows=1000)
    is_planted = PLANTED[condition](frame)
    frame = with_errors(frame, np.where(is_planted, 0.95, 0.02), seed=1)
    is_wrong = (frame.score > 0.5) != frame.label

    columns = [name for name in ("a", "amount", "text", "tags", "time") if name in condition]
    misses, false_alarms = searched(frame, search_column=[*columns, "b"]).findings

    for finding, in_class in ((misses, frame.label), (false_alarms, ~frame.label)):
        assert finding.condition == condition
        assert finding.cases == (in_class & is_planted).sum()
        assert finding.errors == (in_class & is_planted & is_wrong).sum()
        assert finding.rate_elsewhere == approx(is_wrong[in_class & ~is_planted].mean())


@pytest.mark.parametrize("seed", range(2))
def test_counts_are_those_of_the_condition_on_the_validation_rows_though_only_a_sample_is_searched(seed, monkeypatch):
    monkeypatch.setattr(error_sample, "MOST_ERRORS", 100)
    monkeypatch.setattr(error_sample, "MOST_CORRECT", 200)
    random = np.random.default_rng(seed)
    frame = cases_of_every_kind(seed, rows=1000).rename(columns={"a": 'odd "a" = b'}).drop(columns=["c", "time"])
    frame['odd "a" = b'] = frame['odd "a" = b'].map({"a0": "x and y", "a1": 'say "no"', "a2": ""})
    frame["n"] = random.integers(1, 4, len(frame)) if seed % 2 else 1
    frame["part"] = random.choice(["fit", "test"], len(frame))
    is_weak = frame['odd "a" = b'].isin([["x and y"], ['say "no"', ""]][seed]) | frame.text.str.contains(r"\bw3\b")
    # The held-out rows have a pattern of their own, which must stay unseen.
    is_weak = np.where(frame.part == "fit", is_weak, frame.b == "b1")
    frame = with_errors(frame, np.where(is_weak, 0.8, 0.05), seed=seed + 10)
    is_wrong = (frame.score > 0.5) != frame.label

    options = OPTIONS | {"weight": "n", "split": "part", "held_out_value": "test"}
    with open_analysis(frame, options) as analysis:
        findings = find_weak_slices(analysis.loaded, analysis.evaluation()).findings
        assert {finding.cell for finding in findings} == {"fn", "fp"}
        for finding in findings:
            selected = analysis.loaded.rows_meeting(finding.condition)
            assert (selected == analysis.loaded.rows_meeting(*finding.where)).all()
            members = selected & (frame.part == "fit") & (frame.label == (finding.cell == "fn"))
            assert (finding.errors, finding.cases) == (frame.n[members & is_wrong].sum(), frame.n[members].sum())
            assert "b=b1" not in finding.where


def test_one_burst_of_false_alarms_in_a_series_is_no_pattern():
    times = pd.date_range("2025-01-01", periods=2000, freq="30min")
    frame = pd.DataFrame({"time": times, "host": "a", "incident": "", "score": 0.1})
    frame.loc[1900:1910, "incident"] = "outage"
    frame.loc[100:125, "score"] = 0.9
    options = {"label": None, "time": "time", "incident": "incident"}
    assert conditions(searched(frame, **options), "fp") == []

    frame.loc[frame.time.dt.hour == 3, "score"] = 0.9
    assert conditions(searched(frame, **options), "fp") == ["hour(time)=3"]


@pytest.mark.parametrize(("hosts", "entity"), [(1, None), (4, "host")])
def test_bursts_at_random_give_nothing(hosts, entity):
    for seed in range(3):
        assert searched(bursty_series(seed, hosts), time="time", entity=entity).findings == ()


def test_one_bad_day_among_payments_says_nothing_of_its_weekday():
    frame = cases_of_every_kind(0)
    frame = with_errors(frame, np.where(frame.time.dt.day == 7, 0.95, 0.02), seed=1)
    assert searched(frame, search_column="time").findings == ()


def test_a_word_is_found_in_text_without_spaces():
    random = np.random.default_rng(0)
    texts = pd.Series(map("".join, random.choice(list("请尽快处理我的订单今天很好"), (600, 12))))
    is_planted = random.random(600) < 0.15
    places = random.integers(0, 10, 600)
    texts[is_planted] = [
        f"{text[:at]}退款{text[at + 2 :]}" for text, at in zip(texts[is_planted], places, strict=False)
    ]
    frame = with_errors(pd.DataFrame({"label": True, "text": texts}), np.where(is_planted, 0.9, 0.05), seed=1)
    frame.loc[:20, "label"] = False
    assert conditions(searched(frame)) == ["text has 退款"]


def test_missed_incidents_are_described_by_their_log(tmp_path):
    starts = pd.date_range("2025-01-01", periods=40, freq="10h")
    log = pd.DataFrame({"start": starts, "end": starts + pd.Timedelta("2h"), "severity": ["low", "high"] * 20})
    log.to_csv(tmp_path / "log.csv", index=False)
    frame = pd.DataFrame({"time": pd.date_range("2025-01-01", periods=400, freq="h"), "score": 0.1})
    frame.loc[11::20, "score"] = 0.9

    search = searched(frame, label=None, time="time", incidents=str(tmp_path / "log.csv"), unit="incidents")

    assert [finding.sentence for finding in search.findings] == ["severity=low: 20 of 20 missed, against 0% elsewhere"]


@pytest.mark.parametrize(
    ("low", "high", "bound"),
    [(431, 560, 500), (0.121, 0.139, 0.13), (-7, 3, 0), (-260, -240, -250), (0, 1, 1), (1e-320, 2e-320, 2e-320)],
)
def test_bounds_are_round(low, high, bound):
    assert roundest_between(low, high) == approx(bound, rel=0.5e-9, abs=1e-320)
