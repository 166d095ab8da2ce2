"""Which column of a joined table is the score, when both files have columns that could be."""

from dataclasses import replace
from typing import Any

from misslens.core.errors import Question
from misslens.core.formatting import quoted_list
from misslens.reading.columns import roles
from misslens.reading.engine.table import Table
from misslens.reading.joins import SCORES_FILE_SUFFIX, JoinedLabels
from misslens.settings.settings import Settings


def with_detector_columns_of(table: Table, settings: Settings) -> Settings:
    """A detector's column that has the label's name is the scores file's, whichever way the settings name it."""
    roles_in_table = ["score", "predicted", "confidence_of"]
    if not settings.compare_file:
        roles_in_table += ["compare", "compare_confidence_of"]
    changes: dict[str, Any] = {}
    for role in roles_in_table:
        name = getattr(settings, role)
        if not name:
            continue
        if table.has_column(name + SCORES_FILE_SUFFIX):
            changes[role] = name + SCORES_FILE_SUFFIX
        elif not table.has_column(name):
            changes[role] = name.removesuffix(SCORES_FILE_SUFFIX)
    return replace(settings, **changes)


def check_file_of_guessed_score(scores: Table, joined: JoinedLabels, settings: Settings) -> None:
    """Asks if the guess is the label's namesake or comes from the labels file, and the scores file has another."""
    guess = settings.score or ""
    if scores.has_column(guess):
        return
    taken = [*settings.id, settings.weight, settings.compare, settings.time, settings.cost_fn_column]
    own_candidates = [joined.table.names[column] for column in roles.score_candidates(scores, taken)]
    if not own_candidates or own_candidates == [guess]:
        return
    names = list(dict.fromkeys([*own_candidates, guess]))
    raise Question(
        f"Which column is the score? It could be {quoted_list(names)}.",
        "Name it with --score.",
        [(name, {"score": name}) for name in names],
    )
