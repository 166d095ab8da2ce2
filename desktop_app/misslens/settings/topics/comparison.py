"""The settings for the detectors that are compared with the main one."""

from dataclasses import dataclass, replace

from misslens.settings import kinds
from misslens.settings.per_detector import for_each_detector
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, refused_without, setting, unused_without

COMPARED_SOURCES = ("compare", "compare_file")
PER_DETECTOR_SETTINGS = ("compare_direction", "compare_confidence_of", "compare_threshold")

_COLUMNS_OF_ANY_FILE = replace(kinds.COLUMNS, control=kinds.Control.LINES)
"""They may be in other files, whose names are not known yet, so they are typed."""


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings(TopicSettings):
    """Where the other detectors' scores are, how they are read, and where their thresholds lie."""

    topic = Topic(
        "Other detectors",
        help_heading="other detectors",
        place=FormPlace.DIALOG,
        intro="Other detectors' scores on the same cases, one to a line. A file is joined on the case id, or else on "
        "the time, and its score column is found if none is named.",
        also_shows=("pair_by_row",),
    )

    compare_file: tuple[str, ...] = setting(
        kinds.FILE_LIST,
        Stage.CASES,
        help="a file with another detector's scores, joined on --id or else --time; repeat for more",
        label="From other files",
        hint="none: columns of this file",
    )
    compare: tuple[str, ...] = setting(
        _COLUMNS_OF_ANY_FILE,
        Stage.CASES,
        help="another detector's scores: in each --compare-file that has the column, or else in the main file",
        label="Their scores",
        hint="a column on each line",
    )
    compare_direction: tuple[str, ...] = setting(
        for_each_detector(kinds.one_of("high", "low")),
        Stage.CASES,
        help="which of its scores are suspicious; by default, as for the main detector",
        label="Their suspicious scores are",
        hint="as for the main detector; or high, low, NAME=low",
        needs=[unused_without(*COMPARED_SOURCES)],
    )
    compare_confidence_of: tuple[str, ...] = setting(
        for_each_detector(kinds.COLUMN),
        Stage.CASES,
        help="its score is the confidence in the class named here; none for a plain score",
        label="Their scores are the confidence in",
        hint="not stated; or a column, none, NAME=column",
        needs=[unused_without(*COMPARED_SOURCES)],
    )
    compare_threshold: tuple[str, ...] = setting(
        for_each_detector(kinds.THRESHOLD),
        Stage.ANALYSIS,
        help="its threshold",
        label="Their thresholds",
        hint="set for them; or 0.5, NAME=0.5",
        needs=[refused_without(*COMPARED_SOURCES)],
    )
    compare_at: str | None = setting(
        kinds.one_of(
            "alerts",
            "recall",
            "cost",
            shown_as={"alerts": "equal alerts", "recall": "equal recall", "cost": "equal cost"},
        ),
        Stage.LIVE,
        help="set the other detectors' thresholds to match the main one in this",
        label="Compare them at",
        hint="the same rule, or equal alerts",
        needs=[unused_without(*COMPARED_SOURCES)],
    )

    @property
    def compares_detectors(self) -> bool:
        return bool(self.compare or self.compare_file)
