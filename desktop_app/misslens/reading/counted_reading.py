"""What reading a table has to do besides, when an engine has counted some of its rows."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.evaluation.data.counted_rows import CountedRows, written_cut
from misslens.evaluation.data.dataset import UNKNOWN, Dataset
from misslens.evaluation.data.detector import Direction, main_detector
from misslens.evaluation.thresholds.rules import DEFAULT_FOR_PROBABILITIES
from misslens.reading.engine.counted_part import CountedPart
from misslens.reading.engine.table import Table
from misslens.settings.current_policy import current_settings
from misslens.settings.every_row import LABELS_FROM_ELSEWHERE, NEED_EVERY_ROW, READ_FILTERED_ROWS, needs_every_row
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name


def refuse_labels_from_elsewhere(settings: Settings) -> None:
    """Without a label column, the engine cannot tell which rows to send."""
    _refuse_unless_all_is_fetched(LABELS_FROM_ELSEWHERE, settings)


def refuse_what_reads_filtered_rows(settings: Settings) -> None:
    _refuse_unless_all_is_fetched(READ_FILTERED_ROWS, settings)


def _refuse_unless_all_is_fetched(names: Iterable[str], settings: Settings) -> None:
    for name in names:
        if getattr(settings, name):
            raise Question(
                f"{option_name(name)} {NEED_EVERY_ROW[name]}, and so needs the whole table, which has more than "
                f"{settings.keep_negatives:,} rows.",
                "Raise --keep-negatives to its number of rows, or read a view that has fewer.",
                [("Do without it", {name: None})],
            )


def stated_cuts(table: Table, settings: Settings) -> list[float]:
    """Where the thresholds of the settings part the scores as written."""
    cuts = {written_cut(cutoff, direction) for cutoff, direction in _stated_cutoffs(table, settings)}
    return sorted(cut for cut in cuts if not math.isnan(cut))


def splits_a_step(table: Table, settings: Settings) -> bool:
    """Whether the engine must count again for some threshold of the settings. It visits no row."""
    steps = None if table.counted is None else table.counted.rows.steps
    return steps is not None and any(steps.splits(*stated) for stated in _stated_cutoffs(table, settings))


def _stated_cutoffs(table: Table, settings: Settings) -> Iterator[tuple[float, Direction]]:
    is_single = table.types[table.find_column(settings.score or "")] == "FLOAT"
    precision = np.dtype(np.float32 if is_single else np.float64)
    stated = [(settings, [DEFAULT_FOR_PROBABILITIES, settings.threshold, settings.auto_threshold])]
    if settings.current is not None:
        # A mistake in the current policy is for its own reader to report.
        with suppress(InputError):
            current = current_settings(settings)
            stated.append((current, [settings.current, current.auto_threshold]))
    for policy, thresholds in stated:
        direction = main_detector(policy).direction
        for threshold in thresholds:
            if threshold is not None:
                yield direction.cutoff(threshold, precision), direction


def with_counted_rows(dataset: Dataset, table: Table, settings: Settings) -> Dataset:
    """Gives the counted rows their groups' weights and amounts, and every row in a step the score of that step."""
    part = table.counted
    if part is None:
        return dataset
    dataset = replace(dataset, counted=_with_whole_rows_means(part, dataset.score))
    if not part.hides_cases:
        return dataset
    _check_weights_are_counts(dataset, settings)
    stands_for = part.rows.stands_for.astype(float)
    dataset = replace(
        dataset,
        weight=stands_for if dataset.weight is None else stands_for * dataset.weight,
        amount_fp=_with_counted_amounts(dataset.amount_fp, part, "fp"),
        amount_fn=_with_counted_amounts(dataset.amount_fn, part, "fn"),
    )
    if part.rows.steps is None:
        return dataset
    _check_scores_are_the_engines(dataset, part, table, settings)
    main = dataset.detectors[0]
    stepped = part.rows.steps.stepped(main.score, main.detector.direction)
    return replace(dataset, detectors=(replace(main, score=stepped, unstepped=main.score),))


def _with_whole_rows_means(part: CountedPart, score: Floats) -> CountedRows:
    rows = part.rows
    is_own = ~rows.is_counted | (rows.steps is None)
    own = np.clip(score.astype(float), 0, 1)
    mean_score = np.where(is_own, own, rows.mean_score)
    return replace(rows, mean_score=mean_score, mean_square=np.where(is_own, own**2, rows.mean_square))


def _with_counted_amounts(amounts: Floats | None, part: CountedPart, cell: str) -> Floats | None:
    """A group for which the engine had no number keeps what was read from its cell."""
    if amounts is None or cell not in part.amounts:
        return amounts
    of_groups = np.append(np.full(part.rows.whole, np.nan), part.amounts[cell])
    return np.where(np.isnan(of_groups), amounts, of_groups)


def _check_weights_are_counts(dataset: Dataset, settings: Settings) -> None:
    if dataset.weight is None:
        return
    weight = dataset.weight[dataset.kept & (dataset.label != UNKNOWN)]
    column = quoted(settings.weight or "")
    if settings.weight_kind == "sampling" or (weight != np.floor(weight)).any():
        raise needs_every_row(f"The weights in {column} are a sample's, whose intervals rest on each row")
    if dataset.looks_sampled:
        error = needs_every_row(f"The weights in {column} look like a sample's, whose intervals rest on each row")
        remedy = f"If they count cases, give --weight-kind frequency. {error.remedy}"
        raise Question(error.cause, remedy, [("They count cases", {"weight_kind": "frequency"})])


def _check_scores_are_the_engines(dataset: Dataset, part: CountedPart, table: Table, settings: Settings) -> None:
    """The steps would mean nothing if the scores were read as classes, or with another decimal mark."""
    score = dataset.score[part.rows.whole :]
    is_within = (part.lowest <= score) & (score <= part.highest)
    if (~is_within & ~np.isnan(part.lowest)).any():
        raise InputError(
            f"{part.rows.engine} does not read the scores in {quoted(settings.score or '')} of {table.name} as "
            "MissLens does.",
            "Give them as plain numbers, in a view.",
        )
