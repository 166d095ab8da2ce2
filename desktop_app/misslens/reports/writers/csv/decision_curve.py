"""The decision curve as a table."""

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.net_benefit import net_benefit
from misslens.reports.content.charts.planning_charts import fixed_net_benefits
from misslens.reports.writers.csv.cells import CsvTable


def decision_curve_table(evaluation: ScoredEvaluation) -> CsvTable:
    """The net benefit of each way to decide, by risk. That of flagging nothing is 0."""
    fixed = fixed_net_benefits(evaluation)
    in_force = net_benefit(evaluation.outcome.counts, fixed.risks)
    of_scores = [None] * len(fixed.risks) if fixed.of_scores is None else fixed.of_scores.tolist()
    rows = zip(fixed.risks.tolist(), in_force.tolist(), fixed.of_flagging_all.tolist(), of_scores, strict=True)
    return [("risk", "in_force", "flag_all", "score_as_risk"), *rows]
