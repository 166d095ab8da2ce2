"""Pages in words, and the table of holds and cool-downs."""

from collections.abc import Sequence

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.formatting import format_amount, format_count, format_duration
from misslens.evaluation.backtest.alert_rules import AlertRuleTrial
from misslens.evaluation.backtest.pages import IncidentPages, Pages, has_pages
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.reports.content.document import Block, Facts, build_blocks, heading, note
from misslens.reports.content.outcomes.side_by_side import figure_row
from misslens.reports.content.policy.words import duration_text
from misslens.reports.content.table_spec import Column, ColumnKind, LinkedCount, TableSpec
from misslens.reports.content.words.wording import PENDING, join_sentences
from misslens.review.selection import QueueKind


def pages_phrase(pages: Pages) -> str:
    """Such as "135 pages, 100 of them false; 25 of 30 incidents paged"."""
    phrase = format_count(pages.total, "page")
    if pages.total:
        phrase += f", {format_amount(pages.false)} of them false"
    if pages.incidents is None:
        return phrase
    incidents = pages.incidents.incidents
    in_time = "" if incidents.deadline is None else " in time"
    return f"{phrase}; {pages.incidents.paged:,} of {format_count(len(incidents), 'incident')} paged{in_time}"


def pages_fact(evaluation: ScoredEvaluation, point: OperatingPoint) -> str:
    """For page one, where pages are news only under a cool-down."""
    pages = evaluation.pages_of(point) if point.split.parts.cooldown else None
    return "" if pages is None else f"{pages_phrase(pages)}."


def page_rows_of(evaluation: ScoredEvaluation, first: OperatingPoint, second: OperatingPoint) -> list[list[str]]:
    """For a table of the two side by side. There are none without a cool-down."""
    if not first.split.parts.cooldown:
        return []
    sides = [evaluation.pages_of(point) for point in (first, second)]
    return [
        figure_row("Pages", [pages.total if pages else None for pages in sides], format_amount),
        figure_row("False pages", [pages.false if pages else None for pages in sides], format_amount),
    ]


def cooldown_losses(pages: IncidentPages) -> str:
    """What the cool-down does to the incidents that are caught, in numbers."""
    effects = []
    if pages.muted:
        effects.append(f"mutes {pages.muted:,}")
    if pages.late:
        effects.append(f"makes {pages.late:,} too late")
    waits = (pages.delays - pages.alert_delays)[pages.is_delayed]
    if len(waits):
        effects.append(f"delays {len(waits):,} by {longest_wait(waits)}")
    if not pages.caught:
        return ""
    if not effects:
        return "The cool-down itself mutes and delays no incident."
    listed = " and ".join(filter(None, (", ".join(effects[:-1]), effects[-1])))
    return f"Of the {pages.caught:,} caught, the cool-down {listed}."


def longest_wait(waits: Floats) -> str:
    """Such as "5 min", or "up to 2 h" if they differ. There must be some."""
    longest = format_duration(float(np.max(waits)))
    return longest if np.min(waits) == np.max(waits) else f"up to {longest}"


def first_page_sentence(pages: Pages | None, index: int) -> str:
    """Empty unless the cool-down mutes this incident's first alert."""
    if pages is None or pages.incidents is None:
        return ""
    incidents = pages.incidents
    if not (incidents.is_lost[index] or incidents.is_delayed[index]):
        return ""
    lead = pages.lead_of_muting_page(index)
    cause = "The cool-down" if lead is None else f"The cool-down after a page {format_duration(lead)} earlier"
    delay = incidents.delays[index]
    if np.isnan(delay):
        return f"{cause} muted it, so it never paged."
    return f"{cause} put its first page off until {format_duration(delay)} after onset."


