"""What several samples are drawn with."""

import math
from collections.abc import Sequence

Row = Sequence[object]

MINUTES_PER_DAY = 24 * 60
TIME_FORMAT = "%Y-%m-%d %H:%M"


def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
