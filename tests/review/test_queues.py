import numpy as np
import pandas as pd
import pytest

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.review import column_order
from misslens.review.queues import list_cases
from misslens.review.selection import ORDER_TITLES, QUEUE_TITLES, QueueKind, QueueOrder, Selection

ROLES = {"label": "label", "score": "score", "id": "id", "threshold": 0.5}


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    row_count = 400
    return pd.DataFrame(
        {
            "id": [f"c{number}" for number in range(row_count)],
            "score": random.random(row_count).round(2),
            "label": random.integers(0, 2, row_count),
            "amount": random.integers(1, 30, row_count) * 10,
            "name": ["".join(random.choice(list("aBcÉ'"), 4)) for _ in range(row_count)],
        }
    )


def list_rows(frame, selection, **options):
    with open_analysis(frame, ROLES | options) as analysis:
        cases = list_cases(analysis.loaded, analysis.evaluation(), selection)
    return [case.row for case in cases]


@pytest.mark.parametrize(
    ("cell", "label", "flagged"), [("tp", 1, True), ("fp", 0, True), ("fn", 1, False), ("tn", 0, False)]
)
def test_a_cell_lists_exactly_its_cases(frame, cell, label, flagged):
    wanted = frame.index[(frame.label == label) & ((frame.score >= 0.5) == flagged)]
    assert list_rows(frame, Selection(cell, order="file")) == list(wanted)


def test_the_costliest_come_first_and_then_the_nearest(frame):
    misses = frame.query("label == 1 and score < 0.5").sort_values(["amount", "score"], ascending=False, kind="stable")
    assert list_rows(frame, Selection(), cost_fn_column="amount") == list(misses.index)


@pytest.mark.parametrize(
    "limits",
    [{}, {"MOST_GROUPS": 5}, {"MOST_GROUPS": 5, "MAX_LISTED_ROWS": 5, "ROWS_PER_SORT": 70}],
    ids=["few values", "few rows", "range by range"],
)
def test_text_is_ordered_alike_however_it_is_sorted(frame, monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(column_order, name, value)
    misses = frame.query("label == 1 and score < 0.5")
    rows = list_rows(frame, Selection(column="name"))
    assert sorted(rows) == list(misses.index)
    assert list(frame.name[rows].str.lower()) == sorted(misses.name.str.lower())


def test_every_kind_and_order_has_a_title():
    assert list(QUEUE_TITLES) == list(QueueKind)
    assert list(ORDER_TITLES) == list(QueueOrder)


def test_a_search_is_text_and_not_a_pattern(frame):
    misses = frame.query("label == 1 and score < 0.5")
    assert list_rows(frame, Selection(search="é'", order="file")) == list(misses.index[misses.name.str.contains("É'")])
    assert list_rows(frame, Selection(search="%")) == []


def test_corrections_move_each_cases_own_cost(frame, tmp_path):
    frame.to_csv(tmp_path / "d.csv", index=False)
    options = ROLES | {"cost_fn_column": "amount", "cost_fp": 7, "capacity": "20"}
    with open_analysis(tmp_path / "d.csv", options) as unsaved:
        analysis = unsaved.saved_as(tmp_path / "d.misslens")
        analysis.review_index.review(CaseRefs.of_rows(np.arange(30)), "reader", verdict="label-wrong")
        analysis.review_index.review(CaseRefs.of_rows(np.arange(30, 40)), "reader", verdict="out-of-scope")
        after = analysis.evaluation().after_review
    frame.loc[:29, "label"] = 1 - frame.label[:30]
    kept = frame.drop(range(30, 40))
    alarms = len(kept.query("label == 0 and score >= 0.5"))
    miss_cost = kept.query("label == 1 and score < 0.5").amount.sum()
    # Each false alarm beyond the capacity of 20 costs double.
    assert after.cost.total == miss_cost + 7 * (2 * alarms - 20)
