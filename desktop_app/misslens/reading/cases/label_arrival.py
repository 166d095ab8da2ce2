"""Labels that arrive late: leaves out the rows that are too young for theirs, and warns while some remain."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.core.parsing import parse_duration
from misslens.core.result_warning import WARNING_KINDS, ResultWarning
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.by_day import by_day
from misslens.evaluation.data.dataset import UNKNOWN, Dataset, Times
from misslens.evaluation.data.maturity import Maturity
from misslens.evaluation.labels.immaturity import falls_off_in_file_order, maturity_by_arrivals, maturity_by_trend
from misslens.reading.columns.times.time_column import read_times
from misslens.reading.engine.table import Table
from misslens.reading.guessing.arrival_column import row_time_candidates
from misslens.settings.settings import Settings

_MOST_SHARE_TOO_EARLY = 0.05
"""A few labels that precede their rows are slips. More show that the column dates something else."""
_LONGEST_GAP = 5 * 365 * DAY


def with_maturity(dataset: Dataset, table: Table, settings: Settings) -> Dataset:
    """It follows the other filters, and costs a file whose rows all have labels one comparison."""
    if dataset.times is None:
        return _with_findings(dataset, _maturity_by_unnamed_times(dataset, table, settings))
    if not (settings.mature_after or settings.label_time or _may_lack_labels(dataset, settings)):
        return dataset

    clock = dataset.times.instant
    latest = int(clock.max(initial=NO_TIME))
    if settings.time and (settings.mature_after or settings.label_time):
        _check_latest_is_no_placeholder(table, settings.time, clock)
    maturity = Maturity()
    arrived = _read_arrivals(dataset, dataset.times, table, settings)
    if arrived is not None:
        latest = int(arrived.max(initial=latest))
    dataset = _without_young_rows(dataset, table, settings, latest)
    if arrived is not None:
        maturity = maturity_by_arrivals(dataset, clock, arrived, latest)
    if not maturity.delays and _may_lack_labels(dataset, settings):
        maturity = _maturity_by_daily_trend(dataset, latest, settings)
    return _with_findings(dataset, maturity)


def _maturity_by_daily_trend(dataset: Dataset, latest: int, settings: Settings) -> Maturity:
    daily, _ = by_day(dataset, dataset.kept)
    assert daily.times is not None, "the rows have times"
    clock = daily.times.instant
    latest = int(clock.max(initial=latest))
    return maturity_by_trend(daily, clock, latest, lists_positives=settings.unlisted == "negative")


def _may_lack_labels(dataset: Dataset, settings: Settings) -> bool:
    """Most documents of a search are never judged, whenever they were retrieved."""
    return not settings.is_ranking and (settings.unlisted == "negative" or dataset.label.min(initial=0) == UNKNOWN)


def _maturity_by_unnamed_times(dataset: Dataset, table: Table, settings: Settings) -> Maturity:
    """Reading times is slow, so that waits for a sign in the order of the rows."""
    if dataset.hides_cases or not _may_lack_labels(dataset, settings):
        return Maturity()
    candidates = row_time_candidates(table, settings.label_time)
    lists_positives = settings.unlisted == "negative"
    if len(candidates) == 1 and falls_off_in_file_order(dataset, lists_positives=lists_positives):
        # Nobody asked for this column, so a fault in it must not keep the file shut.
        with suppress(InputError):
            clock = read_times(table, candidates[0], settings, settings.timezone).instant
            return maturity_by_trend(dataset, clock, int(clock.max()), lists_positives=lists_positives)
    return Maturity()


def _read_arrivals(dataset: Dataset, times: Times, table: Table, settings: Settings) -> Ints | None:
    """When each row's label arrived. NO_TIME also where it has no label."""
    if settings.label_time is None:
        return None
    name = quoted(settings.label_time)
    if settings.label_time == settings.time:
        raise _unfit_column(f"{name} cannot be both the time of a row and that of its label.")
    column = table.find_column(settings.label_time, "label_time")
    arrivals = read_times(table, column, settings, settings.timezone)
    arrived = np.where(dataset.label == UNKNOWN, NO_TIME, arrivals.instant)
    is_dated = (arrived != NO_TIME) & (times.instant != NO_TIME)
    if is_dated.any() and (arrivals.zone is None) != (times.zone is None):
        raise InputError(f"Of {name} and the rows' times, only one has offsets.", "Give --timezone.")
    is_too_early = is_dated & (arrived + DAY < times.instant)
    if np.count_nonzero(is_too_early) > _MOST_SHARE_TOO_EARLY * np.count_nonzero(is_dated):
        cell = table.describe_cell(column, int(np.argmax(is_too_early)))
        raise _unfit_column(f"{cell}: this label, like many others, would have arrived before its row.")
    arrived[is_too_early] = NO_TIME
    _check_latest_is_no_placeholder(table, settings.label_time, arrived)
    return arrived


