"""The settings for the threshold."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import (
    ExclusiveGroup,
    FormPlace,
    OwnDialog,
    Stage,
    Topic,
    TopicSettings,
    refused_without,
    setting,
)
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, kw_only=True)
class ThresholdSettings(TopicSettings):
    """The threshold or the rule that chooses it, and the threshold to compare with."""

    topic = Topic("Threshold", help_heading="the threshold", place=FormPlace.NOWHERE)

    threshold: Threshold | None = setting(  # noqa: RUF009
        kinds.THRESHOLD,
        Stage.LIVE,
        help="flag when score >= X; none flags nothing",
        label="the threshold",
        has_own_control=True,
        excludes=ExclusiveGroup.THRESHOLD,
    )
    choose: str | None = setting(
        kinds.one_of("cost", "f1", "youden"),
        Stage.ANALYSIS,
        help="least cost, best F1, or the highest recall + specificity",
        label="the rule",
        has_own_control=True,
        excludes=ExclusiveGroup.THRESHOLD,
    )
    min_recall: float | None = setting(
        kinds.SHARE,
        Stage.ANALYSIS,
        help="the strictest threshold that reaches this recall",
        placeholder="R",
        subject="The recall floor",
        label="Recall of at least",
        hint="such as 90%",
        own_dialog=OwnDialog("Recall floor", "The strictest threshold that reaches this recall (sensitivity)."),
        excludes=ExclusiveGroup.THRESHOLD,
    )
    min_precision: float | None = setting(
        kinds.SHARE,
        Stage.ANALYSIS,
        help="the highest recall that keeps this precision",
        placeholder="P",
        subject="The precision floor",
        label="Precision of at least",
        hint="such as 50%",
        own_dialog=OwnDialog("Precision floor", "The highest recall that keeps this precision."),
        excludes=ExclusiveGroup.THRESHOLD,
    )
    min_specificity: float | None = setting(
        kinds.SHARE,
        Stage.ANALYSIS,
        help="the highest recall that keeps this specificity",
        placeholder="S",
        subject="The specificity floor",
        label="Specificity of at least",
        hint="such as 95%",
        own_dialog=OwnDialog("Specificity floor", "The highest recall that keeps this specificity."),
        excludes=ExclusiveGroup.THRESHOLD,
    )
    max_alerts: float | str | None = setting(
        kinds.ALERT_BUDGET,
        Stage.ANALYSIS,
        help="the highest recall within this many alerts: in all, N/day on average, or N% of the cases",
        subject="The alert budget",
        label="Alerts at most",
        hint="such as 200, 20/day or 3%",
        own_dialog=OwnDialog(
            "Alert budget",
            "The highest recall within this many alerts: in all, on an average day, or as a share of the cases.",
        ),
        excludes=ExclusiveGroup.THRESHOLD,
    )
    current: Threshold | None = setting(  # noqa: RUF009
        kinds.THRESHOLD,
        Stage.LIVE,
        help="the threshold in use today, to compare with",
        subject="The current threshold",
        label="Current threshold",
        hint="none pinned",
        own_dialog=OwnDialog(
            "Current threshold",
            "The threshold in use today, with which the one you move is compared. "
            "If a whole policy is pinned, this is its threshold, and its score and other parts stay.",
        ),
    )
    current_with: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.POLICY,
        help="the rest of the policy in use today, such as score=vendor, hold=10m or 'never-flag=amount<5'",
        placeholder="OPTION=VALUE",
        label="the current policy",
        has_own_control=True,
        needs=[refused_without("current")],
    )
