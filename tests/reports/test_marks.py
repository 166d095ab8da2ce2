import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.reports.content.group_tables import slices_note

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
