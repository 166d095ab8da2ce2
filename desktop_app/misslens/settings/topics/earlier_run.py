"""The settings for an earlier run."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, refused_without, setting


@dataclass(frozen=True, kw_only=True)
class EarlierRunSettings(TopicSettings):
    """Which file the result is set against, in place of a project's run before."""

    topic = Topic(
        "Earlier run",
        help_heading="an earlier run",
        place=FormPlace.DIALOG,
        intro="An earlier file with the same columns. It is read with the same settings, to show what changed and why.",
    )

    # Neither changes how the main file is read.
    against: str | None = setting(
        kinds.FILE,
        Stage.ANALYSIS,
        help="say what changed since this file, which is read with the same settings",
        label="Earlier file",
        hint="none: the run before, if there is one",
    )
    against_labels: str | None = setting(
        kinds.FILE,
        Stage.ANALYSIS,
        help="its labels, if they are not where the main file's are",
        label="Its labels",
        hint="as for the main file",
        needs=[refused_without("against")],
    )
