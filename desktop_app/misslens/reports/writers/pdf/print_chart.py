"""Draws a chart as SVG for the PDF, with its text left as text."""

import io
import math
import textwrap
import warnings
from datetime import UTC
from typing import NamedTuple

import numpy as np
from matplotlib import dates, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MatplotlibAxis
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from misslens.core.arrays import Floats
from misslens.core.text import shortened_in_middle
from misslens.reports.content.charts.chart import COLOURS, SHADE_OPACITIES, Axis, Chart, Series, SeriesStyle, Span
from misslens.reports.content.words.wording import printable
from misslens.reports.writers.pdf.matplotlib_setup import default_style_with
from misslens.reports.writers.pdf.print_boxes import draw_boxes
from misslens.reports.writers.pdf.svg_text import avoid_inters_alternates, width_in_letters, with_scripts_shaped
from misslens.resources import resource

for _font_file in resource("fonts").glob("Inter-*"):
    font_manager.fontManager.addfont(_font_file)


class _LineStyle(NamedTuple):
    """A matplotlib dash pattern, and the line's width in points."""

    dashes: str
    width: float


class _MarkerStyle(NamedTuple):
    """A matplotlib marker shape, and its size in points."""

    shape: str
    size: float


_MATPLOTLIB_SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "misslens",
    "text.parse_math": False,
    "font.family": ["sans-serif", "DejaVu Sans"],
    # Arial is nearly as wide, and stands in where a saved SVG is opened without Inter.
    "font.sans-serif": ["Inter", "Arial"],
    "font.size": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.spines.bottom": False,
    "axes.axisbelow": True,
    "axes.labelcolor": COLOURS["muted"],
    "xtick.color": COLOURS["muted"],
    "ytick.color": COLOURS["muted"],
    "xtick.major.size": 2,
    "ytick.major.size": 0,
    "grid.color": "#D5DAE1",
    "grid.linewidth": 0.4,
    "hatch.linewidth": 0.4,
}
_LINE_STYLES = {
    "line": _LineStyle("-", 1.5),
    "thin": _LineStyle("-", 0.8),
    "dashed": _LineStyle("--", 1.2),
    "dotted": _LineStyle(":", 1.0),
}
_MARKER_STYLES = {
    "dot": _MarkerStyle("o", 2.5),
    "point": _MarkerStyle("o", 6),
    "diamond": _MarkerStyle("D", 5),
    "square": _MarkerStyle("s", 5),
    "cross": _MarkerStyle("X", 7),
}
# Misses and false alarms are hatched, so that they can be told from right calls on a grey page.
_HATCHES = {"fn": "//////", "fp": "......"}
_SPAN_MARKER_SHAPES = {"tp": "v", "fn": "x"}
_SPAN_MARKER_HEIGHT = 1.05
"""As a share of the plot's height, so just above it."""

_SECONDS_PER_DAY = 86400
_DAY_LEVEL = 2
"""Among matplotlib's formats for years, months, days, hours, minutes and seconds."""

# How much of the chart's width and height is left around the plot.
_HORIZONTAL_MARGIN_INCHES = 0.7
_VERTICAL_MARGIN_INCHES = 0.4

_TITLE_LETTERS_PER_INCH = 13
_MOST_TITLE_LINES = 2
_TITLE_GAP_OVER_MARKERS = 14
_AXIS_LETTERS_PER_INCH = 14
_LEGEND_LETTERS_PER_INCH = 20
_LEGEND_KEY_LETTERS = 5
"""A legend entry's key and gap take the room of about this many letters."""

_NUMBER_TICK_STEPS = [1, 2, 5, 10]
_WHOLE_TICK_STEPS = [1, 2, 3, 5, 10]
_LETTERS_PER_UNEVEN_TICK = 9
_MIN_TICK_INTERVALS = 2
_MAX_NUMBER_TICK_INTERVALS = 5
_MAX_WHOLE_TICK_INTERVALS = 4


def as_svg(chart: Chart, *, width_inches: float, height_inches: float) -> str:
    stream = io.StringIO()
    with default_style_with(_MATPLOTLIB_SETTINGS), warnings.catch_warnings():
        # matplotlib only measures the text; Typst finds a font that has the glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = _build_figure(chart, width_inches, height_inches)
        avoid_inters_alternates(figure)
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return with_scripts_shaped(stream.getvalue())


