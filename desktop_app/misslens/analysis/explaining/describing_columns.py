"""Which of a file's columns describe its cases, and why each of the others does not."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind, column_kind
from misslens.analysis.explaining.detector_outputs import A_DECISION, find_detector_outputs
from misslens.core.arrays import Array, Floats, Ints, Mask
from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.text import YES_OR_NO, is_missing, label_key
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.slices.column_origins import LabelEvidence, SampledColumn, ScoreEvidence
from misslens.reading.columns.categories import read_categories
from misslens.reading.columns.cells import is_missing_sql
from misslens.reading.columns.id_columns import is_id_like
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.engine.table import Table
from misslens.reading.formats.folders import names_mere_parts
from misslens.reading.joining.joins import LISTED_COLUMN_NAME
from misslens.reading.loading import LoadedData
from misslens.review.source_rows import rows_condition
from misslens.settings.spec import Stage

AN_ID = "it is an id"
NAMES_CLUSTERS = "each of its values is one cluster"
TOO_MANY_VALUES = "it has too many values"
_SAMPLE_PER_CLASS = 10_000
_MOST_COLUMNS = 200
_FEWEST_COLUMNS = 30
_MOST_CELLS = 100_000_000
_LEAST_AGREEMENT = 0.6
_DESCRIBING_LOG_COLUMNS = ("severity", "priority", "kind", "type", "category")


@dataclass(frozen=True)
class DescribingColumns:
    """The columns that say something of a case, other than what it is or what a detector made of it."""

    kinds: dict[str, ColumnKind]
    """What each of them holds, in the file's order."""
    left_out: dict[str, str]
    """For each other column the reason, such as "it is the label"."""
    from_detectors: tuple[str, ...] = ()
    """Those of `left_out` that seem to be a detector's scores or decisions."""
    from_label: tuple[str, ...] = ()
    """Those that seem to exist only because of the label."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.kinds)

    @property
    def suspected(self) -> tuple[str, ...]:
        return self.from_detectors + self.from_label


@visits_rows
def describing_columns(loaded: LoadedData) -> DescribingColumns:
    """Judged on a sample of the validation rows, once for each reading of the cases."""
    key = ("describing columns", loaded.settings.key(Stage.CASES))
    return loaded.table.cached(key, partial(_judge_columns, loaded))


def columns_without_role(loaded: LoadedData) -> Iterator[str]:
    """The columns that may turn out to describe cases. It looks only at names and the first rows."""
    return (name for name in loaded.columns if plain_reason(loaded, name) is None)


def plain_reason(loaded: LoadedData, name: str) -> str | None:
    """Why a column describes no case, where its role or its first rows show that."""
    table = loaded.table
    if name not in table.names:
        return None if name.lower() in _DESCRIBING_LOG_COLUMNS else "it is in the log"
    if table.names.count(name) > 1:
        return "two columns have its name"
    column = table.names.index(name)
    role = _describe_roles(loaded).get(name)
    if role:
        return f"it is {role}"
    if names_mere_clusters(loaded, name):
        return NAMES_CLUSTERS
    if name in loaded.filler_columns or (loaded.opened.joined is not None and name == LISTED_COLUMN_NAME):
        return "it says nothing of a case"
    if column == table.file_column:
        return "it only numbers the parts" if names_mere_parts(table.column_sample(column)) else None
    if column in table.derived_columns:
        return "it is an item of a list"
    is_part_of_id = len(loaded.settings.id) > 1 and name in loaded.settings.id
    if loaded.settings.id == (name,) or (not is_part_of_id and is_id_like(table, column)):
        return AN_ID
    return None


def names_mere_clusters(loaded: LoadedData, name: str) -> bool:
    """One customer's errors are one piece of evidence, however many. Those of a host or a query are of interest."""
    clusters = loaded.validation.clusters
    return clusters is not None and clusters.column == name and not clusters.is_subject


