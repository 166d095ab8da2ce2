"""Runs: the deliveries of data that a project holds, and which of the settings belong to each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from misslens.core.addresses import DatabaseTable
from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import clean_text, name_key
from misslens.project.records import new_uid, now
from misslens.project.stored_paths import real_path
from misslens.settings.current_policy import DETECTOR_SETTINGS, PART_SETTINGS
from misslens.settings.policy_parts import RuleKind
from misslens.settings.settings import FILE_LISTS, FILES, TOPICS, Settings
from misslens.settings.threshold_value import Threshold
from misslens.settings.topics.comparison import ComparisonSettings
from misslens.settings.topics.held_out import HeldOutSettings

MOST_NAME_LENGTH = 100
_NAMES_SHOWN = 12
_PACKING_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
_NAME_WITHOUT_A_FILE = "first run"

COMPARISON_SETTINGS = tuple(spec.name for spec in TOPICS[ComparisonSettings.topic])
HELD_OUT_SETTINGS = tuple(spec.name for spec in TOPICS[HeldOutSettings.topic])
LAYOUT_SETTINGS = ("sheet", "separator", "encoding", "header_row", "decimal", "quotes", "pad_rows")
_TIME_SPELLINGS = ("day_first", "month_first", "time_unit", "repeated_hour")
_BREAKDOWN_COLUMNS = ("slice", "cross", "search_column", "search_also", "search_skip")
_JOIN_SETTINGS = ("labels_id", "pair_by_row", "unlisted", "incidents_timezone")

INHERITED_SETTINGS = frozenset(
    {*LAYOUT_SETTINGS, *_TIME_SPELLINGS, *_JOIN_SETTINGS, *_BREAKDOWN_COLUMNS, *COMPARISON_SETTINGS}
    - {*FILES, *FILE_LISTS}
    | {"qrels", "texts", "seed", "label_source", "title"}
)
"""A next run starts with these as the run before has them. A change there leaves earlier runs readable."""
OWN_SETTINGS = INHERITED_SETTINGS | {*FILES, *FILE_LISTS, *HELD_OUT_SETTINGS, "from_", "until", "counts", "conclusion"}
"""Each run has its own. All other settings are shared."""
_POLICY_SETTINGS = (*DETECTOR_SETTINGS, "threshold", "top", *PART_SETTINGS)

Location = Path | DatabaseTable | None
"""Where a run's data is. None for a DataFrame or a typed matrix."""


@dataclass(frozen=True)
class Run:
    """One delivery of data."""

    name: str
    location: Location
    own_settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Those of `OWN_SETTINGS` that are stated."""
    policy: Mapping[str, Any] | None = field(default=None, hash=False)
    """As it stood when the run was added; see `policy_options`. None for the first, and one that repeats an older."""
    first_file_names: Mapping[str, str] = field(default_factory=dict, hash=False)
    """By the name of a compared file, the name that the same detector's file had in the first run that had one."""
    fingerprint: str | None = None
    """Of its data, to tell when its file is overwritten or its DataFrame is given again."""
    former_settings: Mapping[str, Any] | None = field(default=None, hash=False)
    """The shared settings as they stood until the next run was added."""
    id: str = field(default_factory=new_uid)
    """What its reviews, audits and locks are filed under. It outlasts a change of name."""
    added: str = field(default_factory=now)

    @property
    def data_path(self) -> Path | None:
        return self.location if isinstance(self.location, Path) else None

    def was_added_under(self, settings: Settings) -> bool:
        """Whether these settings have the policy that was fixed before this run's data was seen."""
        return self.policy is not None and self.policy == policy_options(settings)


def resolved(data: Location) -> Location:
    return real_path(data) if isinstance(data, Path) else data


def own_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in OWN_SETTINGS}


def shared_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in OWN_SETTINGS}


def policy_options(settings: Settings) -> dict[str, Any]:
    """The stated settings that decide what is flagged, as JSON values. Rules that are switched off are left out."""
    stated = settings.stated()
    for kind in RuleKind:
        conditions = stated.pop(kind.value, ())
        in_force = sorted(condition for condition in conditions if condition not in settings.rule_off)
        if in_force:
            stated[kind.value] = in_force
    return {name: stated[name] for name in _POLICY_SETTINGS if name in stated}


def first_run_under(threshold: Threshold | None, runs: Iterable[Run]) -> str | None:
    """The name of the first that was added while this threshold was in force."""
    if threshold is None:
        return None
    stated = Settings(threshold=threshold).stated()["threshold"]
    return next((run.name for run in runs if run.policy and run.policy.get("threshold") == stated), None)


def default_run_name(data: Location) -> str:
    """2025-10.csv.gz gives 2025-10."""
    if data is None:
        return _NAME_WITHOUT_A_FILE
    if isinstance(data, DatabaseTable):
        return _tidied(data.name) or _NAME_WITHOUT_A_FILE
    data = without_packing(data)
    name = data.stem if data.suffix[1:].isalpha() else data.name
    return _tidied(name)[:MOST_NAME_LENGTH] or _NAME_WITHOUT_A_FILE


def without_packing(data: Path) -> Path:
    return data.with_suffix("") if data.suffix.lower() in _PACKING_SUFFIXES else data


def unused_name(name: str, runs: Iterable[Run]) -> str:
    """The name, with a number after it if a run has it already."""
    taken = {name_key(run.name) for run in runs}
    candidate = name
    number = 1
    while name_key(candidate) in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def checked_name(name: str, other_runs: Iterable[Run]) -> str:
    name = _tidied(name)
    if not name:
        raise InputError("A run needs a name.", "Give one, such as its month.")
    if unused_name(name, other_runs) != name:
        raise InputError(f"The project already has a run named {quoted(name)}.", "Give another name.")
    if len(name) > MOST_NAME_LENGTH:
        raise InputError(f"A run's name can have at most {MOST_NAME_LENGTH} characters.", "Give a shorter one.")
    return name


def run_named(name: str, runs: Iterable[Run]) -> Run:
    runs = list(runs)
    for run in runs:
        if name_key(run.name) == name_key(_tidied(name)):
            return run
    latest_first = [run.name for run in reversed(runs)]
    raise InputError(f"The project has no run named {quoted(name)}. It has {quoted_list(latest_first, _NAMES_SHOWN)}.")


def _tidied(name: str) -> str:
    return " ".join(clean_text(name).split())
