"""The settings for what the columns mean."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import ExclusiveGroup, FormPlace, Stage, Topic, TopicSettings, setting, unused_without


@dataclass(frozen=True, kw_only=True)
class ColumnSettings(TopicSettings):
    """Which columns hold the label, the score, the id and the weight."""

    topic = Topic(
        "Columns",
        help_heading="what the columns mean",
        place=FormPlace.IMPORT_TAB,
        also_shows=("labels_id",),
        pairs=(("score", "lower_is_positive"), ("id", "labels_id"), ("weight", "weight_kind")),
    )

    label: str | None = setting(
        kinds.LABEL_COLUMN,
        Stage.CASES,
        help="the true class; guessed when one reading is clear",
        label="Label",
        excludes=ExclusiveGroup.LABEL_COLUMNS,
    )
    score: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="the detector's score or decision; guessed likewise",
        label="Score",
    )
    lower_is_positive: bool = setting(
        kinds.FLAG,
        Stage.CASES,
        help="flag low scores",
        label="low scores are suspicious",
        opposite="high scores are suspicious",
    )
    id: tuple[str, ...] = setting(
        kinds.ID_COLUMNS,
        Stage.CASES,
        help="the case's identity; repeat for a compound key",
        label="Case id",
        hint="none: the row's content",
    )
    weight: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="how many cases each row stands for",
        label="Weight",
        hint="none: one case a row",
    )
    weight_kind: str | None = setting(
        kinds.one_of(
            "frequency", "sampling", shown_as={"frequency": "counts of cases", "sampling": "sampling weights"}
        ),
        Stage.CASES,
        help="counts of identical cases, or the weights of a sample, whose intervals are wider",
        label="Weights are",
        hint="kind not stated",
        needs=[unused_without("weight")],
    )
    cluster: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="rows that share this value, such as a customer, are not independent",
        label="Related rows",
        hint="none: all independent",
    )
