"""Each reviewed case's label after review, in the label's own words. It never guesses a class."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from misslens.core.text import YES_OR_NO, label_key, looks_like_number
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.labels.corrections import Corrections, NewLabel
from misslens.evaluation.labels.reviewed_cases import DROPPED, SILENT, CaseReview, ReviewedCases
from misslens.project.journal import Review
from misslens.reading.columns.labels import in_class_order
from misslens.reading.loading import LoadedData
from misslens.review.index import ReviewIndex

NO_LABEL = NewLabel(UNKNOWN, "")

_OPPOSITE_WORDS = {"1": "0", "0": "1", "true": "false", "false": "true", "yes": "no", "no": "yes"}
_labels_by_reviews = WeakKeyDictionary[ReviewedCases, dict[CaseRef, NewLabel]]()
"""The window asks at every pause, and at every redraw of the Labels page."""


def label_word(loaded: LoadedData, label: int) -> str:
    """What the data writes for POSITIVE or NEGATIVE. Empty if that could be any of several classes."""
    words = _words_for(loaded, label)
    if len(words) == 1 or (words and YES_OR_NO.issuperset(map(label_key, words))):
        return words[0]
    if words:
        return _nearest_grade(words, label) if loaded.settings.query else ""
    stated = loaded.settings.positive if label == POSITIVE else loaded.settings.negative
    return stated[0] if stated else _opposite_of(_words_for(loaded, 1 - label), label)


def _words_for(loaded: LoadedData, label: int) -> list[str]:
    """Commonest first."""
    return [value.text for value in loaded.labelling.values if value.meaning == label]


def _nearest_grade(words: Sequence[str], label: int) -> str:
    """The lowest relevant grade, or the highest of the others: the least that the verdict says."""
    if not all(map(looks_like_number, words)):
        return ""
    return in_class_order(words)[0 if label == POSITIVE else -1]


def _opposite_of(other_words: Sequence[str], label: int) -> str:
    """A word for a class that no row has."""
    if not other_words:
        return str(label)
    other = other_words[0]
    word = _OPPOSITE_WORDS.get(label_key(other), "positive" if label == POSITIVE else "negative")
    if other.isupper():
        return word.upper()
    return word.capitalize() if other.istitle() else word


def new_labels(index: ReviewIndex) -> dict[CaseRef, NewLabel]:
    """Of the cases whose label the reviews change. Its time grows with the reviews, and not with the rows."""
    if index.reviewed not in _labels_by_reviews:
        relabeller = _Relabeller(index)
        labels = {case: relabeller.new_label(case, review) for case, review in index.reviews.items()}
        _labels_by_reviews[index.reviewed] = {case: label for case, label in labels.items() if label is not None}
    return _labels_by_reviews[index.reviewed]


def corrections_in(index: ReviewIndex) -> Corrections:
    """Those that an evaluation can use. Held-out rows keep their labels, or they would no longer be unseen."""
    included = index.loaded.prepared.imported.validation.included
    by_row = {}
    for case, new in new_labels(index).items():
        if not case.is_incident and included[case.row] and (new.label, index.label(case)) != (UNKNOWN, UNKNOWN):
            by_row[case.row] = new
    return Corrections(by_row)


class _Relabeller:
    """Works out the new labels of one project's cases."""

    def __init__(self, index: ReviewIndex) -> None:
        self._index = index
        self._loaded = index.loaded
        self._words = {label: label_word(index.loaded, label) for label in (POSITIVE, NEGATIVE)}
        self._positives = {label_key(word) for word in _words_for(index.loaded, POSITIVE)}
        self._has_classes = not all(self._words.values())

    def new_label(self, case: CaseRef, review: CaseReview) -> NewLabel | None:
        """None where the label stands: it is confirmed, in doubt or in dispute."""
        asserted = review.asserted_label
        if review.right_label and not case.is_incident:
            if review.right_label == self._loaded.class_of(case.row):
                return None
            return NewLabel(UNKNOWN if asserted == DROPPED else asserted, review.right_label)
        if asserted == DROPPED:
            return NO_LABEL
        if self._has_classes and not case.is_incident:
            verdicts = [standing for standing in self._index.standing(case) if standing.verdict not in ("", "unsure")]
            if verdicts and all(standing.verdict == "label-wrong" for standing in verdicts):
                return self._after_wrong_class(case, verdicts)
        if asserted in (SILENT, self._index.label(case)):
            return None
        return NewLabel(asserted, self._words[asserted]) if self._words[asserted] else NO_LABEL

    def _after_wrong_class(self, case: CaseRef, verdicts: Sequence[Review]) -> NewLabel | None:
        """The label is wrong, and no class is agreed on. The answer is the same whichever class is studied today."""
        if any(review.right_label for review in verdicts):
            return None
        review = verdicts[-1]
        if self._positives == set(review.positives) and review.label not in (None, self._index.label(case)):
            # The data has been mended since.
            return None
        if review.label != NEGATIVE or len(review.positives) != 1:
            return NO_LABEL
        # "Not 8" is wrong, so it is 8. Where the model says a third class, the reviewer may have meant that one.
        name = self._loaded.labelling.class_named(review.positives[0])
        if not name or self._loaded.predicted_class(case.row) not in ("", name):
            return NO_LABEL
        if name == self._loaded.class_of(case.row):
            return None
        return NewLabel(POSITIVE if label_key(name) in self._positives else NEGATIVE, name)
