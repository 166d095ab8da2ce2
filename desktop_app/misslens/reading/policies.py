"""Reading what a policy needs from a file: its detector's scores, and the rows that meet each rule."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from misslens.core.arrays import Mask
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.data.dataset import Dataset, DetectorScores
from misslens.evaluation.data.detector import main_detector
from misslens.evaluation.policies.effective import PolicyInputs
from misslens.reading.cases.detectors import DetectorReader
from misslens.reading.columns.labels import Labelling
from misslens.reading.formats.lists.list_columns import same_list_columns
from misslens.reading.groupings import open_condition_reader
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.reading.joining.joins import LISTED_COLUMN_NAME, SCORES_FILE_SUFFIX
from misslens.reading.policy_questions import unfit_rule_question
from misslens.settings.conditions import Comparison, Condition, ConditionError, comparisons_in
from misslens.settings.every_row import needs_every_row
from misslens.settings.policy_parts import FlagRule, PolicyParts
from misslens.settings.settings import Settings


@dataclass(frozen=True, eq=False)
class PolicyReader:
    """Reads policies from the main file, or from a held-out file."""

    inputs: Inputs
    opened: OpenedTable
    labelling: Labelling
    is_held_out: bool = False

    @visits_rows
    def read(self, settings: Settings, dataset: Dataset, earlier: Sequence[PolicyInputs]) -> PolicyInputs:
        """The policy that these settings state. What `earlier` policies read from this file is not read again."""
        parts = PolicyParts.from_settings(settings)
        known_rows = {condition: rows for read in earlier for condition, rows in read.rows_meeting.items()}
        rows_meeting = {}
        for rule in parts.rules:
            if rule.condition not in known_rows:
                with self._pointing_at(rule, settings):
                    known_rows[rule.condition] = self.rows_meeting(rule.condition, settings)
            rows_meeting[rule.condition] = known_rows[rule.condition]
        return PolicyInputs(self._scores(settings, dataset, earlier), parts, rows_meeting)

    @visits_rows
    def rows_meeting(self, text: str, policy_settings: Settings | None = None) -> Mask:
        """Raises ConditionError if the text cannot be a rule. A held-out file need not have every value named.

        `policy_settings` name the rule's detector, if that is not the main one.
        """
        table = self.opened.table
        condition = self.check(text, policy_settings)
        if table.answers is not None and text in table.answers.rules:
            return table.answers.rules[text].rows
        if table.hides_cases:
            raise needs_every_row(f"Trying {quoted(text)}, which is not among the rules, reads each row")
        reader = open_condition_reader(self.inputs, table, self.opened.settings)
        if self.is_held_out:
            rows = reader.rows_meeting(condition, None)
        else:
            rows = reader.checked_rows(condition, None, is_strict=False)
        # Such a label is empty in every column, so a rule like country!=US would catch it for being a label.
        rows[len(rows) - self._labels_without_a_row :] = False
        return rows

    @visits_rows
    def check(self, text: str, policy_settings: Settings | None = None) -> Condition:
        """Raises ConditionError if the text is no condition, or reads what a rule may not. No row need meet it."""
        table = self.opened.table
        if table.answers is not None and text in table.answers.rules:
            condition = table.answers.rules[text].condition
        else:
            condition = open_condition_reader(self.inputs, table, self.opened.settings).parse(text)
        for comparison in comparisons_in(condition):
            self._refuse_hindsight(comparison, policy_settings)
        return condition

    def why_not_for_rules(self, column: str, policy_settings: Settings | None = None) -> str | None:
        """What a column is, if it was not known when the detector ran. None for one that a rule may read."""
        settings = self.opened.settings
        table = self.opened.table
        if not table.has_column(column):
            return "is in the incident log, which is the label"
        if self._is_label(column):
            return "is the label"
        if _is_among(column, [settings.label_time]):
            return "comes with the labels"
        if _is_among(column, [settings.incident]):
            return "names the incidents, which are the label"
        if _is_among(column, [*_output_columns(settings), *_output_columns(policy_settings or settings)]):
            return None
        if any(self._share_a_list(column, name) for name in (settings.label, settings.incident, *settings.rater)):
            return "is in one list with the label"
        return None if self._is_in_scores_file(column) else "comes with the labels"

    def _is_label(self, column: str) -> bool:
        settings = self.opened.settings
        return _is_among(column, [settings.label, *settings.rater])

    def _share_a_list(self, column: str, other: str | None) -> bool:
        """Whether one is a list and the other an item of it, or both are its items."""
        if other is None:
            return False
        table = self.opened.table
        return _is_among(column, same_list_columns(table, other)) or _is_among(other, same_list_columns(table, column))

    def _is_in_scores_file(self, column: str) -> bool:
        """A column of that file which is named like the label, or like the list of positives, is taken for a label."""
        joined = self.opened.joined
        if joined is None:
            return True
        return _is_among(column, joined.scores_file_columns) and not _is_among(column, [LISTED_COLUMN_NAME])

    @property
    def _labels_without_a_row(self) -> int:
        """How many rows at the end of the table the detector never saw."""
        joined = self.opened.joined
        if joined is None:
            return 0
        score = (self.opened.settings.score or "").removesuffix(SCORES_FILE_SUFFIX)
        return joined.without_score if _is_among(score, joined.scores_file_columns) else 0

    def _refuse_hindsight(self, comparison: Comparison, policy_settings: Settings | None) -> None:
        reason = self.why_not_for_rules(comparison.column, policy_settings)
        if reason is not None:
            problem = f"{quoted(comparison.column)} {reason}. A rule may read only what is known before the label."
            raise ConditionError(problem, comparison.column_place)

    def _scores(self, settings: Settings, dataset: Dataset, earlier: Sequence[PolicyInputs]) -> DetectorScores:
        detector = main_detector(settings)
        for scores in (dataset.detectors[0], *(read.scores for read in earlier)):
            if scores.detector == detector:
                return scores
        if self._is_label(detector.name):
            raise InputError(f"{quoted(detector.name)} cannot be both the label and the score.")
        return DetectorReader(self.inputs, self.opened.table, dataset.times, self.labelling, settings).read(detector)

    @contextmanager
    def _pointing_at(self, rule: FlagRule, settings: Settings) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            where = f"In the held-out file {self.opened.table.name}: " if self.is_held_out else ""
            raise unfit_rule_question(where + error.cause, rule, settings) from None


def _output_columns(settings: Settings) -> list[str | None]:
    return [settings.score, settings.predicted, settings.confidence_of]


def _is_among(column: str, names: Iterable[str | None]) -> bool:
    return name_key(column) in map(name_key, filter(None, names))
