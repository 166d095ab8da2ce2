"""The settings for costs."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.parsers import PRACTICALLY_UNLIMITED
from misslens.settings.spec import (
    ExclusiveGroup,
    FormPlace,
    Stage,
    Term,
    Topic,
    TopicSettings,
    refused_without,
    setting,
)

_LEVELS_HINT = "only for a column of names: one on each line, such as high=500"


@dataclass(frozen=True, kw_only=True)
class CostSettings(TopicSettings):
    """What each error costs."""

    topic = Topic(
        "Costs",
        help_heading="costs",
        place=FormPlace.DIALOG,
        intro=(
            "What each error costs. Least cost, the cost plot and the report all use these. "
            "A limit on false alarms here only raises their price; "
            "to miss the alerts that nobody reaches, set a review capacity on the Fix page."
        ),
    )

    cost_fp: float | None = setting(
        kinds.AMOUNT,
        Stage.ANALYSIS,
        help="the cost of a false alarm",
        subject="The cost of a false alarm",
        label="A false alarm costs",
        hint="not stated; counts as 1",
        hidden_by="cost_fp_column",
        excludes=ExclusiveGroup.FALSE_ALARM_COST,
        works_on_typed_matrix=True,
    )
    cost_fp_column: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="each false alarm's own cost, or its level",
        label="False alarm's own cost",
        hint="no column",
        excludes=ExclusiveGroup.FALSE_ALARM_COST,
    )
    cost_fp_rate: float = setting(
        kinds.AMOUNT,
        Stage.CASES,
        default=1.0,
        help="a false alarm costs R × its column + the extra; 3% is a rate",
        placeholder="R",
        subject="The rate",
        label="False alarm's rate",
        hint="1, or 3%",
        term=Term("cost_fp_column", "×"),
        needs=[refused_without("cost_fp_column")],
    )
    cost_fp_extra: float = setting(
        kinds.FIXED_PRICE,
        Stage.CASES,
        default=0.0,
        help="added to the cost of each false alarm",
        subject="The extra cost",
        label="False alarm's extra",
        hint="0",
        term=Term("cost_fp_column", "+"),
        needs=[refused_without("cost_fp_column")],
    )
    cost_fp_level: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.CASES,
        help="the cost of one level in --cost-fp-column",
        placeholder="LEVEL=N",
        label="False alarm by level",
        hint=_LEVELS_HINT,
        needs=[refused_without("cost_fp_column")],
    )
    cost_fn: float | None = setting(
        kinds.AMOUNT,
        Stage.ANALYSIS,
        help="the cost of a miss",
        subject="The cost of a miss",
        label="A miss costs",
        hint="not stated; counts as 1",
        hidden_by="cost_fn_column",
        excludes=ExclusiveGroup.MISS_COST,
        works_on_typed_matrix=True,
    )
    cost_fn_column: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="each miss's own cost, or its level",
        label="Miss's own cost",
        hint="no column",
        excludes=ExclusiveGroup.MISS_COST,
    )
    cost_fn_rate: float = setting(
        kinds.AMOUNT,
        Stage.CASES,
        default=1.0,
        help="a miss costs R × its column + the extra; 3% is a rate",
        placeholder="R",
        subject="The rate",
        label="Miss's rate",
        hint="1, or 3%",
        term=Term("cost_fn_column", "×"),
        needs=[refused_without("cost_fn_column")],
    )
    cost_fn_extra: float = setting(
        kinds.FIXED_PRICE,
        Stage.CASES,
        default=0.0,
        help="added to the cost of each miss",
        subject="The extra cost",
        label="Miss's extra",
        hint="0",
        term=Term("cost_fn_column", "+"),
        needs=[refused_without("cost_fn_column")],
    )
    cost_fn_level: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.CASES,
        help="the cost of one level in --cost-fn-column",
        placeholder="LEVEL=N",
        label="Miss by level",
        hint=_LEVELS_HINT,
        needs=[refused_without("cost_fn_column")],
    )
    capacity: str | None = setting(
        kinds.CAPACITY,
        Stage.CASES,
        help="false alarms beyond N, or N/day, cost more; none is missed, unlike with --review-capacity",
        label="False alarms cost more beyond",
        hint="no limit; such as 500 or 40/day",
        works_on_typed_matrix=True,
    )
    overload_factor: float = setting(
        kinds.number(1, PRACTICALLY_UNLIMITED),
        Stage.ANALYSIS,
        default=2.0,
        help="each false alarm beyond capacity costs this many times as much",
        placeholder="M",
        label="Overload factor",
        hint="2: beyond capacity, each costs twice as much",
        needs=[refused_without("capacity")],
        works_on_typed_matrix=True,
    )
    cost_unit: str | None = setting(
        kinds.TEXT,
        Stage.LIVE,
        help="such as EUR or minutes",
        label="Unit",
        hint="such as EUR or minutes",
        works_on_typed_matrix=True,
    )
    cost_rationale: str | None = setting(
        kinds.PARAGRAPH,
        Stage.LIVE,
        help="why these are the costs",
        label="Why these costs",
        works_on_typed_matrix=True,
    )
