"""The settings for which rows count."""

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

NEEDS_TIME = refused_without("time", is_parent=False)
"""The time is no parent: it is guessed when it is absent, and clearing it must never silently drop a filter."""


@dataclass(frozen=True, kw_only=True)
class RowAndTimeSettings(TopicSettings):
    """The row filters, and how times are read."""

    topic = Topic("Rows and time", help_heading="which rows count", place=FormPlace.IMPORT_TAB)

    where: tuple[str, ...] = setting(
        kinds.CONDITIONS,
        Stage.CASES,
        help="keep the rows that meet this, such as 'amount>100 and not country=DE'",
        label="Keep rows with",
        hint="all; or such as amount>100 and not country=DE",
    )
    time: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="when each row happened",
        label="Time",
    )
    from_: str | None = setting(
        kinds.TIME,
        Stage.CASES,
        help="first time to keep",
        label="From",
        hint="2025-01-01, included",
        needs=[NEEDS_TIME],
    )
    until: str | None = setting(
        kinds.TIME,
        Stage.CASES,
        help="first time to leave out",
        label="Until",
        hint="2025-07-01, excluded",
        needs=[NEEDS_TIME],
    )
    warm_up: str | None = setting(
        kinds.DURATION,
        Stage.CASES,
        help="leave out the rows within this time of each entity's first row",
        placeholder="1d",
        subject="The warm-up",
        label="Leave out a warm-up of",
        hint="none; such as 1d, after each entity's first row",
        needs=[NEEDS_TIME],
    )
    mature_after: str | None = setting(
        kinds.DURATION,
        Stage.CASES,
        help="leave out the rows less than this long before the latest, whose labels may not have arrived",
        placeholder="30d",
        subject="The wait for labels",
        label="Wait for labels",
        hint="no; or such as 30d, to leave out the latest rows",
        needs=[NEEDS_TIME],
    )
    label_time: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="when each label arrived, to show how long labels take; it can be in the labels file",
        label="Label arrived",
        hint="not known",
        needs=[NEEDS_TIME],
    )
    timezone: str | None = setting(
        kinds.TIME_ZONE,
        Stage.CASES,
        help="where times without an offset were written, and where days begin",
        label="Time zone",
        hint="as written; or such as Europe/Berlin",
        needs=[unused_without("time", is_parent=False)],
    )
    day_first: bool = setting(
        kinds.FLAG,
        Stage.CASES,
        help="03/04 is 3 April",
        label="03/04 is 3 April",
        needs=[unused_without("time")],
        excludes=ExclusiveGroup.DATE_ORDER,
    )
    month_first: bool = setting(
        kinds.FLAG,
        Stage.CASES,
        help="03/04 is 4 March",
        label="03/04 is 4 March",
        needs=[unused_without("time")],
        excludes=ExclusiveGroup.DATE_ORDER,
    )
    time_unit: str | None = setting(
        kinds.one_of("seconds", "milliseconds", "microseconds", "nanoseconds", "spreadsheet"),
        Stage.CASES,
        help="what a time written as a number counts",
        label="Numeric times are in",
        hint="detect",
        needs=[unused_without("time")],
    )
    repeated_hour: str | None = setting(
        kinds.one_of("first", "second"),
        Stage.CASES,
        help="which one a time in a repeated clock hour means",
        label="A repeated hour means the",
        hint="ask",
        needs=[unused_without("timezone", "incidents_timezone"), unused_without("time", is_parent=False)],
    )
