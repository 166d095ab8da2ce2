"""Reading, for a sample of the cases, the traits that each column offers to the search for weak slices."""

from collections.abc import Iterator

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.core.arrays import Array, Ints
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.evaluation.slices.candidate_columns import (
    FEWEST_CASES,
    Trait,
    Traits,
    bound_traits,
    hour_traits,
    value_traits,
    weekday_traits,
)
from misslens.reading.columns.categories import estimate_distinct_values, read_categories
from misslens.reading.columns.conditions.text_features import AROUND_A_TAG, read_lengths, tag_separator, words_sql
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.engine.database import sql_literal
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows

_MOST_LISTED_NUMBERS = 12
_MOST_WORDS = 1000
_LONGEST_WORD = 40
_MOST_CHARACTERS = 50_000_000
"""Bounds the text that is split into words. Where the sample has more, only the start of each text is read."""


class SampledTraits:
    """The traits of some cases. As in any condition, an incident is described by the log and by its first row."""

    def __init__(self, loaded: LoadedData, cases: CaseRefs) -> None:
        self._loaded = loaded
        self._table = loaded.table
        self._cases = cases
        self._rows = first_rows(loaded, cases)

    def aspects_of(self, name: str, kind: ColumnKind) -> Iterator[Traits]:
        if not self._table.has_column(name):
            yield self._values(name, self._loaded.grouping(name))
            return
        column = self._table.find_column(name)
        if kind is ColumnKind.CATEGORY:
            yield self._values(name, read_categories(self._table, column))
        elif kind is ColumnKind.NUMBER:
            yield self._numbers(name, column)
        elif kind is ColumnKind.TIME:
            times = self._loaded.condition_reader().rows
            yield hour_traits(name, self._sampled(times.read_function(column, "hour")))
            yield weekday_traits(name, self._sampled(times.read_function(column, "weekday")))
        else:
            yield self._words(name, column)
            if kind is ColumnKind.TEXT:
                yield bound_traits(name, self._sampled(read_lengths(self._table, column)), "length")

    def _sampled(self, numbers: Array) -> Array:
        """NaN for an incident without rows."""
        return np.where(self._rows >= 0, numbers[self._rows], np.nan)

    def _values(self, name: str, grouping: Grouping) -> Traits:
        codes = np.where(self._rows >= 0, grouping.codes[self._rows], EMPTY_CODE)
        if grouping.incident_codes is not None:
            codes[self._cases.is_incident] = grouping.incident_codes[self._cases.incident_numbers]
        return value_traits(name, codes, grouping.values)

    def _numbers(self, name: str, column: int) -> Traits:
        settings = self._loaded.settings
        numbers = self._sampled(read_numbers(self._table, column, settings.decimal, settings.missing))
        if estimate_distinct_values(self._table, column) <= _MOST_LISTED_NUMBERS:
            yield from self._values(name, read_categories(self._table, column))
        else:
            yield Trait(name, "=", ""), np.isnan(numbers)
        yield from bound_traits(name, numbers)

    def _words(self, name: str, column: int) -> Traits:
        """The commonest words or, in a column of lists, tags."""
        import pandas as pd

        database = self._table.database
        sample = pd.DataFrame({"place": np.arange(len(self._rows), dtype=np.int32), "source_row": self._rows})
        uses = database.lease()
        database.run(
            f"CREATE TABLE {uses.name} AS SELECT place, unnest(list_distinct({self._words_sql(column)})) AS word "
            f"FROM {self._table.hold([column])} AS cells JOIN sample ON cells.rowid = sample.source_row",
            sample=sample,
        )
        commonest = (
            f"SELECT word FROM {uses.name} WHERE length(word) BETWEEN 1 AND {_LONGEST_WORD} GROUP BY word "
            f"HAVING count(*) >= {FEWEST_CASES} ORDER BY count(*) DESC, word LIMIT {_MOST_WORDS}"
        )
        words, places = database.arrays(
            f"SELECT word, list(place) FROM {uses.name} WHERE word IN ({commonest}) GROUP BY word ORDER BY word"
        )
        for word, places_of_word in zip(words, places, strict=True):
            yield Trait(name, "has", word), self._marked(places_of_word)

    def _words_sql(self, column: int) -> str:
        characters = _MOST_CHARACTERS // len(self._rows)
        text = f"lower(nfc_normalize(left({self._table.text_sql(column)}, {characters})))"
        separator = tag_separator(self._table, column)
        if separator is None:
            return words_sql(text)
        return f"[trim(tag, {sql_literal(AROUND_A_TAG)}) FOR tag IN string_split({text}, {sql_literal(separator)})]"

    def _marked(self, places: Ints) -> Array:
        members = np.zeros(len(self._rows), bool)
        members[places] = True
        return members
