"""The table of holds and cool-downs, for the report and the window."""

from dataclasses import replace

from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.alert_rules import AlertRuleChoices
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reading.cases.several_series import COOLDOWN_OF_SEVERAL, check_rows_are_one_series
from misslens.reading.loading import LoadedData


@visits_rows
def alert_rule_choices(loaded: LoadedData) -> AlertRuleChoices:
    """Raises the question that putting any of them in force would."""
    dataset = loaded.dataset
    check_rows_are_one_series(loaded.table, dataset.times, dataset.kept, loaded.settings, COOLDOWN_OF_SEVERAL)
    return AlertRuleChoices(loaded.validation)


@visits_rows
def with_alert_rule_trials(loaded: LoadedData, evaluation: ScoredEvaluation) -> ScoredEvaluation:
    """Adds them if alert rules are in force, or the table is asked for."""
    is_wanted = evaluation.split.parts.has_alert_rules or evaluation.settings.try_alert_rules
    if not is_wanted or evaluation.alert_rule_trials:
        return evaluation
    return replace(evaluation, alert_rule_trials=alert_rule_choices(loaded).try_at(evaluation.validation))
