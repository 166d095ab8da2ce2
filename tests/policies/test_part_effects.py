"""Each part's effect, against plain arithmetic and against evaluating the policy afresh with and without the part."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.backtest.policy_effects import measure_listed_parts, unread_rows
from misslens.evaluation.backtest.changed_cases import CHANGED_CODE, changed_cases
from misslens.evaluation.backtest.part_effects import switch_part
from misslens.evaluation.backtest.parts import PartName
from misslens.evaluation.scored_evaluation import evaluate_data
from misslens.reading.loading import load_data
from misslens.reports.content.policy.parts_table import policy_table
from misslens.review.queues import list_cases
from misslens.review.selection import Selection
from misslens.settings.policy_parts import all_rules

ROLES = {"score": "score", "label": "label", "time": "time", "entity": "host"}
RULES = {"also_flag": ["amount>80", "kind=a and score>=0.3"], "never_flag": ["kind=c", "amount<15"]}
INCIDENTS = {"incident": "incident", "unit": "incidents"}
SCENES = {
    "plain": {},
    "only rule": {"also_flag": ["amount>80"], "never_flag": None, "rule_off": None, "strict": True},
    "only rule, off": {"also_flag": ["amount>80"], "never_flag": None, "rule_off": "amount>80"},
    "weights": {"weight": "weight", "cost_fp_column": "amount", "lower_is_positive": True, "unscored": "unflagged"},
    "overload": {"capacity": "10", "overload_factor": 3, "cost_fp_column": "amount"},
    "daily overload": {"capacity": "3/day", "overload_factor": 3, "cost_fp_column": "amount"},
    "free reviews": {"auto_threshold": 0.7, "cost_fp": 4},
    "review": {"auto_threshold": 0.8, "cost_review": 2, "review_capacity": "9/day", "hold": "1h", "weight": "weight"},
    "held out": {"held_out_share": 0.3, "review_capacity": "12/day"},
    "incidents": INCIDENTS | {"hold": "1h", "deadline": "4h", "auto_threshold": 0.6, "cost_review": 1},
    "windows": INCIDENTS | {"quiet_window": "6h", "cost_fp_column": "amount", "review_capacity": "10/day"},
}
THRESHOLDS = ("none", "-inf", 0.2, 0.5, 0.9, "inf")


def draw_rows(size=360):
    generator = np.random.default_rng(5)
    label = np.arange(size) % 30 < 8
    score = (generator.random(size) * 0.7 + 0.3 * label).round(1)
    score[generator.choice(size, 9, replace=False)] = [np.nan, np.inf, -np.inf] * 3
    return pd.DataFrame(
        {
            "time": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(size) * 30, unit="min"),
            "host": np.tile(["x", "y"], size // 2),
            "incident": np.where(label, [f"i{row // 30}{row % 2}" for row in range(size)], ""),
            "label": label.astype(int),
            "score": score,
            "kind": generator.choice(["a", "b", "c"], size),
            "amount": generator.integers(1, 100, size),
            "weight": generator.integers(1, 30, size) / 10,
        }
    )


def switched(settings, part):
    """The settings as the analyst would change them to try the policy the other way."""
    if isinstance(part, PartName):
        return settings.changed(**{part.value: None})
    return settings.changed(rule_off=sorted(set(settings.rule_off) ^ {part.condition}))


def evaluation_at(loaded, threshold):
    return evaluate_data(loaded.settings.changed(threshold=threshold), loaded.threshold_analysis)


def figures_of(outcome):
    return np.array([outcome.counts.tp, outcome.counts.fp, outcome.cost.total])


@pytest.mark.parametrize("scene", SCENES)
def test_an_effect_is_the_policy_with_the_part_less_the_policy_without(scene):
    options = ROLES | RULES | {"rule_off": "amount<15", "cost_fn_column": "amount"} | SCENES[scene]
    with open_analysis(draw_rows(), options) as analysis:
        loaded = analysis.loaded
        effects = measure_listed_parts(loaded)
        assert set(effects) == {*all_rules(loaded.settings), *(name for name in PartName if name in options)}
        for part, effect in effects.items():
            other = load_data(loaded.inputs, switched(loaded.settings, part), loaded)
            for threshold in THRESHOLDS:
                point = evaluation_at(loaded, threshold).validation
                other_point = evaluation_at(other, threshold).validation
                sign = 1 if effect.is_in_force else -1
                by_row = sign * (figures_of(point.by_row) - figures_of(other_point.by_row))
                assert effect.change(point, "rows") == pytest.approx(by_row, abs=1e-8), (part, threshold)
                in_unit = sign * (figures_of(point.outcome) - figures_of(other_point.outcome))
                assert effect.change(point, loaded.settings.unit) == pytest.approx(in_unit, abs=1e-8), (part, threshold)


@pytest.mark.parametrize("scene", ["plain", "held out", "incidents"])
def test_a_figure_opens_the_cases_that_move_between_cells(scene):
    with open_analysis(draw_rows(), ROLES | RULES | {"rule_off": "amount<15"} | SCENES[scene]) as analysis:
        loaded = analysis.loaded
        evaluation = evaluation_at(loaded, 0.5)
        for part in measure_listed_parts(loaded):
            other = load_data(loaded.inputs, switched(loaded.settings, part), loaded)
            switched_cases = switch_part(loaded.validation, part, loaded.settings, unread_rows(loaded, part))
            for figure, cells in {"tp": ("tp", "fn"), "fp": ("fp", "tn")}.items():
                changed = changed_cases(evaluation.validation, switched_cases, figure, name="by", value="part")
                for cell in cells:
                    here = set(list_cases(loaded, evaluation, Selection(cell)))
                    there = set(list_cases(other, evaluation_at(other, 0.5), Selection(cell)))
                    listed = list_cases(loaded, evaluation, Selection(cell, (changed.grouping, CHANGED_CODE)))
                    assert set(listed) == here - there
                    assert changed.counts.get(cell, 0) == len(listed)


def test_the_json_the_csv_and_the_table_agree_with_plain_arithmetic():
    rows = draw_rows().dropna()
    options = {"also_flag": "amount>80", "never_flag": ["kind=c", "kind=b"], "rule_off": "kind=b", "threshold": 0.7}
    options |= {"score": "score", "label": "label", "cost_fp": 2, "cost_fn_column": "amount"}
    result = misslens.evaluate(rows, **options)

    added = rows[(rows.amount > 80) & (rows.score < 0.7) & (rows.kind != "c")]
    removed = rows[(rows.kind == "c") & ((rows.amount > 80) | (rows.score >= 0.7))]
    expected = []
    for cases, sign in ((added, 1), (removed, -1)):
        false_alarms = int((cases.label == 0).sum())
        cost = 2 * false_alarms - int(cases.amount[cases.label == 1].sum())
        expected.append({"tp": sign * int(cases.label.sum()), "fp": sign * false_alarms, "cost": sign * cost})
    assert result.json["rules"] == [
        {"condition": "amount>80", "kind": "also-flag", "change": expected[0]},
        {"condition": "kind=c", "kind": "never-flag", "change": expected[1]},
    ]
    assert list(result.tables["policy_parts"].cost_change) == [change["cost"] for change in expected]
    with open_analysis(rows, options) as analysis:
        table = policy_table(analysis.completed(analysis.evaluation()))
    texts = [[f"{figure:+,}".replace("-", "−") for figure in change.values()] for change in expected]
    assert table.shown(9) == [
        ["Flag when", "score ≥ 0.7", "", "", ""],
        ["Also flag", "amount>80", *texts[0]],
        ["Never flag", "kind=c", *texts[1]],
    ]


def test_a_bare_threshold_has_no_parts_to_report():
    result = misslens.evaluate(draw_rows(), score="score", label="label")
    assert not {"rules", "parts"} & set(result.json)
    assert "policy_parts" not in result.tables
