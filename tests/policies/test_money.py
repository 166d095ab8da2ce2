"""Costs as rate × column + extra, the money caught and the good money blocked, against plain pandas sums."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.evaluation.backtest import blocked_money
from misslens.reading import loading
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.text_report import render_text
from misslens.settings.own_cost import options_for_price

ROLES = {"label": "label", "score": "score", "threshold": 0.5}
MISS = {"cost_fn_column": "amount", "cost_fn_rate": 0.9, "cost_fn_extra": 15}
COSTS = MISS | {"cost_fp_column": "amount", "cost_fp_rate": "3%", "cost_fp_extra": 2}


def make_payments(seed=0, rows=300):
    generator = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "label": (generator.random(rows) < 0.3).astype(int),
            "score": generator.integers(0, 21, rows) / 20,
            "amount": generator.lognormal(3, 1, rows).round(2),
            "n": generator.integers(0, 4, rows),
            "channel": generator.choice(["web", "shop"], rows),
        }
    )


def total(rows, values):
    return pytest.approx((values * rows.n).sum())


def check_money(outcome, rows, threshold=0.5):
    flagged = rows.score >= threshold
    positive = rows.label == 1
    loss = (0.9 * rows.amount + 15) * rows.n
    assert outcome["cost"]["misses"] == pytest.approx(loss[positive & ~flagged].sum())
    assert outcome["cost"]["false_alarms"] == total(rows, (0.03 * rows.amount + 2) * (flagged & ~positive))
    caught = outcome["metrics"]["value_recall"]
    assert caught["value"] == pytest.approx(loss[positive & flagged].sum() / loss[positive].sum())
    assert 0 <= caught["low"] <= caught["value"] <= caught["high"] <= 1


def test_the_formula_reaches_slices_thresholds_the_current_policy_and_a_held_out_file(tmp_path):
    rows = make_payments()
    later = make_payments(seed=1)
    later.to_csv(tmp_path / "later.csv", index=False)
    options = {"weight": "n", "slice": "channel", "current": 0.8, "held_out": tmp_path / "later.csv"}
    result = misslens.evaluate(rows, **ROLES, **COSTS, **options)
    for outcome, part, threshold in [
        (result.json, rows, 0.5),
        (result.json["current"], rows, 0.8),
        (result.json["held_out"], later, 0.5),
        (result.json["held_out"]["current"], later, 0.8),
    ]:
        check_money(outcome, part, threshold)
        assert outcome["blocked"]["amount"] == total(part, part.amount * (part.score >= threshold) * (1 - part.label))
    for channel, part in rows.groupby("channel"):
        check_money(result.json["slices"]["channel"][channel], part)
    loss = (0.9 * rows.amount + 15) * rows.n * rows.label
    for line in result.tables["thresholds"][1:].itertuples():
        assert line.value_recall == pytest.approx(loss[rows.score >= float(line.threshold)].sum() / loss.sum())


def test_another_rate_reads_nothing_again_and_gives_what_a_fresh_reading_does(tmp_path, monkeypatch):
    make_payments(seed=1).to_csv(tmp_path / "later.csv", index=False)
    options = ROLES | {"held_out": str(tmp_path / "later.csv"), "also_flag": "amount>60", "current": 0.8}
    fresh = misslens.evaluate(make_payments(), **options, **COSTS).json
    with open_analysis(make_payments(), options | {"cost_fn_column": "amount", "cost_fp_column": "amount"}) as analysis:
        monkeypatch.delattr(loading, "read_cases")
        settings = analysis.settings.changed(**COSTS)
        loaded = loading.load_data(analysis.loaded.inputs, settings, analysis.loaded)
        evaluation = type(analysis)(settings, loaded).evaluation()
    assert evaluation.outcome.cost.total == pytest.approx(fresh["cost"]["total"])
    assert evaluation.current.outcome.cost.total == pytest.approx(fresh["current"]["cost"]["total"])
    assert evaluation.held_out.outcome.cost.total == pytest.approx(fresh["held_out"]["cost"]["total"])


def test_levels_take_the_rate_and_are_no_amounts():
    rows = make_payments()
    levels = {"cost_fn_column": "channel", "cost_fn_level": ["web=100", "shop=10"]}
    result = misslens.evaluate(rows, **ROLES, **MISS | levels).json
    missed = rows[(rows.label == 1) & (rows.score < 0.5)]
    assert result["cost"]["misses"] == pytest.approx((0.9 * missed.channel.map({"web": 100, "shop": 10}) + 15).sum())
    assert "blocked" not in result


def test_the_costs_in_an_incident_log(tmp_path):
    rows = pd.DataFrame({"time": pd.date_range("2025-01-01", periods=6), "score": [0, 0.9, 0, 0, 0.1, 0]})
    (tmp_path / "log.csv").write_text("start,end,amount\n2025-01-02,2025-01-02,300\n2025-01-05,2025-01-05,100\n")
    options = {"score": "score", "time": "time", "threshold": 0.5, "incidents": tmp_path / "log.csv"}
    incidents = misslens.evaluate(rows, **options, **MISS).json["incidents"]
    assert incidents["cost"]["misses"] == 105
    assert incidents["metrics"]["value_recall"]["value"] == pytest.approx(285 / 390)


def test_a_rate_is_refused_without_its_column():
    with pytest.raises(misslens.Refusal, match="--cost-fp-rate needs --cost-fp-column"):
        misslens.evaluate(make_payments(), **ROLES, cost_fp=3, cost_fp_rate=0.5)


def test_the_money_caught_is_recall_at_flat_costs_and_says_why_it_is_undefined():
    rows = make_payments()
    flat = misslens.evaluate(rows, **ROLES, cost_fn=40).json
    assert flat["metrics"]["value_recall"] == flat["metrics"]["recall"]
    free = misslens.evaluate(rows.assign(amount=0), **ROLES, cost_fn_column="amount", counts=(1, 2, 3, 4)).json
    assert free["metrics"]["value_recall"]["reason"] == "the positives cost nothing"
    assert free["what_if"]["metrics"]["value_recall"]["reason"] == "needs cases"


def text_report(rows, **options):
    with open_analysis(rows, ROLES | options) as analysis:
        report = ReportData.of(analysis, analysis.completed(analysis.evaluation()), with_cases=False)
        return " ".join(render_text(report).split())


def test_the_report_gives_the_formula_and_speaks_of_money_only_where_there_is_any():
    rows = make_payments()
    false_alarms = rows.index[(rows.label == 0) & (rows.score >= 0.5)]
    rows.loc[false_alarms[:2], "amount"] = [np.nan, -5]
    text = text_report(rows, **MISS, cost_fp=12, cost_unit="USD")
    assert "a miss costs 90% × its “amount” + 15 USD." in text
    assert "Money caught" in text
    blocked = rows.amount[false_alarms[2:]].sum()
    assert f"At least {blocked:,.2f} USD: the “amount” of the false alarms, of which 2 have none." in text
    assert "money" not in text_report(rows, cost_fn=40).lower()


@pytest.mark.parametrize("most_ranked", [0, 30, 1000])
def test_with_bands_only_automatic_false_alarms_block_money(most_ranked, monkeypatch):
    monkeypatch.setattr(blocked_money, "MOST_RANKED", most_ranked)
    rows = make_payments()
    options = {"weight": "n", "auto_threshold": 0.3, "also_flag": "amount>40", "never_flag": "channel=shop"}
    with open_analysis(rows, ROLES | MISS | options) as analysis:
        money = analysis.loaded.threshold_analysis.blocked_money[analysis.loaded.validation]
    for cutoff in (0.1, 0.5, 0.85, 0.9, 1, np.inf):
        flagged = ((rows.score >= cutoff) | (rows.amount > 40)) & (rows.channel != "shop")
        money.add_up(cutoff)
        assert money.at(cutoff).amount == total(rows, rows.amount * (flagged & (rows.score >= 0.3) & (rows.label == 0)))


@pytest.mark.parametrize(("weight", "is_warned_of"), [("Amount", True), ("n", False)])
def test_a_column_that_is_both_weight_and_cost(weight, is_warned_of):
    result = misslens.evaluate(make_payments(), **ROLES, **MISS, weight=weight)
    assert ("weight-is-cost" in [warning.code for warning in result.warnings]) == is_warned_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1e+3", ["1e+3", None, None, None]),
        ("a + 1", [None, "a + 1", None, None]),
        ("3% × amount + 2", [None, "amount", "3%", "2"]),
        ("amount*0.9", [None, "amount", "0.9", None]),
        ("3% of amount", [None, "amount", "3%", None]),
        ("2 x amont", ["2 x amont", None, None, None]),
    ],
)
def test_a_typed_price(text, expected):
    assert list(options_for_price("fn", text, ["amount", "a + 1"]).values()) == expected
