"""How delimited text is split into cells."""

import csv
import importlib.util
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType

from misslens.reading.engine import limits
from misslens.reading.formats.layout.non_case_rows import is_rule


def _load_private_csv_parser() -> ModuleType:
    """A second instance of the extension module behind `csv`, which accepts cells as long as our longest line.

    The limit on a cell's length belongs to the module instance. Raising it with `csv.field_size_limit`, even for a
    moment, would raise it for every thread of a program that uses the API.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(limits.LINE_BYTES)
    return parser


_csv_parser = _load_private_csv_parser()
CsvError: type[Exception] = _csv_parser.Error
"""What a dialect's reader raises. It is not `csv.Error`, which belongs to the shared instance."""


@dataclass(frozen=True)
class Dialect:
    """A separator, and the way in which quotes are read."""

    separator: str
    quotes: str | None = None
    """The `quotes` setting: "ignore", "backslash", "keep", or None for ordinary CSV."""

    def reader(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        if self.separator == " ":
            return self._parser((line.replace("\t", " ").strip() + "\n" for line in lines), strict=strict)
        if self.quotes is None:
            return self._read_with_spaces_after_quotes(lines, strict=strict)
        return self._parser(lines, strict=strict)

    def _parser(self, lines: Iterable[str], *, strict: bool) -> Iterator[list[str]]:
        parser: Iterator[list[str]] = _csv_parser.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self.quotes == "ignore" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quotes == "backslash" else None,
            skipinitialspace=True,
            strict=strict,
        )
        return parser

    def _read_with_spaces_after_quotes(self, lines: Iterable[str], *, strict: bool) -> Iterator[list[str]]:
        """The strict parser rejects spaces between a closing quote and the separator, so they are taken out."""
        separator = re.escape(self.separator)
        quoted_cell = rf'(?:^|{separator}) *+"(?:[^"]++|"")*+(?:"|\Z)'
        padded_cell = re.compile(rf"({quoted_cell})(?: ++(?={separator}|\s*$))?")
        reopening_quote = ""

        def unpadded_lines() -> Iterator[str]:
            nonlocal reopening_quote
            for line in lines:
                opening = reopening_quote
                # If the parser asks for another line before it gives a row, that line begins inside a quoted cell.
                reopening_quote = '"'
                yield padded_cell.sub(r"\1", opening + line).removeprefix(opening) if '" ' in line else line

        for row in self._parser(unpadded_lines(), strict=strict):
            reopening_quote = ""
            yield row

    def without_rules(self, lines: Iterable[str], lines_of_row: list[str]) -> Iterator[str]:
        """Makes each rule an empty line, unless it lies inside a quoted cell.

        Each line is added to `lines_of_row`, which the caller empties whenever the parser has given a row.
        """
        for line in lines:
            lines_of_row.append(line)
            if not line[0].isalnum() and len(lines_of_row) == 1 and self.is_rule(line):
                yield "\n"
            else:
                yield line

    def is_rule(self, line: str) -> bool:
        """A row whose first cell begins with a code fence is no rule."""
        is_row = line.startswith("```") and self.separator != " " and self.separator in line
        return is_rule(line) and not is_row

    def split_each_line(self, lines: Iterable[str]) -> list[list[str]]:
        """One row for each line, so that a stray quote cannot hide the shape of the rest."""
        return [next(self.reader([line]), []) for line in lines]
