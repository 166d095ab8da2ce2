from contextlib import closing
from pathlib import Path

import pytest

from misslens.core.errors import Question
from misslens.reading.inputs import Inputs
from misslens.reading.renamed_columns import ask_about_changed_columns
from misslens.settings.settings import Settings

ROWS = "1,1,0.9,web\n2,1,0.2,phone\n3,0,0.7,web\n4,0,0.1,web\n"
ROLES = ("--id", "id", "--label", "fraud", "--score", "score", "--threshold", "0.5")
RULE = ("--also-flag", "channel=phone")
RENAMES = ("--renamed", "score=risk", "--renamed", "channel=via")


@pytest.fixture
def files(run):
    Path("old.csv").write_text("id,fraud,score,channel\n" + ROWS)
    Path("new.csv").write_text("id,fraud,risk,via\n" + ROWS)


def test_a_file_with_other_names_gives_the_same_counts_and_says_so(run, files):
    old = run("evaluate", "old.csv", *ROLES, *RULE, *RENAMES, "--json").json
    new = run("evaluate", "new.csv", *ROLES, *RULE, *RENAMES, "--json").json
    assert new["counts"] == old["counts"] == {"tp": 2, "fp": 1, "fn": 0, "tn": 1}
    assert new["warnings"] == old["warnings"]
    assert "Renamed: “risk” is read as “score”; “via”" in run("evaluate", "new.csv", *ROLES, *RULE, *RENAMES).out


def test_a_column_that_is_there_is_never_displaced(run):
    Path("both.csv").write_text("id,fraud,score,risk\n1,1,0.9,0.1\n2,0,0.1,0.9\n")
    assert run("evaluate", "both.csv", *ROLES, *RENAMES, "--json").json["counts"]["tp"] == 1


@pytest.mark.parametrize("labels", [(), ("--labels", "labels.csv")])
def test_what_is_handed_over_has_the_names_of_the_file(run, files, labels):
    if labels:
        Path("new.csv").write_text("id,risk,via\n1,0.9,web\n2,0.2,phone\n3,0.7,web\n4,0.1,web\n")
        Path("labels.csv").write_text("id,fraud\n1,1\n2,1\n3,0\n4,0\n")
    result = run("evaluate", "new.csv", *ROLES, *RULE, *RENAMES, *labels, "--json", "--save-project", "p.misslens")
    sql = result.json["policy"]["sql"]
    assert '"risk"' in sql
    assert '"via"' in sql
    assert run("reviews", "labels", "p.misslens", "out.csv").status == 0
    header = Path("out.csv").read_text(encoding="utf-8-sig").splitlines()[0].split(",")
    assert {"risk", "via"} <= set(header)


def test_a_name_may_hold_an_equals_sign(run):
    Path("odd.csv").write_text("id,fraud,p(y=1)\n1,1,0.9\n2,0,0.1\n")
    assert run("evaluate", "odd.csv", *ROLES, "--renamed", "score=p(y=1)", "--json").json["counts"]["tp"] == 1


def test_a_rename_needs_both_sides_of_its_sign(run, files):
    assert "NAME=OTHER" in run("evaluate", "new.csv", *ROLES, "--renamed", "risk").refusal


def ask(settings, conditions=()):
    with closing(Inputs(Path("old.csv"))) as old, closing(Inputs(Path("new.csv"))) as new:
        ask_about_changed_columns(old.scores(settings), new.scores(settings), settings, conditions)


@pytest.mark.parametrize(
    ("options", "conditions", "expected"),
    [
        ({"score": "Score"}, [], "score=risk"),
        ({"also_flag": "not channel=web"}, [], "channel=via"),
        ({"slice": "channel"}, [], "channel=via"),
        ({"score": "id", "current": 0.5, "current_with": "never-flag=channel=web"}, [], "channel=via"),
        ({}, ["channel=phone and id>1"], "channel=via"),
    ],
)
def test_a_column_in_use_that_has_gone_is_asked_about_once(files, options, conditions, expected):
    settings = Settings().changed(**options)
    with pytest.raises(Question, match="Was it renamed") as raised:
        ask(settings, conditions)
    answers = [answer for _text, answer in raised.value.choices]
    assert answers[0] == {"renamed": (expected,)}
    for answer in answers:
        ask(settings.changed(**answer), conditions)
