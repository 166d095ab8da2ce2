"""Reduces an engine's table to whole rows and counted rows, under some settings."""

from dataclasses import dataclass
from functools import cached_property

import ibis
import pyarrow as pa
from ibis.expr import types as ir

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import looks_like_number
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.data.detector import main_detector
from misslens.reading.columns.labels import Labelling
from misslens.reading.columns.roles import guess_id
from misslens.reading.engine import limits
from misslens.reading.warehouse.census import Census
from misslens.reading.warehouse.count_query import CountQuery, role_keys
from misslens.reading.warehouse.engine_numbers import EngineNumbers, numbers_in, precision_of
from misslens.reading.warehouse.grid import DIGITS, Grid, most_groups_query
from misslens.reading.warehouse.group_counts import GroupCounts
from misslens.reading.warehouse.group_keys import Asked, GroupKeys, Key, group_keys
from misslens.reading.warehouse.plain_columns import numbered
from misslens.reading.warehouse.queries import Queries
from misslens.reading.warehouse.whole_rows import among_highest

_ROLES = ("label", "score", "weight", "cost_fp_column", "cost_fn_column")


@dataclass(frozen=True, eq=False)
class Reduction:
    """The queries that some settings need, each worked out when it is first wanted."""

    asked: Asked
    queries: Queries

    @cached_property
    def labelling(self) -> Labelling:
        return self._all_labels.labelling(self.asked.settings)

    @property
    def fits_entirely(self) -> bool:
        """Whether every row can be fetched, filtered or not."""
        positives = self._all_labels.count(self.labelling, POSITIVE)
        others = self._all_labels.rows.sum() - positives
        return bool(positives <= limits.POSITIVES and others <= self.asked.settings.keep_negatives)

    @property
    def hides_cases(self) -> bool:
        """Whether some rows that pass the filters must be counted."""
        others = self._kept_labels.rows.sum() - self._kept_labels.count(self.labelling, POSITIVE)
        return bool(others > self.asked.settings.keep_negatives)

    @cached_property
    def count_query(self) -> CountQuery:
        keys, amounts = role_keys(self.asked.table, self._columns, self.asked.settings)
        if self._score.word is not None:
            keys.append(Key("word for score", self._score.word))
        keys += self._group_keys.keys
        kept = self._group_keys.kept
        score_column = self._columns["score"]
        return CountQuery(self.asked.table, kept, self._is_whole, score_column, self._score, tuple(keys), amounts)

    @property
    def known_columns(self) -> frozenset[int]:
        """Those whose cells speak for a whole group. The least amount of a group does not."""
        names = [self._columns[role] for role in ("label", "score", "weight") if role in self._columns]
        names += [key.column for key in self._group_keys.keys if key.column]
        return frozenset(map(self.asked.table.columns.index, names))

    def whole_rows(self) -> pa.Table:
        return self.queries.fetch(numbered(self.asked.table.filter(self._is_whole)))

    def counts(self, cuts: list[float]) -> tuple[GroupCounts, int | None]:
        """Also gives the digits of the grid, which has a border at each cut. None if every score is kept."""
        digits = self._digits
        score_keys = [self._score.number] if digits is None else self._grid.step(digits, cuts)
        answer = self.queries.fetch(self.count_query.by(score_keys).limit(limits.MOST_GROUPS + 1))
        if answer.num_rows > limits.MOST_GROUPS:
            raise self._too_many_groups()
        counts = GroupCounts(self.count_query, answer)
        self._check_words_are_no_numbers(counts)
        return counts, digits

    def agrees_with(self, counts: GroupCounts) -> bool:
        """Whether the earlier answers describe the table that was counted."""
        if counts.whole_rows != self.whole_rows().num_rows:
            return False
        by_label = counts.answer.group_by("key0").aggregate([("n", "sum")])
        return _by_text(by_label["key0"], by_label["n_sum"].to_pylist()) == _by_text(
            self._all_labels.values, self._all_labels.rows.tolist()
        )

    @cached_property
    def _columns(self) -> dict[str, str]:
        """The engine's column of each role that the settings name."""
        first_rows = self.asked.first_rows
        columns = {}
        for role in _ROLES:
            name = getattr(self.asked.settings, role)
            if not name:
                continue
            column = first_rows.find_column(name, role)
            if column in first_rows.derived_columns:
                raise InputError(
                    f"{quoted(name)} is an item of a list, which {self.asked.engine_name} cannot count by.",
                    "Give it a column of its own, in a view.",
                )
            columns[role] = self.asked.table.columns[column]
        return columns

    @cached_property
    def _group_keys(self) -> GroupKeys:
        return group_keys(self.asked)

    @cached_property
    def _score(self) -> EngineNumbers:
        return numbers_in(self.asked.table[self._columns["score"]], self.asked.settings.missing)

    @cached_property
    def _grid(self) -> Grid:
        precision = precision_of(self.asked.table[self._columns["score"]])
        return Grid(self._score.number, precision, main_detector(self.asked.settings).direction)

    @cached_property
    def _all_labels(self) -> Census:
        return self._census(self.asked.table)

    @cached_property
    def _kept_labels(self) -> Census:
        kept = self._group_keys.kept
        return self._all_labels if kept.equals(ibis.literal(True)) else self._census(self.asked.table.filter(kept))

    def _census(self, rows: ir.Table) -> Census:
        label = self.asked.table[self._columns["label"]]
        return Census.of(self.queries.fetch(Census.query(rows, label)), label, self.asked.first_rows)

    @cached_property
    def _is_whole(self) -> ir.BooleanValue:
        kept = self._group_keys.kept
        limits.check_positives(self.asked.first_rows.name, self._kept_labels.count(self.labelling, POSITIVE))
        if not self.hides_cases:
            return kept
        is_positive = self._all_labels.has_meaning(self.labelling, POSITIVE)
        is_negative = kept & self._all_labels.has_meaning(self.labelling, NEGATIVE)
        most = self.asked.settings.keep_negatives
        if self._kept_labels.count(self.labelling, NEGATIVE) > most:
            score = self._grid.direction.oriented(self._score.number)
            is_negative = among_highest(self.asked.table, is_negative, score, self._id(), most, self.queries.first_row)
        return (kept & is_positive) | is_negative

    def _id(self) -> ir.Value | None:
        first_rows = self.asked.first_rows
        name = next(iter(self.asked.settings.id), None) or guess_id(first_rows)
        if not name or first_rows.find_column(name) in first_rows.derived_columns:
            return None
        column = self.asked.table[self.asked.table.columns[first_rows.find_column(name)]]
        return column if column.type().is_integer() or column.type().is_string() else None

    @cached_property
    def _digits(self) -> int | None:
        if not self.hides_cases or self._exact_scores_fit():
            return None
        rows = self.asked.table.filter(self.count_query.is_counted)
        keys = [key.value for key in self.count_query.keys]
        most_groups = self.queries.first_row(most_groups_query(rows, keys, self._grid)) or []
        fitting = [digits for digits, most in zip(DIGITS, most_groups, strict=True) if (most or 0) <= limits.GROUPS]
        return max(fitting, default=DIGITS[0])

    def _exact_scores_fit(self) -> bool:
        """If some of the rows already make too many groups, the engine is spared grouping all by their scores."""
        query = self.count_query
        values = [self._score.number, *(key.value for key in query.keys)]
        rows = self.asked.table.filter(query.is_counted)
        some_rows = rows.select(**{f"k{place}": value for place, value in enumerate(values)}).limit(2 * limits.GROUPS)
        if self.queries.count(some_rows.distinct()) > limits.GROUPS:
            return False
        answer = self.queries.fetch(query.by([self._score.number]).limit(limits.MOST_GROUPS + 1))
        return answer.filter(pa.compute.field("fate") == 1).num_rows <= limits.GROUPS

    def _check_words_are_no_numbers(self, counts: GroupCounts) -> None:
        """The engine would have ranked and added the rows without them."""
        for place, key in enumerate(self.count_query.keys):
            if key.value.type().is_string() and "word for" in str(key.name):
                for word in counts.answer[f"key{place}"].unique().drop_null().to_pylist():
                    if looks_like_number(word):
                        column = key.column or self._columns["score"]
                        raise InputError(
                            f"Column {quoted(column)} of {self.asked.first_rows.name} holds {quoted(word)}, "
                            f"which {self.asked.engine_name} cannot read as a number.",
                            "Give it a numeric type, in a view.",
                        )

    def _too_many_groups(self) -> InputError:
        return InputError(
            f"The rows of {self.asked.first_rows.name} fall into more than {limits.MOST_GROUPS:,} groups of score, "
            "slice, period and weight, which is the limit.",
            "Use fewer slices or longer periods, or filter the rows with --where.",
        )


def _by_text(values: pa.ChunkedArray, rows: list[int]) -> dict[str, int]:
    """As texts, since NaN equals nothing."""
    return dict(zip(map(str, values.to_pylist()), rows, strict=True))
