"""The settings for where the labels came from."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, setting


@dataclass(frozen=True, kw_only=True)
class ProvenanceSettings(TopicSettings):
    """What the analyst knows about the labels, for the report to state."""

    topic = Topic("Provenance", help_heading="where the labels came from", place=FormPlace.EMBEDDED)

    positive_means: str | None = setting(
        kinds.TEXT,
        Stage.LIVE,
        help="what a positive is",
        label="A positive is",
        hint="such as: a loan 90 days overdue",
        works_on_typed_matrix=True,
    )
    label_source: str | None = setting(
        kinds.TEXT,
        Stage.LIVE,
        help="where the labels came from",
        label="Labels come from",
        hint="such as: chargebacks up to June",
        works_on_typed_matrix=True,
    )
    labels_independent: str | None = setting(
        kinds.one_of("yes", "no"),
        Stage.LIVE,
        help="whether that source is independent of the detector",
        label="Labels independent of the detector",
        hint="not stated",
        works_on_typed_matrix=True,
    )
