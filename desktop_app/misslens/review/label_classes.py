"""What a verdict asserts about a case's label, under the classes that are positive and negative today."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import label_key
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.labels.case_review import DROPPED, FINDINGS, SILENT, label_asserted_by
from misslens.project.records import Review
from misslens.reading.columns.labels import Labelling


@dataclass(frozen=True)
class LabelClasses:
    """The label values of today's data, each by its `label_key`."""

    positives: frozenset[str]
    negatives: frozenset[str]
    spellings: Mapping[str, str]
    """Of every value, with those that count as neither class."""

    @classmethod
    def of(cls, labelling: Labelling) -> "LabelClasses":
        def keys_meaning(label: int) -> frozenset[str]:
            return frozenset(label_key(value.text) for value in labelling.values if value.meaning == label)

        spellings = {label_key(value.text): value.text for value in labelling.values}
        return cls(keys_meaning(POSITIVE), keys_meaning(NEGATIVE), spellings)

    def spell(self, label: str) -> str:
        """As the data does, if it has this label."""
        return self.spellings.get(label_key(label), label) if label else ""

    def check_is_label(self, text: str) -> None:
        if label_key(text) not in self.spellings:
            labels = quoted_list(sorted(self.spellings.values()))
            raise InputError(f"There is no label {quoted(text)}." + (f" The labels are {labels}." if labels else ""))

    def asserted_label(self, review: Review, current_label: int) -> int:
        """The label that the review asserts in terms of today's classes, coded as by `label_asserted_by`.

        A verdict keeps its meaning when the label is corrected in the data, or when another class is made positive.
        """
        earlier_positives = frozenset(review.positives)
        positive_became_negative = not earlier_positives.isdisjoint(self.negatives)
        is_other_question = positive_became_negative or self._has_widened(earlier_positives)
        if review.verdict == "label-wrong" and review.right_label:
            return self._label_of_right_class(review, is_other_question=is_other_question)
        if positive_became_negative and not self._is_binary():
            if review.verdict in FINDINGS:
                # With more than two label values, the finding does not say which of them the case has.
                return SILENT
            if review.verdict == "label-wrong" and review.label in (POSITIVE, NEGATIVE):
                other_side = (self.positives | self.negatives) - earlier_positives
                return self._common_label(other_side if review.label == POSITIVE else earlier_positives)
        if positive_became_negative and review.verdict in FINDINGS:
            return 1 - label_asserted_by(review.verdict, current_label)

        if review.label is None or is_other_question:
            return label_asserted_by(review.verdict, current_label)
        return label_asserted_by(review.verdict, review.label)

    def _label_of_right_class(self, review: Review, *, is_other_question: bool) -> int:
        key = label_key(review.right_label)
        if key in self.spellings:
            label = self._label_of(key)
            # A row with such a label is not counted.
            return DROPPED if label == UNKNOWN else label
        if is_other_question or not review.positives:
            return SILENT
        # The labels were respelled, or the class has no case left.
        return POSITIVE if key in review.positives else NEGATIVE

    def _label_of(self, key: str) -> int:
        if key in self.positives:
            return POSITIVE
        return NEGATIVE if key in self.negatives else UNKNOWN

    def _common_label(self, keys: Iterable[str]) -> int:
        """The label of a case that is in one of these classes, or SILENT if that depends on which."""
        labels = {self._label_of(key) for key in keys}
        return labels.pop() if labels in ({POSITIVE}, {NEGATIVE}) else SILENT

    def _is_binary(self) -> bool:
        return len(self.positives) == 1 and len(self.negatives) == 1

    def _has_widened(self, earlier_positives: frozenset[str]) -> bool:
        """Whether the positive class has kept a value and gained another. If it kept none, it was only respelled."""
        kept_a_value = not self.positives.isdisjoint(earlier_positives)
        gained_a_value = not self.positives.issubset(earlier_positives)
        return kept_a_value and gained_a_value
