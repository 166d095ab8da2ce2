"""Reviews stay with their case through rescoring, and do not follow an id to another case."""

import csv
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from random import Random

import pytest

from misslens import evaluate
from misslens.core.row_work import row_work
from misslens.evaluation.data.case_ref import CaseRef
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.review_sheets import export_review_sheet
from misslens.review.exchange import read_sheet_reviews
from misslens.review.identity.cell_digests import cell_digest, digests_agree
from misslens.review.merging import read_project_reviews
from misslens.review.selection import Selection
from tests.project.scenes import FIRST_REVIEWER, SECOND_REVIEWER, open_for_review, write_csv

WORDS = ("card", "refund", "late", "gift", "parcel", "never", "came", "twice", "charged", "please", "help", "order")
BARE = ["id", "label", "score"]
ALL = [*BARE, "time", "amount", "memo", "channel", "status"]
REVIEWED = range(0, 60, 5)


def payments(seed, count=200):
    random = Random(seed)
    start = datetime(2025, 1 + seed % 12, 1)
    return [
        {
            "id": number + 1,
            "label": random.randrange(2),
            "score": round(random.random(), 4),
            "time": start + timedelta(seconds=number * 4000 + random.randrange(3000)),
            "amount": round(random.uniform(1, 3000), 2),
            "memo": " ".join(random.choices(WORDS, k=6)),
            "channel": random.choice(["web", "atm", "shop"]),
            "country": random.choice(["DE", "NL", "FR", "IT"]),
            "device": random.choice(["phone", "tablet", "desk"]),
            "status": "open",
            "feature": round(random.gauss(0, 5), 3),
            "customer": f"C{random.randrange(10**6)}",
        }
        for number in range(count)
    ]


def rescored(rows, **changes):
    """New scores in a new order. Each change is a function of the row."""
    random = Random(99)
    return [
        row | {"score": round(random.random(), 4)} | {name: change(row) for name, change in changes.items()}
        for row in reversed(rows)
    ]


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data.csv"


def write(data, rows, columns):
    return write_csv(data, columns, [[row[name] for name in columns] for row in rows])


def review(data, rows, columns, reviewed=REVIEWED, name="data.misslens", verdict="confirmed"):
    with open_for_review(write(data, rows, columns), name, label="label", id="id") as analysis:
        analysis.review_index.review([CaseRef.of_row(row) for row in reviewed], FIRST_REVIEWER, verdict=verdict)


def reopened(data, rows, columns):
    """How many reviews count, how many are unmatched, and how many are in doubt."""
    with open_for_review(write(data, rows, columns), label="label", id="id") as analysis:
        reviewed = analysis.review_index.reviewed
        return len(reviewed.reviews), reviewed.unmatched, reviewed.misfits.doubtful.total()


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    "others", [ALL[3:], ["time"], ["amount"], ["memo"], ["feature", "customer"], ["channel", "country", "device"]]
)
@pytest.mark.grid
def test_restarted_ids_carry_no_review_and_the_old_data_gets_them_back(data, others, seed):
    columns = [*BARE, *others]
    review(data, payments(0), columns)
    assert reopened(data, payments(seed), columns) == (0, 12, 0)
    assert reopened(data, payments(0), columns) == (12, 0, 0)


def test_a_single_review_is_enough_to_notice(data):
    review(data, payments(0, 5), ALL, reviewed=[2])
    assert reopened(data, payments(1, 5), ALL) == (0, 1, 0)


@pytest.mark.parametrize("columns", [ALL, [*BARE, "memo"]])
def test_renumbering_unmatches_only_the_rows_after_the_gap(data, columns):
    rows = payments(0)
    review(data, rows, columns)
    renumbered = [row | {"id": number} for number, row in enumerate(rows[:42] + rows[43:], 1)]
    assert reopened(data, renumbered, columns) == (9, 3, 0)


