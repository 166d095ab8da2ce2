"""From an opened table to a dataset: each role's column, converted and checked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError
from misslens.core.parsing import parse_duration
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.data.class_predictions import NO_CLASS, ClassPredictions
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN, Dataset, Times
from misslens.evaluation.data.grades import grades_in
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.data.pricing import with_costs
from misslens.evaluation.data.sampled_weights import stratum_weights
from misslens.evaluation.data.warm_up import find_warm_up
from misslens.reading.cases.detectors import DetectorReader, missing_score_warnings
from misslens.reading.cases.entities import check_files_are_one_series
from misslens.reading.cases.incident_log import overlap_warnings, read_incident_log, rows_inside_incidents
from misslens.reading.cases.label_arrival import with_maturity
from misslens.reading.cases.read_ahead import read_ahead
from misslens.reading.cases.reading_warnings import reading_warnings, sampled_weights_warning
from misslens.reading.cases.row_filters import RowFilters
from misslens.reading.cases.row_labels import read_row_labels
from misslens.reading.cases.several_series import check_rows_are_one_series
from misslens.reading.columns.amounts import read_costs, read_weights
from misslens.reading.columns.categories import id_hashes, id_sql, read_categories, read_incident_names
from misslens.reading.columns.class_numbers import class_number_warnings
from misslens.reading.columns.class_predictions import class_warnings, read_class_predictions
from misslens.reading.columns.cluster_column import read_clusters
from misslens.reading.columns.conditions.comparisons import absent_value_error, rows_with_value
from misslens.reading.columns.conditions.filters import pointing_at_option
from misslens.reading.columns.id_columns import guess_id
from misslens.reading.columns.labels import Labelling
from misslens.reading.columns.times.time_column import read_boundary, read_times
from misslens.reading.compared.other_runs import document_columns, warnings_of_filtered_ranks
from misslens.reading.counted_reading import with_counted_rows
from misslens.reading.engine.table import Table
from misslens.reading.guessing.label_doubts import check_guessed_label
from misslens.reading.guessing.score_doubts import check_guessed_score_on_all_rows
from misslens.reading.guessing.winning_confidence import check_score_is_no_confidence
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.settings.settings import Settings


@dataclass(frozen=True)
class LabelledDataset:
    """A dataset, and how the label values of its file were understood."""

    dataset: Dataset
    labelling: Labelling


@visits_rows
def read_dataset(inputs: Inputs, opened: OpenedTable) -> LabelledDataset:
    table = opened.table
    settings = opened.settings
    log_table = inputs.side_file(settings.incidents, settings) if settings.incidents else None
    with pointing_at_option("where"):
        filters = RowFilters(table, log_table, settings)
    read_ahead(table, settings, filters.columns)

    # The guesses for a reduced table were held against its first rows, which have every column.
    guessed = opened.guessed if table.counted is None else {}
    if "label" in guessed and opened.joined is None:
        check_guessed_label(table, settings)
    labels = read_row_labels(opened)
    check_score_is_no_confidence(table, labels.label, labels.labelling, settings)
    times = _read_time_column(table, settings)
    detector_reader = DetectorReader(inputs, table, times, labels.labelling, settings)
    detectors = detector_reader.read_all(len(labels.label))
    if "score" in guessed:
        check_guessed_score_on_all_rows(table, detectors[0].score, settings)
    label = labels.label if len(labels.label) else np.zeros(len(detectors[0].score), np.int8)
    with pointing_at_option("where"):
        kept = filters.apply()
    classes = read_class_predictions(table, labels.labelling, settings)
    dataset = Dataset(
        label,
        detectors,
        times=times,
        ratings=labels.ratings,
        matching=kept.rows,
        incident=_read_groups(table, settings, "incident"),
        entity=_read_groups(table, settings, "entity"),
        together=_read_groups(table, settings, "keep_together"),
        cluster=_read_groups(table, settings, "cluster"),
        class_names=_class_names(labels.labelling, classes, settings),
        classes=classes,
        written_labels=labels.written,
        counted=None if table.counted is None else table.counted.rows,
    )
    _check_incidents_have_times(dataset, table, settings)
    dataset = _with_time_boundaries(dataset, table, settings)
    dataset = _with_warm_up(dataset, table, settings)
    dataset = with_maturity(dataset, table, settings)
    dataset = _with_queries(dataset, table, settings)
    dataset = _with_split(dataset, table, settings)
    if log_table is not None and times is not None:
        log = read_incident_log(log_table, table, times, settings, filters.narrowed_columns)
        dataset = replace(dataset, log=replace(log, kept=kept.incidents), warnings=overlap_warnings(log, times))
    check_files_are_one_series(table, times, settings)
    dataset = _with_warnings(dataset, kept.warnings)
    dataset = _with_warnings(dataset, warnings_of_filtered_ranks(filters.columns, settings))
    dataset = _with_warnings(dataset, detector_reader.warnings)
    dataset = _with_warnings(dataset, class_number_warnings(table, labels.labelling, settings))
    dataset = _with_warnings(dataset, class_warnings(classes, labels.labelling, settings))
    if dataset.compared and not settings.query:
        dataset = _with_warnings(dataset, missing_score_warnings(detectors, dataset.kept, settings))
    dataset = _with_weights_and_amounts(dataset, table, settings)
    dataset = with_costs(with_counted_rows(dataset, table, settings), settings)

    warnings = (*reading_warnings(opened, dataset, labels.labelling), *dataset.warnings)
    return LabelledDataset(replace(dataset, warnings=warnings), labels.labelling)


def _class_names(labelling: Labelling, classes: ClassPredictions | None, settings: Settings) -> tuple[str, str]:
    if classes is None or len(classes.positives) != 1:
        return labelling.class_names(settings.label or "")
    return classes.positives[0], f"not {classes.positives[0]}"


def _with_warnings(dataset: Dataset, warnings: Iterable[ResultWarning]) -> Dataset:
    return replace(dataset, warnings=(*dataset.warnings, *warnings))


def _read_groups(table: Table, settings: Settings, role: str) -> Grouping | None:
    name = getattr(settings, role)
    if not name:
        return None
    column = table.find_column(name, role)
    if role == "incident":
        return read_incident_names(table, column, settings.missing)
    if role == "cluster":
        return read_clusters(table, column, settings.missing)
    return read_categories(table, column)


def _read_time_column(table: Table, settings: Settings) -> Times | None:
    if settings.time is None:
        return None
    return read_times(table, table.find_column(settings.time, "time"), settings, settings.timezone)


def _check_incidents_have_times(dataset: Dataset, table: Table, settings: Settings) -> None:
    if settings.time is None or dataset.times is None or not settings.has_incidents:
        return
    undated = dataset.times.instant == NO_TIME
    if undated.any():
        cell = table.describe_cell(table.find_column(settings.time, "time"), int(np.argmax(undated)))
        raise InputError(f"{cell}, is empty. Incidents need a time on every row.")


def _with_time_boundaries(dataset: Dataset, table: Table, settings: Settings) -> Dataset:
    if dataset.times is None:
        return dataset
    since = read_boundary(table.database, "from_", settings, dataset.times)
    until = read_boundary(table.database, "until", settings, dataset.times)
    held_out_from = read_boundary(table.database, "held_out_from", settings, dataset.times)
    if since is not None and until is not None and since >= until:
        raise InputError("The time boundaries end before they begin.", "Correct --from or --until.")
    return replace(dataset, since=since, until=until, held_out_from=held_out_from)


def _with_warm_up(dataset: Dataset, table: Table, settings: Settings) -> Dataset:
    length = parse_duration(settings.warm_up or "0")
    if not length or dataset.times is None:
        return dataset
    check_rows_are_one_series(table, dataset.times, None, settings, "only the earliest of them has a warm-up")
    instant = dataset.times.instant
    warm_up = find_warm_up(instant, dataset.entity, length)
    matching = ~warm_up.covers(instant, None if dataset.entity is None else dataset.entity.codes)
    if not matching.any():
        raise InputError(f"Every row of {table.name} lies within the warm-up.", "Shorten --warm-up.")
    if dataset.matching is not None:
        matching &= dataset.matching
    return replace(dataset, matching=matching, warm_up=warm_up)


def _with_queries(dataset: Dataset, table: Table, settings: Settings) -> Dataset:
    if settings.query is None:
        return dataset
    document_order = _read_document_order(table, settings, len(dataset))
    grade = None if settings.positive else grades_in(dataset)
    return replace(dataset, query=_read_groups(table, settings, "query"), document_order=document_order, grade=grade)


def _read_document_order(table: Table, settings: Settings, row_count: int) -> Ints | None:
    """Each row's place in the order of the document ids. None if no column names the documents."""
    document_names = document_columns(table, settings)
    if not document_names:
        return None
    columns = [table.find_column(name) for name in document_names]
    sql = f"SELECT rowid AS r FROM {table.hold(columns)} ORDER BY {id_sql(table, columns)}, rowid"
    order = np.empty(row_count, np.int64)
    order[table.database.arrays(sql)[0]] = np.arange(row_count)
    return order


