"""Telling from its start or its column names that a file is a search run, which has no labels of its own."""

import json
import re
from itertools import groupby, pairwise
from pathlib import Path

from misslens.core.errors import Question
from misslens.core.text import YES_OR_NO, label_key, looks_like_number
from misslens.reading.columns.id_columns import is_row_index
from misslens.reading.engine.table import Table
from misslens.reading.search import run_columns
from misslens.reading.search.run_files import find_separator, head_lines, read_head, split_fields

_TREC_FIELDS = 5
_LEAST_QUERIES_OF_SCORES = 3
"""Two groups of scores may as well be two classes."""
_LEAST_RANKS = 3
_LEAST_DISTINCT_SHARE = 0.7
_FRACTION = re.compile(r"-?0?\.\d+")
_KEY_AND_OBJECT = re.compile(r'\s*[{,]\s*"(?:[^"\\]|\\.)*"\s*:\s*(?=\{)')
_OBJECTS_COMPARED = 5
_RUN_NAMES = (
    *run_columns.QUERY_NAMES,
    *run_columns.DOCUMENT_NAMES,
    *run_columns.SCORE_NAMES,
    *run_columns.RANK_NAMES,
    *run_columns.FILLER_NAMES,
)


def ask_for_judgements_if_run(path: Path, sheet: str | None) -> None:
    head = read_head(path, sheet)
    lines = head_lines(head)
    if not lines:
        return
    if are_trec_lines(lines):
        raise Question(f"{path.name} is a TREC run, which has no labels.", "Give its judgements with --qrels.")
    if _maps_queries_to_scores(head) or _lists_documents(lines):
        raise _search_run_question(path.name)


def ask_for_judgements_if_named_like_run(table: Table) -> None:
    if not run_columns.names_query_and_document(table.names):
        return
    names = [name for column, name in enumerate(table.names) if not is_row_index(table, column)]
    if all(run_columns.run_together(name) in _RUN_NAMES for name in names):
        raise _search_run_question(table.name)


def _search_run_question(name: str) -> Question:
    return Question(
        f"{name} looks like a search run, which ranks documents for each query and has no labels.",
        "Give its judgements with --qrels. If it does have labels, name them with --label.",
    )


def are_trec_lines(lines: list[str]) -> bool:
    return bool(lines) and all(_is_trec_line(line.split()) for line in lines)


def _is_trec_line(fields: list[str]) -> bool:
    return len(fields) >= _TREC_FIELDS and fields[1] == "Q0"


def _maps_queries_to_scores(head: str) -> bool:
    """The records and the columns of a table share their keys, and queries have documents of their own."""
    key_sets: list[set[str]] = []
    position = 0
    while len(key_sets) < _OBJECTS_COMPARED and (start := _KEY_AND_OBJECT.match(head, position)):
        try:
            documents, position = json.JSONDecoder().raw_decode(head, start.end())
        except (ValueError, RecursionError):
            break
        if not all(isinstance(value, int | float) for value in documents.values()):
            return False
        if run_columns.column_named(list(documents), run_columns.GRADE_NAMES) is not None:
            return False
        key_sets.append(set(documents))
    return any(first - second and second - first for first, second in pairwise(key_sets))


def _lists_documents(lines: list[str]) -> bool:
    """Whether each query's lines come together, each with a document of its own and a rank or a score."""
    if len(lines) < _LEAST_RANKS or not re.search(r"\d", lines[0]):
        return False
    separator = find_separator(lines)
    rows = [split_fields(line, separator) for line in lines]
    width = len(rows[0])
    if any(len(row) != width for row in rows):
        return False
    if width == _TREC_FIELDS + 1 and all(row[1] == "0" for row in rows):
        rows = [[query, *document_rank_and_score] for query, _, *document_rank_and_score, _ in rows]
    if len(rows[0]) not in (3, 4) or any(_could_be_label(cells) for cells in zip(*rows, strict=True)):
        return False
    if not all(looks_like_number(row[2]) for row in rows) or any(_FRACTION.fullmatch(row[1]) for row in rows):
        return False

    lists = [list(group) for _, group in groupby(rows, key=lambda row: row[0])]
    if len({row[0] for row in rows}) < len(lists) or max(map(len, lists)) < _LEAST_RANKS:
        return False
    if any(len({row[1] for row in group}) < _LEAST_DISTINCT_SHARE * len(group) for group in lists):
        return False
    # The head may end in the middle of the last query.
    if all(_are_ranks([row[2] for row in group]) for group in lists[:-1] or lists):
        return True
    return width == 3 and len(lists) >= _LEAST_QUERIES_OF_SCORES


def _could_be_label(cells: tuple[str, ...]) -> bool:
    keys = {label_key(cell) for cell in set(cells)}
    return len(keys) > 1 and keys <= YES_OR_NO


def _are_ranks(cells: list[str]) -> bool:
    return any(set(cells) == set(map(str, range(first, first + len(cells)))) for first in (0, 1))
