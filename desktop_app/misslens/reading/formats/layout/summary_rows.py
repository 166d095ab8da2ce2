"""Telling the totals, averages and counts under a table from its last cases."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from misslens.core.text import clean_text, is_missing, is_spreadsheet_error, looks_like_data, name_key

Row = Sequence[str]
MAX_SUMMARY_ROWS = 40

_STATISTIC = (
    r"(grand |sub-?)?totals?|totaal|totale|sum|summe|somme|suma|gesamt|gesamtergebnis|overall|"
    r"average|avg|mean|median|mittelwert|moyenne|count|anzahl|n|min|max|minimum|maximum|range|iqr|q[13]|"
    r"s\.?d|se|sem|std|st(d|andard)?\.? ?(dev|deviation|err|error)|variance"
)
_QUALIFIED_STATISTIC = re.compile(rf"({_STATISTIC})\.?( ?[:=(±/].{{0,40}}| [^\W\d].{{0,30}})?")
_NAMELIKE_WORD = re.compile(r"(total|sum|min|max|n|sd|se|sem|std|q[13])( [^\W\d].*)?")
"""A merchant, a person, a state, a quarter or an answer may really be called so."""
_NUMBERS_AND_MARKS = re.compile(r"[-–—\d.,%±()\[\]/ ]+")
"""A dash for nothing, 0.25 ± 0.27 or 41 (36%)."""
_PLAIN_NUMBER = re.compile(r"-?\d{1,30}(?:[.,](\d{1,30}))?")
_MOST_ROWS_SHARE = 0.9
_MIN_NUMBERS = 3
_MAX_REMARK_CELLS = 2
_FORMULAS: dict[str, Callable[[list[float]], float]] = {
    "min": min,
    "max": max,
    "n": len,
    "count": len,
    "mean": statistics.fmean,
    "average": statistics.fmean,
    "median": statistics.median,
    "sd": statistics.stdev,
    "std": statistics.stdev,
}


class _Caption(NamedTuple):
    """The cell that may name a row's statistic."""

    column: int
    text: str
    statistic: str
    is_first_cell: bool


class _Number(NamedTuple):
    """A number as it was written, and those of the cases above it."""

    value: float
    rounding: float
    above: list[float]

    def equals(self, other: float) -> bool:
        return math.isclose(self.value, other, abs_tol=self.rounding)


def may_be_summary(row: Row) -> bool:
    """Whether the row holds a word such as Total or Mean, and otherwise what such a row would."""
    return _find_caption(row) is not None


def count_summary_rows(last_rows: Sequence[Row], earlier_rows: Sequence[Row], *, is_whole_table: bool) -> int:
    """How many of the last rows are a summary, with any remarks below it. `earlier_rows` may be just a sample."""
    start = len(last_rows)
    while start and (may_be_summary(last_rows[start - 1]) or _is_remark(last_rows[start - 1])):
        start -= 1
    for index in range(start, len(last_rows)):
        cases = [*earlier_rows, *last_rows[:index]]
        if cases and _is_summary(last_rows[index], cases, is_whole_table=is_whole_table):
            return len(last_rows) - index
    return 0


def _find_caption(row: Row) -> _Caption | None:
    caption = None
    filled_cells = [(column, name_key(cell)) for column, cell in enumerate(row) if clean_text(cell)]
    for column, text in filled_cells:
        if _is_value(text):
            continue
        match = _QUALIFIED_STATISTIC.fullmatch(text)
        if match and caption is None:
            caption = _Caption(column, text, match[1], is_first_cell=column == filled_cells[0][0])
        elif not match and not _may_name_a_group(caption, row):
            return None
    return caption


def _may_name_a_group(caption: _Caption | None, row: Row) -> bool:
    """As in “Mean, Poor, , 0.4”."""
    if caption is None or not caption.is_first_cell or _NAMELIKE_WORD.fullmatch(caption.text):
        return False
    return not all(row)


