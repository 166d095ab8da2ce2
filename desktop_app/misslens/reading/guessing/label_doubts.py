"""Checks a guessed label against the data, and asks when another column could be the truth.

The label and the score are judged on every row. Other columns are read in full only where the first rows leave a doubt.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted, quoted_list
from misslens.core.row_work import visits_rows
from misslens.reading.columns import relations, roles
from misslens.reading.columns.column_profile import ColumnProfile, all_classes, has_only_first_rows, profile_columns
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.columns.role_names import (
    CORRECTNESS_WORDS,
    DECISION_WORDS,
    LABEL_WORDS,
    TRUTH_WORDS,
    WEAK_LABEL_WORDS,
)
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_MOST_RIVAL_VALUES = 3
_LEAST_ROWS_OF_A_CLASS = 10
_NEARLY_AS_STRONG = 0.75
_FAR_STRONGER = 1.5


@visits_rows
def check_guessed_label(table: Table, settings: Settings) -> None:
    """Raises a Question if the data contradicts the guess that `settings.label` is the truth."""
    if not settings.label or not settings.score:
        return
    label = ColumnProfile(table, table.find_column(settings.label))
    score = ColumnProfile(table, table.find_column(settings.score))
    if not label.name_has(TRUTH_WORDS):
        _LabelCheck(label, score, settings).run()


@dataclass(frozen=True)
class _LabelCheck:
    """A guessed label, and the columns that it is held against."""

    label: ColumnProfile
    score: ColumnProfile
    settings: Settings

    def run(self) -> None:
        self._check_is_not_correctness()
        if not self._rivals:
            return
        self._check_is_not_output()
        if not self.label.name_has(LABEL_WORDS):
            self._check_is_not_feature()

    @property
    def _table(self) -> Table:
        return self.label.table

    @cached_property
    def _decisions(self) -> list[ColumnProfile]:
        named = [column for column in profile_columns(self._table) if column.name_has(DECISION_WORDS)]
        return [column for column in named if column.values and not roles.holds_probabilities(column)]

    @cached_property
    def _rivals(self) -> list[ColumnProfile]:
        """The other columns that could be the truth."""
        settings = self.settings
        taken = [settings.label, settings.score, *settings.compare, settings.confidence_of, settings.weight]
        taken.append(settings.predicted)
        taken += [settings.split, settings.entity, settings.incident, settings.query, settings.time]
        eligible = filter(roles.could_be_label, roles.available_columns(self._table, taken))
        return [column for column in eligible if self._holds_classes(column)]

    def _holds_classes(self, column: ColumnProfile) -> bool:
        if len(column.values) < 2:
            return not has_only_first_rows(self._table)
        if roles.holds_probabilities(column):
            return False
        is_few = len(column.values) <= _MOST_RIVAL_VALUES
        return is_few or any(_share_classes(column, other) for other in (self.label, *self._decisions))

    def _check_is_not_correctness(self) -> None:
        if not self.label.name_has(CORRECTNESS_WORDS) or not self.label.holds_only_yes_or_no:
            return
        rivals = [rival for rival in self._rivals if len(rival.values) > 1]
        like_decisions = [rival for rival in rivals if self._is_worded_like_a_decision(rival)]
        if any(len(column.values) > 1 for column in self._decisions):
            raise self._question("seems to say whether the detector was right", like_decisions or rivals)

    def _check_is_not_output(self) -> None:
        finding = self._sign_of_output()
        if finding is None:
            return
        self._table.hold(rival.index for rival in self._rivals)
        rivals = [rival for rival in self._rivals if self._could_be_predicted_by_label(rival)]
        if rivals:
            raise self._question(f"{finding}, so it may be the detector's own output", rivals)

    def _sign_of_output(self) -> str | None:
        label = all_classes(self.label)
        if len(label) < relations.LEAST_ROWS:
            return None
        if self._scores is not None and relations.thresholds_reproduce(label, self._scores):
            return f"follows exactly from a threshold on {quoted(self.score.name)}"
        for decision in self._decisions:
            if _are_equal(self.label, decision):
                return f"equals {quoted(decision.name)} on every row"
        if self._is_winning_class(label):
            return f"could be the class whose confidence {quoted(self.score.name)} gives"
        return None

    def _is_winning_class(self, label: Ints) -> bool:
        if self._scores is None or self.settings.confidence_of or self.settings.plain_score:
            return False
        if any(_share_classes(self.label, decision) for decision in self._decisions):
            return False
        if not relations.could_be_winning_confidence(self._scores, class_count=int(label.max()) + 1):
            return False
        return any(self._follows_label(rival) for rival in self._rivals)

    def _could_be_predicted_by_label(self, rival: ColumnProfile) -> bool:
        classes = all_classes(rival)
        if classes.max() < 1 or _are_equal(self.label, rival):
            return False
        if self._scores is not None and relations.thresholds_reproduce(classes, self._scores):
            return False
        is_like_label = _share_classes(self.label, rival) or rival.holds_only_yes_or_no
        return is_like_label or rival.name_has(LABEL_WORDS, WEAK_LABEL_WORDS) or self._follows_label(rival)

    def _follows_label(self, rival: ColumnProfile) -> bool:
        label = all_classes(self.label)
        link = relations.association(all_classes(rival), np.where(label == relations.NO_CLASS, np.nan, label))
        is_worded_alike = _share_classes(self.label, rival) and not rival.holds_only_yes_or_no
        return link.is_significant or is_worded_alike

    def _check_is_not_feature(self) -> None:
        """The label was guessed on little evidence, so the detector should be about it more than about any rival."""
        if not self._is_worded_like_a_decision(self.label):
            like_decisions = [rival for rival in self._rivals if self._is_worded_like_a_decision(rival)]
            if like_decisions:
                raise self._question("does not hold the classes that are predicted", like_decisions)
        if self._scores is None or len(self._scores) < relations.LEAST_ROWS:
            return
        needs_all_rows = [rival for rival in self._rivals if not _shows_its_classes(rival)]
        self._table.hold(rival.index for rival in needs_all_rows)
        rivals = [rival for rival in self._rivals if self._fits_score_as_well(rival, self._scores)]
        if rivals:
            raise self._question(f"is not the only column that {quoted(self.score.name)} predicts", rivals)

    def _fits_score_as_well(self, rival: ColumnProfile, scores: Floats) -> bool:
        classes = rival.classes if _shows_its_classes(rival) else all_classes(rival)
        if relations.thresholds_reproduce(classes, scores[: len(classes)]):
            return False
        own = self._label_association
        other = relations.association(classes, scores[: len(classes)])
        if classes.max() > 1:
            # A detector has two classes to tell apart, so three are likelier a feature, such as an age group.
            return other.is_significant and other.strength > own.strength * _FAR_STRONGER
        if self.label.name_has(WEAK_LABEL_WORDS):
            return other.is_significant and other.strength > own.strength
        return other.strength > own.strength * (_NEARLY_AS_STRONG if other.is_significant else 1)

    @cached_property
    def _label_association(self) -> relations.Association:
        assert self._scores is not None
        return relations.association(all_classes(self.label), self._scores)

    def _is_worded_like_a_decision(self, column: ColumnProfile) -> bool:
        if column.holds_only_yes_or_no or column.holds_only_numbers:
            return False
        return any(_share_classes(column, decision) for decision in self._decisions)

    @cached_property
    def _scores(self) -> Floats | None:
        """None for decisions in words. What is wrong with any other column is for its own reader to say."""
        if not self.score.holds_mostly_numbers:
            return None
        try:
            return read_numbers(self._table, self.score.index, self.settings.decimal, self.settings.missing)
        except InputError:
            return None

    def _question(self, finding: str, rivals: list[ColumnProfile]) -> Question:
        names = [rival.name for rival in rivals]
        cause = f"Which column of {self._table.name} is the label? {quoted(self.label.name)} {finding}."
        if names:
            cause += f" The truth could be {quoted_list(names)}."
        choices = [(name, {"label": name}) for name in (*names, self.label.name)]
        return Question(cause, "Name it with --label.", choices)


def _share_classes(first: ColumnProfile, second: ColumnProfile) -> bool:
    shared = first.values & second.values
    return len(shared) > max(len(first.values), len(second.values)) / 2


def _shows_its_classes(column: ColumnProfile) -> bool:
    """Whether the first rows have enough of two classes to speak for the rest."""
    sizes = np.bincount(column.classes[column.classes != relations.NO_CLASS])
    return int(np.count_nonzero(sizes >= _LEAST_ROWS_OF_A_CLASS)) >= 2


def _are_equal(first: ColumnProfile, second: ColumnProfile) -> bool:
    """Whether two columns divide the rows into the same classes, under whatever names."""
    is_unrelated_constant = (
        len(second.values) == 1 and not second.holds_only_yes_or_no and second.values != first.values
    )
    if is_unrelated_constant or not _divide_alike(first.classes, second.classes):
        return False
    classes = all_classes(first)
    return bool(classes.max() > 0) and _divide_alike(classes, all_classes(second))


def _divide_alike(first: Ints, second: Ints) -> bool:
    is_known = (first != relations.NO_CLASS) & (second != relations.NO_CLASS)
    first = first[is_known]
    second = second[is_known]
    if not len(first):
        return False
    partner_of_first = np.zeros(int(first.max()) + 1, second.dtype)
    partner_of_first[first] = second
    partner_of_second = np.zeros(int(second.max()) + 1, first.dtype)
    partner_of_second[second] = first
    return np.array_equal(partner_of_first[first], second) and np.array_equal(partner_of_second[second], first)
