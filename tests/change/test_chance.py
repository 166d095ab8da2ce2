"""The intervals of a change between runs, and what the verdict leaves to chance."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import misslens
from misslens.analysis.runs.run_history import RunFigures
from misslens.evaluation.change.paired_runs import paired_run_differences
from misslens.evaluation.change.score_shift import measure_shifts
from misslens.evaluation.metrics.totals import Total, net_interval
from misslens.reports.content.change.run_history import run_chart
from misslens.reports.content.change.verdict import change_verdict
from tests.change.scenes import PRICED, ROLES, case_costs, change_between, month, rescored, saved
from tests.evaluation import building
from tests.uncertainty import two_runs
from tests.uncertainty.populations import Rows


def point_of(frame, **options):
    roles = {role: frame.get(role) for role in ("weight", "cluster")}
    data = building.dataset(frame.label, frame.score, cost_fn=frame.amount, **roles)
    return building.evaluate(data, threshold=0.5, cost_fp=4, **options).validation


def width(difference):
    return difference["high"] - difference["low"]


def test_two_draws_of_one_population_get_intervals_and_no_reason(tmp_path):
    runs = month(1), month(2)
    paths = [saved(frame, tmp_path / f"{name}.csv") for name, frame in zip(("before", "now"), runs, strict=True)]
    gates = ["change.metrics.recall.high>=0", "change.cost.low>0"]
    result = misslens.evaluate(paths[1], against=paths[0], **PRICED, require=gates)
    change = result.json["change"]
    assert ", which could be chance. The whole change has a 95% interval of −" in change["verdict"]
    assert [requirement.met for requirement in result.requirements] == [True, False]

    before, now = (frame.score[frame.label == 1] >= 0.5 for frame in runs)
    newcombe = confint_proportions_2indep(now.sum(), len(now), before.sum(), len(before), method="newcomb")
    recall = result.change.metrics.recall
    assert (recall.low, recall.high) == pytest.approx(newcombe, abs=0.01)
    assert change["metrics"]["recall"]["low"] == recall.low < newcombe[0]

    own = change["before"]["cost"], result.json["cost"]
    reach = np.hypot(own[1]["total"] - own[1]["low"], own[0]["high"] - own[0]["total"])
    assert result.change.cost.low == pytest.approx(change["cost"]["total"] - reach)
    assert change["cost"]["per_thousand_low"] == pytest.approx(change["cost"]["low"] / 0.6)
    row = result.tables["summary"].set_index("figure").loc["change.cost.total"]
    assert float(row.low) == pytest.approx(result.change.cost.low)


def test_the_more_cases_the_runs_share_the_narrower_the_intervals(tmp_path):
    before = month(1, 1000)
    now = before.assign(score=before.score + np.random.default_rng(0).normal(0, 0.02, 1000))
    same, most, none = (
        change_between(tmp_path, before, pd.concat([now[:shared], month(2, 1000)[shared:]]), **PRICED, id="id")
        for shared in (1000, 800, 0)
    )
    assert width(same["metrics"]["recall"]) < width(most["metrics"]["recall"]) < width(none["metrics"]["recall"])
    assert width(same["metrics"]["roc_auc"]) < 0.75 * width(most["metrics"]["roc_auc"])
    assert same["metrics"]["prevalence"] == {"value": 0, "low": None, "high": None, "reason": None}
    assert "which could be chance" in same["verdict"]


@pytest.mark.parametrize("design", ["plain", "frequency", "sampling", "clusters"])
def test_the_paired_cost_is_that_of_gains_and_losses_summed_by_hand(design):
    whole = month(3, 300).assign(cluster=np.arange(300) // 3)
    whole = whole.drop(columns={"plain": ["weight", "cluster"], "clusters": ["weight"]}.get(design, ["cluster"]))
    in_before = whole.index < 240
    in_now = whole.index >= 45
    before = whole[in_before]
    now = rescored(whole).sort_index()[in_now]
    options = {"weight_kind": "sampling"} if design == "sampling" else {}
    points = [point_of(frame, **options) for frame in (before, now)]
    cost = paired_run_differences(*points, two_runs.partners_of(in_before, in_now))["cost"]

    def by_draw(frame, amounts):
        weighted = pd.Series(amounts, frame.index) * (frame.weight if design == "sampling" else 1)
        return weighted.groupby(frame.get("cluster", frame.index)).sum()

    rise = by_draw(now, case_costs(now)).sub(by_draw(before, case_costs(before)), fill_value=0).to_numpy()
    repeats = whole.weight.to_numpy() if design == "frequency" else np.ones(len(rise))
    at_stake = [by_draw(whole, whole.amount * whole.label * in_run) for in_run in (in_before, in_now)]
    typical = max(amounts**2 @ repeats / (amounts @ repeats) for amounts in at_stake)
    parts = (rise.clip(0), (-rise).clip(0))
    sides = [Total(part @ repeats, part**2 @ repeats, max(typical, part.max())) for part in parts]
    assert cost.value == pytest.approx(rise @ repeats)
    # Student's t on 84 degrees of freedom widens it a little.
    assert (cost.low, cost.high) == pytest.approx(
        tuple(net_interval(*sides)), rel=0.05 if design == "clusters" else 1e-6
    )


def test_repeated_rows_are_no_further_evidence_once_their_cluster_is_named():
    def run(strength, seed, *, is_named):
        generator = np.random.default_rng(seed)
        label, score = building.binormal(generator, 60, distance=strength)
        cluster = np.arange(60).repeat(30)
        rows = Rows(label[cluster], score[cluster], score[cluster], None, cluster if is_named else None)
        return two_runs.Run(rows, generator, threshold=1.0)

    for is_named in (False, True):
        before, now = run(1.5, 0, is_named=is_named), run(1.2, 1, is_named=is_named)
        change = two_runs.change_between(before, now)
        assert ("could be chance" in change_verdict(change).sentence) == is_named
        assert measure_shifts(before.split, now.split)["negatives"].is_notable != is_named
        assert any(change.is_beyond_chance(cause) for cause in change.causes if cause.has_condition) != is_named


def test_more_cases_are_the_reason_and_the_interval_is_then_per_case(tmp_path):
    verdict = change_between(tmp_path, month(1, 400), month(2, 1200), **ROLES, threshold=0.5)["verdict"]
    assert "because there were more cases. Per 1,000 cases the change is " in verdict


def test_a_fall_in_recall_is_told_although_the_false_alarms_drown_it(tmp_path):
    def run(caught, false_alarms):
        score = np.append(np.arange(30) < caught, np.arange(4000) < false_alarms)
        return pd.DataFrame({"label": np.repeat([1, 0], [30, 4000]), "score": 0.9 * score})

    verdict = change_between(tmp_path, run(28, 2000), run(12, 2060), **ROLES, threshold=0.5)["verdict"]
    assert "which could be chance. Recall fell beyond chance, from 93.3% to 40.0%." in verdict


def test_a_rule_with_little_to_show_is_not_said_to_have_lapsed(tmp_path):
    runs = month(1, 200, takeovers=0.02), month(4, 200, prevalence=0.02)
    change = change_between(tmp_path, *runs, **PRICED, also_flag="device=tablet and country=DE")
    (rule,) = change["parts"]
    assert rule["before"]["cost"] < 0 < rule["now"]["cost"] < rule["now"]["cost_high"]
    assert rule["now"]["cost_low"] < 0
    assert "no longer pays" not in change["verdict"]


def test_the_held_out_prevalence_is_judged_by_cluster():
    cluster = np.arange(80).repeat(20)
    label = np.isin(cluster, [*range(6), *range(40, 52)])
    roles = {"held_out": cluster >= 40}
    for named_cluster in (None, cluster):
        evaluation = building.evaluate(building.dataset(label, label, cluster=named_cluster, **roles), threshold=0.5)
        assert ("held-out-prevalence" in building.warnings_of(evaluation)) == (named_cluster is None)


def test_a_run_keeps_its_intervals_for_the_bars_and_lets_go_of_its_rows():
    point = point_of(month(1).assign(cluster=np.arange(600) // 4))
    settings = point.settings
    results = [RunFigures("May", point.outcome), RunFigures("June", fault="It is gone.")]
    rows = weakref.ref(point.split.row_sweep.cases)
    del point
    gc.collect()
    assert rows() is None
    cost = results[0].outcome.cost.expected
    assert run_chart(results, "cost", settings).series[0].y[:2].tolist() == [cost.low, cost.high]
    for measure in ("recall", "misses", "false_alarms", "cost_per_thousand"):
        bars, _, dots = run_chart(results, measure, settings).series
        assert bars.y[0] < dots.y[0] < bars.y[1]
