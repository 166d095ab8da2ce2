import gc
from collections import Counter
from hashlib import md5
from random import Random

import duckdb
import pytest

from misslens.core.row_work import row_work
from misslens.evaluation.data.case_ref import CaseRef
from misslens.reading.engine.column_cache import MAX_ENTRIES
from misslens.review.identity.keys import key_text
from misslens.review.source_rows import fetch_texts
from tests.project.scenes import (
    FIRST_REVIEWER,
    HEADER,
    ROWS,
    A,
    B,
    C,
    corrected_counts,
    map_notes_to_cells,
    open_for_review,
    write_csv,
)

NO_ID = ["score", "label", "channel"]


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data.csv"


def note_every_row(data, header, rows, **options):
    """Writes the data, gives row n the note "n", and returns the text of each row's key."""
    cases = [CaseRef.of_row(row) for row in range(len(rows))]
    with open_for_review(write_csv(data, header, rows), **options) as analysis:
        review_index = analysis.review_index
        review_index.keys.prepare()
        for case in cases:
            review_index.review([case], FIRST_REVIEWER, note=str(case.row))
        assert len(review_index.reviews) == len(rows)
        return [key_text(key) for key in review_index.keys.for_filing(cases)]


def noted_rows(data, header=None, rows=None, **options):
    """Writes the data anew if rows are given, and returns the row that each of those notes is on now, or None."""
    if header is not None:
        write_csv(data, header, rows)
    with open_for_review(data, **options) as analysis:
        row_by_note = {}
        for review, case in analysis.review_index.all_standing():
            row_by_note[int(review.note)] = None if case is None else case.row
        noted = [row_by_note[note] for note in sorted(row_by_note)]
        assert analysis.review_index.reviewed.unmatched == noted.count(None)
        return noted


@pytest.mark.parametrize("options", [{"id": "id"}, {}], ids=["named", "guessed"])
def test_reviews_follow_the_id_through_new_scores_order_rows_and_columns(data, options):
    note_every_row(data, HEADER, ROWS, **options)
    rows = [["x", 0, "new", 0.5], *(["x", label, name, 0.6] for name, _, label, _ in ROWS[::-1])]
    assert noted_rows(data, ["extra", "label", "ID", "score"], rows, **options) == [6, 5, 4, 3, 2, 1]


def test_a_review_without_its_case_is_kept_and_listed_and_returns_with_it(data):
    with open_for_review(write_csv(data)) as analysis:
        analysis.review_index.review([C], FIRST_REVIEWER, verdict="label-wrong", note="mine")
    with open_for_review(write_csv(data, HEADER, ROWS[: C.row] + ROWS[C.row + 1 :])) as analysis:
        assert map_notes_to_cells(analysis.review_index) == {"mine": None}
        assert [key_text(key) for key in analysis.review_index.unmatched] == ["c"]
        assert corrected_counts(analysis) == (1, 1, 1, 1)
    with open_for_review(write_csv(data)) as analysis:
        assert map_notes_to_cells(analysis.review_index) == {"mine": ROWS[C.row]}


def test_ids_are_compared_as_written(data):
    ids = ["7", "007", "7.0", "NA", "na", "1234567890123456789", "1234567890123456788", "it's", 'a"\\b', "漏😀"]
    rows = [[name, 0.5, number % 2] for number, name in enumerate(ids)]
    assert note_every_row(data, HEADER[:3], rows, id="id") == ids
    assert noted_rows(data, HEADER[:3], rows[::-1], id="id") == list(range(10))[::-1]


def test_compound_ids_stay_apart_in_any_order_of_their_columns(data):
    header = ["x", "y", "score", "label"]
    pairs = [("1", "2"), ("2", "1"), ("a | b", "c"), ("a", "b | c"), ("1", "")]
    rows = [[*pair, 0.5, number % 2] for number, pair in enumerate(pairs)]
    assert note_every_row(data, header, rows, id=["x", "y"])[:3] == ["1 | 2", "2 | 1", "a || b | c"]
    assert noted_rows(data, header[::-1], [row[::-1] for row in rows[::-1]], id=["y", "x"]) == [4, 3, 2, 1, 0]


