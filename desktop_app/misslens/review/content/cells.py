"""A case's cells with content: fetched, laid out in full, and put on one line for a queue."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from misslens.core.text import shortened
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.reading.engine.table import Table
from misslens.reading.formats.lists.list_cells import is_typed_list
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows
from misslens.review.content.blocks import Block, BlockStyle, Marks, excerpt, outline
from misslens.review.content.chat import as_conversation, conversation_blocks, turn_blocks
from misslens.review.content.kinds import ContentKind, content_columns
from misslens.review.content.nested import parse_nested
from misslens.review.content.picture_paths import file_name
from misslens.review.source_rows import fetch_values

_LONGEST_LINE = 300
_LONGEST_HEADING = 80


class ContentCell(NamedTuple):
    """What one case has in a column with content."""

    name: str
    kind: ContentKind
    text: str
    if_empty: str = "Empty."


def fetch_content(table: Table, kinds: Mapping[str, ContentKind], row: int) -> list[ContentCell]:
    if not kinds:
        return []
    columns = [table.names.index(name) for name in kinds]
    (texts,) = fetch_values(table, [row], [_exact_text_sql(table, column) for column in columns], columns)
    return [ContentCell(name, kind, text) for (name, kind), text in zip(kinds.items(), texts, strict=True)]


def picture_cells(loaded: LoadedData, cases: CaseRefs) -> list[str]:
    """What each case has in the first column of pictures."""
    names = [name for name, kind in content_columns(loaded).items() if kind is ContentKind.PICTURE]
    if not names:
        return [""] * len(cases)
    table = loaded.table
    column = table.names.index(names[0])
    rows = first_rows(loaded, cases).tolist()
    existing_rows = [row for row in rows if row >= 0]
    cells = fetch_values(table, existing_rows, [_exact_text_sql(table, column)], [column])
    cell_by_row = {row: cell for row, (cell,) in zip(existing_rows, cells, strict=True)}
    return [cell_by_row.get(row, "") for row in rows]


def _exact_text_sql(table: Table, column: int) -> str:
    """DuckDB prints a list's words without quotes, so that the message "None" would pass for no message."""
    text = f"CAST(to_json(c{column}) AS VARCHAR)" if is_typed_list(table, column) else table.text_sql(column)
    return f"coalesce({text}, '')"


def lay_out(cells: Sequence[ContentCell], marks: Marks, *, with_headings: bool) -> list[Block]:
    """The cells one below another, each cut to a length that can be drawn at once."""
    blocks = []
    for cell in cells:
        if with_headings:
            blocks.append(Block(BlockStyle.HEADING, shortened(cell.name, _LONGEST_HEADING)))
        if cell.text.strip():
            blocks += excerpt(_cell_blocks(cell.kind, cell.text), marks)
        else:
            blocks.append(Block(BlockStyle.REMARK, cell.if_empty))
    return blocks


def _cell_blocks(kind: ContentKind, text: str) -> Iterable[Block]:
    value = parse_nested(text) if kind in (ContentKind.CHAT, ContentKind.JSON) else None
    if value is None:
        return [Block(BlockStyle.TEXT, text)]
    conversation = as_conversation(value)
    return conversation_blocks(conversation) if conversation else outline(value)


def one_line(kind: ContentKind, cell: str) -> str:
    """The start of the cell, without markup of its structure. It parses the cell, so keep the result."""
    if kind is ContentKind.PICTURE:
        return file_name(cell)
    words: list[str] = []
    length = 0
    for text in _texts_for_one_line(kind, cell):
        words += text.lstrip()[: 2 * _LONGEST_LINE].split()
        length += len(text)
        if length > _LONGEST_LINE:
            break
    return shortened(" ".join(words), _LONGEST_LINE)


def _texts_for_one_line(kind: ContentKind, cell: str) -> Iterator[str]:
    value = None if kind is ContentKind.TEXT else parse_nested(cell)
    if value is None:
        yield cell
        return
    conversation = as_conversation(value)
    if conversation is None:
        for block in outline(value):
            yield f"{block.key} {block.text}"
        return
    # The instructions are the same in most rows, so they would tell no two apart.
    turns = [turn for turn in conversation.turns if not turn.is_instruction] or conversation.turns
    blocks = chain.from_iterable(map(turn_blocks, turns))
    next(blocks)
    for block in blocks:
        yield "→" if block.style is BlockStyle.SPEAKER else f"{block.key} {block.text}"
