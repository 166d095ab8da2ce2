"""The settings for metrics and typed matrices."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, OwnDialog, Stage, Topic, TopicSettings, setting


@dataclass(frozen=True, kw_only=True)
class MetricSettings(TopicSettings):
    """Which metrics are shown, and the typed figures that they are also worked out for."""

    topic = Topic("Metrics", help_heading="metrics and typed matrices", place=FormPlace.NOWHERE)

    metric: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.LIVE,
        help="a metric for the panel and the tables to show; repeat for each",
        placeholder="NAME",
        label="the choice of metrics",
        has_own_control=True,
        works_on_typed_matrix=True,
    )
    counts: tuple[float, ...] = setting(
        kinds.COUNTS,
        Stage.LIVE,
        help="a typed matrix; beside a file, a what-if",
        label="the counts",
        has_own_control=True,
        works_on_typed_matrix=True,
    )
    prevalence: float | None = setting(
        kinds.PARTIAL_SHARE,
        Stage.LIVE,
        help="also project the result to this prevalence",
        placeholder="P",
        label="Prevalence",
        hint="none; such as 0.1%",
        own_dialog=OwnDialog(
            "Another prevalence",
            "Projects precision, workload and cost to a prevalence, at the same recall and false-positive rate.",
        ),
        works_on_typed_matrix=True,
    )
    beta: float = setting(
        kinds.number(0, 1000, inclusive=False),
        Stage.LIVE,
        default=2.0,
        help="the weight of recall in F-beta",
        placeholder="B",
        label="Beta",
        hint="2",
        own_dialog=OwnDialog("F-beta", "How many times as much recall counts as precision."),
        works_on_typed_matrix=True,
    )
