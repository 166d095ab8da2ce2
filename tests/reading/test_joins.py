"""Labels, second scores and judgements in files of their own."""

import random

import pytest

from misslens.core.errors import Question
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.reading.columns.labels import LabelQuestion
from tests.reading.files import CLEAN, answers, parquet, read, read_error


@pytest.fixture
def scores_file(write):
    return write("id,score\nA1,0.9\nA2,0.2\nA3,0.4\n")


@pytest.fixture
def write_labels(write):
    def write_file(text):
        return write(text, "labels.csv")

    return write_file


def rows_for_a1(labels):
    """Lines of a labels file that give the id A1 each of these labels."""
    return "".join(f"A1,{label}\n" for label in labels)


def test_every_row_and_every_label_is_accounted_for(write, write_labels):
    scores_file = write("id,score\nA1,0.9\nA2,0.2\nA3,0.4\nA1,0.8\n")
    labels_file = write_labels("ID;label\nA9;1\n A2\t;0\nA1;1\nA2;0\n")
    result = read(scores_file, labels=labels_file)

    assert result.labels == [1, 0, -1, 1, 1]
    assert result.scores == [0.9, 0.2, 0.4, 0.8, None]
    assert result.joined.matched == 3
    assert result.joined.without_label == 1
    assert result.joined.without_score == 1
    assert result.joined.repeated_in_scores == 1
    assert result.joined.repeated_in_labels == 1
    assert list(result.warnings) == ["repeated-ids"]


@pytest.mark.parametrize("arrangement", ["same order", "shuffled", "some", "repeats", "a row without an id"])
def test_a_large_join_equals_looking_up_each_id(write, write_labels, as_if_large, arrangement):
    generator = random.Random(arrangement)
    ids = [f"A{number}" for number in range(30)]
    label_by_id = {f"A{number}": generator.randint(0, 1) for number in range(40)}
    if arrangement == "repeats":
        ids += ids[:3]
    if arrangement == "a row without an id":
        ids[7] = ""
    listed = list(ids)
    if arrangement in ("shuffled", "some"):
        listed = generator.sample(ids if arrangement == "shuffled" else list(label_by_id), 30)
    scores = write("id,score\n" + "".join(f"{case},{row}\n" for row, case in enumerate(ids)))
    labels = write_labels("id,label\n" + "".join(f" {case},{label_by_id.get(case, 1)}\n" for case in listed))

    result = read(scores, labels=labels, id="id", label="label", score="score")
    matches = [bool(case) and case in listed for case in ids]
    unscored = [case for case in listed if not case or case not in ids]
    expected = [label_by_id[case] if is_match else UNKNOWN for case, is_match in zip(ids, matches, strict=True)]
    assert result.labels == expected + [label_by_id.get(case, 1) for case in unscored]
    assert result.scores == [*range(len(ids)), *[None] * len(unscored)]
    assert [row[0] for row in result.rows] == ids + unscored
    assert result.joined.matched == sum(matches)
    assert result.joined.repeated_in_scores == result.joined.repeated_in_labels == len(ids) - 30


@pytest.mark.parametrize("text", ["id\nA3\nA9\n", "A3\nA9\n", "A9\nA3\n", "id,amount\nA3,5\nA9,7\nA3,6\n"])
def test_a_list_of_the_positives(scores_file, write_labels, text):
    result = read(scores_file, labels=write_labels(text), unlisted="negative")
    assert result.labels == [0, 0, 1, 1]
    assert result.scores[-1] is None


def test_a_short_row_deep_in_a_large_labels_file_can_be_padded(scores_file, write_labels, as_if_large):
    rows = "".join(f"B{number},0,x\n" for number in range(20_000))
    labels = write_labels(f"id,label,note\n{rows}A1,1\n{rows.replace('B', 'C')}")
    assert read(scores_file, labels=labels, pad_rows=True).labels[0] == 1


def test_a_bare_list_is_a_question(scores_file, write_labels):
    question = read_error(scores_file, "--unlisted negative", kind=Question, labels=write_labels("id\nA3\n"))
    assert answers(question)[0]["unlisted"] == "negative"


def test_compound_ids_do_not_run_together(write, write_labels):
    scores_file = write("a,b,score\nx | y,z,0.9\nx,y | z,0.2\n")
    labels_file = write_labels("b,a,label\ny | z,x,0\nz,x | y,1\n")
    assert read(scores_file, id=["a", "b"], labels=labels_file).labels == [1, 0]


