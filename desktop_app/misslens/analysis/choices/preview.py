"""The import step: what a file looks like, what is proposed for it, and what is still to be asked."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from misslens.analysis.choices.direction import DirectionAnswer, direction_in_force, direction_question
from misslens.analysis.choices.proposals import (
    CLASS_SETTINGS,
    SCORE_READING_SETTINGS,
    Origin,
    RecallMapping,
    propose_roles,
)
from misslens.analysis.explaining.cluster_guess import guess_cluster_column
from misslens.analysis.plan import with_options
from misslens.core.errors import InputError, Question
from misslens.core.row_work import visits_rows
from misslens.reading.columns import roles
from misslens.reading.columns.labels import LabelQuestion, LabelValue
from misslens.reading.engine.table import Table
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data
from misslens.settings.current_policy import SCALE_SETTINGS, names_its_detector, with_detector_named
from misslens.settings.settings import Settings, names_at
from misslens.settings.spec import Stage

_THRESHOLDS = (*SCALE_SETTINGS, "current")
"""When these go with a score, a current policy that names its detector stays."""
_FIRST_PAGE_OF_RESULTS = 10
"""A run's scores are seldom comparable between queries, so a search starts out judged by rank."""
_STALE_WITH_COLUMN = {"label": CLASS_SETTINGS, "score": (*SCORE_READING_SETTINGS, *_THRESHOLDS)}
"""For a role, the settings that do not pass to another column."""
_DIRECTION_BASIS = {"score", "confidence_of", "label", "labels", "incidents", "rater", "positive", "sheet"}


@dataclass(frozen=True, eq=False)
class Preview:
    """The state of the import step. While it has neither `loaded` nor `error`, the rows are being read."""

    settings: Settings
    """As the analyst stated them or was offered them."""
    decided: frozenset[str] = frozenset()
    """The settings that the analyst gave or cleared, for which nothing is proposed."""
    proposed: Mapping[str, Origin] = field(default_factory=dict)
    """The settings that hold a proposal."""
    guessed: dict[str, str] = field(default_factory=dict)
    """Roles that are guessed afresh each time."""
    last_columns: Mapping[str, str] = field(default_factory=dict)
    """The columns that last were the label and the score, which the classes and the direction describe."""

    given_directions: Mapping[str, bool] = field(default_factory=dict)
    """For each score column whose direction the analyst gave, whether low scores are suspicious."""
    direction_answers: frozenset[DirectionAnswer] = frozenset()
    is_direction_just_given: bool = False
    """Whether the next full reading is to count among `direction_answers`."""

    table: Table | None = None
    """Joined to the labels file, once that works."""
    own_columns: tuple[str, ...] = ()
    labels_file_columns: tuple[str, ...] = ()
    loaded: LoadedData | None = None
    error: InputError | None = None
    direction_question: Question | None = None
    likely_cluster: str | None = None
    """A column whose rows seem related. It is sought last, and the data can be opened meanwhile."""

    @property
    def question(self) -> InputError | None:
        """What must be settled before the data can be opened."""
        return self.error or self.direction_question

    @property
    def label_values(self) -> tuple[LabelValue, ...]:
        if isinstance(self.error, LabelQuestion):
            return self.error.values
        return self.loaded.labelling.values if self.loaded else ()

    @property
    def has_analysts_direction(self) -> bool:
        """Whether the direction in force was given, for this file or the last one like it."""
        return self.last_columns.get("score") in self.given_directions or "lower_is_positive" in self.proposed

    def unread(self) -> "Preview":
        return replace(self, loaded=None, error=None, direction_question=None, likely_cluster=None)


def begin_preview(settings: Settings, *, is_new: bool) -> Preview:
    """The direction of data that has been opened before is not asked about until its score or labels change."""
    return Preview(
        settings,
        decided=frozenset(settings.stated()),
        last_columns=_label_and_score(settings, {}),
        is_direction_just_given=not is_new or settings.lower_is_positive,
    )


def with_edit(preview: Preview, given: Mapping[str, Any]) -> Preview:
    """Applies the analyst's edit, and drops the settings that described what it replaces."""
    given = {**_score_that_follows(given, preview), **given}
    if given.get("qrels") and not preview.settings.qrels and "top" not in preview.decided:
        given = {"top": preview.settings.top or _FIRST_PAGE_OF_RESULTS, **given}
    if given.get("top") or given.get("qrels") or (given.get("query") and preview.settings.current_with):
        # A ranking for each query has no policy but its threshold.
        given["current"] = None
    preview = _with_columns(preview, {role: given[role] for role in _STALE_WITH_COLUMN if given.get(role)})
    before = preview.settings
    preview = _without(preview, _made_stale_by(given, preview))
    edited = with_options(preview.settings, given)
    # Clearing the query clears `top` too, after which a threshold is a score and no longer a rank.
    if edited.top != before.top:
        edited = edited.changed(threshold=None, current=None)
    if edited.has_incidents and not before.has_incidents:
        edited = edited.changed(unit="incidents")
    still_proposed = {
        name: origin
        for name, origin in preview.proposed.items()
        if name not in given and getattr(edited, name) == getattr(before, name)
    }
    preview = replace(preview, settings=edited, decided=preview.decided.union(given), proposed=still_proposed)
    return _with_direction_noted(preview, given)


