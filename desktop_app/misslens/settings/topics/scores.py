"""The settings for the scores."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import ExclusiveGroup, FormPlace, Stage, Topic, TopicSettings, setting


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(TopicSettings):
    """How a score is read and compared with the threshold."""

    topic = Topic("Scores", help_heading="the scores", place=FormPlace.IMPORT_TAB)

    predicted: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="the predicted class, among any number; with no --score it is the decision",
        label="Predicted class",
        hint="none",
    )
    strict: bool = setting(
        kinds.FLAG,
        Stage.CASES,
        help="flag with > instead of >=",
        label="Do not flag a score equal to the threshold",
    )
    unscored: str = setting(
        kinds.one_of(
            "left-out",
            "unflagged",
            shown_as={"left-out": "left out, with a warning", "unflagged": "counted as not flagged"},
        ),
        Stage.CASES,
        default="left-out",
        help="how to count labelled rows that have no score",
        label="Rows without a score are",
    )
    confidence_of: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="the score is the confidence in the class named here",
        label="Score is the confidence in",
        hint="the positive class",
        excludes=ExclusiveGroup.SCORE_MEANING,
    )
    plain_score: bool = setting(
        kinds.FLAG,
        Stage.CASES,
        help="the score is the positive class's, though it looks like the winning class's",
        label="The score is for the positive class",
        excludes=ExclusiveGroup.SCORE_MEANING,
    )
