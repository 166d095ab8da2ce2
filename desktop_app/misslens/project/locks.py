"""Locks: a project's record of each policy that was fixed so that its held-out result could be seen."""

from collections.abc import Mapping
from typing import Any

from misslens.evaluation.data.detector import Detector
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.thresholds.policy import Policy
from misslens.project.records import Event, time_after
from misslens.project.store import Project
from misslens.settings.policy_parts import NO_PARTS, FlagRule, PolicyParts, RuleKind
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


def stored_policy(policy: Policy) -> dict[str, Any]:
    """As an event's detail holds it. The threshold is text, since JSON has no infinity."""
    detector = policy.detector
    stored: dict[str, Any] = {
        "threshold": _stored_threshold(policy.threshold),
        "detector": {
            "score": detector.score,
            "confidence_of": detector.confidence_of,
            "lower_is_positive": detector.lower_is_positive,
            "strict": detector.strict,
            "by_rank": detector.by_rank,
        },
    }
    if not policy.parts.is_bare:
        stored["parts"] = _stored_parts(policy.parts)
    return stored


def _stored_threshold(threshold: Threshold) -> str:
    return FLAG_NOTHING.value if threshold is FLAG_NOTHING else repr(float(threshold))


def _stored_parts(parts: PolicyParts) -> dict[str, Any]:
    return {
        "rules": [[rule.kind.value, rule.condition] for rule in parts.rules],
        "auto_threshold": None if parts.auto_threshold is None else _stored_threshold(parts.auto_threshold),
        "review_capacity": parts.review_capacity,
        "hold": parts.hold,
        "cooldown": parts.cooldown,
    }


def policy_in(stored: Mapping[str, Any], todays_names: Mapping[str, str]) -> Policy:
    """Reads what `stored_policy` wrote, for a lock or an audit.

    todays_names: the name of each column that the first release spelled otherwise, by that spelling.
    """
    detector = dict(stored["detector"])
    for role in ("score", "confidence_of"):
        detector[role] = todays_names.get(detector[role], detector[role])
    return Policy(
        detector=Detector(**detector),
        threshold=_threshold_in(stored["threshold"]),
        parts=_parts_in(stored["parts"]) if "parts" in stored else NO_PARTS,
    )


def _threshold_in(stored: str) -> Threshold:
    return FLAG_NOTHING if stored == FLAG_NOTHING.value else float(stored)


def _parts_in(stored: Mapping[str, Any]) -> PolicyParts:
    return PolicyParts(
        rules=tuple(FlagRule(RuleKind(kind), condition) for kind, condition in stored["rules"]),
        auto_threshold=None if stored["auto_threshold"] is None else _threshold_in(stored["auto_threshold"]),
        review_capacity=stored["review_capacity"],
        hold=stored["hold"],
        cooldown=stored["cooldown"],
    )


def read_locks(project: Project, todays_names: Mapping[str, str]) -> Locks:
    """Those of the run that the project is on, since each run has its own held-out rows."""
    events = project.run_events("lock", "unlock")
    locks = [event for event in events if event.kind == "lock"]
    proposed = [policy_in(event.detail, todays_names) for event in locks]
    current = [policy_in(event.detail["current"], todays_names) for event in locks if "current" in event.detail]
    later_current = [policy for policy in current if policy != current[0]]
    is_locked = bool(events) and events[-1].kind == "lock"
    return Locks(
        locked=proposed[-1] if is_locked else None,
        tried=tuple(dict.fromkeys([*proposed, *later_current])),
        unlocks=len(events) - len(locks),
        first_current=current[0] if current else None,
    )


def lock(
    project: Project, who: str, policy: Policy, todays_names: Mapping[str, str], current: Policy | None = None
) -> None:
    """`current` is the pinned policy, whose held-out result is shown beside this one's."""
    project.refresh()
    locks = read_locks(project, todays_names)
    if locks.locked == policy and (current is None or locks.have_shown(current)):
        return
    detail = stored_policy(policy) | {"run": project.run.id}
    if current is not None:
        detail["current"] = stored_policy(current)
    unlocking = [] if locks.locked == policy else _unlock_events(project, who)
    time = time_after([*project.run_events("lock", "unlock"), *unlocking])
    project.append([*unlocking, Event("lock", who, detail, time)])


def unlock(project: Project, who: str) -> None:
    project.refresh()
    project.append(_unlock_events(project, who))


def _unlock_events(project: Project, who: str) -> list[Event]:
    """The one event that ends the lock in force, if there is such a lock."""
    events = project.run_events("lock", "unlock")
    if not events or events[-1].kind != "lock":
        return []
    return [Event("unlock", who, {"run": project.run.id}, time_after(events[-1:]))]
