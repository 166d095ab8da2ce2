"""The tables of what changed since the earlier run. None of them visits the rows.

A count of the present run is a `LinkedCount` that opens its cell's queue, narrowed by what its row stands for.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misslens.core.arrays import Floats
from misslens.core.formatting import format_amount, format_percents, money_format, quoted_list
from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.change.group_changes import CauseChange
from misslens.evaluation.change.places import Place
from misslens.evaluation.change.run_change import PartChange, RunChange
from misslens.evaluation.metrics.significance import sure_sign
from misslens.reports.content.change.detector_parts import DetectorPart, detector_parts
from misslens.reports.content.change.overview import count_row
from misslens.reports.content.change.reasons import chance_parts
from misslens.reports.content.change.sizes import ERROR_NOUNS, change_title, tenths_text
from misslens.reports.content.outcomes.side_by_side import signed_range_text, signed_text
from misslens.reports.content.policy.parts_table import RULE_TITLES, part_name
from misslens.reports.content.table_spec import (
    Cell,
    Column,
    ColumnKind,
    ExplainedText,
    LinkedCount,
    MutedText,
    TableSpec,
)
from misslens.reports.content.words.intervals import explain_interval
from misslens.reports.content.words.wording import PENDING, group_name, join_sentences
from misslens.settings.policy_parts import FlagRule

_LEAST_SHARE_OF_DETECTOR = 0.1
"""With less than this share of the other class's part, a class's own gets no row."""
_FIRST_DIFFERENCE = 4
"""Among the columns of a table of errors."""
_BY_CHANCE = "could be chance"
_STRICTER_TEST = (
    "Several parts are tested and the whole has not clearly changed, so a part “could be chance” "
    "even where the 95% interval of its rate just leaves out zero."
)
_ARROW = " → "
PARTS_NOTE = "Each figure is the change from having that part, all else kept: in the earlier run, and then in this one."


class _Share(NamedTuple):
    """A share of one part of the change."""

    name: str
    words: str
    size: float


def why_table(change: RunChange, *, with_total: bool = True) -> TableSpec:
    """The parts of the change, which add up to it. Under a part, muted rows give shares of it."""
    split = change.split
    runs = change.runs
    volumes = _ARROW.join(format_amount(run.size if run.share_counted == 1 else round(run.volume)) for run in runs)
    detector_facts, detector_shares = _detector_facts(change)
    facts = {
        "volume": ("Volume", f"{volumes} {'queries' if runs[1].queries else 'cases'}"),
        "prevalence": ("Prevalence", _prevalence_facts(change)),
        "detector": ("Detector", detector_facts),
        "held_out": ("Held-out rows", f"{_shares_text([1 - run.share_counted for run in runs])} not counted"),
        "overload": ("Over capacity", "the surcharge on false alarms"),
    }
    shares = {
        "prevalence": [_Share("amounts", "the amounts at stake", split.amounts)] if split.amounts else [],
        "detector": detector_shares,
    }
    write = money_format([change.size, split.amounts, *split.parts.values()]) if change.by_cost else tenths_text
    remarks = dict.fromkeys(chance_parts(change), MutedText(_BY_CHANCE))
    rows: list[list[Cell]] = []
    for name, size in split.parts.items():
        rows.append([*facts[name], signed_text(size, write), remarks.get(name, "")])
        for share in shares.get(name, ()):
            cells = ("of which", share.words, signed_text(share.size, write), remarks.get(share.name, ""))
            rows.append(list(map(MutedText, cells)))
    if with_total:
        rows.append(["In all", "", signed_text(change.size, write), ""])
    table = TableSpec.from_rows(["Why", "", change_title(change)], rows, texts=2)
    return replace(table, columns=(*table.columns, Column("", ColumnKind.TEXT, widest_text=_BY_CHANCE, title="Chance")))


def _prevalence_facts(change: RunChange) -> str:
    rates = [run.point.outcome.counts.positives / run.size if run.size else None for run in change.runs]
    if all(run.queries for run in change.runs):
        return f"{_ARROW.join(format_amount(rate or 0) for rate in rates)} relevant for each query"
    return f"{_shares_text(rates)} positive"


def _detector_facts(change: RunChange) -> tuple[str, list[_Share]]:
    """The one rate that accounts for its part; or else no words, and the size that comes of each rate."""
    larger, smaller = detector_parts(change)
    if abs(smaller.size) <= _LEAST_SHARE_OF_DETECTOR * abs(larger.size):
        return _rate_facts(larger), []
    return "", [_Share(part.cell, _rate_facts(part), part.size) for part in (larger, smaller)]


def _rate_facts(part: DetectorPart) -> str:
    if part.size and not part.follows_rate:
        return "the cost of false alarms" if part.cell == "fp" else "the cost of misses and reviews"
    rates = (part.rate_before, part.rate_now)
    if not part.are_shares:
        return f"{part.rate_title} {_ARROW.join(tenths_text(rate or 0) for rate in rates)}"
    return f"{part.rate_title} {_shares_text(rates)}"


def why_note(change: RunChange) -> str:
    """How the table's parts are defined, and what its remark means."""
    sentences = ["The detector's part comes from its error rates, which also move when the cases get harder."]
    if change.split.amounts:
        sentences.append(
            "Larger or smaller amounts count under prevalence, and the share of them that is missed under the detector."
        )
    if change.sure is not None and not change.sure.is_clear and chance_parts(change):
        sentences.append(_STRICTER_TEST)
    return join_sentences(*sentences)