CHANGES = {
    "nothing else": {},
    "status": {"status": lambda row: f"closed by {row['customer']}"},
    "a category": {"channel": lambda _: "other"},
    "one label": {"label": lambda row: 1 - row["label"] if row["id"] == 1 else row["label"]},
    "decimal commas": {"amount": lambda row: f"{row['amount']:,.2f} €".translate(str.maketrans(",.", ".,"))},
    "excel times": {"time": lambda row: f"{row['time']:%m/%d/%Y %I:%M %p}"},
    "german times": {"time": lambda row: f"{row['time']:%d.%m.%Y %H:%M:%S}"},
    "zoned times": {"time": lambda row: f"{row['time'] + timedelta(hours=2):%Y-%m-%dT%H:%M:%S}+02:00"},
    "epoch times": {"time": lambda row: (row["time"] - datetime(1970, 1, 1)) // timedelta(milliseconds=1)},
    "capitals": {"memo": lambda row: row["memo"].upper()},
    "emptied": {"memo": lambda _: "", "amount": lambda _: "NA"},
}


@pytest.mark.grid
@pytest.mark.parametrize("change", CHANGES)
def test_rescoring_keeps_the_reviews_even_with_only_the_changed_column(data, change):
    columns = list(dict.fromkeys([*BARE, *CHANGES[change]]))
    review(data, payments(0), columns)
    assert reopened(data, rescored(payments(0), **CHANGES[change]), columns) == (12, 0, 0)


def test_what_still_agrees_outweighs_corrected_cells_and_other_columns(data):
    review(data, payments(0), [*ALL, "feature"])
    rows = rescored(payments(0), amount=lambda row: row["amount"] * 1.17, feature=lambda row: row["feature"] + 1)
    assert reopened(data, rows, [*ALL, "feature"]) == (12, 0, 0)
    assert reopened(data, rows, [*BARE, "customer"]) == (12, 0, 0)


def test_a_restart_with_only_labels_and_scores_is_warned_of(data):
    review(data, payments(0), BARE)
    assert reopened(data, payments(1), BARE) == (12, 0, 12)
    report = evaluate(data.with_suffix(".misslens")).json
    assert report["review"]["doubtful"] == 12
    assert "doubtful-reviews" in [warning["code"] for warning in report["warnings"]]


def test_labels_mended_as_the_reviews_said_raise_no_doubt(data):
    review(data, payments(0), BARE, verdict="label-wrong")
    assert reopened(data, rescored(payments(0), label=lambda row: 1 - row["label"]), BARE) == (12, 0, 0)


def test_the_warning_and_the_json_say_why(data):
    review(data, payments(0), ALL)
    write(data, payments(1), ALL)
    report = evaluate(data.with_suffix(".misslens")).json
    (entry,) = report["review"]["unmatched_reasons"]
    assert entry["reviews"] == report["review"]["unmatched"] == 12
    assert all(name in entry["reason"] for name in ("time", "amount", "memo"))
    (warning,) = [warning for warning in report["warnings"] if warning["code"] == "unmatched-reviews"]
    assert entry["reason"] in str(warning)


def test_the_new_case_is_reviewed_and_undone_apart_from_the_old(data):
    case = CaseRef.of_row(0)
    review(data, payments(0), ALL, reviewed=[0], verdict="label-wrong")
    with open_for_review(write(data, payments(1), ALL), label="label", id="id") as analysis:
        index = analysis.review_index
        index.keys.prepare()
        with row_work(allowed=False):
            uids = index.review([case], SECOND_REVIEWER, note="new")
            assert [(review.verdict, review.note, review.replaces) for review in index.history(case)] == [
                ("", "new", ())
            ]
            assert [matched.case for matched in index.all_standing()] == [None, case]
            index.retract(SECOND_REVIEWER, uids)
            assert (len(index.reviews), len(index.unmatched)) == (0, 1)
            index.retract(SECOND_REVIEWER, uids, redo=True)
            assert (len(index.reviews), len(index.unmatched)) == (1, 1)
    with open_for_review(write(data, payments(0), ALL), label="label", id="id") as analysis:
        index = analysis.review_index
        assert [review.verdict for review in index.standing(case)] == ["label-wrong"]
        assert [(review.note, on) for review, on in index.all_standing()] == [("", case), ("new", None)]


def test_a_merge_carries_the_evidence_and_can_be_undone(data):
    review(data, payments(0), ALL, name="colleague.misslens")
    with open_for_review(write(data, payments(1), ALL), label="label", id="id") as analysis:
        index = analysis.review_index
        incoming = read_project_reviews(index, data.with_name("colleague.misslens"))
        uids = index.write(incoming.records)
        assert (len(index.reviews), len(index.unmatched)) == (0, 12)
        assert "12 ids match no single case" in incoming.summary(index)
        index.retract(FIRST_REVIEWER, uids)
        assert not index.unmatched
        index.write(read_project_reviews(index, data.with_name("colleague.misslens")).records)
    assert reopened(data, payments(1), ALL) == (0, 12, 0)
    assert reopened(data, payments(0), ALL) == (12, 0, 0)


def test_reviews_from_a_sheet_have_evidence_too(data):
    sheet = write_csv(data.with_name("sheet.csv"), ["id", "verdict"], [[3, "confirmed"]])
    with open_for_review(write(data, payments(0), ALL), label="label", id="id") as analysis:
        analysis.review_index.write(read_sheet_reviews(analysis.review_index, sheet).records)
    assert reopened(data, payments(1), ALL) == (0, 1, 0)


@pytest.mark.parametrize(("returned_to", "expected"), [(payments(1), (0, 12, 0)), (rescored(payments(0)), (12, 0, 0))])
def test_a_sheet_that_returns_late_stays_with_the_cases_that_it_showed(data, returned_to, expected):
    sheet = data.with_name("sheet.csv")
    with open_for_review(write(data, payments(0), ALL), label="label", id="id") as analysis:
        export_review_sheet(ReportData.of(analysis, analysis.evaluation()), Selection("fn"), sheet)
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    write_csv(sheet, header, [[row[0], "confirmed", *row[2:]] for row in rows[:12]])
    with open_for_review(write(data, returned_to, ALL), label="label", id="id") as analysis:
        index = analysis.review_index
        index.write(read_sheet_reviews(index, sheet).records)
        assert not read_sheet_reviews(index, sheet).records
    assert reopened(data, returned_to, ALL) == expected
    assert reopened(data, payments(0), ALL) == (12, 0, 0)


def test_an_export_of_unmatched_reviews_does_not_come_back_onto_the_new_cases(data):
    review(data, payments(0), ALL, reviewed=[0])
    header = ["id", "verdict", "reviewer", "time"]
    sheet = write_csv(data.with_name("reviews.csv"), header, [[1, "confirmed", FIRST_REVIEWER, "2025-01-01"]])
    with open_for_review(write(data, payments(1), ALL), label="label", id="id") as analysis:
        assert not read_sheet_reviews(analysis.review_index, sheet).records


def test_the_project_holds_no_cell_and_reviews_without_evidence_go_by_id(data):
    rows = payments(0)
    review(data, rows, ALL)
    project = data.with_suffix(".misslens")
    assert rows[0]["memo"].encode() not in project.read_bytes()
    with closing(sqlite3.connect(project)) as database, database:
        database.execute("DELETE FROM events WHERE kind = 'evidence'")
    assert reopened(data, payments(1), ALL) == (12, 0, 0)


def incident_counts(data, *, reviewing=False, **options):
    with open_for_review(data, unit="incidents", **options) as analysis:
        index = analysis.review_index
        if reviewing:
            cases = [CaseRef.of_incident(number) for number in range(len(analysis.loaded.spans))]
            index.review(cases, FIRST_REVIEWER, verdict="confirmed")
        return len(index.reviews), len(index.unmatched)


@pytest.mark.parametrize(("column", "options"), [("time", {"time": "time"}), ("amount", {})])
def test_incidents_whose_ids_restart_carry_no_review(data, column, options):
    def stream(seed):
        rows = payments(seed, 40)
        return [
            row | {"label": int(number % 10 < 4), "incident": f"I-{number // 10}" if number % 10 < 4 else ""}
            for number, row in enumerate(rows)
        ]

    columns = ["label", "score", "incident", column]
    options = options | {"incident": "incident", "label": "label"}
    assert incident_counts(write(data, stream(0), columns), reviewing=True, **options) == (4, 0)
    assert incident_counts(write(data, rescored(stream(0)), columns), **options) == (4, 0)
    assert incident_counts(write(data, stream(1), columns), **options) == (0, 4)


def test_logged_incidents_keep_reviews_when_they_end_but_not_when_their_names_restart(data):
    def write_log(day, end):
        rows = [[f"INC-{hour}", f"2025-01-0{day} 0{hour}:00", f"2025-01-0{day} 0{hour}:{end}"] for hour in (1, 4, 7)]
        return write_csv(data.with_name("log.csv"), ["name", "start", "end"], rows)

    write(data, payments(0), ["time", "score"])
    assert incident_counts(data, reviewing=True, incidents=write_log(1, 30)) == (3, 0)
    assert incident_counts(data, incidents=write_log(1, 45)) == (3, 0)
    assert incident_counts(data, incidents=write_log(2, 30)) == (0, 3)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("0.123456789012", "0.12345679"),
        ("0.00001", "1E-05"),
        ("0.72", "72%"),
        ("TRUE", "1"),
        ("2025-01-10", "10-Jan-25"),
        ("2025-01-10", "Jan 10, 2025"),
        ("2025-01-10", "10.01.2025"),
        ("2025-01-10 12:00", "45667.5"),
        ("2025-01-10", "20250110"),
    ],
)
def test_respelled_cells_agree(first, second):
    assert digests_agree(cell_digest(first, is_time=True), cell_digest(second, is_time=True))


def test_stored_digests_never_change():
    cells = ["1,234.50", "Late parcel!", "2025-01-10T10:30:05+02:00", "NA"]
    assert [cell_digest(cell) for cell in cells] == ["3a1c", "2304", "32ec 79c0:fa4d", ""]


@pytest.mark.parametrize(
    "cell", ["0001-01-01T00:00+14:00", "99/99/9999", "1e999", "inf", "1.2.3.4", "\ud800", "1 may 99999"]
)
def test_any_cell_has_a_digest(cell):
    assert cell_digest(cell, is_time=True)
