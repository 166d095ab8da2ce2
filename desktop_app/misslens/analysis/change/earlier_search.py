"""An earlier search run, lined up with the present one."""

from dataclasses import replace

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.change.earlier_run import EarlierRun
from misslens.evaluation.comparison.names import file_of
from misslens.evaluation.search.pairing import SearchPairing, SearchRun, pair_search_runs
from misslens.reading.loading import LoadedData


@visits_rows
def pair_with_earlier_search(before: LoadedData, now: LoadedData, partner_rows: Ints | None) -> SearchPairing | None:
    """Runs that share no document do not answer the same queries, even if these are numbered alike."""
    if partner_rows is None or before.prepared.queries is None or now.prepared.queries is None:
        return None
    first = SearchRun(before.name, before.validation, before.prepared.queries)
    pairing = pair_search_runs(first, SearchRun(now.name, now.validation, now.prepared.queries), partner_rows)
    return pairing if pairing.names else None


def with_search_named(run: EarlierRun, now: LoadedData) -> EarlierRun:
    """A project may rename its runs, while their pairing is kept."""
    if run.search is None:
        return run
    is_from_other_file = file_of(now.settings.score, now.settings.compare_file) is not None
    name_now = now.dataset.detector.title if is_from_other_file else run.name_now
    name = run.name if run.name != name_now else f"{run.name}, earlier"
    return replace(run, search=run.search.named(name, name_now))
