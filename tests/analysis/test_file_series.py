"""Guessing the next file of a series from its name."""

import pytest

from misslens.analysis.runs.file_series import next_in_series

NAMES = ["2025-12.csv", "2026-01.csv", "2026-02.csv", "2026-01.misslens", "v9.csv", "v10.csv", "pay.csv", "pay-2.csv"]


@pytest.mark.parametrize(
    ("last", "expected"),
    [("2025-12.csv", "2026-01.csv"), ("v9.csv", "v10.csv"), ("pay.csv", "pay-2.csv"), ("2026-02.csv", None)],
)
def test_the_next_has_the_same_words_and_the_next_numbers(tmp_path, last, expected):
    for name in NAMES:
        (tmp_path / name).touch()
    assert next_in_series(tmp_path / last) == (expected and tmp_path / expected)
    assert next_in_series(tmp_path / "2025-12.csv", but=[tmp_path / "2026-01.csv"]).name == "2026-02.csv"
