"""Pages in the JSON."""

import math

from misslens.core.arrays import int_if_whole
from misslens.core.times import SECOND
from misslens.evaluation.backtest.pages import IncidentPages, PageCount, Pages
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.writers.json.values import Json, round_sum

INCIDENT_KEYS = ("incidents_paged", "incidents_muted", "incidents_paged_late", "median_delay_s")


def pages_section(evaluation: ScoredEvaluation, point: OperatingPoint) -> Json:
    """The key "pages" with its content, or nothing when there are neither incidents nor a cool-down."""
    pages = evaluation.pages_of(point)
    if pages is None:
        return {}
    return {"pages": _pages_json(pages)}


def alert_rules_section(evaluation: ScoredEvaluation) -> Json:
    parts = evaluation.split.parts
    trials = [
        {
            "hold_s": int_if_whole(trial.hold / SECOND),
            "cooldown_s": int_if_whole(trial.cooldown / SECOND),
            "in_force": (trial.hold, trial.cooldown) == (parts.hold, parts.cooldown),
            "caught": round_sum(trial.caught),
            "pages": _pages_json(trial.pages),
        }
        for trial in evaluation.alert_rule_trials
    ]
    return {"alert_rules": trials} if trials else {}


def _pages_json(pages: Pages | PageCount) -> Json:
    section: Json = {"total": round_sum(pages.total), "false": round_sum(pages.false)}
    if pages.incidents is not None:
        section |= {
            "incidents_paged": pages.incidents.paged,
            "incidents_muted": pages.incidents.muted,
            "incidents_paged_late": pages.incidents.late,
            "median_delay_s": pages.incidents.median_delay,
        }
    return section


def incident_page_json(incidents: IncidentPages | None, index: int, *, has_times: bool) -> Json:
    if incidents is None:
        return {"page": None, "page_delay_s": None}
    outcome = incidents.outcome(index)
    delay = incidents.delays[index]
    return {
        "page": None if outcome is None else outcome.value,
        "page_delay_s": int_if_whole(delay) if has_times and not math.isnan(delay) else None,
    }
