"""Which column of which file each compared detector is, and what it is called."""

from collections.abc import Mapping
from typing import NamedTuple

from misslens.core.text import name_key
from misslens.evaluation.comparison.names import (
    AGAINST_ITSELF,
    MAIN_FILE,
    column_in,
    file_names,
    files_of_policies,
    split_column_in,
    split_file_column,
)
from misslens.reading.columns.candidates import choose_candidate
from misslens.reading.columns.roles import score_candidates
from misslens.reading.engine.table import Table
from misslens.reading.joining.joins import SCORES_FILE_SUFFIX
from misslens.reading.search.trec import SCORE_FROM_RANK
from misslens.settings.settings import Settings


class ComparedColumn(NamedTuple):
    """Where one compared detector's scores are."""

    column: str
    file: str | None
    """None for the main file."""
    name: str


class _Place(NamedTuple):
    """A column, and its file if that is not the main one."""

    column: str
    file: str | None


def find_compared_columns(main: Table, files: Mapping[str, Table], settings: Settings) -> list[ComparedColumn]:
    """Those that --compare names, in its order, and then one for each file of which it names none.

    A file that is there for the main or the current detector is compared only by the columns that are named.
    """
    shown_names = file_names(files)
    places = [place for text in settings.compare for place in _places_named(text, main, files, shown_names)]
    named_files = {*(place.file for place in places), *files_of_policies(settings)}
    places += [_Place(_score_column(files[path], settings), path) for path in files if path not in named_files]

    found: dict[str, ComparedColumn] = {}
    for column, file in places:
        name = column if file is None else column_in(column, shown_names[file])
        if name_key(name) == name_key(settings.score or ""):
            if file is not None:
                continue
            # The main score may be set against itself, at another threshold or in the other direction.
            name += AGAINST_ITSELF
        found.setdefault(name, ComparedColumn(column, file, name))
    return list(found.values())


def _places_named(text: str, main: Table, files: Mapping[str, Table], shown_names: Mapping[str, str]) -> list[_Place]:
    holders = [path for path, table in files.items() if table.has_column(text)]
    if holders:
        return [_Place(text, path) for path in holders]
    for path, shown_name in shown_names.items():
        column = split_column_in(text, shown_name)
        if column is not None:
            files[path].find_column(column, "compare")
            return [_Place(column, path)]
    if main.has_column(text):
        return [_Place(text, None)]
    column = split_column_in(text, MAIN_FILE) or split_column_in(text, main.name)
    # With one other file, that is where a misspelt column was most likely meant to be.
    meant = next(iter(files.values())) if column is None and len(files) == 1 else main
    meant.find_column(column or text, "compare")
    return [_Place(column or text, None)]


def _score_column(source: Table, settings: Settings) -> str:
    main_score = (settings.score or "").removesuffix(SCORES_FILE_SUFFIX)
    in_other_file = split_file_column(main_score)
    if in_other_file is not None and not source.has_column(main_score):
        main_score = in_other_file.column
    if len(source.names) == 1:
        return source.names[0]
    if settings.query and source.has_column(SCORE_FROM_RANK):
        return SCORE_FROM_RANK
    if settings.qrels and source.has_column("score"):
        return "score"
    if main_score and source.has_column(main_score):
        return main_score
    return choose_candidate(source, "compare", score_candidates(source, [settings.label]))
