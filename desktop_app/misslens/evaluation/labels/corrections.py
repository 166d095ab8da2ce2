"""The labels that reviews have changed, and a dataset with those in place of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from misslens.core.formatting import format_count
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.class_predictions import NO_CLASS
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN, Dataset
from misslens.evaluation.data.grades import grade_of


class NewLabel(NamedTuple):
    """A case's label after review."""

    label: int
    """POSITIVE or NEGATIVE; or UNKNOWN for a case that is out of scope."""
    text: str
    """In the label's own words, such as "8" or, if nobody named its class, "not 3". Empty for a case out of scope."""


@dataclass(frozen=True)
class Corrections:
    """The rows whose label differs after review. Two are equal when they change the same rows alike."""

    by_row: Mapping[int, NewLabel]

    def __len__(self) -> int:
        return len(self.by_row)

    @property
    def left_out(self) -> int:
        """How many of the rows lose their label."""
        return sum(new.label == UNKNOWN for new in self.by_row.values())

    @visits_rows
    def applied_to(self, dataset: Dataset) -> Dataset:
        rows = list(self.by_row)
        label = dataset.label.copy()
        label[rows] = [new.label for new in self.by_row.values()]
        classes = dataset.classes
        if classes is not None:
            code_by_name = {name: code for code, name in enumerate(classes.names)}
            true = classes.true.copy()
            true[rows] = [
                NO_CLASS if new.label == UNKNOWN else code_by_name.get(new.text, NO_CLASS)
                for new in self.by_row.values()
            ]
            classes = replace(classes, true=true)
        grade = dataset.grade
        if grade is not None:
            grade = grade.copy()
            grade[rows] = [grade_of(new.text, new.label) for new in self.by_row.values()]
        return replace(dataset, label=label, classes=classes, grade=grade)

    def warning(self, dataset: Dataset, *, has_held_out: bool) -> ResultWarning:
        """Goes with every result that uses them."""
        changes = f"{format_count(len(self) - self.left_out, 'label')} corrected"
        if self.left_out:
            changes += f", and {format_count(self.left_out, 'row')} left out"
        sentences = [f"These figures use the labels after review: {changes}."]
        if has_held_out:
            sentences.append("The held-out rows keep theirs.")
        without_amount = self._count_without_amount(dataset)
        if without_amount:
            sentences.append(f"The cost or weight is 0 or missing for {without_amount:,} of the corrected.")
        return ResultWarning("corrected-labels", " ".join(sentences))

    def _count_without_amount(self, dataset: Dataset) -> int:
        """A file need not price a negative as a miss, and so may not."""
        count = 0
        for row, new in self.by_row.items():
            cost = dataset.amount_fn if new.label == POSITIVE else dataset.amount_fp
            amounts = [column[row] for column in (dataset.weight, cost) if column is not None]
            count += new.label != UNKNOWN and not all(amount > 0 for amount in amounts)
        return count
