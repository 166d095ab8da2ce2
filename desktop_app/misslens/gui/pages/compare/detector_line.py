"""The controls of the detector in focus: which of its scores are suspicious, and its threshold."""

from PySide6.QtWidgets import QWidget

from misslens.analysis.detector_options import options_to_remove, options_to_set
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import Entry, Picker, elided_label, label, menu_text, row
from misslens.reports.content.words.detector_names import own_threshold_text, quoted_name
from misslens.reports.content.words.wording import join_sentences

_DIRECTIONS = {"high": "high scores", "low": "low scores"}
_MAX_NAME_LENGTH = 24


class DetectorLine(QWidget):
    """It reads as a sentence: “v2” flags high scores at 0.3, set to raise as many alerts."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._name = ""
        self._subject = label()
        self._preposition = label()
        self.direction = Picker("Its suspicious scores", self._set_direction, characters=10)
        self.threshold = Entry("Its threshold", self._set_threshold, characters=10)
        self.how_set = elided_label(tone="muted")
        self.reset = link("Set it for me", lambda: self._set_threshold(""))
        self.remove = link("", self._remove)
        self.setLayout(
            row(
                self._subject,
                self.direction,
                self._preposition,
                self.threshold,
                self.reset,
                (self.how_set, 1),
                self.remove,
            )
        )

    def draw(self, evaluation: ScoredEvaluation, ranking: Ranking, focus: RankedDetector) -> None:
        if focus.name != self._name:
            # What was being typed was meant for another detector.
            self.threshold.setModified(False)
        self._name = focus.name
        name = quoted_name(ranking, focus, _MAX_NAME_LENGTH)
        is_given = focus.has_given_threshold
        self._subject.setText(f"{name} flags")
        self.direction.offer(_DIRECTIONS, "low" if focus.detector.lower_is_positive else "high")
        self._preposition.setText("in the top" if focus.detector.by_rank else "at")
        self.threshold.show_text(own_threshold_text(evaluation, focus))
        self.reset.setVisible(is_given)
        self.how_set.setText(join_sentences("" if is_given else f"set {focus.how_set}.", focus.caveat))
        self.remove.setText(menu_text(f"Remove {name}"))
        self.remove.setVisible(len(ranking.in_order) > 2)

    def _set_direction(self, direction: str) -> None:
        self._set("compare_direction", direction)

    def _set_threshold(self, text: str) -> None:
        self._set("compare_threshold", text or None)

    def _set(self, setting: str, value: str | None) -> None:
        evaluation = self._workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation):
            self._workspace.change(options_to_set(evaluation, self._name, setting, value))

    def _remove(self) -> None:
        evaluation = self._workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation):
            self._workspace.change(options_to_remove(evaluation, self._name))
