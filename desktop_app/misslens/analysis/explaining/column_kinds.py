"""What a column holds, as far as describing cases goes: numbers, categories, text, tags or times."""

import re
from enum import StrEnum

from misslens.reading.columns.categories import estimate_distinct_values, looks_numeric
from misslens.reading.columns.cells import filled_sample
from misslens.reading.columns.conditions.text_features import count_unspaced_words, split_tags, tag_separator
from misslens.reading.columns.roles import is_time_like
from misslens.reading.loading import LoadedData

_MOST_CATEGORIES = 20_000
_FEW_CATEGORIES = 30
_FEWEST_CELLS_TO_JUDGE = 20
_FEWEST_WORDS_IN_TEXT = 3
_LONGEST_CATEGORY = 60
_CHARACTERS_JUDGED = 500
_WORD = re.compile(r"\b[^\W\d_]+\b")
_VERSION_OR_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){2,}\S*")


class ColumnKind(StrEnum):
    """What a column holds."""

    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"
    TAGS = "tags"
    """Lists such as a;b."""
    TIME = "time"


def column_kind(loaded: LoadedData, name: str, *, may_be_numbers: bool = True) -> ColumnKind | None:
    """None for a column of names that hardly ever repeat. A column of the incident log holds categories."""
    table = loaded.table
    if not table.has_column(name):
        return ColumnKind.CATEGORY
    column = table.find_column(name)
    cells = [cell[:_CHARACTERS_JUDGED] for cell in filled_sample(table, column)]
    are_versions = all(map(_VERSION_OR_ADDRESS.fullmatch, cells))
    if name == loaded.settings.time or (is_time_like(table, column) and not are_versions):
        return ColumnKind.TIME
    are_names = are_versions or name in (loaded.settings.query, loaded.settings.entity)
    if may_be_numbers and not are_names and looks_numeric(table, column, loaded.settings.missing):
        return ColumnKind.NUMBER
    separator = tag_separator(table, column)
    if separator is not None and _share_tags(cells, separator):
        return ColumnKind.TAGS
    if _are_texts(cells):
        return ColumnKind.TEXT
    distinct_count = estimate_distinct_values(table, column)
    never_repeat = len(cells) >= _FEWEST_CELLS_TO_JUDGE and len(set(cells)) == len(cells)
    is_one_for_each_row = never_repeat and distinct_count > loaded.dataset.whole_row_count / 2
    if is_one_for_each_row or distinct_count > _MOST_CATEGORIES:
        return None
    return ColumnKind.CATEGORY


def _share_tags(cells: list[str], separator: str) -> bool:
    """Whether some tag is in two different lists. If none is, the cells are names that happen to have a comma."""
    tags = [tag for cell in set(cells) for tag in set(split_tags(cell, separator))]
    return len(set(tags)) < len(tags)


def _are_texts(cells: list[str]) -> bool:
    if not cells:
        return False
    mean_length = sum(map(len, cells)) / len(cells)
    if len(set(cells)) <= min(_FEW_CATEGORIES, len(cells) / 2) and mean_length <= _LONGEST_CATEGORY:
        return False
    word_count = sum(len(_WORD.findall(cell)) + count_unspaced_words(cell) for cell in cells)
    return word_count / len(cells) >= _FEWEST_WORDS_IN_TEXT
