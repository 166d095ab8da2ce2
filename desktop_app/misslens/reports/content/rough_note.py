"""Print has no tooltips, so it explains the mark of a rough interval where the reader first meets it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from misslens.reports.content.document import Block, Facts, Matrix, Section, Table, Text, note
from misslens.reports.content.intervals import ROUGH_MARK, ROUGH_NOTE

_MARKED_INTERVAL = re.compile(rf"{ROUGH_MARK}[−+]?\d")


def with_rough_note(sections: list[Section]) -> list[Section]:
    for place, section in enumerate(sections):
        for position, block in enumerate(section.blocks, start=1):
            if has_rough_interval(block):
                blocks = [*section.blocks[:position], note(ROUGH_NOTE), *section.blocks[position:]]
                return [*sections[:place], replace(section, blocks=blocks), *sections[place + 1 :]]
    return sections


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