def _score_that_follows(given: Mapping[str, Any], preview: Preview) -> dict[str, str | None]:
    """One class's probability gives way to that of the class which is made positive. The pin was of the other."""
    classes = preview.loaded.dataset.classes if preview.loaded else None
    positives = preview.settings.changed(positive=given.get("positive")).positive
    if classes is None or len(positives) != 1 or preview.settings.score not in classes.probability_columns.values():
        return {}
    score = classes.probability_columns.get(positives[0])
    if not score:
        return {}
    return {"score": score} if score == preview.settings.score else {"score": score, "current": None}


def _made_stale_by(given: Mapping[str, Any], preview: Preview) -> list[str]:
    stale: list[str] = []
    if given.keys() & {"labels", "qrels"}:
        stale += ["label", *CLASS_SETTINGS]
    if given.keys() & {"top", "qrels"} or _changes_how_score_is_read(given, preview.settings):
        stale += _THRESHOLDS
    if given.get("weight") not in (None, preview.settings.weight):
        stale.append("weight_kind")
    if given.get("labels"):
        stale += ["unlisted", "labels_id", "pair_by_row"]
    if "time" in given and not given["time"]:
        stale += ["period", "from_", "until", "warm_up", "mature_after", "label_time"]
    if given.keys() & {"sheet", "qrels"}:
        stale += ["predicted", "cluster", "label_time"]
        stale += ["score", "label", "id", "weight", "query", "header_row", *CLASS_SETTINGS, *SCORE_READING_SETTINGS]
    if given.keys() & {"incidents", "sheet"}:
        stale.append("one_series")
    may_change_label_values = given.keys() & {"rater", "incidents", *names_at(Stage.TABLE)}
    if may_change_label_values and preview.proposed.get("positive") is Origin.PROPOSED:
        stale.append("positive")
    return stale


def _changes_how_score_is_read(given: Mapping[str, Any], settings: Settings) -> bool:
    edited = settings.changed(**{name: given[name] for name in SCORE_READING_SETTINGS if name in given})
    return edited != settings


def _without(preview: Preview, names: list[str]) -> Preview:
    """Returns these settings to their defaults, and to being open to proposals."""
    forgets_direction = "lower_is_positive" in names and "score" in names
    settings = preview.settings
    if "current" in names or "score" in names:
        settings = with_detector_named(settings)
    if names_its_detector(settings):
        names = [name for name in names if name != "current"]
    return replace(
        preview,
        settings=settings.changed(**dict.fromkeys(names)),
        decided=preview.decided.difference(names),
        proposed={name: origin for name, origin in preview.proposed.items() if name not in names},
        given_directions={} if forgets_direction else preview.given_directions,
    )


def _with_columns(preview: Preview, columns: Mapping[str, str]) -> Preview:
    """Notes the label and score columns. One that replaces another inherits nothing from it."""
    for role, column in columns.items():
        last_column = preview.last_columns.get(role, column)
        preview = replace(preview, last_columns={**preview.last_columns, role: column})
        if column == last_column:
            continue
        preview = replace(_without(preview, list(_STALE_WITH_COLUMN[role])), is_direction_just_given=False)
        if role == "score" and column in preview.given_directions:
            settings = preview.settings.changed(lower_is_positive=preview.given_directions[column])
            preview = replace(preview, settings=settings, decided=preview.decided | {"lower_is_positive"})
    return preview


def _with_direction_noted(preview: Preview, given: Mapping[str, Any]) -> Preview:
    if "lower_is_positive" in given:
        preview = replace(preview, is_direction_just_given=True)
    elif given.keys() & _DIRECTION_BASIS:
        preview = replace(preview, is_direction_just_given=False)
    score = preview.last_columns.get("score")
    if score is None or "lower_is_positive" not in given:
        return preview
    return replace(preview, given_directions={**preview.given_directions, score: preview.settings.lower_is_positive})


def _label_and_score(settings: Settings, guessed: Mapping[str, str]) -> dict[str, str]:
    columns = {role: getattr(settings, role) or guessed.get(role) for role in _STALE_WITH_COLUMN}
    return {role: column for role, column in columns.items() if column}