def test_an_id_that_becomes_repeated_names_no_case(data):
    note_every_row(data, HEADER, ROWS[:2], id="id")
    assert noted_rows(data, HEADER, [["a", 0.1, 0, "web"], *ROWS[:2]], id="id") == [None, 2]


def test_rows_with_a_repeated_or_empty_id_go_by_content(data):
    rows = [["a", 0.9, 1], ["a", 0.8, 0], ["", 0.7, 1], ["b", 0.6, 0]]
    assert [key[:4] for key in note_every_row(data, HEADER[:3], rows, id="id")] == ["row-"] * 3 + ["b"]
    assert noted_rows(data, HEADER[:3], rows[::-1], id="id") == [3, 2, 1, 0]


@pytest.mark.parametrize(("options", "expected"), [({"id": "customer_id"}, [0, 1]), ({}, [None, None])])
def test_another_id_column_takes_over_only_when_it_is_named(data, options, expected):
    note_every_row(data, HEADER, ROWS[:2], id="id")
    assert noted_rows(data, ["customer_id", *NO_ID], ROWS[:2], **options) == expected


def test_reviews_stay_with_their_own_id_column_and_are_exported_under_the_new_one(data):
    note_every_row(data, ["id", "ticket", "score", "label"], [[1, 2, 0.9, 1], [2, 1, 0.1, 0]], id="id")
    with open_for_review(data, id="ticket") as analysis:
        review_index = analysis.review_index
        with row_work(allowed=False):
            standing = review_index.all_standing()
        assert [(review.note, review.key.text, case) for review, case in standing] == [("0", "2", A), ("1", "1", B)]
        review_index.review([A], FIRST_REVIEWER, verdict="confirmed")
        assert [(review.verdict, review.note) for review in review_index.standing(A)] == [("confirmed", "0")]


def test_a_guessed_id_that_repeats_is_not_trusted_for_any_row(data):
    header = ["customer_id", "score", "label"]
    rows = [[number % 39, number / 100, number % 2] for number in range(40)]
    with open_for_review(write_csv(data, header, rows)) as analysis:
        analysis.review_index.review([CaseRef.of_row(5)], FIRST_REVIEWER, note="0")
    assert noted_rows(data, header, [[5, 0.99, 0], *rows[6:]]) == [None]


def test_without_an_id_reviews_follow_content_through_new_order_rows_and_columns(data):
    rows = [row[1:] for row in ROWS]
    note_every_row(data, NO_ID, rows)
    moved = [["new", "web", 0, 0.55], *(["old", *row[::-1]] for row in rows[::-1])]
    assert noted_rows(data, ["batch", "Channel", "label", "score"], moved) == [6, 5, 4, 3, 2, 1]


def test_an_unchanged_file_is_reopened_without_digesting_every_row(data, monkeypatch):
    note_every_row(data, NO_ID, [row[1:] for row in ROWS])
    monkeypatch.delattr("misslens.review.identity.row_keys.content_digests")
    monkeypatch.delattr("misslens.review.identity.row_finder.content_digests")
    assert noted_rows(data) == [0, 1, 2, 3, 4, 5]


def test_a_row_that_moved_has_one_history_and_is_listed_once_when_it_goes(data):
    rows = [row[1:] for row in ROWS]
    note_every_row(data, NO_ID, rows[:1])
    moved_case = CaseRef.of_row(5)
    with open_for_review(write_csv(data, NO_ID, rows[::-1])) as analysis:
        analysis.review_index.review([moved_case], FIRST_REVIEWER, verdict="confirmed")
        history = analysis.review_index.history(moved_case)
        assert [(review.verdict, review.note) for review in history] == [("", "0"), ("confirmed", "0")]
    with open_for_review(write_csv(data, NO_ID, rows[1:])) as analysis:
        standing = analysis.review_index.all_standing()
        assert [(review.verdict, case) for review, case in standing] == [("confirmed", None)]


