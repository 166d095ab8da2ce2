"""The policy as SQL flags the same rows as MissLens does, in DuckDB and, where it is portable, in SQLite."""

import re
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.sql.conditions import condition_sql
from misslens.analysis.sql.syntax import comment_lines
from misslens.cli.main import main
from misslens.settings.conditions.tree import Not

ROWS = 200
NAME = 'shop "name"; --'
NAMES = ["O'Neil", "o'neil", " DE ", "DE", "50%_off!", "50x off", 'say "hi"', "a\\b", "x'; DROP TABLE t; --", None]
TEXTS = ["Refund me", "refunded", "no refund.", "100% sure", "a_b", "axb", "ΟΔΟΣ", "Émile", " pad ", "c++ (x)", None]
NOT_IN_SQLITE = re.compile("EXTRACT|REGEXP_MATCHES|AT TIME ZONE|Unicode")


def quote(text):
    return '"' + text.replace('"', '""') + '"'


def make_table(seed):
    generator = np.random.default_rng(seed)

    def pick(values):
        return [values[index] for index in generator.integers(len(values), size=ROWS)]

    def with_gaps(values):
        return pd.Series(values).mask(generator.random(ROWS) < 0.15)

    times = pd.Timestamp("2025-08-30") + pd.to_timedelta(generator.integers(0, 4 * 48, ROWS) * 30, unit="min")
    return pd.DataFrame(
        {
            "label": generator.integers(0, 2, ROWS),
            "risk score": with_gaps(generator.integers(0, 11, ROWS) / 10),
            "single": with_gaps(generator.integers(0, 11, ROWS) / 10).astype("float32"),
            "amount": with_gaps(pick([-999, 0, 0.1, 0.7, 5, 1000, 1 / 3])),
            "count": generator.integers(0, 4, ROWS),
            "zip": pick(["007", "010", "900", None]),
            "new": pd.array(pick([True, False, None]), "boolean"),
            NAME: pick(NAMES),
            "text": pick(TEXTS),
            "tags": pick(["card;web", "gift card; atm", "Card", "web", None]),
            "time": with_gaps(times),
            "day": with_gaps(times).dt.date,
            "instant": with_gaps(times).dt.tz_localize("UTC"),
            "winner": pick(["1", "0", None]),
            "decision": pick(["yes", "no", "Yes", None]),
        }
    )


SIGNS = ("=", "!=", "<", "<=", ">", ">=")
COMPARISONS = [
    *(f"amount{sign}{value}" for sign in SIGNS for value in ("0.7", "1,000", "10%", "-999", 1 / 3, "inf", "-inf")),
    *(f"single{sign}{value}" for sign in SIGNS for value in (0.1, 0.7)),
    *(f"count{sign}2.0" for sign in SIGNS),
    *(f"{column}{sign}" for column in ("amount", "new", "text", "time", "zip") for sign in ("=", "!=")),
    *("zip=007", "zip=7", "zip>8", "new=true", "new!=FALSE", "new>0", "count~2", "count=9"),
    *(f"{quote(NAME)}={quote(name)}" for name in (*NAMES[:-1], "de", "O'NEIL", "nobody")),
    *(f"{quote(NAME)}~{quote(part)}" for part in ("%", "_", "!", "'", "\\", '"')),
    *(f"text~{quote(part)}" for part in ("REFUND", "0% s", "a_b", "οδος", "é")),
    *(f"text has {quote(word)}" for word in ("refund", "c++", "émile")),
    *("tags has card", 'tags has "gift card"'),
    *(f"length(text){sign}{length}" for sign in SIGNS for length in (0, 3)),
    *(f"hour({column}){sign}6" for column in ("time", "instant") for sign in SIGNS),
    *(f"weekday({column}){sign}Sun" for column in ("day", "instant") for sign in SIGNS),
    *(
        f"{column}{sign}{quote(time)}"
        for column in ("time", "day", "instant")
        for sign in SIGNS
        for time in ("2025-08", "2025-09-01", "2025-09-01 00:00", "2025-08-31 14:30")
    ),
    *(f'instant{sign}"2025-08-31 14:30+02:00"' for sign in SIGNS),
]


