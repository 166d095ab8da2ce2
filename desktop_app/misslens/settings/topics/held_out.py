"""The settings for held-out data."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import (
    ExclusiveGroup,
    FormPlace,
    Stage,
    Topic,
    TopicSettings,
    refused_without,
    setting,
)
from misslens.settings.topics.rows_and_time import NEEDS_TIME


@dataclass(frozen=True, kw_only=True)
class HeldOutSettings(TopicSettings):
    """Which rows are set aside to judge the chosen threshold."""

    topic = Topic(
        "Held-out data",
        help_heading="held-out data",
        place=FormPlace.DIALOG,
        intro="Set rows aside in one of four ways. Their result stays hidden until you lock the threshold.",
    )

    held_out: str | None = setting(
        kinds.FILE,
        Stage.CASES,
        help="judge the threshold on this file",
        label="Another file",
        excludes=ExclusiveGroup.HELD_OUT_SOURCE,
    )
    held_out_labels: str | None = setting(
        kinds.FILE,
        Stage.CASES,
        help="its labels",
        label="Its labels",
        hint="in that file",
        needs=[refused_without("held_out")],
    )
    split: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="the column that marks held-out rows",
        label="A split column",
        needs=[refused_without("held_out_value", is_parent=False)],
        excludes=ExclusiveGroup.HELD_OUT_SOURCE,
    )
    held_out_value: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.CASES,
        help="the value that marks them",
        label="Held-out values",
        hint="one on each line, such as test",
        needs=[refused_without("split")],
    )
    held_out_from: str | None = setting(
        kinds.TIME,
        Stage.CASES,
        help="hold out rows from this time on",
        label="Rows from a date",
        hint="such as 2025-05-01",
        needs=[NEEDS_TIME],
        excludes=ExclusiveGroup.HELD_OUT_SOURCE,
    )
    held_out_share: float | None = setting(
        kinds.PARTIAL_SHARE,
        Stage.CASES,
        help="hold out this share at random, stratified by class",
        placeholder="SHARE",
        label="A random share",
        hint="such as 30%",
        excludes=ExclusiveGroup.HELD_OUT_SOURCE,
    )
    keep_together: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="rows that share this value stay on one side",
        label="Keep together",
        hint="clusters, incidents and entities",
    )
    # The seed does not need a random share, since it also draws the folds and the audit.
    seed: int = setting(
        kinds.whole_number(0),
        Stage.CASES,
        default=0,
        help="for the random split, the folds of a cross-validation and the audit",
        label="Seed",
        hint="0; for the random share, folds and the audit",
    )
