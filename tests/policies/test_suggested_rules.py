"""Suggested rules: what is found, what is not, and whether the figures are right."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.suggesting.rules import halves_of, suggest_rules
from misslens.cli.main import main
from misslens.evaluation.backtest.suggesting import search
from misslens.evaluation.backtest.suggesting.effect import changes_from
from misslens.settings.policy_parts import FlagRule, RuleKind
from tests.policies import rule_scenes
from tests.policies.rule_scenes import AMOUNTS, FLAT_COSTS, NOISE, ROLES, SERIES, blind_spot, noise

SPOT = 'channel=phone and category="gift card"'
BASIC = ROLES | {"threshold": 0.5}


def suggest(table, **options):
    with open_analysis(table, BASIC | options) as analysis:
        return suggest_rules(analysis.loaded, analysis.evaluation())


def conditions(table, **options):
    return [suggestion.rule.condition for suggestion in suggest(table, **options).rules]


def judging_rows(table, **options):
    with open_analysis(table, BASIC | options) as analysis:
        return halves_of(analysis.loaded, analysis.evaluation())


def in_spot(table):
    return (table.category == "gift card") & (table.channel == "phone")


def change_from_flagging(rows):
    positives = rows[rows.label == 1]
    false_alarms = len(rows) - len(positives)
    return {"tp": len(positives), "fp": false_alarms, "cost": pytest.approx(12 * false_alarms - positives.amount.sum())}


def test_a_blind_spot_is_found_with_its_figures_in_the_judging_half_and_in_all():
    table = blind_spot(0)
    result = misslens.evaluate(table, **BASIC, **AMOUNTS, suggest_rules=True)
    (found,) = result.json["suggested_rules"]
    is_changed = in_spot(table) & (table.score < 0.5)
    is_judging = judging_rows(table).is_judging
    assert (found["kind"], found["condition"]) == ("also-flag", SPOT)
    assert result.json["rule_search"]["judged_share"] == is_judging.mean()
    assert found["change"] == change_from_flagging(table[is_changed & is_judging])
    assert found["change_on_all"] == change_from_flagging(table[is_changed])
    assert 0 < found["saving"]["low"] < found["saving"]["value"] == -found["change"]["cost"] < found["saving"]["high"]
    (line,) = result.tables["suggested_rules"].itertuples()
    assert (line.judged_tp_change, line.all_tp_change) == (found["change"]["tp"], found["change_on_all"]["tp"])


def test_a_rule_is_not_lost_to_a_threshold_that_happens_on_costly_misses_in_a_flood_of_false_alarms():
    table = blind_spot(0)
    just_missed = table[(table.label == 1) & (table.score < 0.5) & ~in_spot(table)].nlargest(3, "score").index
    table.loc[just_missed, "amount"] = 3000
    (found,) = suggest(table, **AMOUNTS, auto_threshold=0.9, cost_review=3).rules
    assert "channel=phone" in found.rule.condition
    assert found.by_threshold.change.cost < found.overall.cost


def test_the_text_says_which_rows_each_figure_counts_and_no_cost_until_one_is_stated(tmp_path, capsys):
    blind_spot(0).to_csv(tmp_path / "cases.csv", index=False)
    main(["evaluate", str(tmp_path / "cases.csv"), "--threshold", "0.5", "--suggest-rules"])
    section = capsys.readouterr().out.split("SUGGESTED RULES")[1].split("FURTHER")[0]
    assert f"Also flag {SPOT}" in section
    assert "judging 50%" in section
    assert "cost" not in section.lower()


def test_the_judging_labels_have_no_say_in_what_is_suggested():
    table = blind_spot(0)
    is_judging = judging_rows(table).is_judging
    only_where_it_is_sought = table.assign(channel=table.channel.where(~is_judging, "web"))
    only_where_it_is_judged = table.assign(channel=table.channel.where(is_judging, "web"))
    assert conditions(only_where_it_is_sought, **FLAT_COSTS) == []
    assert not any("phone" in found for found in conditions(only_where_it_is_judged, **FLAT_COSTS))


def test_held_out_labels_change_nothing():
    table = blind_spot(1, rows=4000).assign(part=np.tile(["train", "train", "train", "test"], 1000))
    flipped = table.assign(label=table.label.where(table.part == "train", 1 - table.label))
    options = FLAT_COSTS | {"split": "part", "held_out_value": "test"}
    suggestions = suggest(table, **options)
    assert suggestions.rules[0].rule.condition == SPOT
    assert suggest(flipped, **options) == suggestions


@pytest.mark.parametrize("is_lower", [False, True])
def test_a_segment_gets_its_own_threshold(is_lower):
    generator = np.random.default_rng(0)
    table = noise(0, rows=6000)
    signal = 3 * table.label + generator.normal(size=len(table)) - 3 * (table.channel == "ios")
    table["score"] = (-signal if is_lower else signal).round(3)
    best = suggest(table, cost_fn=3, threshold=-2 if is_lower else 2, lower_is_positive=is_lower).rules[0]
    segment, bound = best.rule.condition.split("<=" if is_lower else ">=")
    assert segment == "channel=ios and score"
    assert 0.5 <= float(bound) * (1 if is_lower else -1) <= 2


def test_a_word_that_only_sets_off_false_alarms_is_never_flagged():
    table = rule_scenes.with_words(0)
    is_drill = (table.label == 0) & (table.index % 25 == 0)
    table.loc[is_drill, "text"] += " drill"
    table.loc[is_drill, "score"] = 0.9
    (found,) = suggest(table, cost_fp=1, cost_fn=3).rules
    assert found.rule == FlagRule(RuleKind.NEVER_FLAG, "text has drill")
    assert found.overall == (0, -is_drill.sum(), -is_drill.sum())


def test_a_sample_of_the_plentiful_class_finds_the_same_rule_and_counts_it_in_full(monkeypatch):
    table = blind_spot(2, rows=6000)
    whole = suggest(table, **FLAT_COSTS).rules
    monkeypatch.setattr(search, "_MOST_CORRECT", 800)
    monkeypatch.setattr(search, "_MOST_ERRORS", 80)
    assert whole[0].rule.condition == SPOT
    assert suggest(table, **FLAT_COSTS).rules == whole


def test_a_signal_that_marks_missed_incidents_is_found_by_incident():
    table = rule_scenes.degraded_series()
    options = SERIES | {"unit": "incidents", "cost_fn": 50, "threshold": 0.6}
    result = misslens.evaluate(table, **options, suggest_rules=True)
    (found,) = result.json["suggested_rules"]
    assert found["condition"] == "state=degraded"
    assert "change" not in found
    change = found["change_on_all_by_incident"]
    assert change["tp"] == table.incident[rule_scenes.is_degraded(table)].nunique()
    assert result.tables["suggested_rules"][["unit", "all_tp_change"]].values.tolist() == [["incidents", change["tp"]]]
    (added,) = misslens.evaluate(table, **options, also_flag=found["condition"]).json["rules"]
    assert added["change_by_incident"] == change


@pytest.mark.parametrize("options", [{"also_flag": f"{SPOT} and age<60"}, {"also_flag": SPOT, "rule_off": SPOT}])
def test_a_rule_much_like_a_stated_one_is_not_suggested(options):
    assert conditions(blind_spot(0), **FLAT_COSTS, **options) == []


def test_columns_that_would_not_serve_on_the_next_data_are_left_out_with_the_reason():
    table = blind_spot(0).drop(columns=["channel", "category"])
    table["refund"] = np.where(table.label, "yes", "")
    table["sex"] = np.where(in_spot(blind_spot(0)), "f", "m")
    table["release"] = np.where(table.index < 1500, "alpha", "beta")
    table["shop"] = "shop " + (table.index % 700).astype(str)
    suggestions = suggest(table, **FLAT_COSTS)
    assert suggestions.rules == ()
    assert suggestions.left_out == {
        "refund": "it is filled only for positives",
        "sex": "it is a protected trait",
        "release": "its values pass with time",
        "shop": "it is an id",
    }
    assert conditions(table, **FLAT_COSTS, suggest_rules=True, search_also=["sex", "refund"]) == ["sex=f"]


def test_a_column_that_comes_with_the_labels_is_not_read(tmp_path):
    table = blind_spot(0).rename_axis("id").reset_index()
    table[["id", "label", "channel", "category"]].to_csv(tmp_path / "labels.csv", index=False)
    scores = table.drop(columns=["label", "channel", "category"])
    suggestions = suggest(scores, id="id", labels=str(tmp_path / "labels.csv"), **FLAT_COSTS)
    assert suggestions.rules == ()
    assert suggestions.left_out["channel"] == "it comes with the labels"


@pytest.mark.parametrize("options", [{"entity": "customer", "time": "time"}, {}])
def test_the_rows_of_one_customer_stay_in_one_half_whether_or_not_the_column_is_named(options):
    table = rule_scenes.clustered(0)
    halves = judging_rows(table, **options)
    assert pd.Series(halves.is_judging).groupby(table.customer).nunique().max() == 1
    assert halves.is_judging.mean() == pytest.approx(0.5, abs=0.01)


def test_with_a_bad_threshold_any_rule_would_pay_and_the_advice_is_to_move_it():
    table = noise(0)
    options = BASIC | {"cost_fn": 50, "threshold": 0.9}
    suggestions = suggest(table, **options)
    move = suggestions.threshold_move

    def cost_at(threshold):
        flagged = table.score >= threshold
        return (flagged & (table.label == 0)).sum() + 50 * (~flagged & (table.label == 1)).sum()

    assert suggestions.rules == ()
    assert move.change.cost == cost_at(move.threshold) - cost_at(0.9) < 0


POLICIES = {
    "hold": {"hold": "30m", "never_flag": "load<-6"},
    "bands": {"auto_threshold": 0.5, "cost_review": 2, "review_capacity": "9/day", "also_flag": "load>9"},
    "overload": {"capacity": "3/day", "overload_factor": 4, "threshold": "none"},
    "whole overload": {"capacity": "40", "overload_factor": 4, "lower_is_positive": True, "threshold": 0.1},
    "windows": {"quiet_window": "6h", "cost_fp_column": "size", "weight": "size", "deadline": "2h"},
}


@pytest.mark.grid
@pytest.mark.parametrize("kind", RuleKind)
@pytest.mark.parametrize("unit", ["rows", "incidents"])
@pytest.mark.parametrize("policy", POLICIES)
def test_the_changes_of_the_cases_add_up_to_what_adding_the_rule_does(policy, unit, kind):
    table = rule_scenes.series(1, hosts=2, rows_each=500).assign(size=lambda rows: 1 + rows.index % 7)
    options = BASIC | SERIES | {"threshold": 0.3, "cost_fn": 30, "unit": unit} | POLICIES[policy]
    rule = FlagRule(kind, "load>2")
    with open_analysis(table, options) as analysis:
        before = analysis.evaluation().outcome
        change = changes_from(rule, (table.load > 2).to_numpy(), analysis.evaluation().validation).total
    with_rule = options | {kind.value: [*filter(None, [options.get(kind.value)]), rule.condition]}
    with open_analysis(table, with_rule) as analysis:
        after = analysis.evaluation().outcome
    assert change.tp == after.counts.tp - before.counts.tp
    assert change.fp == after.counts.fp - before.counts.fp
    assert change.cost == pytest.approx(after.cost.total - before.cost.total)


def suggests_on_noise(name, seed):
    build, options = NOISE[name]
    return bool(suggest(build(seed), **options).rules)


@pytest.mark.parametrize("name", ["no costs", "heavy-tailed amounts", "clustered rows", "one bad day"])
def test_noise_gives_no_rule(name):
    assert not suggests_on_noise(name, seed=0)


@pytest.mark.grid
@pytest.mark.parametrize("name", NOISE)
def test_noise_seldom_gives_a_rule(name, request):
    runs = 100 if request.config.getoption("--thorough") else 2
    assert sum(suggests_on_noise(name, seed) for seed in range(1, runs + 1)) <= 0.06 * runs


def test_data_without_scores_is_refused_with_the_remedy():
    with pytest.raises(misslens.Refusal, match="need a score column"):
        misslens.evaluate(noise(0)[["label"]].assign(again=0), rater=["label", "again"], suggest_rules=True)
