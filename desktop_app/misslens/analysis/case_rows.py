"""What there is to say of single cases: their outcome, score and cost, and their source cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from misslens.analysis.loading import Loaded
from misslens.analysis.queues import rows_of, scores_and_costs
from misslens.analysis.source_rows import fetch_texts
from misslens.evaluation.counts import CELL_NAMES, plain
from misslens.evaluation.dataset import POSITIVE, UNKNOWN
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.review import incident_handle


@dataclass(frozen=True)
class Standing:
    """Where one case stands at the threshold in force."""

    cell: str | None
    """None when it is not counted."""
    outcome: str
    level: float
    """The strictest level that flags it; NaN when none does."""
    score: float | None
    cost: float | None
    """Of getting it wrong."""


def standings(evaluation: Evaluation, handles: Sequence[int]) -> list[Standing]:
    assert evaluation.study is not None
    part, found = evaluation.study.part, []
    levels, costs = scores_and_costs(evaluation, np.array(handles, np.int64))
    flags = levels >= levels.dtype.type(evaluation.level)
    for handle, level, cost, flagged in zip(handles, levels.tolist(), costs.tolist(), flags, strict=True):
        label = POSITIVE if handle < 0 else part.dataset.label[handle]
        cell, outcome = None, "filtered out"
        if part.incident_place(incident_handle(handle)) >= 0 if handle < 0 else part.evaluated[handle]:
            cell = ("tn", "fn", "fp", "tp")[2 * bool(flagged) + bool(label == POSITIVE)]
            outcome = CELL_NAMES[cell]
        elif handle >= 0 and part.keep[handle]:
            outcome = "unlabelled" if label == UNKNOWN else "no score"
        score = None if math.isnan(level) else part.direction.written(level, levels.dtype)
        found.append(Standing(cell, outcome, level, score, None if math.isnan(cost) else plain(cost)))
    return found


def source_cells(loaded: Loaded, handles: Sequence[int]) -> list[tuple[str, ...]]:
    """One text for each of `loaded.columns`. An incident shows its log entry over its first row."""
    rows, names = rows_of(loaded, np.array(handles, np.int64)).tolist(), loaded.columns
    real = [row for row in rows if row >= 0]
    texts, log = dict(zip(real, fetch_texts(loaded.table, real), strict=True)), loaded.study.part.dataset.log
    if log is None:
        return [texts[row] for row in rows]
    found = []
    for handle, row in zip(handles, rows, strict=True):
        cells = [*texts.get(row, ()), *[""] * len(names)][: len(names)]
        if handle < 0:
            cells = [
                log.columns[n][incident_handle(handle)] if n in log.columns else c
                for n, c in zip(names, cells, strict=True)
            ]
        found.append(tuple(cells))
    return found
