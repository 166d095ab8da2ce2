"""Reading every detector of an analysis, by the same steps, from the main file or from one of its own."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.errors import Question
from misslens.core.formatting import format_count, quoted
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.comparison.stated_values import option_with_value, values_by_detector
from misslens.evaluation.data.dataset import DetectorScores, Times
from misslens.evaluation.data.detector import Detector, main_detector
from misslens.reading.cases.reading_warnings import many_classes_warning
from misslens.reading.columns.class_predictions import read_predicted_decisions
from misslens.reading.columns.labels import Labelling, read_label_groups
from misslens.reading.columns.numbers import read_limits
from misslens.reading.columns.scores import read_score_column, read_scores
from misslens.reading.columns.stray_words import assigned_words
from misslens.reading.compared.compared_columns import find_compared_columns
from misslens.reading.compared.compared_files import ComparedFiles
from misslens.reading.compared.detector_titles import titled_after_files
from misslens.reading.compared.other_runs import ranked_once
from misslens.reading.engine.table import Table
from misslens.reading.inputs import Inputs
from misslens.reading.search.trec import SCORE_FROM_RANK
from misslens.settings.settings import Settings


@dataclass
class DetectorReader:
    """Reads detectors for the rows of the main table, and gathers the warnings that this raises."""

    inputs: Inputs
    table: Table
    times: Times | None
    labelling: Labelling
    settings: Settings
    warnings: tuple[ResultWarning, ...] = ()

    @cached_property
    def _files(self) -> ComparedFiles:
        return ComparedFiles(self.inputs, self.table, self.times, self.settings)

    def read_all(self, row_count: int) -> tuple[DetectorScores, ...]:
        """The main detector, and then those compared with it. Without a score, the main one has only NaNs."""
        main = main_detector(self.settings)
        main_scores = self.read(main) if main.score else DetectorScores(main, np.full(row_count, np.nan))
        compared = [self.read(detector) for detector in self._compared_detectors(main)]
        self.warnings += self._files.warnings
        for scores in compared:
            self._warn_of_many_classes(scores.detector, main)
        return titled_after_files((main_scores, *compared), self.inputs.source, self.settings)

    def _warn_of_many_classes(self, compared: Detector, main: Detector) -> None:
        """Unless the main detector raises the same warning."""
        warning = many_classes_warning(self._table_of(compared), compared.confidence_of, self.labelling)
        if warning and not many_classes_warning(self.table, main.confidence_of, self.labelling):
            self.warnings += (replace(warning, text=f"{quoted(compared.name)} is a confidence. {warning.text}"),)

    def read(self, detector: Detector) -> DetectorScores:
        source = self._table_of(detector)
        if detector.score and detector.score == self.settings.predicted and detector.file is None:
            return DetectorScores(detector, read_predicted_decisions(source, detector, self.labelling, self.settings))
        score = read_scores(source, detector, self.labelling, self.settings)
        rows = None if detector.file is None else self._files.rows_in(source, detector.file)
        if rows is not None:
            score = np.where(rows >= 0, score[rows], score.dtype.type(np.nan))
        limits = read_limits(source, detector.score, self.settings, assigned_words(self.settings))
        return DetectorScores(detector, score, limits)

    def _table_of(self, detector: Detector) -> Table:
        if detector.file is None:
            return self.table
        table = self._files.open(detector.file)
        if not self.settings.qrels:
            return table
        return ranked_once(self.inputs, table, detector.score or "", lower_is_better=detector.lower_is_positive)

    def _compared_detectors(self, main: Detector) -> list[Detector]:
        """Each is read like the main one, except where its own settings differ."""
        if not self.settings.compares_detectors:
            return []
        files = {path: self._files.open(path) for path in self.settings.compare_file}
        detectors = [
            replace(main, score=found.column, file=found.file, name=found.name)
            for found in find_compared_columns(self.table, files, self.settings)
        ]
        directions = values_by_detector(self.settings, "compare_direction", detectors)
        confidences = values_by_detector(self.settings, "compare_confidence_of", detectors)
        completed = []
        for detector in detectors:
            direction = directions.get(detector.name)
            if direction is None and detector.score == SCORE_FROM_RANK:
                direction = "high"
            lower_is_positive = main.lower_is_positive if direction is None else direction == "low"
            confidence_of = self._confidence_of(detector, confidences.get(detector.name), detectors)
            completed.append(replace(detector, lower_is_positive=lower_is_positive, confidence_of=confidence_of))
        return completed

    def _confidence_of(self, detector: Detector, stated: str | None, detectors: list[Detector]) -> str | None:
        """Its column of predicted classes. Until now it has the main detector's."""
        source = self._table_of(detector)
        if stated == "none":
            return None
        if stated is not None:
            source.find_column(stated, "compare_confidence_of")
            return stated
        if detector.confidence_of is None:
            return None
        column = source.find_column(detector.score or "")
        if self._is_laid_out_like_main(source, column, detector.confidence_of):
            return detector.confidence_of
        if self._could_be_a_confidence(source, column, detector.confidence_of):
            raise self._confidence_question(detector, detector.confidence_of, detectors)
        return None

    def _is_laid_out_like_main(self, source: Table, column: int, predicted_class: str) -> bool:
        """Whether the column is surely, like the main score, the confidence in the class that is predicted there."""
        main_score = self.settings.score or ""
        if source is not self.table:
            return (
                source.has_column(predicted_class)
                and source.has_column(main_score)
                and source.find_column(main_score) == column
            )
        main_confidence = read_score_column(source, source.find_column(main_score), self.labelling, self.settings)
        own_score = read_score_column(source, column, self.labelling, self.settings)
        return np.array_equal(main_confidence, own_score, equal_nan=True)

    def _could_be_a_confidence(self, source: Table, column: int, predicted_class: str) -> bool:
        """Among k classes the winner's confidence is at least 1/k, and a probability of one class soon falls lower."""
        predicted_values = read_label_groups(
            self.table, self.table.find_column(predicted_class, "confidence_of")
        ).values
        classes = max(2, len(predicted_values) - 1)
        score = read_score_column(source, column, self.labelling, self.settings)
        # The allowance is for a confidence that was rounded down, as 1/3 is to 0.33.
        return not ((score < 1 / classes - 0.01) | (score > 1)).any()

    def _confidence_question(self, detector: Detector, predicted_class: str, detectors: list[Detector]) -> Question:
        answer = partial(option_with_value, self.settings, "compare_confidence_of", detectors, detector.name)
        choices = [("It is the positive class's score", answer("none"))]
        if self._table_of(detector).has_column(predicted_class):
            choices.append((f"It is the confidence in {predicted_class}", answer(predicted_class)))
        return Question(
            f"The first score is the confidence in the class that {quoted(predicted_class)} names, and "
            f"{quoted(detector.name)} could be a confidence too. Which class is it for?",
            "Name its column of predicted classes with --compare-confidence-of, or give that option “none”.",
            choices,
        )


def missing_score_warnings(
    detectors: tuple[DetectorScores, ...], kept: Mask, settings: Settings
) -> list[ResultWarning]:
    """For each compared detector that lacks scores which the main one has."""
    treatment = "counts them as not flagged" if settings.unscored == "unflagged" else "leaves them out"
    warnings = []
    for scores in detectors[1:]:
        missing = int(np.count_nonzero(np.isnan(scores.score) & ~np.isnan(detectors[0].score) & kept))
        if missing:
            subject = "The second detector" if len(detectors) == 2 else quoted(scores.detector.name)
            text = f"{subject} has no score for {format_count(missing, 'row')}; the comparison {treatment}."
            warnings.append(ResultWarning("comparison-incomplete", text))
    return warnings
