"""DuckDB's readers of large files must give the table, the notes and the errors that Python's readers give."""

import gzip
import json
import random
from contextlib import closing

import pytest

from misslens.core.errors import InputError
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database
from misslens.reading.formats.csv import delimited, text_layout, trimmed_csv
from misslens.reading.formats.json import json_files, json_lines
from misslens.reading.formats.layout import non_case_rows
from misslens.reading.formats.opening import open_table
from misslens.settings.settings import Settings


class Readers:
    """Reads a small file in both ways: as a large one, and row by row."""

    def __init__(self, database, monkeypatch):
        self._database = database
        self._monkeypatch = monkeypatch

    def compare(self, path, **options):
        """Returns whether the quick way did without Python's reader."""
        with self._monkeypatch.context() as patch:
            patch.setattr(delimited, "has_regular_rows", lambda _: False)
            expected = self._outcome(path, options)
        slow_reads = []
        with self._monkeypatch.context() as patch:
            for module in (delimited, json_files, text_layout):
                patch.setattr(module, "QUICK_IN_PYTHON_BYTES", 0)
            for module, name in ((delimited, "read_forgivingly"), (json_files, "_read_by_record")):
                patch.setattr(module, name, recording(getattr(module, name), slow_reads))
            assert self._outcome(path, options) == expected
        return not slow_reads

    def _outcome(self, path, options):
        try:
            table = open_table(self._database, path, Settings(**options))
            # An empty cell of delimited text is NULL to one reader and '' to the other.
            cell = table.trimmed_sql if table.separator else table.text_sql
            columns = table.written_columns
            rows = self._database.rows(f"SELECT {', '.join(map(cell, columns))} FROM {table.hold(columns)}")
        except InputError as error:
            return type(error), str(error)
        return table.names, table.notes, table.empty_lines, rows


def recording(function, calls):
    def recorded(*arguments):
        calls.append(arguments)
        return function(*arguments)

    return recorded


@pytest.fixture(scope="module")
def database():
    with closing(Database()) as opened:
        yield opened


@pytest.fixture
def readers(database, monkeypatch):
    monkeypatch.setattr(non_case_rows, "_SAMPLE_CELLS", 60)
    monkeypatch.setattr(trimmed_csv, "_LEAST_TAIL_BYTES", 0)
    monkeypatch.setattr(trimmed_csv, "_TAIL_ROWS", 80)
    monkeypatch.setattr(json_lines, "_LINES_PER_PASS", 4)
    return Readers(database, monkeypatch)


HEADER = "id,label,score,note\n"
ROWS = [f"é{number},{number % 2},0.{number},x\n" for number in range(260)]
BODY = "".join(ROWS)
QUOTED_BODY = BODY.replace(",x\n", ',"two\nlines"\n')
FOOTER = "(260 rows affected)\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY + FOOTER,
        HEADER + BODY + "Total,130,,\n\nExported by the team\n# v2\n\x1a",
        '\ufeff"Report, final"\n\n' + HEADER + "-,-,(%),-\n" + BODY + "  \n\n",
        (HEADER + BODY).replace("\n", "\r\n") + FOOTER,
        (HEADER + BODY).replace("\n", "\r\n") + "\n",
        HEADER + QUOTED_BODY + FOOTER,
        (HEADER + "---+---+---+---\n" + BODY + FOOTER).replace(",", " | "),
        "label\n" + "0\n1\n" * 130,
    ],
    ids=["footer", "total", "title and units", "windows", "last line end", "long cells", "psql", "one column"],
)
def test_a_file_with_irregular_ends_is_read_quickly_and_alike(readers, write, text):
    assert readers.compare(write(text))


def test_a_file_of_nothing_but_units_is_refused_alike(readers, write):
    assert not readers.compare(write(HEADER + "(a),(b),(c),(d)\n" * 260))


def test_packed_parts_with_footers_are_read_quickly_and_alike(readers, write):
    write(gzip.compress((HEADER + BODY + FOOTER).encode()), "parts/a.csv.gz")
    assert readers.compare(write((HEADER + BODY + FOOTER).encode("utf-16"), "parts/b.csv").parent)


ODD_LINES = [
    *["\n", " \n", ",,,\n", "# remark\n", "---,---,---,---\n", '"---","---",,\n', "```\n", "\x1a\n", HEADER, FOOTER],
    *["Total,130,,\n", "Mean,0.5,0.4,\n", "max,1,0.5,x\n", "-,-,(%),-\n", "A9,1\n", "A9,1,0,5,x\n", "A9,1,0.5,x,\n"],
    *['A9,1,0.5,"open\n', 'A9,1,0.5,5" wide\n', 'A9,1,0.5,"a\nTotal,1,2\n"\n', "A9,1,0.5,x\r\n", '""\n', "NA\n"],
]


