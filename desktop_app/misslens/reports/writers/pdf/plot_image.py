"""One chart as an image for a paper. Typst makes the PDF and the PNG from the SVG, so all three look alike."""

import io
from functools import cached_property
from typing import Literal

import typst
from PIL import Image

from misslens.reports.content.charts.chart import AxisKind, Chart
from misslens.reports.content.words.wording import printable
from misslens.reports.writers.pdf.fonts import fonts_for
from misslens.reports.writers.pdf.print_chart import as_svg

_DOTS_PER_INCH = 300
# Widths and heights in inches. Journals set a column at about 89 mm, and a page at about 180 mm.
_COLUMN = (3.5, 2.9)
_SQUARE_IN_COLUMN = (3.5, 3.8)
_COLUMN_AND_A_HALF = (5.0, 3.6)
_PAGE = (7.0, 3.0)

_TEMPLATE = b"""
#set document(title: sys.inputs.title, date: none)
#set page(width: auto, height: auto, margin: 0pt, fill: white)
#image(bytes(sys.inputs.svg), format: "svg", width: float(sys.inputs.inches) * 1in, alt: sys.inputs.title)
"""


class PlotImage:
    """A chart at the size that suits it, in light colours."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._width, self._height = _size_of(chart)

    def encoded(self, suffix: str) -> bytes:
        """The contents of a .svg, .pdf or .png file."""
        if suffix == ".svg":
            return self._svg.encode()
        if suffix == ".pdf":
            return self._typeset("pdf")
        # Typst does not record the resolution, which journals check and word processors size the picture by.
        png = io.BytesIO()
        picture = Image.open(io.BytesIO(self._typeset("png"))).convert("RGB")
        picture.save(png, "PNG", dpi=(_DOTS_PER_INCH, _DOTS_PER_INCH))
        return png.getvalue()

    @cached_property
    def _svg(self) -> str:
        return as_svg(self._chart, width_inches=self._width, height_inches=self._height)

    def _typeset(self, file_format: Literal["pdf", "png"]) -> bytes:
        inputs = {"svg": self._svg, "inches": str(self._width), "title": printable(self._chart.title)}
        fonts = fonts_for(self._svg)
        return typst.compile(_TEMPLATE, font_paths=fonts, sys_inputs=inputs, format=file_format, ppi=_DOTS_PER_INCH)


def _size_of(chart: Chart) -> tuple[float, float]:
    if chart.boxes:
        return _COLUMN_AND_A_HALF
    if chart.is_square:
        return _SQUARE_IN_COLUMN
    return _COLUMN if chart.x.kind == AxisKind.NUMBER else _PAGE
