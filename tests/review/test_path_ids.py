"""A column of distinct paths is the id, so that rescoring keeps the reviews."""

import pytest

from misslens.evaluation.data.case_ref import CaseRef
from tests.project.scenes import FIRST_REVIEWER, open_for_review, write_csv

HEADER = ["image", "label", "score"]
ROWS = [["a/1.png", 0, 0.1], ["a/2.png", 1, 0.2], ["a/3.png", 0, 0.9]]


def file_review(data, case, **options):
    with open_for_review(write_csv(data, HEADER, ROWS), **options) as analysis:
        analysis.review_index.keys.prepare()
        analysis.review_index.review([case], FIRST_REVIEWER, note="seen")


def reviewed_cases(data, **options):
    with open_for_review(data, **options) as analysis:
        return [case for _, case in analysis.review_index.all_standing()]


def test_rescoring_keeps_the_reviews(tmp_path):
    data = tmp_path / "data.csv"
    file_review(data, CaseRef.of_row(2))
    write_csv(data, HEADER, [[image, label, score / 2] for image, label, score in reversed(ROWS)])
    assert reviewed_cases(data) == [CaseRef.of_row(0)]


@pytest.mark.parametrize(
    ("case", "options"), [(CaseRef.of_row(2), {}), (CaseRef.of_incident(0), {"incident_runs": True})]
)
def test_reviews_filed_by_content_still_find_their_cases(tmp_path, monkeypatch, case, options):
    data = tmp_path / "data.csv"
    with monkeypatch.context() as patch:
        patch.setattr("misslens.review.identity.row_keys.guess_id", lambda table: None)
        file_review(data, case, **options)
    assert reviewed_cases(data, **options) == [case]
