import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misslens.core.formatting import (
    format_amount,
    format_amount_ends,
    format_coefficient,
    format_coefficient_ends,
    format_duration,
    format_p_value,
    format_percent,
    format_percent_ends,
    format_percents,
    money_format,
    quoted,
)


@pytest.mark.parametrize(
    ("formatter", "value", "text"),
    [
        (format_percent, 1 / 16, "6.3%"),
        (format_percent, 0.1225, "12.3%"),
        (format_percent, 0.999, "99.90%"),
        (format_percent, 0.9992, "99.920%"),
        (format_percent, 0.9999999, "99.999990%"),
        (format_percent, 0.00001, "0.0010%"),
        (format_percent, 0, "0%"),
        (format_percent, 1, "100%"),
        (format_amount, 1234567, "1,234,567"),
        (format_amount, 2.675, "2.68"),
        (format_amount, 1.125, "1.13"),
        (format_amount, 0.0001235, "0.000124"),
        (format_amount, 1000.0, "1,000"),
        (format_amount, -0.0, "0"),
        (format_amount, math.inf, "inf"),
        (format_coefficient, 0.8125, "0.813"),
        (format_coefficient, -0.0001, "0.000"),
        (format_coefficient, 0.99996, "0.99996"),
        (format_coefficient, 1, "1.000"),
        (format_p_value, 0.0004, "p < 0.001"),
        (format_p_value, 0.0125, "p = 0.013"),
        (format_p_value, 1 - 1e-16, "p = 1.000"),
        (format_duration, 45, "45 s"),
        (format_percent, (0.1 + 0.2) / 0.3, "100%"),
        (format_percent, 0.1 + 0.2 - 0.3, "0%"),
        (format_duration, -90, "−1 min 30 s"),
        (format_duration, 7470, "2 h 5 min"),
        (format_duration, 86400, "1 d"),
    ],
)
def test_numbers_are_written_as_people_write_them(formatter, value, text):
    assert formatter(value) == text


@given(total=st.integers(2, 10**9), data=st.data())
def test_no_share_is_falsely_shown_as_none_or_all(total, data):
    count = data.draw(st.sampled_from([1, total - 1]))
    text = format_percent(count / total)
    assert 0 < float(text.removesuffix("%")) < 100
    assert 0 < float(format_percents(count / total, 0.5)[0].removesuffix("%")) < 100


@pytest.mark.parametrize(
    ("amounts", "texts"),
    [
        ([1200, 5.0, 0], ["1,200", "5", "0"]),
        ([1200, 13.8, 0, -0.001], ["1,200.00", "13.80", "0.00", "0.00"]),
        ([0.5, 0.25], ["0.50", "0.25"]),
        ([0.004, 0.00125], ["0.00400", "0.00125"]),
        ([0.1 + 0.2, 0.7], ["0.30", "0.70"]),
        ([2.9999999999999996, math.inf], ["3", "inf"]),
    ],
)
def test_money_that_is_seen_together_has_the_same_decimals(amounts, texts):
    assert list(map(money_format(amounts), amounts)) == texts


def test_both_ends_of_an_interval_have_the_same_decimals():
    assert format_percents(0.722, 1) == ["72.2%", "100.0%"]
    assert format_percents(0.981, 0.9965) == ["98.1%", "99.7%"]
    assert format_percents(0.981, 0.99965) == ["98.10%", "99.97%"]


def test_the_ends_of_a_narrow_interval_differ_and_hold_the_value():
    assert format_percent_ends(0.00974, 0.00986) == ["0.974%", "0.986%"]
    assert format_percent_ends(0.00951, 0.0104) == ["0.95%", "1.04%"]
    assert format_percent_ends(0.00951, 0.0106) == ["0.95%", "1.06%"]
    assert format_percent_ends(0.49996, 0.50004) == ["49.996%", "50.004%"]
    assert format_coefficient_ends(0.86412, 0.86439) == ["0.8641", "0.8644"]
    assert format_amount_ends(1.101, 1.104) == ["1.101", "1.104"]
    assert format_percent_ends(0.3, 0.1 + 0.2) == ["30.0%", "30.0%"]


def test_long_names_keep_both_ends():
    assert quoted("fraud_model_2025_retrained_v2", 12) == "“fraud_…ed_v2”"
