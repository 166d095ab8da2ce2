"""The chart of how well scores serve as probabilities."""

import numpy as np

from misslens.core.formatting import format_amount, format_coefficient, format_percent, format_percent_ends
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.calibration import Calibration
from misslens.reports.content.charts.chart import Chart, Probe, Series, SeriesStyle, error_bars, share_axis
from misslens.reports.content.words.intervals import range_text


def calibration_chart(calibration: Calibration, *, under_policy: bool = False) -> Chart:
    """No part of a policy changes it, and under one it says so."""
    predicted = calibration.predicted
    observed = calibration.positives / calibration.cases
    low, high = calibration.interval

    def read_out(index: int) -> str:
        interval = range_text(Metric(low=low[index], high=high[index]), format_percent_ends)
        return (
            f"Scores around {format_percent(predicted[index])}: "
            f"{format_percent(observed[index])} of {format_amount(calibration.cases[index])} rows are positive\n"
            f"95% interval {interval}"
        )

    return Chart(
        title=f"Calibration (Brier score {format_coefficient(calibration.brier)})",
        x=share_axis("score alone, without the policy" if under_policy else "score"),
        y=share_axis("share that is positive"),
        series=(
            diagonal_line("perfect"),
            error_bars("95% interval", predicted, low, high, "muted"),
            Series("", predicted, observed, "accent"),
            Series("", predicted, observed, "accent", SeriesStyle.DOT),
        ),
        probe=Probe(predicted, observed, read_out),
    )


def diagonal_line(name: str) -> Series:
    """A dotted line from (0, 0) to (1, 1)."""
    ends = np.array([0.0, 1.0])
    return Series(name, ends, ends, "muted", SeriesStyle.DOTTED)
