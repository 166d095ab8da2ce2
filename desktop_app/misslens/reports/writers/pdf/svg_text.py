"""Keeps a user's text right in a chart, which matplotlib measures and Typst draws."""

import re
import unicodedata
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import typst
from matplotlib.figure import Figure
from matplotlib.text import Text

from misslens.reports.writers.pdf.fonts import fonts_for, lacking_in_bundled_fonts

_REDRAWN_BY_INTER = re.compile(r"[-–—=]>|<[-–—]|<==|\d ?x ?\d")

_RIGHT_TO_LEFT_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT_RUN = re.compile(
    f"[{_RIGHT_TO_LEFT_LETTERS}](?:[{_RIGHT_TO_LEFT_LETTERS} ]*[{_RIGHT_TO_LEFT_LETTERS}])?"
)
_LEFT_TO_RIGHT_MARK = "\u200e"

_SHAPED_LETTER = re.compile(f"[{_RIGHT_TO_LEFT_LETTERS}\u0900-\u109f\u1780-\u18af]")
"""Those, and the scripts of South and South-East Asia, join or change places."""

_TEXT_ELEMENT = re.compile(r"<text [^>]*>([^<]*)</text>")
_SHARE_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}
_ONE_LINE = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#set text(font: "DejaVu Sans", top-edge: "baseline", bottom-edge: "baseline")
#let (words, size, weight, fill) = sys.inputs
#text(size: float(size) * 1pt, weight: int(weight), fill: rgb(fill), words)
"""


def avoid_inters_alternates(figure: Figure) -> None:
    """In an SVG, Inter cannot be stopped from drawing <- as an arrow, or the x of 0x10 as a times sign."""
    for text in figure.findobj(Text):
        if _REDRAWN_BY_INTER.search(text.get_text()):
            text.set_fontfamily(["DejaVu Sans", "sans-serif"])


def with_scripts_shaped(svg: str) -> str:
    """In an SVG, Typst garbles joining letters that share a line with another font's. It outlines such lines here."""
    return _TEXT_ELEMENT.sub(_outlined_if_needed, keep_figures_in_order(svg))


def _outlined_if_needed(match: re.Match[str]) -> str:
    element = match[0]
    words = match[1]
    if _SHAPED_LETTER.search(words) and lacking_in_bundled_fonts(words):
        return _as_outlines(ElementTree.fromstring(element))
    return element


def _as_outlines(element: ElementTree.Element) -> str:
    words = element.text or ""
    style = dict(re.findall(r"([\w-]+): ([^;]+)", element.attrib["style"]))
    inputs = {
        "words": words,
        "size": style["font-size"].removesuffix("px"),
        "weight": style.get("font-weight", "400"),
        "fill": style.get("fill", "#000000"),
    }
    page = typst.compile(_ONE_LINE, font_paths=fonts_for(words), sys_inputs=inputs, format="svg").decode()
    width = float(ElementTree.fromstring(page).attrib["width"].removesuffix("pt"))
    outlines = page.partition(">")[2].rpartition("</svg>")[0]
    left = float(element.get("x", 0)) - width * _SHARE_BEFORE_ANCHOR[style.get("text-anchor", "start")]
    transform = f"{element.get('transform', '')} translate({left} {element.get('y', 0)})"
    return f'<g transform="{transform}" aria-label={quoteattr(words)}>{outlines}</g>'


def keep_figures_in_order(text: str) -> str:
    """Ends each Arabic or Hebrew name with a left-to-right mark. Without it, the figures that follow turn around."""
    return _RIGHT_TO_LEFT_RUN.sub(rf"\g<0>{_LEFT_TO_RIGHT_MARK}", text)


def width_in_letters(label: str) -> int:
    """matplotlib measures a letter that its fonts lack, as they do those of Asia, as a box that is twice as wide."""
    return sum(2 if letter >= "\u0900" and unicodedata.category(letter)[0] in "LM" else 1 for letter in label)
