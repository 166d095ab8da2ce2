"""Words for no value, numbers in wrappers, and values beyond a limit."""

import math

import pandas as pd
import pytest

import misslens
from misslens.core.errors import Question
from misslens.reading.columns.labels import LabelQuestion
from tests.reading.files import answers, parquet, read, read_error


@pytest.fixture(params=["small", "large"])
def write_columns(write, request):
    """Writes these columns as a CSV file, which is read once as a small file and once as a large one."""
    if request.param == "large":
        request.getfixturevalue("as_if_large")

    def write_file(separator=",", **columns):
        columns.setdefault("label", [row % 2 for row in range(len(next(iter(columns.values()))))])
        columns.setdefault("score", [0.5] * len(columns["label"]))
        return write(pd.DataFrame(columns).to_csv(index=False, sep=separator))

    return write_file


@pytest.mark.grid
@pytest.mark.parametrize("mark", ["-", ".", r"\N", " - "])
@pytest.mark.parametrize("number", ["0.25", "0,25", "25%"])
def test_marks_for_a_missing_number(write_columns, mark, number):
    assert read(write_columns(score=[mark, number, mark])).scores == [None, 0.25, None]


def test_a_dash_beside_nothing_but_ones_may_be_a_zero(write_columns):
    read_error(write_columns(score=["1", "-", "1"]), "row 2", "--missing", kind=Question)


def test_a_minus_is_still_a_label_and_a_decision(write_columns):
    result = read(write_columns(label=["+", "-", "-"], score=["+", "+", "-"]), positive="+")
    assert result.labels == [1, 0, 0]
    assert result.scores == [1, 1, 0]
    assert read(write_columns(label=["1", "-"]), positive="1").labels == [1, 0]
    read_error(write_columns(label=["1", "-"]), kind=LabelQuestion)


def test_marks_among_labels_that_are_numbers(write_columns):
    path = write_columns(label=["1", "0", ".", "-", r"\N"])
    assert read(path).labels == [1, 0, -1, -1, -1]
    assert read(path, negative=["0", "-"]).labels == [1, 0, -1, 0, -1]


def test_each_stray_word_is_offered_as_missing(write_columns):
    path = write_columns(score=["0.5", "ERROR", "error", "it's time_out", "0.25"])
    first, _, _ = answers(read_error(path, "row 2", "--missing", kind=Question))
    second, _, _ = answers(read_error(path, "row 4", kind=Question, **first))
    assert read(path, **second).scores == [0.5, None, None, None, 0.25]


def test_a_stated_word_is_missing_in_every_role(write_columns):
    path = write_columns(
        label=["1", "0", "?", "1"],
        score=["0.9", "0.2", "0.3", "?"],
        count=["2", "3", "?", "?"],
        loss=["5", "?", "?", "?"],
        seen=["2024-05-31 10:00:00", "?", "-", "2024-06-01 10:00:00"],
    )
    result = read(path, missing="?", weight="count", cost_fn_column="loss", time="seen", where="count>2")
    assert result.labels == [1, 0, -1, 1]
    assert result.scores == [0.9, 0.2, 0.3, None]
    assert result.dataset.weight.tolist() == [2, 3, 0, 0]
    assert result.dataset.matching.tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("time", "word"),
    [
        ("2024-05-31 00:00:00", "1900-01-01 00:00:00"),
        ("2024-05-31 00:00:00", "never"),
        ("31/05/2024", "12/31/9999"),
        ("1717113600", "0"),
        ("1717113600", "never"),
    ],
)
def test_a_stated_word_among_times(write_columns, time, word):
    times = read(write_columns(seen=[word, time, r"\N"]), time="seen", missing=word).dataset.times
    assert times.wall.astype("datetime64[us]").astype("datetime64[D]").astype(str).tolist() == [
        "NaT",
        "2024-05-31",
        "NaT",
    ]


def test_a_number_may_be_the_word_for_no_value(write_columns):
    assert read(write_columns(score=["0.5", "-999", "-999.0"]), missing="-999").scores == [0.5, None, None]
    frame = pd.DataFrame({"label": [1, 0, -999], "score": [0.5, -999, 0.25]}).astype({"score": "float32"})
    result = read(frame, missing="-999")
    assert result.scores == [0.5, None, 0.25]
    assert result.labels == [1, 0, -1]


@pytest.mark.parametrize(
    "pattern",
    [
        "tensor({})",
        "tensor({}, device='cuda:0')",
        "tensor([{}], grad_fn=<SigmoidBackward0>)",
        "[{}]",
        "[[ {}]]",
        "({},)",
        "np.float32({})",
        "[np.float64({})]",
        "array([{}], dtype=float32)",
        "tf.Tensor({}, shape=(), dtype=float32)",
        "Decimal('{}')",
    ],
)
def test_wrapped_numbers_are_guessed_and_read(write, pattern):
    cells = {"y": ["1", "0", "0", "1."], "out": ["0.46", "1.234", "-4.6e-05", "nan"]}
    frame = pd.DataFrame({name: [pattern.format(cell) for cell in column] for name, column in cells.items()})
    result = read(write(frame.to_csv(index=False, sep=";")))
    assert result.labels == [1, 0, 0, 1]
    assert result.scores == [0.46, 1.234, -4.6e-05, None]


