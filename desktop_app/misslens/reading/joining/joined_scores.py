"""Which column of a joined table is the score, when both files have columns that could be."""

from dataclasses import replace
from typing import Any

from misslens.core.errors import Question
from misslens.core.formatting import quoted_list
from misslens.reading.columns import roles
from misslens.reading.engine.table import Table
from misslens.reading.joining.joins import SCORES_FILE_SUFFIX, JoinedLabels
from misslens.settings.per_detector import Entry
from misslens.settings.settings import Settings


def with_detector_columns_of(table: Table, settings: Settings) -> Settings:
    """A detector's column that has the label's name is the scores file's, whichever way the settings name it."""
    changes: dict[str, Any] = {}
    for role in ("score", "predicted", "confidence_of"):
        if getattr(settings, role):
            changes[role] = _in_scores_file(table, getattr(settings, role))
    if not settings.compare_file:
        changes["compare"] = tuple(_in_scores_file(table, name) for name in settings.compare)
        entries = map(Entry.read, settings.compare_confidence_of)
        changes["compare_confidence_of"] = tuple(
            Entry(entry.name, _in_scores_file(table, entry.value)).text for entry in entries
        )
    return replace(settings, **changes)


def _in_scores_file(table: Table, name: str) -> str:
    if table.has_column(name + SCORES_FILE_SUFFIX):
        return name + SCORES_FILE_SUFFIX
    return name if table.has_column(name) else name.removesuffix(SCORES_FILE_SUFFIX)


def check_file_of_guessed_score(scores: Table, joined: JoinedLabels, settings: Settings) -> None:
    """Asks if the guess is the label's namesake or comes from the labels file, and the scores file has another."""
    guess = settings.score or ""
    if scores.has_column(guess):
        return
    taken = [*settings.id, settings.weight, *settings.compare, settings.time, settings.cost_fn_column]
    own_candidates = [joined.table.names[column] for column in roles.score_candidates(scores, taken)]
    if not own_candidates or own_candidates == [guess]:
        return
    names = list(dict.fromkeys([*own_candidates, guess]))
    raise Question(
        f"Which column is the score? It could be {quoted_list(names)}.",
        "Name it with --score.",
        [(name, {"score": name}) for name in names],
    )
