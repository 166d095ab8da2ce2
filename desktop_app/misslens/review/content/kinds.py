"""Which columns hold something to read or to look at, as far as the table's first rows show."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from statistics import fmean

from misslens.core.text import is_missing, looks_like_date, name_words
from misslens.reading.columns.conditions.text_features import count_unspaced_words
from misslens.reading.columns.role_names import JUDGE_WORDS, SCORE_WORDS
from misslens.reading.engine.table import Table
from misslens.reading.formats.lists.list_columns import same_list_columns
from misslens.reading.loading import LoadedData
from misslens.review.content.chat import as_conversation
from misslens.review.content.nested import Nested, children_of, parse_nested
from misslens.review.content.picture_paths import has_picture_suffix, is_remote

_MOST_CELLS_EXAMINED = 100
_MOST_CELLS_PARSED = 20
_MOST_CHARACTERS_PARSED = 200_000
_CHARACTERS_EXAMINED = 300
_SHORTEST_CONTENT = 5
_LONG_TEXT = 80
"""In characters: more than a line of the table can show."""
_WORDS_IN_A_SENTENCE = 5
_LEAST_SHARE_OF_LETTERS = 0.3

_TEXT_NAMES = re.compile(
    r"text|body|subject|title|headline|message|comment|content|description|prompt|response|question|answer|query"
    r"|sentence\d?|utterance|review|tweet|premise|hypothesis"
)
_PICTURE_NAMES = re.compile(r"image|img|picture|photo|thumbnail")
_VERDICT_NAMES = re.compile(rf"{SCORE_WORDS}|{JUDGE_WORDS}|predicted|prediction|flagged|rationale|explanation")


class ContentKind(StrEnum):
    """How a column's cells are shown."""

    TEXT = "text"
    CHAT = "chat"
    JSON = "json"
    PICTURE = "picture"


def content_columns(loaded: LoadedData, *, blind: bool = False) -> dict[str, ContentKind]:
    """The kind of each column that has content, in the table's order. A blind reviewer gets no detector's output."""
    table = loaded.table
    kinds = table.cached(("content kinds",), lambda: _find_kinds(table))
    left_out = {loaded.settings.label, loaded.settings.time}
    for detector in loaded.detectors:
        for name in filter(None, (detector.score, detector.confidence_of)):
            left_out |= {name, *same_list_columns(table, name)}
    if blind:
        left_out |= loaded.score_columns
        left_out |= table.cached(("content with verdicts",), lambda: _columns_with_verdicts(table, kinds))
    return {name: kind for name, kind in kinds.items() if name not in left_out}


def with_item_columns(table: Table, names: Sequence[str]) -> list[str]:
    """These columns, and those that were taken out of their lists, such as `messages[0].role`."""
    prefixes = tuple(name + mark for name in names for mark in "[.")
    derived_names = [table.names[column] for column in sorted(table.derived_columns)]
    return [*names, *(name for name in derived_names if name.startswith(prefixes))]


def _find_kinds(table: Table) -> dict[str, ContentKind]:
    kinds: dict[str, ContentKind] = {}
    seen_names = set()
    for column in table.written_columns:
        name = table.names[column]
        if name in seen_names or table.types[column] == "BLOB":
            continue
        seen_names.add(name)
        kind = kind_of(name, table.column_sample(column))
        if kind is not None:
            kinds[name] = kind
    return kinds


def kind_of(name: str, sample: Sequence[str]) -> ContentKind | None:
    """What a column with this name and these cells holds, or None for numbers, categories and the like."""
    cells = _spread_sample(sample)
    if not any(len(cell) >= _SHORTEST_CONTENT and not _is_plain_number(cell) for cell in cells):
        return None
    if _holds_pictures(name, cells):
        return ContentKind.PICTURE
    values = list(_parsed(cells))
    nested = [value for value in values if value is not None]
    if nested and 2 * len(nested) >= len(values):
        return _kind_of_nested([value for value in nested if value])
    return ContentKind.TEXT if _holds_text(name, cells) else None


def _spread_sample(sample: Sequence[str]) -> list[str]:
    filled = [cell for cell in sample if len(cell) > _SHORTEST_CONTENT or not is_missing(cell)]
    return filled[:: 1 + len(filled) // _MOST_CELLS_EXAMINED]


def _is_plain_number(cell: str) -> bool:
    return not cell.strip("0123456789.,-+eE ")


def _holds_pictures(name: str, cells: Sequence[str]) -> bool:
    is_named_so = _has_word(name, _PICTURE_NAMES)
    pictures = [cell for cell in cells if has_picture_suffix(cell) or (is_named_so and is_remote(cell))]
    return 2 * len(pictures) > len(cells)


def _parsed(cells: Sequence[str]) -> Iterator[Nested]:
    characters = 0
    for cell in cells[:_MOST_CELLS_PARSED]:
        if characters > _MOST_CHARACTERS_PARSED:
            return
        characters += len(cell)
        yield parse_nested(cell)


def _kind_of_nested(values: Sequence[Nested]) -> ContentKind | None:
    conversations = [value for value in values if as_conversation(value)]
    if conversations and 2 * len(conversations) >= len(values):
        return ContentKind.CHAT
    return ContentKind.JSON if any(map(_needs_laying_out, values)) else None


def _needs_laying_out(value: Nested) -> bool:
    """Lists of numbers or of tags read well enough as they are."""
    if isinstance(value, str):
        return len(value) >= _LONG_TEXT and _is_wordy([value[:_CHARACTERS_EXAMINED]])
    return isinstance(value, dict) or any(map(_needs_laying_out, children_of(value)))


def _holds_text(name: str, cells: Sequence[str]) -> bool:
    heads = [cell[:_CHARACTERS_EXAMINED] for cell in cells]
    if not _is_wordy(heads):
        return False
    long_count = sum(len(head) >= _LONG_TEXT for head in heads)
    if 10 * long_count >= len(heads):
        return True
    if all(map(looks_like_date, heads)):
        return False
    word_count = fmean(map(_count_words, heads))
    is_named_so = _has_word(name, _TEXT_NAMES)
    is_varied = 2 * len(set(heads)) > len(heads)
    if word_count >= _WORDS_IN_A_SENTENCE:
        return is_varied or is_named_so
    return is_named_so and is_varied and word_count >= 2


def _is_wordy(texts: Sequence[str]) -> bool:
    joined = "".join(texts)
    return sum(map(str.isalpha, joined)) >= _LEAST_SHARE_OF_LETTERS * len(joined)


def _count_words(text: str) -> float:
    return len(text.split()) + count_unspaced_words(text)


def _has_word(name: str, words: re.Pattern[str]) -> bool:
    return any(words.fullmatch(word) for word in name_words(name))


def _columns_with_verdicts(table: Table, kinds: dict[str, ContentKind]) -> set[str]:
    samples = {name: table.column_sample(table.names.index(name)) for name in kinds}
    return {name for name, kind in kinds.items() if tells_verdict(name, kind, samples[name])}


def tells_verdict(name: str, kind: ContentKind, sample: Sequence[str]) -> bool:
    """Whether a column's name, or a key in its records, suggests that it tells what a detector thought."""
    keys = {name}
    if kind in (ContentKind.JSON, ContentKind.CHAT):
        keys.update(_keys_in(list(_parsed(_spread_sample(sample)))))
    return any(_has_word(key, _VERDICT_NAMES) for key in keys)


def _keys_in(value: Nested) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for child in children_of(value):
        yield from _keys_in(child)