def random_condition(generator, comparisons, depth=2):
    if depth == 0 or generator.random() < 0.3:
        return generator.choice(["", "not "]) + generator.choice(comparisons)
    parts = [random_condition(generator, comparisons, depth - 1) for _ in range(2)]
    return f"{generator.choice(['', 'not '])}({generator.choice([' and ', ' or ']).join(parts)})"


class Warehouses:
    """One table in both engines."""

    def __init__(self, frame):
        self.duck = duckdb.connect()
        self.duck.execute("SET TimeZone = 'UTC'")
        self.duck.execute("CREATE TABLE t AS FROM frame")
        self.lite = sqlite3.connect(":memory:")
        frame.to_sql("t", self.lite, index=False)

    def check(self, sql, expected, notes=()):
        engines = [self.duck] if NOT_IN_SQLITE.search(" ".join([sql, *notes])) else [self.duck, self.lite]
        for engine in engines:
            results = [result for (result,) in engine.execute(f"SELECT {sql} FROM t ORDER BY rowid").fetchall()]
            assert results == list(expected), sql

    def close(self):
        self.duck.close()
        self.lite.close()


def expected_results(evaluation):
    effective = evaluation.split.effective
    flagged = effective.score >= effective.score.dtype.type(evaluation.cutoff)
    if effective.is_automatic is None:
        return flagged.astype(int)
    return np.where(flagged, np.where(effective.is_automatic, "automatic", "review"), "pass")


def check_policy(data, warehouses, **options):
    with open_analysis(data, {"label": "label", "score": "risk score"} | options) as analysis:
        evaluation = analysis.completed(analysis.evaluation())
    warehouses.check(evaluation.policy_sql, expected_results(evaluation))
    return evaluation.policy_sql


@pytest.fixture(scope="module")
def table():
    return make_table(0)


@pytest.fixture(scope="module")
def warehouses(table):
    with closing(Warehouses(table)) as both:
        yield both


@pytest.mark.parametrize(
    ("as_csv", "options"),
    [(False, {"timezone": "Asia/Tokyo"}), pytest.param(True, {"missing": "-999"}, marks=pytest.mark.grid)],
)
def test_every_kind_of_condition(table, warehouses, tmp_path, as_csv, options):
    data = table
    comparisons = COMPARISONS
    if as_csv:
        data = tmp_path / "table.csv"
        table.to_csv(data, index=False)
        # A text file has no 32-bit column, and its True is no number.
        comparisons = [text for text in COMPARISONS if not text.startswith(("single", "new>"))]
    generator = np.random.default_rng(1)
    texts = [*comparisons, *(random_condition(generator, comparisons) for _ in range(20))]
    with open_analysis(data, {"label": "label", "score": "risk score"} | options) as analysis:
        reader = analysis.loaded.condition_reader()
        for text in texts:
            condition = reader.parse(text)
            notes = []
            met, unmet = (condition_sql(part, reader.rows, notes).text for part in (condition, Not(condition)))
            difference = f"CASE WHEN {met} THEN 1 ELSE 0 END - CASE WHEN {unmet} THEN 1 ELSE 0 END"
            warehouses.check(difference, np.where(reader.rows_meeting(condition, None), 1, -1), notes)


DETECTORS = [
    {"score": "risk score"},
    {"score": "single"},
    {"score": "risk score", "confidence_of": "winner"},
    {"score": "single", "confidence_of": "winner"},
    {"score": "decision"},
    {"score": "new"},
]
RULES = ["amount>0.5", "count=2", "new=true", "text~refund", f"{quote(NAME)}=DE", '"risk score">=0.3', "zip!=007"]


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.grid) for seed in range(6, 30))])
def test_whole_policies(table, warehouses, seed):
    generator = np.random.default_rng(seed)
    options = DETECTORS[seed % len(DETECTORS)] | {
        "threshold": generator.choice(["none", 0.1, 0.3, 0.7, 0.9]),
        "auto_threshold": generator.choice([None, None, "none", 0.1, 0.7, 0.9]),
        "strict": generator.random() < 0.5,
        "lower_is_positive": seed % len(DETECTORS) < 2 and generator.random() < 0.5,
        "unscored": generator.choice([None, "unflagged"]),
    }
    for kind in ("also_flag", "never_flag"):
        # The last term keeps a rule from meeting no row, which is refused.
        rules = [random_condition(generator, RULES, depth=1) for _ in range(generator.integers(3))]
        options[kind] = [f"{rule} and count>0 or amount=5" for rule in rules]
    check_policy(table, warehouses, **options)


