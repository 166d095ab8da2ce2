"""The things that the result can be compared with. Each has a card that starts, changes and ends its comparison."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from misslens.analysis.explaining.other_scores import other_score_columns
from misslens.core.formatting import format_amount, format_count, quoted
from misslens.evaluation.backtest.policy_change import ChangedCounts
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.changed_links import ChangedLinks
from misslens.gui.state.current_policy import pin_policy
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link, primary_button
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import box, button, clear_layout, column, label, menu_text, row
from misslens.reports.content import comparisons
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.outcome_tables import unrevealed_held_out_table
from misslens.reports.content.policy.words import policy_line, policy_text
from misslens.reports.content.wording import detector_names, proposal_name, threshold_text
from misslens.review.selection import QueueKind, Selection
from misslens.settings.settings import HELD_OUT_SOURCES

_HELD_OUT_SHARE = 0.3
_MOST_COLUMNS_OFFERED = 3
_MAX_NAME_LENGTH = 24
_MAX_POLICY_LENGTH = 180


class Source(Card):
    """Something to compare with. Until it is set, its card says what it is for and offers a start in one click."""

    invitation: str
    dialog: DialogId
    setting_names: tuple[str, ...]
    """Clearing these ends the comparison."""

    def __init__(self, workspace: Workspace, title: str, other_ways: str) -> None:
        """`other_ways` is the text of the link to the dialog, beside the quick start."""
        super().__init__(title)
        self.workspace = workspace
        self.title = title
        self.words = label(tone="muted", wrap=True)
        self.starts = column(spacing=6)
        self.follow_ups = QWidget()
        """What can be done with the result. The page puts it under the table."""

        open_dialog = partial(workspace.dialog_wanted.emit, self.dialog)
        self.remove = link("Remove", partial(workspace.change, dict.fromkeys(self.setting_names)))
        self._before_set = box(column(self.starts, link(other_ways, open_dialog)))
        self._once_set = box(row(link("Change…", open_dialog), self.remove, None, spacing=16))
        self.body.addLayout(column(self.words, self._before_set, self._once_set, None))

    def draw(self, evaluation: ScoredEvaluation) -> None:
        is_set = self.is_set(evaluation)
        self.words.setText(self.describe(evaluation) if is_set else self.invitation)
        self._before_set.setVisible(not is_set)
        self._once_set.setVisible(is_set)

    def is_set(self, evaluation: ScoredEvaluation) -> bool:
        return any(getattr(evaluation.settings, name) is not None for name in self.setting_names)

    def has_result(self, evaluation: ScoredEvaluation) -> bool:
        return self.is_set(evaluation)

    def describe(self, evaluation: ScoredEvaluation) -> str:
        """Says what it is set to."""
        raise NotImplementedError

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        raise NotImplementedError

    def _offer_follow_ups(self, *widgets: QWidget) -> None:
        self.follow_ups.setLayout(row(*widgets, None, spacing=16))


class CurrentPolicy(Source):
    """The policy in use today. While both are bare thresholds, nothing speaks of policies."""

    invitation = "Pin what is in use today. Then change it, and see what is gained and lost."
    dialog = DialogId.CURRENT_THRESHOLD
    setting_names = ("current",)

    def __init__(self, workspace: Workspace, on_counted: Callable[[], None]) -> None:
        super().__init__(workspace, "Current threshold", "Type another…")
        self._pin = button("", partial(pin_policy, workspace))
        self.starts.addWidget(self._pin)
        self.changed_links = ChangedLinks(workspace, Lane.CHANGES_ON_COMPARE, on_counted)
        self.follow_ups.setLayout(row(self.changed_links))
        self._changed: ChangedCounts | None = None

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        change = evaluation.against_current
        self.title = "Current threshold" if change is None or change.is_of_thresholds else "Current policy"
        self.set_title(self.title)
        self._pin.setText(f"Pin this {proposal_name(evaluation)}")
        self._changed = self.changed_links.draw(evaluation)

    def has_result(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.against_current is not None

    def describe(self, evaluation: ScoredEvaluation) -> str:
        current = evaluation.current
        assert current is not None
        if current.split is evaluation.split.bare:
            return f"Pinned at {threshold_text(current.threshold, evaluation)}."
        in_full = policy_text(current.policy, evaluation)
        return (
            in_full if len(in_full) <= _MAX_POLICY_LENGTH else f"Pinned at {policy_line(current.policy, evaluation)}."
        )

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        return comparisons.with_current(evaluation, self._changed)


class SecondDetector(Source):
    """Another detector's scores on the same cases."""

    invitation = "Set another detector's scores against these, on the same cases."
    dialog = DialogId.SECOND_DETECTOR
    setting_names = ("compare", "compare_file")

    def __init__(self, workspace: Workspace, on_columns_found: Callable[[], None]) -> None:
        super().__init__(workspace, "Second detector", "Choose a column or a file…")
        self._columns: KeptResult[list[str]] = KeptResult(workspace.jobs, Lane.OTHER_SCORES, "", on_columns_found)
        self._offered_columns: list[str] = []
        self._only_first = self._build_queue_link(QueueKind.ONLY_FIRST)
        self._only_second = self._build_queue_link(QueueKind.ONLY_SECOND)
        self._offer_follow_ups(self._only_first, self._only_second)

    def _build_queue_link(self, queue: QueueKind) -> QPushButton:
        return link("", partial(self.workspace.cases_wanted.emit, Selection(queue), None), "Open these cases")

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        loaded = self.workspace.loaded
        if loaded is not None and not self.is_set(evaluation):
            self._offer_columns(self._columns.get(loaded.prepared, partial(other_score_columns, loaded)) or [])
        first_name, second_name = detector_names(evaluation)
        discordant = None if evaluation.comparison is None else evaluation.comparison.discordant
        self._only_first.setText(_caught_only_by(first_name, discordant.positives.only_first if discordant else None))
        self._only_second.setText(
            _caught_only_by(second_name, discordant.positives.only_second if discordant else None)
        )

    def _offer_columns(self, names: list[str]) -> None:
        if names == self._offered_columns:
            return
        self._offered_columns = names
        clear_layout(self.starts)
        for name in names[:_MOST_COLUMNS_OFFERED]:
            text = menu_text(f"Compare with {quoted(name, _MAX_NAME_LENGTH)}")
            self.starts.addWidget(button(text, partial(self.workspace.change, {"compare": name}), name))

    def describe(self, evaluation: ScoredEvaluation) -> str:
        _, second_name = detector_names(evaluation)
        return f"The scores of {quoted(second_name)}."

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        return comparisons.with_second_detector(evaluation)


