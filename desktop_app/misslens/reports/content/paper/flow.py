"""The flow of participants through the study, as the STARD guideline draws it."""

import numpy as np

from misslens.core.formatting import format_amount, format_count
from misslens.core.text import shortened_in_middle
from misslens.evaluation.data.dataset import RowCounts
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.split import Split
from misslens.reports.content.charts.chart import Axis, Box, Chart, Series, SeriesStyle, Span
from misslens.reports.content.paper.cohorts import Cohort, Rows, suits_a_paper
from misslens.reports.content.words.wording import class_names, flags_by_decision

_LONGEST_CLASS_NAME = 14
_LONGEST_TEST_TEXT = 32

# Places are in hundredths of the diagram, from its lower left corner.
_READ_HEIGHTS = (85, 100)
_LEFT_OUT_MIDDLE = 79
_LINE_HEIGHT = 6.5
_EVALUATED_HEIGHTS = (58, 73)
_TEST_HEIGHTS = (30, 50)
_REFERENCE_HEIGHTS = (0, 20)
_TRUNK_SIDES = (34, 66)
_LEFT_OUT_SIDES = (70, 100)
_TEST_SIDES = ((2, 46), (54, 98))
_REFERENCE_SIDES = ((0, 23), (25, 48), (52, 75), (77, 100))
_MARGIN = 1
_HEAD_LENGTH = 1.6
_HEAD_HALF_WIDTH = 0.6

_Point = tuple[float, float]
_GAP = (np.nan, np.nan)


def has_flow(evaluation: Evaluation) -> bool:
    """An incident spans many rows, so the rows that were read would not add up to the cases that are counted."""
    return suits_a_paper(evaluation) and evaluation.settings.unit != "incidents"


def flow_chart(evaluation: Evaluation, cohort: Cohort) -> Chart:
    """Of the same records as the table: those with a result for every marker."""
    point = cohort.markers[0].point
    split = None if point is None else point.split
    size = "weighted n" if point is not None and point.sweep.cases.is_sample else "n"
    counts = cohort.markers[0].outcome.counts

    def box(text: str, count: float, sides: Span, heights: Span) -> Box:
        return Box(f"{text}\n{size} = {format_amount(count)}", sides, heights)

    evaluated = box(_evaluated_text(evaluation, split), counts.total, _TRUNK_SIDES, _EVALUATED_HEIGHTS)
    test_positive = box(_test_positive_text(evaluation, cohort), counts.alerts, _TEST_SIDES[0], _TEST_HEIGHTS)
    test_negative = box(_test_negative_text(split), counts.unflagged, _TEST_SIDES[1], _TEST_HEIGHTS)
    boxes = [evaluated, test_positive, test_negative]
    lines = [*_arrow(evaluated, test_positive), *_arrow(evaluated, test_negative)]

    positive, negative = (_on_one_line(name, _LONGEST_CLASS_NAME) for name in class_names(evaluation))
    cells = (
        (test_positive, positive, counts.tp),
        (test_positive, negative, counts.fp),
        (test_negative, positive, counts.fn),
        (test_negative, negative, counts.tn),
    )
    for (test, name, count), sides in zip(cells, _REFERENCE_SIDES, strict=True):
        reference = box(f"Reference:\n{name}", count, sides, _REFERENCE_HEIGHTS)
        boxes.append(reference)
        lines += _arrow(test, reference)

    top = _EVALUATED_HEIGHTS[1]
    if split is not None and cohort.main.point is not None:
        rows = cohort.main.point.split.row_counts
        top = _READ_HEIGHTS[1]
        name = "Records" if cohort.rows is Rows.ALL else cohort.rows.in_a_paper.capitalize()
        read = Box(f"{name}\nn = {rows.read:,}", _TRUNK_SIDES, _READ_HEIGHTS)
        left_out = _left_out_box(rows, split.row_counts.evaluated)
        boxes += [read, left_out]
        lines += [*_arrow(read, evaluated), (sum(read.x) / 2, _LEFT_OUT_MIDDLE), (left_out.x[0], _LEFT_OUT_MIDDLE)]

    x, y = np.array(lines).T
    return Chart(
        title=cohort.titled("Participant flow"),
        x=Axis("", (-_MARGIN, 100 + _MARGIN)),
        y=Axis("", (-_MARGIN, top + _MARGIN), has_grid=False),
        series=(Series("", x, y, "muted", SeriesStyle.THIN),),
        boxes=tuple(boxes),
    )


def _evaluated_text(evaluation: Evaluation, split: Split | None) -> str:
    """From here on the boxes count cases, of which a weighted row can stand for many."""
    if split is None or not evaluation.settings.weight:
        return "Evaluated"
    return f"Evaluated: {format_count(split.row_counts.evaluated, 'record')}"


def _test_positive_text(evaluation: Evaluation, cohort: Cohort) -> str:
    main = cohort.main
    if not isinstance(evaluation, ScoredEvaluation) or flags_by_decision(evaluation):
        return "Test positive"
    name = _on_one_line(main.name, max(_LONGEST_CLASS_NAME, _LONGEST_TEST_TEXT - len(main.cutoff)))
    return f"Test positive\n{name} {main.cutoff}"


def _test_negative_text(split: Split | None) -> str:
    return "Test negative,\nor without a result" if split is not None and split.counts_unscored else "Test negative"


def _left_out_box(rows: RowCounts, with_every_marker: int) -> Box:
    """`rows` are the main marker's."""
    reasons = {
        "filtered out": rows.filtered,
        "no reference": rows.unlabelled,
        "no test result": rows.unscored,
        "lacks other marker": rows.evaluated - with_every_marker,
    }
    lines = [f"Excluded: n = {rows.read - with_every_marker:,}"]
    lines += [f"{reason}: {count:,}" for reason, count in reasons.items() if count]
    half_height = (len(lines) + 0.5) * _LINE_HEIGHT / 2
    return Box("\n".join(lines), _LEFT_OUT_SIDES, (_LEFT_OUT_MIDDLE - half_height, _LEFT_OUT_MIDDLE + half_height))


def _on_one_line(name: str, most: int) -> str:
    return shortened_in_middle(" ".join(name.split()), most)


def _arrow(upper: Box, lower: Box) -> list[_Point]:
    """Down, across and down again."""
    start_x, start_y = sum(upper.x) / 2, upper.y[0]
    tip_x, tip_y = sum(lower.x) / 2, lower.y[1]
    bend_y = (start_y + tip_y + _HEAD_LENGTH) / 2
    shaft = [(start_x, start_y), (start_x, bend_y), (tip_x, bend_y), (tip_x, tip_y)]
    barb_y = tip_y + _HEAD_LENGTH
    head = [(tip_x - _HEAD_HALF_WIDTH, barb_y), (tip_x, tip_y), (tip_x + _HEAD_HALF_WIDTH, barb_y)]
    return [*shaft, _GAP, *head, _GAP]
