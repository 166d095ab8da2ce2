"""Telling columns, and how one error differs, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining import traits
from misslens.analysis.explaining.case_differences import profile_cases
from misslens.analysis.explaining.telling_columns import evidence_by_column, telling_columns
from misslens.core.row_work import row_work
from misslens.evaluation.data.case_ref import CaseRef
from misslens.reports.content.errors.difference_table import difference_sentence, difference_table
from tests.evaluation.simulations import bursty_series

ROLES = {"label": "label", "score": "score", "threshold": 0.5}
ROWS = 2000


def make_frame(*, planted=True):
    """Synthetic. Misses come by phone from old accounts with short notes; false alarms have no age."""
    generator = np.random.default_rng(1)
    label = generator.random(ROWS) < 0.4
    is_wrong = generator.random(ROWS) < 0.2
    missed = label & is_wrong & planted
    false_alarm = ~label & is_wrong & planted

    def often(among, rate):
        return generator.random(ROWS) < np.where(among, rate, 0.05)

    word_counts = generator.integers(4, 9, ROWS) + np.where(missed, 0, generator.integers(0, 20, ROWS))
    return pd.DataFrame(
        {
            "label": label.astype(int),
            "score": np.where(label != is_wrong, 0.9, 0.1),
            "customer": [f"c{number}" for number in generator.integers(0, 600, ROWS)],
            "country": generator.choice(["DE", "NL", "FR"], ROWS),
            "channel": np.where(often(missed, 0.9), "phone", generator.choice(["web", "app"], ROWS)),
            "age": np.where(often(false_alarm, 0.6), np.nan, generator.integers(0, 300, ROWS) + 150 * missed),
            "tags": np.where(often(missed, 0.5), "rush;gift", generator.choice(["web;rush", "web"], ROWS)),
            "note": [" ".join(generator.choice(["pay", "now", "card", "thanks"], count)) for count in word_counts],
            "copies": generator.integers(1, 4, ROWS),
            "part": generator.choice(["a", "a", "b"], ROWS),
        }
    )


def differences_by_title(profiles, row):
    with row_work(allowed=False):
        found = profiles.differences_of(CaseRef.of_row(row))
    return {difference.trait.title: difference for difference in found.differences}


def test_figures_are_weighted_and_leave_out_held_out_rows():
    frame = make_frame()
    options = {"weight": "copies", "split": "part", "held_out_value": "b"}
    with open_analysis(frame, ROLES | options) as analysis:
        profiles = profile_cases(analysis.loaded, analysis.evaluation())
    used = frame[frame.part == "a"]
    counted = used.loc[used.index.repeat(used.copies)]
    caught = counted.query("label == 1 and score > 0.5")
    negatives = counted.query("label == 0")

    miss = used.query("label == 1 and score < 0.5 and channel == 'phone' and 270 < age < 290 and tags == 'rush;gift'")
    row = miss.index[0]
    found = differences_by_title(profiles, row)
    assert set(found) == {"channel", "age", "tags has gift", "tags has web", "length(note)"}
    assert found["channel"].right_figure == pytest.approx((caught.channel == "phone").mean())
    assert found["channel"].beside_figure == pytest.approx((negatives.channel == "phone").mean())
    assert found["tags has gift"].right_figure == pytest.approx(caught.tags.str.contains("gift").mean())
    assert found["age"].right_figure == caught.age.quantile(0.5, "lower")
    assert found["age"].beside_figure == negatives.age.quantile(0.5, "lower")
    assert found["age"].share_passed == pytest.approx((caught.age.dropna() < frame.age[row]).mean())
    assert found["length(note)"].value == len(frame.note[row])
    assert found["length(note)"].right_figure == caught.note.str.len().quantile(0.5, "lower")

    false_alarm = used[(used.label == 0) & (used.score > 0.5) & used.age.isna()].index[0]
    no_age = differences_by_title(profiles, false_alarm)["age"]
    assert no_age.right_figure == pytest.approx(negatives[negatives.score < 0.5].age.isna().mean())
    assert no_age.beside_figure == pytest.approx(caught.age.isna().mean())
    heading, first, *_ = difference_table(profiles.differences_of(CaseRef.of_row(false_alarm))).shown(9)
    assert (heading[0], *first[:2]) == ("Unlike the ignored", "age", "(empty)")

    held_out_miss = frame.query("part == 'b' and label == 1 and score < 0.5").index[0]
    assert profiles.differences_of(CaseRef.of_row(held_out_miss)) is None
    assert profiles.differences_of(CaseRef.of_row(caught.index[0])) is None


def test_columns_are_ranked_by_evidence_and_a_large_group_is_sampled(monkeypatch):
    frame = make_frame()
    positives = frame[frame.label == 1]
    with open_analysis(frame, ROLES) as analysis:
        loaded = analysis.loaded
        evaluation = analysis.evaluation()
        ranked = telling_columns(loaded, evaluation)
        assert ranked[0] == "channel"
        assert set(ranked[:4]) == {"channel", "age", "tags", "note"}
        assert telling_columns(loaded, evaluation, "fp")[0] == "age"

        evidence = evidence_by_column(loaded, evaluation)
        test = chi2_contingency(pd.crosstab(positives.score, positives.channel), lambda_="log-likelihood")
        assert evidence["channel"] == pytest.approx(test.statistic - 2 * test.dof)
        assert evidence["customer"] == 0

        monkeypatch.setattr(traits, "MOST_SAMPLED", 300)
        miss = CaseRef.of_row(positives.query("score < 0.5 and channel == 'phone'").index[0])
        found, again = (profile_cases(loaded, evaluation).differences_of(miss) for _ in range(2))
    channel = next(difference for difference in found.differences if difference.trait.title == "channel")
    assert channel.right_figure == pytest.approx(0.05, abs=0.04)
    assert [difference[1:] for difference in found.differences] == [difference[1:] for difference in again.differences]
    assert "random sample" in difference_sentence(found, channel)


def test_noise_and_rare_ids_say_next_to_nothing():
    frame = make_frame(planted=False)
    with open_analysis(frame, ROLES) as analysis:
        profiles = profile_cases(analysis.loaded, analysis.evaluation())
    errors = frame.index[(frame.label == 1) != (frame.score > 0.5)]
    titles = [title for row in errors for title in differences_by_title(profiles, row)]
    assert len(titles) < 0.1 * len(errors)
    assert "customer" not in titles


def test_an_incident_is_described_by_its_duration_and_its_log(tmp_path):
    minutes = pd.date_range("2025-01-01", periods=30 * 40, freq="min")
    is_missed = np.arange(30) % 3 == 0
    starts = minutes[::40]
    log = pd.DataFrame(
        {
            "start": starts,
            "end": starts + pd.to_timedelta(np.where(is_missed, 2, 20), unit="min"),
            "severity": np.where(is_missed, "low", "high"),
        }
    )
    log.to_csv(tmp_path / "log.csv", index=False)
    rows = pd.DataFrame({"time": minutes, "score": minutes.isin(starts[~is_missed]) * 0.9})
    options = {"score": "score", "time": "time", "incidents": str(tmp_path / "log.csv"), "unit": "incidents"}
    with open_analysis(rows, options | {"threshold": 0.5}) as analysis:
        found = profile_cases(analysis.loaded, analysis.evaluation()).differences_of(CaseRef.of_incident(3))
    assert sorted(difference_table(found).shown(9)[1:]) == [
        ["duration", "2 min", "below all", "median 20 min"],
        ["severity", "low", "", "0%"],
    ]


def test_bursts_at_random_set_hardly_any_error_apart():
    with open_analysis(bursty_series(0), ROLES | {"time": "time", "entity": "host"}) as analysis:
        profiles = profile_cases(analysis.loaded, analysis.evaluation())
        assert evidence_by_column(analysis.loaded, analysis.evaluation(), "fp")["time"] == 0
    found = [profiles.differences_of(case).differences for case in profiles.by_cell["fp"].cases]
    assert np.mean([bool(differences) for differences in found]) < 0.1