def _caught_only_by(name: str, count: float | None) -> str:
    """There is no count while the threshold is dragged."""
    text = f"Caught only by {quoted(name, _MAX_NAME_LENGTH)}"
    return menu_text(text if count is None else f"{text}: {format_amount(count)}")


class HeldOutRows(Source):
    """Rows that had no say in the choice of threshold."""

    invitation = "A threshold looks better on the rows it was chosen on. Set some aside, choose, and judge it on those."
    dialog = DialogId.HELD_OUT
    setting_names = tuple(HELD_OUT_SOURCES)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Held-out rows", "By date, column or file…")
        hold_out = partial(workspace.change, {"held_out_share": _HELD_OUT_SHARE})
        self.starts.addWidget(button(f"Hold out {_HELD_OUT_SHARE:.0%} at random", hold_out))
        self._lock = primary_button("Lock and reveal", partial(workspace.set_locked, True))
        self._offer_follow_ups(self._lock)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        self._lock.setVisible(evaluation.held_out is None)
        self.remove.setVisible(evaluation.held_out is None)

    def describe(self, evaluation: ScoredEvaluation) -> str:
        assert evaluation.prepared.held_out is not None
        rows = format_count(evaluation.prepared.held_out.row_counts.read, "row is", "rows are")
        return f"{rows} set aside."

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        comparison = comparisons.with_held_out(evaluation)
        if comparison is None or evaluation.held_out is not None:
            return comparison
        advice = f"Settle on a {proposal_name(evaluation)} first: the report counts each one that is tried."
        return Comparison(comparison.verdict, advice, unrevealed_held_out_table(evaluation))
