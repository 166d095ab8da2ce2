"""The record of every look at the held-out data."""

from typing import Any

from misslens.evaluation.evaluation import Locks, as_number, as_setting
from misslens.evaluation.settings import Settings
from misslens.project.journal import Event, Journal
from misslens.project.store import Project


def _detector(settings: Settings) -> dict[str, Any]:
    """The same number is another threshold on another score, or in another direction."""
    return {name: getattr(settings, name) for name in ("score", "confidence_of", "lower_is_positive", "strict")}


def _threshold(event: Event) -> float | None:
    return as_number(Settings().changed(threshold=event.detail["threshold"]).threshold or 0.0)


def locks_of(journal: Journal, settings: Settings) -> Locks:
    events = journal.events("lock", "unlock")
    locks = [event for event in events if event.kind == "lock"]
    holds = bool(events) and events[-1].kind == "lock" and events[-1].detail["detector"] == _detector(settings)
    tried = {repr(event.detail): _threshold(event) for event in locks}
    return Locks((_threshold(events[-1]),) if holds else None, tuple(tried.values()), len(events) - len(locks))


def lock(project: Project, who: str, settings: Settings, threshold: float | None) -> None:
    if locks_of(project.journal, settings).locked != (threshold,):
        unlock(project, who)
        project.append([Event("lock", who, {"threshold": str(as_setting(threshold)), "detector": _detector(settings)})])


def unlock(project: Project, who: str) -> None:
    if [event.kind for event in project.journal.events("lock", "unlock")[-1:]] == ["lock"]:
        project.append([Event("unlock", who, {})])
