"""A printed threshold, typed back, flags the same cases, and no shorter number does."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import misslens
from misslens.cli.main import main
from misslens.reports.content.words.wording import flagging_sentence, threshold_text
from misslens.settings.parsers import parse_threshold
from tests.evaluation.building import dataset, evaluate, moved

_COMPARISONS = {
    (False, False): np.greater_equal,
    (False, True): np.greater,
    (True, False): np.less_equal,
    (True, True): np.less,
}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 999),
    scale=st.sampled_from([1e-30, 1e-3, 1, 500, 1e25]),
    dtype=st.sampled_from([np.float32, np.float64]),
    lower=st.booleans(),
    strict=st.booleans(),
)
def test_the_printed_threshold_flags_the_same_rows(seed, scale, dtype, lower, strict):
    generator = np.random.default_rng(seed)
    score = (generator.normal(size=60) * scale).astype(dtype)
    score[:5] = np.nextafter(score[5:10], dtype(np.inf))
    label = generator.choice([1, 0, -1], 60)
    data = dataset(label, score, dtype, held_out=np.arange(60) % 3 == 0)
    evaluation = evaluate(data, lower_is_positive=lower, strict=strict)
    flags = _COMPARISONS[lower, strict]
    for exact in map(float, score[::4]):
        text = threshold_text(exact, evaluation)
        assert (flags(score, dtype(parse_threshold(text))) == flags(score, dtype(exact))).all()
        assert len(text) <= len(repr(exact))


@pytest.mark.parametrize(
    ("scores", "options", "text"),
    [
        ([0.0301, 0.03127834, 0.9], {}, "0.031"),
        ([0.0301, 0.03127834, 0.9], {"lower_is_positive": True}, "0.04"),
        ([0.0301, 0.03127834, 0.0313], {"strict": True}, "0.03128"),
        ([12.0, 73.0, 99.0], {}, "73"),
        ([-3.7, -1.26, 4.0], {}, "-2"),
        ([0.3, 0.1 + 0.2, 0.9], {}, "0.30000000000000004"),
    ],
)
def test_it_has_the_fewest_digits(scores, options, text):
    evaluation = evaluate(dataset([0, 1, 1], scores), **options)
    assert threshold_text(scores[1], evaluation) == text


def test_a_typed_threshold_stays_as_typed():
    evaluation = moved(evaluate(dataset([0, 1], [0.1, 0.87654])), 0.87654)
    assert flagging_sentence(evaluation) == "Flag when score ≥ 0.87654"


def test_a_detection_limit_is_named_and_the_json_stays_exact(tmp_path, capsys):
    path = tmp_path / "assay.csv"
    path.write_text("ill,level\n0,12.5\n0,80\n1,>80\n1,>80\n")
    result = misslens.evaluate(path, label="ill", score="level", choose="youden")
    assert result.json["threshold"] == math.nextafter(80, math.inf)
    assert main(["evaluate", str(path), "--label=ill", "--score=level", "--choose=youden"]) == 0
    text = capsys.readouterr().out
    assert "Flag when level > 80\n" in text
    assert "80.0000" not in text
    retyped = misslens.evaluate(path, label="ill", score="level", threshold="just above 80")
    assert retyped.counts == result.counts
