"""What the import step says about a preview."""

from misslens.analysis.choices.preview import Preview
from misslens.analysis.choices.proposals import CLASS_SETTINGS, Origin
from misslens.core.arrays import int_if_whole
from misslens.core.formatting import format_amount, quoted_list
from misslens.evaluation.scored_evaluation import evaluate_data
from misslens.reading.engine.table import Table
from misslens.reading.loading import LoadedData
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.counted_rows import fetched_sentence
from misslens.reports.content.words.wording import account_sentence, join_sentences
from misslens.settings.kinds import FileNames
from misslens.settings.settings import Settings

_MARKED_ROLES = ("predicted", "label", "score", "id", "weight", "time", "query", "incident", "entity", "rater")
_NAMED_PROPOSALS = {
    "label": "label",
    "predicted": "predicted class",
    "score": "score",
    "id": "id",
    "weight": "weight",
    "time": "time",
    "positive": "positive class",
}


def settings_to_show(preview: Preview) -> Settings:
    """The stated settings, with the guessed roles filled in."""
    if preview.loaded is not None:
        return preview.loaded.settings
    return preview.settings.changed(**_guesses_in_force(preview))


def first_rows_table(table: Table, settings: Settings) -> TableSpec:
    """A column's heading gives its role, unless its name already does."""
    role_by_column = _role_by_column(settings)
    headings = []
    for name in table.names:
        role = role_by_column.get(name)
        if role is None or role == name.lower():
            headings.append(name)
        else:
            headings.append(f"{name} [{role}]")
    return TableSpec.from_rows(headings, table.sample, len(headings))


def notes_text(preview: Preview) -> str:
    """What was proposed, and what was noticed about the file."""
    notes = []
    settings = settings_to_show(preview)
    origins = origins_in_force(preview)
    proposals = []
    for name, title in _NAMED_PROPOSALS.items():
        if origins.get(name) is Origin.PROPOSED:
            value = getattr(settings, name)
            proposals.append(f"{title} {quoted_list([value] if isinstance(value, str) else value)}")
    if proposals:
        notes.append(f"Proposed: {', '.join(proposals)}.")
    if Origin.REMEMBERED in origins.values():
        low_scores = "lower_is_positive" in origins and settings.lower_is_positive
        direction = ", where low scores were suspicious" if low_scores else ""
        notes.append(f"What is marked “remembered” comes from the last file with these columns{direction}.")
    if preview.table is not None:
        notes += preview.table.notes
        if len(preview.table.sheets) > 1:
            notes += [f"This is {rows.place}." for rows in preview.table.sheet_rows[:1]]
            notes.append("The other sheets are under Layout.")
    return " ".join(notes)


def account_text(preview: Preview) -> str:
    """What became of the rows."""
    loaded = preview.loaded
    if loaded is None:
        is_in_engine = preview.table is not None and preview.table.is_first_rows
        waiting = "Counting the rows where they are…" if is_in_engine else "Reading every row…"
        return waiting if preview.error is None else ""
    evaluation = evaluate_data(loaded.settings, loaded.threshold_analysis)
    sentences = [account_sentence(evaluation)]
    if loaded.settings.score:
        sentences.append(_class_sizes_sentence(loaded))
    if loaded.opened.joined is not None:
        sentences.append(loaded.opened.joined.summary)
    return join_sentences(*sentences, fetched_sentence(evaluation))


def origins_in_force(preview: Preview) -> dict[str, Origin]:
    """Where each setting came from that the analyst did not give."""
    return {**dict.fromkeys(_guesses_in_force(preview), Origin.PROPOSED), **preview.proposed}


def classes_origin(preview: Preview) -> str:
    """The word that marks the classes of the label values. It is empty if the analyst gave them all."""
    origins = origins_in_force(preview)
    return next((origins[name] for name in CLASS_SETTINGS if name in origins), "")


def names_in_files(preview: Preview) -> dict[FileNames, tuple[str, ...]]:
    """What the form's lists offer, apart from the columns of the whole table."""
    has_labels_file = bool(preview.settings.labels)
    return {
        FileNames.SHEETS: tuple(preview.table.sheets) if preview.table else (),
        FileNames.ID_COLUMNS: preview.own_columns,
        FileNames.LABEL_COLUMNS: preview.labels_file_columns if has_labels_file else preview.own_columns,
        FileNames.LABELS_FILE_COLUMNS: preview.labels_file_columns,
    }


def _guesses_in_force(preview: Preview) -> dict[str, str]:
    return {role: name for role, name in preview.guessed.items() if not getattr(preview.settings, role)}


def _role_by_column(settings: Settings) -> dict[str, str]:
    role_by_column = {}
    for role in _MARKED_ROLES:
        stated = getattr(settings, role)
        if isinstance(stated, str):
            role_by_column[stated] = role
        elif stated:
            role_by_column.update(dict.fromkeys(stated, role))
    return role_by_column


def _class_sizes_sentence(loaded: LoadedData) -> str:
    sweep = loaded.validation.row_sweep
    positives = format_amount(int_if_whole(sweep.positives.total))
    negatives = format_amount(int_if_whole(sweep.negatives.total))
    return f"{positives} positive, {negatives} negative."
