"""Opens a held-out file for the main detector, which may take its scores from a compared file."""

from dataclasses import replace

import numpy as np

from misslens.core.errors import Question
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.names import file_of
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.columns.plain_ids import id_hashes_of_both
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.settings.settings import Settings


@visits_rows
def open_held_out_file(inputs: Inputs, settings: Settings) -> OpenedTable:
    """Comparisons and slices are of the validation data, so that file need not have their columns."""
    uncompared = settings.changed(compare=None, slice=None, cross=None)
    uncompared = inputs.without_absent_label_time(uncompared, held_out=True)
    try:
        return inputs.open(uncompared.changed(compare_file=None), held_out=True)
    except Question:
        if file_of(settings.score, settings.compare_file) is None or not _has_its_own_ids(inputs, settings):
            raise
        opened = inputs.open(uncompared, held_out=True)
        score = opened.table.find_column(settings.score or "")
        if np.isnan(read_numbers(opened.table, score, settings.decimal, settings.missing)).all():
            raise
    return replace(opened, settings=opened.settings.changed(compare_file=None))


def _has_its_own_ids(inputs: Inputs, settings: Settings) -> bool:
    """If its ids start again, the compared file would give it the scores of the validation cases."""
    if not settings.id or settings.pair_by_row or settings.is_ranking:
        return False
    tables = (inputs.scores(settings), inputs.scores(settings, settings.held_out))
    validation_ids, ids = id_hashes_of_both(tables, settings.id)
    return not np.isin(ids[ids != 0], validation_ids).any()
