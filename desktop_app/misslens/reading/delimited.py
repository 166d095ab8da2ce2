"""CSV and its kin: DuckDB reads a regular file directly, and the csv module reads the rest."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import duckdb

from misslens.evaluation.numerals import counted, quoted
from misslens.evaluation.refusal import Question, Refusal
from misslens.evaluation.setting_values import SEPARATORS
from misslens.evaluation.settings import Settings
from misslens.reading import limits
from misslens.reading.database import Database, file_literal, literal
from misslens.reading.header import HEAD_ROWS, Header, find_header, is_blank, usual_width
from misslens.reading.source import TEXT, Source, stored
from misslens.reading.text_files import TextFile

csv.field_size_limit(limits.LINE_BYTES)
_PREFERRED = "\t;|,"
"""A comma comes last, because decimal commas also split every line evenly."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quotes: str | None = None

    def reader(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self.quotes == "ignore" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quotes == "backslash" else None,
            skipinitialspace=True,
            strict=strict,
        )

    def by_line(self, lines: Iterable[str]) -> list[list[str]]:
        """One row per line, so that a stray quote cannot hide the shape of the rest."""
        return [next(self.reader([line]), []) for line in lines]


def _separator(lines: list[str]) -> str:
    def evenness(separator: str) -> float:
        rows = [row for row in Dialect(separator).by_line(lines) if not is_blank(row)]
        width = usual_width(rows)
        return sum(len(row) == width for row in rows) / len(rows) if width > 1 else 0

    scores = {separator: evenness(separator) for separator in _PREFERRED if any(separator in line for line in lines)}
    best = max(scores, key=lambda separator: scores[separator], default=",")
    return " " if scores.get(best, 0) < 0.2 and evenness(" ") > 0.9 else best


def _head(file: TextFile) -> list[str]:
    lines, size = [], 0
    for line in islice(file.lines(), HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > 2**19 and len(lines) > 10:
            break
    if sum(map(len, re.findall("[\0-\x08]+", "".join(lines)))) > size / 20:
        raise Refusal(f"{file.name} is not a table of text: it holds binary data. Export it as CSV or Parquet.")
    return lines


def read_delimited(database: Database, file: TextFile, settings: Settings) -> Source:
    lines = _head(file)
    declared = re.fullmatch(r'(?i)"?sep=(.)"?\s*', lines[0]) if lines else None
    if declared:
        lines[0] = "\n"
    stated = settings.separator and SEPARATORS.get(settings.separator, settings.separator)
    dialect = Dialect(stated or (declared[1] if declared else _separator(lines)), settings.quotes)
    limits.check_columns(file.name, max(map(len, dialect.by_line(lines[:5])), default=0))
    rows, ends = _head_rows(dialect, lines)
    header = find_header(file.name, rows, settings.header_row)
    header = replace(header, skip=ends[header.skip - 1] if header.skip else 0)
    limits.check_columns(file.name, len(header.names))
    size = file.path.stat().st_size
    limits.check_memory(file.name, size * len(lines) / sum(map(len, lines)))

    def reread() -> Source:
        skipped: list[str] = []
        source = stored(database, file.name, header.names, _records(file, dialect, header, settings.pad_rows, skipped))
        example = quoted("".join(skipped[:1]))
        note = f"Skipped {counted(len(skipped), 'line')} of remarks in {file.name}, such as {example}."
        return replace(source, notes=file.notes + (note,) * bool(skipped), separator=dialect.separator)

    above = "".join(lines[: header.skip])
    irregular_head = '"' in "".join(lines[: max(0, header.skip - 1)]) or above.count("\r") not in (0, above.count("\n"))
    if dialect.separator == " " or dialect.quotes == "backslash" or len(header.names) == 1 or irregular_head:
        return reread()
    source = _direct(file, dialect, header, size)
    if dialect.quotes is None and file.has_open_quote and _may_swallow_rows(database, source):
        return reread()
    return replace(source, reread=reread)


def _head_rows(dialect: Dialect, lines: list[str]) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    reader = dialect.reader(lines, strict=True)
    rows, ends = [], []
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)  # type: ignore[attr-defined]
    except csv.Error:
        if len(rows) < 10:
            return dialect.by_line(lines), list(range(1, len(lines) + 1))
    return rows, ends