def test_a_row_number_is_neither_id_nor_content(data):
    rows = [row[1:] for row in ROWS]
    note_every_row(data, ["", *NO_ID], [[number, *row] for number, row in enumerate(rows)])
    assert noted_rows(data, ["", *NO_ID], [[number, *row] for number, row in enumerate(rows[::-1])]) == [
        5,
        4,
        3,
        2,
        1,
        0,
    ]


def test_a_changed_cell_or_a_lost_column_is_another_content(data):
    note_every_row(data, NO_ID, [[0.9, 1, "007"], [0.1, 0, "web"]])
    assert noted_rows(data, NO_ID, [[0.9, 1, "7"], [0.1, 0, "web"]]) == [None, 1]
    assert noted_rows(data, NO_ID[:2], [[0.9, 1], [0.1, 0]]) == [None, None]


def test_columns_of_one_name_do_not_stop_reviews(data):
    note_every_row(data, ["score", "label", "x", "x"], [[0.5, 1, "p", "q"], [0.5, 1, "q", "p"]])
    rows = [["n", 0.5, 1, "q", "p"], ["n", 0.5, 1, "p", "q"]]
    assert noted_rows(data, ["new", "score", "label", "x", "x"], rows) == [1, 0]


TWINS = [[0.4, 1, "atm"], [0.9, 0, "web"], [0.4, 1, "atm"]]


def test_identical_rows_each_keep_one_review(data):
    note_every_row(data, NO_ID, TWINS)
    assert noted_rows(data, NO_ID, [TWINS[1], TWINS[0], TWINS[0], TWINS[0]]) == [1, 0, 2]
    assert noted_rows(data, NO_ID, TWINS[:2]) == [0, 1, None]
    assert noted_rows(data, [*NO_ID, "batch"], [[*row, "same"] for row in TWINS]) == [0, 1, 2]


def test_identical_rows_that_a_new_column_tells_apart_get_no_review(data):
    note_every_row(data, NO_ID, TWINS)
    rows = [[*row, place] for row, place in zip(TWINS, ["north", "south", "east"], strict=True)]
    assert noted_rows(data, [*NO_ID, "region"], rows) == [None, 1, None]
    assert noted_rows(data, [*NO_ID, "region"], rows[1:]) == [None, 0, None]


@pytest.mark.parametrize("seed", range(3))
def test_no_review_ever_lands_on_a_row_of_other_content(data, seed):
    random = Random(seed)

    def draw_row():
        return (random.choice(["0.1", "0.9"]), random.choice("01"), random.choice("pqr"))

    old_rows = [draw_row() for _ in range(20)]
    new_rows = [draw_row() for _ in range(20)]
    note_every_row(data, NO_ID, old_rows)
    matched_rows = set()
    for old_cells, new_row in zip(old_rows, noted_rows(data, NO_ID, new_rows), strict=True):
        if new_row is not None:
            assert new_rows[new_row] == old_cells
            matched_rows.add(new_row)
    rows_in_both = Counter(old_rows) & Counter(new_rows)
    assert len(matched_rows) == rows_in_both.total()


TYPED = ["score", "label", "amount", "time", "day", "seen", "memo"]
TYPED_ROWS = [
    ["0.50", "1", "12", "2025-01-10T10:00", "2025-01-10", "TRUE", " padded "],
    ["0.00001", "0", "NA", "2025-01-10 10:00:01.50", "2025-01-20", "False", ""],
    ["1", "1", "1200.00", "2025-01-10T00:00:00", "2025-10-01", "true", "1.5 kg"],
]


