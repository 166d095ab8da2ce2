"""What narrows the queue, as chips that take it away, and the links that keep it as a cause, a slice or a rule."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from misslens.evaluation.scored_evaluation import can_have_rules
from misslens.gui.pages.review.explaining.trying_rules import RULE_HINTS, TRY_AS_A_RULE, try_cause, try_condition
from misslens.gui.state.causes import cause_names, make_cause_from
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Chip, link
from misslens.gui.widgets.controls import menu_text
from misslens.gui.widgets.flow import Flow
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.deciders import decider_name
from misslens.reports.content.words.wording import group_name
from misslens.review.narrowing import condition_of
from misslens.review.selection import QUEUES_OF_COMPARISON, QueueKind, Selection

_LONGEST_CHIP = 48
_ERROR_NAMES: dict[str, str] = {QueueKind.MISSED: "miss", QueueKind.FALSE_ALARMS: "false alarm"}


class NarrowingBar(Flow):
    """Hidden while the whole queue shows."""

    widened = Signal(object)
    """Carries the Selection without what was taken away."""
    kept = Signal()
    """A link was clicked."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown = (Selection(), False)

    def show_selection(self, selection: Selection, *, can_be_kept: bool) -> None:
        if (selection, can_be_kept) == self._shown:
            return
        self._shown = (selection, can_be_kept)
        chips = [] if selection.kind == QueueKind.AUDIT else self._chips(selection)
        links = self._links(selection) if can_be_kept else []
        self.show_widgets([*chips, *links, *self._rule_links(selection, can_be_kept=can_be_kept)])

    def _chips(self, selection: Selection) -> Iterator[QWidget]:
        if selection.detector is not None:
            kind = QueueKind.MISSED if selection.kind in QUEUES_OF_COMPARISON else selection.kind
            yield self._chip(
                _detector_text(selection, self._workspace.loaded), replace(selection, kind=kind, detector=None)
            )
        if selection.cause is not None:
            text = f"cause: {selection.cause}" if selection.cause else "unexplained"
            yield self._chip(text, replace(selection, cause=None))
        if selection.decided_by is not None:
            yield self._chip(
                f"let through by {decider_name(selection.decided_by)}", replace(selection, decided_by=None)
            )
        if selection.group is not None:
            grouping, code = selection.group
            yield self._chip(f"{grouping.name}: {group_name(grouping.values[code])}", replace(selection, group=None))
        for condition in selection.where:
            others = tuple(other for other in selection.where if other != condition)
            yield self._chip(condition, replace(selection, where=others))

    def _chip(self, text: str, without_it: Selection) -> Chip:
        widen = partial(self.widened.emit, without_it)
        return Chip(f"{menu_text(text, _LONGEST_CHIP)}  ×", "accent", widen, f"Stop narrowing to {text}")

    def _links(self, selection: Selection) -> Iterator[QWidget]:
        workspace = self._workspace
        if selection.kind in _ERROR_NAMES:
            make_cause = partial(make_cause_from, workspace, cell=str(selection.kind))
            hint = f"Give a new cause to every {_ERROR_NAMES[selection.kind]} that matches, at any threshold"
            yield link("Make it a cause", partial(self._keep, selection, make_cause), hint)
        hint = "Compare the cases that match with the rest, on the Breakdown page"
        yield link("Make it a slice", partial(self._keep, selection, workspace.slice_wanted.emit), hint)

    def _rule_links(self, selection: Selection, *, can_be_kept: bool) -> Iterator[QWidget]:
        workspace = self._workspace
        cell = str(selection.kind)
        if cell not in RULE_HINTS or not can_have_rules(workspace.evaluation):
            return
        is_narrowed = bool(selection.group or selection.where or selection.search.strip())
        try_rule: Callable[..., None] = partial(try_condition, workspace, cell=cell)
        if selection.cause in cause_names(workspace):
            try_rule = partial(try_cause, self, workspace, str(selection.cause), cell)
            if not is_narrowed:
                yield link(TRY_AS_A_RULE, try_rule, RULE_HINTS[cell])
        if can_be_kept and is_narrowed:
            yield link(TRY_AS_A_RULE, partial(self._keep, selection, try_rule), RULE_HINTS[cell])

    def _keep(self, selection: Selection, use_condition: Callable[[str], None]) -> None:
        loaded = self._workspace.loaded
        if loaded is not None:
            self.kept.emit()
            work = partial(condition_of, loaded, selection)
            self._workspace.jobs.start(Lane.NARROWING, "Writing the condition", work, use_condition)


def _detector_text(selection: Selection, loaded: LoadedData | None) -> str:
    titles = {detector.name: detector.title for detector in (loaded.detectors if loaded else ())}
    title = titles.get(selection.detector or "", selection.detector)
    return f"missed by {title}" if selection.kind == QueueKind.ONLY_FIRST else f"detector: {title}"
