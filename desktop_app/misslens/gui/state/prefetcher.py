"""Work for the Review page that is done ahead, while the window is at rest."""

from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.gui.state.jobs import Jobs, Lane
from misslens.review.index import ReviewIndex

_MAX_PREFETCHED_CELLS = 100_000_000


class Prefetcher:
    """Finds the case keys and the describing columns, once for each review index."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._review_index: ReviewIndex | None = None

    def start(self, review_index: ReviewIndex | None) -> None:
        if review_index is None or review_index is self._review_index:
            return
        self._review_index = review_index
        loaded = review_index.loaded

        def prepare_for_review() -> None:
            review_index.keys.prepare()
            describing_columns(loaded)

        if len(loaded.table.names) * len(loaded.dataset) <= _MAX_PREFETCHED_CELLS:
            self._jobs.start(Lane.CASE_KEYS, "", prepare_for_review, done=lambda _: None, failed=lambda _: None)
