"""A small file, open for review. A module may put its own `data` or `analysis` in place of these."""

import pytest

from tests.project.scenes import open_for_review, write_csv


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "data.csv")


@pytest.fixture
def analysis(data):
    with open_for_review(data) as analysis:
        yield analysis


@pytest.fixture
def review_index(analysis):
    return analysis.review_index
