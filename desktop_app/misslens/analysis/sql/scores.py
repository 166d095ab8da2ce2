"""Whether a detector's score passes a threshold, in SQL."""

from decimal import Decimal
from functools import cached_property

import numpy as np

from misslens.analysis.sql.columns import SqlColumn
from misslens.analysis.sql.syntax import MIRRORED_SIGNS, NEVER, Sql, compared_with_number, joined
from misslens.core.arrays import Floats, Ints, Mask, reaches
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.reading.columns.conditions.comparisons import OPERATORS, ComparedTable
from misslens.reading.columns.scores import read_named_classes, read_score_column
from misslens.reading.loading import LoadedData
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


class ScoreSql:
    """Writes tests of the main detector's score: a number, a decision, or the confidence in whichever class won."""

    def __init__(self, loaded: LoadedData, notes: list[str]) -> None:
        self._loaded = loaded
        self._detector = loaded.dataset.detector
        self._score = loaded.prepared.read.own_score
        source = ComparedTable(loaded.table, loaded.settings)
        self._column = SqlColumn(source, loaded.table.find_column(self._detector.score or ""), notes)

    def passes(self, threshold: Threshold) -> Sql:
        if threshold is FLAG_NOTHING:
            return NEVER
        if self._detector.confidence_of:
            return self._confidence_passes(threshold)
        if self._is_decision:
            return self._column.holding_values_of(self._passing_rows(threshold)).sql()
        return self._column.compared(self._detector.direction.sign, threshold, self._score).sql()

    def is_missing(self) -> Sql:
        if self._detector.confidence_of:
            without_winner = self._winner_column.holding_values_of(np.isin(self._winner, (POSITIVE, NEGATIVE)))
            without_confidence = Sql(f"{self._column.as_number(self._confidence)} IS NULL")
            return joined("OR", [without_confidence, without_winner.sql(negated=True)])
        if self._is_decision:
            return self._column.holding_values_of(~np.isnan(self._score)).sql(negated=True)
        return Sql(f"{self._column.as_number(self._score)} IS NULL")

    def _passing_rows(self, threshold: float) -> Mask:
        direction = self._detector.direction
        return reaches(direction.oriented(self._score), direction.cutoff(threshold, self._score.dtype))

    @cached_property
    def _is_decision(self) -> bool:
        """Whether the cells name classes, and are not themselves the score. There are then two scores at most."""
        sweep = self._loaded.validation.bare.row_sweep
        if sweep.finite_range is not None:
            lowest, highest = sweep.finite_range
            if sweep.stricter(lowest) < highest:
                return False
        numbers = self._column.numbers()
        return numbers is None or not np.array_equal(numbers, self._score, equal_nan=True)

    @cached_property
    def _winner_column(self) -> SqlColumn:
        return self._column.other(self._detector.confidence_of or "")

    @cached_property
    def _winner(self) -> Ints:
        loaded = self._loaded
        return read_named_classes(loaded.table, self._winner_column.index, loaded.labelling, loaded.settings)

    @cached_property
    def _confidence(self) -> Floats:
        loaded = self._loaded
        return read_score_column(loaded.table, self._column.index, loaded.labelling, loaded.settings)

    def _confidence_passes(self, threshold: float) -> Sql:
        as_it_is = self._column.compared(self._detector.direction.sign, threshold, self._confidence)
        branches = []
        for label, test in ((POSITIVE, as_it_is.sql()), (NEGATIVE, self._complement_passes(threshold))):
            has_won = self._winner_column.holding_values_of(self._winner == label)
            branches.append(joined("AND", [has_won.sql(), test]))
        return joined("OR", branches)

    def _complement_passes(self, threshold: float) -> Sql:
        """Where another class won, the score is 1 − confidence. The bound is turned round, as a float could not be."""
        sign = MIRRORED_SIGNS[self._detector.direction.sign]
        bound = self._column.in_precision(float(1 - Decimal(repr(threshold))), self._confidence)
        is_other = (self._winner == NEGATIVE) & ~np.isnan(self._confidence)
        confidence = self._confidence[is_other]
        passing = self._passing_rows(threshold)[is_other]
        disputed = confidence[OPERATORS[sign](confidence, bound) != passing]
        if len(disputed):
            # MissLens rounds the difference, so a confidence with more digits can fall on the other side.
            is_upper_bound = sign.startswith("<")
            are_flagged = not OPERATORS[sign](disputed[0], bound)
            bound = float(disputed.max() if is_upper_bound == are_flagged else disputed.min())
            sign = sign[0] + ("=" if are_flagged else "")
        return compared_with_number(self._column.as_number(self._confidence), sign, bound).sql()