@pytest.mark.parametrize(("score", "time"), [("DOUBLE", "TIMESTAMP"), ("FLOAT", "TIMESTAMPTZ")])
def test_reviews_follow_a_csv_saved_again_as_parquet(data, score, time):
    note_every_row(data, TYPED, TYPED_ROWS)
    parquet = data.with_suffix(".parquet")
    with duckdb.connect() as database:
        database.execute("SET TimeZone = 'UTC'")
        database.execute("CREATE TABLE texts AS FROM read_csv(?, all_varchar = true)", [str(data)])
        database.sql(
            f"SELECT memo, score::{score} score, label::DOUBLE AS label, TRY_CAST(amount AS DECIMAL(9, 3)) amount, "
            f"time::TIMESTAMP::{time} AS time, day::TIMESTAMP AS day, seen::BOOLEAN seen "
            "FROM texts ORDER BY score DESC"
        ).write_parquet(str(parquet))
    assert noted_rows(parquet) == [1, 2, 0]


@pytest.mark.parametrize("options", [{"id": "id"}, {}])
def test_whole_number_ids_follow_into_parquet(data, options):
    note_every_row(data, HEADER[:3], [[1, 0.9, 1], [2, 0.1, 0]], **options)
    parquet = data.with_suffix(".parquet")
    with duckdb.connect() as database:
        database.sql("FROM (VALUES (2::DOUBLE, 0.3, 0), (1, 0.2, 1)) t(id, score, label)").write_parquet(str(parquet))
    assert noted_rows(parquet, **options) == [1, 0]


def test_a_content_key_is_the_documented_digest(data):
    spellings = {
        " 0.50 ": "0.5",
        "12.0": "12",
        "-.25": "-0.25",
        "0.00001": "1e-05",
        "1.5E3": "1500",
        "1e+20": "1e+20",
        "0.30000000000000004": "0.30000000000000004",
        "007": "007",
        "1e5": "1e5",
        "1234567890123456789": "1234567890123456789",
        "TRUE": "true",
        "N/A": "",
        "None": "None",
        "2025-01-10T10:30:00Z": "2025-01-10 10:3",
        "2025-01-10 10:30:00+00:00": "2025-01-10 10:3",
        "2025-01-10 10:30:00+02:00": "2025-01-10 10:30:00+02",
        "Café": "Café",
    }
    keys = note_every_row(
        data, ["score", "x", "label"], [[number, cell, number % 2] for number, cell in enumerate(spellings)]
    )
    texts = [f"{number % 2}\x1f{number}\x1f{neutral}" for number, neutral in enumerate(spellings.values())]
    assert keys == [f"row-{number}-{md5(text.encode()).hexdigest()[:16]}" for number, text in enumerate(texts, 1)]


def test_rows_are_fetched_in_the_order_asked_for(data):
    with open_for_review(write_csv(data)) as analysis:
        for rows in ([], [3], [3, 3], [5, 0, 2, 0]):
            assert fetch_texts(analysis.loaded.table, rows) == [tuple(ROWS[row]) for row in rows]


STREAM = ["time", "host", "score", "label", "incident"]
READINGS = [
    ["2025-01-01 00:00", "web", 0.9, 1, "I-1"],
    ["2025-01-01 01:00", "web", 0.1, 0, ""],
    ["2025-01-01 02:00", "web", 0.2, 1, "I-2"],
    ["2025-01-01 03:00", "web", 0.15, 0, ""],
    ["2025-01-01 04:00", "web", 0.3, 1, ""],
    ["2025-01-01 04:00", "db", 0.4, 1, ""],
]
EARLIER = [["2024-12-31 22:00", "web", 0.7, 1, "I-0"], ["2024-12-31 23:00", "web", 0.05, 0, ""]]


def note_every_incident(data, describe, **options):
    """Gives each incident its description as a note."""
    with open_for_review(data, unit="incidents", **options) as analysis:
        spans = analysis.loaded.spans
        for number in range(len(spans)):
            analysis.review_index.review([CaseRef.of_incident(number)], FIRST_REVIEWER, note=describe(spans, number))


def describe_noted_incidents(data, describe, **options):
    """Maps each note to the description of the incident that it is on now."""
    with open_for_review(data, unit="incidents", **options) as analysis:
        standing = analysis.review_index.all_standing()
        return {review.note: describe(analysis.loaded.spans, case.incident_number) for review, case in standing}