def _is_value(text: str) -> bool:
    is_absent = is_missing(text) or is_spreadsheet_error(text)
    return is_absent or looks_like_data(text) or bool(_NUMBERS_AND_MARKS.fullmatch(text))


def _is_remark(row: Row) -> bool:
    """A footnote, or a figure with a name of its own, such as “Sensitivity, 0.63”."""
    cells = [cell for cell in map(clean_text, row) if cell]
    if not cells or len(cells) > _MAX_REMARK_CELLS or _is_value(cells[0]):
        return False
    return len(cells) == 1 or len(cells) < len(row)


def _is_summary(row: Row, cases: Sequence[Row], *, is_whole_table: bool) -> bool:
    """A row with a caption is still a case if nothing else sets it apart from the cases."""
    caption = _find_caption(row)
    if caption is None:
        return False
    cells_above = [name_key(cell) for cell in _filled_cells(cases, caption.column)]
    is_total = caption.statistic not in _FORMULAS
    if caption.text in cells_above and not is_total:
        return False
    numbers = _read_numbers(row, cases)
    if is_total and any(_is_sum(number, is_whole_table=is_whole_table) for number in numbers):
        return True
    if caption.text in cells_above:
        return False

    stands_among_values = bool(cells_above) and _are_most(sum(map(_is_value, cells_above)), len(cells_above))
    if stands_among_values or any(map(_is_out_of_place, numbers)):
        return True
    if _agrees_with_formula(caption.statistic, numbers, is_whole_table=is_whole_table):
        return True

    is_plain_statistic = caption.text.rstrip(".:") == caption.statistic and not _NAMELIKE_WORD.fullmatch(caption.text)
    if _lacks_a_usual_cell(row, cases):
        return caption.is_first_cell or is_plain_statistic
    return caption.is_first_cell and is_plain_statistic


def _filled_cells(rows: Sequence[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column].strip()]


def _are_most(count: int, total: int) -> bool:
    return count >= _MOST_ROWS_SHARE * total


def _lacks_a_usual_cell(row: Row, cases: Sequence[Row]) -> bool:
    empty_columns = (column for column in range(len(cases[-1])) if not _filled_cells([row], column))
    return any(_are_most(len(_filled_cells(cases, column)), len(cases)) for column in empty_columns)


def _read_numbers(row: Row, cases: Sequence[Row]) -> list[_Number]:
    numbers = []
    for column, cell in enumerate(row):
        match = _PLAIN_NUMBER.fullmatch(cell.strip())
        if match is None:
            continue
        cells_above = map(str.strip, _filled_cells(cases, column))
        above = [float(text.replace(",", ".")) for text in cells_above if _PLAIN_NUMBER.fullmatch(text)]
        if len(above) > 1:
            rounding = 0.5 * 10 ** -len(match[1]) if match[1] else 0
            numbers.append(_Number(float(match[0].replace(",", ".")), rounding, above))
    return numbers


def _is_sum(number: _Number, *, is_whole_table: bool) -> bool:
    total = math.fsum(number.above)
    if total <= max(number.above):
        return False
    if is_whole_table:
        return number.equals(total)
    return min(number.above) >= 0 and number.value >= total


def _is_out_of_place(number: _Number) -> bool:
    """A fraction among whole numbers, or more than 1 among labels or probabilities."""
    if len(number.above) < _MIN_NUMBERS:
        return False
    if all(value.is_integer() for value in number.above) and not number.value.is_integer():
        return True
    return all(0 <= value <= 1 for value in number.above) and number.value > 1


def _agrees_with_formula(statistic: str, numbers: Sequence[_Number], *, is_whole_table: bool) -> bool:
    if not numbers or statistic not in _FORMULAS:
        return False
    if is_whole_table:
        return all(number.equals(_FORMULAS[statistic](number.above)) for number in numbers)
    if statistic == "min":
        return all(number.value <= min(number.above) for number in numbers)
    return statistic == "max" and all(number.value >= max(number.above) for number in numbers)
