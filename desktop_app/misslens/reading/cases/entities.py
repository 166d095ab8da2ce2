"""Finding what keeps series apart: a column that the scores share with the incident log, or a folder's files."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from misslens.core.errors import Question
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import clean_text, looks_like_data, name_key
from misslens.evaluation.data.dataset import Times
from misslens.evaluation.data.grouping import EMPTY_CODE, MOST_GROUPS
from misslens.reading.columns.categories import estimate_distinct_values, read_categories
from misslens.reading.columns.column_profile import ColumnProfile, profile_columns
from misslens.reading.columns.roles import available_columns, is_time_like
from misslens.reading.engine.table import Table
from misslens.reading.formats.folders import names_mere_parts
from misslens.settings.settings import Settings

ENTITY_WORDS = r"entity|host|hostname|patient|device|service"
_TABLE_EXTENSIONS = {"csv", "tsv", "txt", "parquet", "json", "jsonl", "ndjson", "xlsx", "ods"}
_LEAST_FILLED_SHARE = 0.9
_LEAST_SHARED_SHARE = 0.5


@visits_rows
def find_log_entity(
    log: Table, scores: Table, settings: Settings, narrowed: Collection[str], time_columns: Collection[int]
) -> int | None:
    """The log's column of entities. Without the entity setting there is none, but this asks if there seems to be.

    `narrowed` has the `name_key` of each column that the row filters hold to some values.
    """
    if settings.one_series:
        return None
    if settings.entity and log.has_column(settings.entity):
        return log.find_column(settings.entity)
    log_columns = [column for column in profile_columns(log) if column.index not in time_columns]
    named = next((column for column in log_columns if column.name_has(ENTITY_WORDS)), None)
    if settings.entity:
        entity = ColumnProfile(scores, scores.find_column(settings.entity))
        by_values = next((column for column in log_columns if _names_same_entities(column, entity)), named)
        return None if by_values is None else by_values.index

    if named is not None and scores.has_column(named.name):
        raise entity_question(f"Both {log.name} and {scores.name} have a column {quoted(named.name)}.", [named.name])
    names = list(dict.fromkeys(_shared_entity_names(log_columns, scores, settings)))
    if names and not any(name_key(name) in narrowed and log.has_column(name) for name in names):
        raise entity_question(f"{log.name} names the values of {quoted(names[0])} in {scores.name}.", names)
    return None


def entity_question(
    finding: str, names: Sequence[str], consequence: str = "an alert on one counts for an incident on another"
) -> Question:
    choices = [(f"Keep each {name} apart", {"entity": name}) for name in names]
    return Question(
        f"{finding} Unless they are kept apart, {consequence}.",
        f"Give --entity {names[0]}, or else --one-series.",
        [*choices, ("All rows are one series", {"one_series": True})],
    )


def possible_entities(scores: Table, settings: Settings) -> list[ColumnProfile]:
    """The columns without a role that could name entities, and a folder's files."""
    taken = [settings.label, settings.score, *settings.compare, settings.time, settings.weight, settings.incident]
    taken += [settings.cost_fn_column, settings.cost_fp_column, settings.confidence_of, settings.split]
    taken.append(settings.predicted)
    columns = [column for column in available_columns(scores, taken) if _could_be_entity(column)]
    if scores.file_column is not None:
        columns.append(ColumnProfile(scores, scores.file_column))
    return columns


def _shared_entity_names(log_columns: Sequence[ColumnProfile], scores: Table, settings: Settings) -> Iterator[str]:
    columns = possible_entities(scores, settings)
    pairs = [(logged, own) for own in columns for logged in log_columns if _is_worth_comparing(logged, own)]
    scores.hold(own.index for _, own in pairs)
    for logged, own in pairs:
        if _names_same_entities(logged, own) and _tells_entities_apart(logged, own):
            yield own.name


def _could_be_entity(column: ColumnProfile) -> bool:
    filled_count = sum(bool(cell.strip()) for cell in column.cells)
    if filled_count < _LEAST_FILLED_SHARE * len(column.cells) or is_time_like(column.table, column.index):
        return False
    return not column.holds_only_numbers or all(value.isdecimal() for value in column.values)


