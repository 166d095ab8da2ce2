"""Whether to ask which end of a score is suspicious. The data may raise that question, but never answers it."""

import re
from typing import NamedTuple

from misslens.core.errors import Question
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import name_words
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.metrics.areas import CHANCE
from misslens.reading.loading import LoadedData

_LOW_IS_SUSPICIOUS_NAME = re.compile(r"\b(distances?|dist|ranks?|[pq] ?val(ues?)?)\b")
_ANSWERS = (
    ("High scores are suspicious", {"lower_is_positive": False}),
    ("Low scores are suspicious", {"lower_is_positive": True}),
)


class DirectionAnswer(NamedTuple):
    """A direction, with the score and the labels for which the analyst gave it."""

    lower_is_positive: bool
    score: tuple[str | None, ...]
    labels: tuple[str | None, ...]
    positive_values: frozenset[str]


def direction_in_force(loaded: LoadedData) -> DirectionAnswer:
    settings = loaded.settings
    return DirectionAnswer(
        lower_is_positive=settings.lower_is_positive,
        score=(settings.sheet, settings.score, settings.confidence_of),
        labels=(settings.labels, settings.incidents, settings.label, *settings.rater),
        positive_values=frozenset(value.text for value in loaded.labelling.values if value.meaning == POSITIVE),
    )


@visits_rows
def direction_question(loaded: LoadedData, *, heed_name: bool) -> Question | None:
    """Asks if the scores rank clearly worse than chance, or the name suggests so and the data does not refute it."""
    settings = loaded.settings
    # A TREC run ranks by descending score by definition.
    if not settings.score or settings.qrels:
        return None
    name = quoted(settings.score)
    roc_area = loaded.validation.bare.row_sweep.roc_area
    area = roc_area.value
    if area is not None and area < CHANCE and roc_area.differs_from_chance:
        ranking = _ranking_clause(area, lower=settings.lower_is_positive)
        evidence = f"{ranking}, so the score may run the other way."
        evidence += " A weak detector or the wrong positive class looks the same."
    elif heed_name and not settings.lower_is_positive and _name_suggests_low(settings.score):
        if roc_area.differs_from_chance:
            return None
        evidence = "Its name suggests the low ones."
        if area is not None:
            evidence += f" {_ranking_clause(area, lower=False)}."
    else:
        return None
    return Question(f"Which scores of {name} are suspicious? {evidence}", "", _ANSWERS)


def _name_suggests_low(name: str) -> bool:
    return _LOW_IS_SUSPICIOUS_NAME.search(" ".join(name_words(name))) is not None


def _ranking_clause(area: float, *, lower: bool) -> str:
    side = "lower" if lower else "higher"
    return f"A positive scores {side} than a negative in {area:.0%} of pairs, where chance gives 50%"
