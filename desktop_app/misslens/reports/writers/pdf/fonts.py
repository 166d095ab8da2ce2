"""The fonts of the PDF and of saved plots: Inter, then DejaVu Sans, then whatever is installed.

matplotlib's folder has DejaVu too, but also a font of boxes that Typst would prefer to an installed one.
"""

from functools import cache
from pathlib import Path

import typst
from matplotlib.ft2font import FT2Font

from misslens.resources import resource

_BUNDLED_FILES = ("Inter-Regular.otf", "DejaVuSans.ttf")


def fonts_for(text: str) -> typst.Fonts:
    """Typst holds the interpreter while it lists the system's fonts, so they are listed once, and only if needed."""
    return _list_fonts(with_installed=bool(_lacking_in_bundled_fonts(text)))


@cache
def _list_fonts(*, with_installed: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=with_installed, font_paths=[str(resource("fonts"))])


def _lacking_in_bundled_fonts(text: str) -> set[str]:
    lacking = {character for character in set(text) if character.isprintable()}
    for name in _BUNDLED_FILES:
        lacking -= _characters_of(resource("fonts") / name)
    return lacking


@cache
def _characters_of(font_file: Path) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(str(font_file)).get_charmap()))
