"""Which cases two runs share, and which of them are newly missed."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.evaluation.change import shared_cases
from tests.change.scenes import PRICED, ROLES, change_between, month, rescored, saved

BARE = ["id", "label", "score"]


def test_the_newly_missed_at_any_two_cutoffs(tmp_path, monkeypatch):
    monkeypatch.setattr(shared_cases, "_BLOCK_SIZE", 16)
    before = month(1).round({"score": 1})
    now = pd.concat([rescored(before).iloc[100:].round({"score": 1}), month(2, 50)])
    before.loc[::17, "score"] = np.nan
    now.iloc[::13, now.columns.get_loc("score")] = np.nan
    options = ROLES | {"weight": "weight", "unscored": "unflagged", "against": saved(before, tmp_path / "before.csv")}
    both = now.merge(before, on="id", suffixes=("", "_before")).query("label == 1")
    with open_analysis(saved(now, tmp_path / "now.csv"), options) as analysis:
        shared = analysis.earlier.run.shared
    assert shared.count == now.weight[now.id.isin(before.id)].sum()
    for earlier_cutoff in (0, 0.3, 0.55, 2):
        for cutoff in (-1, 0.3, 0.5, 0.9, 2):
            was_flagged = both.score_before >= earlier_cutoff
            is_flagged = both.score >= cutoff
            expected = both.weight[was_flagged & ~is_flagged].sum(), both.weight[~was_flagged & is_flagged].sum()
            assert shared.turnover(shared_cases.Cutoffs(earlier_cutoff, cutoff)) == expected


def test_the_newly_missed_are_named_costliest_first(tmp_path):
    before = month(1)
    now = rescored(before)
    result = misslens.evaluate(now, against=saved(before, tmp_path / "before.csv"), **PRICED)
    both = now.merge(before[["id", "score"]], on="id", suffixes=("", "_before"))
    missed = both.query("label == 1 and score < 0.5 <= score_before").sort_values("amount", ascending=False)
    assert result.json["change"]["newly_missed_ids"] == missed.id.tolist() != []
    assert result.tables["changed_cases"].query("change == 'newly missed'").id.tolist() == missed.id.tolist()


@pytest.mark.parametrize("columns", [BARE, [*BARE, "time", "amount", "device"]])
def test_restarted_ids_share_nothing_and_rescored_cases_everything(tmp_path, columns):
    before = month(1, first_id=0)[columns]
    restarted = change_between(tmp_path, before, month(2, first_id=0)[columns], **ROLES)
    assert restarted["shared_cases"] == restarted["newly_missed"] == 0
    assert "600 ids are in both runs, but as other cases" in restarted["verdict"]
    assert change_between(tmp_path, before, rescored(before), **ROLES)["shared_cases"] == 600


def test_a_column_that_follows_the_order_of_the_rows_proves_nothing(tmp_path):
    runs = [month(seed, first_id=0)[BARE].assign(day=np.arange(600) // 20) for seed in (1, 2)]
    assert change_between(tmp_path, *runs, **ROLES)["shared_cases"] == 0


def test_labels_that_agree_only_by_being_sorted_prove_nothing(tmp_path):
    runs = [month(seed)[BARE].sort_values("label").assign(id=month(0).id.to_numpy()) for seed in (1, 2)]
    assert change_between(tmp_path, *runs, **ROLES)["shared_cases"] == 0


def test_an_id_that_was_given_to_another_case_is_left_out(tmp_path):
    before = month(1)
    now = before.copy()
    now.loc[:9, ["time", "amount"]] = month(2).loc[:9, ["time", "amount"]]
    now.loc[20:24, "label"] = 1 - now.label
    change = change_between(tmp_path, before, now, **ROLES)
    assert (change["shared_cases"], change["relabelled"]) == (590, 5)


def test_another_format_does_not_make_other_cases(tmp_path):
    before = month(1)
    now = rescored(before).astype({"amount": "float32"})
    now["time"] = now.time.dt.strftime("%Y-%m-%dT%H:%M:%S.000")
    result = misslens.evaluate(now, against=saved(before, tmp_path / "before.csv"), **PRICED, time="time")
    assert result.json["change"]["shared_cases"] == 600


def test_without_ids_cases_go_by_what_they_hold_or_by_their_order(tmp_path):
    before = month(1).drop(columns="id")
    assert change_between(tmp_path, before, rescored(before), **ROLES)["shared_cases"] == 600
    assert change_between(tmp_path, before, month(2).drop(columns="id"), **ROLES)["shared_cases"] == 0
    reworked = rescored(before).assign(country="DE")
    assert change_between(tmp_path, before, reworked, **ROLES)["shared_cases"] == 600
    bare = before[["label", "score"]]
    assert change_between(tmp_path, bare, rescored(bare).sort_index(), **ROLES)["shared_cases"] == 600
    assert change_between(tmp_path, bare, rescored(bare), **ROLES)["shared_cases"] == 0


def test_incidents_are_newly_missed_as_wholes(tmp_path):
    label = np.tile([0, 0, 1, 1, 0], 4)
    before = pd.DataFrame({"time": pd.date_range("2025-01-01", periods=20, freq="min"), "label": label, "score": 0.1})
    now = before.copy()
    before.loc[[2, 7, 8], "score"] = 0.9
    now.loc[[3, 12, 17], "score"] = 0.9
    change = change_between(tmp_path, before, now, **ROLES, time="time", incident_runs=True, unit="incidents")
    assert (change["shared_cases"], change["newly_missed"], change["newly_caught"]) == (16, 1, 2)
    later_onset = change_between(
        tmp_path, before, now.drop(7), **ROLES, time="time", incident_runs=True, unit="incidents"
    )
    assert (later_onset["newly_missed"], later_onset["dropped"]) == (1, 0)


def test_a_case_that_was_caught_cannot_pass_the_gate_by_losing_its_score_or_its_row(tmp_path):
    before = month(1)
    caught = before.query("label == 1 and score >= 0.5").sort_values("score", ascending=False).index[:3]
    missed = before.query("label == 1 and score < 0.5").index[:2]
    now = before.drop([caught[0], missed[0]])
    now.loc[[*caught[1:], missed[1]], "score"] = np.nan
    limits = ["change.dropped<=0", "change.newly_missed<=0"]
    result = misslens.evaluate(now, against=saved(before, tmp_path / "before.csv"), **PRICED, require=limits)
    change = result.json["change"]
    assert (change["newly_missed"], change["dropped"], change["dropped_ids"]) == (0, 3, before.id[caught].tolist())
    assert "3 cases that were caught before are unscored or gone" in change["verdict"]
    assert [requirement.met for requirement in result.requirements] == [False, True]
    assert before.id[caught[0]] in {warning.code: warning.text for warning in result.warnings}["cases-dropped"]
    assert result.tables["changed_cases"].id.tolist() == change["dropped_ids"]


def test_cases_that_a_window_of_time_has_moved_past_are_not_dropped(tmp_path):
    cases = month(1)
    change = change_between(tmp_path, cases.head(500), cases.tail(500), **ROLES, time="time", threshold=0.5)
    assert (change["shared_cases"], change["dropped"]) == (400, 0)


def test_ids_may_be_respelled_or_repeated(tmp_path):
    before = month(1).assign(id=np.arange(600))
    padded = before.assign(id=before.id.map("{:03}".format))
    assert change_between(tmp_path, padded, rescored(before).astype({"id": float}), **ROLES)["shared_cases"] == 600
    both_spellings = before.assign(id=[f"{'0' * (number % 2)}{number // 2}" for number in range(600)])[BARE]
    assert change_between(tmp_path, both_spellings, rescored(both_spellings), **ROLES)["shared_cases"] == 600
    assert (
        change_between(tmp_path, before, before.assign(id=-1 - before.id), **ROLES, time="time")["shared_cases"] == 600
    )
    repeated = before.assign(id=before.id // 3)
    change = change_between(tmp_path, repeated, rescored(repeated), **ROLES, id="id", time="time")
    assert change["shared_cases"] == 600


def test_the_same_cases_in_another_order_are_held_out_alike(tmp_path):
    cases = month(1)
    change = change_between(tmp_path, cases, cases.sample(frac=1, random_state=1), **PRICED, held_out_share=0.3)
    assert (change["shared_cases"], change["cost"]["total"]) == (420, 0)


def test_the_verdict_blames_neither_the_detector_nor_the_volume_for_the_labels(tmp_path):
    cases = month(1)
    relabelled = cases.assign(label=cases.label.where(cases.score > 0.05, 1))
    assert "because the labels changed" in change_between(tmp_path, cases, relabelled, **PRICED)["verdict"]
    half_labelled = cases.assign(label=cases.label.where(cases.index % 2 == 0))
    assert "more cases lacked a label" in change_between(tmp_path, cases, half_labelled, **PRICED)["verdict"]
