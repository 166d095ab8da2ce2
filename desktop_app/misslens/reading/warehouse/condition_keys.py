"""The conditions of the rules and slices as keys, and the rows of the reduced table that meet them."""

from dataclasses import dataclass

import numpy as np

from misslens.core.errors import InputError
from misslens.evaluation.data.grouping import Grouping, group_by_condition
from misslens.reading.engine.answers import MetCondition
from misslens.reading.engine.table import Table
from misslens.reading.policy_questions import unfit_current_policy_question, unfit_rule_question
from misslens.reading.warehouse.asked import EngineFailure, Key
from misslens.reading.warehouse.conditions.reader import EngineConditions
from misslens.settings.conditions.tree import EQUALITY_SIGNS, Comparison, Condition, comparisons_in
from misslens.settings.current_policy import current_settings
from misslens.settings.policy_parts import all_rules


@dataclass(frozen=True, eq=False)
class ConditionKey:
    """Whether a row meets one condition."""

    conditions: EngineConditions
    text: str
    condition: Condition
    key: Key

    @classmethod
    def checked(cls, conditions: EngineConditions, text: str, *, is_strict: bool) -> "ConditionKey":
        """Raises the condition's first mistake, as `ConditionReader.checked_rows` does."""
        condition = conditions.parse(text)
        test = conditions.test_of(condition)
        conditions.check(condition, is_met=conditions.asked.has_row(test), is_strict=is_strict)
        return cls(conditions, text, condition, Key(("condition", text), test))

    def met_in(self, table: Table) -> MetCondition:
        assert table.counted is not None, "the table was reduced"
        whole_rows = self.conditions.fetched_rows_meeting(self.condition, table, table.counted.rows.whole)
        return MetCondition(self.condition, np.append(whole_rows, table.counted.keys[self.key.name].astype(bool)))

    def spellings(self) -> dict[Comparison, Table]:
        comparisons = [one for one in comparisons_in(self.condition) if one.sign in (*EQUALITY_SIGNS, "has")]
        return {one: self.conditions.spellings_of(one) for one in comparisons if not one.function}

    def grouping_in(self, table: Table) -> Grouping:
        return group_by_condition(self.text, self.condition, self.met_in(table).rows, None)


def rule_keys(conditions: EngineConditions) -> list[ConditionKey]:
    """Of both policies. A rule that is switched off is among them if it can be, so that its effect is known too."""
    settings = conditions.asked.settings
    keys = {}
    for rule in all_rules(settings):
        try:
            keys[rule.condition] = ConditionKey.checked(conditions, rule.condition, is_strict=False)
        except EngineFailure:
            raise
        except InputError as error:
            if rule.condition not in settings.rule_off:
                raise unfit_rule_question(error.cause, rule, settings) from None
    for rule in all_rules(current_settings(settings)):
        try:
            keys[rule.condition] = ConditionKey.checked(conditions, rule.condition, is_strict=False)
        except EngineFailure:
            raise
        except InputError as error:
            raise unfit_current_policy_question(error.cause) from None
    return [keys[text] for text in sorted(keys)]
