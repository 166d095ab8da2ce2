"""Warnings about readings that are allowed, but may not be what the analyst meant."""

from collections.abc import Iterator, Sequence

from misslens.core.formatting import format_amount, format_count, quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.text import label_key
from misslens.evaluation.data.dataset import UNKNOWN, Dataset
from misslens.reading.columns.labels import Labelling, read_label_groups
from misslens.reading.columns.roles import guess_weight
from misslens.reading.columns.times.time_column import describe_inferred_format
from misslens.reading.engine.table import Table
from misslens.reading.inputs import OpenedTable
from misslens.reading.joining.joins import JoinedLabels
from misslens.settings.settings import Settings


def reading_warnings(opened: OpenedTable, dataset: Dataset, labelling: Labelling) -> Iterator[ResultWarning]:
    """Every warning about how `dataset` was read from the opened table."""
    table = opened.table
    settings = opened.settings
    for note in table.notes:
        yield ResultWarning("reading", note)
    if opened.joined:
        yield from _warn_of_repeated_ids(opened.joined)
        yield from _warn_of_near_misses(opened.joined)
    yield from _warn_of_inferred_time_format(table, dataset, settings)
    yield from _warn_of_unused_weight(table, settings)
    yield from _warn_of_weight_that_is_a_cost(table, settings)
    yield from _warn_of_confidence_among_many_classes(table, labelling, settings)
    yield from _warn_of_cost_only_in_log(dataset, settings)


def _warn_of_repeated_ids(joined: JoinedLabels) -> Iterator[ResultWarning]:
    if joined.repeated_in_scores:
        ids_appear = format_count(joined.repeated_in_scores, "id appears", "ids appear")
        yield ResultWarning("repeated-ids", f"{ids_appear} on several scored rows; each row takes the id's label.")


def _warn_of_near_misses(joined: JoinedLabels) -> Iterator[ResultWarning]:
    near_misses = joined.near_misses
    if near_misses.id_count:
        yield ResultWarning(
            "ids-nearly-match",
            f"{format_count(near_misses.id_count, 'id')} among the labels matched no scored row, but nearly: "
            f"{quoted(near_misses.example_in_labels)} and {quoted(near_misses.example_in_scores)}. "
            "Ids are compared as written.",
        )


def _warn_of_inferred_time_format(table: Table, dataset: Dataset, settings: Settings) -> Iterator[ResultWarning]:
    if not settings.time or dataset.times is None:
        return
    description = describe_inferred_format(table, table.find_column(settings.time), settings)
    if description:
        yield ResultWarning("time-reading", description)


def _warn_of_unused_weight(table: Table, settings: Settings) -> Iterator[ResultWarning]:
    if settings.weight:
        return
    name = guess_weight(table)
    if name and table.find_column(name) not in _columns_with_another_role(table, settings):
        text = f"Column {quoted(name)} looks like a weight, but is not used as one: every row counts once."
        yield ResultWarning("weight-unused", text)


def sampled_weights_warning(stratum_weights: Sequence[float], settings: Settings) -> ResultWarning:
    return ResultWarning(
        "weights-look-sampled",
        f"In column {quoted(settings.weight or '')}, many rows weigh exactly {format_amount(stratum_weights[0])}, as "
        "in a sample. Until you say otherwise the intervals are a sample's, which are wider than those of counts.",
    )


def _warn_of_weight_that_is_a_cost(table: Table, settings: Settings) -> Iterator[ResultWarning]:
    if not settings.weight:
        return
    errors = []
    for noun, name in (("a false alarm", settings.cost_fp_column), ("a miss", settings.cost_fn_column)):
        if name and table.has_column(name) and table.find_column(name) == table.find_column(settings.weight):
            errors.append(noun)
    if errors:
        yield ResultWarning(
            "weight-is-cost",
            f"Column {quoted(settings.weight)} is both the weight and the cost of {' and of '.join(errors)}, "
            "which squares it: a row with 100 counts as 100 cases of 100 each.",
        )


def _columns_with_another_role(table: Table, settings: Settings) -> set[int]:
    names = (settings.score, settings.label, *settings.compare, settings.cost_fp_column, settings.cost_fn_column)
    return {table.find_column(name) for name in names if name and table.has_column(name)}


def _warn_of_confidence_among_many_classes(
    table: Table, labelling: Labelling, settings: Settings
) -> Iterator[ResultWarning]:
    warning = many_classes_warning(table, settings.confidence_of, labelling)
    if warning:
        yield warning


def many_classes_warning(table: Table, confidence_of: str | None, labelling: Labelling) -> ResultWarning | None:
    """For a score that is the confidence in the class that this column predicts, when there are more than two."""
    if not confidence_of:
        return None
    predictions = read_label_groups(table, table.find_column(confidence_of))
    predicted_classes = {label_key(text) for text in predictions.values} - {""}
    actual_classes = [value for value in labelling.values if value.meaning != UNKNOWN]
    class_count = max(len(predicted_classes), len(actual_classes))
    if class_count <= 2:
        return None
    return ResultWarning(
        "confidence-of-many-classes",
        f"There are {class_count:,} classes. Where another class won, 1 − confidence is only an upper bound on the "
        "positive class's probability.",
    )


def _warn_of_cost_only_in_log(dataset: Dataset, settings: Settings) -> Iterator[ResultWarning]:
    log_has_costs = dataset.log is not None and dataset.log.cost_fn is not None
    if log_has_costs and dataset.cost_fn is None:
        yield ResultWarning(
            "cost-by-incident-only",
            f"Only the incident log has the cost column {quoted(settings.cost_fn_column or '')}. It prices missed "
            "incidents; in the figures by row, every missed row costs 1.",
        )
