"""The label, the score and the costs as the engine has them. What their values mean, the file reader decides."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.core.arrays import Ints, Mask
from misslens.evaluation.data.detector import main_detector
from misslens.evaluation.data.grouping import Grouping
from misslens.reading.columns.amounts import TOO_LARGE
from misslens.reading.columns.labels import Labelling, build_labelling, read_label_groups
from misslens.reading.columns.scores import read_scores
from misslens.reading.warehouse.asked import Asked, Key
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn
from misslens.reading.warehouse.conditions.numbers import numbers_of
from misslens.reading.warehouse.engine_numbers import exact_number, only_where
from misslens.settings.own_cost import OwnCost

_MOST_SCORES_IN_WORDS = 100


def column_of(asked: Asked, role: str) -> EngineColumn:
    return EngineColumn(asked, asked.first_rows.find_column(getattr(asked.settings, role), role))


@dataclass(frozen=True, eq=False)
class Labels:
    """The values of the label column in the whole table, and how many rows have each."""

    column: EngineColumn

    @cached_property
    def labelling(self) -> Labelling:
        """By the rules for a file, and with the same questions."""
        asked = self.column.asked
        return build_labelling(asked.first_rows.name, [self._grouping], asked.settings, self._row_counts)

    @property
    def row_count(self) -> int:
        return int(self._row_counts.sum())

    def count(self, meaning: int) -> int:
        return int(self._row_counts[self._have(meaning)].sum())

    def mean(self, meaning: int) -> ir.BooleanValue:
        """Whether a row is positive, or negative. Never NULL."""
        return self.column.among(self._have(meaning))

    @cached_property
    def _grouping(self) -> Grouping:
        return read_label_groups(self.column.values.table, ONLY_COLUMN)

    @property
    def _row_counts(self) -> Ints:
        assert self._grouping and self.column.listing is not None, "a column of more values is refused as a label"
        return np.array(self.column.listing["row_count"], np.int64)

    def _have(self, meaning: int) -> Mask:
        have: Mask = self.labelling.apply(self._grouping) == meaning
        return have


def scores_in(column: EngineColumn, labelling: Labelling) -> ir.FloatingValue:
    """NULL where a row has none. Decisions in words are looked up."""
    numbers = numbers_of(column)
    if numbers is not None:
        return numbers
    if column.listing is None or column.listing.num_rows > _MOST_SCORES_IN_WORDS:
        raise _not_numbers(column)
    settings = column.asked.settings
    scores = read_scores(column.values.table, main_detector(settings), labelling, settings)
    branches = [(column.among(scores == score), exact_number(score)) for score in np.unique(scores[~np.isnan(scores)])]
    return ibis.cases(*branches) if branches else ibis.null("float64")


def role_keys(asked: Asked, spread: Collection[str]) -> tuple[list[Key], dict[str, ir.FloatingValue]]:
    """The keys of the label, a decision, the weight and the costs; and for "fp" and "fn", any usable amounts.

    `spread` has those of the two whose single amounts matter among the counted rows.
    """
    label = column_of(asked, "label")
    keys = [Key("label", label.value, label.value.get_name(), of_filtered=True)]
    score = column_of(asked, "score")
    if numbers_of(score) is None:
        # The hand-over in SQL lists each spelling of a decision.
        keys.append(_by_value("decision", score))
    if asked.settings.weight:
        keys.append(_by_value("weight", column_of(asked, "weight")))
    amounts = {}
    for cell in ("fp", "fn"):
        cost = OwnCost.from_settings(asked.settings, cell)
        if cost is None:
            continue
        column = column_of(asked, f"cost_{cell}_column")
        if not cost.levels:
            amounts[cell] = _usable_amounts(column)
            keys.append(Key(("has amount", cell), amounts[cell] > 0, column.value.get_name()))
        elif cell in spread:
            keys.append(_by_value(f"level of {cell}", column))
    return keys, amounts


def _by_value(name: str, column: EngineColumn) -> Key:
    return Key(name, column.value, column.value.get_name())


def _usable_amounts(column: EngineColumn) -> ir.FloatingValue:
    numbers = numbers_of(column)
    if numbers is None:
        raise _not_numbers(column)
    return only_where((numbers >= 0) & (numbers < exact_number(TOO_LARGE)), numbers)


def _not_numbers(column: EngineColumn) -> Exception:
    return column.refusal(
        "holds more than plain numbers", "Name its words for no value with --missing, or give it a numeric type"
    )
