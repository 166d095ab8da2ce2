"""Without tooltips, as in print, the mark of a rough interval is explained where the reader first meets it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from misslens.reports.content.document import Block, Facts, Matrix, Section, Table, Text, note
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.intervals import ROUGH_MARK, ROUGH_NOTE

_MARKED_INTERVAL = re.compile(rf"{ROUGH_MARK}[−+]?\d")


def add_rough_note(sections: list[Section]) -> None:
    for section in sections:
        for place, subsection in enumerate(section.subsections):
            # A table for a paper has it in its footnote.
            if any(isinstance(block, Text) and ROUGH_NOTE in block.text for block in subsection.blocks):
                return
            for position, block in enumerate(subsection.blocks, start=1):
                if has_rough_interval(block):
                    blocks = [*subsection.blocks[:position], note(ROUGH_NOTE), *subsection.blocks[position:]]
                    section.subsections[place] = replace(subsection, blocks=blocks)
                    return


def rough_note_of(table: TableSpec) -> str:
    """For a table in the window whose intervals have no tooltips. Empty if none of them is rough."""
    return ROUGH_NOTE if has_rough_interval(Table(table)) else ""


def has_rough_interval(block: Block) -> bool:
    return any(map(_MARKED_INTERVAL.search, _texts(block)))


def _texts(block: Block) -> Iterator[str]:
    if isinstance(block, Text):
        yield block.text
    elif isinstance(block, Facts):
        yield from block.with_values().values()
    elif isinstance(block, Matrix | Table):
        table = block.metrics if isinstance(block, Matrix) else block.trimmed()
        for cells in table.shown(table.size):
            yield from table.texts(cells)
