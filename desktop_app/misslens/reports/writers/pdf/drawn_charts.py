"""Draws each chart of a report once, however often its pages are set."""

import io
import pickle

from misslens.reports.content.charts.chart import Chart
from misslens.reports.writers.pdf.print_chart import as_svg


class DrawnCharts:
    """The charts of one result as SVG. Two results must not share it: charts are not told apart by their functions."""

    def __init__(self, svg_by_content: dict[bytes, str]) -> None:
        self._svg_by_content = svg_by_content

    def as_svg(self, chart: Chart, *, width_inches: float, height_inches: float) -> str:
        content = io.BytesIO()
        _DataPickler(content).dump((chart, width_inches, height_inches))
        key = content.getvalue()
        if key not in self._svg_by_content:
            self._svg_by_content[key] = as_svg(chart, width_inches=width_inches, height_inches=height_inches)
        return self._svg_by_content[key]


class _DataPickler(pickle.Pickler):
    """Leaves out functions, which are made anew with each chart."""

    def persistent_id(self, obj: object) -> str | None:
        return "function" if callable(obj) else None
