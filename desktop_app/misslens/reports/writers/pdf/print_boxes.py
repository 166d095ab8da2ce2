"""Draws the boxes of a diagram for print."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from misslens.reports.content.charts.chart import COLOURS, Box
from misslens.reports.content.words.wording import printable

_LARGEST_POINTS = 8
_LINE_SPACING = 1.25
_FILL = 0.9
"""The share of a box that its text may take, each way."""


def draw_boxes(figure: Figure, axes: Axes, boxes: tuple[Box, ...]) -> None:
    """All in one size of text, the largest at which every box holds its own."""
    figure.draw_without_rendering()
    frames = [_draw_frame(axes, box) for box in boxes]
    scale = min(_scale_to_fit(figure, box.text, frame) for box, frame in zip(boxes, frames, strict=True))
    points = scale * _LARGEST_POINTS
    for box in boxes:
        centre = (sum(box.x) / 2, sum(box.y) / 2)
        # Only a single line is centred by the SVG itself, which holds in whatever font it is drawn.
        lines = printable(box.text).splitlines()
        for number, line in enumerate(lines):
            rise = ((len(lines) - 1) / 2 - number) * _LINE_SPACING * points
            text = axes.annotate(line, centre, (0, rise), textcoords="offset points", size=points)
            text.set(horizontalalignment="center", verticalalignment="center", in_layout=False)


def _draw_frame(axes: Axes, box: Box) -> Rectangle:
    left, right = box.x
    bottom, top = box.y
    frame = Rectangle((left, bottom), right - left, top - bottom, fill=False, color=COLOURS["muted"], linewidth=0.7)
    axes.add_patch(frame)
    return frame


def _scale_to_fit(figure: Figure, text: str, frame: Rectangle) -> float:
    room = frame.get_window_extent()
    needed = Text(text=printable(text), size=_LARGEST_POINTS, figure=figure).get_window_extent()
    return min(1, _FILL * room.width / needed.width, _FILL * room.height / needed.height)