def _judge_columns(loaded: LoadedData) -> DescribingColumns:
    table = loaded.table
    reasons = {name: plain_reason(loaded, name) for name in loaded.columns}
    candidates = [name for name, reason in reasons.items() if reason is None]
    most_columns = min(_MOST_COLUMNS, max(_FEWEST_COLUMNS, _MOST_CELLS // len(loaded.dataset)))
    for name in candidates[most_columns:]:
        reasons[name] = f"only {most_columns} columns are searched at once"
    candidates = candidates[:most_columns]
    table.hold(table.find_column(name) for name in candidates if table.has_column(name))

    sample = _Sample(loaded)
    kinds = {}
    sampled = {}
    for name in candidates:
        report_progress()
        kind = readable_kind(loaded, name)
        if kind is None:
            reasons[name] = TOO_MANY_VALUES
        elif _has_one_value(loaded, name, kind):
            reasons[name] = "it has one value"
        else:
            kinds[name] = kind
            sampled[name] = sample.read(name, kind)

    from_label = _find_from_label(sample, sampled)
    plain_kinds = (ColumnKind.NUMBER, ColumnKind.CATEGORY)
    possible_outputs = {name: sampled[name] for name in kinds if kinds[name] in plain_kinds and name not in from_label}
    from_detectors = _find_from_detectors(loaded, sample, possible_outputs)
    reasons.update(from_label | from_detectors)
    return DescribingColumns(
        kinds={name: kind for name, kind in kinds.items() if reasons[name] is None},
        left_out={name: reason for name, reason in reasons.items() if reason is not None},
        from_detectors=tuple(name for name in kinds if name in from_detectors),
        from_label=tuple(from_label),
    )


def readable_kind(loaded: LoadedData, name: str) -> ColumnKind | None:
    """As `column_kind`, once the whole column has borne out that it holds numbers."""
    kind = column_kind(loaded, name)
    if kind is ColumnKind.NUMBER:
        try:
            _numbers(loaded, name)
        except InputError:
            return column_kind(loaded, name, may_be_numbers=False)
    return kind


def _numbers(loaded: LoadedData, name: str) -> Floats:
    """Columns are judged by the whole rows alone."""
    return read_numbers(loaded.table, loaded.table.find_column(name), loaded.settings.decimal, loaded.settings.missing)


def _has_one_value(loaded: LoadedData, name: str, kind: ColumnKind) -> bool:
    table = loaded.table
    included = loaded.dataset.whole_among(loaded.validation.included)
    if not table.has_column(name):
        return len(loaded.grouping(name).values) <= 1
    values: Array
    if kind is ColumnKind.NUMBER:
        values = _numbers(loaded, name)
        if np.isnan(values[included]).all():
            return True
    elif kind is ColumnKind.CATEGORY:
        values = read_categories(table, table.find_column(name)).codes
    else:
        return False
    return not ((values != values[np.argmax(included)]) & included).any()


class _Sample:
    """Evenly spaced validation rows of each class."""

    def __init__(self, loaded: LoadedData) -> None:
        self._loaded = loaded
        label = loaded.dataset.label
        included = loaded.dataset.whole_among(loaded.validation.included)
        positives, positive_step = _evenly_spaced(included & (label == POSITIVE))
        negatives, negative_step = _evenly_spaced(included & (label == NEGATIVE))
        self.rows = np.sort(np.concatenate([positives, negatives]))
        positive = label[self.rows] == POSITIVE
        self.labels = LabelEvidence(positive, negatives_per_sampled=negative_step / positive_step)
        scores = loaded.validation.direction.oriented(loaded.dataset.own_score[self.rows])
        self.scores = ScoreEvidence(SampledColumn(scores.astype(float), is_ordered=True), positive)

    def read(self, name: str, kind: ColumnKind) -> SampledColumn:
        """Of text, tags and times, it tells only which cells are filled."""
        table = self._loaded.table
        if not table.has_column(name):
            return SampledColumn(np.zeros(len(self.rows)), is_ordered=False)
        column = table.find_column(name)
        if kind is ColumnKind.NUMBER:
            return SampledColumn(_numbers(self._loaded, name)[self.rows].astype(float), is_ordered=True)
        if kind is ColumnKind.CATEGORY:
            grouping = read_categories(table, column)
            codes = grouping.codes[self.rows]
            is_empty = np.array([is_missing(value) for value in grouping.values])[codes]
            return SampledColumn(np.where(is_empty, np.nan, codes), is_ordered=False)
        return SampledColumn(np.where(self._empty_cells(column), np.nan, 0), is_ordered=False)

    def _empty_cells(self, column: int) -> Mask:
        table = self._loaded.table
        if len(self.rows) == 0:
            return np.zeros(0, bool)
        is_empty = is_missing_sql(table.trimmed_sql(column), ("-", "none", *self._loaded.settings.missing))
        sql = f"SELECT {is_empty} FROM {table.hold([column])} WHERE {rows_condition(self.rows)} ORDER BY rowid"
        return table.database.arrays(sql)[0]

    def names_the_class(self, name: str) -> bool:
        """Whether the column mostly holds the label's own word. Any trait could agree with a yes or a no."""
        table = self._loaded.table
        label = self._loaded.settings.label
        if not label or not table.has_column(label) or not table.has_column(name):
            return False
        key_of = cache(label_key)
        class_keys = [key_of(cell) for cell in table.column_sample(table.find_column(label))]
        if set(class_keys) <= {"", *YES_OR_NO}:
            return False
        keys = [key_of(cell) for cell in table.column_sample(table.find_column(name))]
        agreeing = [key for key, class_key in zip(keys, class_keys, strict=True) if key and key == class_key]
        return len(set(agreeing)) > 1 and len(agreeing) >= _LEAST_AGREEMENT * len(keys) and not set(keys) <= YES_OR_NO


def _evenly_spaced(rows: Mask) -> tuple[Ints, int]:
    """Some of these rows, and how many each stands for."""
    numbers = np.flatnonzero(rows)
    step = max(1, -(-len(numbers) // _SAMPLE_PER_CLASS))
    return numbers[::step].copy(), step


def _find_from_label(sample: _Sample, sampled: dict[str, SampledColumn]) -> dict[str, str]:
    reasons = {}
    for name, column in sampled.items():
        report_progress()
        reason = sample.labels.reason_against(column)
        if reason is not None:
            reasons[name] = reason
    return reasons


def _find_from_detectors(loaded: LoadedData, sample: _Sample, sampled: dict[str, SampledColumn]) -> dict[str, str]:
    if len(sample.rows) == 0:
        return {}
    amounts = {loaded.settings.cost_fn_column, loaded.settings.cost_fp_column}
    class_names = {name: A_DECISION for name in sampled if sample.names_the_class(name)}
    return find_detector_outputs(sampled, sample.scores, amounts) | class_names


def _describe_roles(loaded: LoadedData) -> dict[str | None, str]:
    """What each column with a role is, by the column's name. Of two roles, the later one here is given."""
    settings = loaded.settings
    main, *compared = loaded.detectors
    roles: dict[str | None, str] = {settings.predicted: "the predicted class"}
    if loaded.dataset.classes is not None:
        roles.update(dict.fromkeys(loaded.dataset.classes.probability_columns.values(), "a class's probability"))
    roles[settings.label] = "the label"
    roles[main.score] = "the score"
    for detector in compared:
        roles[_as_spelt_in(loaded.table, detector.score)] = "a score"
        roles[_as_spelt_in(loaded.table, detector.confidence_of)] = "a decision"
    roles[main.confidence_of] = "the decision"
    roles[settings.label_time] = "the label's date"
    roles[settings.weight] = "the weight"
    roles[settings.incident] = "an id"
    roles[settings.split] = "the split"
    if settings.qrels:
        roles["rank"] = "the rank"
        roles["document"] = "an id"
        roles["run"] = "the run's name"
    for rater in settings.rater:
        roles[rater] = "a label"
    return roles


def _as_spelt_in(table: Table, name: str | None) -> str | None:
    if name is None or not table.has_column(name):
        return None
    return table.names[table.find_column(name)]
