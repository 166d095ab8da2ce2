"""The first records of a delimited file, and the separator that they show. A record may span any number of lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from misslens.reading.formats.csv.dialects import CsvError, Dialect
from misslens.reading.formats.layout.header import HEAD_ROWS, is_blank, usual_width

_SEPARATORS_BY_PREFERENCE = "\t;|,"
"""A comma comes last, because decimal commas also split every line evenly."""
_POOR_EVENNESS = 0.2
_GOOD_EVENNESS = 0.9
_MAX_RECORDS = 100 * HEAD_ROWS
_ENOUGH_CHARACTERS = 2**19
_MIN_FILLED_RECORDS = 10
_QUOTED_TEXT = re.compile(r'"(?:[^"]++|"")*+"')


class FirstLines:
    """A file's lines, read only as far as they are asked for, and kept so that they can be parsed in several ways."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._unread = iter(lines)
        self._lines: list[str] = []

    def starting_at(self, start: int) -> Iterator[str]:
        for index in count(start):
            if index == len(self._lines):
                line = next(self._unread, None)
                if line is None:
                    return
                self._lines.append(line)
            yield self._lines[index]


class Record(NamedTuple):
    """A row's cells, and the lines that it is written on. A rule has no cells."""

    cells: list[str]
    lines: list[str]


@dataclass(frozen=True)
class TextHead:
    """Enough of a file's first records to find the table in."""

    records: list[Record]

    @property
    def rows(self) -> list[list[str]]:
        return [record.cells for record in self.records]

    @cached_property
    def text(self) -> str:
        return "".join(self.lines_of(len(self.records)))

    @cached_property
    def outline(self) -> str:
        """The text with every quoted cell emptied, which leaves only what the writer of the file put around them."""
        return "".join(_QUOTED_TEXT.sub('""', "".join(record.lines)) for record in self.records)

    @property
    def spans_lines(self) -> bool:
        """Whether some cell holds a line break."""
        return any(len(record.lines) > 1 for record in self.records)

    def lines_of(self, record_count: int) -> list[str]:
        """The lines of the first so many records."""
        return [line for record in self.records[:record_count] for line in record.lines]


def read_head(lines: FirstLines, dialect: Dialect) -> TextHead:
    """Empty records do not count towards enough, and long ones count for more."""
    records = []
    characters = 0
    filled_records = 0
    for record in islice(_read_records(lines, dialect), _MAX_RECORDS):
        records.append(record)
        characters += sum(map(len, record.lines))
        if record.cells and record.lines[0].strip(",;| \t\r\n"):
            filled_records += 1
        has_enough_text = characters > _ENOUGH_CHARACTERS and filled_records > _MIN_FILLED_RECORDS
        if filled_records == HEAD_ROWS or has_enough_text:
            break
    return TextHead(records)


def _read_records(lines: FirstLines, dialect: Dialect) -> Iterator[Record]:
    """A line whose quotes do not close properly is a record by itself, so that it cannot hide the shape of the rest."""
    start = 0
    while True:
        lines_of_row: list[str] = []
        try:
            for cells in dialect.reader(dialect.without_rules(lines.starting_at(start), lines_of_row), strict=True):
                yield Record(cells, lines_of_row.copy())
                start += len(lines_of_row)
                lines_of_row.clear()
        except CsvError:
            first_line = lines_of_row[:1]
            yield Record(dialect.split_each_line(first_line)[0], first_line)
            start += 1
        else:
            return


def detect_separator(lines: FirstLines, opening_text: str) -> str:
    """Of the separators in the opening text, the one that splits the records most evenly.

    Spaces count only when no other does it well.
    """
    evenness = {
        separator: _evenness(read_head(lines, Dialect(separator)))
        for separator in _SEPARATORS_BY_PREFERENCE
        if separator in opening_text
    }
    best = max(evenness, key=lambda separator: evenness[separator], default=",")
    if evenness.get(best, 0) >= _POOR_EVENNESS:
        return best
    # The header of a printed table often has fewer or more words than its rows have cells.
    split_by_spaces = read_head(lines, Dialect(" "))
    evenness_of_spaces = max(_evenness(split_by_spaces), _evenness(split_by_spaces, skip_rows=1))
    return " " if evenness_of_spaces > _GOOD_EVENNESS else best


def _evenness(head: TextHead, *, skip_rows: int = 0) -> float:
    """The share of the lines that lie in records with the usual number of cells; 0 if that number is 1.

    Counting lines lets a record outweigh a table that is written inside one of its cells.
    """
    filled_records = [record for record in head.records if not is_blank(record.cells)]
    records = filled_records[skip_rows:]
    width = usual_width([record.cells for record in records])
    if width <= 1:
        return 0
    even_lines = sum(len(record.lines) for record in records if len(record.cells) == width)
    return even_lines / sum(len(record.lines) for record in records)
