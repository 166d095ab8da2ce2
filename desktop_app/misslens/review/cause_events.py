"""The events that make, rename and delete causes and give them conditions, and the rules that follow from them."""

from collections.abc import Sequence

from misslens.core.errors import InputError
from misslens.core.text import clean_text
from misslens.evaluation.labels.cause_rules import ERROR_CELLS, CauseRule, Criterion
from misslens.project.journal import Event, Journal, renamed_to, time_after

_KINDS_THAT_SHAPE_RULES = ("conditions", "rename", "delete-cause")


def cause_event(journal: Journal, reviewer: str, name: str) -> Event:
    name = clean_cause_name(name)
    return Event("cause", reviewer, {"name": name}, time_after(journal.renames_of(name)))


def rename_event(journal: Journal, reviewer: str, old_name: str, new_name: str) -> Event:
    names = {"old": clean_cause_name(old_name), "new": clean_cause_name(new_name)}
    return Event("rename", reviewer, names, time_after(list(journal.by_uid.values())))


def deletion_event(journal: Journal, reviewer: str, name: str) -> Event:
    return Event("delete-cause", reviewer, {"old": clean_cause_name(name)}, time_after(list(journal.by_uid.values())))


def conditions_event(journal: Journal, reviewer: str, name: str, criteria: Sequence[Criterion]) -> Event:
    """Replaces all of a cause's conditions, and makes the cause if there is none of this name."""
    for criterion in criteria:
        if criterion.cell not in ERROR_CELLS:
            raise InputError("A cause explains misses or false alarms.")
    detail = {"name": clean_cause_name(name), "conditions": [criterion._asdict() for criterion in criteria]}
    return Event("conditions", reviewer, detail, time_after(journal.events(*_KINDS_THAT_SHAPE_RULES)))


def criteria_in(event: Event) -> list[Criterion]:
    """Those that an event gives a cause. Most kinds give none."""
    if event.kind != "conditions":
        return []
    return [Criterion(entry["cell"], entry["condition"]) for entry in event.detail["conditions"]]


def rules_in(journal: Journal) -> list[CauseRule]:
    """The rules in force, under today's names. Merging two causes keeps the conditions of both."""
    rules: list[CauseRule] = []
    for event in journal.events(*_KINDS_THAT_SHAPE_RULES):
        if event.kind == "conditions":
            name = event.detail["name"]
            rules = [rule for rule in rules if rule.cause != name]
            rules += [CauseRule(name, criterion) for criterion in criteria_in(event)]
        else:
            old_name = event.detail["old"]
            rules = [rule._replace(cause=renamed_to(event)) if rule.cause == old_name else rule for rule in rules]
    return list(dict.fromkeys(rule for rule in rules if rule.cause))


def clean_cause_name(name: str) -> str:
    cleaned = clean_text(name)
    if not cleaned:
        raise InputError("A cause needs a name.")
    return cleaned
