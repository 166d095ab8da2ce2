"""Opens the main data for reading in full. A large table in an engine is reduced first."""

from misslens.core.row_work import visits_rows
from misslens.reading.engine.table import Table
from misslens.reading.guessing.label_doubts import check_guessed_label
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.settings.settings import Settings


@visits_rows
def open_in_full(inputs: Inputs, settings: Settings) -> OpenedTable:
    opened = inputs.open(settings)
    opened.settings.check()
    if not opened.table.is_first_rows:
        return opened
    if "label" in opened.guessed:
        check_guessed_label(opened.table, opened.settings)
    table = inputs.reduced(opened.settings)
    if table.counted is None:
        return open_in_full(inputs, settings)
    return OpenedTable(table, None, opened.settings, opened.guessed)


@visits_rows
def must_be_counted_again(inputs: Inputs, table: Table, settings: Settings) -> bool:
    """Whether the counted rows of the table differ in something that these settings read. If so, the engine counts."""
    if table.counted is None:
        return False
    settings.check()
    return inputs.reduced(settings) is not table
