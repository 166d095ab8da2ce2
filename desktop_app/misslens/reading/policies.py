"""Reading what a policy needs from a file: its detector's scores, and the rows that meet each rule."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from misslens.core.arrays import Mask
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.data.dataset import Dataset, DetectorScores
from misslens.evaluation.data.detector import main_detector
from misslens.evaluation.policies.effective import PolicyInputs
from misslens.reading.columns.filters import ConditionReader
from misslens.reading.columns.labels import Labelling
from misslens.reading.detectors import DetectorReader
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.settings.conditions import Comparison, ConditionError, comparisons_in
from misslens.settings.policy_parts import FlagRule, PolicyParts
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name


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
                    known_rows[rule.condition] = self.rows_meeting(rule.condition)
            rows_meeting[rule.condition] = known_rows[rule.condition]
        return PolicyInputs(self._scores(settings, dataset, earlier), parts, rows_meeting)

    @visits_rows
    def rows_meeting(self, text: str) -> Mask:
        """Raises ConditionError if the text cannot be a rule. A held-out file need not have every value named."""
        settings = self.opened.settings
        log = self.inputs.side_file(settings.incidents, settings) if settings.incidents else None
        reader = ConditionReader(self.opened.table, settings, log)
        condition = reader.parse(text)
        for comparison in comparisons_in(condition):
            self._refuse_hindsight(comparison)
        if self.is_held_out:
            return reader.rows_meeting(condition, None)
        return reader.checked_rows(condition, None, is_strict=False)

    def why_not_for_rules(self, column: str) -> str | None:
        """What a column is, if it was not known when the detector ran. None for one that a rule may read."""
        settings = self.opened.settings
        key = name_key(column)
        if key in map(name_key, filter(None, (settings.label, *settings.rater))):
            return "is the label"
        if settings.incident and key == name_key(settings.incident):
            return "names the incidents, which are the label"
        if not self.opened.table.has_column(column):
            return "is in the incident log, which is the label"
        joined = self.opened.joined
        detector_columns = filter(None, (settings.score, settings.predicted, settings.confidence_of))
        if joined is not None and key not in map(name_key, (*joined.scores_file_columns, *detector_columns)):
            return "comes with the labels"
        return None

    def _refuse_hindsight(self, comparison: Comparison) -> None:
        reason = self.why_not_for_rules(comparison.column)
        if reason is not None:
            problem = f"{quoted(comparison.column)} {reason}. A rule may read only what is known before the label."
            raise ConditionError(problem, comparison.column_place)

    def _scores(self, settings: Settings, dataset: Dataset, earlier: Sequence[PolicyInputs]) -> DetectorScores:
        detector = main_detector(settings)
        for scores in (dataset.detectors[0], *(read.scores for read in earlier)):
            if scores.detector == detector:
                return scores
        return DetectorReader(self.inputs, self.opened.table, dataset.times, self.labelling, settings).read(detector)

    @contextmanager
    def _pointing_at(self, rule: FlagRule, settings: Settings) -> Iterator[None]:
        """A rule that no longer fits the data must not keep a project from opening."""
        try:
            yield
        except InputError as error:
            where = f"In the held-out file {self.opened.table.name}: " if self.is_held_out else ""
            switch_off = ("Switch the rule off", {"rule_off": (*settings.rule_off, rule.condition)})
            raise Question(where + error.cause, f"Correct {option_name(rule.kind.value)}.", [switch_off]) from None
