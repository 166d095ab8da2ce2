"""Several classes in sentences and tables, for the window and the reports."""

import math

import numpy as np

from misslens.core.formatting import format_amount, format_count, format_percent, quoted, quoted_list
from misslens.core.text import shortened
from misslens.evaluation.class_matrix import ClassMatrix, Confusion
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, Table, Text, TextStyle, build_blocks, heading, note
from misslens.reports.content.outcomes.metric_tables import UNDEFINED, interval_text, title_in_sentence
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.reports.content.words.wording import flagger_name, join_sentences

MOST_CLASSES_AT_A_GLANCE = 20
"""With more, the largest confusions come before the matrix, and the most missed classes before the others."""

_MOST_CONFUSIONS = 10
_CONFUSIONS_ON_PAGE_ONE = 3
_MOST_LISTED_CLASSES = 100
_MOST_NAMES_IN_A_SENTENCE = 4
_LONGEST_HEADING = 14
_COUNT_TITLES = {"tp": "Correct", "fn": "Missed", "fp": "False alarms"}
_TABLE_METRICS = ("recall", "precision", "f1")


def accuracy_sentence(matrix: ClassMatrix) -> str:
    specs = metric_specs()
    accuracy = matrix.accuracy
    if accuracy.value is None:
        return "No counted row has both a label and a predicted class."
    interval = interval_text(specs["accuracy"], accuracy)
    averages = [
        f"{title_in_sentence(specs[name])} {specs[name].format(matrix.macro[name] or 0)}" for name in _TABLE_METRICS
    ]
    return (
        f"Accuracy is {format_percent(accuracy.value)}{f' ({interval})' if interval else ''}: "
        f"{format_amount(matrix.correct)} of {format_count(matrix.total, 'case')} are predicted correctly. "
        f"Macro averages over {format_count(len(matrix), 'class', 'classes')}: {', '.join(averages)}."
    )


def class_lead(evaluation: ScoredEvaluation) -> list[Block]:
    """For page one, whose other figures could be taken for those of all the classes."""
    matrix = evaluation.prepared.classes
    if matrix is None or matrix.accuracy.value is None:
        return []
    where = " on the validation data" if evaluation.settings.has_held_out else ""
    classes = format_count(len(matrix), "class", "classes")
    verdict = f"Across {classes}, {format_percent(matrix.accuracy.value)} of cases get the right one{where}."
    interval = interval_text(metric_specs()["accuracy"], matrix.accuracy)
    studied = quoted_list(matrix.predictions.positives, _MOST_NAMES_IN_A_SENTENCE)
    detail = join_sentences(
        interval and f"The 95% interval is {interval}.",
        _largest_confusions_sentence(matrix),
        f"The figures below are of {studied} against the other classes.",
    )
    return [Text(verdict, TextStyle.VERDICT), Text(detail)]


def _largest_confusions_sentence(matrix: ClassMatrix) -> str:
    phrases = []
    for cell in matrix.confusions[:_CONFUSIONS_ON_PAGE_ONE]:
        phrases.append(f"{confusion_title(matrix, cell)} ({format_count(matrix.cells[cell], 'case')})")
    return f"Most often confused: {', '.join(phrases)}." if phrases else ""


def confusion_title(matrix: ClassMatrix, cell: Confusion) -> str:
    return f"{quoted(matrix.names[cell.true])} taken for {quoted(matrix.names[cell.predicted])}"


def basis_note(evaluation: ScoredEvaluation, matrix: ClassMatrix) -> str:
    """What the figures go by, why they may differ from the threshold's, and what they leave out."""
    column = matrix.predictions.column
    basis = f"the class in {quoted(column)}" if column else "the class with the highest probability"
    opening = f"These figures go by {basis}, whatever the {flagger_name(evaluation)}."
    sentences = [opening, _against_threshold(evaluation, matrix)]
    if matrix.without_prediction:
        rows = format_count(matrix.without_prediction, "labelled row has", "labelled rows have")
        sentences.append(f"{rows} no predicted class, and cannot be counted here.")
    if matrix.has_undefined_metrics:
        sentences.append("An undefined figure counts as 0 in the macro averages.")
    return " ".join(filter(None, sentences))


