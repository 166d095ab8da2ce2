"""One undo history for settings and reviews."""

import time
from dataclasses import dataclass, field

from misslens.evaluation.data.case_ref import CaseRef
from misslens.settings.settings import SPECS, THRESHOLD_RULES, Settings

_ONE_GESTURE_SECONDS = 0.7
_DESCRIPTIONS = {
    "threshold": "the threshold",
    "auto_threshold": "the automatic threshold",
    "where": "the row filter",
    "counts": "the typed counts",
    "metric": "the choice of metrics",
}


class Drag:
    """One press of the mouse button. Its moves are undone together, however long each takes to evaluate."""


Gesture = Drag | str
"""A name stands for moves that follow each other closely."""


@dataclass
class SettingsStep:
    """A change of settings that can be undone."""

    before: Settings
    after: Settings
    gesture: Gesture | None = None
    """What made the change, such as a drag, if its repeats are to be undone together."""
    ended: float = field(default_factory=time.monotonic)

    @property
    def description(self) -> str:
        """What follows "Undo" in the menu."""
        name = self._main_setting_changed()
        if name in _DESCRIPTIONS:
            return _DESCRIPTIONS[name]
        if not SPECS[name].has_own_control:
            return f"“{SPECS[name].label}”"
        return f"“{name.replace('_', ' ')}”"

    def continues(self, earlier: "SettingsStep") -> bool:
        """Whether this is the next move of the gesture that made the earlier step."""
        if self.gesture is None or self.gesture != earlier.gesture:
            return False
        return isinstance(self.gesture, Drag) or self.ended - earlier.ended < _ONE_GESTURE_SECONDS

    def _main_setting_changed(self) -> str:
        before = self.before.stated()
        after = self.after.stated()
        for name in before | after:
            # Narrowing also fixes the threshold, and a rule displaces it, so any other setting says more.
            sets_threshold = name == "threshold" or name in THRESHOLD_RULES
            if not sets_threshold and before.get(name) != after.get(name):
                return name
        return "threshold"


@dataclass
class ReviewStep:
    """Records of the review journal that are undone together."""

    uids: list[str]
    case: CaseRef | None = None
    """The case to go back to."""
    description: str = "the review"
    """What follows "Undo" in the menu."""
    case_count: int = 1
    """At most how many cases it changes."""


Step = SettingsStep | ReviewStep


class History:
    """The steps that can be undone, and those that can be redone."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def add(self, step: Step) -> None:
        """Records a step. The moves of one drag make one step."""
        previous = None if self.undone else self.upcoming(redo=False)
        self.undone.clear()
        if isinstance(step, SettingsStep) and isinstance(previous, SettingsStep) and step.continues(previous):
            previous.after = step.after
            previous.ended = step.ended
        else:
            self.done.append(step)

    def upcoming(self, *, redo: bool) -> Step | None:
        """The step that the next undo, or redo, would take."""
        steps = self.undone if redo else self.done
        return steps[-1] if steps else None

    def mark_taken(self, step: Step, *, redo: bool) -> None:
        """Moves the step to the other list, once it has really been undone or redone."""
        if self.upcoming(redo=redo) is step:
            if redo:
                self.done.append(self.undone.pop())
            else:
                self.undone.append(self.done.pop())
        elif isinstance(step, ReviewStep):
            # A setting was changed while a job took this step, and that leaves nothing to redo.
            if redo:
                self.done.append(step)
            else:
                self.done.remove(step)
