"""The grammar of conditions, without any data."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misslens.core.text import name_key
from misslens.settings.conditions import (
    AllOf,
    AnyOf,
    Comparison,
    ConditionError,
    Not,
    add_conditions,
    all_of,
    comparison_text,
    condition_text,
    parse_condition,
)
from misslens.settings.conditions.writing import filters_as_one

NAMES = ["a", "b", "text", "time", "amount", "channel", "Total amount", "R and D", "p<0.05", "not sure", "(n)"]
A = Comparison("a", "=", "1")
B = Comparison("b", "=", "2")
PIECES = [*"ab 1()\"'“”’=<>!~≥\\\n,é😀", " and ", " or ", "not ", " has ", "length("]
ODD_TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a=1 or b=2 and a=1", AnyOf((A, AllOf((B, A))))),
        ("(a=1 OR b=2)And NOT(a == 1)", AllOf((AnyOf((A, B)), Not(A)))),
        ("not a=1 and b=2", AllOf((Not(A), B))),
        ("a=“1” and ‘b’='2'", AllOf((A, B))),
        ("a<>1", Comparison("a", "!=", "1")),
        ('"Total amount" ≥ 1,000', Comparison("Total amount", ">=", "1,000")),
        (
            "Total amount>5 and R and D=x",
            AllOf((Comparison("Total amount", ">", "5"), Comparison("R and D", "=", "x"))),
        ),
        ("a=Food and Drink and b=2", AllOf((Comparison("a", "=", "Food and Drink"), B))),
        ("(a=Cash (EUR) or b=2)", AnyOf((Comparison("a", "=", "Cash (EUR)"), B))),
        ("a= and b=2", AllOf((Comparison("a", "=", ""), B))),
        ("a= OR or b=2", AnyOf((Comparison("a", "=", "OR"), B))),
        ("a=O'Brien or b=2", AnyOf((Comparison("a", "=", "O'Brien"), B))),
        ("a=:)", Comparison("a", "=", ":)")),
        ("a=<15", Comparison("a", "=", "<15")),
        ("p<0.05=yes", Comparison("p<0.05", "=", "yes")),
        ("not not sure=1", Not(Comparison("not sure", "=", "1"))),
        ("((n)>2)", Comparison("(n)", ">", "2")),
        ("text HAS free entry", Comparison("text", "has", "free entry")),
        ("Length( text ) < 100", Comparison("text", "<", "100", "length")),
        ("weekday(time)=Sat and a=1", AllOf((Comparison("time", "=", "Sat", "weekday"), A))),
    ],
)
def test_what_people_type(text, tree):
    assert parse_condition(text, NAMES) == tree


@pytest.mark.parametrize(
    ("text", "underlined", "message"),
    [
        ("a=x and chanel=phone", "chanel", "Did you mean “channel”?"),
        ("a=x or not (total_amount>5)", "total_amount", "Did you mean “Total amount”?"),
        ("a=x and txt has free", "txt", "Did you mean “text”?"),
        ("length(txet)<5", "txet", "no column"),
        ("len(text)<5", "len", "Did you mean “length”?"),
        ("(amount>5 and a=DE", "(", "never closed"),
        ("a=1 and b=2)", ")", "closes none"),
        ('a="x and b=2', '"', "never closed"),
        ('text~"x" b=2', "b=2", "“and” or “or” is missing"),
        ("text~refund and chargeback", "chargeback", "COLUMN=VALUE"),
        ("amount>5 and", "", "is missing"),
        ("amount>", ">", "A value is missing"),
        ("hour(time)~5", "~", "is compared with"),
        ("(" * 31 + "a=1" + ")" * 31, "(", "nests at most"),
        pytest.param("not " * 2000 + "a=1", "n", "nests at most", id="deep"),
        pytest.param("a=1 or " * 1428 + "b=222", "2", "at most 10,000", id="long"),
    ],
)
def test_a_mistake_is_pointed_at(text, underlined, message):
    with pytest.raises(ConditionError) as caught:
        parse_condition(text, NAMES)
    place = caught.value.place
    assert text[place.start : place.end] == underlined
    assert message in caught.value.problem
    assert f"character {place.start + 1}:" in str(caught.value)


@settings(max_examples=100)
@given(ODD_TEXT.map(str.strip).filter(name_key), st.sampled_from(["=", "!=", "<", ">=", "~", "has"]), ODD_TEXT)
def test_any_name_and_value_read_back(name, sign, value):
    if not value and sign not in ("=", "!="):
        value = "x"
    names = [name, "other"]
    text = comparison_text(name, sign, value)
    written = Comparison(name, sign, value)
    assert parse_condition(text, names) == written

    other = Comparison("other", "=", "1")
    joined = parse_condition(all_of([f"{text} or other=1", f"not {text}"]), names)
    assert joined == AllOf((AnyOf((written, other)), Not(written)))
    assert parse_condition(condition_text(Not(joined)), names) == Not(joined)


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_a_condition_or_a_mistake(text):
    with suppress(ConditionError):
        condition = parse_condition(text, NAMES)
        assert condition_text(parse_condition(condition_text(condition), NAMES)) == condition_text(condition)


def test_narrowing_replaces_only_a_lone_value_of_the_same_column():
    filters = ["Total amount=5", "a=1 and b=2", "a!=3"]
    added = ['"Total amount"=6', "a=1"]
    assert add_conditions(filters, added, NAMES) == ("a=1 and b=2", "a!=3", *added)


def test_several_filters_as_one_keep_their_meaning():
    filters = ["a=:)", "severity=high", "b>2 or b<0", "A=x y", "severity=low"]
    assert filters_as_one(filters, NAMES) == '(a=":)" or A="x y") and (severity=high or severity=low) and (b>2 or b<0)'
