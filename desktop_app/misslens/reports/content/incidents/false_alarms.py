"""Where and when the false alarms of a series fall, as bursts."""

from itertools import groupby
from operator import itemgetter

import numpy as np

from misslens.core.arrays import Floats, Ints, int_if_whole
from misslens.core.formatting import format_amount, format_count, format_duration, format_time
from misslens.core.row_work import visits_rows
from misslens.core.times import HOUR, NO_TIME, SECOND
from misslens.evaluation.backtest.early_alarms import EarlyCases, find_early_cases
from misslens.evaluation.backtest.pages import false_page_rows, page_rows, page_weights
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.incidents.bursts import Bursts, find_bursts
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.incidents.timeline import Timeline
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, Facts, Table, build_blocks, heading, note
from misslens.reports.content.policy.words import duration_text
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.reports.content.words.score_format import has_graded_scores, score_format
from misslens.reports.content.words.wording import group_name, join_sentences

_MOST_BURSTS = 15
_MOST_ENTITIES = 24
_MOST_BURSTS_OF_AN_ENTITY = 12
_STEPS_IN_A_PAUSE = 2
"""So that one quiet row does not end a burst."""


@visits_rows
def false_alarm_blocks(report: ReportData) -> list[Block]:
    """Under a cool-down they are the false pages. The data must have incidents and times."""
    evaluation = report.scored
    split = evaluation.split
    dataset = split.dataset
    noun = "false page" if split.parts.cooldown else "false alarm"
    rows, weights = report.once(false_rows)
    if not len(rows):
        return []
    pause = _longest_pause(evaluation, int(rows[0]))
    scores = split.direction.oriented(dataset.score[rows])
    bursts = find_bursts(dataset, rows, weights, scores, longest_pause=pause)

    count = len(bursts.size)
    total = int_if_whole(bursts.size.sum())
    tally = f"{format_count(total, noun)} in {format_count(count, 'burst')}."
    counted = f"{noun.capitalize()}s"
    if count > _MOST_BURSTS and dataset.entity is not None:
        table, remark = _bursts_by_entity(dataset, bursts, counted)
    else:
        table = _bursts_table(evaluation, bursts, _largest(dataset, bursts, np.arange(count), _MOST_BURSTS), counted)
        remark = f"These are the {_MOST_BURSTS} largest." if count > _MOST_BURSTS else ""
    meaning = f"A burst ends after a pause of more than {format_duration(pause / SECOND)}."
    return build_blocks(
        heading(f"Where the {noun}s fall"),
        tally,
        Table(table),
        note(join_sentences(remark, meaning)),
    )


@visits_rows
def early_alarm_blocks(report: ReportData) -> list[Block]:
    """For page one."""
    evaluation = report.scored
    detection = evaluation.validation.detection
    if detection is None or not detection.has_times:
        return []
    return build_blocks(Facts({"Warm-up": early_alarms_sentence(find_early_cases(evaluation.split), detection)}))


def early_alarms_sentence(early: EarlyCases | None, detection: Detection) -> str:
    """Empty unless the false alarms crowd into the beginning of each series."""
    count = 0 if early is None else early.false_alarms(detection)
    if early is None or not count:
        return ""
    return (
        f"{format_amount(count)} of the {format_count(detection.false_alarms, 'false alarm')} "
        f"come in the first {duration_text(early.length).removeprefix('1 ')} of a series."
    )


@visits_rows
def false_rows(report: ReportData) -> tuple[Ints, Floats]:
    """The false alarms or, under a cool-down, the false pages: the rows that have a time, and their weights."""
    evaluation = report.scored
    assert evaluation.split.dataset.times is not None
    rows, weights = _false_pages(evaluation) if evaluation.split.parts.cooldown else _false_alarms(evaluation)
    has_time = evaluation.split.dataset.times.wall[rows] != NO_TIME
    return rows[has_time], weights[has_time]


def _false_alarms(evaluation: ScoredEvaluation) -> tuple[Ints, Floats]:
    """The rows, and their weights. With a quiet window, one row stands for each flagged window."""
    assert evaluation.split.incidents is not None
    cases = evaluation.split.incidents.cases
    is_false_alarm = cases.in_cell("fp", evaluation.cutoff)
    assert cases.row is not None
    rows = cases.row[is_false_alarm]
    return rows, np.ones(len(rows)) if cases.weight is None else cases.weight[is_false_alarm]