def _shares_text(shares: Sequence[float | None]) -> str:
    defined = [share for share in shares if share is not None]
    texts = iter(format_percents(*defined) if defined else ())
    return _ARROW.join("undefined" if share is None else next(texts) for share in shares)


def causes_table(change: RunChange) -> TableSpec:
    """Row i is `change.causes[i]`."""

    def name(cause: CauseChange) -> str:
        if not cause.cause:
            return MutedText("Unexplained")
        return cause.cause if cause.has_condition else f"{cause.cause} (reviewed cases only)"

    return _errors_table(change, "Cause", [(name(cause), cause) for cause in change.causes])


def places_table(change: RunChange) -> TableSpec:
    """Row i is `change.places[i]`."""
    return _errors_table(change, "Pattern", [(place.condition, place) for place in change.places or ()])


def where_note(change: RunChange) -> str:
    """What the tables by cause, place and slice leave out."""
    lacking = [name for name in change.earlier.analysis_now.breakdowns if name not in change.slices]
    counted = "errors" if all(place.is_sure_of_errors for place in change.places or ()) else "positives or errors"
    found = f"Patterns are found by a search. Their {counted} changed by more than chance would."
    is_spread = change.places == () and change.size != 0 and change.earlier.places.has_searched
    unanswered = list(dict.fromkeys(rule.cause for rule in change.unanswered_rules))
    return join_sentences(
        f"The condition of {quoted_list(unanswered)} does not fit both runs, so it is left out." if unanswered else "",
        found if change.places else "",
        "A search found no pattern that changed by more than chance would." if is_spread else "",
        f"The earlier run cannot be divided by {quoted_list(lacking)}." if lacking else "",
        _left_out_where_counted(change),
    )


def _left_out_where_counted(change: RunChange) -> str:
    earlier = change.earlier
    if earlier.has_every_row:
        return ""
    left_out = ["newly missed cases"]
    if change.before.split.dataset.hides_cases or change.now.split.dataset.hides_cases:
        left_out.append("patterns")
    if not change.lists_every_false_alarm:
        left_out.append("causes of false alarms")
    if not earlier.score_shifts:
        left_out.append("the shift in the scores")
    has_steps = change.before.split.dataset.has_steps
    return join_sentences(
        f"Left out, since some rows were only counted: {', '.join(left_out)}.",
        "The earlier run's scores are grouped, so its two areas are approximate." if has_steps else "",
    )


