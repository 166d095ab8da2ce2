"""Each reviewed case's label after review, in the label's own words. It never guesses a class."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from misslens.core.text import YES_OR_NO, label_key, looks_like_number
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.labels.case_review import DROPPED, SILENT, CaseReview
from misslens.evaluation.labels.corrections import NewLabel
from misslens.project.records import Review
from misslens.reading.columns.labels import in_class_order
from misslens.reading.loading import LoadedData

NO_LABEL = NewLabel(UNKNOWN, "")

_OPPOSITE_WORDS = {"1": "0", "0": "1", "true": "false", "false": "true", "yes": "no", "no": "yes"}


def label_word(loaded: LoadedData, label: int) -> str:
    """What the data writes for POSITIVE or NEGATIVE. Empty if that could be any of several classes."""
    words = _words_for(loaded, label)
    if len(words) == 1 or (words and YES_OR_NO.issuperset(map(label_key, words))):
        return words[0]
    if words:
        return _nearest_grade(words, label) if loaded.settings.query else ""
    stated = loaded.settings.positive if label == POSITIVE else loaded.settings.negative
    return stated[0] if stated else _opposite_of(_words_for(loaded, 1 - label), label)


def side_name(loaded: LoadedData, label: int) -> str:
    """As `label_word`, or else such as "fraud or abuse" and "not 8"."""
    positives = " or ".join(_words_for(loaded, POSITIVE) or loaded.settings.positive) or "positive"
    return label_word(loaded, label) or (positives if label == POSITIVE else f"not {positives}")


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


class Relabeller:
    """Puts into words the labels that reviews assert. It never decides which side a case is on."""

    def __init__(self, loaded: LoadedData) -> None:
        self._loaded = loaded
        self._words = {label: label_word(loaded, label) for label in (POSITIVE, NEGATIVE)}
        self._names = {label: side_name(loaded, label) for label in (POSITIVE, NEGATIVE)}
        self._positives = {label_key(word) for word in _words_for(loaded, POSITIVE)}
        self._has_classes = not all(self._words.values())
        # There can be a thousand classes, and thousands of reviews that ask the same.
        self._only_class_left = cache(self._find_only_class_left)

    def as_understood(self, case: CaseRef, blank: Review) -> Review:
        """A blank review for the verdict label-wrong with no class named, which as a rule means the other side.

        But a 3 that the model takes for a 5 need not be an 8 because the eights are studied. It is only no 3.
        """
        if case.is_incident or blank.label != NEGATIVE:
            return blank
        own_class = self._loaded.class_of(case.row)
        predicted = self._loaded.predicted_class(case.row)
        if not own_class or predicted in ("", own_class) or label_key(predicted) in self._positives:
            return blank
        return replace(blank, label=POSITIVE, positives=(label_key(own_class),))

    def new_label(self, case: CaseRef, label: int, review: CaseReview, standing: Sequence[Review]) -> NewLabel | None:
        """None where the data's label stands: it is confirmed, in doubt or in dispute."""
        asserted = review.asserted_label
        if review.right_label and not case.is_incident:
            if review.right_label == self._loaded.class_of(case.row):
                return None
            return NewLabel(UNKNOWN if asserted == DROPPED else asserted, review.right_label)
        if asserted == DROPPED:
            return NO_LABEL
        side = label if asserted == SILENT else asserted
        if side == UNKNOWN:
            return None
        if not self._has_classes or case.is_incident:
            return None if side == label else NewLabel(side, self._names[side])
        own_class = self._loaded.class_of(case.row)
        unnamed = self._wrong_without_a_class(label, standing)
        if side == label and (unnamed is None or not own_class):
            return None
        name = self._words[side] if unnamed is None else self._only_class_left(unnamed.positives, unnamed.label, side)
        if name and name == own_class:
            return None
        return NewLabel(side, name or (f"not {own_class}" if own_class else self._names[side]))

    def _wrong_without_a_class(self, label: int, standing: Sequence[Review]) -> Review | None:
        """The latest verdict, if all say only that the label is wrong, and the data has not been mended since."""
        verdicts = [review for review in standing if review.verdict not in ("", "unsure")]
        if not verdicts or any(review.verdict != "label-wrong" or review.right_label for review in verdicts):
            return None
        latest = verdicts[-1]
        is_mended = self._positives == set(latest.positives) and latest.label not in (None, label)
        return None if is_mended else latest

    def _find_only_class_left(self, positives_then: tuple[str, ...], label_then: int | None, side: int) -> str:
        """If "not 8" is wrong, it is an 8, whichever class is studied today. Empty if several classes are left."""
        was_positive = label_then == POSITIVE
        classes = self._loaded.labelling.classes
        left = [name for name in classes if (label_key(name) in positives_then) != was_positive]
        if len(left) == 1 and (label_key(left[0]) in self._positives) == (side == POSITIVE):
            return left[0]
        return self._words[side] if self._positives == set(positives_then) else ""