def _false_pages(evaluation: ScoredEvaluation) -> tuple[Ints, Floats]:
    rows = false_page_rows(evaluation.split, page_rows(evaluation.validation))
    weights = page_weights(evaluation.split, rows, has_cooldown=True)
    return rows, np.ones(len(rows)) if weights is None else weights


def _longest_pause(evaluation: ScoredEvaluation, row: int) -> int:
    """An hour, unless the rows, windows or pages of this row's entity come further apart."""
    split = evaluation.split
    entities = split.dataset.entity
    timeline = Timeline(split.dataset, split.included, None if entities is None else int(entities.codes[row]))
    quiet_window = IncidentTiming.from_settings(evaluation.settings).quiet_window
    step = max(timeline.usual_step, quiet_window, split.parts.cooldown)
    return max(HOUR, _STEPS_IN_A_PAUSE * step)


def _largest(dataset: Dataset, bursts: Bursts, among: Ints, most: int) -> Ints:
    """In order of time."""
    assert dataset.times is not None
    largest = among[np.argsort(-bursts.size[among], kind="stable")[:most]]
    return largest[np.argsort(dataset.times.instant[bursts.first_row[largest]], kind="stable")]


def _bursts_by_entity(dataset: Dataset, bursts: Bursts, counted: str) -> tuple[TableSpec, str]:
    """For bursts that are too many to have a row each: the table, and what to say under it."""
    assert dataset.entity is not None
    codes = dataset.entity.codes[bursts.first_row]
    totals = np.bincount(codes, bursts.size)
    entity_count = np.count_nonzero(totals)
    rows = []
    for code in np.argsort(-totals, kind="stable")[: min(entity_count, _MOST_ENTITIES)]:
        beginnings = _beginnings(dataset, bursts, np.flatnonzero(codes == code))
        rows.append([group_name(dataset.entity.values[code]), format_amount(int_if_whole(totals[code])), beginnings])
    columns = (Column(dataset.entity.name, ColumnKind.TEXT), Column(counted), Column("Bursts begin", ColumnKind.TEXT))
    remark = "A number in brackets is the size of a burst."
    if entity_count > _MOST_ENTITIES:
        remark = f"These are the {_MOST_ENTITIES} noisiest of {entity_count:,}. {remark}"
    return TableSpec(columns, len(rows), rows.__getitem__), remark


def _beginnings(dataset: Dataset, bursts: Bursts, own: Ints) -> str:
    """Such as "2025-03-01 02:00 (3), 14:10; 2025-03-02 02:00"."""
    assert dataset.times is not None
    shown = _largest(dataset, bursts, own, _MOST_BURSTS_OF_AN_ENTITY)
    entries = []
    for first_row, size in zip(bursts.first_row[shown], bursts.size[shown], strict=True):
        date, clock = format_time(int(dataset.times.wall[first_row])).split()
        minute = clock[: len("00:00")]
        entries.append((date, minute if size == 1 else f"{minute} ({format_amount(int_if_whole(size))})"))
    days = [f"{date} {', '.join(text for _, text in same)}" for date, same in groupby(entries, itemgetter(0))]
    if len(own) > len(shown):
        days.append(f"and {len(own) - len(shown):,} more")
    return "; ".join(days)


def _bursts_table(evaluation: ScoredEvaluation, bursts: Bursts, shown: Ints, counted: str) -> TableSpec:
    dataset = evaluation.split.dataset
    times = dataset.times
    assert times is not None
    entities = dataset.entity
    peaks: list[float | None] = [None] * len(shown)
    if has_graded_scores(evaluation):
        direction = evaluation.split.direction
        peaks = [None if np.isnan(peak) else direction.as_written(peak, peak.dtype) for peak in bursts.peak[shown]]
    write_score = score_format(peaks, evaluation.threshold)

    rows = []
    for index, peak in zip(shown, peaks, strict=True):
        first = bursts.first_row[index]
        length = int(times.instant[bursts.last_row[index]] - times.instant[first]) / SECOND
        entity = "" if entities is None else group_name(entities.values[int(entities.codes[first])])
        lasting = format_duration(length) if length else ""
        size = format_amount(int_if_whole(bursts.size[index]))
        rows.append([entity, format_time(int(times.wall[first])), lasting, size, write_score(peak)])
    titles = ["" if entities is None else entities.name, "From", "Lasting", counted, "Peak score"]
    return TableSpec.from_rows(titles, rows, texts=2)
