"""The columns that could be set against the detector's own scores."""

from misslens.reading.columns import roles
from misslens.reading.columns.role_names import SCORE_WORDS, WEAK_SCORE_WORDS
from misslens.reading.loading import LoadedData


def other_score_columns(loaded: LoadedData) -> list[str]:
    """Columns of numbers that are named as scores, and then those that hold probabilities.

    They are judged by the table's first rows, so this visits no others.
    """
    settings = loaded.settings
    taken = [settings.score, settings.label, settings.weight, settings.cost_fn_column, *settings.rater, *settings.id]
    columns = [column for column in roles.possible_scores(loaded.table, taken) if len(column.values) > 1]
    named = [
        column.name
        for column in columns
        if column.name_has(SCORE_WORDS, WEAK_SCORE_WORDS) and column.holds_mostly_numbers
    ]
    probabilities = [column.name for column in columns if roles.holds_probabilities(column)]
    return [name for name in dict.fromkeys(named + probabilities) if name not in loaded.filler_columns]
