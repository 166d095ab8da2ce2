"""The header's controls for which policies are compared: the score to flag by, and the pin."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from misslens.analysis.choices.score_choice import known_detectors
from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.analysis.explaining.other_scores import other_score_columns
from misslens.core.text import shortened_in_middle
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.state.current_policy import change_score, go_back_to_current, pin_policy, unpin_policy
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import Picker, tooltip_text
from misslens.reports.content.policy.verdict import is_unchanged
from misslens.reports.content.policy.words import policy_text
from misslens.reports.content.words.wording import compared_threshold_text, flags_predicted_class
from misslens.settings.spec import Stage

_MAX_PINNED_LENGTH = 10
_MAX_NAME_LENGTH = 24
_PICKER_PADDING = 40
"""In pixels."""


class ScorePicker(Picker):
    """The column to flag by. It shows only when the data has several that look like scores."""

    def __init__(self, workspace: Workspace, on_columns_found: Callable[[], None]) -> None:
        super().__init__("Score", partial(change_score, workspace), characters=4)
        self._workspace = workspace
        self._search: KeptResult[list[str]] = KeptResult(workspace.jobs, Lane.SCORE_COLUMNS, "", self._take_found)
        self._on_columns_found = on_columns_found
        self._columns: set[str] = set()
        """All that have been offered for this data. A column is judged by the score in force, and must not vanish."""
        self.setToolTip("The score to flag by. A pinned policy stays on its own.")
        self.hide()
        workspace.opened.connect(self._forget)
        workspace.settled.connect(self._take_found)

    def _forget(self) -> None:
        self._search.clear()
        self._columns = set()

    def _take_found(self) -> None:
        """The search waits for a pause, so that it does not delay the first screen."""
        loaded = self._workspace.loaded
        if loaded is None or not loaded.settings.score or not any(columns_without_role(loaded)):
            return
        key = (loaded.table, loaded.settings.key(Stage.CASES))
        found = self._search.get(key, partial(other_score_columns, loaded)) or []
        if not self._columns.issuperset(found):
            self._columns.update(found)
            self._on_columns_found()

    def draw(self, evaluation: ScoredEvaluation) -> None:
        loaded = self._workspace.loaded
        self._columns.update(known_detectors(evaluation))
        is_possible = loaded is not None and evaluation.retrieval is None and not flags_predicted_class(evaluation)
        names = [name for name in loaded.table.names if name in self._columns] if loaded and is_possible else []
        self.setVisible(len(names) > 1)
        if len(names) < 2 or self._workspace.jobs.is_running(Lane.SCORE_CHOICE):
            return
        titles = {name: shortened_in_middle(name, _MAX_NAME_LENGTH) for name in names}
        self.offer(titles, self._workspace.changes.latest.score)
        self.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, titles.values())) + _PICKER_PADDING)
        self.setEnabled(not self._workspace.locked)


class PinButton(QPushButton):
    """Pins the policy. From then on it names the current policy, and its menu has what can be done with that."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setAutoDefault(False)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._pin_if_unpinned)
        self.actions_menu = QMenu(self)
        add = self.actions_menu.addAction
        self._go_back = add("Go back to the current policy", partial(go_back_to_current, workspace))
        self._pin_again = add("Make the proposed policy current", partial(pin_policy, workspace))
        add("Current threshold…", partial(workspace.dialog_wanted.emit, DialogId.CURRENT_THRESHOLD))
        add("Unpin", partial(unpin_policy, workspace))

    def _pin_if_unpinned(self) -> None:
        """Qt can also report the click that opens the menu."""
        if self.menu() is None:
            pin_policy(self._workspace)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        current = evaluation.current
        menu = None if current is None else self.actions_menu
        if self.menu() is not menu:
            self.setMenu(menu)  # type: ignore[arg-type]
        if current is None:
            self.setText("Pin as current")
            self.setToolTip("Keep this as what is in use today, and compare each change with it")
            return
        threshold = compared_threshold_text(current)
        is_bare = current.split is evaluation.split.bare and len(threshold) <= _MAX_PINNED_LENGTH
        self.setText(f"Current: {threshold}" if is_bare else "Current policy")
        self.setToolTip(tooltip_text(policy_text(current.policy, evaluation)))
        differs = not is_unchanged(evaluation)
        self._go_back.setEnabled(differs and not self._workspace.locked)
        self._pin_again.setEnabled(differs)
