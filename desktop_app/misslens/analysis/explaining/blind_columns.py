"""What an auditor must not see, in the window and in a sheet alike."""

from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.core.row_work import visits_rows
from misslens.reading.loading import LoadedData
from misslens.review.content.kinds import content_columns, with_item_columns


@visits_rows
def hidden_when_blind(loaded: LoadedData) -> set[str]:
    """The columns that tell, or seem to tell, what a detector made of a case."""
    with_verdicts = content_columns(loaded).keys() - content_columns(loaded, blind=True).keys()
    names = [*loaded.score_columns, *describing_columns(loaded).suspected, *with_verdicts]
    return set(with_item_columns(loaded.table, names))
