"""A chart as plain data. pyqtgraph draws it in the window, and matplotlib for print."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.formatting import format_amount

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {
    "tp": "#0072B2",
    "fp": "#E69F00",
    "fn": "#D55E00",
    "tn": "#8A939E",
    "second": "#CC79A7",
    "third": "#5D3A9B",
    "fourth": "#7A6A00",
    "best": "#009E73",
    "accent": "#0072B2",
    "warning": "#A84400",
    "ink": "#1C2430",
    "muted": "#5F6B7A",
    "faint": "#C3CAD4",
}

Span = tuple[float, float]
"""The low and the high end of a stretch of an axis."""

_LARGEST_AXIS_TOP = 1e300


def short_number(value: float) -> str:
    """A number in few enough characters for a tick, such as 25k or 1.5M."""
    magnitude = abs(value)
    if magnitude >= 1e12:
        return f"{value:.3g}"
    if magnitude >= 1e9:
        return f"{value / 1e9:.4g}B"
    if magnitude >= 1e6:
        return f"{value / 1e6:.4g}M"
    if magnitude >= 1e4:
        return f"{value / 1e3:.4g}k"
    if magnitude >= 1e3:
        return format_amount(value)
    return _without_rounding_noise(value, decimals=12)


def thousands_text(value: float) -> str:
    """As `short_number`, for an axis that reaches 10k, on which 5,000 would be out of step."""
    return f"{value / 1e3:.4g}k" if 1e3 <= abs(value) < 1e4 else short_number(value)


def share_text(value: float) -> str:
    """A share of 0 to 1 as a percentage for a tick."""
    return _without_rounding_noise(100 * value, decimals=8) + "%"


def _without_rounding_noise(value: float, decimals: int) -> str:
    # Adding zero turns -0.0 into 0.0.
    rounded = round(value, decimals) + 0.0
    return f"{rounded:.6g}"


class AxisKind(StrEnum):
    """What an axis measures, which decides where its ticks go."""

    NUMBER = "number"
    WHOLE = "whole"
    """Numbered things, with no ticks between them."""
    TIME = "time"
    """Seconds since 1970."""


class SeriesStyle(StrEnum):
    """How a series is drawn: as a line, as filled shapes, or as a mark at each point."""

    LINE = "line"
    THIN = "thin"
    DASHED = "dashed"
    DOTTED = "dotted"
    WHISKERS = "whiskers"
    """A separate line between each pair of points."""
    AREA = "area"
    """Filled down to 0."""
    SPANS = "spans"
    """A band of full height between each pair of x values."""
    BAND = "band"
    """Shaded between the two heights of each pair of points."""
    RANGE = "range"
    """Shaded at full height between two x values."""
    DOT = "dot"
    POINT = "point"
    DIAMOND = "diamond"
    SQUARE = "square"
    CROSS = "cross"


SHADE_OPACITIES: dict[str, float] = {SeriesStyle.BAND: 0.16, SeriesStyle.RANGE: 0.13}
"""The styles that lie behind all the lines, and show through each other."""


@dataclass(frozen=True)
class Axis:
    """One axis of a chart: its label, its extent and how its ticks read."""

    label: str
    span: Span
    text: Callable[[float], str] = short_number
    """Returns the text of the tick at a position."""
    kind: AxisKind = AxisKind.NUMBER
    ticks: tuple[tuple[float, str], ...] | None = None
    """Positions with their texts, in place of ticks at round numbers."""
    round_places: Callable[[Span, float], list[float]] | None = None
    """For an axis that is not even: returns about so many positions of round values, within a stretch."""
    has_grid: bool = True
    """Whether a vertical axis has a faint line across the plot at each tick."""


@dataclass(frozen=True, eq=False)
class Series:
    """Points that are drawn in one colour and style."""

    name: str
    """Empty to leave the series out of the legend."""
    x: Floats
    y: Floats
    """NaN leaves a gap."""
    colour: str
    """A key of `COLOURS`."""
    style: SeriesStyle = SeriesStyle.LINE


@dataclass(frozen=True, eq=False)
class Probe:
    """Points to hover over, each with its read-out."""

    x: Floats
    y: Floats | None
    """None when only x matters."""
    text: Callable[[int], str]
    """Returns the read-out of the point with this index."""
    cutoffs: Floats | None = None
    """The cutoff that dragging to each point sets."""


@dataclass(frozen=True)
class Box:
    """A few lines of text in a frame."""

    text: str
    x: Span
    y: Span


@dataclass(frozen=True, eq=False)
class Chart:
    """Everything that a chart shows, and how positions on it map to cutoffs."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    probe: Probe | None = None
    threshold_at: tuple[str, float] | None = None
    """The axis that the threshold lies along, "x" or "y", and its position there."""
    cutoff_at: Callable[[float], float] | None = None
    """Returns the cutoff for a position on that axis."""
    boxes: tuple[Box, ...] = ()
    """With any, it is a diagram, and its axes are not drawn."""
    is_square: bool = False
    """Whether the axes are equally long in print."""


def single_point(name: str, x: float | None, y: float | None, colour: str, style: SeriesStyle) -> Series:
    """A single point, which is not drawn while either value is undefined."""
    return Series(name, np.array([x], float), np.array([y], float), colour, style)


def horizontal_line(name: str, span: Span, y: float | None, colour: str = "muted") -> Series:
    """A dotted horizontal line, which is not drawn while its height is undefined."""
    return Series(name, np.array(span, float), np.array([y, y], float), colour, SeriesStyle.DOTTED)


def band(name: str, x: Floats, low: Floats, high: Floats, colour: str) -> Series:
    """The interval of a curve at each x. NaN leaves a gap."""
    return Series(name, np.repeat(x, 2), np.column_stack([low, high]).ravel(), colour, SeriesStyle.BAND)


def error_bars(name: str, x: Floats, low: Floats, high: Floats, colour: str) -> Series:
    """The interval of each of some separate points."""
    return replace(band(name, x, low, high, colour), style=SeriesStyle.WHISKERS)


def shaded_range(name: str, span: Span, colour: str) -> Series:
    """A stretch of the x axis."""
    return Series(name, np.array(sorted(span), float), np.zeros(2), colour, SeriesStyle.RANGE)


def bar_outline(edges: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """The x and y values of the outline of bars between successive edges."""
    x = np.repeat(edges, 2)[1:-1]
    y = np.repeat(heights, 2)
    return x, y


def share_axis(label: str, top: float = 1.0) -> Axis:
    """An axis of percentages from 0 to `top`, with a margin so that lines at either end can be seen."""
    return Axis(label, span=(-0.02 * top, 1.03 * top), text=share_text)


def number_axis(label: str, *, bottom: float = 0, top: float) -> Axis:
    """The same for counts, costs and ratios."""
    height = top - bottom
    text = thousands_text if top >= 1e4 else short_number
    return Axis(label, span=(bottom - 0.02 * height, bottom + 1.03 * height), text=text)


def round_axis_top(value: float, multiples: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    """The next of 1, 2, 5, 10 …, so that an axis seldom moves while the threshold does."""
    if not 0 < value < _LARGEST_AXIS_TOP:
        return 1.0
    power_of_ten = 10.0 ** np.floor(np.log10(value))
    candidates = [multiple * power_of_ten for multiple in multiples]
    return float(next(candidate for candidate in candidates if candidate >= value))