def _build_figure(chart: Chart, width_inches: float, height_inches: float) -> Figure:
    figure = Figure((width_inches, height_inches), layout="compressed")
    axes = figure.add_subplot()

    # A chart's times are in seconds, and matplotlib's in days.
    x_divisor = _SECONDS_PER_DAY if chart.x.kind == "time" else 1
    for series in chart.series:
        _draw_series(axes, series, chart.x.span, x_divisor)
    _draw_threshold(axes, chart)

    if chart.boxes:
        axes.set_axis_off()
    else:
        _label_axis(axes.xaxis, chart.x, width_inches - _HORIZONTAL_MARGIN_INCHES)
        _label_axis(axes.yaxis, chart.y, height_inches - _VERTICAL_MARGIN_INCHES)
        axes.grid(chart.y.has_grid, axis="y")
    # After the ticks, which would widen a zoomed axis to reach them all.
    axes.set(xlim=np.array(chart.x.span) / x_divisor, ylim=chart.y.span)
    if chart.is_square:
        axes.set_box_aspect(1)
        axes.spines[:].set(visible=True, color=COLOURS["muted"], linewidth=0.5)
        axes.tick_params(length=2)

    title_letters = int(_TITLE_LETTERS_PER_INCH * (width_inches - _HORIZONTAL_MARGIN_INCHES))
    title = textwrap.fill(printable(chart.title), title_letters, max_lines=_MOST_TITLE_LINES, placeholder="…")
    has_span_markers = any(series.style == SeriesStyle.SPANS for series in chart.series)
    gap = _TITLE_GAP_OVER_MARKERS if has_span_markers else None
    axes.set_title(title, loc="left", fontweight="bold", fontsize=8.5, pad=gap)
    _add_legend(figure, axes, width_inches)
    if chart.boxes:
        draw_boxes(figure, axes, chart.boxes)
    return figure


def _draw_series(axes: Axes, series: Series, x_span: Span, x_divisor: float) -> None:
    if not np.isfinite(series.y).any():
        return
    x = series.x / x_divisor
    y = series.y
    colour = COLOURS[series.colour]
    label = _legend_label(series)
    if series.style in _LINE_STYLES:
        line = _LINE_STYLES[series.style]
        axes.plot(x, y, line.dashes, linewidth=line.width, color=colour, label=label)
    elif series.style in _MARKER_STYLES:
        marker = _MARKER_STYLES[series.style]
        axes.plot(x, y, marker.shape, markersize=marker.size, color=colour, label=label)
    elif series.style == "whiskers":
        axes.vlines(x[::2], ymin=y[::2], ymax=y[1::2], color=colour, linewidth=0.8, label=label)
    elif series.style in SHADE_OPACITIES:
        _draw_shade(axes, series, x)
    elif series.style == "area":
        hatch = _HATCHES.get(series.colour)
        axes.fill_between(x, y, facecolor=colour, edgecolor="white", hatch=hatch, linewidth=0, label=label)
    else:
        # Their markers are not clipped, so a zoomed chart must do without those that are out of view.
        left, right = np.array(x_span) / x_divisor
        starts = np.maximum(x[::2], left)
        ends = np.minimum(x[1::2], right)
        in_view = starts <= ends
        _draw_spans(axes, series, starts=starts[in_view], ends=ends[in_view])


def _legend_label(series: Series) -> str:
    """matplotlib leaves a label that begins with an underscore out of the legend."""
    return printable(series.name).lstrip("_") or "_unlisted"


def _draw_shade(axes: Axes, series: Series, x: Floats) -> None:
    shade = to_rgba(COLOURS[series.colour], SHADE_OPACITIES[series.style])
    label = _legend_label(series)
    if series.style == "band":
        axes.fill_between(x[::2], series.y[::2], series.y[1::2], facecolor=shade, linewidth=0, label=label)
        return
    # The outline tells a range from a band on a grey page, and shows one that has no width.
    outline = COLOURS[series.colour]
    axes.axvspan(x[0], x[1], facecolor=shade, edgecolor=outline, linewidth=0.5, linestyle=":", label=label)


def _draw_spans(axes: Axes, series: Series, *, starts: Floats, ends: Floats) -> None:
    colour = COLOURS[series.colour]
    full_height = axes.get_xaxis_transform()
    bars = list(zip(starts, ends - starts, strict=True))
    axes.broken_barh(bars, (0, 1), transform=full_height, color=colour, alpha=0.35, linewidth=0)

    # A span may be a hairline, too thin for hatching, so a marker above it tells its outcome.
    middles = (starts + ends) / 2
    heights = np.full(len(middles), _SPAN_MARKER_HEIGHT)
    shape = _SPAN_MARKER_SHAPES.get(series.colour, "s")
    label = _legend_label(series)
    axes.plot(middles, heights, shape, transform=full_height, clip_on=False, color=colour, markersize=4.5, label=label)


