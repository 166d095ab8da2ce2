"""The fonts of the PDF and of saved plots: Inter, then DejaVu Sans, then whatever is installed.

matplotlib's folder has DejaVu too, but also a font of boxes that Typst would prefer to an installed one.
"""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import typst
from matplotlib.ft2font import FT2Font

from misslens.resources import resource

_BUNDLED_FILES = ("Inter-Regular.otf", "DejaVuSans.ttf")
_MOST_NAMED = 5


def fonts_for(text: str) -> typst.Fonts:
    """Typst holds the interpreter while it lists the system's fonts, so they are listed once, and only if needed."""
    return _list_fonts(with_installed=bool(lacking_in_bundled_fonts(text)))


def boxes_sentence(text: str) -> str:
    """Names the characters that no font has, of which Typst says nothing. Empty if there are none."""
    missing = _lacking_in_all_fonts(frozenset(lacking_in_bundled_fonts(text)))
    if not missing:
        return ""
    codes = [f"U+{ord(character):04X}" for character in sorted(missing)[:_MOST_NAMED]]
    others = " and others" if len(missing) > _MOST_NAMED else ""
    return f"Boxes stand for characters that no installed font had when this was made: {', '.join(codes)}{others}."


@lru_cache(maxsize=8)
def _lacking_in_all_fonts(characters: frozenset[str]) -> frozenset[str]:
    if not characters:
        return characters
    fonts = _list_fonts(with_installed=True).fonts()
    # macOS has a font of boxes too.
    font_files = {font.path for font in fonts if font.path and "LastResort" not in font.family}
    for font_file in font_files:
        # FreeType cannot open every font that Typst can.
        with suppress(OSError, RuntimeError):
            font = FT2Font(font_file)
            characters = frozenset(each for each in characters if not font.get_char_index(ord(each)))
        if not characters:
            break
    return characters


@cache
def _list_fonts(*, with_installed: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=with_installed, font_paths=[str(resource("fonts"))])


def lacking_in_bundled_fonts(text: str) -> set[str]:
    lacking = {character for character in set(text) if character.isprintable()}
    for name in _BUNDLED_FILES:
        lacking -= _characters_of(resource("fonts") / name)
    return lacking


@cache
def _characters_of(font_file: Path) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(str(font_file)).get_charmap()))
