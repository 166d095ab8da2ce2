"""How the detectors stand with each at its cheapest. A threshold that suits one can make a cheaper one look dear."""

from typing import NamedTuple

from misslens.core.arrays import difference_of
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.detector_names import quoted_name
from misslens.settings.settings import Settings

_NOTABLE_SHARE_OF_COST = 0.01


class LeastCostStanding(NamedTuple):
    """The detector that can cost least, and the one that it beats: the main one, or else the first in the ranking."""

    winner: RankedDetector
    winner_cost: float
    loser: RankedDetector
    loser_cost: float


def least_cost_standing(ranking: Ranking, settings: Settings) -> LeastCostStanding | None:
    """None when the ranking hides nothing: it shows that cost already, or the main detector wins either way."""
    if not settings.costs_are_stated:
        return None
    comparisons = {row: row.comparison for row in ranking.in_order if row.comparison is not None}
    costs = {ranking.main: comparisons[ranking.best_other].first_cheapest.total}
    costs |= {row: comparison.second_cheapest.total for row, comparison in comparisons.items()}
    winner = min(costs, key=costs.__getitem__)
    loser = ranking.best if winner.is_main else ranking.main
    hidden_saving = ranking.best.cost - costs[winner]
    if difference_of(costs[winner], costs[loser]) <= 0 or hidden_saving <= _NOTABLE_SHARE_OF_COST * costs[winner]:
        return None
    return LeastCostStanding(winner, costs[winner], loser, costs[loser])


def least_cost_sentence(ranking: Ranking, standing: LeastCostStanding, settings: Settings) -> str:
    winner_cost = cost_text(standing.winner_cost, settings, beside=(standing.loser_cost,))
    loser_cost = cost_text(standing.loser_cost, settings, beside=(standing.winner_cost,))
    place = "stays first" if standing.winner is ranking.best else "comes first"
    return (
        f"With each at its cheapest threshold, {quoted_name(ranking, standing.winner)} {place}: "
        f"it costs {winner_cost}, and {quoted_name(ranking, standing.loser)} {loser_cost}."
    )
