"""A first look at a large file: the figures of the Threshold page, from only the columns that they rest on."""

from dataclasses import fields

from misslens.reading.guessing.settled_roles import needs_time
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data
from misslens.settings.settings import Settings
from misslens.settings.topics.breakdowns import BreakdownSettings
from misslens.settings.topics.comparison import ComparisonSettings
from misslens.settings.topics.earlier_run import EarlierRunSettings
from misslens.settings.topics.gate import GateSettings
from misslens.settings.topics.held_out import HeldOutSettings
from misslens.settings.topics.incidents import IncidentSettings
from misslens.settings.topics.retrieval import RetrievalSettings

LEAST_BYTES = 64 * 2**20
"""A smaller file is read whole in well under a second."""

_BREAKDOWNS = [field.name for field in fields(BreakdownSettings)]
_TIME = ["time", "timezone", "day_first", "month_first", "time_unit", "repeated_hour"]
_TOPICS_NEEDING_ALL = (
    IncidentSettings,
    RetrievalSettings,
    HeldOutSettings,
    ComparisonSettings,
    EarlierRunSettings,
    GateSettings,
)
_NEEDING_ALL = {"corrected_labels", *(field.name for topic in _TOPICS_NEEDING_ALL for field in fields(topic))}
"""With one of these, the first screen is another page, or rests on the project or on the breakdowns."""


def load_first_look(inputs: Inputs, settings: Settings) -> LoadedData | None:
    """Each of its figures is the one that all the settings give. None if it would not be, or would come no sooner."""
    fewer = _without_what_can_wait(settings)
    if fewer == settings or not _NEEDING_ALL.isdisjoint(settings.stated()):
        return None
    if inputs.scores(settings).size < LEAST_BYTES or not _has_same_roles(inputs, fewer, settings):
        return None
    loaded = load_data(inputs, fewer)
    opens_on_threshold_page = loaded.settings.score and loaded.prepared.classes is None
    return loaded if opens_on_threshold_page else None


def _without_what_can_wait(settings: Settings) -> Settings:
    fewer = settings.changed(**dict.fromkeys(_BREAKDOWNS))
    # A condition may read the time column.
    has_conditions = fewer.where or fewer.also_flag or fewer.never_flag or fewer.current_with
    if has_conditions or needs_time(fewer):
        return fewer
    return fewer.changed(**dict.fromkeys(_TIME))


def _has_same_roles(inputs: Inputs, fewer: Settings, settings: Settings) -> bool:
    """A column that is no longer the time could be guessed to be something else."""
    return inputs.open(fewer).settings == _without_what_can_wait(inputs.open(settings).settings)
