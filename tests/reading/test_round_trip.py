"""Random synthetic tables, written in random dialects, read back equal."""

import csv
import gzip
import io
import json
import random
from typing import NamedTuple

import pytest

from misslens.reading.engine import table
from tests.reading.files import read, workbook

WORDS = [
    *("007", "NA", "None", "null", "1234567890123456789", "1e5", "0,5", "=1+1", "#tag", "-", "Total"),
    *("Zürich", "São Paulo", "a, b", "a; b", "a|b", "a\tb", 'say "hi"', '5"', "it's", "back\\slash", "two\nlines", ""),
]
LABEL_SPELLINGS = [("0", "1"), ("0.0", "1.0"), ("false", "true"), ("FALSE", "TRUE"), ("No", "Yes")]
UNKNOWN_LABEL = -1
SCORE_STEPS = 10_000
REGRESSION_SEEDS = [713, 773, 852, 1103]


class RandomTable(NamedTuple):
    """Names and rows as they are written, and the labels and scores that they stand for."""

    names: list[str]
    rows: list[list[str]]
    labels: list[int]
    scores: list[float | None]


def score_text(steps, *, as_percent, decimal_mark):
    if steps is None:
        return ""
    text = f"{steps / 100}%" if as_percent else str(steps / SCORE_STEPS)
    return text.replace(".", decimal_mark)


def random_table(rng, decimal_mark):
    other_names = rng.sample(["id", "city", "free text", "größe"], rng.randint(0, 4))
    names = ["label", "score", *other_names]
    rng.shuffle(names)
    label_spelling = rng.choice(LABEL_SPELLINGS)
    as_percent = rng.random() < 0.2
    row_count = rng.choice([1, 2, 3, 10, 40, 300])

    generated = RandomTable(names, rows=[], labels=[], scores=[])
    for _ in range(row_count):
        label = rng.choices([0, 1, UNKNOWN_LABEL], weights=[6, 3, 1])[0]
        steps = None if rng.random() < 0.1 else rng.randrange(SCORE_STEPS)
        cells = {name: rng.choice(WORDS) for name in names}
        cells["label"] = rng.choice(["NA", "n/a"]) if label == UNKNOWN_LABEL else label_spelling[label]
        cells["score"] = score_text(steps, as_percent=as_percent, decimal_mark=decimal_mark)
        row = [cells[name] for name in names]
        # Such a row would rightly be taken for a row of totals.
        if row[0].startswith("Total"):
            continue
        generated.rows.append(row)
        generated.labels.append(label)
        generated.scores.append(None if steps is None else steps / SCORE_STEPS)
    if not generated.rows:
        return random_table(rng, decimal_mark)
    return generated


def csv_line(row, separator, quoting):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerow(row)
    return stream.getvalue().removesuffix("\r\n")


def as_delimited(rng, names, rows):
    separator = rng.choice(",;\t|")
    line_end = rng.choice(["\n", "\r\n", "\r"])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    empty_cells = [""] * (len(names) - 1)
    title_and_gap = [["Weekly review"], []]
    padded_title = [["Weekly review", *empty_cells]]
    rows_above = rng.choice([[], [], title_and_gap, padded_title])

    lines = []
    if rng.random() < 0.1:
        lines.append(f"sep={separator}")
    gap_probability = rng.choice([0, 0.1])
    for row in [*rows_above, names, *rows]:
        lines.append(csv_line(row, separator, quoting))
        if rng.random() < gap_probability:
            lines.append(rng.choice(["", separator * len(empty_cells)]))
    text = line_end.join(lines) + rng.choice([line_end, ""])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return text.encode(encoding)


def as_json(rng, names, rows):
    records = [dict(zip(names, row, strict=True)) for row in rows]
    ensure_ascii = rng.random() < 0.5
    if rng.random() < 0.5:
        return json.dumps(records, ensure_ascii=ensure_ascii, indent=rng.choice([None, 2])).encode()
    lines = [json.dumps(record, ensure_ascii=ensure_ascii) for record in records]
    return "\n".join(lines).encode()


def without_formulas(row):
    """A sheet would take =1+1 for a formula."""
    return [cell.lstrip("=") for cell in row]


@pytest.mark.parametrize("seed", [*range(150), *REGRESSION_SEEDS])
@pytest.mark.grid
def test_a_random_table_reads_back_equal(write, tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(table, "SMALL_BYTES", rng.choice([0, table.SMALL_BYTES]))
    expected = random_table(rng, decimal_mark=rng.choice(".,"))
    rows = expected.rows
    file_format = rng.choices(["delimited", "json", "workbook"], weights=[8, 1, 1])[0]
    if file_format == "workbook":
        rows = [without_formulas(row) for row in rows]
        path = workbook(tmp_path / "data.xlsx", Cases=[expected.names, *rows])
    else:
        serialise = as_json if file_format == "json" else as_delimited
        content = serialise(rng, expected.names, rows)
        if rng.random() < 0.15:
            content = gzip.compress(content)
        path = write(content)

    result = read(path, label="label", score="score")
    assert result.names == tuple(expected.names)
    assert result.rows == [tuple(row) for row in rows]
    assert result.labels == expected.labels
    assert result.scores == expected.scores
