"""Where one detector differs from the main one: by slice, and by cause."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask, difference_of
from misslens.core.formatting import format_amount, money_format, quoted_list
from misslens.core.text import shortened_in_middle
from misslens.evaluation.comparison.group_differences import GroupDifferences, SliceDifferences
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.reports.content.detectors.tables import DetectorQueue
from misslens.reports.content.outcomes.side_by_side import signed_text
from misslens.reports.content.table_spec import Column, ColumnKind, ExplainedText, LinkedCount, TableSpec
from misslens.reports.content.words.cost_wording import cost_title
from misslens.reports.content.words.detector_names import short_name
from misslens.reports.content.words.wording import CELL_TITLES, group_name, join_sentences

_LONGEST_DETECTOR_NAME = 16
_LONGEST_TITLE = 30
_MOST_NAMED = 5
_WITHIN_CHANCE = "Chance could explain this difference."


class _Difference(NamedTuple):
    """A column of the other detector's figure less the main one's."""

    title: str
    figures: dict[str, Floats]
    write: Callable[[float], str]
    is_beyond_chance: Mask


def differences_table(
    groups: GroupDifferences, ranking: Ranking, other: RankedDetector, cell: str = "fn", tables: int = 1
) -> TableSpec:
    """The errors of one kind under each of the two, largest difference first. A row's index is its group's.

    A difference that chance could explain, among so many `tables`, is muted.
    """
    beyond_chance = {error: groups.beyond_chance(other.name, error, tables) for error in ERROR_CELLS}
    settings = other.point.settings
    errors = groups.errors(cell)
    differences = [_Difference(f"Δ {CELL_TITLES[cell].lower()}", errors, format_amount, beyond_chance[cell])]
    if isinstance(groups, SliceDifferences):
        differences.append(_Difference("Δ false alarms", groups.false_alarms, format_amount, beyond_chance["fp"]))
    if settings.costs_are_stated:
        write_cost = money_format(np.concatenate([groups.costs[groups.main], groups.costs[other.name]]))
        is_sure = _cost_follows_sure_errors(groups, other, beyond_chance)
        differences.append(_Difference(cost_title("Δ cost", settings), groups.costs, write_cost, is_sure))

    def row(index: int) -> list[str]:
        cells = [_name_at(groups, index)]
        for detector in (ranking.main, other):
            queue = DetectorQueue(cell, detector.is_main)
            cells.append(LinkedCount(format_amount(errors[detector.name][index]), queue.text))
        for _, figures, write, is_beyond_chance in differences:
            text = signed_text(difference_of(figures[groups.main][index], figures[other.name][index]), write)
            cells.append(text if is_beyond_chance[index] else ExplainedText(text, _WITHIN_CHANCE))
        return cells

    def change_in(figures: dict[str, Floats]) -> Floats:
        return figures[other.name] - figures[groups.main]

    columns = [Column(_title_of(groups), ColumnKind.TEXT)]
    for detector in (ranking.main, other):
        title = f"{CELL_TITLES[cell]}: {short_name(ranking, detector, _LONGEST_DETECTOR_NAME)}"
        columns.append(Column(title, key=partial(errors.__getitem__, detector.name)))
    columns += [Column(each.title, key=partial(change_in, each.figures)) for each in differences]
    order = groups.largest_first(other.name, by_cost=settings.costs_are_stated)
    return TableSpec(tuple(columns), len(groups.names), row, order)


def _cost_follows_sure_errors(groups: GroupDifferences, other: RankedDetector, beyond_chance: dict[str, Mask]) -> Mask:
    """The cost has no test of its own. Where misses have amounts, a few of them outweigh any number of false alarms."""
    direction = np.sign(groups.more_cost(other.name))
    follows = np.zeros(len(direction), bool)
    for cell in ("fn",) if other.point.settings.cost_fn_column else ERROR_CELLS:
        errors = groups.errors(cell)
        follows |= beyond_chance[cell] & (np.sign(errors[other.name] - errors[groups.main]) == direction)
    return follows


def beyond_chance_sentence(groups: GroupDifferences, other: RankedDetector, tables: int) -> str:
    """It names the groups in which the two differ, the largest difference first."""
    order = groups.largest_first(other.name, by_cost=other.point.settings.costs_are_stated)
    subject = _title_of(groups) if isinstance(groups, SliceDifferences) else "the cause"
    sentences = []
    for cell, errors in zip(ERROR_CELLS, ("misses", "false alarms"), strict=True):
        is_beyond_chance = groups.beyond_chance(other.name, cell, tables)
        names = [_name_at(groups, index) for index in order[is_beyond_chance[order]]]
        place = f"where {subject} is {quoted_list(names, _MOST_NAMED)}"
        if len(names) == len(order) > 1:
            place = f"whatever {subject} is"
        if names:
            sentences.append(f"Their {errors} differ beyond chance {place}.")
    return join_sentences(*sentences)


def _name_at(groups: GroupDifferences, index: int) -> str:
    if isinstance(groups, SliceDifferences):
        return group_name(groups.names[index])
    return groups.names[index] or "unexplained"


def _title_of(groups: GroupDifferences) -> str:
    if not isinstance(groups, SliceDifferences):
        return "Cause"
    return shortened_in_middle(groups.grouping.name, _LONGEST_TITLE)
