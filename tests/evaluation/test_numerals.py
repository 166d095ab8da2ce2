import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misslens.evaluation import numerals


@pytest.mark.parametrize(
    ("function", "value", "text"),
    [
        ("percent", 1 / 16, "6.3%"),
        ("percent", 0.1225, "12.3%"),
        ("percent", 0.999, "99.90%"),
        ("percent", 0.9992, "99.920%"),
        ("percent", 0.9999999, "99.999990%"),
        ("percent", 0.00001, "0.0010%"),
        ("percent", 0, "0%"),
        ("percent", 1, "100%"),
        ("amount", 1234567, "1,234,567"),
        ("amount", 2.675, "2.68"),
        ("amount", 1.125, "1.13"),
        ("amount", 0.0001235, "0.000124"),
        ("amount", 1000.0, "1,000"),
        ("amount", -0.0, "0"),
        ("amount", math.inf, "inf"),
        ("signed", -2.5, "−2.5"),
        ("signed", 3, "+3"),
        ("coefficient", 0.8125, "0.813"),
        ("coefficient", -0.0001, "0.000"),
        ("coefficient", 0.99996, "0.99996"),
        ("coefficient", 1, "1.000"),
        ("p_value", 0.0004, "p < 0.001"),
        ("p_value", 0.0125, "p = 0.013"),
        ("p_value", 1 - 1e-16, "p = 1.000"),
        ("duration", 45, "45 s"),
        ("duration", -90, "−1 min 30 s"),
        ("duration", 7470, "2 h 5 min"),
        ("duration", 86400, "1 d"),
        ("read_duration", "1h 30m", 5400_000_000),
        ("read_duration", "0.5 days", 43200_000_000),
        ("read_duration", "15", None),
        ("read_number", "1,234.5", 1234.5),
        ("read_number", "0,500", 0.5),
        ("read_number", "7.2%", 0.072),
        ("read_number", "−3", -3),
    ],
)
def test_numbers_are_written_and_read_as_people_do(function, value, text):
    assert getattr(numerals, function)(value) == text


@given(st.floats(allow_nan=False))
def test_exact_text_reads_back(value):
    assert numerals.read_number(numerals.exact(value)) == value


@given(st.integers(2, 10**9), st.data())
def test_no_share_is_falsely_shown_as_none_or_all(total, data):
    shown = numerals.percent(data.draw(st.sampled_from([1, total - 1])) / total)
    assert 0 < float(shown[:-1]) < 100
