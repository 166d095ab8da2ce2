"""Writes a table as a CSV file that is safe to open in a spreadsheet."""

import csv
import math
import re
from pathlib import Path
from typing import Any

from misslens.core.formatting import format_exact
from misslens.reports.writers.csv.cells import CsvTable

_FORMULA_START = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?", re.ASCII)


def write_csv(table: CsvTable, path: Path) -> None:
    escaped_rows = (map(escape_formula, row) for row in table)
    # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream:
        csv.writer(stream).writerows(escaped_rows)


def escape_formula(value: Any) -> str:
    """Returns the value as a cell that no spreadsheet runs as a formula. Numbers stay numbers."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and math.isfinite(value):
        return format_exact(value)
    text = str(value)
    if _FORMULA_START.match(text) and not _NUMBER.fullmatch(text):
        return f"'{text}"
    return text
