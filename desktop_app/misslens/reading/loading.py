"""From files and settings to a threshold analysis, redoing only the steps that a change made stale."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from misslens.core.arrays import Floats, Mask
from misslens.core.formatting import quoted
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key, name_words
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.class_predictions import NO_CLASS
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.data.pricing import RATES_AND_EXTRAS
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.evaluation.prepared_data import PreparedData, prepare_repriced
from misslens.evaluation.splits.split import Split
from misslens.evaluation.threshold_analysis import ThresholdAnalysis, analyse_thresholds
from misslens.reading.case_loading import ReadCases, read_cases
from misslens.reading.columns.conditions.filters import ConditionReader
from misslens.reading.columns.labels import Labelling
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.compared.file_columns import lacks_file_columns
from misslens.reading.counted_reading import splits_a_step
from misslens.reading.engine import limits
from misslens.reading.engine.table import Table
from misslens.reading.formats.lists.list_columns import same_list_columns
from misslens.reading.groupings import incident_spans_of, open_condition_reader, read_grouping
from misslens.reading.guessing.settled_roles import needs_time
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.reading.joining.joins import LISTED_COLUMN_NAME
from misslens.reading.policy_loading import PolicyReaders, with_policies
from misslens.reading.search.trec import FILLER_COLUMNS
from misslens.reading.sources import DataSource
from misslens.reading.table_opening import must_be_counted_again
from misslens.reading.warehouse.source import WarehouseSource
from misslens.settings.every_row import needs_every_row
from misslens.settings.settings import FILES, THRESHOLD_RULES, Settings
from misslens.settings.spec import Stage

_DETECTOR_WORDS = {
    "score",
    "prob",
    "proba",
    "probability",
    "confidence",
    "logit",
    "rank",
    "pred",
    "prediction",
    "predicted",
}
"""A column with one of these in its name is taken for some detector's output."""


@dataclass(frozen=True, eq=False)
class LoadedData:
    """Data that has been read and analysed under some settings, with the tables that it came from."""

    inputs: Inputs
    opened: OpenedTable
    settings: Settings
    """With guessed roles filled in."""
    labelling: Labelling
    threshold_analysis: ThresholdAnalysis
    todays_names: Mapping[str, str]
    """The name of each column that the first release spelled otherwise, by that spelling."""
    policy_readers: PolicyReaders

    @property
    def prepared(self) -> PreparedData:
        return self.threshold_analysis.prepared

    @property
    def validation(self) -> Split:
        return self.prepared.validation

    @property
    def dataset(self) -> Dataset:
        return self.validation.dataset

    @property
    def detectors(self) -> list[Detector]:
        """The main detector, and then those compared with it."""
        return [scores.detector for scores in self.dataset.detectors]

    @property
    def class_names(self) -> tuple[str, ...]:
        """The label's values. Empty unless there are more than two."""
        classes = self.labelling.classes
        return classes if self.settings.label and len(classes) > 2 else ()

    def class_of(self, row: int) -> str:
        """The row's label in the source, spelled as in `class_names`. Empty if it has none."""
        written = self.dataset.written_labels
        return "" if written is None else self.labelling.class_named(written.values[written.codes[row]])

    def predicted_class(self, row: int) -> str:
        """Empty if there is none, or the data has only two classes."""
        classes = self.dataset.classes
        if classes is None or classes.predicted[row] == NO_CLASS:
            return ""
        return classes.names[int(classes.predicted[row])]

    @property
    def table(self) -> Table:
        return self.opened.table

    @property
    def source(self) -> DataSource:
        return self.inputs.source

    @property
    def path(self) -> Path | None:
        """None for a DataFrame."""
        return self.source.path

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def has_row_numbers(self) -> bool:
        """An engine's rows have no order."""
        return not isinstance(self.source, WarehouseSource)

    @property
    def files(self) -> list[Path]:
        """The main file, and then those that the settings name."""
        paths = [self.path, *(getattr(self.settings, name) for name in FILES), *self.settings.compare_file]
        return [Path(path) for path in paths if path]

    @property
    def spans(self) -> IncidentSpans | None:
        return incident_spans_of(self.prepared)

    @property
    def columns(self) -> tuple[str, ...]:
        """The table's columns, and then those that only the incident log has."""
        log = self.dataset.log
        if log is None:
            return self.table.names
        only_in_log = [name for name in log.columns if not self.table.has_column(name)]
        return (*self.table.names, *only_in_log)

    @property
    def score_columns(self) -> set[str]:
        """What a reviewer must not see to be blind to the detectors."""
        detector_keys: set[str] = set()
        for detector in (*self.detectors, self.prepared.current.validation.detector):
            for name in filter(None, (detector.score, detector.confidence_of)):
                detector_keys.update(map(name_key, {name, *same_list_columns(self.table, name)}))
        classes = self.dataset.classes
        class_outputs = [self.settings.predicted, *(classes.probability_columns.values() if classes else ())]
        detector_keys.update(map(name_key, filter(None, class_outputs)))
        return {name for name in self.table.names if name_key(name) in detector_keys or _has_detector_word(name)}

    @property
    def filler_columns(self) -> set[str]:
        """Columns of a TREC run and its judgements that say nothing about a case."""
        if not self.settings.qrels:
            return set()
        return {*FILLER_COLUMNS, LISTED_COLUMN_NAME}

    def numbers(self, name: str) -> Floats:
        """A column's, with NaN where a cell is missing."""
        self._check_has_every_row(f"Reading {quoted(name)} takes each row's cell")
        return read_numbers(self.table, self.table.find_column(name), self.settings.decimal, self.settings.missing)

    def grouping(self, name: str) -> Grouping:
        """The groups of a column or, if no column has this name, of a condition."""
        return read_grouping(self.inputs, self.table, self.prepared, self.settings, name)

    def _check_has_every_row(self, what_it_does: str) -> None:
        """The cells of a row that an engine only counted are unknown, and must not pass for empty ones."""
        if self.dataset.hides_cases:
            raise needs_every_row(what_it_does)

    @visits_rows
    def condition_reader(self) -> ConditionReader:
        return open_condition_reader(self.inputs, self.table, self.settings)

    @visits_rows
    def rows_meeting(self, *texts: str) -> Mask:
        """Which source rows meet all these conditions, of which several COLUMN=VALUE for one column mean any.

        A mistake raises ConditionError. So does a name that no row has, if it is like another or leaves no rows.
        """
        self._check_has_every_row("This condition is tried on each row")
        return self.whole_rows_meeting(*texts)

    @visits_rows
    def whole_rows_meeting(self, *texts: str) -> Mask:
        """As `rows_meeting`, among the rows that are cases. One that an engine only counted meets no condition."""
        reader = self.condition_reader()
        return self.dataset.whole_among(reader.checked_rows(reader.parse_all(texts), self.spans, is_strict=False))

    @visits_rows
    def cases_meeting(self, cases: CaseRefs, *texts: str, checked: bool = True) -> Mask:
        """As `whole_rows_meeting`, for each of some cases. An incident is described by the log and by its first row.

        Unless `checked`, a value that no row has is no mistake.
        """
        reader = self.condition_reader()
        condition = reader.parse_all(texts)
        find_rows = partial(reader.checked_rows, is_strict=False) if checked else reader.rows_meeting
        meets: Mask = self.dataset.whole_among(find_rows(condition, self.spans))[cases.rows(for_incidents=0)]
        if self.spans is not None:
            meets[cases.is_incident] = reader.incidents_meeting(condition, self.spans)[cases.incident_numbers]
        return meets

    def serves(self, settings: Settings) -> bool:
        """Whether these settings can be evaluated without visiting the rows."""
        is_same_work = settings.key(Stage.ANALYSIS) == self.settings.key(Stage.ANALYSIS)
        return is_same_work and not splits_a_step(self.table, settings)

    def without_rule(self) -> "LoadedData":
        """Instant, so that a threshold chosen by rule can be dragged away without a pause."""
        if not self.settings.has_threshold_rule:
            return self
        settings = self.settings.changed(**dict.fromkeys(THRESHOLD_RULES))
        return replace(self, settings=settings, threshold_analysis=self.threshold_analysis.without_rule(settings))


