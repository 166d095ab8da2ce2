"""Content as paragraphs to draw, and the part of them that is shown when they are too long."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from misslens.core.formatting import format_count
from misslens.review.content.nested import Nested, children_of

MOST_CHARACTERS = 20_000
_MOST_LINES = 500
_MOST_BLOCKS_SEARCHED = 20_000
_CHARACTERS_BEFORE_MATCH = 300
_LINES_BEFORE_MATCH = 5
_LONGEST_INLINE_LIST = 80
_LONGEST_KEY = 200


class BlockStyle(Enum):
    """What a paragraph is, which decides how it looks."""

    HEADING = auto()
    """The name of a column."""
    SPEAKER = auto()
    TEXT = auto()
    REMARK = auto()
    """MissLens's own words, and not the data's."""


class Block(NamedTuple):
    """One paragraph. Its text may have line breaks, and is never markup."""

    style: BlockStyle
    text: str
    key: str = ""
    """The name or the bullet that stands before the text, in a record or a list."""
    depth: int = 0
    is_shaded: bool = False
    """Whether it belongs to a turn that is set off from the replies to it."""


class Piece(NamedTuple):
    """A stretch of a text, which either is a match of the search or has none."""

    text: str
    is_match: bool


class Marks:
    """The texts that a search looks for, in any case."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        longest_first = sorted({text for text in texts if text.strip()}, key=len, reverse=True)
        self._pattern = None
        if longest_first:
            self._pattern = re.compile(f"({'|'.join(map(re.escape, longest_first))})", re.IGNORECASE)

    def first_in(self, text: str) -> int | None:
        match = self._pattern.search(text) if self._pattern else None
        return match.start() if match else None

    def split(self, text: str) -> list[Piece]:
        texts = self._pattern.split(text) if self._pattern else [text]
        # Splitting on a captured pattern leaves the matches at the odd positions.
        return [Piece(piece, is_match=position % 2 == 1) for position, piece in enumerate(texts) if piece]


def outline(value: Nested, key: str = "", depth: int = 0) -> Iterator[Block]:
    """A nested value with one field on a line, indented by its depth."""
    inline = _inline_text(value)
    if inline is not None:
        yield Block(BlockStyle.TEXT, inline, key[:_LONGEST_KEY], depth)
        return
    if key:
        yield Block(BlockStyle.TEXT, "", key[:_LONGEST_KEY], depth)
        depth += 1
    if isinstance(value, dict):
        for name, child in value.items():
            yield from outline(child, f"{name}:", depth)
    else:
        for number, child in enumerate(children_of(value), start=1):
            yield from outline(child, f"{number}.", depth)


def _inline_text(value: Nested) -> str | None:
    """The text of a value that needs no lines of its own below its key."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return None if value else "{}"
    if not all(isinstance(item, str) and "," not in item for item in value):
        return None
    text = f"[{', '.join(map(str, value))}]"
    has_words = any(character.isalpha() and character != "e" for character in text[:MOST_CHARACTERS])
    return None if has_words and len(text) > _LONGEST_INLINE_LIST else text


def excerpt(all_blocks: Iterable[Block], marks: Marks) -> list[Block]:
    """As much as can be drawn at once, with remarks on what is left out. It always has the first match."""
    remaining = iter(all_blocks)
    blocks = list(islice(remaining, _MOST_BLOCKS_SEARCHED))
    has_more = next(remaining, None) is not None
    before = 0
    shown = _fitting(blocks)
    if _first_match(shown, marks) is None and (match := _first_match(blocks, marks)) is not None:
        from_match = _starting_near(blocks, *match)
        before = _length(blocks) - _length(from_match)
        shown = _fitting(from_match)
    after = _length(blocks) - before - _length(shown)
    if before:
        shown.insert(0, _remark_on(format_count(before, "earlier character is", "earlier characters are")))
    if has_more:
        shown.append(_remark_on("The rest is"))
    elif after:
        shown.append(_remark_on(format_count(after, "more character is", "more characters are")))
    return shown


def _remark_on(left_out: str) -> Block:
    return Block(BlockStyle.REMARK, f"… {left_out} not shown.")


def _length(blocks: Sequence[Block]) -> int:
    return sum(len(block.key) + len(block.text) for block in blocks)


def _first_match(blocks: Sequence[Block], marks: Marks) -> tuple[int, int] | None:
    """The number of the block that has it, and its position in that block's text."""
    for number, block in enumerate(blocks):
        position = 0 if marks.first_in(block.key) is not None else marks.first_in(block.text)
        if position is not None:
            return number, position
    return None


def _starting_near(blocks: Sequence[Block], number: int, position: int) -> list[Block]:
    block = blocks[number]
    lead = block.text[max(0, position - _CHARACTERS_BEFORE_MATCH) : position]
    lead = "\n".join(lead.split("\n")[-_LINES_BEFORE_MATCH:])
    speakers = [earlier for earlier in blocks[:number] if earlier.style is BlockStyle.SPEAKER]
    last_speaker = [] if block.style is BlockStyle.SPEAKER else speakers[-1:]
    return [*last_speaker, block._replace(text=lead + block.text[position:]), *blocks[number + 1 :]]


def _fitting(blocks: Sequence[Block]) -> list[Block]:
    characters_left = MOST_CHARACTERS
    lines_left = _MOST_LINES
    fitting = []
    for block in blocks:
        if characters_left <= 0 or lines_left <= 0:
            break
        lines = block.text[:characters_left].split("\n")[:lines_left]
        text = "\n".join(lines)
        fitting.append(block._replace(text=text))
        characters_left -= len(block.key) + len(text)
        lines_left -= len(lines)
    return fitting