def _errors_table(change: RunChange, title: str, groups: Sequence[tuple[str, CauseChange | Place]]) -> TableSpec:
    write_cost = money_format([*change.sizes, *(group.size(by_cost=True) for _, group in groups)])
    rows = []
    for name, group in groups:
        row = count_row(name, [group.before.errors, group.now.errors], group.cell)
        row.insert(1, ERROR_NOUNS[group.cell])
        if change.by_cost:
            row.append(signed_text(group.size(by_cost=True), write_cost))
        if _follows_the_reviewing(change, group):
            row[_FIRST_DIFFERENCE:] = [""] * (len(row) - _FIRST_DIFFERENCE)
        rows.append(row)
    names = [title, "", "Before", "Now", "Difference"]
    return TableSpec.from_rows([*names, change_title(change)] if change.by_cost else names, rows, texts=2)


def _follows_the_reviewing(change: RunChange, group: CauseChange | Place) -> bool:
    """A cause that only reviews give would seem to vanish from new cases that nobody has reviewed yet."""
    return isinstance(group, CauseChange) and bool(group.cause) and not group.has_condition and not change.shared_cases


def slice_table(change: RunChange, name: str) -> TableSpec:
    """Row i is the group `change.slices[name].names[i]`. The largest change is shown first."""
    groups = change.slices[name]
    before = groups.before
    now = groups.now
    positives_before = before.positives
    positives_now = now.positives
    largest = groups.sizes[groups.largest_first[:1]]
    write_size = money_format([*change.sizes, *largest]) if change.by_cost else format_amount

    def row(index: int) -> list[Cell]:
        def both(earlier_counts: Floats, counts: Floats, cell: str = "") -> str:
            text = format_amount(earlier_counts[index]) + _ARROW + format_amount(counts[index])
            has_cases = counts[index] and groups.code_of(index) is not None
            return LinkedCount(text, cell) if cell and has_cases else text

        return [
            group_name(groups.names[index]),
            both(positives_before, positives_now),
            both(before.fn, now.fn, "fn"),
            both(before.fp, now.fp, "fp"),
            signed_text(groups.sizes[index], write_size),
        ]

    columns = (
        Column(name, ColumnKind.TEXT),
        Column("Positives", key=lambda: positives_now - positives_before),
        Column("Missed", key=lambda: now.fn - before.fn),
        Column("False alarms", key=lambda: now.fp - before.fp),
        Column(change_title(change), key=lambda: groups.sizes),
    )
    return TableSpec(columns, len(groups.names), row, order=groups.largest_first)


def parts_table(change: RunChange) -> TableSpec:
    """Row i is `change.parts[i]`: what having that part does in each run, all else kept."""
    write_cost = money_format([effect.cost for part in change.parts for effect in (part.before, part.now)])
    rows = []
    for part in change.parts:
        row = [
            _part_title(part),
            _ARROW.join(signed_text(effect.tp, format_amount) for effect in (part.before, part.now)),
            _ARROW.join(signed_text(effect.fp, format_amount) for effect in (part.before, part.now)),
        ]
        if change.by_cost:
            row += [
                _ARROW.join(signed_text(effect.cost, write_cost) for effect in (part.before, part.now)),
                _pays(part, len(change.parts)),
            ]
        rows.append(row)
    table = TableSpec.from_rows(["Part of the policy", "Caught", "False alarms"], rows)
    if not change.by_cost:
        return table
    return replace(table, columns=(*table.columns, Column("Cost"), Column("Pays?", ColumnKind.TEXT)))


def _part_title(change: PartChange) -> str:
    part = change.part
    if isinstance(part, FlagRule):
        return f"{RULE_TITLES[part.kind]} {part.condition}"
    return part_name(part).removeprefix("the ").capitalize()


def _pays(part: PartChange, part_count: int) -> str:
    """By the interval of what it adds to this run's cost."""
    if part.now == Change(0, 0, 0):
        return "no effect now"
    if part.costs is None:
        return MutedText(PENDING)
    cost = part.costs.now
    sign = sure_sign(cost)
    if sign < 0:
        return "still pays" if part.before.cost < 0 else "pays now"
    if sign > 0:
        return "no longer pays" if part.costs.has_lapsed(part_count) else "does not pay"
    if cost.low is None:
        return "no effect now"
    interval = f"What it adds to this run's cost has a 95% interval of {signed_range_text(cost)}."
    return ExplainedText("too few to tell", f"{interval}\n{explain_interval(cost)}")