def _against_threshold(evaluation: ScoredEvaluation, matrix: ClassMatrix) -> str:
    positives = matrix.predictions.positives
    misses, false_alarms = matrix.errors_of_positives
    counts = evaluation.validation.by_row.counts
    if math.isclose(misses, counts.fn) and math.isclose(false_alarms, counts.fp):
        return ""
    return (
        f"So for {quoted_list(positives, _MOST_NAMES_IN_A_SENTENCE)} they have {_errors(misses, false_alarms)}, "
        f"where the {flagger_name(evaluation)} gives {format_amount(counts.fn)} and {format_amount(counts.fp)}."
    )


def _errors(misses: float, false_alarms: float) -> str:
    return f"{format_count(misses, 'miss', 'misses')} and {format_count(false_alarms, 'false alarm')}"


def describe_cell(matrix: ClassMatrix, true: int, predicted: int) -> str:
    cases = format_count(matrix.cells[true, predicted], "case")
    share = format_percent(matrix.shares[true, predicted])
    return f"{cases} of {quoted(matrix.names[true])} ({share}) predicted as {quoted(matrix.names[predicted])}"


def by_class_table(matrix: ClassMatrix) -> TableSpec:
    """Each class against the rest. A row's index is its class's position in the matrix."""
    specs = metric_specs()
    counts = matrix.against_rest
    amounts = [np.asarray(counts.positives), *(getattr(counts, cell) for cell in _COUNT_TITLES)]
    values = {name: matrix.metric_values(name) for name in _TABLE_METRICS}
    columns = [
        Column("Class", ColumnKind.TEXT, key=lambda: np.arange(len(matrix))),
        Column("Cases", key=amounts[0].copy),
    ]
    columns += [Column(title, key=getattr(counts, cell).copy, opens=cell) for cell, title in _COUNT_TITLES.items()]
    columns += [Column(specs[name].title, key=values[name].copy) for name in _TABLE_METRICS]

    def row(place: int) -> list[str]:
        cells = [matrix.names[place], *(format_amount(amount[place]) for amount in amounts)]
        for name, by_class in values.items():
            cells.append(UNDEFINED if np.isnan(by_class[place]) else specs[name].format(by_class[place]))
        return cells

    most_missed_first = np.argsort(-np.asarray(counts.fn), kind="stable")
    order = most_missed_first if len(matrix) > MOST_CLASSES_AT_A_GLANCE else None
    return TableSpec(tuple(columns), len(matrix), row, order)


def confusions_table(matrix: ClassMatrix) -> TableSpec:
    """A row's index is its position in `matrix.confusions`."""
    columns = (
        Column("True class", ColumnKind.TEXT),
        Column("Predicted as", ColumnKind.TEXT),
        Column("Cases", opens="confusion"),
        Column("Share of the true class"),
    )

    def row(index: int) -> list[str]:
        cell = matrix.confusions[index]
        names = [matrix.names[cell.true], matrix.names[cell.predicted]]
        return [*names, format_amount(matrix.cells[cell]), format_percent(matrix.shares[cell])]

    return TableSpec(columns, len(matrix.confusions), row)


def _matrix_table(matrix: ClassMatrix) -> TableSpec:
    headings = [shortened(name, _LONGEST_HEADING) for name in matrix.names]
    if len(set(headings)) < len(headings):
        headings = list(matrix.names)
    rows = []
    for name, cells in zip(matrix.names, matrix.cells, strict=True):
        rows.append([name, *(format_amount(cell) if cell else "·" for cell in cells)])
    return TableSpec.from_rows(["True class", *headings], rows)


def class_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    matrix = evaluation.prepared.classes
    if matrix is None:
        return []
    fits = len(matrix) <= MOST_CLASSES_AT_A_GLANCE
    too_large = note(f"{len(matrix):,} classes are too many to print. The JSON and the CSV report have every cell.")
    return build_blocks(
        accuracy_sentence(matrix),
        note(basis_note(evaluation, matrix)),
        heading("Largest confusions"),
        Table(confusions_table(matrix), _MOST_CONFUSIONS),
        heading("Each class against the rest" if fits else "Each class against the rest, most missed first"),
        Table(by_class_table(matrix), _MOST_LISTED_CLASSES),
        heading("The matrix, with the predicted classes as columns"),
        _matrix_table(matrix) if fits else too_large,
    )
