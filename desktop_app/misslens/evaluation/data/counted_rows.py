"""Rows that an engine counted and did not send. Each stands for many that are alike in all that the settings read."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, run_starts
from misslens.evaluation.data.detector import Direction


def written_cut(cutoff: float, direction: Direction) -> float:
    """A cutoff parts the scores, as written, that are below this number from the others."""
    return math.nextafter(-cutoff, math.inf) if direction.lower else cutoff


@dataclass(frozen=True, eq=False)
class ScoreSteps:
    """Ranges of scores within which the counted rows cannot be told apart. They ascend, and do not overlap."""

    lowest: Floats
    highest: Floats
    """Both are scores that some row has, as written, in 64 bits. A range of one score is no step."""
    digits: int
    """How many significant digits the scores of a step share."""

    @classmethod
    def covering(cls, lowest: Floats, highest: Floats, digits: int) -> "ScoreSteps | None":
        """The narrowest steps that leave each of these ranges in one piece. None if each is a single score."""
        is_range = lowest < highest
        if not is_range.any():
            return None
        order = np.argsort(lowest[is_range])
        lowest = lowest[is_range][order]
        reach = np.maximum.accumulate(highest[is_range][order])
        step_numbers = np.cumsum(np.append(True, lowest[1:] > reach[:-1]))
        starts = run_starts(step_numbers)
        return cls(lowest[starts], np.maximum.reduceat(reach, starts), digits)

    def splits(self, cutoff: float, direction: Direction) -> bool:
        """Whether a cutoff flags only part of some step, so that its counts are not known."""
        cut = written_cut(cutoff, direction)
        step = int(self.lowest.searchsorted(cut)) - 1
        return step >= 0 and bool(self.highest[step] >= cut)

    def stepped(self, score: Floats, direction: Direction) -> Floats:
        """Each score that lies in a step becomes that step's least suspicious one."""
        step = np.maximum(self.lowest.searchsorted(score, "right") - 1, 0)
        is_inside = (self.lowest[step] <= score) & (score <= self.highest[step])
        least_suspicious = self.highest if direction.lower else self.lowest
        return np.where(is_inside, least_suspicious[step].astype(score.dtype), score)


@dataclass(frozen=True, eq=False)
class DayCounts:
    """The counted rows that pass the filters and have a time, grouped by the day in place of the score."""

    alike: Ints
    """For each group, a counted row that is in the same split, and likewise has or lacks a label and a score."""
    stands_for: Ints
    instant: Ints
    wall: Ints
    """Those of the group's earliest row."""


@dataclass(frozen=True, eq=False)
class CountedRows:
    """What the rows of a reduced table stand for. The whole rows come first, and then the counted ones."""

    engine: str
    whole: int
    """How many rows are whole."""
    fetched: int
    """How many rows came from the engine, whole or as groups."""
    stands_for: Ints
    """For each row, so many of the engine's. 1 for a whole row."""
    hides_cases: bool
    """False if only the rows that the filters leave out were counted."""
    steps: ScoreSteps | None
    """None when every score is exact."""
    mean_score: Floats
    mean_square: Floats
    """For each row, the means of the scores that it stands for and of their squares. Only for scores from 0 to 1."""
    days: DayCounts | None = None
    """None if a counted row's time tells its group's day. Otherwise it tells only the period of the settings."""

    @cached_property
    def is_counted(self) -> Mask:
        return np.arange(len(self.stands_for)) >= self.whole
