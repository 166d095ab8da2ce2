"""Small synthetic files and projects for the tests of reviews."""

import csv
from contextlib import contextmanager

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.records import CaseKey, Review
from misslens.review.source_rows import fetch_texts

FIRST_REVIEWER = "first-reader"
SECOND_REVIEWER = "second-reader"
THIRD_REVIEWER = "third-reader"

HEADER = ["id", "score", "label", "channel"]
ROWS = [
    ["a", "0.9", "1", "shop"],
    ["b", "0.8", "0", "shop"],
    ["c", "0.4", "1", "atm"],
    ["d", "0.3", "1", "atm"],
    ["e", "0.2", "0", "web"],
    ["f", "0.1", "", "web"],
]

# Each case, and where it falls at a threshold of 0.5.
A = CaseRef.of_row(0)  # True positive
B = CaseRef.of_row(1)  # False positive
C = CaseRef.of_row(2)  # False negative
D = CaseRef.of_row(3)  # False negative
E = CaseRef.of_row(4)  # True negative
F = CaseRef.of_row(5)  # Unlabelled


def write_csv(path, header=HEADER, rows=ROWS):
    """Writes a CSV file and returns its path."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(header)
        writer.writerows(rows)
    return path


@contextmanager
def open_for_review(data, name="data.misslens", **options):
    """Opens the data under these options, with the reviews of the project of that name beside it."""
    default_options = {"score": "score", "threshold": 0.5}
    with open_analysis(data, default_options | options) as analysis:
        yield analysis.saved_as(data.with_name(name))


def map_notes_to_cells(review_index):
    """Maps each standing note to the cells of the row that it is on, or to None if it is on no row."""
    cells_by_note = {}
    for review, case in review_index.all_standing():
        if case is None:
            cells_by_note[review.note] = None
        else:
            (cells,) = fetch_texts(review_index.loaded.table, [case.row])
            cells_by_note[review.note] = list(cells)
    return cells_by_note


def corrected_counts(analysis):
    """TP, FP, FN and TN after the reviews' corrections."""
    evaluation = analysis.evaluation()
    outcome = evaluation.after_review or evaluation.outcome
    return tuple(outcome.counts.cells)


def note(text, case="a"):
    """Builds a review that holds only a note, on the case with this id."""
    key = CaseKey(scheme='{"id": ["id"]}', text=case)
    return Review(key, FIRST_REVIEWER, note=text)


def notes(project):
    """The note of every review in the project, in the order that they were read."""
    records = project.journal.by_uid.values()
    return [record.note for record in records if isinstance(record, Review)]
