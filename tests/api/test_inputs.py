"""Keywords, arrays, Arrow tables and second DataFrames."""

import inspect
from typing import Literal, get_args, get_origin, get_type_hints

import duckdb
import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.api.options import File, Files, Options
from misslens.settings import kinds
from misslens.settings.settings import FILE_LISTS, FILES, SPECS
from tests.api.frames import ROLES, counts_of, payments

FRAME = payments()
COUNTS = counts_of(FRAME.label, FRAME.score)


def test_each_setting_is_a_typed_keyword():
    hints = get_type_hints(Options)
    assert set(hints) == set(SPECS), "add a line to api/options.py"
    for name, spec in SPECS.items():
        literals = [get_args(part) for part in get_args(hints[name]) if get_origin(part) is Literal]
        assert literals == ([tuple(spec.kind.choices)] if spec.kind.choices else []), name
        assert (hints[name] == bool | None) == (spec.kind is kinds.FLAG), name
        assert (hints[name] == File) == (name in FILES), name
        assert (hints[name] == Files) == (name in FILE_LISTS), name
    for function in (misslens.evaluate, misslens.show):
        assert set(SPECS) < set(inspect.signature(function).parameters)


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(misslens.Refusal, match="Did you mean 'min_recall'"):
        misslens.evaluate(FRAME, min_recal=0.9)


@pytest.mark.parametrize("convert", [np.array, list, pd.Series, lambda values: values.to_numpy()[:, None]])
def test_arrays_count_as_pandas_does(convert):
    result = misslens.evaluate(label=convert(FRAME.label), score=convert(FRAME.score), threshold=0.5)
    assert result.counts.cells == COUNTS


def test_any_role_takes_an_array():
    weight = np.arange(len(FRAME)) % 3 + 1
    options = {"threshold": 0.5, "cost_fp": 2}
    by_arrays = misslens.evaluate(
        label=FRAME.label,
        score=FRAME.score.to_numpy(),
        weight=weight,
        cost_fn_column=FRAME.amount,
        slice={"channel": list(FRAME.channel)},
        compare={"v2": FRAME.score**2},
        **options,
    )
    names = {"weight": "weight", "cost_fn_column": "amount", "slice": ["channel"], "compare": "v2"}
    by_names = misslens.evaluate(FRAME.assign(weight=weight, v2=FRAME.score**2), **ROLES | options | names)
    for section in ("counts", "cost", "slices", "detectors"):
        assert by_arrays.json[section] == by_names.json[section]


def test_an_array_beside_a_frame_displaces_no_column():
    untouched = FRAME.copy()
    result = misslens.evaluate(FRAME, **ROLES | {"score": 1 - FRAME.score}, slice=FRAME.columns[4:5])
    assert result.counts.cells == counts_of(FRAME.label, 1 - FRAME.score)
    assert list(result.json["slices"]) == ["channel"]
    assert result.cases.score.equals(FRAME.score[result.cases.index])
    assert FRAME.equals(untouched)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (None, {"label": FRAME.label, "score": FRAME.score.sort_index()}, "score and label have different indexes"),
        (FRAME, {"score": pd.Series(FRAME.score.to_numpy())}, "score and the data have different indexes"),
        (None, {"label": [0, 1, 1], "score": [0.2, 0.7]}, "score has 2 values, and label has 3"),
        (None, {"label": [0, 1], "score": np.eye(2)}, r"probabilities\[:, 1\]"),
        (None, {"label": {0, 1}, "score": [0.2, 0.7]}, "label cannot be a set"),
        ("scores.csv", {"score": [0.2, 0.7]}, "Read the file into a DataFrame"),
        (FRAME, {"compare": {"amount": FRAME.score}}, "'amount', which is taken"),
        (FRAME[["score"]], {"labels": FRAME.label.sort_index(), "pair_by_row": True}, "index in another order"),
        (FRAME, {"labels": pd.DataFrame({"y": [0], "Y": [1]})}, "In labels: .* several columns named"),
        (FRAME, {"compare_file": {"../v2": FRAME}}, "cannot name a table"),
    ],
)
def test_what_could_be_misread_is_refused(data, options, message):
    with pytest.raises(misslens.Refusal, match=message):
        misslens.evaluate(data, **options)