def earlier_page_sentence(evaluation: ScoredEvaluation, index: int) -> str:
    """Empty unless the pinned policy pages this incident sooner, or is the only one to."""
    change = evaluation.against_current
    incidents = None if change is None or not change.is_pinned else evaluation.page_change(change)
    if incidents is None or not (incidents.is_later[index] or incidents.is_lost[index]):
        return ""
    if evaluation.split.dataset.times is None:
        return ""
    return f"The current policy pages it after {format_duration(incidents.current.delays[index])}."


def page_blocks(evaluation: ScoredEvaluation, *, is_compared: bool) -> list[Block]:
    """Where the section on the policy has compared the pages, this one does not do so again."""
    pages = evaluation.pages
    trials = evaluation.alert_rule_trials
    split = evaluation.split
    if not trials and not split.parts.has_alert_rules:
        # The pages are then only the alerts by another name.
        return []
    table = None
    if trials:
        table = alert_rules_table(split, [(trial.hold, trial.cooldown) for trial in trials], trials)
    return build_blocks(
        None if pages is None else _pages_paragraph(pages, is_compared=is_compared),
        None if is_compared else Facts(_other_pages(evaluation)),
        heading("Other holds and cool-downs, at the same threshold"),
        table,
        note(alert_rules_note(split)) if trials else None,
    )


def _pages_paragraph(pages: Pages, *, is_compared: bool) -> str:
    sentences = [] if is_compared else [f"{pages_phrase(pages)}."]
    if not pages.split.parts.cooldown:
        sentences.append("Without a cool-down, every alert is a page.")
    elif pages.incidents is not None:
        sentences.append(cooldown_losses(pages.incidents))
    return join_sentences(*sentences)


def _other_pages(evaluation: ScoredEvaluation) -> dict[str, str | None]:
    points = {
        "Current policy": evaluation.current,
        "Held-out data": evaluation.held_out,
        "Current policy, held-out data": evaluation.held_out_current,
    }
    pages_by_name = {name: evaluation.pages_of(point) for name, point in points.items() if point is not None}
    return {name: f"{pages_phrase(pages)}." for name, pages in pages_by_name.items() if pages is not None}


def alert_rules_note(split: Split) -> str:
    if split.incidents is None:
        return "A false page is on a negative row. Caught counts the positive rows that are flagged."
    in_time = "" if split.incidents.deadline is None else " within the deadline"
    return (
        f"Caught and paged count the incidents with an alert, and with a page{in_time}. "
        "The delay runs from onset to the first page, among those that have one."
    )


def alert_rules_table(
    split: Split, pairs: Sequence[tuple[int, int]], trials: Sequence[AlertRuleTrial] | None
) -> TableSpec:
    """A row for each hold and cool-down. Until their trials are known, the figures are blank."""
    figure_names = ["Pages", "False", "Caught"]
    if split.incidents is not None:
        figure_names += ["Paged", "Median delay"]
    in_force = (split.parts.hold, split.parts.cooldown)

    def row(index: int) -> list[str]:
        lengths = [duration_text(length) if length else "none" for length in pairs[index]]
        figures = [PENDING] * len(figure_names) if trials is None else _figures(trials[index])
        if pairs[index] != in_force:
            return [*lengths, *figures, ""]
        if trials is not None and has_pages(split):
            figures[:2] = map(LinkedCount, figures, (QueueKind.PAGES, QueueKind.FALSE_PAGES))
        return [*lengths, *figures, "in force"]

    columns = (
        Column("Hold", ColumnKind.TEXT),
        Column("Cool-down", ColumnKind.TEXT),
        *(Column(name) for name in figure_names),
        Column("", widest_text="in force", title="In force"),
    )
    return TableSpec(columns, len(pairs), row)


def _figures(trial: AlertRuleTrial) -> list[str]:
    pages = trial.pages
    figures = [format_amount(pages.total), format_amount(pages.false), format_amount(trial.caught)]
    if pages.incidents is None:
        return figures
    delay = pages.incidents.median_delay
    return [*figures, f"{pages.incidents.paged:,}", "" if delay is None else format_duration(delay)]
