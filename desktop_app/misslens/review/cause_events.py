"""The events that make, rename and delete causes and give them conditions, and the rules that follow from them."""

from collections.abc import Sequence

from misslens.core.errors import InputError
from misslens.core.text import clean_text
from misslens.evaluation.labels.cause_rules import ERROR_CELLS, CauseRule, Criterion
from misslens.project.journal import Journal
from misslens.project.records import Event, time_after


def cause_event(journal: Journal, reviewer: str, name: str) -> Event:
    name = clean_cause_name(name)
    return Event("cause", reviewer, {"name": name}, time_after(journal.renames_of(name)))


def rename_event(journal: Journal, reviewer: str, old_name: str, new_name: str) -> Event:
    names = {"old": clean_cause_name(old_name), "new": clean_cause_name(new_name)}
    return Event("rename", reviewer, names, time_after(list(journal.by_uid.values())))


def deletion_event(journal: Journal, reviewer: str, name: str) -> Event:
    name = clean_cause_name(name)
    detail = {"old": name, "uids": [record.uid for record in journal.records_naming(name)]}
    return Event("delete-cause", reviewer, detail, time_after(list(journal.by_uid.values())))


def conditions_event(journal: Journal, reviewer: str, name: str, criteria: Sequence[Criterion]) -> Event:
    """Replaces all of a cause's conditions, and makes the cause if there is none of this name."""
    for criterion in criteria:
        if criterion.cell not in ERROR_CELLS:
            raise InputError("A cause explains misses or false alarms.")
    name = clean_cause_name(name)
    replaced = [event for event in journal.events("conditions") if journal.current_name(event) == name]
    detail = {
        "name": name,
        "conditions": [criterion._asdict() for criterion in criteria],
        "replaces": [event.uid for event in replaced],
    }
    return Event("conditions", reviewer, detail, time_after([*replaced, *journal.renames_of(name)]))


def criteria_in(event: Event) -> list[Criterion]:
    """Those that an event gives a cause. Most kinds give none."""
    if event.kind != "conditions":
        return []
    return [Criterion(entry["cell"], entry["condition"]) for entry in event.detail["conditions"]]


def conditions_in_force(journal: Journal) -> list[Event]:
    """A cause has several after a merge of causes, or when colleagues gave it one without seeing each other's."""
    events = journal.events("conditions")
    replaced_uids = {uid for event in events for uid in event.detail["replaces"]}
    return [event for event in events if event.uid not in replaced_uids and journal.current_name(event)]


def rules_in(journal: Journal) -> list[CauseRule]:
    """The rules in force, under today's names."""
    rules = []
    for event in conditions_in_force(journal):
        rules += [CauseRule(journal.current_name(event), criterion) for criterion in criteria_in(event)]
    return list(dict.fromkeys(rules))


def clean_cause_name(name: str) -> str:
    cleaned = clean_text(name)
    if not cleaned:
        raise InputError("A cause needs a name.")
    return cleaned
