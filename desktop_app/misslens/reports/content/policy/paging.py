"""Pages in words, and the table of holds and cool-downs."""

from collections.abc import Sequence

import numpy as np

from misslens.core.formatting import format_amount, format_count, format_duration
from misslens.evaluation.backtest.alert_rules import AlertRuleTrial
from misslens.evaluation.backtest.pages import IncidentPages, Pages
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.evaluation.warnings.cooldown import lost_incidents_sentence
from misslens.reports.content.document import Block, Facts, build_blocks, heading, note
from misslens.reports.content.policy.words import duration_text
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.reports.content.wording import PENDING, join_sentences

_MOST_NAMED = 10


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


def cooldown_losses(pages: IncidentPages) -> str:
    """What the cool-down does to the incidents that are caught, in numbers."""
    effects = []
    if pages.muted:
        effects.append(f"mutes {pages.muted:,}")
    if pages.late:
        effects.append(f"makes {pages.late:,} too late")
    waits = (pages.delays - pages.alert_delays)[pages.is_delayed]
    if len(waits):
        at_most = "" if len(waits) == 1 else "up to "
        effects.append(f"delays {len(waits):,} by {at_most}{format_duration(float(np.max(waits)))}")
    if not pages.caught:
        return ""
    if not effects:
        return "The cool-down mutes and delays no incident."
    listed = " and ".join(filter(None, (", ".join(effects[:-1]), effects[-1])))
    return f"Of the {pages.caught:,} caught, the cool-down {listed}."


def first_page_sentence(pages: Pages | None, index: int) -> str:
    """Empty unless the cool-down mutes this incident's first alert."""
    incidents = None if pages is None else pages.incidents
    if incidents is None or not (incidents.is_lost[index] or incidents.is_delayed[index]):
        return ""
    delay = incidents.delays[index]
    if np.isnan(delay):
        return "The cool-down muted it, so it never paged."
    return f"The cool-down put its first page off until {format_duration(delay)} after onset."


def page_blocks(evaluation: ScoredEvaluation) -> list[Block]:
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
        None if pages is None else _pages_paragraph(pages),
        Facts(_other_pages(evaluation)),
        heading("Other holds and cool-downs, at the same threshold"),
        table,
        note(alert_rules_note(split)) if trials else None,
    )


def _pages_paragraph(pages: Pages) -> str:
    sentences = [f"{pages_phrase(pages)}."]
    if not pages.split.parts.cooldown:
        sentences.append("Without a cool-down, every alert is a page.")
    elif pages.incidents is not None:
        sentences.append(cooldown_losses(pages.incidents))
        if pages.incidents.is_lost.any():
            sentences.append(lost_incidents_sentence(pages.incidents, most_named=_MOST_NAMED))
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
        return [*lengths, *figures, "in force" if pairs[index] == in_force else ""]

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
