"""Times as their cells state them, before a time zone is applied."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError


class RawTimes(NamedTuple):
    """A column's times, each of which is either an instant or only what some local clock showed."""

    microseconds: Ints
    """Counted from 1970. NO_TIME where a row has no time."""
    is_instant: Mask
    """True where the time is known in UTC, because the cell states an offset or is a Unix time."""

    @classmethod
    def all_alike(cls, microseconds: Ints, *, are_instants: bool) -> "RawTimes":
        """Builds a column that holds only instants, or only local times."""
        return cls(microseconds, np.broadcast_to(are_instants, len(microseconds)))


def unreadable_time_error(cell_description: str) -> InputError:
    return InputError(f"{cell_description}, which is not a time that can be read. Write it as 2024-05-31 14:03:22.")
