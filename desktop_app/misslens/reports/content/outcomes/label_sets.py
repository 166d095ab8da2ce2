"""The counts at the threshold in force, according to whose labels are believed."""

import numpy as np

from misslens.evaluation.data.dataset import UNKNOWN
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.labels.agreement import CONSENSUS_RULES, consensus_labels
from misslens.evaluation.labels.case_review import SILENT
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome


def outcomes_by_rater(evaluation: DataEvaluation) -> dict[str, Outcome]:
    """For each rater column and each consensus rule. Without scores there is nothing to count."""
    if not isinstance(evaluation, ScoredEvaluation):
        return {}
    return {
        name: evaluation.outcome_of(sweep.counts(evaluation.cutoff), sweep.cell_spread(evaluation.cutoff))
        for name, sweep in evaluation.prepared.by_rater.items()
    }


def outcomes_by_reviewer(evaluation: DataEvaluation) -> dict[str, Outcome]:
    """With each reviewer's corrections and each consensus rule's, once two reviewers have given verdicts."""
    reviewed = evaluation.reviewed
    if not isinstance(evaluation, ScoredEvaluation) or reviewed is None or len(reviewed.by_reviewer) < 2:
        return {}
    labels_by_name = dict(reviewed.by_reviewer)
    for rule in CONSENSUS_RULES:
        consensus = consensus_labels(reviewed.ratings, rule)
        labels_by_name[f"Consensus: {rule}"] = np.where(consensus == UNKNOWN, SILENT, consensus)
    recounts = {name: reviewed.recount_under(labels) for name, labels in labels_by_name.items()}
    return {
        name: evaluation.outcome_of(recount.counts(evaluation.cutoff), recount.spread(evaluation.cutoff))
        for name, recount in recounts.items()
    }
