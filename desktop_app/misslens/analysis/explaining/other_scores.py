"""The columns that could be set against the detector's own scores."""

from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.analysis.explaining.detector_outputs import ANOTHER_SCORE
from misslens.core.row_work import visits_rows
from misslens.core.text import name_words
from misslens.reading.loading import LoadedData


@visits_rows
def other_score_columns(loaded: LoadedData) -> list[str]:
    """Those that look like another detector's scores, in the file's order."""
    scores = [name for name, reason in describing_columns(loaded).left_out.items() if reason == ANOTHER_SCORE]
    own_class = _class_named_in(loaded.settings.score or "", loaded.class_names)
    # The probability of another class is no score for this one.
    return [name for name in scores if _class_named_in(name, loaded.class_names) in (None, own_class)]


def _class_named_in(column: str, class_names: tuple[str, ...]) -> str | None:
    words = name_words(column)
    for class_name in class_names:
        class_words = name_words(class_name)
        if class_words and words[-len(class_words) :] == class_words:
            return class_name
    return None
