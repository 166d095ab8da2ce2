"""A second detector is read and judged exactly as the first is, through the public API and on real files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle

import duckdb
import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.core.errors import Question

ROWS = 120
ROW = np.arange(ROWS)
START = pd.Timestamp("2025-01-01")


def sample_rows(seed=0):
    """Two hosts, each with a row every ten minutes and five runs of four positives. Only the score has a seed."""
    step = ROW // 2
    label = step % 12 >= 8
    noise = np.random.default_rng(seed).normal(0, 0.2, ROWS)
    return pd.DataFrame(
        {
            "id": [f"case{row}" for row in ROW],
            "time": START + pd.to_timedelta(10 * step, unit="min"),
            "host": np.where(ROW % 2, "a", "b"),
            "topic": [f"topic{row % 5}" for row in ROW],
            "part": np.where(step < 36, "tune", "test"),
            "copies": 1 + ROW % 3,
            "amount": 5 + ROW % 7,
            "label": label.astype(int),
            "score": np.clip(0.35 + 0.3 * label + noise, 0, 1).round(1),
        }
    )


def with_gaps(rows):
    return rows.assign(score=rows.score.mask(ROW % 11 == 5))


def as_low_scores(rows):
    return rows.assign(score=(1 - rows.score).round(1))


def as_decisions(rows):
    return rows.assign(score=np.where(rows.score >= 0.5, "yes", "no"))


def as_confidence(rows):
    confidence = np.maximum(rows.score, 1 - rows.score).round(1)
    return rows.assign(predicted=(rows.score >= 0.5).astype(int), score=confidence)


def as_float32(rows):
    return rows.astype({"score": np.float32})


def write_csv(rows, stem):
    path = stem.with_suffix(".csv")
    rows.to_csv(path, index=False)
    return path


def write_with_decimal_commas(rows, stem):
    path = stem.with_suffix(".csv")
    rows.to_csv(path, index=False, sep=";", decimal=",")
    return path


def write_parquet(rows, stem):
    path = stem.with_suffix(".parquet")
    with duckdb.connect() as connection:
        connection.from_df(rows).write_parquet(str(path))
    return path


@dataclass
class Scenario:
    """One way to write scores, with the options that read them."""

    options: dict = field(default_factory=dict)
    edits: tuple = ()
    write: Callable = write_csv

    def __add__(self, other):
        write = self.write if other.write is write_csv else other.write
        return Scenario(self.options | other.options, self.edits + other.edits, write)

    def rows(self, seed=0):
        rows = sample_rows(seed)
        for edit in self.edits:
            rows = edit(rows)
        return rows

    @property
    def can_be_negated(self):
        return as_decisions not in self.edits and as_confidence not in self.edits


LOWER = Scenario({"lower_is_positive": True}, (as_low_scores,))
STRICT = Scenario({"strict": True})
CONFIDENCE = Scenario({"confidence_of": "predicted"}, (as_confidence,))
LEFT_OUT = Scenario({"unscored": "left-out"}, (with_gaps,))
UNFLAGGED = Scenario({"unscored": "unflagged"}, (with_gaps,))
COMMAS = Scenario({"decimal": "comma"}, write=write_with_decimal_commas)
FLOAT32 = Scenario(edits=(as_float32,), write=write_parquet)
WEIGHTS = Scenario({"weight": "copies"})
COSTS = Scenario({"cost_fn_column": "amount", "cost_fp_column": "copies"})
FILTERS = Scenario({"where": "amount>5", "time": "time", "from_": "2025-01-01 00:30"})
HELD_OUT = Scenario({"split": "part", "held_out_value": "test"})
INCIDENTS = Scenario({"incident_runs": True, "time": "time", "entity": "host"})
BY_INCIDENT = INCIDENTS + Scenario({"unit": "incidents"})
WINDOWS = BY_INCIDENT + Scenario({"quiet_window": "30m", "lead": "10m", "deadline": "20m"})
QUERY = Scenario({"query": "topic", "id": "id"})
TOP = QUERY + Scenario({"top": 5})

SCENARIOS = {
    "plain": Scenario(),
    "lower": LOWER,
    "strict": STRICT,
    "confidence": CONFIDENCE,
    "left out": LEFT_OUT,
    "unflagged": UNFLAGGED,
    "decisions": Scenario(edits=(as_decisions,)),
    "commas": COMMAS,
    "float32": FLOAT32,
    "weights and costs": WEIGHTS + COSTS,
    "filtered and held out": FILTERS + HELD_OUT,
    "incidents by row": INCIDENTS,
    "by incident": BY_INCIDENT,
    "quiet windows": WINDOWS,
    "query": QUERY,
    "top": TOP,
    "lower strict float32 unflagged": LOWER + STRICT + UNFLAGGED + FLOAT32,
    "confidence commas weights left out": LEFT_OUT + CONFIDENCE + COMMAS + WEIGHTS,
    "confidence float32 strict windows": CONFIDENCE + FLOAT32 + STRICT + WINDOWS,
    "lower unflagged windows costs held out": LOWER + UNFLAGGED + WINDOWS + COSTS + HELD_OUT,
    "lower top with gaps": LOWER + LEFT_OUT + TOP,
    "confidence top": CONFIDENCE + TOP,
}
PLACES = ["same column", "copy", "negated copy", "file by id", "file by time"]
THRESHOLD_CHOICES = [
    {"threshold": 0.7, "compare_threshold": 0.7},
    {"threshold": 0.3},
    {"choose": "cost"},
    {"choose": "f1"},
    {"choose": "youden"},
    {"min_recall": 0.5},
    {"min_precision": 0.4},
    {"min_specificity": 0.8},
    {"max_alerts": 20},
]


def evaluate(path, **options):
    return misslens.evaluate(path, **{"label": "label", "score": "score"} | options).json


def outcomes(section):
    """The counts, metrics and total cost in a section of the JSON: by row, and then by incident."""
    by_unit = [section, section["incidents"]] if "incidents" in section else [section]
    return [(outcome["counts"], outcome["metrics"], outcome["cost"]["total"]) for outcome in by_unit]


def warning_codes(report):
    return [warning["code"] for warning in report["warnings"]]


def write_second_file(scenario, rows, keys, folder):
    """The detector's columns and the keys that join them, in another order."""
    columns = [*keys, *rows.columns.intersection(["score", "predicted"])]
    return scenario.write(rows[columns].sample(frac=1, random_state=0), folder / "second")


