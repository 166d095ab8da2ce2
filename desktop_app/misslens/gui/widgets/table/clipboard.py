"""A table's rows as the text that a spreadsheet takes from the clipboard."""

from collections.abc import Iterable, Sequence

from misslens.reports.content.table_spec import ColumnKind, TableSpec
from misslens.reports.writers.csv.files import escape_formula

_NEEDS_QUOTES = frozenset('"\t\r\n')


def tab_separated(table_spec: TableSpec, indexes: Iterable[int], column_numbers: Sequence[int]) -> str:
    """These rows and columns under the columns' names. Gauges are left out."""
    columns = table_spec.columns
    copied_columns = [number for number in column_numbers if columns[number].kind != ColumnKind.GAUGE]
    lines = [_line(columns[number].name for number in copied_columns)]
    for index in indexes:
        cells = table_spec.row(index)
        lines.append(_line(str(cells[number]) for number in copied_columns))
    return "".join(lines)


def _line(texts: Iterable[str]) -> str:
    return "\t".join(map(_quote, texts)) + "\n"


def _quote(text: str) -> str:
    text = escape_formula(text)
    if _NEEDS_QUOTES.isdisjoint(text):
        return text
    return '"' + text.replace('"', '""') + '"'
