"""The window's two unasked searches: for patterns in the errors, and for rules."""

from misslens.analysis.explaining.weak_slices import find_weak_slices
from misslens.analysis.suggesting.rules import suggest_rules
from misslens.evaluation.backtest.suggesting.results import RuleSuggestions
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation, can_have_rules
from misslens.evaluation.slices.weak_slice_results import WeakSliceSearch
from misslens.gui.state.jobs import Jobs, Lane
from misslens.gui.state.unasked_search import SearchNames, UnaskedSearch


class Patterns(UnaskedSearch[WeakSliceSearch]):
    """The search that Review starts."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, SearchNames(Lane.WEAK_SLICE_SEARCH, "weak_slices", "search"), find_weak_slices)

    def is_possible(self, evaluation: Evaluation) -> bool:
        return isinstance(evaluation, ScoredEvaluation)

    def is_worth_reporting(self, search: WeakSliceSearch) -> bool:
        return bool(search.columns)


class Suggestions(UnaskedSearch[RuleSuggestions]):
    """The search that Fix starts."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, SearchNames(Lane.RULE_SEARCH, "suggest_rules", "suggestions"), suggest_rules)

    def is_possible(self, evaluation: Evaluation) -> bool:
        return can_have_rules(evaluation) and not evaluation.hides_cases

    def is_worth_reporting(self, search: RuleSuggestions) -> bool:
        return bool(search.rules)

    def inputs(self, evaluation: ScoredEvaluation) -> tuple[object, ...]:
        settings = evaluation.settings
        return *super().inputs(evaluation), settings.rule_off, settings.seed
