"""The marks and notes that go with intervals in print."""

import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.reports.content.change.tables import why_note, why_table
from misslens.reports.content.document import Text
from misslens.reports.content.groups.tables import slices_note
from misslens.reports.content.sections.thresholds import further_metrics_blocks

MARKS = ("† Clearly worse", "* Fewer than 30", "Undefined: no positives")


def site(name, caught, missed, negatives=80):
    scores = [1] * caught + [0] * missed + [0, 1] * (negatives // 2)
    return pd.DataFrame({"site": name, "label": [1] * (caught + missed) + [0] * negatives, "score": scores})


@pytest.mark.parametrize(
    ("caught", "missed", "explained"), [(60, 20, []), (20, 60, MARKS[:1]), (6, 2, MARKS[1:2]), (0, 0, MARKS[2:])]
)
def test_only_the_marks_that_the_slices_have_are_explained(caught, missed, explained, tmp_path):
    cases = pd.concat([site("north", 60, 20), site("south", caught, missed)])
    cases.to_csv(tmp_path / "sites.csv", index=False)
    with open_analysis(tmp_path / "sites.csv", {"label": "label", "score": "score", "slice": "site"}) as analysis:
        evaluation = analysis.evaluation()
        text = slices_note(evaluation, [evaluation.slices["site"]], "recall")
    assert [mark for mark in MARKS if mark in text] == list(explained)


@pytest.mark.parametrize(("false_alarms", "is_rough"), [(1, True), (2, True), (3, False)])
def test_a_likelihood_ratio_on_a_false_alarm_or_two_is_rough(false_alarms, is_rough):
    metrics = misslens.evaluate(counts=f"60,{false_alarms},40,900").metrics
    assert (metrics.positive_likelihood_ratio.caveat is not None) == is_rough
    assert metrics.negative_likelihood_ratio.caveat is None


def test_a_part_that_could_be_chance_is_explained_beside_a_rate_that_just_leaves_out_zero(tmp_path):
    site("north", 50, 10, negatives=2000).to_csv(tmp_path / "before.csv", index=False)
    site("north", 75, 15, negatives=1970).to_csv(tmp_path / "now.csv", index=False)
    options = {"label": "label", "score": "score", "against": str(tmp_path / "before.csv")}
    with open_analysis(tmp_path / "now.csv", options) as analysis:
        change = analysis.completed(analysis.evaluation()).change
    assert change.differences["prevalence"].low > 0
    assert why_table(change).row(1)[-1] == "could be chance"
    assert "even where the 95% interval of its rate just leaves out zero" in why_note(change)


@pytest.mark.parametrize(("options", "count"), [({}, 1), ({"held_out_share": 0.3}, 2), ({"cluster": "site"}, 0)])
def test_delongs_interval_is_printed_where_the_cases_are_independent(options, count, tmp_path):
    cases = pd.concat([site(name, 15, 5, negatives=20) for name in "abcdefgh"])
    cases.assign(score=cases["score"] * 0.9).to_csv(tmp_path / "sites.csv", index=False)
    with open_analysis(tmp_path / "sites.csv", {"label": "label", "score": "score"} | options) as analysis:
        evaluation = analysis.evaluation()
        assert "DeLong" not in str(further_metrics_blocks(evaluation, for_print=True))
        blocks = further_metrics_blocks(evaluation)
    text = " ".join(block.text for block in blocks if isinstance(block, Text))
    assert text.count("–") == count
    if count:
        low, high = evaluation.outcome.metrics["roc_auc"].delong
        assert f"DeLong's 95% interval of the ROC area is {low:.3f}–{high:.3f}" in text
