"""What a next run needs to know of the run before it, whose file is read only as far as that takes."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from misslens.analysis.analysis import Analysis
from misslens.analysis.change.own_time import confined
from misslens.analysis.connecting import source_at
from misslens.analysis.earlier_names import in_todays_names
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.fewest_digits import with_fewest_digits
from misslens.project.detector_files import successors, with_files_renamed
from misslens.project.records import Review
from misslens.project.runs import shared_options
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data
from misslens.reading.renamed_columns import ask_about_changed_columns
from misslens.review.cause_events import rules_in
from misslens.review.identity.keys import CaseKeys, goes_by_content
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


class LatestRun:
    """A project's latest run, under its own settings and the shared ones as the next run has them."""

    def __init__(self, project: Project, next_settings: Settings) -> None:
        self._project = project
        self._next_settings = next_settings
        old_names = successors(next_settings.compare_file, project.settings.compare_file)
        stated = with_files_renamed(next_settings.stated(), old_names)
        self._settings = Settings().changed(**shared_options(stated)).changed(**project.run.own_settings)
        self._opened: Inputs | None = None

    def close(self) -> None:
        if self._opened is not None:
            self._opened.close()

    @property
    def _inputs(self) -> Inputs:
        location = self._project.run.location
        if location is None:
            raise InputError("It was a DataFrame, of which a project holds no copy.")
        if self._opened is None:
            self._opened = Inputs(source_at(location, self._project))
        return self._opened

    @cached_property
    def _loaded(self) -> LoadedData:
        return confined(load_data(self._inputs, in_todays_names(self._inputs, self._settings)), to_own_time=True)

    def ask_about_columns_of(self, inputs: Inputs) -> None:
        """A run that can no longer be read is no bar to the next."""
        before = self._settings
        now = self._next_settings
        pairs = []
        with suppress(InputError):
            pairs.append((self._inputs.scores(before), inputs.scores(now)))
            if before.labels and now.labels:
                pairs.append((self._inputs.side_file(before.labels, before), inputs.side_file(now.labels, now)))
        conditions = [rule.criterion.condition for rule in rules_in(self._project.journal)]
        for known, table in pairs:
            ask_about_changed_columns(known, table, now, conditions)

    def threshold(self) -> Threshold:
        """Left to a rule or a default, the next run would choose its own, and so test nothing."""
        evaluation = self._evaluation
        # It is the number that the analyst saw and may have shipped, but a lock is on every digit.
        keeps_digits = self._settings.has_held_out or not self._settings.has_threshold_rule
        return evaluation.threshold if keeps_digits else evaluation.shortest(evaluation.threshold)

    def thresholds_by_the_same_rule(self) -> dict[str, Threshold]:
        """Of the compared columns, as they were shown. Another file may hold another detector next time."""
        evaluation = self._evaluation
        if not isinstance(evaluation, ScoredEvaluation) or evaluation.ranking is None:
            return {}
        thresholds = {}
        for row in evaluation.ranking.in_order:
            if (
                row.comparison is not None
                and row.comparison.match.is_by_rule
                and row.name in self._next_settings.compare
            ):
                split = row.point.split
                thresholds[row.name] = with_fewest_digits(row.point.threshold, split.direction, split.rankings)
        return thresholds

    @cached_property
    def _evaluation(self) -> DataEvaluation:
        try:
            analysis = Analysis(self._loaded.settings, self._loaded)
            if self._settings.corrected_labels:
                analysis = analysis.with_project(self._project)
        except InputError as error:
            # A question's answers would be taken for answers about the new file.
            raise InputError(
                f"The threshold is chosen on the run {quoted(self._project.run.name)}, which cannot be read. "
                f"{error.cause}",
                "Give it as a number, with --threshold.",
            ) from None
        evaluation = analysis.evaluation()
        assert isinstance(evaluation, DataEvaluation), "it was loaded from a file"
        return evaluation

    def reviews_given_evidence(self) -> list[Review]:
        """The first release kept nothing of a case but its id, which alone would carry no review to the next run."""
        journal = self._project.journal
        reviews = [
            review
            for review in journal.history([key for key in journal.by_key if not goes_by_content(key)])
            if review.evidence is None and review.run == self._project.run.id
        ]
        if not reviews:
            return []
        try:
            keys = CaseKeys(self._loaded)
            cases = keys.find_cases(review.key for review in reviews)
            found = [(review, case) for review, case in zip(reviews, cases, strict=True) if case is not None]
            evidence = keys.evidence.to_keep([case for _review, case in found])
        except InputError:
            return []
        return [replace(review, evidence=digests) for (review, _case), digests in zip(found, evidence, strict=True)]
