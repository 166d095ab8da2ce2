"""The effects of all the parts that the Fix page lists, rules that are switched off included."""

from misslens.core.arrays import Mask
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import PartEffect, measure_part, measure_parts
from misslens.evaluation.backtest.parts import Part
from misslens.reading.loading import LoadedData
from misslens.settings.policy_parts import FlagRule, all_rules


@visits_rows
def measure_listed_parts(loaded: LoadedData) -> dict[Part, PartEffect]:
    """A rule that is off need not fit the data, and is then left out."""
    split = loaded.validation
    effects = {effect.part: effect for effect in measure_parts(split, loaded.settings)}
    for rule in all_rules(loaded.settings):
        if rule in effects:
            continue
        try:
            rows_meeting = unread_rows(loaded, rule)
        except InputError:
            continue
        effects[rule] = measure_part(split, rule, loaded.settings, rows_meeting)
    return effects


@visits_rows
def unread_rows(loaded: LoadedData, part: Part) -> dict[str, Mask]:
    """The rows that meet a rule's condition, unless the policy in force has read them."""
    if not isinstance(part, FlagRule) or part in loaded.validation.parts.rules:
        return {}
    return {part.condition: loaded.policy_readers.main.rows_meeting(part.condition)}