@visits_rows
def preview_first_rows(inputs: Inputs, preview: Preview, recall_mapping: RecallMapping | None) -> Preview:
    """The first rows and the roles. With `recall_mapping`, the file is new: remembered or likely roles are proposed."""
    preview = _open_table(inputs, preview, recall_mapping)
    settled = _with_columns(preview, _label_and_score(preview.settings, preview.guessed))
    if settled.settings == preview.settings:
        return settled
    return _open_table(inputs, settled, recall_mapping)


def _open_table(inputs: Inputs, preview: Preview, recall_mapping: RecallMapping | None) -> Preview:
    preview = replace(preview.unread(), table=None, own_columns=(), labels_file_columns=())
    try:
        table = inputs.scores(preview.settings)
        labels = _labels_table(inputs, preview.settings)
        preview = replace(
            preview, table=table, own_columns=table.names, labels_file_columns=labels.names if labels else ()
        )
        if recall_mapping is not None:
            preview = _with_proposed_roles(preview, table, labels, recall_mapping(table.names))
        opened = inputs.open(preview.settings)
        return replace(preview, table=opened.table, guessed=opened.guessed)
    except InputError as error:
        return replace(preview, error=error, guessed=_undisputed(_unambiguous_roles(preview), error))


def _labels_table(inputs: Inputs, settings: Settings) -> Table | None:
    """None also if it cannot be read, which the join then reports."""
    path = settings.labels or settings.held_out_labels
    if path:
        with suppress(InputError):
            return inputs.side_file(path, settings)
    return None


def _with_proposed_roles(
    preview: Preview, table: Table, labels: Table | None, remembered: Mapping[str, Any]
) -> Preview:
    # The likely positive class needs every row, so it stays until its label column goes.
    kept = {
        name: origin for name, origin in preview.proposed.items() if (name, origin) == ("positive", Origin.PROPOSED)
    }
    withdrawn = dict.fromkeys(preview.proposed.keys() - kept.keys())
    own_settings = preview.settings.changed(**withdrawn)
    joined_labels = labels if own_settings.labels else None
    proposals = propose_roles(table, joined_labels, own_settings, preview.decided, remembered)
    return replace(
        preview,
        settings=preview.settings.changed(**(withdrawn | proposals.settings)),
        proposed=kept | dict.fromkeys(proposals.settings, proposals.origin),
    )


def _unambiguous_roles(preview: Preview) -> dict[str, str]:
    """The label and score that are clear, so that a question about one does not make the other look unknown."""
    table = preview.table
    settings = preview.settings
    if table is None or table.unnamed_columns == set(table.all_columns) or settings.qrels or settings.rater:
        return {}
    candidates = {"score": roles.score_candidates(table, [settings.label])}
    if not settings.labels and not settings.incidents:
        candidates["label"] = roles.label_candidates(table, [settings.score])
    return {role: table.names[columns[0]] for role, columns in candidates.items() if len(columns) == 1}


def _undisputed(guessed: Mapping[str, str], error: InputError) -> dict[str, str]:
    """A guess is not in force while a question offers another column for its role."""
    choices = error.choices if isinstance(error, Question) else ()
    return {
        role: column
        for role, column in guessed.items()
        if all(options.get(role, column) == column for _text, options in choices)
    }


@visits_rows
def preview_all_rows(inputs: Inputs, preview: Preview, earlier: LoadedData | None) -> Preview:
    """Reads every row. Only then is the form finished, and can the direction be doubted."""
    try:
        loaded = load_data(inputs, preview.settings, earlier)
    except InputError as error:
        likely_positive = error.likely_positive if isinstance(error, LabelQuestion) else None
        if not likely_positive or preview.settings.positive:
            return replace(preview, error=error, guessed=_undisputed(preview.guessed, error))
        settings = preview.settings.changed(positive=likely_positive)
        proposal = replace(preview, settings=settings, proposed={**preview.proposed, "positive": Origin.PROPOSED})
        return preview_all_rows(inputs, proposal, earlier)

    preview = replace(preview, loaded=loaded)
    direction = direction_in_force(loaded)
    if preview.is_direction_just_given or direction in preview.direction_answers:
        answers = preview.direction_answers | {direction}
        return replace(preview, direction_answers=answers, is_direction_just_given=False)
    question = direction_question(loaded, heed_name=not preview.has_analysts_direction)
    return replace(preview, direction_question=question)


@visits_rows
def preview_clusters(preview: Preview) -> Preview:
    """Nothing is proposed once the analyst has chosen or cleared the column."""
    if preview.loaded is None or "cluster" in preview.decided:
        return preview
    if preview.loaded.dataset.hides_cases:
        return preview
    return replace(preview, likely_cluster=guess_cluster_column(preview.loaded))