class Stream:
    """Offers what polars and Arrow tables do. Neither library is needed for that."""

    def __init__(self, query):
        self._query = query
        self._connection = duckdb.connect()

    def __arrow_c_stream__(self, requested_schema=None):
        return self._connection.sql(self._query).__arrow_c_stream__(requested_schema)


def test_an_arrow_table_keeps_long_ids_and_narrow_floats():
    rows = "(9007199254740993, 1, 0.7), (9007199254740992, 1, 0.2), (9007199254740995, 0, 0.9), (NULL, 0, 0.1)"
    query = f"SELECT a::DECIMAL(18) AS id, b AS label, {{'p': c::FLOAT}} AS model FROM (VALUES {rows}) t(a, b, c)"
    result = misslens.evaluate(Stream(query), label="label", score="model.p", threshold=0.7)
    assert result.counts.cells == (1, 1, 1, 1)
    assert list(result.cases.id) == [9007199254740992, 9007199254740995]


def test_second_frames_give_what_their_files_give(tmp_path):
    other = payments(seed=1)
    frames = {
        "labels": FRAME[["id", "label"]].iloc[::-1].set_index("id"),
        "held_out": other.assign(id=other.id + 500),
        "against": FRAME.assign(score=other.score.to_numpy()).drop(columns="label"),
    }
    files = {name: tmp_path / f"{name}.csv" for name in frames}
    for name, frame in frames.items():
        frame.to_csv(files[name], index=name == "labels")
    scores = FRAME.drop(columns="label")
    by_frames = misslens.evaluate(scores, **ROLES, id="id", **frames)
    by_files = misslens.evaluate(scores, **ROLES, id="id", **files)

    assert by_frames.counts.cells == COUNTS
    assert by_frames.held_out.counts.cells == counts_of(other.label, other.score)
    assert by_frames.change.before.counts.cells == counts_of(FRAME.label, other.score)
    assert (by_frames.held_out, by_frames.change) == (by_files.held_out, by_files.change)


def test_compared_frames_take_the_names_given():
    rescored = FRAME[["id"]].assign(score=FRAME.score**2).iloc[::-1]
    result = misslens.evaluate(FRAME, **ROLES, id="id", compare_file={"v2": rescored}, compare_threshold=0.3)
    assert result.detectors["score in v2"].counts.cells == counts_of(FRAME.label, FRAME.score**2, 0.3)


def test_judgements_and_an_incident_log_as_frames():
    run = pd.DataFrame({"query": ["1", "1", "2"], "document": ["a", "b", "a"], "score": [3.0, 2.0, 1.0]})
    judgements = pd.DataFrame({"query": ["1", "1", "2"], "document": ["a", "b", "c"], "relevance": [0, 1, 1]})
    search = misslens.evaluate(run, qrels=judgements, top=2)
    assert (search.counts.tp, search.counts.fn) == (1, 1)
    assert len(run.merge(search.cases, on=["query", "document"])) == search.counts.fp
    assert search.cases.index.isna().all()

    times = pd.date_range("2025-01-01", periods=8, freq="min")
    signal = pd.DataFrame({"time": times, "score": [0, 0, 0, 1, 0, 0, 0, 0.1]})
    log = pd.DataFrame({"start": times[[2, 6]], "end": times[[3, 7]]})
    result = misslens.evaluate(signal, score="score", time="time", incidents=log, threshold=0.5)
    assert (result.incidents.total, result.incidents.never, result.incidents.median_delay_s) == (2, 1, 60)
    assert result.incidents.counts.fn == result.json["incidents"]["counts"]["fn"]
