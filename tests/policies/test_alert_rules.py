"""Alert rules and the warm-up from a file to the outputs, on data that can be counted on paper."""

import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.reports.content.policy.headline import leading_verdict
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.words.wording import account_sentence
from misslens.reports.writers.text_report import render_text
from tests.policies import hosts

LABELLED = {"label": "label", "score": "score", "time": "time", "threshold": 0.5}


@pytest.fixture
def evaluate(tmp_path):
    path, options = hosts.write(tmp_path)
    return lambda **more: misslens.evaluate(path, **options | more)


def outcomes(result, key):
    return {incident["incident"]: incident[key] for incident in result.json["incidents"]["outcomes"]}


def warnings(result):
    return {warning.code: warning.text for warning in result.warnings}


def test_a_false_page_mutes_the_incident_after_it(evaluate):
    result = evaluate(cooldown="1h", current=0.5)
    pages = result.json["pages"]
    assert (pages["total"], pages["false"], pages["incidents_paged"], pages["incidents_muted"]) == (4, 2, 2, 1)
    current = result.json["current"]["pages"]
    assert (current["total"], current["incidents_lost"], current["incidents_later"]) == (9, 1, 0)
    assert outcomes(result, "page") == {"early": "muted", "noon": "paged", "disk": "paged"}
    assert "“early”" in warnings(result)["incidents-muted"]
    table = result.tables["alert_rules"].set_index(["hold_s", "cooldown_s"])
    assert table["pages"].tolist() == [9, 4, 4, 4, 2, 2, 1, 1, 1]
    assert table.index[table["in_force"]].tolist() == [(0, 3600)]


def test_the_report_has_the_pages_the_table_and_the_warm_up(tmp_path):
    path, options = hosts.write(tmp_path)
    with open_analysis(path, options | {"cooldown": "1h", "warm_up": "30m"}) as analysis:
        text = " ".join(render_text(ReportData.of(analysis, analysis.completed(analysis.evaluation()))).split())
    assert "4 pages, 2 of them false; 2 of 3 incidents paged" in text
    assert "none 1 hour 4 2 3 2 0 s in force" in text
    assert "early caught, but muted" in text
    assert "after a warm-up of 30m for each machine" in text


def test_a_page_after_the_deadline_is_late_and_not_muted():
    frame = hosts.rows()
    frame.loc[(frame["machine"] == "web") & (frame["time"] == f"{hosts.DAY} 01:45"), "score"] = 0.9
    result = misslens.evaluate(frame, **LABELLED, entity="machine", incident_runs=True, cooldown="45m", deadline="5m")
    pages = result.json["pages"]
    assert (pages["incidents_paged"], pages["incidents_paged_late"], pages["incidents_muted"]) == (2, 1, 0)
    assert "paged too late" in warnings(result)["incidents-muted"]


def test_a_missed_incident_names_the_part_that_let_it_through(evaluate):
    result = evaluate(hold="10m", never_flag="machine=db")
    assert outcomes(result, "outcome") == {"early": "held", "noon": "in time", "disk": "never-flag rule"}
    assert outcomes(evaluate(review_capacity="4/day"), "outcome")["noon"] == "not reached"
    assert "alert_rules" in result.json
    assert "alert_rules" not in evaluate().json


def test_a_warm_up_filters_rows_and_the_incidents_wholly_inside_it(evaluate):
    result = evaluate(warm_up="375m")
    assert result.json["rows"]["filtered"] == 2 * 75
    assert outcomes(result, "outcome") == {"noon": "in time", "disk": "below threshold"}
    with pytest.raises(misslens.Refusal, match="within the warm-up"):
        evaluate(warm_up="1d")


def test_an_incident_between_two_rows_of_the_warm_up_is_filtered(evaluate, tmp_path):
    with (tmp_path / "log.csv").open("a") as log:
        log.write(f"blip,db,{hosts.DAY} 00:01,{hosts.DAY} 00:02\nlater,db,{hosts.DAY} 09:01,{hosts.DAY} 09:02\n")
    assert outcomes(evaluate(warm_up="1h"), "outcome").keys() == {"early", "noon", "disk", "later"}


