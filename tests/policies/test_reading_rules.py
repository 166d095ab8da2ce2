"""What a rule may read, and how it fails."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.core.errors import InputError, Question
from misslens.reading.engine.passes import Passes
from misslens.settings.settings import Settings

SCORES = """id,time,score,country,listed,Fraud
a,2025-01-01 00:00,0.9,US,yes,1
b,2025-01-01 01:00,0.8,US,no,0
c,2025-01-01 02:00,0.7,DE,no,1
d,2025-01-01 03:00,0.2,DE,no,0
e,2025-01-01 04:00,0.1,US,no,1
"""
LABELS = """id,fraud,reason,country,codes,rescored
a,1,stolen,US,"[1, 2]",0.9
b,0,,US,"[0, 2]",0.6
c,1,stolen,DE,"[1, 2]",0.3
d,0,,DE,"[0, 2]",0.2
e,1,friendly,US,"[1, 2]",0.1
y,1,stolen,FR,"[1, 2]",0.4
z,1,stolen,FR,"[1, 2]",0.1
"""
HINDSIGHT = "A rule may read only what is known before the label"


@pytest.fixture
def write(tmp_path):
    def write(text, name="scores.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def joined(write):
    def evaluate(**options):
        roles = {"id": "id", "label": "fraud", "score": "score", "threshold": 0.5}
        return cells(write(SCORES), labels=write(LABELS, "labels.csv"), **roles | options)

    return evaluate


def cells(data, **options):
    return counts_in(misslens.evaluate(data, **options).json)


def counts_in(outcome):
    return tuple(outcome["counts"][cell] for cell in ("tp", "fp", "fn", "tn"))


@pytest.mark.parametrize(
    "condition",
    [
        "country=DE and not FRAUD=1",
        '"fraud (scores file)"=1',
        "length(reason)>0",
        '"country (labels file)"=DE',
        '"codes[0]">0',
        "listed=yes",
        "rescored>0.5",
    ],
)
def test_a_rule_may_not_read_what_came_with_the_labels(joined, condition):
    with pytest.raises(InputError, match=HINDSIGHT):
        joined(never_flag=condition)


ONE_FILE = """time,score,first,second,outage,onehot,zone
2025-01-01 00:00,0.9,1,1,x,"[0, 1]",a
2025-01-01 01:00,0.2,0,0,,"[1, 0]",b
2025-01-01 02:00,0.4,1,1,y,"[0, 1]",b
"""


@pytest.mark.parametrize(
    ("roles", "condition"),
    [
        ({"rater": ["first", "second"]}, "Second=1"),
        ({"incident": "outage"}, "outage!="),
        ({"label": "first", "incident": "outage"}, "outage=x"),
        ({"label": "onehot[1]"}, '"onehot[0]"=0'),
        ({"label": "onehot[1]"}, 'onehot~"1]"'),
        ({"label": "onehot", "positive": ["[0, 1]"], "rest_negative": True}, '"onehot[1]"=1'),
    ],
)
def test_nor_raters_incident_ids_or_the_list_that_holds_the_label(write, roles, condition):
    with pytest.raises(InputError, match=HINDSIGHT):
        cells(write(ONE_FILE), score="score", also_flag=condition, **roles)
    assert cells(write(ONE_FILE), score="score", also_flag="zone=b", **roles) == (2, 1, 0, 0)


def test_nor_the_incident_log(write):
    log = write("start,end,severity\n2025-01-01 00:00,2025-01-01 00:30,high\n", "log.csv")
    with pytest.raises(InputError, match="is in the incident log"):
        cells(write(ONE_FILE), score="score", incidents=log, also_flag="severity=high")


def test_the_current_policy_is_held_to_the_same(joined):
    with pytest.raises(InputError, match=HINDSIGHT):
        joined(current=0.5, current_with="also-flag=reason=stolen")
    with pytest.raises(InputError, match="both the label and the score"):
        joined(current=0.5, current_with="score=fraud")


def test_a_score_from_the_labels_file_may_be_read(joined):
    assert joined(score="rescored", also_flag="rescored>=0.3") == (3, 1, 2, 1)
    joined(current=0.5, current_with=["score=rescored", "also-flag=rescored>=0.3"])


@pytest.mark.parametrize("condition", ["country!=US", "country=DE or country="])
def test_a_rule_does_not_catch_a_label_that_has_no_row(joined, condition):
    assert joined(threshold="none", unscored="unflagged", also_flag=condition) == (1, 1, 4, 1)


@pytest.mark.parametrize(("unscored", "without_a_row"), [(None, 0), ("unflagged", 2)])
def test_a_label_without_a_row_needs_no_time(joined, unscored, without_a_row):
    assert joined(hold="1h", unscored=unscored) == (1, 1, 2 + without_a_row, 1)
    assert joined(review_capacity="1/day", cooldown="1h", unscored=unscored) == (1, 0, 2 + without_a_row, 2)


@pytest.mark.parametrize("part", [{"hold": "1h"}, {"cooldown": "1h"}, {"review_capacity": "1/day"}])
def test_a_scored_row_needs_one(write, part):
    path = write(SCORES.replace("2025-01-01 02:00", ""))
    with pytest.raises(InputError, match="needs a time on every row that can be flagged, and 1 row has none"):
        cells(path, label="Fraud", score="score", time="time", **part)


def test_the_time_column_is_guessed_for_a_current_policy_too(write):
    result = misslens.evaluate(write(SCORES), label="Fraud", score="score", current=0.5, current_with="hold=1h")
    assert counts_in(result.json["current"]) == (1, 1, 2, 1)


@pytest.mark.parametrize(
    ("condition", "character"), [("country=DE and (score>0.1", 16), ("score>high", 7), ("score>0 and cuntry=DE", 13)]
)
def test_a_broken_condition_is_refused_with_its_position_and_option(write, condition, character):
    with pytest.raises(InputError, match=f"at character {character}: .*--never-flag"):
        cells(write(SCORES), label="Fraud", score="score", never_flag=condition)


@pytest.mark.grid
@pytest.mark.parametrize(
    ("scores", "number"),
    [
        (np.array([0.1, 0.7, 0.9], np.float32), "0.7"),
        (np.array([0.05, 0.1, 0.9], np.float32), "0.1"),
        (["10%", "57%", "90%"], "57%"),
        (["10%", "57%", "90%"], "0.57"),
        ([0.1, 0.57, 0.9], "57%"),
        (["0,1", "0,57", "0,9"], "0.57"),
    ],
)
@pytest.mark.parametrize(("sign", "strict", "caught"), [(">=", False, 2), (">", True, 1)])
def test_a_rule_on_the_score_compares_as_the_threshold_does(scores, number, sign, strict, caught):
    table = pd.DataFrame({"label": [0, 1, 1], "score": scores})
    by_rule = cells(table, threshold="none", also_flag=f"score{sign}{number}")
    assert by_rule == cells(table, threshold=number, strict=strict) == (caught, 0, 2 - caught, 1)


def test_a_held_out_file_needs_a_rules_column_but_not_its_value(write):
    options = {"label": "Fraud", "score": "score", "threshold": "none", "also_flag": "country=DE"}
    result = misslens.evaluate(write(SCORES), held_out=write(SCORES.replace("DE", "FR"), "next.csv"), **options)
    assert counts_in(result.json["held_out"]) == (0, 0, 3, 2)
    with pytest.raises(Question, match=r"In the held-out file last\.csv: .*no column “country”") as refusal:
        cells(write(SCORES), held_out=write(SCORES.replace("country", "land"), "last.csv"), **options)
    assert refusal.value.choices == (("Switch the rule off", {"rule_off": ("country=DE",)}),)


def test_the_columns_of_all_rules_are_read_in_one_pass_with_the_roles(write, monkeypatch):
    passes = []
    read = Passes._replace_held

    def count_pass(table, columns):
        passes.append(columns)
        read(table, columns)

    monkeypatch.setattr(Passes, "_replace_held", count_pass)
    rules = {"also_flag": ["country=DE", "id=e"], "never_flag": "listed=yes"}
    assert cells(write(SCORES), label="Fraud", score="score", **rules) == (2, 2, 1, 0)
    assert len(passes) == 1


def test_a_rule_that_is_off_need_not_fit_the_data(write):
    assert cells(write(SCORES), label="Fraud", score="score", also_flag="gone=1", rule_off="gone=1") == (2, 1, 1, 1)


def test_a_switch_must_name_a_rule_and_goes_with_it():
    settings = Settings().changed(score="score", also_flag=["a=1", "b=1"], rule_off=["a=1", "b=1"])
    assert settings.changed(also_flag=["b=1", "c=1"]).rule_off == ("b=1",)
    with pytest.raises(InputError, match="No rule has the condition “a = 1”"):
        settings.changed(rule_off="a = 1").check()
    with pytest.raises(InputError, match="both an also-flag and a never-flag rule"):
        settings.changed(never_flag="a=1").check()


def test_rules_change_the_studied_class_and_leave_the_matrix_of_all_classes():
    table = pd.DataFrame({"truth": list("aabbcc"), "guess": list("abbaca"), "zone": list("xyxxyy")})
    options = {"label": "truth", "predicted": "guess", "positive": "a"}
    plain = misslens.evaluate(table, **options).json
    ruled = misslens.evaluate(table, also_flag="guess=b and zone=y", never_flag="guess=a and zone=y", **options).json
    assert (counts_in(plain), counts_in(ruled)) == ((1, 2, 1, 2), (2, 1, 0, 3))
    assert ruled["classes"]["matrix"] == plain["classes"]["matrix"]


def test_a_precision_that_the_rules_put_out_of_reach_is_put_down_to_them():
    frame = pd.DataFrame({"label": [1, 0, 0, 0], "score": [0.9, 0.1, 0.2, 0.3]})
    with pytest.raises(misslens.Refusal, match=r"the best is 25\.0%, by the rules alone"):
        misslens.evaluate(frame, also_flag="score>0", min_precision=0.5)