def random_delimited_text(generator):
    is_lone_column = generator.random() < 0.2
    rows = [f"{number % 2}\n" for number in range(260)] if is_lone_column else list(ROWS)
    for place in (len(rows), len(rows) - 20, 150, 0):
        if generator.random() < 0.4:
            rows[place:place] = generator.choices(ODD_LINES, k=generator.randint(1, 2))
    title = generator.choice(["", "", "\n", '"A title"\n\n'])
    text = title + ("label\n" if is_lone_column else HEADER) + "".join(rows) + ("" if is_lone_column else FOOTER)
    return text.replace("\n", generator.choice(["\n", "\r\n"]))


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(24))
def test_odd_lines_anywhere_are_read_alike(readers, write, seed):
    generator = random.Random(seed)
    path = write(random_delimited_text(generator))
    readers.compare(path, pair_by_row=generator.random() < 0.5, pad_rows=generator.random() < 0.1)


RECORDS = '{"id": "007", "score": 1.10, "label": true}\n' * 6


@pytest.mark.parametrize(
    "line",
    [
        '{"id":1234567890123456789012,"score":-0,"label":null}',
        '{"score": 1E-7 , "id": "\\"score\\": 5,\\u00e9\\ud83d\\ude00", "Score": NaN, "é": -Infinity}',
        '{"id": "a", "user": {"id": 1.50, "more": {}, "a/b": {"score": "x"}}, "score": 2e3}\r\n{"user": null}\n',
        '{"user": {"id": 1}}\n' * 9 + '{"user": null}',
        '{"p": [0.10,1e-3, null], "q": [{"label": "a, \\"b\\":\\u00e9", "score": 0.90}, {}], "score": [[], false]}',
    ],
    ids=["numbers as written", "late keys", "nested", "null for an object", "lists"],
)
def test_json_lines_are_read_quickly_and_alike(readers, write, line):
    assert readers.compare(write(RECORDS + line + "\n" + RECORDS, "data.jsonl"))


ODD_RECORDS = [
    *['{"id": "a", "id": "b"}', '{"id": "a", "sco', '{"score": 007}', '{"score": 1.}', '{"score": nan}', "[1]"],
    *['{"id": "a",}', '{"p": [1,]}', '{"id": "\\ud83d"}', '{"a.b": 1, "a": {"b": 2}}', '{"id": {"x": 1}}'],
    *['{"id": "a"} {"id": "b"},', '{"id" : "a"}', '{"p": [{"a": 1, "a": 2}]}', '{"p": ["\\u001f"]}', '{"id": "a\tb"}'],
    '{"a": ' * 40 + "1" + "}" * 40,
]


@pytest.mark.grid
@pytest.mark.parametrize("line", ODD_RECORDS)
def test_an_odd_last_record_is_read_or_refused_alike(readers, write, line):
    readers.compare(write(RECORDS + line, "data.jsonl"))


def test_a_long_json_line_is_refused_alike(readers, write):
    assert not readers.compare(write(RECORDS + json.dumps({"id": "x" * limits.LINE_BYTES}), "data.jsonl"))


def test_too_many_json_lines_are_refused_before_python_reads_them(readers, write, monkeypatch):
    monkeypatch.setattr(limits, "BYTES_PER_ROW", 2**60)
    assert readers.compare(write('{"label": 1}\n' * 9, "scores.jsonl"))


def test_very_wide_records_are_left_to_python(readers, write):
    record = json.dumps({f"feature {number}": 0.5 for number in range(200)})
    assert not readers.compare(write(f"{record}\n{record}\n", "data.jsonl"))


KEYS = ["id", "score", "ID", "a b", "é", 'x"id', "0", "", "a/~", "it's", "*", ","]
VALUES = ["1.10", "-0", "12e+3", "NaN", "null", "true", '""', '"007"', r'"\"id\": 1}]\\"', r'"\u00e9\n\/ é"', '" ,:"']


def random_json(generator, keys, depth=0):
    comma = generator.choice([",", ", "])
    members = []
    for key in keys:
        if generator.random() < 0.3:
            continue
        value = generator.choice(VALUES)
        if key == keys[0] and depth < 2:
            value = generator.choice([random_json(generator, keys[1:], depth + 1), "null", value])
        elif generator.random() < 0.15:
            items = generator.choices([*VALUES, random_json(generator, keys[2:], depth=2)], k=generator.randint(0, 3))
            value = f"[{comma.join(items)}]"
        spelling = json.dumps(key, ensure_ascii=generator.random() < 0.5)
        members.append(spelling + generator.choice([":", ": "]) + value)
    if generator.random() < 0.1:
        members.reverse()
    return "{" + comma.join(members) + "}"


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(12))
def test_random_records_are_read_alike(readers, write, seed):
    generator = random.Random(seed)
    keys = generator.sample(KEYS, 4)
    readers.compare(write("\n".join(random_json(generator, keys) for _ in range(10)), "data.jsonl"))
