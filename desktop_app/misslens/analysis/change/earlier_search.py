"""An earlier search run, lined up with the present one."""

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.search.pairing import SearchPairing, SearchRun, pair_search_runs
from misslens.reading.loading import LoadedData


@visits_rows
def pair_with_earlier_search(
    name: str, before: LoadedData, now: LoadedData, partner_rows: Ints | None
) -> SearchPairing | None:
    """Runs that share no document do not answer the same queries, even if these are numbered alike."""
    if partner_rows is None or before.prepared.queries is None or now.prepared.queries is None:
        return None
    name_now = now.dataset.detector.run_name or now.name
    first = SearchRun(name if name != name_now else f"{name}, earlier", before.validation, before.prepared.queries)
    pairing = pair_search_runs(first, SearchRun(name_now, now.validation, now.prepared.queries), partner_rows)
    return pairing if pairing.names else None
