"""Settles which column has each role: the one that is named, or else the one that is guessed."""

from dataclasses import replace
from typing import Any, NamedTuple

from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.reading.columns import roles
from misslens.reading.columns.candidates import choose_candidate
from misslens.reading.engine.table import Table
from misslens.reading.guessing.arrival_column import row_time_candidates
from misslens.reading.guessing.class_roles import settle_class_roles
from misslens.reading.guessing.score_doubts import check_guessed_score, probability_behind_decision
from misslens.reading.search.trec import looks_like_trec_run
from misslens.settings.current_policy import TIMED_PARTS, has_current_part
from misslens.settings.parsers import is_daily
from misslens.settings.settings import Settings

_SINGLE_COLUMN_ROLES = (
    "label",
    "score",
    "weight",
    "predicted",
    "confidence_of",
    "time",
    "label_time",
    "split",
    "keep_together",
    "cluster",
    "incident",
    "entity",
    "query",
)


class SettledRoles(NamedTuple):
    """Settings with every needed role filled in, and the column of each role that had to be guessed."""

    settings: Settings
    guessed: dict[str, str]


def settle_roles(table: Table, settings: Settings) -> SettledRoles:
    named = _named_columns(table, settings)
    taken = [*named.values(), *settings.rater, *settings.id, *settings.compare, settings.cost_fn_column]

    guessed_label = _guess_label(table, settings, taken)
    label = named.get("label", guessed_label)
    if label and label == named.get("predicted"):
        raise InputError(f"{quoted(label)} cannot be both the label and the prediction.", "Change --predicted.")
    taken.append(guessed_label)
    named["label"] = label
    settings, guessed_for_classes = settle_class_roles(table, replace(settings, **named), taken)
    if settings.predicted and not settings.score and "predicted" not in guessed_for_classes:
        settings = replace(settings, score=settings.predicted)
    guessed_score = _guess_score(table, settings, taken)
    if label and label == (settings.score or guessed_score):
        raise InputError(f"{quoted(label)} cannot be both the label and the score.", "Change --label or --score.")
    guesses = {"label": guessed_label, "score": guessed_score, "time": _guess_time(table, settings)}
    guessed = {role: name for role, name in guesses.items() if name is not None}

    changes: dict[str, Any] = dict(guessed)
    changes["id"] = tuple(_as_spelt_in(table, name, "id") for name in settings.id)
    changes["rater"] = tuple(_as_spelt_in(table, name, "rater") for name in settings.rater)
    return SettledRoles(replace(settings, **changes), guessed | guessed_for_classes)


def _named_columns(table: Table, settings: Settings) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for role in _SINGLE_COLUMN_ROLES:
        name = getattr(settings, role)
        if name:
            named[role] = _as_spelt_in(table, name, role)
    return named


def _as_spelt_in(table: Table, name: str, role: str) -> str:
    return table.names[table.find_column(name, role)]


def _guess_label(table: Table, settings: Settings, taken: list[str | None]) -> str | None:
    """None when the label is named, or raters or incidents give it."""
    if settings.label or settings.rater or settings.incidents:
        return None
    if looks_like_trec_run(table):
        raise Question(f"{table.name} is a TREC run, which has no labels.", "Give its judgements with --qrels.")
    candidates = roles.label_candidates(table, taken, by_name_only=bool(settings.incident))
    if settings.incident and not candidates:
        return None
    return choose_candidate(table, "label", candidates)


def _guess_score(table: Table, settings: Settings, taken: list[str | None]) -> str | None:
    """None when the score is named. Raters can be compared without one, so they get only a clear guess."""
    if settings.score:
        return None
    candidates = roles.score_candidates(table, taken)
    is_clear = len(candidates) == 1 and "score" in table.names[candidates[0]].lower()
    if settings.rater and not is_clear:
        return None
    probability = probability_behind_decision(table, candidates, settings)
    if probability:
        return probability
    name = choose_candidate(table, "score", candidates)
    if not settings.rater and not settings.confidence_of:
        check_guessed_score(table, name, taken)
    return name


def _guess_time(table: Table, settings: Settings) -> str | None:
    """None when the time is named, is not needed, or is not clear."""
    if settings.time or not needs_time(settings):
        return None
    candidates = row_time_candidates(table, settings.label_time)
    if len(candidates) == 1:
        return table.names[candidates[0]]
    if is_daily(settings.capacity):
        raise InputError("A capacity per day needs a time column.", "Name it with --time.")
    if is_daily(settings.max_alerts):
        raise InputError("An alert budget per day needs a time column.", "Name it with --time.")
    return None


def needs_time(settings: Settings) -> bool:
    has_boundary = settings.from_ or settings.until or settings.warm_up or settings.held_out_from
    has_other_join = settings.id or settings.pair_by_row
    joins_by_time = not has_other_join and bool(settings.compare_file)
    has_timed_policy = any(getattr(settings, name) or has_current_part(settings, name) for name in TIMED_PARTS)
    return any(
        (
            settings.has_incidents,
            settings.period,
            settings.mature_after,
            settings.label_time,
            has_boundary,
            joins_by_time,
            has_timed_policy,
            settings.try_alert_rules,
            is_daily(settings.capacity),
            is_daily(settings.max_alerts),
        )
    )
