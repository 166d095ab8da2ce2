"""What is known of the labels that a dataset still lacks."""

import math
from dataclasses import dataclass, field

from misslens.core.formatting import format_count
from misslens.core.times import DAY, HOUR, MINUTE, SECOND
from misslens.evaluation.data.label_delays import LabelDelays

_UNITS = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}


@dataclass(frozen=True)
class Wait:
    """A length of time in whole units, as it is proposed for `mature_after`."""

    count: int
    unit: str

    @classmethod
    def at_least(cls, microseconds: float) -> "Wait":
        unit = next((unit for unit, length in _UNITS.items() if microseconds >= 2 * length), "second")
        return cls(math.ceil(microseconds / _UNITS[unit]), unit)

    @property
    def microseconds(self) -> int:
        return self.count * _UNITS[self.unit]

    @property
    def option_value(self) -> str:
        return f"{self.count}{self.unit[0]}"

    def __str__(self) -> str:
        return format_count(self.count, self.unit)


@dataclass(frozen=True, eq=False)
class Maturity:
    """How long a file's labels take, and whether the rows that count have had that long."""

    delays: dict[str, LabelDelays] = field(default_factory=dict)
    """Of the "positive" and the "negative" labels, where enough of them say when they arrived."""
    may_take_longer: bool = False
    """Whether the delays come so near the age of the oldest row that longer ones could not be seen."""
    sign: str = ""
    """What shows that labels are missing, as a sentence. Empty if nothing does."""
    wait: Wait | None = None
    """What would leave out the rows that lack them. None also if hardly a row would remain."""