def place_twin(scenario, place, folder):
    """Writes the scenario's detector twice. Returns the main file, and the options that compare the two."""
    rows = scenario.rows()
    if place == "same column":
        options = {"compare": "score"}
    elif place == "copy":
        rows["twin"] = rows.score
        options = {"compare": "twin"}
    elif place == "negated copy":
        rows["twin"] = -rows.score
        direction = "high" if scenario.options.get("lower_is_positive") else "low"
        options = {"compare": "twin", "compare_direction": direction}
    elif place == "file by id":
        options = {"compare_file": write_second_file(scenario, rows, ["id"], folder), "id": "id"}
    else:
        second_file = write_second_file(scenario, rows, ["time", "host"], folder)
        options = {"compare_file": second_file, "time": "time", "entity": "host"}
    return scenario.write(rows, folder / "main"), scenario.options | options


def is_possible(scenario, place):
    if place == "negated copy":
        return scenario.can_be_negated
    # An id, where there is one, is what joins the files.
    return place != "file by time" or "id" not in scenario.options


TWINS = [(name, place) for name in SCENARIOS for place in PLACES if is_possible(SCENARIOS[name], place)]


def assert_no_difference(report):
    comparison = report["comparison"]
    assert comparison["roc_auc"] == {"difference": 0, "p": 1}
    for side in ("positives", "negatives"):
        assert comparison[side]["only_first"] == 0
        assert comparison[side]["only_second"] == 0
    assert outcomes(comparison) == outcomes(report)
    assert "comparison-incomplete" not in warning_codes(report)


def for_place(choice, place):
    if place == "negated copy" and "compare_threshold" in choice:
        return choice | {"compare_threshold": -choice["compare_threshold"]}
    return choice


def twins_with_choices():
    """Every second twin has no threshold and the others take the choices in turn: all pairings would take minutes."""
    choices = cycle(THRESHOLD_CHOICES)
    for index, (name, place) in enumerate(TWINS):
        takes_a_choice = index % 2 == 1 and "top" not in SCENARIOS[name].options
        yield name, place, next(choices) if takes_a_choice else {}


