"""The settings for breakdowns."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, setting, unused_without
from misslens.settings.topics.rows_and_time import NEEDS_TIME

_NEEDS_SEARCH = unused_without("weak_slices", "suggest_rules", is_parent=False)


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
        label="the columns to search",
        has_own_control=True,
        needs=[_NEEDS_SEARCH],
    )
    search_also: tuple[str, ...] = setting(
        kinds.COLUMNS,
        Stage.LIVE,
        help="search this column too, though it seems to come from a detector or the label",
        label="a further column to search",
        has_own_control=True,
        needs=[_NEEDS_SEARCH],
    )
    search_skip: tuple[str, ...] = setting(
        kinds.COLUMNS,
        Stage.LIVE,
        help="leave this column out of the search",
        label="a column not to search",
        has_own_control=True,
        needs=[_NEEDS_SEARCH],
    )
