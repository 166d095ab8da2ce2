"""Finds a model's probability for each class: p_0 to p_9, prob_cat, cat_score, name[0] or name.LABEL."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.core.text import label_key, name_words
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.columns.role_names import SCORE_WORDS
from misslens.reading.engine.table import Table

LEAST_CLASSES = 3

_OUTPUT_WORDS = rf"{SCORE_WORDS}|p|pr|pred|softmax"
_SUMMARY_WORDS = re.compile(r"max|min|mean|avg|sum|total|std|top\d*|best|values?|margin|entropy|true|pred(icted)?")
"""p_max and p_value are no classes."""
_PIECE = re.compile(r"\d+|[^\W\d_]+|.")
_ROUNDING_OF_EACH = 0.005
_MOST_ROUNDING_OF_A_SUM = 0.1


class _Pattern(NamedTuple):
    """What stands before and after the class in a column's name."""

    before: str
    after: str


class ProbabilityColumns(NamedTuple):
    """The columns of one model."""

    by_class: dict[str, str]
    """A class that no row truly has is named as in its column."""

    def column_of(self, class_name: str) -> str | None:
        key = label_key(class_name)
        return next((column for name, column in self.by_class.items() if label_key(name) == key), None)

    def class_of(self, column: str | None) -> str | None:
        return next((name for name, own in self.by_class.items() if own == column), None)


def find_probability_columns(table: Table, classes: Iterable[str]) -> list[ProbabilityColumns]:
    """One set for each model that has them. Only names and the first rows are read."""
    classes = tuple(sorted(classes))
    return table.cached(("probability columns", classes), partial(_find_sets, table, classes))


def _find_sets(table: Table, classes: Sequence[str]) -> list[ProbabilityColumns]:
    class_by_key = {_loose_key(name): name for name in classes} | {label_key(name): name for name in classes}
    by_pattern = defaultdict[_Pattern, dict[str, str]](dict)
    for column in table.names:
        for pattern, piece in _ways_to_split(column):
            name = class_by_key.get(label_key(piece)) or class_by_key.get(_loose_key(piece))
            if name is not None and table.names.count(column) == 1:
                by_pattern[pattern][name] = column

    found = []
    for pattern, known in by_pattern.items():
        if len(known) >= max(LEAST_CLASSES, len(classes) / 2):
            by_class = _completed(table, pattern, known, has_every_class=len(known) == len(classes))
            if by_class:
                found.append(ProbabilityColumns(by_class))
    return found


def probability_columns_for(table: Table, classes: Iterable[str], score: str | None) -> ProbabilityColumns | None:
    """The set that has the score, or else the only one."""
    found = find_probability_columns(table, classes)
    with_score = [columns for columns in found if columns.class_of(score)]
    if with_score:
        return with_score[0]
    return found[0] if len(found) == 1 else None


def _ways_to_split(column: str) -> Iterator[tuple[_Pattern, str]]:
    """Each end of the name that could be a class. Brackets may close after it, and no word or number is cut."""
    body = column.rstrip("])")
    closing = column[len(body) :]
    for piece in _PIECE.finditer(body):
        ending = body[piece.start() :]
        if ending[0].isalnum() or ending[0] == "-":
            yield _Pattern(body[: piece.start()], closing), ending
        if piece.start() and not ending[0].isalnum():
            yield _Pattern("", column[piece.start() :]), body[: piece.start()]


def _loose_key(text: str) -> str:
    """A column's name has gift_card for the class gift card. A number is left alone, or -1 would be 1."""
    key = label_key(text)
    return " ".join(name_words(text)) if any(map(str.isalpha, key)) else key


def _completed(table: Table, pattern: _Pattern, known: dict[str, str], *, has_every_class: bool) -> dict[str, str]:
    """Adds the classes that are never true, since they too can win. Empty if these are no model's output."""
    profiles = {name: ColumnProfile(table, index) for index, name in enumerate(table.names)}
    if not all(profiles[column].holds_mostly_numbers for column in known.values()):
        return {}
    further = {}
    for column in set(table.names) - set(known.values()):
        for own_pattern, piece in _ways_to_split(column):
            is_class = own_pattern == pattern and not _SUMMARY_WORDS.fullmatch(piece.lower())
            if is_class and table.names.count(column) == 1 and profiles[column].holds_mostly_numbers:
                further[piece] = column
    every = known | dict(sorted(further.items()))
    if all(profiles[column].holds_only_yes_or_no for column in known.values()):
        # The label itself, one-hot.
        return {}
    if not has_every_class:
        # With columns to spare, they are numbered in another way than the label: from 0, say, and not from 1.
        return known if not further and _sum_to_one(profiles, known.values()) else {}
    for by_class in (every, known):
        if _sum_to_one(profiles, by_class.values()):
            return by_class
    words = name_words(f"{pattern.before} {pattern.after}")
    return every if any(re.fullmatch(_OUTPUT_WORDS, word) for word in words) else {}


def _sum_to_one(profiles: Mapping[str, ColumnProfile], columns: Iterable[str]) -> bool:
    numbers = [profiles[column].numbers for column in columns]
    sums = np.sum(numbers, axis=0)
    sums = sums[~np.isnan(sums)]
    allowance = min(_ROUNDING_OF_EACH * (len(numbers) + 1), _MOST_ROUNDING_OF_A_SUM)
    return len(sums) > 0 and bool((np.abs(sums - 1) <= allowance).all())
