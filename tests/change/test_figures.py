"""The figures of the change since an earlier file."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import misslens
from tests.change.scenes import PRICED, ROLES, case_costs, change_between, month, saved

OPTIONS = {
    "flat": ROLES | {"threshold": 0.4, "cost_fn": 9},
    "rule": PRICED | {"threshold": None, "choose": "cost"},
    "weights": PRICED | {"weight": "weight", "cost_fp": None, "cost_fp_column": "amount", "cost_fp_rate": 0.1},
    "lower": PRICED | {"lower_is_positive": True, "strict": True},
    "bands": PRICED | {"auto_threshold": 0.8, "cost_review": 2, "review_capacity": "12/day", "also_flag": "amount>300"},
    "overload": PRICED | {"capacity": 50, "overload_factor": 3},
    "held out": PRICED | {"held_out_share": 0.3, "where": "country!=US"},
    "incidents": ROLES
    | {"incident_runs": True, "one_series": True, "unit": "incidents", "cooldown": "2h", "cost_fn": 7},
    "nothing": PRICED | {"threshold": "none"},
}


@pytest.mark.grid
@pytest.mark.parametrize("name", OPTIONS)
def test_before_is_the_earlier_file_alone_and_the_parts_add_up(tmp_path, name):
    options = OPTIONS[name] | {"time": "time"}
    before = month(1)
    before.loc[::50, "score"] = np.nan
    change = change_between(tmp_path, before, month(2, 800, prevalence=0.2, strength=1), **options)
    alone, now = (misslens.evaluate(tmp_path / file, **options).json for file in ("before.csv", "now.csv"))
    for key in ("rows", "threshold", "counts", "metrics", "pages"):
        assert change["before"].get(key) == alone.get(key)
    assert change["before"]["cost"]["total"] == alone["cost"]["total"]

    alone, now = (result.get("incidents", result) for result in (alone, now))
    errors = [result["counts"]["fp"] + result["counts"]["fn"] for result in (alone, now)]
    for key, difference in (("cost", now["cost"]["total"] - alone["cost"]["total"]), ("errors", errors[1] - errors[0])):
        parts = [change[key].get(part, 0) for part in ("volume", "prevalence", "detector", "overload")]
        assert sum(parts) == pytest.approx(difference) == change[key]["total"]
    assert ("overload" in change["cost"]) == (name == "overload")
    assert "held_out" not in change["cost"]


def test_each_part_is_the_mean_over_every_order(tmp_path):
    runs = month(1), month(2, 900, prevalence=0.25, strength=0.8)

    def factors(frame):
        positives = frame[frame.label == 1]
        missed = positives.amount[positives.score < 0.5].sum() / positives.amount.sum()
        flagged = (frame.score[frame.label == 0] >= 0.5).mean()
        return [len(frame), frame.label.mean(), positives.amount.mean(), missed, flagged]

    def cost(cases, prevalence, amount, missed, flagged):
        return cases * (prevalence * amount * missed + (1 - prevalence) * 4 * flagged)

    before, now = map(factors, runs)
    added = np.zeros(5)
    for order in permutations(range(5)):
        values = list(before)
        for factor in order:
            cost_so_far = cost(*values)
            values[factor] = now[factor]
            added[factor] += (cost(*values) - cost_so_far) / 120
    split = change_between(tmp_path, *runs, **PRICED)["cost"]
    expected = {"volume": added[0], "prevalence": added[1:3].sum(), "amounts": added[2], "detector": added[3:].sum()}
    expected["total"] = added.sum()
    assert {part: split[part] for part in expected} == pytest.approx(expected)


@pytest.mark.grid
@pytest.mark.parametrize(
    ("part", "altered", "reason"),
    [
        ("volume", lambda frame: pd.concat([frame, frame]), "because there were more cases"),
        ("prevalence", lambda frame: frame.assign(amount=2 * frame.amount), "because there was more to catch"),
        ("detector", lambda frame: frame.assign(score=frame.score / 2), "because the detector did worse"),
    ],
)
def test_a_change_of_one_kind_is_put_down_to_it_alone(tmp_path, part, altered, reason):
    before = month(1).drop(columns="id")
    change = change_between(tmp_path, before, altered(before), **PRICED)
    sizes = {name: change["cost"][name] for name in ("volume", "prevalence", "detector")}
    difference = case_costs(altered(before)).sum() - case_costs(before).sum()
    assert sizes == pytest.approx(dict.fromkeys(sizes, 0) | {part: difference})
    assert reason in change["verdict"]


def test_a_run_without_positives_says_nothing_of_recall(tmp_path):
    now = month(1)
    result = misslens.evaluate(now, against=saved(now[now.label == 0], tmp_path / "quiet.csv"), **PRICED, positive="1")
    assert "earlier-run-doubtful" in [warning.code for warning in result.warnings]
    change = result.json["change"]
    assert change["cost"]["detector"] == 0
    assert change["cost"]["total"] == pytest.approx(case_costs(now[now.label == 1]).sum())


def test_slices_have_todays_bands_and_keep_the_groups_that_have_gone(tmp_path):
    before, now = month(1), month(2).replace({"country": {"NL": "BE"}})
    before["amount"] *= 3
    slices = change_between(tmp_path, before, now, **PRICED, slice=["country", "amount"])["slices"]
    costs = [frame.assign(cost=case_costs(frame)).groupby("country").cost.sum() for frame in (before, now)]
    by_country = {name: group["cost_change"] for name, group in slices["country"].items()}
    assert by_country == pytest.approx(costs[1].sub(costs[0], fill_value=0).to_dict())
    top = next(name for name in slices["amount"] if name.startswith("≥"))
    in_top = before[before.amount >= float(top[2:])]
    assert slices["amount"][top]["before"]["cost"] == pytest.approx(case_costs(in_top).sum())
    assert set(slices["amount"]) == set(misslens.evaluate(now, **PRICED, slice="amount").json["slices"]["amount"])


def test_a_rule_is_measured_on_each_run(tmp_path):
    runs = month(1, takeovers=0.2), month(2, prevalence=0.01)
    change = change_between(tmp_path, *runs, **PRICED, also_flag="device=tablet")
    (rule,) = change["parts"]
    assert "The rule “device=tablet” no longer pays." in change["verdict"]
    for name, frame in zip(("before", "now"), runs, strict=True):
        with_rule = frame.assign(score=frame.score.mask(frame.device == "tablet", 1))
        assert rule[name]["cost"] == pytest.approx(case_costs(with_rule).sum() - case_costs(frame).sum())
    result = misslens.evaluate(
        tmp_path / "now.csv", against=tmp_path / "before.csv", **PRICED, also_flag="device=tablet"
    )
    assert result.tables["change_parts"].cost_now.tolist() == [rule["now"]["cost"]]


def test_the_shift_is_the_population_stability_index_on_the_earlier_deciles(tmp_path):
    before, now = month(1, 2000), month(2, 2000, strength=0.5)
    change = change_between(tmp_path, before, now, **PRICED)
    assert "The positives' scores have shifted down." in change["verdict"]
    shifts = change["score_shift"]
    scores = [frame.score[frame.label == 1] for frame in (before, now)]
    edges = np.quantile(scores[0], np.arange(1, 10) / 10, method="inverted_cdf")
    expected, actual = (np.bincount(np.searchsorted(edges, run), minlength=10) / len(run) for run in scores)
    assert shifts["positives"]["psi"] == pytest.approx(((actual - expected) * np.log(actual / expected)).sum())
    assert shifts["positives"]["median_now"] == np.quantile(scores[1], 0.5, method="inverted_cdf")
    assert shifts["positives"]["shifted"] and not shifts["negatives"]["shifted"]


def test_a_search_run_that_lists_more_documents_has_the_same_volume(tmp_path):
    qrels = tmp_path / "qrels.txt"
    qrels.write_text("q1 0 d1 1\nq1 0 d5 1\nq2 0 d2 1\n")
    for name, ranking in (("before.run", [1, 2, 3]), ("now.run", [5, 1, 4, 3, 2, 6, 7])):
        lines = [
            f"{query} Q0 d{document} {rank} {-rank} x"
            for query in ("q1", "q2")
            for rank, document in enumerate(ranking, 1)
        ]
        (tmp_path / name).write_text("\n".join(lines))
    change = misslens.evaluate(tmp_path / "now.run", qrels=qrels, top=3, against=tmp_path / "before.run").json["change"]
    assert [change["errors"][part] for part in ("total", "volume", "prevalence", "detector")] == [0, 0, 0, 0]
    assert change["newly_missed_ids"] == ["q2 | d2"] and change["newly_caught_ids"] == ["q1 | d5"]


def test_a_date_that_holds_out_only_todays_rows_is_no_change_in_volume(tmp_path):
    now = month(2)
    change = change_between(tmp_path, month(1), now, **PRICED, time="time", held_out_from=str(now.time[400]))
    assert change["cost"]["volume"] == 0
    assert change["cost"]["held_out"] < 0
    assert change["verdict"].startswith("Allowing for the held-out rows")


def test_the_earlier_labels_can_come_apart(tmp_path):
    before = month(1)
    labels = saved(before[["id", "label"]], tmp_path / "labels.csv")
    change = change_between(tmp_path, before.drop(columns="label"), month(2), **PRICED, id="id", against_labels=labels)
    assert change["before"]["cost"]["total"] == pytest.approx(case_costs(before).sum())


def test_an_earlier_file_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(misslens.Refusal, match=r"In the earlier run, before\.csv: .*amount"):
        change_between(tmp_path, month(1).drop(columns="amount"), month(2), **PRICED)
    renamed = month(1).rename(columns={"amount": "total"})
    with pytest.raises(misslens.Refusal, match="Was it renamed"):
        change_between(tmp_path, renamed, month(2), **PRICED)
    change = change_between(tmp_path, renamed, month(2), **PRICED, renamed="amount=total")
    assert change["before"]["cost"]["total"] == pytest.approx(case_costs(month(1)).sum())


def test_one_list_of_positives_does_not_pass_for_both_runs(tmp_path):
    before, now = (month(seed).drop(columns="label") for seed in (1, 2))
    options = {"score": "score", "id": "id", "time": "time", "against": saved(before, tmp_path / "before.csv")}
    listed = saved(now[["id"]].head(20), tmp_path / "chargebacks.csv")
    with pytest.raises(misslens.Refusal, match="give --against-labels"):
        misslens.evaluate(now, **options, labels=listed, unlisted="negative")
