"""A cause that is given its conditions on the command line, in every output."""

from tests.project.scenes import write_csv
from tests.reports.scenes import read_csv


def test_rules_for_both_sides_reach_the_text_the_json_and_the_tables(run, tmp_path):
    write_csv(tmp_path / "data.csv")
    run("evaluate", "data.csv", "--score", "score", "--cost-fn", 10, "--cost-fp", 3, "--save-project", "p.misslens")
    made = run("reviews", "cause", "p.misslens", "cash", "--misses", "channel=atm")
    assert made.out == "Saved the cause “cash”. It tags 2 misses by rule at this threshold.\n"
    run("reviews", "cause", "p.misslens", "Cash", "--false-alarms", "channel=shop")
    run("reviews", "cause", "p.misslens", "near; low", "--misses", "score>0.35")
    assert "no column “chanel”" in run("reviews", "cause", "p.misslens", "cash", "--misses", "chanel=atm").refusal

    review = run("evaluate", "p.misslens", "--json").json["review"]
    assert review["reviewed"] == 0
    assert review["misses_by_cause"] == {
        "cash": {"misses": 2, "cost": 15, "by_rule": 2},
        "near; low": {"misses": 1, "cost": 5, "by_rule": 1},
        "": {"misses": 0, "cost": 0, "by_rule": 0},
    }
    assert review["misses_with_several_causes"] == 1
    text = run("evaluate", "p.misslens").out
    assert text.count("has several causes") == 1
    assert "FALSE ALARMS BY CAUSE" in text

    run("report", "p.misslens", "--csv", "out", "--with-cases")
    first_row = read_csv(tmp_path / "out/false_alarm_causes.csv")[0]
    assert first_row == {"cause": "cash", "false_alarms": "1", "cost": "3", "by_rule": "1"}
    by_rule = {row["id"]: row["causes_by_rule"] for row in read_csv(tmp_path / "out/cases.csv")}
    assert by_rule == {"c": 'cash; "near; low"', "d": "cash", "b": "cash"}

    run("reviews", "cause", "p.misslens", "cash", "--misses", "")
    conditions = run("evaluate", "p.misslens", "--json").json["review"]["cause_conditions"]
    assert {(rule["cause"], rule["explains"]) for rule in conditions} == {
        ("cash", "false_alarms"),
        ("near; low", "misses"),
    }
