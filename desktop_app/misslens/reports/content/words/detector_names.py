"""What a ranked detector and its threshold are called."""

import re
from collections.abc import Sequence
from functools import lru_cache

from misslens.core.formatting import quoted
from misslens.core.text import shortened, shortened_in_middle
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.words.wording import compared_threshold_text, threshold_comparison, threshold_text
from misslens.settings.threshold_value import FLAG_NOTHING

_LONGEST_NAME = 30
_SHORTEST_DROPPED = 6
_WORD_BREAK = re.compile(r" in |[\W_]")


def short_name(ranking: Ranking, row: RankedDetector, most: int = _LONGEST_NAME) -> str:
    """On one line, and short enough, unless two detectors would then look alike."""
    titles = tuple(each.detector.title for each in ranking.in_order)
    return _shortened_apart(titles, most)[row.detector.title]


@lru_cache(maxsize=32)
def _shortened_apart(titles: tuple[str, ...], most: int) -> dict[str, str]:
    names = [" ".join(title.split()) for title in titles]
    short_names = [_shortened_among(name, names, most) for name in names]
    if len(set(short_names)) < len(set(names)):
        return _shortened_apart(titles, 2 * most)
    return dict(zip(titles, short_names, strict=True))


def _shortened_among(name: str, names: Sequence[str], most: int) -> str:
    """Versions of one model begin alike, so the words that they share go first. Files often end alike instead."""
    if len(name) <= most:
        return name
    others = [f"{other} " for other in names if other != name]
    word_starts = [
        gap.end()
        for gap in _WORD_BREAK.finditer(name)
        if gap.end() < len(name) and any(other.startswith(name[: gap.start() + 1]) for other in others)
    ]
    if not word_starts or word_starts[-1] < _SHORTEST_DROPPED:
        ends_alike = any(other.endswith(f"{name[-most // 2 :]} ") for other in others)
        return shortened(name, most) if ends_alike else shortened_in_middle(name, most)
    start = next((start for start in word_starts if len(name) - start < most), word_starts[-1])
    return "…" + shortened(name[start:], most - 1)


def quoted_name(ranking: Ranking, row: RankedDetector, most: int = _LONGEST_NAME) -> str:
    name = short_name(ranking, row, most)
    return quoted(name, len(name))


def own_threshold_text(evaluation: ScoredEvaluation, row: RankedDetector) -> str:
    """The number alone."""
    return threshold_text(row.point.threshold, evaluation) if row.is_main else compared_threshold_text(row.point)


def flagged_scores_text(evaluation: ScoredEvaluation, row: RankedDetector) -> str:
    """Such as "≥ 0.3" or "top 10"."""
    threshold = own_threshold_text(evaluation, row)
    if row.point.threshold is FLAG_NOTHING:
        return threshold
    detector = row.detector
    return f"top {threshold}" if detector.by_rank else threshold_comparison(detector.direction, threshold)
