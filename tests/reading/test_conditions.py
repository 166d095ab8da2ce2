"""Conditions on data: as filters, searches and slices, against a plain reading of each row."""

import operator
import re
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misslens.analysis.analysis import open_analysis
from misslens.analysis.choices.condition_examples import example_comparison
from misslens.analysis.choices.condition_help import completions, scope_of
from misslens.cli.main import main
from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.review.queues import list_cases
from misslens.review.search import marks_of, search_as_condition
from misslens.review.selection import Selection
from misslens.settings.conditions import ConditionError, comparison_text
from tests.reading.files import read, read_error

ROLES = {"label": "label", "score": "score", "threshold": 0.5}
DEPARTMENTS = ["Food and Drink", "gift card", '"gift card"', '"a"', "a", ":)", "x and amount=5", "=5", "'t Zand", ""]
TEXTS = ["Refund now!", "refunded twice", "no REFUND", "über 50% off (c++)", "  ", "pre_refund"]
TAGS = ["card", "gift card;web", "web; Card", "", "card-present;web"]
ROWS = 120


def make_frame():
    generator = np.random.default_rng(0)
    times = pd.Timestamp("2025-03-25") + pd.to_timedelta(generator.integers(0, 240, ROWS), unit="h")
    frame = pd.DataFrame(
        {
            "label": generator.integers(0, 2, ROWS),
            "score": generator.random(ROWS).round(2),
            "dept": np.resize(DEPARTMENTS, ROWS),
            "amount": generator.choice(["5", "20", "7.5", ""], ROWS),
            "text": generator.choice(TEXTS, ROWS),
            "tags": generator.choice(TAGS, ROWS),
            "time": times.strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
    )
    frame.loc[::17, "time"] = ""
    return frame


FRAME = make_frame()
RECORDS = FRAME.to_dict("records")
ORDERS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.fixture(scope="module")
def analysis():
    with open_analysis(FRAME, ROLES | {"time": "time", "timezone": "Europe/Berlin"}) as opened:
        yield opened


def in_berlin(row):
    return datetime.fromisoformat(row["time"]).astimezone(pd.Timestamp(0, tz="Europe/Berlin").tz)


def ordered(subject, bound_text, bound, source, measure):
    """Each way to compare a measure of a cell, which an empty cell meets only with !=."""

    def meets(sign):
        return lambda row: bool(row[source]) and ORDERS[sign](measure(row), bound)

    tests = [(f"{subject}{sign}{bound_text}", meets(sign)) for sign in ORDERS]
    return [*tests, (f"{subject}!={bound_text}", lambda row: not meets("=")(row))]


def comparisons():
    """Pairs of a text and a test of one row."""
    found = ordered("amount", "7.5", 7.5, "amount", lambda row: float(row["amount"]))
    found += ordered("hour(time)", "6", 6, "time", lambda row: in_berlin(row).hour)
    found += ordered("weekday(time)", "saturday", 5, "time", lambda row: in_berlin(row).weekday())
    found += ordered("time", "2025-03-30", (3, 30), "time", lambda row: (in_berlin(row).month, in_berlin(row).day))
    found += ordered("time", "2025-03", 3, "time", lambda row: in_berlin(row).month)
    found += ordered("length(text)", "11", 11, "text", lambda row: len(row["text"].strip()))
    for value in DEPARTMENTS:
        found.append((comparison_text("dept", "=", value), lambda row, value=value: row["dept"] == value))
    for word in ("REFUND", "ÜBER", "50%", "c++", "no refund"):
        whole = re.compile(rf"(?<!\w){re.escape(word.lower())}(?!\w)")
        found.append((f"text~{word}", lambda row, word=word: word.lower() in row["text"].lower()))
        found.append((f"text has {word}", lambda row, whole=whole: bool(whole.search(row["text"].lower()))))
    for tag in ("card", "gift card"):
        found.append((f"tags has {tag}", lambda row, tag=tag: tag in re.split(r"; ?", row["tags"].lower())))
    return found


def negated(part):
    text, test = part
    return f"not ({text})", lambda row: not test(row)


def joined(groups):
    """Alternatives of requirements, written without brackets, so that `and` must bind tighter."""
    text = " OR ".join(" and ".join(text for text, _ in group) for group in groups)
    return f"({text})", lambda row: any(all(test(row) for _, test in group) for group in groups)


def nested(parts):
    groups = st.lists(st.lists(parts, min_size=1, max_size=3), min_size=1, max_size=3)
    return parts.map(negated) | groups.map(joined)


def test_each_comparison_agrees_with_a_plain_reading(analysis):
    for text, test in comparisons():
        assert analysis.loaded.rows_meeting(text).tolist() == list(map(test, RECORDS)), text


@given(st.recursive(st.sampled_from(comparisons()), nested, max_leaves=8))
def test_any_condition_agrees_with_a_plain_reading(analysis, condition):
    text, test = condition
    reader = analysis.loaded.condition_reader()
    assert reader.rows_meeting(reader.parse(text), None).tolist() == list(map(test, RECORDS))


@pytest.mark.parametrize("value", [value for value in DEPARTMENTS if value != '"gift card"'])
def test_a_value_that_a_row_has_needs_no_quotes(analysis, value):
    assert analysis.loaded.rows_meeting(f"dept={value}").tolist() == (FRAME.dept == value).tolist()
    assert analysis.loaded.rows_meeting(f"dept != {value}").tolist() == (FRAME.dept != value).tolist()


@pytest.mark.parametrize(
    ("text", "underlined", "message"),
    [
        ("dept=food_and_drink and amount>5", "food_and_drink", "Did you mean “Food and Drink”?"),
        ("amount>5 and dept=b", "b", "No row has “b”"),
        ("amount>5 or not dept=Zand", "Zand", "Did you mean “'t Zand”?"),
        ("dept=a and amont=5", "amont", "Did you mean “amount”?"),
        ("dept=a or Food", "a or Food", "Each side of “or”"),
        ("amount=5 and amount=20", "20", "write “or”"),
        ("text~refund amount=5", "refund amount=5", "No row has"),
        ("hour(amount)<6", "amount", "does not hold times"),
        ("hour(time)<25", "25", "from 0 to 23"),
        ("weekday(time)=6", "6", "Mon, Tue"),
        ("time>03/04/2025", "03/04/2025", "2025-01-31"),
        ("dept=a'; DROP TABLE t0; --", "a'; DROP TABLE t0; --", "No row has"),
    ],
)
def test_a_mistake_never_just_matches_nothing(analysis, text, underlined, message):
    with pytest.raises(ConditionError, match=re.escape(message)) as caught:
        list_cases(analysis.loaded, analysis.evaluation(), Selection("fn", search=text))
    assert text[caught.value.place.start : caught.value.place.end] == underlined


def test_a_search_is_a_condition_or_words_and_becomes_a_condition(analysis):
    loaded = analysis.loaded

    def missed(search):
        selection = Selection("fn", search=search, order="file")
        return [case.row for case in list_cases(loaded, analysis.evaluation(), selection)]

    misses = FRAME[(FRAME.label == 1) & (FRAME.score < 0.5)]
    wanted = misses[misses.amount.isin(["20", "7.5"]) & misses.text.str.contains("refund", case=False)]
    assert missed("amount>5 and text~refund") == list(wanted.index)
    assert missed("she has gone") == []
    with pytest.raises(ConditionError, match="“amount”"):
        missed("amont>5")

    condition = search_as_condition(" Gift card ", loaded)
    assert condition == 'dept~"Gift card" or tags~"Gift card"'
    assert missed(condition) == missed("Gift card") != []
    assert search_as_condition("dept=:)", loaded) == 'dept=":)"'
    assert search_as_condition("nowhere", loaded) is None
    searches = ["free entry", "text~win and not (text~now or not text has cash) and dept=a", "text~"]
    assert marks_of(searches, loaded.columns) == ["free entry", "win", "cash"]


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("amo", "amount"),
        ("amount>5 and not (DE", "amount>5 and not (dept"),
        ("dept=Food and Dr", 'dept="Food and Drink"'),
        ('amount>5 or dept = "foo', 'amount>5 or dept = "Food and Drink"'),
        ("dept=food_and", 'dept="Food and Drink"'),
        ("wee", "weekday("),
        ("weekday(ti", "weekday(time)"),
        ("weekday(time)>=sa", "weekday(time)>=Sat"),
        ("tags has gi", 'tags has "gift card"'),
        ("dept=a", None),
        ("amount>", None),
    ],
)
def test_completions(analysis, typed, completed):
    start, texts = completions(analysis.loaded.condition_reader(), typed)
    assert (typed[:start] + texts[0] if texts else None) == completed


