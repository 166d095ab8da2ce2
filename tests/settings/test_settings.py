"""Parsing, displacing and storing settings."""

import json

import pytest

from misslens.core.errors import InputError
from misslens.settings.settings import Settings
from misslens.settings.spec import Stage
from misslens.settings.threshold_value import FLAG_NOTHING


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("cost_fn", -1, "cost of a miss must be a number of 0 or more"),
        ("min_recall", 80, "recall floor must be a number from 0 to 1"),
        ("min_specificity", 80, "specificity floor must be a number from 0 to 1"),
        ("prevalence", 1, "above 0 and below 1"),
        ("threshold", "nan", "a number, or “none”"),
        ("counts", "1,2,3", "four numbers"),
        ("capacity", "5/week", "20/day"),
        ("review_capacity", "3%/day", "40/day"),
        ("cost_review", "3%", "a fixed amount"),
        ("cost_fn_extra", "3%", "a fixed amount"),
        ("capacity", "3%", "a number of false alarms"),
        ("max_alerts", "130%", "a share of the cases"),
        ("deadline", "soon", "a length of time"),
        ("deadline", "9" * 400 + "s", "a length of time"),
        ("timezone", "Mars/Olympus", "a zone name"),
        ("top", 1.5, "a whole number"),
        ("colour", "red", "no option"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_nonsense_is_refused_by_name(option, value, message):
    with pytest.raises(InputError, match=message):
        Settings().changed(**{option: value})


@pytest.mark.parametrize("typed", ["12/day", "12 / Day", "12 per day", " 12 a day"])
def test_a_daily_limit_may_be_typed_as_it_is_said(typed):
    settings = Settings().changed(review_capacity=typed, max_alerts=typed)
    assert settings.review_capacity == settings.max_alerts == "12/day"


def test_a_value_displaces_those_it_excludes_but_two_at_once_are_refused():
    settings = Settings().changed(threshold=0.3).changed(choose="cost")
    assert settings.threshold is None
    assert settings.choose == "cost"
    with pytest.raises(InputError, match="--threshold and --min-recall cannot be used together"):
        settings.changed(threshold=0, min_recall=0.8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "day"}, "--period needs --time"),
        ({"cost_fn_level": "high=50"}, "--cost-fn-level needs --cost-fn-column"),
        ({"rater": "ann"}, "at least two"),
    ],
)
def test_a_setting_without_what_it_needs_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Settings().changed(**options).check()


def test_stated_settings_survive_strict_json():
    settings = Settings().changed(threshold="-inf", current="none", id=["a", "b"], counts="1,2,3,4", separator="\t")
    stored = json.dumps(settings.stated(), allow_nan=False)
    assert Settings().changed(**json.loads(stored)) == settings


@pytest.mark.parametrize("name", ["threshold", "current"])
def test_flagging_nothing_has_one_spelling_and_is_stated_as_plain_text(name):
    settings = Settings().changed(**{name: " None "})
    assert getattr(settings, name) is FLAG_NOTHING
    assert settings.stated() == {name: "none"}
    assert type(settings.stated()[name]) is str


def test_moving_the_threshold_leaves_the_analysis_valid_and_a_cost_only_the_cases():
    plain = Settings()
    assert plain.changed(threshold=1).key(Stage.ANALYSIS) == plain.key(Stage.ANALYSIS)
    assert plain.changed(cost_fn=9).key(Stage.ANALYSIS) != plain.key(Stage.ANALYSIS)
    assert plain.changed(cost_fn=9).key(Stage.CASES) == plain.key(Stage.CASES)


def test_costs_by_level_go_with_their_column():
    by_level = Settings().changed(cost_fn_column="severity", cost_fn_level="high=50")
    assert by_level.changed(cost_fn=5) == Settings().changed(cost_fn=5)
    assert by_level.changed(cost_fn_column=None) == Settings()
