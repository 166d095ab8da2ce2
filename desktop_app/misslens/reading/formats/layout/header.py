"""Finding the table among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.core.text import PADDING, clean_text, name_key, name_words
from misslens.reading.formats.layout.data_profile import DataProfile, Row
from misslens.reading.formats.layout.summary_rows import count_summary_rows

HEAD_ROWS = 200
"""How many rows are looked at."""

_COMMON_NAMES = frozenset(
    {"id", "label", "score", "truth", "target", "class", "outcome", "probability", "time", "timestamp", "start"}
)
_REVIEW_NAMES = frozenset({"verdict", "cause", "note"})
"""Beside `id`, one of these marks a review sheet's header. Its rows say "bad label", and so look like names too."""
_MAX_WORDS_IN_NAME = 3
_MAX_WIDTH_WEIGHT = 3
_DATA_RUN_ROWS = 3
"""This many rows of values, one after another, show that the data has begun."""
_SEARCHED_ROWS_WITHOUT_VALUES = 20


@dataclass(frozen=True)
class Header:
    """A table's column names, and where its data begins."""

    names: tuple[str, ...]
    """A column without a name has an empty one."""
    rows_before_data: int
    has_values: bool
    """Whether some column holds numbers, dates or yes/no."""
    notes: tuple[str, ...] = ()


class _HeaderChoice(NamedTuple):
    """The row that is taken for the header, if any, and a note when that is in doubt."""

    row_index: int | None
    notes: tuple[str, ...] = ()


class _Evidence(NamedTuple):
    """The signs that a row is the header, strongest first."""

    heads_a_review_sheet: bool
    has_common_name: bool
    differs_from_data: bool
    is_full_width: bool


class _Candidate(NamedTuple):
    """A row that may be the header. Candidates compare field by field, and the greatest is the likeliest."""

    evidence: _Evidence
    common_name_count: int
    position_rank: int
    row_index: int


