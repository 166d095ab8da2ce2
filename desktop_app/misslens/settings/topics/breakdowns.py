"""The settings for breakdowns."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, OwnDialog, Stage, Topic, TopicSettings, setting, unused_without
from misslens.settings.topics.rows_and_time import NEEDS_TIME


@dataclass(frozen=True, kw_only=True)
class BreakdownSettings(TopicSettings):
    """The slices and periods by which the result is broken down."""

    topic = Topic("Breakdowns", help_heading="breakdowns", place=FormPlace.NOWHERE)

    slice: tuple[str, ...] = setting(
        kinds.COLUMNS,
        Stage.ANALYSIS,
        help="break the result down by this column, or by whether a condition is met",
        label="the slice column",
        has_own_control=True,
    )
    cross: tuple[str, ...] = setting(
        kinds.COLUMNS,
        Stage.ANALYSIS,
        help="give twice, to break it down by two columns at once",
        label="a second column",
        has_own_control=True,
    )
    period: str | None = setting(
        kinds.one_of("day", "week", "month"),
        Stage.ANALYSIS,
        help="break it down by time",
        label="A period",
        has_own_control=True,
        needs=[NEEDS_TIME],
    )
    weak_slices: bool = setting(
        kinds.FLAG,
        Stage.LIVE,
        help="search for where errors concentrate",
        label="the search for weak slices",
        has_own_control=True,
    )
    search_column: tuple[str, ...] = setting(
        kinds.COLUMNS,
        Stage.LIVE,
        help="search only these columns",
        label="Columns",
        hint="all but ids, times, labels and scores",
        own_dialog=OwnDialog("Columns to search", "Weak slices are looked for in these columns and their pairs."),
        needs=[unused_without("weak_slices", is_parent=False)],
    )
