"""Audits that are drawn and answered without a project."""

import numpy as np

from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.audit import draw_sample, plan_bands
from misslens.evaluation.labels.audit_sample import AuditedCase, AuditSample
from misslens.evaluation.labels.hidden_amount import gather_amounts
from tests.evaluation.building import reviewed


def audited(evaluation, answers, *, size, bands=1, seed=0, answered=None):
    """`answers` has a label for every row, and the first `answered` cases of the sample get theirs."""
    split = evaluation.split
    rows = split.unflagged_unlabelled_rows(evaluation.cutoff)
    drawn = draw_sample(split.direction.oriented(split.dataset.score[rows]), size, bands, seed)
    drawn_rows = np.array([rows[case.position] for case in drawn])
    populations = tuple(plan.population for plan in plan_bands(len(rows), size, bands))
    cases = tuple(AuditedCase(CaseRef.of_row(int(rows[case.position])), case.band) for case in drawn)
    amounts = gather_amounts(split, evaluation.cutoff, populations, drawn_rows)
    reviews = {row: int(answers[row]) for row in drawn_rows[:answered].tolist()}
    return reviewed(evaluation, reviews, AuditSample(evaluation.threshold, seed, populations, cases, amounts))