def first_score(spans, number):
    return str(spans.dataset.score[spans.first_row[number]])


@pytest.mark.parametrize(
    ("options", "columns", "scores"),
    [
        ({"incident": "incident", "time": "time"}, slice(5), ["0.9", "0.2", "0.3", "0.4"]),
        ({"incident": "incident"}, slice(1, 5), ["0.9", "0.2", "0.3", "0.4"]),
        ({"incident_runs": True, "entity": "host"}, slice(4), ["0.9", "0.2", "0.3", "0.4"]),
        ({"incident_runs": True}, slice(2, 4), ["0.9", "0.2", "0.3"]),
    ],
)
def test_incident_reviews_follow_their_incident_when_earlier_rows_arrive(data, options, columns, scores):
    write_csv(data, STREAM[columns], [row[columns] for row in READINGS])
    expected = {score: score for score in scores}
    note_every_incident(data, first_score, **options)
    assert describe_noted_incidents(data, first_score, **options) == expected
    write_csv(data, STREAM[columns], [row[columns] for row in EARLIER + READINGS])
    assert describe_noted_incidents(data, first_score, **options) == expected


def test_logged_incidents_of_one_name_keep_their_reviews_when_the_log_is_reordered(data):
    def summary(spans, number):
        return spans.dataset.log.columns["summary"][number]

    header = ["name", "start", "end", "summary"]
    rows = [
        ["disk full", "2025-01-01 00:00", "2025-01-01 00:30", "first"],
        ["disk full", "2025-01-01 02:00", "2025-01-01 02:30", "second"],
        ["disk full", "2025-01-01 02:00", "2025-01-01 03:30", "longer"],
        ["outage", "2025-01-01 03:40", "2025-01-01 03:50", "without rows"],
    ]
    write_csv(data, ["time", "score"], [[row[0], row[2]] for row in READINGS])
    log = write_csv(data.with_name("log.csv"), header, rows)
    expected = {row[3]: row[3] for row in rows}
    note_every_incident(data, summary, incidents=log)
    assert describe_noted_incidents(data, summary, incidents=log) == expected
    assert describe_noted_incidents(data, summary, incidents=write_csv(log, header, rows[::-1])) == expected


def test_an_incident_review_corrects_the_incident_counts_and_waits_while_incidents_are_off(data):
    options = {"incident": "incident", "unit": "incidents"}
    with open_for_review(write_csv(data, STREAM, READINGS), **options) as analysis:
        analysis.review_index.review([CaseRef.of_incident(1)], FIRST_REVIEWER, verdict="out-of-scope")
        assert tuple(analysis.evaluation().outcome.counts.cells) == (1, 0, 3, 2)
        assert corrected_counts(analysis) == (1, 0, 2, 2)
    with open_for_review(data) as analysis:
        assert [key_text(key) for key in analysis.review_index.unmatched] == ["incident: I-2"]


def test_listing_cases_keeps_none_of_their_keys(data):
    cases = [CaseRef.of_row(row) for row in range(len(ROWS))]
    with open_for_review(write_csv(data, HEADER, ROWS)) as analysis:
        keys = analysis.review_index.keys
        listed = keys.for_listing(cases)
        assert [type(holder) for holder in gc.get_referrers(*listed) if isinstance(holder, dict)] == []
        assert keys.find_cases(listed) == cases
        assert keys.for_filing(cases) == listed


@pytest.mark.parametrize("first_column", [0, 1], ids=["by id", "by content"])
def test_a_verdict_visits_no_row_after_the_tables_cache_has_dropped_what_was_prepared(data, first_column):
    write_csv(data, HEADER[first_column:], [row[first_column:] for row in ROWS])
    with open_for_review(data) as analysis:
        analysis.review_index.keys.prepare()
        for filler in range(MAX_ENTRIES):
            analysis.loaded.table.cached(("filler", filler), dict)
        with row_work(allowed=False):
            analysis.review_index.review([C], FIRST_REVIEWER, verdict="confirmed")
        assert list(analysis.review_index.reviews) == [C]