def test_a_threshold_that_a_rule_chose_among_confidences_with_every_digit():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"label": [0, 1] * 30, "risk score": 0.5 + generator.random(60) / 2, "winner": [0, 0, 1] * 20})
    with closing(Warehouses(frame)) as both:
        check_policy(frame, both, confidence_of="winner", choose="f1")
        for confidence in frame["risk score"][:2]:
            check_policy(frame, both, confidence_of="winner", threshold=round(1 - confidence, 15))


def test_a_predicted_class():
    frame = pd.DataFrame({"label": ["cat", "dog", "owl"] * 8, "guess": ["cat", "Cat", "owl", "dog", None, "dog"] * 4})
    with closing(Warehouses(frame)) as both:
        sql = check_policy(frame, both, score=None, predicted="guess", positive="cat", rest_negative=True)
    assert "IN ('Cat', 'cat')" in sql


def test_the_comments_say_what_was_interpreted_and_what_is_left_out(tmp_path):
    path = tmp_path / "german.csv"
    rows = [f"{row % 2};0,{row};{row}0%;{row + 13}.01.2025 10:00" for row in range(1, 9)]
    path.write_text("\n".join(["label;score;share;time", *rows]))
    parts = {"hold": "10m", "cooldown": "4h", "review_capacity": "5/day", "time": "time"}
    result = misslens.evaluate(path, threshold=0.5, also_flag="share>70% and hour(time)>9", **parts)
    comments = " ".join(line[2:].strip() for line in result.json["policy"]["sql"].splitlines() if line[:2] == "--")
    for remark in ("“0,1” as 0.1", "“10%” as 0.1", "“14.01.2025 10:00” as 2025-01-14 10:00:00"):
        assert remark in comments
    for part in ("the hold of 10m", "the cool-down of 4h", "the review capacity of 5/day"):
        assert f"NOT in this expression: {part}." in comments


def test_the_sql_says_that_it_misses_next_months_spelling_and_contains_does_not():
    september = pd.DataFrame({"label": [1, 0, 1, 0], "score": [0.1, 0.2, 0.3, 0.4], "channel": ["atm", "web"] * 2})
    october = september.assign(channel=[" ATM", "web"] * 2)
    for rule, flagged in (("channel=atm", 0), ("channel~atm", 2)):
        sql = misslens.evaluate(september, threshold=0.9, also_flag=rule).json["policy"]["sql"]
        assert misslens.evaluate(october, threshold=0.9, also_flag=rule).counts.tp == 2
        assert duckdb.from_df(october).aggregate(f"sum({sql})").fetchall() == [(flagged,)]
        assert ("spelled as it is here" in sql) == (not flagged)


def test_no_text_can_end_a_comment():
    lines = "\n".join(comment_lines("a\nb\rc\x0bd\x85e\u2028f\0g */ " * 30)).splitlines()
    assert all(line.startswith("--") and line.isprintable() for line in lines)


def test_the_csv_report_has_the_sql_while_there_is_a_policy(table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    command = ["report", str(tmp_path / "table.csv"), "--label", "label", "--score", "risk score"]
    command += ["--threshold", "0.7", "--csv", str(tmp_path / "out")]
    assert main([*command, "--never-flag", "count=2"]) == 0
    expression = 'CASE\n  WHEN "count" = 2 THEN 0\n  WHEN "risk score" >= 0.7 THEN 1\n  ELSE 0\nEND\n'
    assert (tmp_path / "out" / "policy.sql").read_text(encoding="utf-8").endswith(expression)
    assert main(command) == 0
    assert not (tmp_path / "out" / "policy.sql").exists()
