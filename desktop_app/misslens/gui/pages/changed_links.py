"""The cases that only one of the two policies flags, as a line of links."""

from collections.abc import Callable
from functools import partial

from misslens.core.formatting import format_amount
from misslens.evaluation.backtest.policy_change import ChangedCounts, SharedFlags, changed_by_threshold
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import is_dragging
from misslens.gui.widgets.flow import Flow
from misslens.reports.content.words.wording import PENDING
from misslens.review.selection import QUEUE_TITLES, QueueKind, Selection

_QUEUES = (QueueKind.NEWLY_CAUGHT, QueueKind.NEWLY_MISSED, QueueKind.NEW_FALSE_ALARMS, QueueKind.SPARED_FALSE_ALARMS)
"""In the order of `ChangedCounts`."""
_PAGE_QUEUES = (QueueKind.NO_LONGER_PAGED, QueueKind.PAGED_LATER)


class ChangedLinks(Flow):
    """A link for each kind of change that has cases. The counts follow a drag."""

    def __init__(self, workspace: Workspace, lane: Lane, on_counted: Callable[[], None]) -> None:
        links = {
            queue: link("", partial(workspace.cases_wanted.emit, Selection(queue), None), "Open these cases")
            for queue in _PAGE_QUEUES + _QUEUES
        }
        super().__init__(list(links.values()), gap=16)
        self.links = links
        self._shared_flags: KeptResult[SharedFlags] = KeptResult(workspace.jobs, lane, "", on_counted)

    def draw(self, evaluation: ScoredEvaluation) -> ChangedCounts | None:
        """Returns the counts; None while they are being worked out, or if there is nothing to compare with."""
        changed = self._count(evaluation)
        if changed is None and evaluation.against_current is not None:
            # The links keep their places, so that the cards under them hold still.
            for queue, queue_link in self.links.items():
                queue_link.setText(f"{QUEUE_TITLES[queue]}: {PENDING}")
            return None
        counts = (*_count_page_changes(evaluation), *(changed or (0, 0, 0, 0)))
        for (queue, queue_link), count in zip(self.links.items(), counts, strict=True):
            queue_link.setText(f"{QUEUE_TITLES[queue]}: {format_amount(count)}")
            queue_link.setVisible(bool(count))
        # During a drag they may gain a line but lose none, so that the cards under them do not go up and down.
        self.least_height = self.minimumHeight() if is_dragging() else 0
        self.lay_out()
        return changed

    def _count(self, evaluation: ScoredEvaluation) -> ChangedCounts | None:
        change = evaluation.against_current
        unit = evaluation.settings.unit
        if change is None or change.shares_ranking:
            self._shared_flags.clear()
            return None if change is None else changed_by_threshold(change, unit)
        shared_flags = self._shared_flags.get(SharedFlags.key(change, unit), partial(SharedFlags, change, unit))
        return None if shared_flags is None else shared_flags.changed_cases(change)


def _count_page_changes(evaluation: ScoredEvaluation) -> tuple[int, int]:
    """Without a cool-down, the incidents that are no longer paged are the newly missed."""
    change = evaluation.against_current
    incidents = None if change is None else evaluation.page_change(change)
    if change is None or incidents is None or evaluation.settings.unit != "incidents":
        return 0, 0
    return incidents.lost if change.has_cooldown else 0, incidents.later
