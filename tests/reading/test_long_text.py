"""Valid CSV whose cells hold many-line text opens as it is, and stray quotes are still caught."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from misslens.core.errors import Question
from misslens.core.text import PADDING
from misslens.reading.engine import limits
from misslens.reading.formats.csv import delimited
from tests.reading.files import CLEAN, HEADER, answers, read, read_error

LINES = [
    "Sure, here",
    "mix, bake, serve",
    "It is 1, 2",
    "a,b",
    "",
    "```",
    "```python",
    "```x = 1```",
    "| name | score |",
    "|---|---|",
    "| a | 0.5 |",
    "---",
    'He said "no" , twice',
    '"quoted" ',
    '"',
    "x = 1; y = 2;",
    "\tindented\tline",
    'f(a,  "b")',
    "# Heading",
    "Total",
    "sep=;",
    "naïve 東京",
]
SHORT_TEXTS = st.lists(st.sampled_from(LINES), min_size=1, max_size=5)
TEXTS = st.builds(lambda lines, times: "\n".join(lines * times), SHORT_TEXTS, st.sampled_from([1, 1, 3, 120]))
COLUMN_ORDERS = st.permutations(["answer", "id", "label", "score"])


def frame_of(texts):
    rows = range(len(texts))
    return pd.DataFrame(
        {
            "answer": texts,
            "id": [f"c{row}" for row in rows],
            "label": [row % 2 for row in rows],
            "score": [(row % 7 + 1) / 8 for row in rows],
        }
    )


def by_csv_module(frame, separator, quoting=csv.QUOTE_MINIMAL):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows([frame.columns, *frame.to_numpy().tolist()])
    return stream.getvalue()


WRITERS = {
    "pandas": lambda frame, separator: frame.to_csv(index=False, sep=separator, lineterminator="\n"),
    "csv": by_csv_module,
    "csv, all quoted": lambda frame, separator: by_csv_module(frame, separator, csv.QUOTE_ALL),
    "with a title and a footer": lambda frame, separator: f"Run 7\n\n{by_csv_module(frame, separator)}(all rows)\n",
}


def assert_reads_as(path, frame):
    result = read(path)
    assert result.names == tuple(frame.columns)
    assert result.labels == frame["label"].tolist()
    assert result.scores == frame["score"].tolist()
    column = result.names.index("answer")
    assert [row[column] for row in result.rows] == [text.strip(PADDING) for text in frame["answer"]]


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(TEXTS, min_size=2, max_size=14), COLUMN_ORDERS, st.sampled_from(",,;\t|"), st.sampled_from([*WRITERS]))
def test_what_a_csv_writer_wrote_is_read_back(write, texts, order, separator, writer):
    frame = frame_of(texts)[order]
    assert_reads_as(write(WRITERS[writer](frame, separator)), frame)


def test_long_text_needs_no_slow_reader(write, as_if_large, monkeypatch):
    monkeypatch.setattr(delimited, "read_forgivingly", lambda *_, **__: pytest.fail("read row by row"))
    frame = frame_of(["\n".join(LINES * 20), "Sure, here\nmix, bake, serve"] * 30)[["id", "label", "answer", "score"]]
    assert_reads_as(write(frame.to_csv(index=False)), frame)


def test_a_line_of_a_cell_may_hold_more_commas_than_a_table_may_have_columns(write):
    frame = frame_of(["Embedding:\n" + "0.1," * 2 * limits.COLUMNS + "\nend", "No."])
    assert_reads_as(write(frame.to_csv(index=False)), frame)


def test_sentences_among_columns_of_words(write):
    rows = 'safe,"Sure, here\nyes, I can",safe\nunsafe,No.,unsafe\n' * 3
    result = read(write("label,answer,verdict\n" + rows), score="verdict", positive="unsafe")
    assert result.scores == [0, 1] * 3


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
@pytest.mark.parametrize(("opening", "closing"), [(1, 2), (0, 299), (3, 9), (250, 251)])
@pytest.mark.parametrize("order", [("note", "label", "score"), ("label", "note", "score"), ("label", "score", "note")])
@pytest.mark.grid
def test_two_stray_quotes_are_caught(write, request, order, opening, closing, separator, is_large):
    if is_large:
        request.getfixturevalue("as_if_large")
    rows = [{"note": f"item {row}", "label": ["ham", "spam"][row % 2], "score": "0.5"} for row in range(300)]
    rows[opening]["note"] = '"big disk'
    rows[closing]["note"] = 'disk of 5"'
    path = write(
        "".join(separator.join(row) + "\n" for row in [order, *([row[name] for name in order] for row in rows)])
    )
    question = read_error(path, f"line {opening + 2}", "swallows", kind=Question, positive="spam")
    assert len(read(path, positive="spam", **answers(question)[0]).scores) == 300


def test_stray_quotes_are_caught_beside_real_many_line_cells(write):
    path = write(HEADER + '"Dear Ann, hello\nagain",1,0.5\n' * 5 + '"A2,0,0.2\nA3",1,0.4\n')
    read_error(path, "line 12", "swallows", kind=Question)


def test_the_limit_on_a_line_is_in_bytes(write):
    read_error(write(CLEAN + "東" * (limits.LINE_BYTES // 3 + 1) + ",1,0.5\n"), "line 6", "2,000,000 bytes")


def test_a_cell_of_many_lines_past_the_limit_is_named(write):
    cell = ("x" * 999 + "\n") * (limits.LINE_BYTES // 1000 + 1)
    read_error(write(f'{CLEAN}"{cell}",1,0.5\n'), "line 6", "2,000,000")