def _with_split(dataset: Dataset, table: Table, settings: Settings) -> Dataset:
    if not settings.has_held_out:
        return dataset
    return replace(dataset, held_out=_rows_marked_held_out(table, settings), identity=_read_identity(table, settings))


def _rows_marked_held_out(table: Table, settings: Settings) -> Mask | None:
    if not settings.split:
        return None
    column = table.find_column(settings.split, "split")
    rows_by_value = [rows_with_value(table, column, value, None) for value in settings.held_out_value]
    held_out: Mask = np.logical_or.reduce(rows_by_value)
    if not held_out.any():
        error = absent_value_error(table, column, settings.held_out_value, "Correct --held-out-value.")
        raise InputError(f"The held-out part is empty. {error.cause}", error.remedy)
    return held_out


def _read_identity(table: Table, settings: Settings) -> Ints | None:
    """None if some cases were only counted, since their ids are unknown."""
    if table.hides_cases:
        return None
    if settings.id:
        return id_hashes(table, [table.find_column(name) for name in settings.id])
    guessed_id = guess_id(table)
    if not guessed_id:
        return None
    return id_hashes(table, [table.find_column(guessed_id)])


def _with_weights_and_amounts(dataset: Dataset, table: Table, settings: Settings) -> Dataset:
    """A weight or cost must be valid only on the rows where it can count."""
    if not (settings.weight or settings.cost_fp_column or settings.cost_fn_column):
        return dataset
    counted = dataset.kept & (dataset.label != UNKNOWN)
    scored = ~np.isnan(dataset.score)
    if settings.unscored != "unflagged" and not settings.query:
        counted &= scored
    for compared in dataset.compared:
        scored |= ~np.isnan(compared.score)

    weighed = counted
    if dataset.classes is not None:
        weighed = counted | (dataset.kept & (dataset.label != UNKNOWN) & (dataset.classes.predicted != NO_CLASS))
    weight = read_weights(table, settings, weighed)
    positive = _positive_rows(dataset, settings)
    amount_fp = read_costs(table, settings, "fp", counted & scored & ~positive)
    amount_fn = None
    if not _miss_costs_are_only_in_log(dataset, table, settings):
        amount_fn = read_costs(table, settings, "fn", counted & positive)
    if weight is not None and settings.weight_kind is None:
        strata = stratum_weights(weight, (counted & ~positive, counted & positive), dataset.counted)
        if strata:
            dataset = _with_warnings(replace(dataset, looks_sampled=True), [sampled_weights_warning(strata, settings)])
    return replace(dataset, weight=weight, amount_fp=amount_fp, amount_fn=amount_fn)


def _positive_rows(dataset: Dataset, settings: Settings) -> Mask:
    if dataset.log is not None and not (settings.label or settings.rater):
        return rows_inside_incidents(dataset.log, dataset)
    positive: Mask = dataset.label == POSITIVE
    return positive


def _miss_costs_are_only_in_log(dataset: Dataset, table: Table, settings: Settings) -> bool:
    if dataset.log is None or dataset.log.amount_fn is None:
        return False
    return not table.has_column(settings.cost_fn_column or "")