def test_an_absent_name_among_others_is_pointed_at_beside_the_count(analysis):
    count_text, mistake = scope_of(analysis.loaded).check("dept=a or dept=b")
    assert count_text == f"{(FRAME.dept == 'a').sum()} rows"
    assert mistake.place.start == len("dept=a or dept=")


def test_a_number_among_very_many_is_found_in_any_spelling(monkeypatch):
    monkeypatch.setattr("misslens.reading.columns.conditions.comparisons.MOST_VALUES_LISTED", 0)
    assert read(FRAME, where="amount=7.50", **ROLES).dataset.kept.tolist() == (FRAME.amount == "7.5").tolist()


def test_row_filters_warn_of_an_absent_value_or_refuse_it():
    result = read(FRAME, where=["dept=a", "dept=gift_card", "amount=5 or amount>10"], **ROLES)
    assert result.dataset.kept.tolist() == ((FRAME.dept == "a") & FRAME.amount.isin(["5", "20"])).tolist()
    assert "“gift_card”" in result.warnings["filter-value-absent"]
    read_error(FRAME, "character 19", "“gift_card”", "--where", where="amount>5 and dept=gift_card", **ROLES)


def test_a_condition_is_a_slice_unless_a_column_has_its_name():
    frame = FRAME.assign(**{"amount>6": "named"})
    with open_analysis(frame, ROLES | {"slice": ["amount>5 or dept=a", "amount>6"]}) as analysis:
        loaded = analysis.loaded
        assert loaded.grouping("amount>6").values == ("", "named")
        grouping = loaded.threshold_analysis.breakdowns["amount>5 or dept=a"].grouping
        meets = FRAME.amount.isin(["20", "7.5"]) | (FRAME.dept == "a")
        assert [grouping.values[code] for code in grouping.codes] == list(np.where(meets, "yes", "no"))
        for code in (1, 2):
            assert (loaded.rows_meeting(*grouping.conditions(code)) == (grouping.codes == code)).all()
        with pytest.raises(InputError, match=r"“amount”\? Correct --slice"):
            loaded.grouping("amont>5")