def test_each_entity_and_each_file_has_its_own_warm_up_whatever_the_other_filters(tmp_path):
    frame = hosts.rows()
    frame = frame[(frame["machine"] == "web") | (frame["time"] >= f"{hosts.DAY} 05:00")]
    frame.assign(time=frame["time"] + pd.Timedelta(days=1)).to_csv(tmp_path / "next.csv", index=False)
    options = LABELLED | {"entity": "machine", "warm_up": "1h", "from_": f"{hosts.DAY} 00:30"}
    result = misslens.evaluate(frame, **options, held_out=tmp_path / "next.csv")
    assert result.json["rows"]["filtered"] == result.json["held_out"]["rows"]["filtered"] == 24


@pytest.mark.parametrize("option", ["hold", "cooldown", "warm_up"])
def test_several_series_raise_the_question(option):
    with pytest.raises(misslens.Refusal, match="--entity machine, or else --one-series"):
        misslens.evaluate(hosts.rows(), **LABELLED, **{option: "1h"})


def test_series_are_also_known_by_their_name_or_by_being_listed_in_turn():
    named = hosts.rows("host")
    named.loc[named["host"] == "db", "time"] += pd.Timedelta(seconds=7)
    listed_in_turn = named.rename(columns={"host": "machine"}).sort_values(["machine", "time"])
    for frame, column in ((named, "host"), (listed_in_turn, "machine")):
        with pytest.raises(misslens.Refusal, match=f"--entity {column}"):
            misslens.evaluate(frame, **LABELLED, cooldown="1h")


@pytest.mark.parametrize(
    ("answer", "total", "false"),
    [({"entity": "machine"}, 4, 2), ({"one_series": True}, 3, 1), ({"where": "machine=web"}, 2, 1)],
)
def test_a_cooldown_needs_no_incidents(answer, total, false):
    result = misslens.evaluate(hosts.rows(), **LABELLED, cooldown="1h", **answer)
    assert result.json["pages"] == {"total": total, "false": false}
    assert "option-unused" not in warnings(result)


def test_a_column_that_merely_describes_one_series_raises_no_question():
    frame = hosts.rows().query("machine == 'web'")
    frame = frame.assign(shift=["night", "day", "late"] * 96, device_age=[1, 2] * 144)
    assert misslens.evaluate(frame, **LABELLED, cooldown="1h").json["pages"]["total"] == 2


def verdict_of(tmp_path, **more):
    path, options = hosts.write(tmp_path)
    with open_analysis(path, options | more) as analysis:
        return leading_verdict(analysis.completed(analysis.evaluation())).text


def test_the_verdict_leads_with_pages_and_muted_incidents_whatever_the_cost_does(tmp_path):
    quiet_db = {"never_flag": ["machine=db and time<2025-03-01T02:00"], "cost_fp": 1, "cost_fn": 100}
    assert verdict_of(tmp_path, cooldown="1h", **quiet_db) == (
        "Sends 6 fewer pages than the threshold alone, but 1 incident is no longer paged. "
        "It catches as many, with 1 fewer false alarm. "
        "It saves 1, which could be chance (95% interval from ≈370 lost to 40 saved). "
        "The cost counts a muted incident as caught."
    )
    assert verdict_of(tmp_path, cooldown="20m") == (
        "Sends 4 fewer pages than the threshold alone, with no incident lost or delayed. "
        # The exact bound is 1 - 0.025 ** (1 / 3).
        "With 3 incidents to go by, it could still lose 71% of future ones."
    )


def test_an_incident_that_pages_later_is_told_though_the_median_stays(tmp_path):
    late_noon = {"never_flag": ["time>=2025-03-01T12:00 and time<2025-03-01T12:10"]}
    assert verdict_of(tmp_path, cooldown="20m", **late_noon) == (
        "Sends 4 fewer pages than the threshold alone, and loses no incident. 1 incident is paged later, by 10 min. "
        "With 3 incidents to go by, it could still lose 71% of future ones."
    )
    assert verdict_of(tmp_path, **late_noon).endswith("1 incident is caught later, by 10 min.")


def test_an_incident_that_is_gained_does_not_hide_one_that_is_lost(tmp_path):
    verdict = verdict_of(tmp_path, cooldown="1h", current=0.5, current_with=["never-flag=machine=db"])
    assert "but 1 incident is no longer paged. It reaches 1 other instead." in verdict


def test_the_report_tells_of_an_incident_that_the_warm_up_takes(tmp_path):
    path, options = hosts.write(tmp_path)
    with open_analysis(path, options | {"warm_up": "2h"}) as analysis:
        assert account_sentence(analysis.evaluation()).endswith("48 filtered out. 1 incident is left out too.")
