"""The settings for the labels."""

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
    unused_without,
)


@dataclass(frozen=True, kw_only=True)
class LabelSettings(TopicSettings):
    """Where the labels are, and what their values mean."""

    topic = Topic("Labels", help_heading="the labels", place=FormPlace.IMPORT_TAB)

    positive: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.CASES,
        help="a label value that is positive",
        label="“positive”",
        has_own_control=True,
    )
    negative: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.CASES,
        help="a label value that is negative",
        label="“negative”",
        has_own_control=True,
    )
    unknown: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.CASES,
        help="a label value that says nothing, such as pending",
        label="“unknown”",
        has_own_control=True,
    )
    labels: str | None = setting(
        kinds.FILE,
        Stage.CASES,
        help="labels from a second file, joined on --id",
        label="Labels file",
        hint="none: the labels are in this file",
        excludes=ExclusiveGroup.LABELS_FILE,
    )
    labels_id: tuple[str, ...] = setting(
        kinds.LABELS_FILE_COLUMNS,
        Stage.CASES,
        help="the id column of that file, if its name differs",
        placeholder="COL",
        label="Its id columns",
        hint="same name",
        needs=[unused_without("labels", "held_out_labels", "against_labels", "qrels")],
    )
    pair_by_row: bool = setting(
        kinds.FLAG,
        Stage.CASES,
        help="pair a second file by row order, not by id; the lengths must agree",
        label="Pair the files by row order",
        needs=[unused_without("labels", "held_out_labels", "against_labels", "compare_file")],
    )
    unlisted: str = setting(
        kinds.one_of("unknown", "negative"),
        Stage.CASES,
        default="unknown",
        help="negative reads that file as a list of the positives",
        label="Cases it leaves out are",
        needs=[refused_without("labels")],
    )
    rater: tuple[str, ...] = setting(
        kinds.COLUMNS,
        Stage.CASES,
        help="one label column per rater",
        label="Rater columns",
        hint="none: one label column",
        excludes=ExclusiveGroup.LABEL_COLUMNS,
    )
    consensus: str = setting(
        kinds.one_of(
            "majority",
            "any",
            "all",
            shown_as={"majority": "a majority of raters", "any": "any rater", "all": "all raters"},
        ),
        Stage.CASES,
        default="majority",
        help="how the raters' labels become one",
        label="Positive according to",
        needs=[unused_without("rater")],
    )
    rest_negative: bool = setting(
        kinds.FLAG,
        Stage.CASES,
        help="every other label value is negative",
        label="Every unassigned value is negative",
    )
    corrected_labels: bool = setting(
        kinds.FLAG,
        Stage.ANALYSIS,
        help="evaluate a project on its labels after review",
        label="Use the corrected labels",
        has_own_control=True,
    )