def _draw_threshold(axes: Axes, chart: Chart) -> None:
    if not chart.threshold_at:
        return
    axis_name, position = chart.threshold_at
    draw_line = axes.axvline if axis_name == "x" else axes.axhline
    draw_line(position, color=COLOURS["ink"], linewidth=0.8, linestyle="-.", label="threshold")


def _label_axis(drawn_axis: MatplotlibAxis, axis: Axis, length_inches: float) -> None:
    room_in_letters = _AXIS_LETTERS_PER_INCH * length_inches
    drawn_axis.set_label_text(printable(shortened_in_middle(axis.label, int(room_in_letters))))
    if axis.ticks is not None:
        positions = [position for position, _ in axis.ticks]
        labels = [printable(label) for _, label in axis.ticks]
        drawn_axis.set_ticks(positions, labels)
    elif axis.kind == "time":
        _set_time_ticks(drawn_axis, axis)
    else:
        drawn_axis.set_major_locator(_number_locator(drawn_axis, axis, room_in_letters))
        drawn_axis.set_major_formatter(ticker.FuncFormatter(lambda position, _: axis.text(float(position))))


def _set_time_ticks(drawn_axis: MatplotlibAxis, axis: Axis) -> None:
    locator = dates.AutoDateLocator(UTC, minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    formatter = dates.ConciseDateFormatter(locator, UTC, show_offset=not axis.label)  # type: ignore[no-untyped-call]
    # Alone, the number of a day would pass for an hour.
    formatter.formats[_DAY_LEVEL] = formatter.zero_formats[_DAY_LEVEL] = "%b-%d"
    drawn_axis.set_major_locator(locator)
    drawn_axis.set_major_formatter(formatter)


def _number_locator(drawn_axis: MatplotlibAxis, axis: Axis, room_in_letters: float) -> ticker.Locator:
    if axis.round_places is not None:
        return ticker.FixedLocator(axis.round_places(axis.span, room_in_letters / _LETTERS_PER_UNEVEN_TICK))
    if axis.kind == "whole":
        return ticker.MaxNLocator(_MAX_WHOLE_TICK_INTERVALS, integer=True, steps=_WHOLE_TICK_STEPS, min_n_ticks=1)
    intervals = _MAX_NUMBER_TICK_INTERVALS
    is_horizontal = drawn_axis is drawn_axis.axes.xaxis
    if is_horizontal:
        intervals = _count_intervals_that_fit(axis, room_in_letters)
    return ticker.MaxNLocator(intervals, steps=_NUMBER_TICK_STEPS, min_n_ticks=1)


def _count_intervals_that_fit(axis: Axis, room_in_letters: float) -> int:
    """Returns how many intervals a horizontal axis can have before its tick labels run together."""
    densest_locator = ticker.MaxNLocator(_MAX_NUMBER_TICK_INTERVALS, steps=_NUMBER_TICK_STEPS)
    longest_label = max(len(axis.text(position)) for position in densest_locator.tick_values(*axis.span))
    fitting = int(room_in_letters / (longest_label + 1))
    return max(_MIN_TICK_INTERVALS, min(_MAX_NUMBER_TICK_INTERVALS, fitting))


def _add_legend(figure: Figure, axes: Axes, width_inches: float) -> None:
    _, labels = axes.get_legend_handles_labels()
    if not labels:
        return
    figure.legend(
        loc="outside lower center",
        ncols=_count_legend_columns(labels, width_inches),
        frameon=False,
        fontsize=6.5,
        columnspacing=0.9,
        handletextpad=0.4,
        handlelength=1.5,
        borderpad=0,
    )


def _count_legend_columns(labels: list[str], width_inches: float) -> int:
    """Returns the number of columns that fits the labels into the fewest evenly filled rows."""
    for row_count in range(1, len(labels)):
        column_count = math.ceil(len(labels) / row_count)
        if _legend_width_in_letters(labels, column_count) <= _LEGEND_LETTERS_PER_INCH * width_inches:
            return column_count
    return 1


def _legend_width_in_letters(labels: list[str], column_count: int) -> int:
    label_lengths = [width_in_letters(label) for label in labels]
    columns = np.array_split(label_lengths, column_count)
    return sum(_LEGEND_KEY_LETTERS + int(lengths.max()) for lengths in columns)
