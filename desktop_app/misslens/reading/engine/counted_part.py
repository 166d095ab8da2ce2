"""The last rows of a table that an engine has reduced, each of which stands for a group of its rows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from misslens.core.arrays import Array, Floats, Mask
from misslens.evaluation.data.counted_rows import CountedRows


@dataclass(frozen=True, eq=False)
class CountedPart:
    """What is known of the counted rows. Its own arrays have one element for each of them, and none for whole rows."""

    rows: CountedRows
    kept: Mask
    """Those that pass the row filters and lie within the time boundaries."""
    keys: Mapping[Hashable, Array]
    """What they were grouped by, under the name of each key. NULL is 0, False or None."""
    lowest: Floats
    highest: Floats
    """Of the scores in each one's group. NaN where it has none, or is filtered out."""
    amounts: Mapping[str, Floats]
    """For "fp" and "fn", what each of the rows that it stands for has in the cost column, on average."""

    @property
    def hides_cases(self) -> bool:
        return self.rows.hides_cases
