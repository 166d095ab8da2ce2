"""Which columns say what case a row is, and how much each of them says."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from misslens.core.text import looks_like_date, name_key, name_words
from misslens.reading.columns.id_columns import is_row_index
from misslens.reading.loading import LoadedData
from misslens.review.identity.cell_digests import cell_digest

MOST_COLUMNS = 12
"""How many columns a review keeps digests of, besides the score."""

# Each pattern matches one word of a column's name.
_CHANGING_WORDS = re.compile(
    r"status|state|stage|resolution|disposition|outcome|verdict|labels?|notes?|assignee|assigned|owner|reviewer|"
    r"updated?|modified|last|closed|resolved|reviewed|labell?ed|scored|scoring|evaluated|processed|exported|export|"
    r"loaded|ingested|extracted|snapshot|run|batch|version|model|latency|elapsed|runtime|inference|fold|split|"
    r"response|answer|output|completion|generated|explanation|rationale|reasoning|reason|shap|loss|error|percentile"
)
_TIME_WORDS = re.compile(r"time|timestamp|ts|date|datetime|at|when|day|created")
_DEFINING_WORDS = re.compile(
    r"amount|amt|price|total|text|message|body|title|subject|summary|description|prompt|question|sentence|url|path"
)
_PROBABILITY = re.compile(r"[01]|[01]?[.,][0-9]+|[0-9.]+[eE]-[0-9]+")
_SAMPLED_CELLS = 250
_LEAST_WORDS_OF_TEXT = 3
_LEAST_CELLS_OF_COUNTER = 3


class Kind(IntEnum):
    """What a column says about a case. The most telling kind comes first."""

    DEFINING = 0
    """A time, a text or an amount."""
    VARIED = 1
    """Any other column in which most values differ."""
    CATEGORY = 2
    """It says little about one case, but much about many."""
    OUTPUT = 3
    """A detector's. An unchanged value speaks for the same case, and a changed one says nothing."""


@dataclass(frozen=True, eq=False)
class EvidenceColumn:
    """A column of today's data, or a fact such as an incident's start."""

    name: str
    kind: Kind
    sample: Sequence[str]
    """Some of its cells."""
    is_time: bool = False

    @cached_property
    def is_text(self) -> bool:
        return self.kind is Kind.DEFINING and _holds_text([cell for cell in self.sample if cell])

    def digest(self, cell: str) -> str:
        return cell_digest(cell, is_time=self.is_time)

    def chance_of(self, digest: str) -> float:
        """How likely an unrelated case is to have this value."""
        return max(self._counts[digest], 1) / max(self._counts.total(), 1)

    def is_unique(self, digest: str) -> bool:
        """Whether this value looks like one case's alone."""
        return self._counts[digest] <= 1 and len(self._counts) > self._counts.total() / 2

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self.digest(cell) for cell in self.sample if cell)


def row_columns(loaded: LoadedData, id_names: Iterable[str]) -> dict[int, EvidenceColumn]:
    """The table's columns that can tell one case from another, by index. It looks only at the first rows."""
    table = loaded.table
    settings = loaded.settings
    not_evidence = _keys([*id_names, settings.label, settings.incident, settings.weight, *settings.rater])
    outputs = _keys(loaded.score_columns)
    defining = _keys([settings.time, settings.cost_fn_column])
    name_counts = Counter(name_key(name) for name in table.names)

    columns = {}
    for index, name in enumerate(table.names):
        key = name_key(name)
        if key in not_evidence or name_counts[key] > 1 or is_row_index(table, index):
            continue
        cells = table.column_sample(index)
        if key in outputs:
            columns[index] = EvidenceColumn(name, Kind.OUTPUT, thinned(cells))
        elif not _is_counter(cells):
            column = describe_column(name, cells, has_role=key in defining, is_time=key in _keys([settings.time]))
            if column is not None:
                columns[index] = column
    return columns


def describe_column(
    name: str, cells: Sequence[str], *, has_role: bool = False, is_time: bool = False
) -> EvidenceColumn | None:
    """None for a column that is expected to change while the case stays the same."""
    words = name_words(name)
    if any(map(_CHANGING_WORDS.fullmatch, words)):
        return None
    sample = thinned(cells)
    filled = [cell for cell in sample if cell]
    distinct = set(filled)
    holds_dates = bool(distinct) and all(map(looks_like_date, distinct))
    is_time = is_time or holds_dates or any(map(_TIME_WORDS.fullmatch, words))
    is_varied = len(distinct) > max(len(filled) / 2, 1)
    is_named_defining = is_time or any(map(_DEFINING_WORDS.fullmatch, words))

    if has_role or (is_named_defining and len(distinct) > 1) or (is_varied and _holds_text(filled)):
        kind = Kind.DEFINING
    elif is_varied and all(map(_PROBABILITY.fullmatch, distinct)):
        kind = Kind.OUTPUT
    else:
        kind = Kind.VARIED if is_varied else Kind.CATEGORY
    return EvidenceColumn(name, kind, sample, is_time)


def thinned(cells: Sequence[str]) -> list[str]:
    step = max(len(cells) // _SAMPLED_CELLS, 1)
    return [cell.strip() for cell in cells[::step]]


def _keys(names: Iterable[str | None]) -> set[str]:
    return {name_key(name) for name in names if name}


def _holds_text(cells: Sequence[str]) -> bool:
    return sum(len(cell.split(maxsplit=_LEAST_WORDS_OF_TEXT)) for cell in cells) >= _LEAST_WORDS_OF_TEXT * len(cells)


def _is_counter(cells: Sequence[str]) -> bool:
    """Row numbers restart along with the ids, and change when the rows are reordered."""
    if len(cells) < _LEAST_CELLS_OF_COUNTER or not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    return int(cells[0]) <= 1 and all(int(after) - int(before) == 1 for before, after in pairwise(cells))
