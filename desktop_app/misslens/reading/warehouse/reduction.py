"""The queries that reduce an engine's table to whole rows and counted rows, under some settings."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import ibis
import pyarrow as pa
from ibis.expr import types as ir

from misslens.core.text import label_key
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.data.detector import main_detector
from misslens.reading.engine import limits
from misslens.reading.engine.counted_part import CountedPart
from misslens.reading.warehouse.asked import Asked, Key
from misslens.reading.warehouse.count_query import CountQuery
from misslens.reading.warehouse.day_counts import days_query, needed_period, period_key, reads_each_day
from misslens.reading.warehouse.engine_numbers import precision_of
from misslens.reading.warehouse.grid import DIGITS, Grid, most_groups_query
from misslens.reading.warehouse.group_counts import GroupCounts
from misslens.reading.warehouse.group_keys import GroupKeys, group_keys
from misslens.reading.warehouse.plain_columns import numbered
from misslens.reading.warehouse.role_columns import Labels, column_of, role_keys, scores_in
from misslens.reading.warehouse.whole_rows import among_highest


class _Sizes(NamedTuple):
    """How many rows there are of each class, and in all."""

    positives: int
    negatives: int
    rows: int

    @property
    def unlabelled(self) -> int:
        return self.rows - self.positives - self.negatives


@dataclass(frozen=True, eq=False)
class Reduction:
    """Each part is worked out when it is first wanted, so a small table is asked little."""

    asked: Asked

    @property
    def fits_entirely(self) -> bool:
        """Whether every row can be fetched, filtered or not."""
        return self._all_sizes.positives <= limits.POSITIVES and self._others_fit(self._all_sizes)

    @property
    def hides_cases(self) -> bool:
        """Whether some rows that pass the filters must be counted."""
        return not self._others_fit(self._kept_sizes)

    @cached_property
    def group_keys(self) -> GroupKeys:
        return group_keys(self.asked)

    @property
    def plan(self) -> Hashable:
        """Equal for two that give the same table, but for the borders of the steps."""
        query = self._count_query
        return query.by([]).op(), tuple(key.name for key in query.keys), query.spread

    def whole_rows(self) -> pa.Table:
        return self.asked.fetch(numbered(self.asked.table.filter(self._is_whole)))

    def counts(self, cuts: list[float]) -> GroupCounts:
        """With every score apart if that fits, and otherwise on a grid that has a border at each cut."""
        if self.hides_cases and self._exact_scores_may_fit():
            exact = self._count([self._score], limits.GROUPS)
            if exact is not None:
                return GroupCounts(self._count_query, exact, digits=None)
        digits = self._finest_digits() if self.hides_cases else None
        answer = self._count([] if digits is None else self._grid.step(digits, cuts), limits.MOST_GROUPS)
        if answer is None:
            raise limits.too_many_groups(self.asked.first_rows.name)
        return GroupCounts(self._count_query, answer, digits)

    def counted_part(self, counts: GroupCounts) -> CountedPart | None:
        """None if some other answer does not describe the table that was counted."""
        if not self._agrees_with(counts):
            return None
        days = None
        if self._day_keys:
            assert self.group_keys.clock is not None, "the rows have times"
            rows = self.asked.table.filter(self._count_query.is_counted)
            answer = self.asked.fetch(days_query(rows, self.group_keys.clock, self._day_keys))
            days = counts.days(answer, self._day_keys)
            if days is None:
                return None
        return counts.part(self.asked.engine_name, days)

    def _agrees_with(self, counts: GroupCounts) -> bool:
        listing = self._labels.column.listing
        assert listing is not None, "the labels were understood"
        has_same_labels = _rows_by_label(listing["cell"], listing["row_count"]) == _rows_by_label(*counts.labels)
        return has_same_labels and counts.whole_rows == self.whole_rows().num_rows

    @cached_property
    def _labels(self) -> Labels:
        return Labels(column_of(self.asked, "label"))

    @cached_property
    def _score(self) -> ir.FloatingValue:
        return scores_in(column_of(self.asked, "score"), self._labels.labelling)

    @cached_property
    def _grid(self) -> Grid:
        precision = precision_of(column_of(self.asked, "score").value)
        return Grid(self._score, precision, main_detector(self.asked.settings).direction)

    @cached_property
    def _all_sizes(self) -> _Sizes:
        return _Sizes(self._labels.count(POSITIVE), self._labels.count(NEGATIVE), self._labels.row_count)

    @cached_property
    def _kept_sizes(self) -> _Sizes:
        if self.group_keys.kept.equals(ibis.literal(True)):
            return self._all_sizes
        kept = self.asked.table.filter(self.group_keys.kept)
        classes = kept.select(positive=self._labels.mean(POSITIVE), negative=self._labels.mean(NEGATIVE))
        positives, negatives = (classes[name].ifelse(1, 0).sum() for name in classes.columns)
        return _Sizes(*self._integers(classes.aggregate(positives=positives, negatives=negatives, n=classes.count())))

    def _others_fit(self, sizes: _Sizes) -> bool:
        return max(sizes.negatives, sizes.unlabelled) <= self.asked.settings.keep_negatives

    @cached_property
    def _is_whole(self) -> ir.BooleanValue:
        kept = self.group_keys.kept
        limits.check_positives(self.asked.first_rows.name, self._kept_sizes.positives)
        if not self.hides_cases:
            return kept
        negatives = self._highest(kept & self._labels.mean(NEGATIVE), self._kept_sizes.negatives)
        is_whole = (kept & self._labels.mean(POSITIVE)) | negatives
        if self._all_sizes.unlabelled:
            # Were they all counted, their steps would coarsen the high scores too, where thresholds mostly lie.
            is_whole |= self._highest(kept & ~self._has_label, self._kept_sizes.unlabelled)
        return is_whole

    def _highest(self, members: ir.BooleanValue, size: int) -> ir.BooleanValue:
        if size <= self.asked.settings.keep_negatives:
            return members
        return among_highest(self.asked, members, self._grid.direction.oriented(self._score))

    @cached_property
    def _has_label(self) -> ir.BooleanValue:
        return self._labels.mean(POSITIVE) | self._labels.mean(NEGATIVE)

    @cached_property
    def _day_keys(self) -> list[Key]:
        """Those by which the days are counted apart. Empty if they need not be."""
        if self.group_keys.clock is None or not self.hides_cases or needed_period(self.asked.settings) == "day":
            return []
        of_splits = [key for key in self.group_keys.keys if key.name in ("split", "held out")]
        return [Key("has label", self._has_label), Key("has score", self._score.notnull()), *of_splits]

    @cached_property
    def _count_query(self) -> CountQuery:
        settings = self.asked.settings
        # With any of these, the interval of a saving reads the miss cost of each row whose flag changes.
        compares_rows = self.group_keys.rules or settings.capacity is not None or reads_each_day(settings)
        spread = ("fp", "fn") if compares_rows else ("fp",)
        keys, amounts = role_keys(self.asked, spread)
        keys += [*self.group_keys.keys, *self._day_keys]
        if self.group_keys.clock is not None and self.hides_cases:
            keys.append(period_key(self.group_keys.clock, needed_period(settings)))
        return CountQuery(
            table=self.asked.table,
            kept=self.group_keys.kept,
            is_whole=self._is_whole,
            score_column=column_of(self.asked, "score").value.get_name(),
            score=self._score,
            keys=tuple({key.name: key for key in keys}.values()),
            amounts=amounts,
            spread=tuple(cell for cell in spread if cell in amounts),
        )

    def _count(self, score_keys: list[ir.Value], most_groups: int) -> pa.Table | None:
        """None if there are more groups."""
        answer = self.asked.fetch(self._count_query.by(score_keys).limit(most_groups + 1))
        return answer if answer.num_rows <= most_groups else None

    def _exact_scores_may_fit(self) -> bool:
        """If some of the rows already make too many groups, the engine is spared grouping them all by score."""
        values = [self._score, *(key.value for key in self._count_query.keys)]
        rows = self.asked.table.filter(self._count_query.is_counted)
        keyed = rows.select(**{f"key{place}": value for place, value in enumerate(values)})
        groups = keyed.limit(2 * limits.GROUPS).distinct()
        return self._integers(groups.aggregate(n=groups.count()))[0] <= limits.GROUPS

    def _finest_digits(self) -> int:
        rows = self.asked.table.filter(self._count_query.is_counted)
        query = most_groups_query(rows, [key.value for key in self._count_query.keys], self._grid)
        most_groups = dict(zip(DIGITS, self._integers(query), strict=True))
        # One digit says so little that it is kept for when two would be refused.
        fewest = 2 if most_groups[2] < limits.MOST_GROUPS else 1
        return max([fewest, *(digits for digits, most in most_groups.items() if most <= limits.GROUPS)])

    def _integers(self, query: ir.Table) -> list[int]:
        """Those of its one row. The sum of no rows is 0."""
        return [int(column[0].as_py() or 0) for column in self.asked.fetch(query).columns]


def _rows_by_label(cells: pa.ChunkedArray, row_counts: pa.ChunkedArray) -> Counter[str]:
    """An engine may give 1.0 for a group in one answer, and 1 in the next."""
    rows: Counter[str] = Counter()
    for cell, row_count in zip(cells.to_pylist(), row_counts.to_pylist(), strict=True):
        rows[label_key(None if cell is None else str(cell))] += row_count
    return rows
