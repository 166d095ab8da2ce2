"""A second detector that happens never to score above the first."""

import pandas as pd

import misslens


def test_one_case_lost_is_within_chance():
    rows = pd.DataFrame({"label": [1] * 10 + [0] * 20, "first": [0.9] * 8 + [0.1] * 22})
    rows["second"] = rows["first"].mask(rows.index == 0, 0.1)
    options = {"compare": "second", "threshold": 0.5, "compare_threshold": 0.5}
    result = misslens.evaluate(rows, label="label", score="first", **options).json
    assert result["comparison"]["positives"]["p"] > 0.05
    assert result["detectors"]["second"]["intervals"]["tp"]["high"] > 0
