"""The settings for the parts of a policy beside its threshold."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, refused_without, setting
from misslens.settings.threshold_value import Threshold
from misslens.settings.topics.rows_and_time import NEEDS_TIME

_NEEDS_SCORE = refused_without("score", is_parent=False)


@dataclass(frozen=True, kw_only=True)
class PolicySettings(TopicSettings):
    """Rules, review bands and alert rules."""

    topic = Topic("Policy", help_heading="the policy: rules, review bands and alert rules", place=FormPlace.NOWHERE)

    also_flag: tuple[str, ...] = setting(
        kinds.CONDITIONS,
        Stage.POLICY,
        help="flag the rows that meet this, whatever their score",
        label="Also flag",
        has_own_control=True,
        needs=[_NEEDS_SCORE],
    )
    never_flag: tuple[str, ...] = setting(
        kinds.CONDITIONS,
        Stage.POLICY,
        help="never flag the rows that meet this; it wins over --also-flag",
        label="Never flag",
        has_own_control=True,
        needs=[_NEEDS_SCORE],
    )
    rule_off: tuple[str, ...] = setting(
        kinds.CONDITIONS,
        Stage.POLICY,
        help="keep the rule with this condition, but switch it off",
        label="a rule that is switched off",
        has_own_control=True,
        needs=[refused_without("also_flag", "never_flag")],
    )
    suggest_rules: bool = setting(
        kinds.FLAG,
        Stage.LIVE,
        help="search for short rules that lower the cost, and judge each on rows that did not suggest it",
        label="the search for rules",
        has_own_control=True,
    )
    auto_threshold: Threshold | None = setting(  # noqa: RUF009
        kinds.THRESHOLD,
        Stage.POLICY,
        help="act without review at or past X; the other alerts are reviewed, and then cost only their review",
        subject="The automatic threshold",
        label="Act without review from",
        has_own_control=True,
        needs=[_NEEDS_SCORE],
    )
    cost_review: float | None = setting(
        kinds.FIXED_PRICE,
        Stage.POLICY,
        help="the cost of reviewing one alert, true or false",
        subject="The cost of a review",
        label="A review costs",
        has_own_control=True,
        needs=[_NEEDS_SCORE],
    )
    review_capacity: str | None = setting(
        kinds.DAILY_LIMIT,
        Stage.POLICY,
        help="alerts that can be reviewed each day; a true alert that nobody reaches is a miss, unlike with --capacity",
        subject="The review capacity",
        label="Review capacity",
        has_own_control=True,
        needs=[NEEDS_TIME, _NEEDS_SCORE],
    )
    hold: str | None = setting(
        kinds.DURATION,
        Stage.POLICY,
        help="flag only after an entity's rows have passed for this long",
        placeholder="10m",
        label="Hold",
        has_own_control=True,
        needs=[NEEDS_TIME, _NEEDS_SCORE],
    )
    cooldown: str | None = setting(
        kinds.DURATION,
        Stage.POLICY,
        help="after a page, the same entity does not page for this long",
        placeholder="4h",
        subject="The cool-down",
        label="Cool-down",
        has_own_control=True,
        needs=[NEEDS_TIME, _NEEDS_SCORE],
    )
    try_alert_rules: bool = setting(
        kinds.FLAG,
        Stage.LIVE,
        help="count the pages under a few holds and cool-downs, as is done unasked while either is in force",
        label="the table of holds and cool-downs",
        has_own_control=True,
        needs=[NEEDS_TIME, _NEEDS_SCORE],
    )
