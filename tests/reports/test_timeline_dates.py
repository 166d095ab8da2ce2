"""The dates under a timeline."""

import numpy as np
import pytest

from misslens.reports.content.charts.timeline_parts import span_covering, time_axis


@pytest.mark.parametrize(
    ("last", "label"), [("2025-03-07T23:58", "2025-03-03 to 2025-03-07"), ("2025-03-03T00:00:05", "2025-03-03")]
)
def test_no_day_is_named_for_the_margin_alone(last, label):
    span = span_covering(np.array(["2025-03-03T00:00", last], "datetime64[us]").astype(np.int64))
    assert time_axis(span, span).label == label