@pytest.mark.parametrize(("name", "place", "choice"), list(twins_with_choices()), ids=str)
@pytest.mark.grid
def test_a_detector_does_not_differ_from_itself(name, place, choice, tmp_path):
    path, options = place_twin(SCENARIOS[name], place, tmp_path)
    assert_no_difference(evaluate(path, **options, **for_place(choice, place)))


@pytest.mark.parametrize("options", [{"threshold": 0.7}, {"threshold": 0.3, "strict": True}, {"threshold": "none"}])
def test_a_float32_score_does_not_differ_from_its_copy_in_double_precision(options, tmp_path):
    rows = FLOAT32.rows()
    rows["twin"] = rows.score.astype(float)
    assert_no_difference(evaluate(write_parquet(rows, tmp_path / "main"), compare="twin", **options))


@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.grid
def test_a_compared_detector_has_the_outcome_that_it_has_alone(name, tmp_path):
    scenario = SCENARIOS[name]
    options = scenario.options | {"id": "id"}
    if "top" not in options:
        options["choose"] = "youden"
    other_rows = scenario.rows(seed=1)
    alone = evaluate(scenario.write(other_rows, tmp_path / "alone"), **options)
    second_file = write_second_file(scenario, other_rows, ["id"], tmp_path)
    report = evaluate(scenario.write(scenario.rows(), tmp_path / "main"), compare_file=second_file, **options)

    comparison = report["comparison"]
    assert comparison["threshold"] == alone["threshold"]
    assert outcomes(comparison) == outcomes(alone)


def cells(section):
    return tuple(section["counts"][cell] for cell in ("tp", "fp", "fn", "tn"))


@pytest.mark.parametrize("unit", ["rows", "incidents"])
def test_a_case_that_only_one_detector_scored_stays_in_as_unflagged(unit, tmp_path):
    rows = pd.DataFrame(
        {
            "label": [1, 0, 1, 0, 1, 0],
            "score": [0.9, 0.9, None, None, 0.9, 0.1],
            "other": [None, None, 0.9, 0.9, 0.9, 0.1],
        }
    )
    path = write_csv(rows, tmp_path / "main")
    options = {"compare": "other", "threshold": 0.5, "compare_threshold": 0.5, "incident_runs": True, "unit": unit}
    report = evaluate(path, unscored="unflagged", **options)
    comparison = report["comparison"]
    assert cells(comparison) == (2, 1, 1, 2)
    assert cells(comparison["incidents"]) == (2, 1, 1, 2)
    for side in ("positives", "negatives"):
        assert comparison[side]["only_first"] == 1
        assert comparison[side]["only_second"] == 1
    assert "comparison-incomplete" in warning_codes(report)

    left_out = evaluate(path, **options)["comparison"]
    assert cells(left_out) == (1, 0, 0, 1)


# At 0.5, `other` gives these counts as a plain score and as the confidence in each column of predicted classes.
AS_PLAIN = (3, 3, 0, 0)
AS_CONFIDENCE_IN_PREDICTED = (2, 1, 1, 2)
AS_CONFIDENCE_IN_ITS_OWN = (1, 0, 2, 3)
CONFIDENCES = pd.DataFrame(
    {
        "id": list("abcdef"),
        "label": [1, 1, 1, 0, 0, 0],
        "predicted": [1, 1, 0, 1, 0, 0],
        "score": [0.9, 0.8, 0.6, 0.7, 0.9, 0.8],
        "other_predicted": [1, 0, 0, 0, 0, 0],
        "other": [0.7, 0.9, 0.8, 0.6, 0.6, 0.9],
        "probability": [0.9, 0.8, 0.7, 0.2, 0.1, 0.6],
    }
)


def compare_with_confidence(folder, rows=CONFIDENCES, second_rows=None, **options):
    defaults = {"id": "id", "confidence_of": "predicted", "threshold": 0.5, "compare_threshold": 0.5}
    if second_rows is not None:
        defaults["compare_file"] = write_csv(second_rows, folder / "second")
    return evaluate(write_csv(rows, folder / "main"), **defaults | options)


