"""The import step's questions in the window's words, with the answers that only the window can offer."""

from collections.abc import Sequence
from typing import NamedTuple

from misslens.analysis.choices.preview import Preview
from misslens.core.errors import Choice, InputError
from misslens.evaluation.data.dataset import POSITIVE
from misslens.gui.dialogs.fields import as_question, settings_named_in
from misslens.gui.dialogs.importing.preview_content import settings_to_show
from misslens.reading.columns.labels import LabelQuestion
from misslens.reading.columns.roles import is_time_like

BROWSE_FOR = "browse_for"
"""The key of an answer that opens the file chooser. Its value is the setting that takes the file."""

_LABELS_ELSEWHERE: Choice = ("The labels are in another file…", {BROWSE_FOR: "labels"})
_LABELS_IN_LOG: Choice = ("They are in an incident log…", {BROWSE_FOR: "incidents"})
_JUDGEMENTS: Choice = ("Choose the judgements…", {BROWSE_FOR: "qrels"})


class ImportQuestion(NamedTuple):
    """A question, its answers, and the other ways out, which are buttons however many answers there are."""

    text: str
    choices: Sequence[Choice]
    other_ways: Sequence[Choice] = ()


def import_question(preview: Preview, error: InputError) -> ImportQuestion:
    if isinstance(error, LabelQuestion):
        return ImportQuestion(f"{error.cause} Assign each under “Label values”.", _class_answers(preview))
    text, choices = as_question(error)
    named = settings_named_in(error)
    settings = preview.settings
    offered = {name for _text, options in choices for name, value in options.items() if value}

    other_ways = []
    has_every_row = preview.table is None or not preview.table.is_first_rows
    if "label" in {*named, *offered} and not settings.labels and not settings.qrels and has_every_row:
        other_ways.append(_LABELS_ELSEWHERE)
        if not settings.incidents and _has_times(preview):
            other_ways.append(_LABELS_IN_LOG)
    if "qrels" in named and not settings.qrels:
        other_ways.append(_JUDGEMENTS)

    role = named[0] if named else None
    columns = _columns_for(role, preview)
    # Clearing a setting that is not stated would only bring the same question back.
    stated = settings.stated()
    useful = [choice for choice in choices if any(value or name in stated for name, value in choice[1].items())]
    has_own_answers = role in offered or (role == "score" and bool(choices))
    if role is None or has_own_answers or not columns:
        return ImportQuestion(text, choices, other_ways)
    prompt = " Which of them holds the same ids?" if role == "labels_id" else ""
    column_choices = [(name, {role: name}) for name in columns]
    return ImportQuestion(error.cause + prompt, column_choices, [*useful, *other_ways])


def _has_times(preview: Preview) -> bool:
    table = preview.table
    return table is not None and any(is_time_like(table, column) for column in table.all_columns)


def _columns_for(role: str | None, preview: Preview) -> Sequence[str]:
    """The columns of which any one could answer a question about this role."""
    settings = preview.settings
    if role == "labels_id" and len(settings.id) <= 1:
        return preview.labels_file_columns
    if role == "label" and settings.labels:
        return preview.labels_file_columns
    if role == "id" and not settings.id:
        return preview.own_columns
    if role in ("label", "score"):
        shown = settings_to_show(preview)
        taken = {shown.score if role == "label" else shown.label, *shown.id}
        return [name for name in preview.own_columns if name not in taken]
    return ()


def _class_answers(preview: Preview) -> list[Choice]:
    """Ways to settle all the unassigned label values at once. There are none until some value is positive."""
    if not any(value.meaning == POSITIVE for value in preview.label_values):
        return []
    unassigned = [value.text for value in preview.label_values if value.meaning is None]
    return [
        ("The rest are negative", {"rest_negative": True}),
        ("The rest are unknown", {"unknown": [*preview.settings.unknown, *unassigned]}),
    ]