def _is_worth_comparing(logged: ColumnProfile, own: ColumnProfile) -> bool:
    """Numbers coincide by chance, so they need the same name. The first rows may all be of one healthy entity."""
    if name_key(logged.name) == name_key(own.name):
        return True
    if any(map(looks_like_data, logged.values)) or any(map(looks_like_data, own.values)):
        return False
    return len(own.values) == 1 or own.index == own.table.file_column or not own.values.isdisjoint(logged.values)


def _all_values(column: ColumnProfile) -> set[str]:
    if estimate_distinct_values(column.table, column.index) > 2 * MOST_GROUPS:
        return set()
    return set(read_categories(column.table, column.index).values) - {""}


def _names_same_entities(logged: ColumnProfile, own: ColumnProfile) -> bool:
    """Whether most values of one column are in the other: a log may cover more entities than are scored, or fewer."""
    own_values = _all_values(own)
    logged_values = _all_values(logged)
    if own.index == own.table.file_column:
        logged_values = {_file_called(name, own_values) for name in logged_values}
    shared_count = len(own_values & logged_values)
    return shared_count > 0 and shared_count >= _LEAST_SHARED_SHARE * min(len(own_values), len(logged_values))


def _tells_entities_apart(logged: ColumnProfile, own: ColumnProfile) -> bool:
    return len(_all_values(own)) > 1 or len(_all_values(logged)) > 1


def as_named_in_scores(entities: tuple[str, ...], scores: Table, settings: Settings) -> tuple[str, ...]:
    """The log's entities as the scores name them. Where files are the entities, `web-1` stands for `web-1.csv`."""
    if scores.file_column is None or scores.find_column(settings.entity or "") != scores.file_column:
        return entities
    files = _all_values(ColumnProfile(scores, scores.file_column))
    file_by_entity = {entity: _file_called(entity, files) for entity in set(entities)}
    return tuple(file_by_entity[entity] for entity in entities)


def _file_called(name: str, files: Collection[str]) -> str:
    """The one file that has this name, perhaps with an extension or after a prefix. Failing that, the name itself."""
    if not name or name in files:
        return name
    wanted = _bare_name(name)
    exact = [file for file in files if _bare_name(file) == wanted]
    matches = exact or [file for file in files if _bare_name(file).endswith(f"_{wanted}")]
    return matches[0] if len(matches) == 1 else name


def _bare_name(path: str) -> str:
    name = PurePosixPath(clean_text(path)).name.removesuffix(".gz")
    stem, _, extension = name.rpartition(".")
    return stem if extension.lower() in _TABLE_EXTENSIONS else name


@visits_rows
def check_files_are_one_series(table: Table, times: Times | None, settings: Settings) -> None:
    """Asks before incidents are found in a folder whose files cover the same times."""
    if table.file_column is None or times is None or settings.entity or settings.one_series:
        return
    if not settings.incident_runs and not settings.incidents:
        return
    overlap = overlapping_files(table, times)
    if overlap is not None:
        earlier, later = map(quoted, overlap)
        finding = f"Files of {table.name} cover the same times, as {earlier} and {later} do."
        raise entity_question(finding, [table.names[table.file_column]])


@visits_rows
def overlapping_files(table: Table, times: Times) -> tuple[str, str] | None:
    """Two files of a folder that cover the same times, unless the files are mere parts of one table."""
    assert table.file_column is not None
    files = read_categories(table, table.file_column)
    file_count = len(files.values)
    if names_mere_parts(files.values[EMPTY_CODE + 1 :]):
        return None
    first = np.full(file_count, times.instant.max())
    last = np.full(file_count, times.instant.min())
    np.minimum.at(first, files.codes, times.instant)
    np.maximum.at(last, files.codes, times.instant)
    by_start = EMPTY_CODE + 1 + np.argsort(first[EMPTY_CODE + 1 :], kind="stable")
    # One file may begin at the very time at which the one before it ends.
    overlaps = first[by_start[1:]] < last[by_start[:-1]]
    if not overlaps.any():
        return None
    position = int(np.argmax(overlaps))
    return files.values[by_start[position]], files.values[by_start[position + 1]]
