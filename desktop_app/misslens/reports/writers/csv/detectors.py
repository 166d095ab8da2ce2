"""The ranking of the detectors, as a table."""

from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.csv.cells import CsvTable, value_or_undefined
from misslens.reports.writers.json.detectors import DIFFERENCE_KEYS, decision_json, difference_from_main
from misslens.reports.writers.json.values import round_sum

_ENDS = ("low", "high")
_METRICS = ("recall", "precision", "f1", "roc_auc", "average_precision")


def detectors_table(evaluation: Evaluation) -> CsvTable:
    """Best first, in the unit in force. As in the JSON, a search run has the figures that it has alone."""
    assert isinstance(evaluation, ScoredEvaluation)
    ranking = evaluation.ranking
    assert ranking is not None
    caught_alone = {} if evaluation.differences is None else evaluation.differences.caught_alone
    yield (
        *("rank", "detector", "main", "threshold", "tp", "fp", "fn", "tn", "cost"),
        *(f"{key}_difference" for key in DIFFERENCE_KEYS),
        *("caught_alone", *_METRICS, "how_set", "matched", "caveat"),
        *decision_json(None),
        *(f"{key}_difference_{end}" for key in DIFFERENCE_KEYS for end in _ENDS),
    )
    for row in ranking.rows:
        outcome = evaluation.alone(row.point).outcome
        assert outcome.cost is not None
        differences = {} if row.judgement is None else row.judgement.differences
        yield (
            *(row.rank, row.name, row.is_main, row.point.threshold),
            *map(round_sum, (*outcome.counts.cells, outcome.cost.total)),
            *difference_from_main(ranking, row).values(),
            caught_alone.get(row.name),
            *(value_or_undefined(outcome.metrics[name].value) for name in _METRICS),
            *(row.how_set, row.is_matched, row.caveat),
            *decision_json(row.decision).values(),
            *(getattr(differences.get(key, Metric()), end) for key in DIFFERENCE_KEYS for end in _ENDS),
        )
