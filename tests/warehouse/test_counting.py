"""A table that its engine reduces gives the figures of the same rows as a file, under many combinations of settings."""

import random

import numpy as np
import pytest

import misslens
from misslens.reading.engine import limits
from tests.warehouse.tables import differences, in_duckdb, in_file, payments

TIMED = {"time": "time"}
CHOICES = [
    [{"keep_negatives": 0}, {"keep_negatives": 40}, {"keep_negatives": 400}, {"keep_negatives": 1300}],
    [{}, {"strict": True}, {"lower_is_positive": True}, {"lower_is_positive": True, "strict": True}],
    [{}, {"unscored": "unflagged"}],
    [{}, {}, {"weight": "repeats", "weight_kind": "frequency"}],
    [
        {},
        {"cost_fp": 2, "cost_fn": 30, "capacity": 60},
        {"cost_fp": 2, "cost_fn_column": "amount"},
        {"cost_fp_column": "amount", "cost_fp_rate": 0.03, "cost_fp_extra": 2, "cost_fn_column": "amount"},
        {"cost_fp_column": "severity", "cost_fp_level": ["low=1", "high=5"], "cost_fn": 20},
        {"cost_fp_column": "amount", "cost_fn": 200, "capacity": "4/day", **TIMED},
    ],
    [{}, {}, {"where": "country!=DE"}, {"where": "amount>60"}, {"from_": "2025-03-05", **TIMED}],
    [{}, {"slice": "country"}, {"slice": "amount"}, {"period": "week", **TIMED}],
    [{}, {}, {"also_flag": "amount>150"}, {"never_flag": "country=IT and amount<20"}],
    [{}, {}, {"split": "severity", "held_out_value": "high"}, {"held_out_from": "2025-03-15", **TIMED}],
    [{}, {"current": 0.3137}],
]
RULES = [{"choose": "cost"}, {"choose": "f1"}, {"min_recall": 0.8}, {"min_specificity": 0.7}, {"max_alerts": 300}]
OF_ALL_THRESHOLDS = {"roc_auc", "average_precision", "best", "calibration", "warehouse", "warnings", "sql"}
OF_ALL_THRESHOLDS |= {"rule", "threshold_chosen", "recall_promise", "cross_validated", "words"}


def drawn_options(seed):
    draw = random.Random(seed)
    options = {"label": "label", "score": "score"}
    for choices in CHOICES:
        options |= draw.choice(choices)
    return options, draw


def figures(result):
    """Without those of cross-validation, whose folds are drawn from other rows."""
    sections = {name: section for name, section in result.json.items() if name not in ("warehouse", "cross_validated")}
    return sections | {"warnings": [warning.code for warning in result.warnings]}


def at_the_threshold(section):
    if not isinstance(section, dict):
        return section
    return {name: at_the_threshold(part) for name, part in section.items() if name not in OF_ALL_THRESHOLDS}


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(10))
def test_with_few_different_scores_every_figure_is_the_files(seed, tmp_path):
    options, draw = drawn_options(seed)
    options |= draw.choice([*RULES, {"threshold": 0.25}, {}])
    rows = payments(seed, decimals=2)

    counted = misslens.evaluate(in_duckdb(rows), **options)

    assert differences(figures(counted), figures(misslens.evaluate(in_file(rows, tmp_path), **options))) == []


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(100, 110))
def test_on_a_grid_the_counts_and_costs_are_the_files_at_any_threshold(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 10)
    options, draw = drawn_options(seed)
    rows = payments(seed)
    rows["score"] = draw.choice([rows.score, rows.score.astype(np.float32), np.log(rows.score) + 1])
    some_score = float(str(rows.score.dropna().to_numpy()[0]))
    threshold = draw.choice([draw.choice(RULES), {"threshold": some_score}, {"threshold": draw.random() / 2}, {}])

    counted = misslens.evaluate(in_duckdb(rows), **options, **threshold)

    typed = "none" if counted.threshold is None else counted.threshold
    expected = misslens.evaluate(in_file(rows, tmp_path), **options, threshold=typed)
    assert differences(at_the_threshold(counted.json), at_the_threshold(expected.json)) == []
