"""The true and the predicted class of each row."""

from collections.abc import Mapping
from dataclasses import dataclass

from misslens.core.arrays import Ints

NO_CLASS = -1


@dataclass(frozen=True, eq=False)
class ClassPredictions:
    """Each source row's true and predicted class, as a position in `names`, or NO_CLASS."""

    names: tuple[str, ...]
    """The label's classes as it spells them, and those that are only predicted."""
    true: Ints
    predicted: Ints
    column: str | None
    """The column of predicted classes. None when the highest probability decides."""
    probability_columns: Mapping[str, str]
    """By class. It is empty without such columns."""
    positives: tuple[str, ...]
    """The classes that are studied against the rest."""
