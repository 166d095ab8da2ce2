"""Columns of labels: the values that they hold, and the class that each row then has."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Ints, count_codes
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import YES, YES_OR_NO, label_key, looks_like_limit, looks_like_number, name_key
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.data.grouping import Grouping
from misslens.reading.columns.categories import estimate_distinct_values, is_grouped, natural_sort_key, read_categories
from misslens.reading.columns.label_meanings import assign_meanings
from misslens.reading.columns.role_names import LABEL_WORDS
from misslens.reading.engine import limits
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_NAME_OF_EVENT = re.compile(r"(?:is[_ ])?([a-z]{4,10})")
_NAME_OF_ROLE = re.compile(rf"y?(?:{LABEL_WORDS})|class|expected|result|status|verdict|diagnosis|positive|value|flag")
_EVENT_NAMES = re.compile(
    "abnormal|anomaly|attack|bad|chargeback|churn|default|disease|failure|fraud|fraudulent|malicious|malignant|"
    "malware|phishing|poor|pos|positive|relevant|sick|spam|t|y"
)
_NUMBER_KEY = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class LabelValue:
    """One value of a label column, in all its spellings."""

    text: str
    rows: int
    """How many rows hold the value."""
    meaning: int | None
    """POSITIVE, NEGATIVE or UNKNOWN; None while it is not assigned."""


class LabelQuestion(Question):
    """Some label values are not assigned to a class yet."""

    def __init__(self, cause: str, remedy: str, values: Sequence[LabelValue]) -> None:
        super().__init__(cause, remedy)
        self.values = tuple(values)

    @property
    def likely_positive(self) -> str | None:
        """Of just two unassigned values, the one that names an event, or else the rarer."""
        if len(self.values) != 2:
            return None
        if any(value.meaning is not None for value in self.values):
            return None
        events = [value for value in self.values if _EVENT_NAMES.fullmatch(name_key(value.text))]
        rarest = min(events or self.values, key=lambda value: value.rows)
        return rarest.text


@dataclass(frozen=True)
class Labelling:
    """The class that each label value stands for."""

    values: tuple[LabelValue, ...]
    """Commonest first, without the missing ones."""

    def meaning(self, text: str) -> int | None:
        """The class of a label in any spelling: UNKNOWN if it is missing, and None if it is not one of the values."""
        key = label_key(text)
        if not key:
            return UNKNOWN
        for value in self.values:
            if label_key(value.text) == key:
                return value.meaning
        return None

    def apply(self, grouping: Grouping, otherwise: int = UNKNOWN) -> Ints:
        """Gives each row of a label column its class, or `otherwise` if its label is not one of the values."""
        meaning_by_key = {label_key(value.text): value.meaning for value in self.values}
        meaning_by_key[""] = UNKNOWN
        meaning_by_code = [meaning_by_key.get(label_key(text), otherwise) for text in grouping.values]
        return np.array(meaning_by_code, np.int8)[grouping.codes]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The values that say something, in the order in which classes are listed."""
        return in_class_order(value.text for value in self.values if value.meaning != UNKNOWN)

    def class_named(self, text: str) -> str:
        """The one of `classes` that is written so, in any spelling. Empty if there is none."""
        return self._class_by_spelling.get(text) or self._class_by_spelling.get(label_key(text), "")

    @cached_property
    def _class_by_spelling(self) -> dict[str, str]:
        return {spelling: name for name in self.classes for spelling in (name, label_key(name))}

    def class_names(self, column_name: str) -> tuple[str, str]:
        """What to call the positive class and the negative class. A yes in a column such as is_fraud is a fraud."""
        positive_keys = {label_key(value.text) for value in self.values if value.meaning == POSITIVE}
        event = _NAME_OF_EVENT.fullmatch(column_name.lower())
        if event and positive_keys and positive_keys <= YES and not _NAME_OF_ROLE.fullmatch(event[1]):
            return event[1], f"not {event[1]}"
        return self._class_name(POSITIVE, default="positive"), self._class_name(NEGATIVE, default="negative")

    def _class_name(self, meaning: int, *, default: str) -> str:
        """A class is called by its label if it has only one, and that one says more than a number or a yes or no."""
        texts = [value.text for value in self.values if value.meaning == meaning]
        if len(texts) != 1:
            return default
        text = texts[0]
        if label_key(text) in YES_OR_NO or (looks_like_number(text) and not looks_like_limit(text)):
            return default
        return text


def in_class_order(names: Iterable[str]) -> tuple[str, ...]:
    """Numbers by their size, and then words."""

    def place(name: str) -> tuple[float, list[str | int]]:
        key = label_key(name)
        number = float(key) if _NUMBER_KEY.fullmatch(key) else math.inf
        return number, natural_sort_key(key)

    return tuple(sorted(names, key=place))


def read_label_groups(table: Table, column: int) -> Grouping:
    """Groups the rows by their label. Raises if the column has too many values to be a label."""
    if is_grouped(table, column) or estimate_distinct_values(table, column) < 2 * limits.LABEL_VALUES:
        grouping = read_categories(table, column)
        if len(grouping.values) - 1 <= limits.LABEL_VALUES:
            return grouping
    raise InputError(
        f"Column {quoted(table.names[column])} of {table.name} has more than {limits.LABEL_VALUES:,} different "
        "values, so it is not a label.",
        "Name another with --label.",
    )


def build_labelling(
    file: str, groupings: Sequence[Grouping], settings: Settings, stands_for: Ints | None = None
) -> Labelling:
    """Builds one labelling for all these label columns. Raises a LabelQuestion unless every value has a meaning.

    Where an engine has counted the rows, each `stands_for` so many.
    """
    rows_by_key: Counter[str] = Counter()
    first_spelling: dict[str, str] = {}
    for grouping in groupings:
        row_counts = count_codes(grouping.codes, len(grouping.values), stands_for)
        for text, rows in zip(grouping.values, row_counts, strict=True):
            key = label_key(text)
            if key and rows:
                rows_by_key[key] += int(rows)
                first_spelling.setdefault(key, text)

    meanings = assign_meanings(set(rows_by_key), settings)
    values = tuple(
        LabelValue(text=first_spelling[key], rows=rows, meaning=meanings.get(key))
        for key, rows in rows_by_key.most_common()
    )
    if all(value.meaning is not None for value in values):
        return Labelling(values)

    column_names = dict.fromkeys(grouping.name for grouping in groupings)
    source = f"Column {quoted_list(column_names)} of {file}"
    if POSITIVE not in meanings.values():
        raise _positive_class_question(source, values)
    absent_positives = [text for text in settings.positive if label_key(text) not in rows_by_key]
    raise _unassigned_values_question(source, values, absent_positives)


def _positive_class_question(source: str, values: Sequence[LabelValue]) -> LabelQuestion:
    texts = [value.text for value in values]
    cause = f"{source} holds {quoted_list(texts)}. Which is the positive class?"
    return LabelQuestion(cause, "Name it with --positive.", values)


def _unassigned_values_question(
    source: str, values: Sequence[LabelValue], absent_positives: Sequence[str]
) -> LabelQuestion:
    unassigned = [value.text for value in values if value.meaning is None]
    fault = f"but no {quoted_list(absent_positives)}" if absent_positives else "not yet assigned to a class"
    return LabelQuestion(
        f"{source} holds {quoted_list(unassigned)}, {fault}.",
        "Assign each value with --positive, --negative or --unknown, or give --rest-negative.",
        values,
    )
