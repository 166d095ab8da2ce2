"""What the import step proposes for a new file. It is worked out afresh after each edit, so none of it goes stale."""

from collections.abc import Callable, Collection, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from misslens.reading.columns import roles
from misslens.reading.columns.id_columns import guess_id
from misslens.reading.engine.table import Table
from misslens.reading.loading import LoadedData
from misslens.settings.settings import EXCLUSIVE_GROUPS, Settings
from misslens.settings.spec import ExclusiveGroup

RecallMapping = Callable[[Sequence[str]], Mapping[str, Any]]
"""Gives the settings that were remembered for a file with these column names."""

CLASS_SETTINGS = ("positive", "negative", "unknown", "rest_negative")
_SCORE_MEANINGS = EXCLUSIVE_GROUPS[ExclusiveGroup.SCORE_MEANING]
SCORE_READING_SETTINGS = ("lower_is_positive", *_SCORE_MEANINGS)
_LABEL_SETTINGS = ("label", *CLASS_SETTINGS, "rater", "consensus")
_SCORE_SETTINGS = ("score", "predicted", "id", "weight", "weight_kind", "cluster", "strict", *_SCORE_MEANINGS, "query")
_REMEMBERED_SETTINGS = (*_LABEL_SETTINGS, *_SCORE_SETTINGS)
"""What is remembered for files with the same columns. How a file writes numbers and dates is asked of each."""
_DESCRIBED_BY = {
    "label": CLASS_SETTINGS,
    "rater": ("consensus", *CLASS_SETTINGS),
    "score": (*SCORE_READING_SETTINGS, "strict"),
    "weight": ("weight_kind",),
}
"""For a role, the settings that hold only for the column that had it."""
_EXCLUSIVE_ROLES = ("label", "score", "weight", "id", "rater")
"""A column has at most one of these."""


class Origin(StrEnum):
    """Where a setting came from, if not from the analyst. The value is the word that marks it."""

    PROPOSED = "proposed"
    REMEMBERED = "remembered"


class Proposals(NamedTuple):
    """Settings to offer, and where they came from."""

    settings: dict[str, Any]
    origin: Origin


class ColumnMapping(NamedTuple):
    """A file's own columns, and the settings to propose for the next file that has them."""

    columns: Sequence[str]
    settings: dict[str, Any]


def mapping_to_remember(loaded: LoadedData, *, with_direction: bool) -> ColumnMapping:
    """The direction is worth remembering only if the analyst gave it."""
    settings = loaded.settings
    joined = loaded.opened.joined
    labels_come_apart = settings.labels or settings.incidents
    names = _SCORE_SETTINGS if labels_come_apart else _REMEMBERED_SETTINGS
    remembered = {name: value for name, value in settings.stated().items() if name in names}
    if with_direction:
        remembered["lower_is_positive"] = settings.lower_is_positive
    return ColumnMapping(joined.scores_file_columns if joined else loaded.table.names, remembered)


def propose_roles(
    table: Table, labels: Table | None, own: Settings, decided: Collection[str], remembered: Mapping[str, Any]
) -> Proposals:
    """The remembered roles or else the likely ones, as far as they fit the analyst's `own` settings.

    decided: the settings that the analyst gave or cleared.
    """
    if own.qrels:
        return Proposals({}, Origin.PROPOSED)
    likely = {"id": guess_id(table), "weight": roles.guess_weight(table)}
    offered = dict(remembered) or {role: name for role, name in likely.items() if name}
    unfit = set(decided)
    stated = own.stated()
    for group in EXCLUSIVE_GROUPS.values():
        if any(name in stated for name in group):
            unfit.update(group)
    for role in _EXCLUSIVE_ROLES:
        columns = _as_columns(offered.get(role))
        if columns and not _role_fits(role, columns, own, decided):
            unfit.update((role, *_DESCRIBED_BY.get(role, ())))
    if labels is not None and not _can_join(_as_columns(offered.get("id")), labels, own):
        unfit.add("id")
    fitting = {name: value for name, value in offered.items() if name not in unfit}
    return Proposals(fitting, Origin.REMEMBERED if remembered else Origin.PROPOSED)


def _role_fits(role: str, columns: Sequence[str], own: Settings, decided: Collection[str]) -> bool:
    if role in ("label", "rater") and (own.labels or own.incidents):
        return False
    if role in decided:
        return _as_columns(getattr(own, role)) == columns
    if role in ("label", "rater") and (own.label or own.rater):
        return False
    taken = {column for other in _EXCLUSIVE_ROLES for column in _as_columns(getattr(own, other))}
    return taken.isdisjoint(columns)


def _can_join(id_columns: Sequence[str], labels: Table, own: Settings) -> bool:
    return own.pair_by_row or bool(own.labels_id) or all(labels.has_column(name) for name in id_columns)


def _as_columns(value: str | Sequence[str] | None) -> tuple[str, ...]:
    if isinstance(value, str):
        return (value,)
    return tuple(value or ())
