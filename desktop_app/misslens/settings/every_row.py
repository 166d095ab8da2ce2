"""The settings that need every row of a table, and so cannot be used where its engine only counts some of them."""

from misslens.core.errors import InputError, Question
from misslens.settings.current_policy import current_settings, has_same_scale
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name

_REMEDY = "Filter the table with --where, or raise --keep-negatives until all its negatives fit."

AUDIT_DRAWS = "An audit draws single rows at random"

_IN_TIME = "follows each entity's rows through time"
_INCIDENTS = "finds the rows of each incident"
_SECOND_SCORE = "reads a second score of each row"
_JOIN = "joins a file to each row"

NEED_EVERY_ROW = {
    "cluster": "adds up the rows of each cluster",
    "incident": _INCIDENTS,
    "incident_runs": _INCIDENTS,
    "incidents": _INCIDENTS,
    "hold": _IN_TIME,
    "cooldown": _IN_TIME,
    "try_alert_rules": _IN_TIME,
    "warm_up": _IN_TIME,
    "entity": _IN_TIME,
    "query": "ranks the rows of each query",
    "qrels": _JOIN,
    "labels": _JOIN,
    "rater": "sets each row's ratings side by side",
    "label_time": "measures how long each row's label took",
    "predicted": "reads each row's predicted class",
    "confidence_of": "reads each row's predicted class",
    "review_capacity": "puts each day's alerts in a queue",
    "held_out_share": "draws single rows at random",
    "keep_together": "adds up the rows of each cluster",
    "compare": _SECOND_SCORE,
    "compare_file": _SECOND_SCORE,
    "suggest_rules": "tries conditions on every negative",
}
"""What each does. A setting that depends on one of them is refused along with it."""

LABELS_FROM_ELSEWHERE = ("labels", "qrels", "rater", "incidents", "incident")
READ_FILTERED_ROWS = ("incident_runs", "warm_up", "query", "label_time", "predicted", "compare_file")
NEED_WHOLE_TABLE = (*LABELS_FROM_ELSEWHERE, *READ_FILTERED_ROWS)
"""Those of them that no filter helps, since they need the rows that it leaves out too."""


def needs_every_row(what_it_does: str) -> InputError:
    """For whatever would read what the engine did not send of the rows that it counted."""
    return InputError(f"{what_it_does}, and some of this table's rows were only counted.", _REMEDY)


def refuse_what_needs_every_row(settings: Settings) -> None:
    """In the proposed policy or the current one. The way out that is offered lets a project open all the same."""
    name = _first_in_need(settings)
    if name is not None:
        raise _refusal(f"{option_name(name)} {NEED_EVERY_ROW[name]}", name)
    if not settings.current_with:
        return
    current = current_settings(settings)
    name = _first_in_need(current)
    if name is not None:
        raise _refusal(f"The current policy's {option_name(name)} {NEED_EVERY_ROW[name]}", "current_with")
    if not has_same_scale(settings, current) or settings.strict != current.strict:
        raise _refusal(f"The current policy has another detector, which {_SECOND_SCORE}", "current_with")


def _first_in_need(settings: Settings) -> str | None:
    stated = settings.stated()
    return next((name for name in NEED_EVERY_ROW if name in stated), None)


def _refusal(what_it_does: str, setting: str) -> Question:
    # The window shows no remedy beside a question's answers, so it is made part of the cause.
    return Question(str(needs_every_row(what_it_does)), "", [("Do without it", {setting: None})])
