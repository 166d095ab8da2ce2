"""Moving the threshold must not visit the rows. Memory stands in for time, which no machine measures alike."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from misslens.evaluation.data.grouping import Grouping
from tests.evaluation.building import binormal, dataset, evaluate, log, moved, reviewed, warnings_of

ROWS = 300_000


def look_at(evaluation):
    """Asks for everything that the window shows after a move."""
    slices = evaluation.slices["kind"]
    seen = [
        evaluation.outcome,
        evaluation.baseline,
        evaluation.current.outcome,
        warnings_of(evaluation),
        slices.interval("recall"),
        slices.costs,
        evaluation.projection,
        evaluation.periods.unusual,
        evaluation.periods.precision_change,
        evaluation.after_review,
        evaluation.by_cause("fn"),
    ]
    if evaluation.held_out:
        seen.append(evaluation.held_out.outcome)
    comparison = evaluation.comparison
    if comparison:
        seen += [comparison.first.outcome, comparison.second.outcome, comparison.roc_auc]
    detection = evaluation.validation.detection
    if detection:
        seen += [detection.delay(0.5), detection.late, detection.caught_by_chance]
    return seen


def build_evaluation(shape, rows):
    generator = np.random.default_rng(0)
    label, score = binormal(generator, rows, prevalence=0.5)
    label = np.where(np.arange(rows) % 9, label, -1)
    if shape == "weighted":
        roles = {role: generator.integers(1, 5, rows) for role in ("weight", "cost_fp", "cost_fn")}
        options = {"capacity": "20/day"}
    elif shape == "float32":
        roles = {"dtype": np.float32, "compared": -score}
        options = {"held_out_share": 0.3}
    else:
        # Every row of a rising score is a new high of its incident.
        score = np.sort(score)
        roles = {"log": log([(0, rows // 4), (rows // 2, rows)])}
        options = {"unit": "incidents", "deadline": "9s"}
    data = dataset(label, score, seconds=np.arange(rows), **roles)
    kind = Grouping("kind", generator.integers(0, 3, rows), ("", "a", "b"))
    evaluation = evaluate(
        data, [kind], slice="kind", period="day", min_recall=0.3, current=0, prevalence=0.01, **options
    )
    return reviewed(evaluation, {row: row % 2 for row in range(50)})


@pytest.mark.parametrize("shape", ["weighted", "float32", "incidents"])
def test_not_even_the_first_move_makes_an_array_as_long_as_the_rows(shape):
    look_at(build_evaluation(shape, 300))  # Imports allocate too.
    evaluation = build_evaluation(shape, ROWS)
    tracemalloc.start()
    try:
        look_at(replace(evaluation))
        look_at(moved(evaluation, 1.25, reviewed=evaluation.reviewed))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < ROWS / 3
