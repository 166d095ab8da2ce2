"""A guess is checked against the data before it is used."""

import numpy as np
import pytest

from misslens.core.errors import Question
from misslens.reading.columns.id_columns import guess_id
from tests.reading.files import answers, opened_table, read, read_error

RANDOM = np.random.default_rng(5)
TRUTH = RANDOM.integers(0, 2, 60)
SCORE = np.round(np.clip(0.35 + 0.3 * TRUTH + RANDOM.normal(0, 0.17, 60), 0.01, 0.99), 3)
DECISION = (SCORE >= 0.5).astype(int)
CONFIDENCE = np.round(np.maximum(SCORE, 1 - SCORE), 3)
COIN = RANDOM.integers(0, 2, 60)
CREDIT = RANDOM.integers(400, 850, 60)
SHARE = np.round(RANDOM.random(60), 3)
TRUE_CLASS = [0, 1, 2, 0, 1, 2, 0, 1, 2]
PREDICTED_CLASS = [0, 1, 2, 1, 2, 0, 0, 1, 2]


def words(codes, *names):
    return [names[code] for code in codes]


def as_csv(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def table(write):
    return lambda columns: write(as_csv(columns))


def offered(path, role, **options):
    question = read_error(path, f"--{role}", kind=Question, **options)
    return [answer[role] for answer in answers(question)]


@pytest.mark.parametrize(
    "columns",
    [
        {"Defaulted": TRUTH, "Label": DECISION, "Score": SCORE},
        {"Defaulted": TRUTH, "Label": DECISION, "Score": CONFIDENCE},
        {"Defaulted": words(TRUTH, "paid", "lost"), "Label": words(DECISION, "paid", "lost"), "Score": SCORE},
        {"Defaulted": words(TRUTH, "paid", "lost"), "Label": words(DECISION, "L0", "L1"), "Score": SCORE},
        {"Defaulted": TRUTH, "Label": COIN, "flagged": words(COIN, "no", "yes"), "Score": SCORE},
        {"Defaulted": TRUTH, "Label": DECISION, "prediction": DECISION},
    ],
)
def test_a_label_that_is_the_detectors_output_is_asked_about(table, columns):
    assert offered(table(columns), "label") == ["Defaulted", "Label"]


def test_a_named_label_is_not_doubted(table):
    path = table({"Defaulted": TRUTH, "Label": DECISION, "Score": SCORE})
    assert read(path, label="Label").labels == DECISION.tolist()


@pytest.mark.parametrize("others", [{}, {"region": words(COIN, "EU", "US")}, {"prediction": DECISION}])
def test_a_perfect_detector_needs_no_option(table, others):
    assert read(table({"label": DECISION, "score": SCORE} | others)).labels == DECISION.tolist()


def test_scored_labels_are_decisions(table):
    path = table({"Lapsed": TRUTH, "Scored Labels": DECISION, "Scored Probabilities": SCORE})
    assert read(path).guessed == {"label": "Lapsed", "score": "Scored Probabilities"}


def test_later_rows_can_raise_a_doubt_and_can_lift_one(table):
    quiet = [0] * 1500
    scores = [*np.linspace(0.01, 0.2, 1500), *SCORE]
    path = table({"Defaulted": [*quiet, *TRUTH], "Label": [*quiet, *DECISION], "Score": scores})
    assert offered(path, "label") == ["Defaulted", "Label"]

    labels = [*np.tile(DECISION, 25), *TRUTH]
    path = table({"member": np.tile(COIN, 26), "label": labels, "score": np.tile(SCORE, 26)})
    assert read(path).labels == labels


def test_whether_the_model_was_right_is_not_the_truth(table):
    columns = {"prediction": words(DECISION, "benign", "malignant"), "probability": SCORE}
    columns["is_correct"] = TRUTH == DECISION
    assert offered(table(columns), "label") == ["is_correct"]
    columns["finding"] = words(TRUTH, "benign", "malignant")
    assert offered(table(columns), "label") == ["finding", "is_correct"]


def test_correctness_is_the_label_of_a_bare_confidence(table):
    assert read(table({"is_correct": TRUTH, "confidence": SCORE})).labels == TRUTH.tolist()


@pytest.mark.parametrize("feature", ["Married", "is_member"])
def test_a_yes_no_feature_does_not_beat_the_truth(table, feature):
    path = table({feature: words(COIN, "No", "Yes"), "fate": words(TRUTH, "Stayed", "Left"), "probability": SCORE})
    assert offered(path, "label") == ["fate", feature]


def test_a_truth_that_the_first_rows_hide_is_found(table):
    order = np.argsort(np.tile(TRUTH, 50), kind="stable")
    truth, coin, score = (np.tile(column, 50)[order] for column in (TRUTH, COIN, SCORE))
    path = table({"Married": coin, "fate": words(truth, "Stayed", "Left"), "probability": score})
    assert offered(path, "label") == ["fate", "Married"]


def test_a_feature_of_three_values_may_drive_the_score(table):
    age = np.digitize(SCORE + SHARE / 4, [0.5, 0.75])
    path = table({"age": words(age, "old", "middle", "young"), "recid": TRUTH, "score": SCORE})
    assert read(path).guessed["label"] == "recid"


def test_features_and_score_bands_do_not_unsettle_the_truth(table):
    path = table({"died": TRUTH, "ward": words(COIN, "A", "B"), "band": words(DECISION, "low", "high"), "p": SCORE})
    assert read(path).guessed["label"] == "died"


@pytest.mark.parametrize(
    ("others", "rivals"),
    [
        ({"predict": DECISION, "p0": np.round(1 - SCORE, 3), "p1": SCORE}, ["p0", "p1"]),
        ({"p1": SCORE}, ["p1"]),
        ({"y_pred": SCORE}, ["y_pred"]),
        ({"y_pred": DECISION}, ["y_pred"]),
        ({"stay": np.round(1 - SCORE, 3), "leave": SCORE}, ["stay", "leave"]),
        ({"out": [f'"[{1 - score:.3f}, {score}]"' for score in SCORE]}, ["out[0]", "out[1]"]),
    ],
)
def test_a_feature_does_not_beat_the_models_output(table, others, rivals):
    path = table({"CreditScore": CREDIT, "target": TRUTH} | others)
    assert offered(path, "score") == [*rivals, "CreditScore"]


def test_a_prediction_that_is_quiet_at_first_still_counts(table):
    columns = {"CreditScore": np.tile(CREDIT, 21), "target": np.tile(TRUTH, 21), "y_pred": [*[0] * 1200, *DECISION]}
    assert offered(table(columns), "score") == ["y_pred", "CreditScore"]


def test_a_share_does_not_beat_a_prediction(table):
    path = table({"label": TRUTH, "utilisation": SHARE, "prediction": DECISION})
    assert offered(path, "score") == ["prediction", "utilisation"]


@pytest.mark.parametrize("others", [{"utilisation": SHARE}, {"prediction": DECISION}, {"flagged": COIN}, {"p1": SCORE}])
def test_a_score_that_nothing_contradicts_is_taken(table, others):
    path = table({"label": TRUTH, "risk_score": np.round(SCORE * 1000)} | others)
    assert read(path).guessed["score"] == "risk_score"


def test_a_list_of_probabilities_is_not_passed_over(table):
    lists = [f'"[{1 - score:.3f}, {score}]"' for score in SCORE]
    path = table({"label": TRUTH, "prediction": DECISION, "probs": lists})
    assert read(path).scores == SCORE.tolist()
    assert offered(path, "score", positive="0") == ["probs[0]", "probs[1]"]
    unexplained = table({"label": TRUTH, "prediction": COIN, "probs": lists})
    assert offered(unexplained, "score") == ["probs[0]", "probs[1]"]


def test_a_decision_is_offered_beside_several_shares(table):
    path = table({"label": TRUTH, "digits": SHARE, "capitals": SHARE[::-1], "predicted_fake": DECISION})
    assert offered(path, "score") == ["predicted_fake", "digits", "capitals"]


def test_predicted_class_names_are_a_score(table):
    names = ("safe", "spam", "abuse")
    path = table({"label": words(TRUE_CLASS, *names), "pred_label": words(PREDICTED_CLASS, *names)})
    result = read(path, positive="abuse", rest_negative=True)
    assert result.scores == [code == 2 for code in PREDICTED_CLASS]


def test_a_judges_label_is_not_taken_for_the_truth_unasked(table):
    path = table({"expected_block": TRUTH, "judge_label": COIN, "score": SCORE})
    assert offered(path, "label") == ["expected_block", "judge_label"]
    assert read(table({"judge_label": TRUTH, "score": SCORE})).labels == TRUTH.tolist()


def test_where_a_label_came_from_is_not_the_label(table):
    path = table({"y": TRUTH, "prob": SCORE, "label_source": words(COIN, "lexicon", "model")})
    assert read(path).guessed["label"] == "y"


def test_a_confidence_in_one_of_three_verdicts_is_asked_about(table):
    verdicts = words(DECISION * (1 + COIN), "benign", "attack", "suspicious")
    path = table({"truth": TRUTH, "judge_label": verdicts, "judge_score": CONFIDENCE})
    read_error(path, "--confidence-of", kind=Question)


@pytest.mark.parametrize("positive", [0, 2])
def test_a_model_that_never_predicts_the_third_class_gives_classes(table, positive):
    predicted = [code % 2 for code in TRUE_CLASS]
    path = table({"y_true": TRUE_CLASS, "y_pred": predicted})
    result = read(path, score="y_pred", positive=str(positive), rest_negative=True)
    assert [score >= 0.5 for score in result.scores] == [code == positive for code in predicted]


def test_alerts_for_one_of_three_classes_stay_alerts(table):
    alerts = [int(code == 2) for code in TRUE_CLASS]
    result = read(table({"y_true": TRUE_CLASS, "y_pred": alerts}), score="y_pred", positive="2", rest_negative=True)
    assert result.scores == alerts
    assert "1 is read as an alert" in result.warnings["reading"]


@pytest.mark.parametrize(
    "other", [[0.5] * 60, [f"10.0.{n}.7" for n in range(60)], [f"192.168.100.{n + 100}" for n in range(60)]]
)
def test_a_constant_or_an_address_is_no_score(table, other):
    assert read(table({"label": TRUTH, "source": other, "alert": DECISION})).guessed["score"] == "alert"
    read_error(table({"label": TRUTH, "source": other}), "is the score?", kind=Question)


def test_a_constant_that_is_named_as_a_score_is_asked_about(table):
    path = table({"label": TRUTH, "score_threshold": [0.5] * 60, "output": SCORE})
    assert offered(path, "score") == ["score_threshold", "output"]


def test_a_score_may_be_constant_at_first(table):
    path = table({"label": np.tile(TRUTH, 21), "output": [*[0.03] * 1200, *SCORE], "cut": [0.5] * 1260})
    assert read(path).guessed["score"] == "output"


@pytest.mark.parametrize("named", [{}, {"label": "target", "score": "prediction_score"}])
def test_the_winning_class_confidence_is_asked_about(table, named):
    path = table({"target": TRUTH, "prediction_label": DECISION, "prediction_score": CONFIDENCE})
    question = read_error(path, "--confidence-of", "--plain-score", kind=Question, **named)
    confidence, plain = answers(question)
    assert read(path, **confidence).scores == pytest.approx(SCORE)
    assert read(path, **plain).scores == pytest.approx(CONFIDENCE)


def test_high_scores_that_give_the_decision_are_plain(table):
    path = table({"label": TRUTH, "prediction": DECISION, "score": 0.5 + SCORE / 2})
    assert read(path).scores == pytest.approx(0.5 + SCORE / 2)


@pytest.mark.parametrize("positive", [0, 1, 2])
def test_class_numbers_are_classes(table, positive):
    path = table({"y_true": TRUE_CLASS, "y_pred": PREDICTED_CLASS})
    result = read(path, score="y_pred", positive=str(positive), rest_negative=True)
    assert [score >= 0.5 for score in result.scores] == [code == positive for code in PREDICTED_CLASS]
    assert f"flagged where it is {positive}" in result.warnings["reading"]


@pytest.mark.parametrize(("name", "positive"), [("y_pred", ["1", "2"]), ("judge", ["2"]), ("predicted_rating", ["2"])])
def test_grades_stay_a_ranking(table, name, positive):
    path = table({"label": TRUE_CLASS, name: PREDICTED_CLASS})
    assert read(path, score=name, positive=positive, rest_negative=True).scores == PREDICTED_CLASS


@pytest.mark.parametrize("codes", [("1", "0"), ("2", "1"), ("1", "-1")])
def test_the_lower_of_two_codes_can_be_positive(table, codes):
    path = table({"label": words(TRUTH, *codes), "prediction": words(DECISION, *codes)})
    assert read(path, positive=codes[1]).scores == DECISION.tolist()
    as_written = [float(code) for code in words(DECISION, *codes)]
    assert read(path, positive=codes[1], lower_is_positive=True).scores == as_written


@pytest.mark.parametrize("name", ["flagged", "prediction"])
def test_an_alert_stays_one_when_zero_is_the_positive_label(table, name):
    assert read(table({"label": 1 - TRUTH, name: DECISION}), positive="0").scores == DECISION.tolist()


@pytest.mark.parametrize(
    ("verdicts", "scores", "ends"),
    [
        (["spam", "ham", "ERROR", "ham"], [1, 0, 0], [1, 0]),
        (["1", "0", "ERROR", "0"], [1, 0, 0], [1, 0]),
        (["0.9", "0.2", "ERROR", "0.4"], [0.9, 0.2, 0.4], [1, 0]),
        (["5", "2", "ERROR", "3"], [5, 2, 3], [np.inf, -np.inf]),
    ],
)
def test_a_stray_word_is_named_and_assignable(table, verdicts, scores, ends):
    path = table({"label": ["spam", "ham", "spam", "ham"], "judge": verdicts})
    options = {"score": "judge", "positive": "spam"}
    question = read_error(path, "row 3", "“ERROR”", "--missing", kind=Question, **options)
    given = [*answers(question), {"unknown": "error"}]
    for answer, score in zip(given, [None, *ends, None], strict=True):
        result = read(path, **options | answer)
        assert result.scores == [*scores[:2], score, scores[2]]
        assert result.labels == [1, 0, 1, 0]


@pytest.mark.parametrize("pattern", ["images/{}.png", "https://example.org/a?b={}", "scan {}.dcm", r"C:\data\{}"])
def test_distinct_paths_are_the_id(table, pattern):
    path = table({"source": [pattern.format(row) for row in range(60)], "label": TRUTH, "score": SCORE})
    with opened_table(path) as opened:
        assert guess_id(opened) == "source"


@pytest.mark.parametrize("pattern", ["1/2/{}", "{}@example.org", "0.{}", "either/or number {}"])
def test_other_distinct_text_is_no_id(table, pattern):
    path = table({"source": [pattern.format(row) for row in range(1950, 2010)], "label": TRUTH, "score": SCORE})
    with opened_table(path) as opened:
        assert guess_id(opened) is None
