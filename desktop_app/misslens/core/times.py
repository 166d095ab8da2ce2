"""How times are held: as whole microseconds since the start of 1970."""

from datetime import UTC, datetime

import numpy as np

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

NO_TIME = np.iinfo(np.int64).min
"""Stands for a missing time. It sorts before every real one."""
