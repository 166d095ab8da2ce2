"""The settings for the gate."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, setting


@dataclass(frozen=True, kw_only=True)
class GateSettings(TopicSettings):
    """What the result must reach."""

    topic = Topic("Requirements", help_heading="a gate", place=FormPlace.NOWHERE)

    require: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.LIVE,
        help='exit with status 3 unless this holds, such as "recall>=90%"; repeat for each',
        placeholder='"FIGURE>=N"',
        label="the requirements",
        has_own_control=True,
        works_on_typed_matrix=True,
    )