def is_blank(row: Row) -> bool:
    return not "".join(row).strip(PADDING)


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Wider rows weigh more, so that a long preamble does not outvote a short table."""
    row_counts = Counter(len(row) for row in rows if not is_blank(row))
    votes = {width: count * min(width, _MAX_WIDTH_WEIGHT) for width, count in row_counts.items()}
    widest_first = sorted(votes, reverse=True)
    return max(widest_first, key=lambda width: votes[width], default=0)


def find_header(
    name: str,
    rows: Sequence[Row],
    stated_row: int | None,
    *,
    split_by_commas: bool = False,
    merged_rows: Container[int] = (),
) -> Header:
    """`stated_row` is the `header_row` setting: it counts from 1, and 0 says that there is no header.

    `merged_rows` are the indexes of a sheet's rows in which a merged cell begins.
    """
    width = usual_width(rows)
    wide_indexes = [index for index, row in enumerate(rows) if len(row) >= width and not is_blank(row)]
    if not wide_indexes:
        raise InputError(f"{name} is empty: it has no rows. Export the data again.")
    wide_indexes = _without_summary(rows, wide_indexes)
    # Whatever lies above the table, the later half of the rows is surely data.
    later_half = wide_indexes[len(wide_indexes) // 2 :]
    data = DataProfile([rows[index] for index in later_half], width)

    no_names = ("",) * width
    if stated_row == 0:
        return Header(names=no_names, rows_before_data=0, has_values=data.has_values)
    if stated_row is None:
        choice = _choose_header_row(name, rows, wide_indexes, data, merged_rows)
    else:
        _check_stated_row(name, rows, stated_row)
        choice = _HeaderChoice(row_index=stated_row - 1)
    if choice.row_index is None:
        data_indexes = (index for index in wide_indexes if data.resembles(rows[index]))
        data_start = next(data_indexes, wide_indexes[0])
        return Header(names=no_names, rows_before_data=data_start, has_values=data.has_values)
    return Header(
        names=_column_names(rows[choice.row_index], data, split_by_commas=split_by_commas),
        rows_before_data=choice.row_index + 1,
        has_values=data.has_values,
        notes=choice.notes,
    )


def _without_summary(rows: Sequence[Row], indexes: list[int]) -> list[int]:
    """Under a short table, the summary rows would pass for its data."""
    later_rows = [rows[index] for index in indexes[1:]]
    kept_count = len(indexes) - count_summary_rows(later_rows, [], is_whole_table=True)
    return indexes[:kept_count] if kept_count > _DATA_RUN_ROWS else indexes


def _check_stated_row(name: str, rows: Sequence[Row], stated_row: int) -> None:
    if stated_row > len(rows):
        raise InputError(f"{name} has no row {stated_row} among its first {len(rows)}.", "Correct --header-row.")
    if is_blank(rows[stated_row - 1]):
        raise InputError(f"Row {stated_row} of {name} is empty, so it is not the header.", "Correct --header-row.")


def _column_names(header_row: Row, data: DataProfile, *, split_by_commas: bool) -> tuple[str, ...]:
    names = tuple(" ".join(clean_text(cell).split()) for cell in header_row)
    # NumPy writes its header as a comment.
    if names[0] == "#" and len(names) == data.width + 1:
        names = names[1:]
    if is_blank(names[data.width :]):
        names = names[: data.width]
    # R and pandas print no header cell above the row numbers.
    if len(names) == data.width - 1 and data.starts_with_row_numbers(split_by_commas=split_by_commas):
        names = ("", *names)
    return names


def _choose_header_row(
    name: str, rows: Sequence[Row], wide_indexes: list[int], data: DataProfile, merged_rows: Container[int]
) -> _HeaderChoice:
    """Of the rows of words above the data, the one that looks most like names."""
    search_end = _find_data_start(rows, wide_indexes, data)
    if not data.has_values:
        search_end = min(search_end, _SEARCHED_ROWS_WITHOUT_VALUES)
    candidates = []
    for index, row in enumerate(rows[:search_end]):
        candidate = _as_candidate(row, index, data)
        if candidate is not None:
            candidates.append(candidate)
    if not candidates:
        first_index = wide_indexes[0]
        if _is_column_numbers(name, rows[first_index], row_number=first_index + 1):
            return _HeaderChoice(first_index)
        return _HeaderChoice(row_index=None)

    candidates = _without_headings(candidates, rows, data, merged_rows)
    best = max(candidates)
    equals_above = [
        other for other in candidates if other.evidence == best.evidence and other.row_index < best.row_index
    ]
    if not equals_above:
        return _HeaderChoice(best.row_index)
    taken = quoted(", ".join(rows[best.row_index]))
    left_out = quoted(", ".join(rows[equals_above[-1].row_index]))
    note = f"In {name}, {taken} was taken for the header, and {left_out} above it was left out."
    return _HeaderChoice(best.row_index, notes=(note,))


def _without_headings(
    candidates: list[_Candidate], rows: Sequence[Row], data: DataProfile, merged_rows: Container[int]
) -> list[_Candidate]:
    """Above a row of names, a row with merged cells is a title or the headings of groups of columns.

    Saved as text, such a row shows only by its gaps.
    """
    name_indexes = [candidate.row_index for candidate in candidates if _names_values(rows[candidate.row_index], data)]
    if not name_indexes:
        return candidates
    names_index = name_indexes[-1]
    name_count = _count_filled(rows[names_index])

    def is_heading(candidate: _Candidate) -> bool:
        index = candidate.row_index
        has_gaps = not candidate.evidence.is_full_width and _count_filled(rows[index]) < name_count
        return index < names_index and (has_gaps or index in merged_rows)

    return [candidate for candidate in candidates if not is_heading(candidate)]


def _count_filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _names_values(row: Row, data: DataProfile) -> bool:
    """Whether the row has only words where the data has values, and shares no word with it."""
    counts = data.count_cells(row)
    return counts.words > 0 and counts.values == 0 and not data.shares_a_word(row)


def _find_data_start(rows: Sequence[Row], wide_indexes: list[int], data: DataProfile) -> int:
    """The index at which a run of rows with only values in the value columns begins, or the index past the table."""
    cell_counts = [data.count_cells(rows[index]) for index in wide_indexes]
    is_data = [counts.values > 0 and counts.words == 0 for counts in cell_counts]
    for position, index in enumerate(wide_indexes):
        if all(is_data[position : position + _DATA_RUN_ROWS]):
            return index
    return wide_indexes[-1] + 1


def _as_candidate(row: Row, index: int, data: DataProfile) -> _Candidate | None:
    """None if the row cannot be the header."""
    filled_cells = _count_filled(row)
    common_name_count = _count_common_names(row, data)
    has_common_name = common_name_count > 0
    half_of_columns = len(data.filled_columns) / 2
    has_enough_cells = filled_cells > half_of_columns or (has_common_name and filled_cells == half_of_columns)
    if not has_enough_cells or row[0].startswith("```"):
        return None

    counts = data.count_cells(row)
    is_mostly_values = counts.values > 0 and counts.values >= counts.words
    if is_mostly_values and not has_common_name:
        return None
    shares_a_word = data.has_values and data.shares_a_word(row)
    if shares_a_word and counts.words == 0:
        return None

    names = {name_key(cell) for cell in row}
    evidence = _Evidence(
        heads_a_review_sheet="id" in names and not _REVIEW_NAMES.isdisjoint(names),
        has_common_name=has_common_name,
        differs_from_data=not shares_a_word,
        is_full_width=_is_full_width(row, filled_cells, data),
    )
    # Where values show the start of the data, the row nearest to it wins a tie. Otherwise the topmost does.
    position_rank = index if data.has_values else -index
    return _Candidate(evidence, common_name_count, position_rank, row_index=index)


def _count_common_names(row: Row, data: DataProfile) -> int:
    """Where no value tells a header from a case, a word that its column repeats, such as "class a", is no name."""
    columns = [column for column, cell in enumerate(row) if _is_common_name(cell)]
    return sum(1 for column in columns if data.has_values or not data.repeats_word(row, column))


def _is_common_name(cell: str) -> bool:
    words = name_words(cell)
    return len(words) <= _MAX_WORDS_IN_NAME and not _COMMON_NAMES.isdisjoint(words)


def _is_full_width(row: Row, filled_cells: int, data: DataProfile) -> bool:
    """Whether the row names every column, unlike a title. Only the cell above an index may be empty or absent."""
    if len(row) == filled_cells == data.width - 1:
        return True
    needed_cells = len(data.filled_columns)
    if not row[0].strip():
        needed_cells -= 1
    return filled_cells >= needed_cells


def _is_column_numbers(name: str, row: Row, row_number: int) -> bool:
    """Whether the row is 0, 1, 2 …, which pandas writes above a frame that has no names."""
    cells = [cell.strip() for cell in row]
    if cells == ["0", "1"]:
        raise Question(
            f"{name} begins with the row “0, 1”. Is that a case, or the numbers of the columns?",
            f"Give --header-row 0 if it is a case, or --header-row {row_number}.",
            [("It is a case", {"header_row": 0}), ("It is the header", {"header_row": row_number})],
        )
    numbers = [str(number) for number in range(len(cells))]
    numbers_after_index = ["", *numbers[:-1]]
    return len(cells) > 2 and cells in (numbers, numbers_after_index)