def _direct(file: TextFile, dialect: Dialect, header: Header, size: int) -> Source:
    columns = [f"c{index}" for index in range(len(header.names))]
    quote = literal("" if dialect.quotes == "ignore" else '"')
    sql = (
        f"read_csv({file_literal(file.path)}, auto_detect = false, header = false, skip = {header.skip}, "
        f"delim = {literal(dialect.separator)}, quote = {quote}, escape = {quote}, strict_mode = true, "
        f"compression = 'none', hive_partitioning = false, max_line_size = {limits.LINE_BYTES}, "
        f"columns = {{{', '.join(f'{column}: {literal(TEXT)}' for column in columns)}}})"
    )
    # CASE stops at the first column that has text, which is nearly always the first.
    has_text = " ".join(f"WHEN {column} >= '!' OR trim({column}) <> '' THEN true" for column in columns)
    named = [f"{column} = {literal(name)}" for column, name in zip(columns, header.names, strict=True) if name]
    repeats_header = " AND ".join(named[:20]) or "false"
    is_row = f"CASE WHEN {repeats_header} THEN false {has_text} ELSE false END"
    return Source(header.names, (TEXT,) * len(columns), sql, size, is_row, None, file.notes, dialect.separator)


def _may_swallow_rows(database: Database, source: Source) -> bool:
    """Two stray quotes make valid CSV, with the rows between them inside one cell."""
    cells = [f"c{index}" for index in range(len(source.names))]
    separator = literal(source.separator)
    hides_a_row = " OR ".join(
        f"(regexp_matches({cell}, '[\\r\\n]') AND len(string_split({cell}, {separator})) >= {len(cells)})"
        for cell in cells
    )
    try:
        return bool(database.rows(f"SELECT 1 FROM {source.sql} WHERE {hides_a_row} LIMIT 1"))
    except duckdb.InvalidInputException:
        return True


def _records(file: TextFile, dialect: Dialect, header: Header, pad: bool, skipped: list[str]) -> Iterator[list[str]]:
    width, names, raw = len(header.names), list(header.names), list[str]()

    def lines() -> Iterator[str]:
        for line in islice(file.lines(), header.skip, None):
            raw.append(line)
            yield line

    number, footer = header.skip + 1, list[tuple[int, list[str]]]()
    try:
        for row in dialect.reader(lines(), strict=True):
            at, number = number, number + len(raw)
            if len(raw) > 1 and dialect.quotes is None and _are_rows(raw, dialect.separator, width):
                raise _broken_quote(file.name, at, raw[0], keep=True)
            raw.clear()
            if row == names or not "".join(row).strip():
                continue
            if len(row) < width and row[0].startswith("#"):
                skipped.append(row[0])
            elif len(row) == 1 < width and not pad:
                footer.append((at, row))
            elif footer:
                raise _ragged(file.name, *footer[0], dialect.separator, width)
            elif len(row) == width or (is_blank(row[width:]) if len(row) > width else pad):
                yield row[:width]
            else:
                raise _ragged(file.name, at, row, dialect.separator, width)
    except csv.Error:
        raise _broken_quote(file.name, number, raw[0], keep=False) from None
    skipped += [row[0] for _, row in footer]


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    return width > 1 and all(line.count(separator) == width - 1 for line in (lines[0], lines[-1]))


def _broken_quote(name: str, line: int, text: str, *, keep: bool) -> Question:
    fault = "opens a quote that swallows the rows after it" if keep else "has a quote that is not closed properly"
    choices = [("Quotes are ordinary characters", {"quotes": "ignore"})]
    if keep:
        choices.append(("It is one cell with line breaks", {"quotes": "keep"}))
    elif "\\" in text:
        choices.insert(0, ('A quote in a cell is written \\"', {"quotes": "backslash"}))
    options = " or ".join(f"--quotes {change['quotes']}" for _, change in choices)
    return Question(f"{name}, line {line:,}, {fault}: {quoted(text)}.", f"Mend the line, or give {options}.", choices)


def _ragged(name: str, line: int, row: list[str], separator: str, width: int) -> Refusal:
    cause = f"{name}, line {line:,}, has {counted(len(row), 'cell')} where the table has {width}: "
    cause += f"{quoted(separator.join(row))}."
    if len(row) > width:
        return Refusal(f"{cause} A cell that holds the separator, as a decimal comma does, must be in quotes.")
    choice = ("Short rows only lack their last cells", {"pad_rows": True})
    return Question(cause, "Mend the line or, if only its last cells are missing, give --pad-rows.", [choice])
