"""Guessing which column is which."""

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.core.errors import Question
from misslens.reading.columns import roles
from misslens.reading.columns.id_columns import guess_id, is_row_index
from tests.reading.files import answers, opened_table, read, read_error


@pytest.mark.parametrize(
    ("header", "label", "score"),
    [
        ("y_pred,y_true,y_prob,amount", "y_true", "y_prob"),
        ("predicted_label,Label,Score,amount", "Label", "Score"),
        ("prediction,isFraud,risk,amount", "isFraud", "risk"),
        ("sex,died,p,age", "died", "p"),
        ("flagged,label,real_time_score,amount", "label", "real_time_score"),
        ("flagged,label,hybrid_score,amount", "label", "hybrid_score"),
        ("flagged,label,score_at_signup,score_count", "label", "score_at_signup"),
    ],
)
def test_clear_guesses(write, header, label, score):
    path = write(f"{header}\n0,1,0.9,40\n1,0,0.2,22\n1,1,0.4,35\n")
    assert read(path).guessed == {"label": label, "score": score}


@pytest.mark.parametrize("name", ["prediction", "ypred", "y_hat", "is_flagged", "is_blocked", "model_output", "sex"])
def test_a_decision_or_a_trait_is_not_the_label(write, name):
    path = write(f"{name},score\n1,0.9\n0,0.2\n")
    read_error(path, "is the label?", "--label", kind=Question)


def test_a_column_named_fraud_may_be_a_decision_that_misses_most_of_its_truth(write):
    rows = [f"{row % 100 == 0:d},{row % 10 == 0:d},{row * 37 % 61 / 100}" for row in range(600)]
    path = write("\n".join(["fraud,lost_money,score", *rows]))
    assert answers(read_error(path, kind=Question)) == [{"label": "fraud"}, {"label": "lost_money"}]


def test_decisions_serve_as_scores(write):
    path = write("label,prediction\n1,1\n0,1\n1,0\n")
    assert read(path).scores == [1, 1, 0]


def test_equally_likely_columns_are_offered(write):
    path = write("label,prob_0,prob_1\n1,0.1,0.9\n0,0.8,0.2\n")
    question = read_error(path, "--score", kind=Question)
    assert answers(question) == [{"score": "prob_0"}, {"score": "prob_1"}]


def test_a_word_in_the_score_does_not_make_another_column_the_score(write):
    path = write("label,risk_score,amount\n1,0.9,4\n0,error,3\n1,0.2,7\n")
    read_error(path, "row 2", "risk_score", "error")


def test_an_empty_score_does_not_make_another_column_the_score(write):
    path = write("label,risk_score,amount\n1,,4\n0,,3\n")
    assert read(path).guessed["score"] == "risk_score"


def test_named_columns(write):
    path = write("Truth , My  Score,x,x\n1,0.9,1,2\n0,0.2,3,4\n")
    assert read(path, label="truth", score=" my score ").guessed == {}
    read_error(path, "no column “risk”", "Truth", score="risk")
    read_error(path, "2 columns named “x”", score="x")
    read_error(path, "both the label and the score", label="truth", score="truth")


def test_ids_times_and_weights(write):
    path = write(",case_id,seen,n,label\n0,A1,2024-06-01,3,1\n1,A2,2024-06-02,3,0\n")
    with opened_table(path) as table:
        assert guess_id(table) == "case_id"
        assert roles.time_candidates(table) == [2]
        assert roles.guess_weight(table) == "n"
        assert is_row_index(table, 0)


def test_a_patients_number_is_an_id_and_uric_acid_is_not(write):
    path = write("Uric acid,Patient no.,label\n7.1,1,1\n4.25,2,0\n5,3,0\n")
    with opened_table(path) as table:
        assert guess_id(table) == "Patient no."
    assert read(path, label="label").guessed["score"] == "Uric acid"
    with opened_table(write("paperid,label\n2301.10001,1\n2301.10002,0\n")) as table:
        assert guess_id(table) == "paperid"


@pytest.mark.parametrize(
    ("column", "options", "names"),
    [
        ("is_fraud", {}, ("fraud", "not fraud")),
        ("Spam", {}, ("spam", "not spam")),
        ("fraud", {"positive": "0"}, ("positive", "negative")),
        ("label", {}, ("positive", "negative")),
        ("y_true", {}, ("positive", "negative")),
    ],
)
def test_ones_and_zeros_take_the_name_of_a_column_that_says_what_they_are(tmp_path, column, options, names):
    (tmp_path / "d.csv").write_text(f"score,{column}\n0.9,1\n0.1,0\n")
    with open_analysis(tmp_path / "d.csv", {"label": column, "score": "score", **options}) as analysis:
        assert analysis.loaded.dataset.class_names == names
