"""What narrows a queue, put as one condition that a cause or a slice can keep."""

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.reading.loading import LoadedData
from misslens.review.search import search_as_condition
from misslens.review.selection import Selection
from misslens.settings.conditions import all_of


@visits_rows
def has_condition(loaded: LoadedData, selection: Selection) -> bool:
    """A period is no column's value, so a group counts only if its condition picks out its very rows."""
    if selection.decided_by is not None:
        return False
    if selection.group is None:
        return bool(selection.where or selection.search.strip())
    grouping, code = selection.group
    try:
        rows = loaded.whole_rows_meeting(*grouping.conditions(code))
    except InputError:
        return False
    return np.array_equal(rows, loaded.dataset.whole_among(grouping.codes == code))


@visits_rows
def condition_of(loaded: LoadedData, selection: Selection) -> str:
    """The group, the filters and the search of a selection that `has_condition`."""
    parts = list(selection.where)
    if selection.group is not None:
        grouping, code = selection.group
        parts += grouping.conditions(code)
    if selection.search.strip():
        searched = search_as_condition(selection.search, loaded)
        if searched is None:
            raise InputError(f"No column holds {quoted(selection.search)}, so it cannot be kept as a condition.")
        parts.append(searched)
    return all_of(parts)
