"""Warnings about readings that are allowed, but may not be what the analyst meant."""

from collections.abc import Iterator

from misslens.evaluation.dataset import UNKNOWN, Caution, Dataset
from misslens.evaluation.numerals import counted, quoted
from misslens.evaluation.settings import Settings
from misslens.reading.inputs import Opened
from misslens.reading.joins import Joined
from misslens.reading.labels import Labelling, label_groups
from misslens.reading.roles import guess_weight
from misslens.reading.table import Table
from misslens.reading.times import reading_note
from misslens.reading.words import label_key


def doubts(opened: Opened, dataset: Dataset, labelling: Labelling) -> Iterator[Caution]:
    table, settings = opened.table, opened.settings
    yield from (Caution("reading", note) for note in table.notes)
    if opened.joined:
        yield from _about_join(opened.joined)
    if settings.time and dataset.times and (note := reading_note(table, table.find(settings.time), settings)):
        yield Caution("time-reading", note)
    yield from _about_weight(table, settings)
    if settings.confidence_of:
        yield from _about_confidence(table, table.find(settings.confidence_of), labelling)
    if dataset.log is not None and dataset.log.cost_fn is not None and dataset.cost_fn is None:
        yield Caution(
            "cost-by-incident-only",
            f"Only the incident log has the cost column {quoted(settings.cost_fn_column or '')}. It prices missed "
            "incidents; in the figures by row, every missed row costs 1.",
        )


def _about_join(joined: Joined) -> Iterator[Caution]:
    if joined.repeated_in_scores:
        repeated = counted(joined.repeated_in_scores, "id appears", "ids appear")
        yield Caution("repeated-ids", f"{repeated} on several scored rows; each row takes the id's label.")
    count, theirs, ours = joined.near_misses
    if count:
        yield Caution(
            "ids-nearly-match",
            f"{counted(count, 'id')} among the labels matched no scored row, but nearly: {quoted(theirs)} and "
            f"{quoted(ours)}. Ids are compared as written.",
        )


def _about_weight(table: Table, settings: Settings) -> Iterator[Caution]:
    name = None if settings.weight else guess_weight(table)
    used = (settings.score, settings.label, settings.compare, settings.cost_fp_column, settings.cost_fn_column)
    if name and table.find(name) not in {table.find(other) for other in used if other and table.has(other)}:
        text = f"Column {quoted(name)} looks like a weight, but is not used as one: every row counts once."
        yield Caution("weight-unused", text)


def _about_confidence(table: Table, column: int, labelling: Labelling) -> Iterator[Caution]:
    predicted = {label_key(text) for text in label_groups(table, column).values} - {""}
    actual = [value for value in labelling.values if value.meaning != UNKNOWN]
    if (classes := max(len(predicted), len(actual))) > 2:
        yield Caution(
            "confidence-of-many-classes",
            f"There are {classes:,} classes. Where another class won, 1 − confidence is only an upper bound on the "
            "positive class's probability. A column with that probability would be exact.",
        )
