"""Lays a project's reviews against one run's data."""

from misslens.analysis.cache.reopening import recall_reviewed_rows
from misslens.analysis.corrected_labels import relabel, wanted_corrections
from misslens.core.row_work import visits_rows
from misslens.project.store import Project
from misslens.reading.loading import LoadedData
from misslens.review.identity.keys import CaseKeys
from misslens.review.index import ReviewIndex, keys_in
from misslens.settings.settings import Settings


def open_reviews(project: Project, loaded: LoadedData, settings: Settings) -> ReviewIndex:
    """Its `loaded` has the corrected labels, if the settings ask for them."""
    review_index = open_review_index(project, loaded)
    corrections = wanted_corrections(settings, review_index)
    if corrections != loaded.prepared.corrections:
        review_index.move_to(*relabel(loaded, corrections, review_index.criteria))
    return review_index


@visits_rows
def open_review_index(project: Project, loaded: LoadedData) -> ReviewIndex:
    """Looks up every reviewed case at once, which is the slow part."""
    keys = CaseKeys(loaded)
    keys.known_rows.update(recall_reviewed_rows(loaded))
    keys.hold_for(review for reviews in project.journal.by_key.values() for review in reviews)
    keys.find_cases(keys_in(project))
    return ReviewIndex(project, loaded, keys)