@pytest.mark.parametrize("cell", ["tensor([0.46, 0.54])", "[0,46]", "[1 234]", "log(0.46)", "<", "<NA", "<<5"])
def test_what_is_not_one_number_is_refused(write_columns, cell):
    read_error(write_columns(score=["0.5", cell, "0.25"]), "row 2", "not a number")


def test_formula_guards(write):
    result = read(write("y,out\n'-1,'-1.2\n1,'+0.5\n'-1,2.25\n"), positive="1")
    assert result.labels == [0, 1, 0]
    assert result.scores == [-1.2, 0.5, 2.25]


ASSAY = pd.DataFrame({"label": [0, 1, 0, 0, 1, 1, 1], "marker": ["<15", "< 15", "15", "40", "80", ">80", ">80"]})


def codes_of(result):
    return {warning["code"]: warning["text"] for warning in result.json["warnings"]}


@pytest.mark.parametrize("lower_is_positive", [False, True])
@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("threshold", [15, 50, 80])
def test_counts_at_or_inside_the_limits_are_those_of_the_true_values(threshold, strict, lower_is_positive):
    options = {"threshold": threshold, "strict": strict, "lower_is_positive": lower_is_positive}
    result = misslens.evaluate(ASSAY, **options)
    truth = misslens.evaluate(ASSAY.assign(marker=[3, 3, 15, 40, 80, 200, 200]), **options)
    assert result.json["counts"] == truth.json["counts"]
    assert result.json["metrics"]["roc_auc"] == truth.json["metrics"]["roc_auc"]
    assert "4 scores" in codes_of(result)["scores-beyond-limit"]
    assert "approximate" not in codes_of(result)["scores-beyond-limit"]
    assert "threshold-beyond-limit" not in codes_of(result)


@pytest.mark.parametrize("lower_is_positive", [False, True])
@pytest.mark.parametrize(("threshold", "cell"), [(10, "<15"), (81, ">80")])
def test_a_threshold_beyond_a_limit_is_reported(threshold, cell, lower_is_positive):
    result = misslens.evaluate(ASSAY, threshold=threshold, lower_is_positive=lower_is_positive)
    assert cell in codes_of(result)["threshold-beyond-limit"]


@pytest.mark.parametrize(("threshold", "is_known"), [(15, False), (16, True), (80, True)])
@pytest.mark.parametrize(("lower", "upper"), [("≤15", "≥80"), ("<=15", ">=80")])
def test_a_limit_that_a_value_may_equal(lower, upper, threshold, is_known):
    result = misslens.evaluate(pd.DataFrame({"label": [0, 0, 1], "score": [lower, "40", upper]}), threshold=threshold)
    assert result.json["counts"]["tp"] == 1
    assert ("threshold-beyond-limit" not in codes_of(result)) == is_known


@pytest.mark.parametrize("other", ["<10", "12"])
def test_an_unknown_order_is_reported(other):
    result = misslens.evaluate(pd.DataFrame({"label": [0, 0, 1], "score": ["<15", other, "40"]}), threshold=20)
    assert "approximate" in codes_of(result)["scores-beyond-limit"]


def test_limits_are_written_like_the_other_numbers(write_columns):
    scores = read(write_columns(";", score=["<0,5%", "12,5%", "> 99%"])).scores
    assert scores == [math.nextafter(0.005, 0), 0.125, math.nextafter(0.99, 1)]


@pytest.mark.parametrize("role", ["weight", "cost_fn_column", "cost_fp_column"])
def test_a_limit_is_no_amount(write_columns, role):
    read_error(write_columns(amount=["20", "<15"]), "row 2", "is a limit", **{role: "amount"})


def test_a_filter_must_lie_inside_the_limits(write_columns):
    path = write_columns(age=["20", ">89", "89"])
    assert read(path, where="age>89").dataset.matching.tolist() == [False, True, False]
    read_error(path, ">89", "either side", where="age>95")


def test_a_no_break_space_makes_no_second_slice_or_entity(write):
    frame = pd.DataFrame({"label": [1, 0], "score": [0.9, 0.2], "region": ["North West", "North\xa0West"]})
    assert list(misslens.evaluate(frame, slice="region").json["slices"]["region"]) == ["North West"]

    scores = write("time,host,score\n2024-05-31 10:00:00,web\xa0one,0.9\n2024-05-31 12:00:00,web\xa0one,0.1\n")
    log = write("start,end,host\n2024-05-31 09:00:00,2024-05-31 11:00:00,web one\n", "log.csv")
    result = misslens.evaluate(scores, incidents=log, time="time", entity="host", unit="rows", threshold=0.5)
    assert result.json["counts"]["tp"] == 1


def test_zoned_times_in_nanoseconds(tmp_path):
    written = ["2025-01-02 04:59:59.999999999+00:00", None]
    times = pd.to_datetime(written).as_unit("ns").tz_convert("Asia/Tokyo")
    in_frame = pd.DataFrame({"label": [1, 0], "score": 0.5, "time": times})
    in_file = parquet(
        tmp_path / "times.parquet",
        f"SELECT 1 AS label, 0.5 AS score, unnest(['{written[0]}', NULL])::TIMESTAMPTZ_NS AS time",
    )
    for source in (in_frame, in_file):
        wall = read(source, time="time", timezone="America/New_York").dataset.times.wall
        assert wall.astype("datetime64[us]").astype(str).tolist() == ["2025-01-01T23:59:59.999999", "NaT"]
