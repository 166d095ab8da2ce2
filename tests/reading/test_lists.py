"""Lists in cells, whose items become columns."""

import json
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from misslens.reading.inputs import Inputs
from misslens.reading.loading import load_data
from misslens.settings.settings import Settings
from tests.reading.files import LABELS, SCORES, opened_table, parquet, read, read_error

PAIRS = [(round(1 - score, 1), score) for score in SCORES]


@pytest.fixture(params=["small", "large"], autouse=True)
def _either_size(request):
    if request.param == "large":
        request.getfixturevalue("as_if_large")


def csv_of(write, cells, separator=","):
    labels = (LABELS * len(cells))[: len(cells)]
    return write(pd.DataFrame({"label": labels, "p": cells}).to_csv(index=False, sep=separator))


@pytest.mark.parametrize(
    "form",
    [
        "[{}, {}]",
        "[{},{}]",
        "[ {}  {} ]",
        "[[{} {}]]",
        "[{}\n {}]",
        "['{}', '{}']",
        "[np.float32({}), np.float32({})]",
        "array([{}, {}], dtype=float32)",
        "tensor([[{}, {}]], device='cuda:0', grad_fn=<SoftmaxBackward0>)",
        "DenseVector([{}, {}])",
        "(2,[0,1],[{},{}])",
        "SparseVector(2, {{0: {}, 1: {}}})",
        "{{'type': 1, 'size': None, 'indices': None, 'values': array([{}, {}])}}",
    ],
)
@pytest.mark.grid
def test_a_list_of_numbers_in_text(write, form):
    result = read(csv_of(write, [form.format(*pair) for pair in PAIRS], ";"), score="p[1]")
    assert result.names == ("label", "p", "p[0]", "p[1]")
    assert result.scores == SCORES


def test_a_sparse_vector_leaves_out_its_zeros(write):
    path = csv_of(write, ["(2,[1],[1.0])", "(2,[0],[1.0])", "[0.6,0.4]", "(2,[],[])"])
    assert read(path, score="p[1]").scores == [1, 0, 0.4, 0]


def test_lists_in_json_and_dataframes(write):
    frame = pd.DataFrame({"label": LABELS, "p": [list(pair) for pair in PAIRS]})
    path = write(frame.to_json(orient="records", lines=True), "data.jsonl")
    for source in (path, frame, frame.assign(p=list(np.array(PAIRS)))):
        assert read(source, score="p[1]").scores == SCORES


def test_a_typed_list_keeps_its_type(tmp_path):
    query = "FROM (VALUES (1, [0.3, 0.7]::FLOAT[]), (0, [0.5]), (0, NULL)) t(label, p)"
    result = read(parquet(tmp_path / "data.parquet", query), score="p[1]")
    assert result.scores == [np.float32(0.7), None, None]
    assert result.dataset.score.dtype == np.float32


def test_spark_vectors_as_records(write, tmp_path):
    vectors = [
        {"type": 1, "values": [0.1, 0.9]},
        {"type": 0, "size": 2, "indices": [0], "values": [1.0]},
        {"type": 0, "size": 2, "indices": [1], "values": [0.4]},
        None,
    ]
    lines = [json.dumps({"label": label, "p": vector}) for label, vector in zip(LABELS, vectors, strict=True)]
    json_path = write("\n".join(lines), "data.jsonl")
    for path in (json_path, parquet(tmp_path / "data.parquet", f"FROM '{json_path}'")):
        result = read(path, score="p[1]")
        assert result.scores == [0.9, 0, 0.4, None]
        assert "p.values[0]" not in result.names


def test_a_shorter_list_has_no_value_and_a_longer_one_keeps_its_places(write):
    path = csv_of(write, ["[0.1, 0.9]", "[0.2]", "[]", "", "[0.1, 0.7, 0.2]", "[0.1, None]"])
    assert read(path, score="p[1]").scores == [0.9, None, None, None, 0.7, None]


@pytest.mark.grid
@pytest.mark.parametrize("cell", ["0.7", "[0.1, 0.", "[0,1 0,9]", "[0,1, 0,9]", "[0.1 ... 0.9]", "[[1, 2], [3, 4]]"])
def test_a_cell_that_is_no_list_is_reported(write, cell):
    read_error(csv_of(write, ["[0.1, 0.9]", "[0.8, 0.2]", cell]), "row 3", cell, score="p[1]")


@pytest.mark.parametrize("as_text", [json.dumps, repr, lambda records: repr([records]), lambda r: str(np.array(r))])
def test_labelled_scores_in_any_order(write, as_text):
    lists = [[{"label": "it's ok", "score": low}, {"label": 'tóxic "x"', "score": high}] for low, high in PAIRS]
    cells = [as_text(sorted(records, key=lambda record: -record["score"])) for records in lists]
    result = read(csv_of(write, cells), score='p.tóxic "x"')
    assert result.names[2:] == ("p.it's ok", 'p.tóxic "x"')
    assert result.scores == SCORES


def test_labelled_scores_in_parquet(tmp_path):
    first = "[{'label': 'A', 'score': 0.3::FLOAT}, {'label': 'B', 'score': 0.7::FLOAT}]"
    query = f"FROM (VALUES (1, {first}), (0, list_reverse({first})), (0, {first}[:1])) t(label, p)"
    result = read(parquet(tmp_path / "data.parquet", query), score="p.B")
    assert result.scores == [np.float32(0.7), np.float32(0.7), None]
    assert result.dataset.score.dtype == np.float32


def test_the_winning_class_alone_is_no_score_for_each_class(write):
    path = csv_of(write, [repr([{"label": "yes", "score": 0.9}]), repr([{"label": "no", "score": 0.8}])])
    result = read(path, score="p[0].score", confidence_of="p[0].label")
    assert result.names[2:] == ("p[0].label", "p[0].score")
    assert result.scores == [0.9, 0.2]


def test_other_records_go_by_place(write):
    text = "a\\'b\"\n\x01 None"
    cells = [repr([{"a/b": {"v": np.float64(score)}, "ok": True, "text": text, "no": None}]) for score in SCORES]
    result = read(csv_of(write, cells), score="p[0].a/b.v")
    assert result.names[2:] == ("p[0].a/b.v", "p[0].ok", "p[0].text")
    assert result.scores == SCORES
    assert result.rows[0][3:] == ("true", text)


def test_long_lists_do_not_flood_the_table_or_change_the_guesses(write):
    chat = [{"role": "user", "label": turn % 2, "score": 0.5} for turn in range(200)]
    records = [
        {"label": label, "risk": score, "embedding": [0.123] * 768, "ids": [1] * 40, "chat": chat}
        for label, score in zip(LABELS, SCORES, strict=True)
    ]
    result = read(write("\n".join(map(json.dumps, records)), "data.jsonl"))
    assert len(result.names) == 5 + 4 * 3
    assert result.scores == SCORES


def test_items_are_read_only_when_needed(write):
    with opened_table(csv_of(write, ["[0.1, 0.9]", "[0.8, 0.2]"])) as table:
        assert table.derived_columns == {2, 3}
        assert table.column_sample(3) == ["0.9", "0.2"]
        assert not table.holds([3])


def test_a_blind_reviewer_sees_nothing_of_the_list_that_holds_the_score(write):
    with closing(Inputs(csv_of(write, ["[0.1, 0.9]", "[0.8, 0.2]"]))) as inputs:
        assert load_data(inputs, Settings().changed(score="p[1]")).score_columns == {"p", "p[0]", "p[1]"}
