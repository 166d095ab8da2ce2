"""Plots as files of their own: what they are called, and which ones a report has."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from misslens.core.progress import report_progress
from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.document import Figure
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.writers.pdf.matplotlib_setup import import_matplotlib

if TYPE_CHECKING:
    from misslens.reports.writers.pdf.plot_image import PlotImage

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_LONGEST_NAME = 60


def plot_name(chart: Chart) -> str:
    """For its file, such as "cost-by-threshold"."""
    words = re.findall(r"\w+", chart.title.lower())
    return "-".join(words)[:_LONGEST_NAME] or "plot"


def plot_image(chart: Chart) -> "PlotImage":
    # matplotlib and Typst are slow to import.
    import_matplotlib()
    from misslens.reports.writers.pdf.plot_image import PlotImage

    return PlotImage(chart)


def plot_writers(report: ReportData) -> dict[str, Callable[[Path], object]]:
    """By file name: each plot of the report, in each format."""
    writers: dict[str, Callable[[Path], object]] = {}
    times_named: Counter[str] = Counter()
    for chart in _charts_of(report):
        name = plot_name(chart)
        times_named[name] += 1
        if times_named[name] > 1:
            name = f"{name}.{times_named[name]}"
        image = plot_image(chart)
        for suffix in PLOT_SUFFIXES:
            writers[name + suffix] = partial(_write_image, image, suffix)
    return writers


def _write_image(image: "PlotImage", suffix: str, path: Path) -> None:
    report_progress()
    path.write_bytes(image.encoded(suffix))


def _charts_of(report: ReportData) -> Iterator[Chart]:
    """Away from its heading, a chart must itself say which rows it is about."""
    for section in build_sections(report, for_print=True):
        for subsection in section.subsections:
            with_charts = [block for block in subsection.blocks if isinstance(block, Figure | Examples)]
            for block in with_charts:
                for chart in block.charts:
                    yield replace(chart, title=f"{chart.title} {subsection.remark}".strip())