def test_a_plain_probability_beside_a_confidence_is_read_as_it_stands(tmp_path):
    report = compare_with_confidence(tmp_path, compare="probability")
    assert cells(report["comparison"]) == (3, 1, 0, 2)


def test_a_plain_probability_in_a_second_file_is_read_as_it_stands(tmp_path):
    second_rows = CONFIDENCES[["id", "predicted", "probability"]]
    report = compare_with_confidence(tmp_path, second_rows=second_rows, compare="probability")
    assert cells(report["comparison"]) == (3, 1, 0, 2)


def test_a_score_above_1_is_no_confidence(tmp_path):
    rows = CONFIDENCES.assign(other=CONFIDENCES.other * 10)
    assert cells(compare_with_confidence(tmp_path, rows, compare="other")["comparison"]) == AS_PLAIN


def test_a_score_that_could_be_a_confidence_is_asked_about_and_each_answer_works(tmp_path):
    with pytest.raises(Question, match="could be a confidence too") as asked:
        compare_with_confidence(tmp_path, compare="other")
    reports = [compare_with_confidence(tmp_path, compare="other", **answer) for _, answer in asked.value.choices]
    assert [cells(report["comparison"]) for report in reports] == [AS_PLAIN, AS_CONFIDENCE_IN_PREDICTED]


def test_a_second_file_without_predicted_classes_is_not_offered_them(tmp_path):
    with pytest.raises(Question) as asked:
        compare_with_confidence(tmp_path, second_rows=CONFIDENCES[["id", "score"]])
    assert [answer for _, answer in asked.value.choices] == [{"compare_confidence_of": "none"}]


def test_a_second_file_laid_out_like_the_first_has_its_own_predicted_classes(tmp_path):
    second_rows = CONFIDENCES.assign(score=CONFIDENCES.other, predicted=CONFIDENCES.other_predicted)
    report = compare_with_confidence(tmp_path, second_rows=second_rows)
    assert cells(report["comparison"]) == AS_CONFIDENCE_IN_ITS_OWN


def test_another_column_of_a_second_file_is_asked_about(tmp_path):
    with pytest.raises(Question, match=r"“other in second\.csv” could be a confidence"):
        compare_with_confidence(tmp_path, second_rows=CONFIDENCES, compare="other")


@pytest.mark.parametrize("confidence_of", ["predicted", None])
def test_a_second_detector_can_name_its_own_predicted_classes(confidence_of, tmp_path):
    options = {"compare": "other", "compare_confidence_of": "other_predicted", "confidence_of": confidence_of}
    assert cells(compare_with_confidence(tmp_path, **options)["comparison"]) == AS_CONFIDENCE_IN_ITS_OWN


def test_a_missing_column_of_predicted_classes_is_refused(tmp_path):
    with pytest.raises(misslens.Refusal, match="absent"):
        compare_with_confidence(tmp_path, compare="other", compare_confidence_of="absent")


THREE_CLASSES = CONFIDENCES.assign(
    label=["cat", "cat", "cat", "dog", "dog", "fox"],
    predicted=["cat", "cat", "dog", "cat", "fox", "fox"],
    other=[0.7, 0.9, 0.33, 0.6, 0.4, 0.9],
)
CAT_AGAINST_REST = {"positive": "cat", "rest_negative": True, "compare": "other"}


def test_among_three_classes_a_third_could_be_a_confidence(tmp_path):
    with pytest.raises(Question, match="could be a confidence too"):
        compare_with_confidence(tmp_path, THREE_CLASSES, **CAT_AGAINST_REST)


@pytest.mark.parametrize("second_rows", [None, THREE_CLASSES], ids=["same file", "second file"])
@pytest.mark.parametrize(
    ("confidence_of", "compare_confidence_of", "warning_count"),
    [(None, "predicted", 1), ("predicted", "predicted", 1), ("predicted", "none", 1), (None, "none", 0)],
)
def test_a_confidence_among_many_classes_is_warned_of_once(
    confidence_of, compare_confidence_of, warning_count, second_rows, tmp_path
):
    options = {"confidence_of": confidence_of, "compare_confidence_of": compare_confidence_of}
    report = compare_with_confidence(tmp_path, THREE_CLASSES, second_rows, **CAT_AGAINST_REST, **options)
    assert warning_codes(report).count("confidence-of-many-classes") == warning_count