def test_the_weakest_slice_is_called_by_its_condition(tmp_path, capsys):
    FRAME.to_csv(tmp_path / "d.csv", index=False)
    main(["evaluate", str(tmp_path / "d.csv"), "--threshold", "0.5", "--slice", "score>=0.5 or dept=a"])
    assert "Weakest slice: not (score>=0.5 or dept=a): " in capsys.readouterr().out


def test_conditions_on_an_incident_log(write):
    scores = "time,score,load\n" + "".join(f"2025-01-01 00:0{minute}:00,0.1,{minute}\n" for minute in range(8))
    log = write(
        "start,end,severity\n"
        "2025-01-01 00:01:00,2025-01-01 00:02:00,high\n"
        "2025-01-01 00:04:00,2025-01-01 00:04:00,low\n"
        "2025-01-01 00:06:10,2025-01-01 00:06:20,high\n",
        "log.csv",
    )
    path = write(scores)
    options = {"score": "score", "time": "time", "incidents": str(log), "unit": "incidents"}
    with open_analysis(path, options) as analysis:
        loaded = analysis.loaded
        incidents = CaseRefs.of_incidents(np.arange(3))
        assert np.flatnonzero(loaded.rows_meeting("severity=high or load=7")).tolist() == [1, 2, 7]
        assert loaded.cases_meeting(incidents, "severity=high").tolist() == [True, False, True]
        assert loaded.cases_meeting(incidents, "severity!=low and not load>=0").tolist() == [False, False, True]

    dataset = read(path, where="not severity=low and (load<3 or load>6)", **options).dataset
    assert dataset.log.kept.tolist() == [True, False, True]
    assert np.flatnonzero(dataset.kept).tolist() == [0, 1, 2, 7]
    read_error(path, "only “and” can join them", where="severity=low or load>6", **options)


def test_words_are_found_in_scripts_without_spaces_and_with_either_sigma():
    texts = ["我要退款了", "请refund我", "refunded", "ΟΔΟΣ"]
    with open_analysis(pd.DataFrame({"label": [0, 1] * 2, "score": 0.5, "text": texts}), ROLES) as analysis:
        for condition, row in {"text has 退款": 0, "text has refund": 1, "text has οδος": 3}.items():
            assert np.flatnonzero(analysis.loaded.rows_meeting(condition)).tolist() == [row]


def test_an_example_is_met_by_some_of_its_cells():
    assert example_comparison("Betrag €", [f"{euros},50" for euros in range(20, 27)], None) == '"Betrag €">20'
    assert example_comparison("kind", ["", "", "a", "gift card", "gift card"], None) == 'kind="gift card"'
    assert example_comparison("customer", list("abcdefg"), None) == ""


def test_a_long_condition_heads_its_slices_whole(capsys, tmp_path):
    FRAME.to_csv(tmp_path / "cases.csv", index=False)
    condition = 'dept="Food and Drink" and amount>5 or tags has card and not text~refund'
    main(["evaluate", str(tmp_path / "cases.csv"), "--label", "label", "--score", "score", "--slice", condition])
    assert f"{condition}:\n" in capsys.readouterr().out
