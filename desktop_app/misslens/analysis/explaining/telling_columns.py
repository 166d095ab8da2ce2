"""Which columns best tell the misses from the caught, or the false alarms from the rightly ignored."""

from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.analysis.explaining.error_bursts import ErrorBursts
from misslens.analysis.explaining.traits import has_every_case, read_traits, sample_group
from misslens.core.row_work import visits_rows
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.distributions import separation
from misslens.reading.loading import LoadedData

_CELLS_OF_SAME_CLASS = {"fn": ("fn", "tp"), "tp": ("fn", "tp"), "fp": ("fp", "tn"), "tn": ("fp", "tn")}


@visits_rows
def telling_columns(loaded: LoadedData, evaluation: Evaluation, cell: str = "fn") -> list[str]:
    """Every describing column, most telling first. Those that tell nothing follow in the file's order."""
    evidence = evidence_by_column(loaded, evaluation, cell)
    return sorted(evidence, key=lambda name: -evidence[name])


@visits_rows
def evidence_by_column(loaded: LoadedData, evaluation: Evaluation, cell: str = "fn") -> dict[str, float]:
    """The `separation` of the errors from the rest of their class by each column; 0 where chance explains it."""
    evidence = dict.fromkeys(describing_columns(loaded).names, 0.0)
    can_compare = cell in _CELLS_OF_SAME_CLASS and has_every_case(loaded, cell)
    if not isinstance(evaluation, ScoredEvaluation) or not can_compare:
        return evidence
    wrong_cell, right_cell = _CELLS_OF_SAME_CLASS[cell]
    wrong = sample_group(loaded, evaluation, wrong_cell)
    right = sample_group(loaded, evaluation, right_cell)
    bursts = ErrorBursts(loaded, evaluation, wrong_cell)
    for trait, values_of in read_traits(loaded):
        if trait.column is None:
            continue
        values = [values_of(wrong.cases), values_of(right.cases)]
        design_effect = bursts.design_effect(trait, [wrong.cases, right.cases], values)
        wrong_values, right_values = trait.as_categories(*values)
        among_wrong = wrong.distribution(wrong_values, design_effect)
        among_right = right.distribution(right_values, design_effect)
        evidence[trait.column] = max(evidence[trait.column], separation(among_wrong, among_right))
    return evidence
