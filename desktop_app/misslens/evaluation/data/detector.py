"""A detector: a score, and how to read it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import format_exact
from misslens.evaluation.data.unknown_cutoffs import UnknownCutoffs
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

NO_CUTOFF = math.nan
"""The cutoff of FLAG_NOTHING: no score reaches it, and it sorts after every other."""
BY_RULE = math.inf
"""The effective score of a row that a rule flags. Under such rules it is also the cutoff of FLAG_NOTHING."""


@dataclass(frozen=True)
class Direction:
    """Translates scores and thresholds, as the analyst writes them, to oriented scores and cutoffs.

    Inside the evaluation a higher score is always more suspicious, and a case is flagged when its score is at
    least the cutoff. Negation and the next float up are both exact, so nothing is lost on the way.
    """

    lower: bool = False
    """Whether low scores are the suspicious ones."""
    strict: bool = False
    """Whether a score equal to the threshold is left unflagged."""
    flags_by_rule: bool = False
    """Whether rules flag some cases at every threshold. A score of infinity then stands just below BY_RULE."""
    unknown: UnknownCutoffs | None = field(default=None, compare=False)
    """None unless an engine has grouped the scores in steps."""

    @property
    def strictest_cutoff(self) -> float:
        """That of FLAG_NOTHING, at which no case is flagged for its score."""
        return BY_RULE if self.flags_by_rule else NO_CUTOFF

    def is_strictest(self, cutoff: Any) -> Any:
        """For one cutoff or an array of them."""
        return np.isnan(cutoff) | np.equal(cutoff, self.strictest_cutoff)

    def below_rules(self, oriented_scores: Any) -> Any:
        """A copy of some scores, in which none can be taken for BY_RULE."""
        highest = np.finfo(oriented_scores.dtype).max if self.flags_by_rule else math.inf
        return np.minimum(oriented_scores, highest)

    @property
    def symbol(self) -> str:
        if self.lower:
            return "<" if self.strict else "≤"
        return ">" if self.strict else "≥"

    @property
    def sign(self) -> str:
        """The symbol, as conditions and SQL write it."""
        return self.symbol.replace("≥", ">=").replace("≤", "<=")

    def oriented(self, scores: Any) -> Any:
        """Makes higher scores the more suspicious. Applied again, it gives the scores as written."""
        return -scores if self.lower else scores

    def is_exact(self, threshold: Threshold, dtype: np.dtype[Any]) -> bool:
        """Whether the counts at a threshold are known."""
        return self.unknown is None or self._cutoff(threshold, dtype) not in self.unknown

    def cutoff(self, threshold: Threshold, dtype: np.dtype[Any]) -> float:
        """Every count at a threshold begins here, so none can come from part of a step."""
        if threshold is not FLAG_NOTHING and not self.is_exact(threshold, dtype):
            cause = f"The rows were not counted at {format_exact(threshold)}, which lies within a step of the scores."
            raise InputError(cause, "Make it the threshold, and they are counted again.")
        return self._cutoff(threshold, dtype)

    def _cutoff(self, threshold: Threshold, dtype: np.dtype[Any]) -> float:
        if threshold is FLAG_NOTHING:
            return self.strictest_cutoff
        with np.errstate(over="ignore"):
            cutoff = dtype.type(self.oriented(threshold))
            if not self.strict:
                return float(self.below_rules(cutoff))
            if cutoff == np.inf:
                return self.strictest_cutoff
            return float(np.nextafter(cutoff, dtype.type(np.inf)))

    def as_written(self, oriented_score: float, dtype: np.dtype[Any]) -> float:
        """A score as its column shows it: the shortest decimal that gives it back in that precision."""
        with np.errstate(over="ignore"):
            if self.flags_by_rule and oriented_score == float(np.finfo(dtype).max):
                # It stands for an infinite score: see `below_rules`.
                oriented_score = math.inf
            stored = dtype.type(self.oriented(oriented_score))
        written = float(str(stored))
        # A typed threshold is rounded twice on its way to a float32, which can land on the neighbour.
        if dtype.type(written) != stored:
            written = float(stored)
        # Adding zero turns −0 into 0.
        return written + 0.0


@dataclass(frozen=True)
class Detector:
    """Where a detector's scores are, and what they mean. Two that read the same scores alike are equal."""

    score: str | None
    """The column. None for data that has only labels, or while another file's column is still to be found."""
    file: str | None = None
    """None when the scores are in the main file."""
    confidence_of: str | None = None
    """The column of predicted classes, when the score is the confidence in whichever class won."""
    lower_is_positive: bool = False
    strict: bool = False
    by_rank: bool = False
    """Whether a threshold is a rank within each query, and not a score."""
    name: str = field(default="", compare=False)
    file_title: str = field(default="", compare=False)
    """The name of its file, where that says more than its column."""

    @property
    def title(self) -> str:
        """What people are shown. Options and the JSON have its `name`."""
        return self.file_title or self.name

    @property
    def direction(self) -> Direction:
        if self.by_rank:
            return Direction(lower=True)
        return Direction(lower=self.lower_is_positive, strict=self.strict)


def main_detector(settings: Settings) -> Detector:
    return Detector(
        score=settings.score,
        confidence_of=settings.confidence_of,
        lower_is_positive=settings.lower_is_positive,
        strict=settings.strict,
        by_rank=settings.top is not None,
        name=settings.score or "",
    )