@visits_rows
def load_data(inputs: Inputs, settings: Settings, earlier: LoadedData | None = None) -> LoadedData:
    """Reuses whatever of `earlier` these settings leave valid."""
    if earlier is not None and _has_same_cases(earlier, inputs, settings):
        settings.check()
        prepared = earlier.prepared
        if earlier.settings.key(Stage.CASES) != settings.key(Stage.CASES):
            prepared = prepare_repriced(prepared.imported, settings)
        cases = ReadCases(earlier.opened, earlier.labelling, prepared, earlier.todays_names, earlier.policy_readers)
    else:
        cases = read_cases(inputs, settings)
        settings = cases.opened.settings
    report_progress()
    try:
        prepared = with_policies(cases.prepared, cases.policy_readers, settings)
    except MemoryError:
        raise limits.out_of_memory(cases.opened.table.name) from None
    grouping_of = partial(read_grouping, inputs, cases.opened.table, prepared, settings)
    earlier_analysis = earlier.threshold_analysis if earlier else None
    threshold_analysis = analyse_thresholds(prepared, settings, grouping_of, earlier_analysis)
    return LoadedData(
        inputs, cases.opened, settings, cases.labelling, threshold_analysis, cases.todays_names, cases.policy_readers
    )


def _has_same_cases(earlier: LoadedData, inputs: Inputs, settings: Settings) -> bool:
    """Whether nothing need be read again. Rates and extras apply to the amounts that were read."""
    must_guess_time = not settings.time and needs_time(settings) and not needs_time(earlier.settings)
    if must_guess_time or earlier.inputs is not inputs:
        return False
    if earlier.prepared.queries is None:
        settings = replace(settings, **{name: getattr(earlier.settings, name) for name in RATES_AND_EXTRAS})
    if earlier.settings.key(Stage.CASES) != settings.key(Stage.CASES):
        return False
    if must_be_counted_again(inputs, earlier.table, settings):
        return False
    return not lacks_file_columns(inputs, earlier.table, settings)


def _has_detector_word(name: str) -> bool:
    return not _DETECTOR_WORDS.isdisjoint(name_words(name))