def _unfit_column(cause: str) -> Question:
    return Question(cause, "Correct --label-time.", [("Do without it", {"label_time": None})])


def _check_latest_is_no_placeholder(table: Table, name: str, instants: Ints) -> None:
    """One date such as 9999-12-31 would make every other row old enough."""
    latest = instants.max(initial=NO_TIME)
    earlier = instants[(instants != NO_TIME) & (instants < latest)]
    if len(earlier) > 1 and latest - earlier.max() > max(_LONGEST_GAP, np.ptp(earlier)):
        column = table.find_column(name)
        row = int(np.argmax(instants))
        raise InputError(
            f"{table.describe_cell(column, row)}: {quoted(table.cell(column, row))} is years after every other time.",
            "Correct it or, if it stands for no time, name it with --missing.",
        )


def _without_young_rows(dataset: Dataset, table: Table, settings: Settings, latest: int) -> Dataset:
    """It is a time boundary like --until, so an incident goes by its onset, and a row of unknown age is left out."""
    wait = parse_duration(settings.mature_after or "0")
    if not wait:
        return dataset
    until = max(latest - wait, NO_TIME) + 1
    if dataset.until is not None and dataset.until <= until:
        return dataset
    mature = replace(dataset, until=until)
    if not mature.kept.any() and dataset.kept.any():
        raise _too_long_wait(f"No row of {table.name} is {settings.mature_after} older than the latest.")
    if dataset.held_out_from is not None and until <= dataset.held_out_from <= latest:
        raise _too_long_wait(f"No held-out row is {settings.mature_after} older than the latest.")
    return mature


def _too_long_wait(cause: str) -> Question:
    return Question(cause, "Shorten --mature-after.", [("Keep the young rows", {"mature_after": None})])


def _with_findings(dataset: Dataset, maturity: Maturity) -> Dataset:
    if not maturity.sign:
        return replace(dataset, maturity=maturity) if maturity.delays else dataset
    remedy = "Wait for more labels, or take older data."
    if maturity.wait is not None:
        remedy = f"Leave out the last {maturity.wait} with --mature-after {maturity.wait.option_value}."
    warning = ResultWarning(
        "labels-immature",
        f"{maturity.sign} Misses tend to be labelled last, so recall may read too high.",
        WARNING_KINDS["labels-immature"]._replace(remedy=remedy),
    )
    return replace(dataset, maturity=maturity, warnings=(*dataset.warnings, warning))


def with_held_out_immaturity(dataset: Dataset, held_out: Dataset) -> Dataset:
    """A held-out file is mostly the later one. Its warning is given unless the main file's asks for a longer wait."""
    if not held_out.maturity.sign:
        return dataset
    if dataset.maturity.sign and _proposed_wait(dataset) >= _proposed_wait(held_out):
        return dataset
    sign = held_out.maturity.sign
    sign = f"In the held-out file, {sign[0].lower()}{sign[1:]}"
    others = tuple(warning for warning in dataset.warnings if warning.code != "labels-immature")
    maturity = replace(dataset.maturity, sign=sign, wait=held_out.maturity.wait)
    return _with_findings(replace(dataset, warnings=others), maturity)


def _proposed_wait(dataset: Dataset) -> int:
    wait = dataset.maturity.wait
    return 0 if wait is None else wait.microseconds
