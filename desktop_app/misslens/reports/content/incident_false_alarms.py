"""Where and when the false alarms of a series fall, as bursts."""

import numpy as np

from misslens.core.arrays import Floats, Ints, int_if_whole
from misslens.core.formatting import format_amount, format_count, format_duration, format_time, quoted
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME, SECOND
from misslens.evaluation.backtest.pages import false_page_rows, page_rows, page_weights
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.incidents.bursts import Bursts, find_bursts
from misslens.evaluation.incidents.timeline import Timeline
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, Table, build_blocks, heading, note
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.score_format import has_graded_scores, score_format
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.wording import group_name, join_sentences

_MOST_BURSTS = 15
_HOUR = DAY // 24
_STEPS_IN_A_PAUSE = 2


@visits_rows
def false_alarm_blocks(report: ReportData) -> list[Block]:
    """Under a cool-down they are the false pages. The data must have incidents and times."""
    evaluation = report.evaluation
    assert isinstance(evaluation, ScoredEvaluation)
    split = evaluation.split
    dataset = split.dataset
    assert dataset.times is not None
    noun = "false page" if split.parts.cooldown else "false alarm"
    rows, weights = _false_pages(evaluation) if split.parts.cooldown else _false_alarms(evaluation)
    has_time = dataset.times.wall[rows] != NO_TIME
    rows = rows[has_time]
    if not len(rows):
        return []
    pause = _longest_pause(evaluation, int(rows[0]))
    scores = split.direction.oriented(dataset.score[rows])
    bursts = find_bursts(dataset, rows, weights[has_time], scores, longest_pause=pause)

    count = len(bursts.size)
    total = int_if_whole(bursts.size.sum())
    tally = f"{format_count(total, noun)} in {format_count(count, 'burst')}."
    largest = np.argsort(-bursts.size, kind="stable")[:_MOST_BURSTS]
    in_time_order = largest[np.argsort(dataset.times.instant[bursts.first_row[largest]], kind="stable")]
    meaning = f"A burst ends after a pause of more than {format_duration(pause / SECOND)}."
    return build_blocks(
        heading(f"Where the {noun}s fall"),
        join_sentences(tally, _noisiest_sentence(dataset, bursts)),
        Table(_bursts_table(evaluation, bursts, in_time_order, f"{noun.capitalize()}s")),
        note(join_sentences(f"These are the {_MOST_BURSTS} largest." if count > _MOST_BURSTS else "", meaning)),
    )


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
    return max(_HOUR, _STEPS_IN_A_PAUSE * step)


def _noisiest_sentence(dataset: Dataset, bursts: Bursts) -> str:
    if dataset.entity is None:
        return ""
    by_entity = np.bincount(dataset.entity.codes[bursts.first_row], bursts.size)
    most = by_entity.max()
    if np.count_nonzero(by_entity) == 1 or np.count_nonzero(by_entity == most) > 1:
        return ""
    name = group_name(dataset.entity.values[int(by_entity.argmax())])
    return f"{quoted(name)} has the most, {format_amount(int_if_whole(most))}."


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
