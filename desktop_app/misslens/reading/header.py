"""Finding the table among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from misslens.evaluation.refusal import Refusal
from misslens.reading.words import MISSING, is_value, name_words, tidy

HEAD_ROWS = 200
_USUAL_NAMES = frozenset(
    {"id", "label", "score", "truth", "target", "class", "outcome", "probability", "time", "timestamp", "start"}
)
Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    """Empty where a column has none."""
    skip: int
    """How many rows come before the data."""
    has_values: bool
    """Whether some column holds numbers, dates or yes/no."""


def is_blank(row: Row) -> bool:
    return not any(cell.strip() for cell in row)


def usual_width(rows: Sequence[Row]) -> int:
    """Wider rows weigh more, so that a long preamble does not outvote a short table."""
    widths = Counter(len(row) for row in rows if not is_blank(row))
    return max(widths, key=lambda width: (widths[width] * min(width, 3), width), default=0)


def find_header(name: str, rows: Sequence[Row], stated: int | None) -> Header:
    """`stated` counts rows from 1, and 0 says that there is no header."""
    width = usual_width(rows)
    wide = [index for index, row in enumerate(rows) if len(row) >= width and not is_blank(row)]
    if not wide:
        raise Refusal(f"{name} is empty: it has no rows. Export the data again.")
    body = [rows[index] for index in wide[len(wide) // 2 :]]
    used = [column for column in range(width) if any(row[column].strip() for row in body)]
    typed = [column for column in used if _holds_values([row[column] for row in body])]

    if stated is None:
        at = _header_index(rows, wide, used, typed)
    elif stated > len(rows):
        raise Refusal(f"{name} has no row {stated} among its first {len(rows)}.", "Correct --header-row.")
    else:
        at = stated - 1 if stated else None
    if at is None:
        start = next((index for index in wide if _kinds(rows[index], typed)[0]), wide[0]) if stated is None else 0
        return Header(("",) * width, start, bool(typed))
    names = tuple(" ".join(tidy(cell).split()) for cell in rows[at])
    if len(names) == width - 1 and width - 1 in used and _numbers_rows(body):
        names = ("", *names)  # R writes no header cell above its row names.
    return Header(names, at + 1, bool(typed))


def _numbers_rows(body: Sequence[Row]) -> bool:
    firsts = [row[0].strip() for row in body]
    return all(first.isdigit() for first in firsts) and len(set(firsts)) == len(firsts) > 2


def _holds_values(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if cell.strip().lower() not in MISSING]
    return bool(present) and sum(map(is_value, present)) >= 0.7 * len(present)


def _kinds(row: Row, columns: Sequence[int]) -> tuple[int, int]:
    """How many of these cells hold a value, and how many a word."""
    cells = [row[column] for column in columns if column < len(row) and row[column].strip().lower() not in MISSING]
    values = sum(map(is_value, cells))
    return values, len(cells) - values


def _header_index(rows: Sequence[Row], wide: list[int], used: list[int], typed: list[int]) -> int | None:
    """Of the rows of words above the data, the one with most usual column names, and among equals the last."""
    kinds = [_kinds(rows[index], typed) for index in wide]
    is_data = [values > 0 and not words for values, words in kinds]
    first_data = next((wide[place] for place in range(len(wide)) if all(is_data[place : place + 3])), wide[-1] + 1)
    candidates = []
    for index, row in enumerate(rows[:first_data]):
        filled = sum(bool(cell.strip()) for cell in row)
        values, words = _kinds(row, typed)
        usual = sum(bool(_USUAL_NAMES.intersection(name_words(cell))) for cell in row)
        enough = 2 * filled > len(used) or (usual and 2 * filled == len(used))
        if enough and not row[0].startswith("```") and (words > values or not values or usual):
            candidates.append((usual, filled >= len(used) - 1, index if typed else -index, index))
    if not candidates and first_data > wide[0] and _kinds(rows[wide[0]], used)[1] > len(used) - len(typed):
        # A word above a column of values: a header with numbers for names, or a first row with an oddity.
        return wide[0] if not _kinds(rows[wide[0]], typed)[0] else None
    return max(candidates)[-1] if candidates else None