def test_long_ids_match_exactly_across_formats(tmp_path, write_labels):
    query = "SELECT 1234567890123456780 + range AS id, 0.5 AS score FROM range(2)"
    scores_file = parquet(tmp_path / "data.parquet", query)
    labels_file = write_labels("key,label\n1234567890123456781,1\n1234567890123456780,0\n")
    assert read(scores_file, labels=labels_file, labels_id="key").labels == [0, 1]


@pytest.mark.parametrize("repeats", [["1", "yes"], ["", "1"], ["TRUE", "NA", "1.0"]])
def test_repeats_that_agree(scores_file, write_labels, repeats):
    labels_file = write_labels("id,label\nA2,0\n" + rows_for_a1(repeats))
    assert read(scores_file, labels=labels_file).labels == [1, 0, -1]


@pytest.mark.parametrize(
    ("repeats", "options"),
    [
        (["1", "0"], {}),
        (["1", "no"], {}),
        (["fraud", "ok"], {"positive": "fraud"}),
        (["ok", "fraud"], {"positive": "fraud"}),
        (["pending", "fraud"], {"positive": "fraud", "unknown": "pending"}),
        (["fraud", "pending"], {"positive": "fraud", "unknown": "pending"}),
    ],
)
def test_repeats_that_conflict(scores_file, write_labels, repeats, options):
    labels_file = write_labels("id,label\n" + rows_for_a1(repeats))
    read_error(scores_file, "“A1”", "conflicting", *repeats, labels=labels_file, **options)


def test_a_value_that_only_a_repeat_has_needs_a_meaning(scores_file, write_labels):
    labels_file = write_labels("id,label\nA1,fraud\nA2,ok\nA1,chargeback\n")
    read_error(scores_file, "chargeback", kind=LabelQuestion, labels=labels_file, positive="fraud", negative="ok")
    assert read(scores_file, labels=labels_file, positive=["fraud", "chargeback"]).labels == [1, 0, -1]


@pytest.mark.parametrize(("rows", "message"), [("A1,1,1\nA1,1,0\n", "conflicting"), ("A1,1,\nA1,,0\n", "spreads")])
def test_repeats_lose_no_rating(scores_file, write_labels, rows, message):
    labels_file = write_labels("id,ann,bob\nA2,0,0\n" + rows)
    read_error(scores_file, "“A1”", message, labels=labels_file, rater=["ann", "bob"])


def test_ids_that_do_not_match(write, write_labels):
    scores_file = write("id,score\n007,0.9\n123,0.2\n")
    read_error(scores_file, "“7”", "“007”", "as written", labels=write_labels("id,label\n7,1\n8,0\n"))

    partly_matched = read(scores_file, labels=write_labels("id,label\n7,1\n123,0\n"))
    assert "“7” and “007”" in partly_matched.warnings["ids-nearly-match"]


def test_the_labels_file_overrules_a_label_among_the_scores(write, write_labels):
    labels_file = write_labels("id,label\nA1,0\nA2,1\n")
    assert read(write(CLEAN), labels=labels_file).labels == [0, 1, -1, -1]


def test_each_file_keeps_its_own_way_of_writing_numbers(scores_file, write_labels):
    labels_file = write_labels("id;label;amount\nA1;1;1.234\nA2;0;5\n")
    read_error(scores_file, "1.234", "--decimal", kind=Question, labels=labels_file, cost_fn_column="amount")


def test_a_second_detector_in_its_own_file(write):
    compare_file = write("id,score\nA4,4\nA1,1\nA2,2\n", "other.csv")
    result = read(write(CLEAN), id="id", compare_file=compare_file)
    assert result.dataset.compared[0].score[[0, 1, 3]].tolist() == [1, 2, 4]
    assert "1 row" in result.warnings["comparison-incomplete"]


def test_a_trec_run(write):
    run = write("q1 Q0 d1 1 2.5 mine\nq1\tQ0  d2 2 1.5 mine\n", "run")
    result = read(run, qrels=write("q1 0 d1 2\nq1 0 d3 1\n", "qrels"))
    assert result.labels == [1, -1, 1]
    assert result.scores == [2.5, 1.5, None]

    read_error(run, "TREC", qrels=write("q1 d1\n", "qrels"))
