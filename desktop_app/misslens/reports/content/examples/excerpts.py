"""A case's texts and pictures, cut down to what a page has room for."""

import io
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

from misslens.core.text import shortened
from misslens.reports.content.example_cards import SmallPicture
from misslens.review.content.blocks import Block, BlockStyle, Marks
from misslens.review.content.cells import ContentCell, lay_out
from misslens.review.content.pictures import NoPicture, read_picture

MOST_CHARACTERS = 800
MOST_PIXELS = 320
"""On a picture's longer side."""

_MOST_PARAGRAPHS = 14
_FEWEST_PARAGRAPHS_OF_A_CELL = 3
_MOST_LINES = 6
_LONGEST_KEY = 40
_JPEG_QUALITY = 88


def text_excerpt(cells: Sequence[ContentCell], *, with_headings: bool) -> tuple[Block, ...]:
    """The longest paragraphs are cut first, so that a long system prompt cannot crowd out the turns after it."""
    paragraphs = []
    for cell in cells:
        most = max(_FEWEST_PARAGRAPHS_OF_A_CELL, _MOST_PARAGRAPHS // len(cells))
        of_cell = lay_out([cell], Marks(), with_headings=with_headings)
        is_cut = bool(cell.text.strip()) and of_cell[-1].style is BlockStyle.REMARK
        if is_cut:
            # Review's count of the characters left out would be wrong here, where more are.
            of_cell.pop()
        paragraphs += of_cell[:most]
        if is_cut or len(of_cell) > most:
            paragraphs.append(Block(BlockStyle.REMARK, "… The rest is not shown."))
    texts = [_first_lines(paragraph.text) for paragraph in paragraphs]
    longest = _longest_allowed([len(text) for text in texts])
    return tuple(
        paragraph._replace(text=shortened(text, longest), key=shortened(paragraph.key, _LONGEST_KEY))
        for paragraph, text in zip(paragraphs, texts, strict=True)
    )


def _first_lines(text: str) -> str:
    lines = [line.rstrip() for line in text.expandtabs(2).splitlines() if line.strip()]
    first_lines = "\n".join(lines[:_MOST_LINES])
    return f"{first_lines} …" if len(lines) > _MOST_LINES else first_lines


def _longest_allowed(lengths: Sequence[int]) -> int:
    """The greatest length at which all the paragraphs together still fit."""

    def total_when_cut_at(longest: int) -> int:
        return sum(min(length, longest) for length in lengths)

    return bisect_right(range(1, MOST_CHARACTERS + 1), MOST_CHARACTERS, key=total_when_cut_at)


def small_picture(cell: str, folder: Path) -> SmallPicture | str:
    """Or else why there is none, in words that name no folder."""
    from PIL import Image

    picture = read_picture(cell, folder, MOST_PIXELS)
    if isinstance(picture, NoPicture):
        return picture.headline
    pixels = Image.frombytes("RGBA", (picture.width, picture.height), picture.pixels)
    on_paper = Image.alpha_composite(Image.new("RGBA", pixels.size, "white"), pixels).convert("RGB")
    # A viewer would blur a tiny picture as it enlarged it.
    scale = MOST_PIXELS // max(pixels.size)
    enlarged = on_paper.resize((scale * picture.width, scale * picture.height), Image.Resampling.NEAREST)
    jpeg = io.BytesIO()
    enlarged.save(jpeg, "JPEG", quality=_JPEG_QUALITY)
    return SmallPicture(jpeg.getvalue(), enlarged.width, enlarged.height)
