"""Which detector is better, by how much, and on what terms they were compared."""

from typing import NamedTuple

from misslens.core.formatting import format_count, format_percent
from misslens.evaluation.comparison.matching import is_matched_on_alerts_unasked
from misslens.evaluation.comparison.ranked_by import RankedBy
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.metrics.paired import Finding
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.detectors.deciding_figure import FIGURE_NAMES, deciding_range_text
from misslens.reports.content.detectors.least_cost import least_cost_sentence, least_cost_standing
from misslens.reports.content.outcomes.outcome_tables import POLICY_AREAS
from misslens.reports.content.policy.verdict import more_or_fewer
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.detector_names import quoted_name
from misslens.reports.content.words.settling import what_would_settle
from misslens.reports.content.words.wording import PENDING, join_sentences
from misslens.settings.settings import Settings

_MOST_NAMES_LISTED = 3
_LONGEST_NAME = 32
_IN_FIGURE = {RankedBy.COST: " in cost", RankedBy.CAUGHT: " in recall", RankedBy.FALSE_ALARMS: " in false alarms"}
_BY_METRIC = {RankedBy.F1: " by F1", RankedBy.YOUDEN_J: " by Youden's J"}


class DetectorVerdict(NamedTuple):
    """The best of the other detectors against the main one."""

    headline: str
    """Better, worse, or too few cases to tell."""
    sentence: str
    """By how much, and on what terms."""
    detail: str
    """What the sentence leaves out of the difference. It may be empty."""
    at_other_thresholds: str
    """What the thresholds in force hide of a compared detector. It may be empty."""


def detector_verdict(ranking: Ranking, settings: Settings) -> DetectorVerdict:
    sentence = _sentence(ranking, settings)
    standing = least_cost_standing(ranking, settings)
    hides_a_winner = standing is not None and standing.winner is not ranking.best
    elsewhere = _area_sentence(ranking) if standing is None else least_cost_sentence(ranking, standing, settings)
    headline = _headline(ranking, hides_a_winner=hides_a_winner)
    return DetectorVerdict(headline, f"{sentence}.", _detail(ranking, settings), elsewhere)


def _area_sentence(ranking: Ranking) -> str:
    """Few errors at one threshold can leave open what the whole order of the scores settles."""
    other = ranking.best_other
    if other.comparison is None or other.decision is None or other.decision.finding is not Finding.TOO_FEW:
        return ""
    area = other.comparison.roc_auc
    if not area.difference or not _is_beyond_chance(area.p, ranking):
        return ""
    ahead = ranking.main if area.difference > 0 else other
    return f"Across all thresholds, {quoted_name(ranking, ahead)} has the higher ROC area, beyond chance."


def _false_alarms_sentence(ranking: Ranking) -> str:
    """Two detectors that catch very different cases can leave open what their false alarms settle."""
    other = ranking.best_other
    decision = other.decision
    if other.judgement is None or decision is None:
        return ""
    if decision.by is not RankedBy.CAUGHT or decision.finding is not Finding.TOO_FEW:
        return ""
    is_settled = _is_beyond_chance(other.judgement.negatives.p, ranking)
    return "The gap in false alarms is beyond chance." if is_settled else ""


def _is_beyond_chance(p: float | None, ranking: Ranking) -> bool:
    other_count = len(ranking.in_order) - 1
    return p is not None and p < ALPHA / other_count


def _headline(ranking: Ranking, *, hides_a_winner: bool) -> str:
    other = ranking.best_other
    other_name = quoted_name(ranking, other, _LONGEST_NAME)
    main_name = quoted_name(ranking, ranking.main, _LONGEST_NAME)
    if other.judgement is None:
        return f"{other_name} against {main_name} {PENDING}"
    decision = other.decision
    if other.judgement.flags_alike and not ranking.gap_of(other).cost:
        return f"{other_name} flags the same cases as {main_name}."
    if decision is None and not other.is_matched:
        return f"{other_name} cannot be set against {main_name} on these terms."
    too_few = f"Too few cases to tell {other_name} from {main_name}"
    if decision is None or decision.finding is None:
        return f"{too_few}."
    if decision.finding is Finding.TOO_FEW:
        too_few += _BY_METRIC.get(decision.by) or _IN_FIGURE[decision.by]
        noun = "incidents" if other.point.unit == "incidents" else "cases"
        remedy = what_would_settle(decision.more_cases, decision.cases, noun)
        return f"{too_few}: {remedy}." if remedy else f"{too_few}."
    standing = "better" if decision.finding is Finding.BETTER else "worse"
    claim = f"{other_name} is {standing} than {main_name}{_BY_METRIC.get(decision.by, '')}."
    if hides_a_winner or other.has_given_threshold or (other.caveat and other.is_matched):
        return f"At these thresholds, {claim}"
    return claim


def interval_sentence(other: RankedDetector) -> str:
    """For where no table gives the interval of the deciding difference."""
    if other.decision is None or other.decision.difference.low is None:
        return ""
    figure = FIGURE_NAMES[other.decision.by.figure]
    scope = "" if other.decision.by in _BY_METRIC else ", over workloads like this one"
    return f"The difference in {figure} has a 95% interval of {deciding_range_text(other.decision)}{scope}."


def _detail(ranking: Ranking, settings: Settings) -> str:
    if not settings.costs_are_stated:
        return _false_alarms_sentence(ranking)
    gap = ranking.gap_of(ranking.best_other)
    may_lead_with_main = ranking.best.is_main and len(ranking.in_order) > 2
    name = quoted_name(ranking, ranking.best_other) if may_lead_with_main else "It"
    false_alarms = more_or_fewer(gap.false_alarms, "false alarm")
    counts = f"{name} raises {false_alarms}"
    if ranking.ranked_by is RankedBy.COST:
        counts = f"{name} catches {more_or_fewer(gap.caught)}, with {false_alarms}"
    # Where each case has its own cost, the counts can point one way and the cost the other.
    if gap.cost > 0 and gap.caught >= 0 and gap.false_alarms <= 0:
        return f"{counts}, but its errors are the costlier ones."
    if gap.cost < 0 and gap.caught <= 0 and gap.false_alarms >= 0:
        return f"{counts}, but its errors are the cheaper ones."
    return f"{counts}."


def _sentence(ranking: Ranking, settings: Settings) -> str:
    """Without its full stop."""
    other = ranking.best_other
    if not other.is_matched:
        return _sentence_without_match(ranking, settings)
    other_name = quoted_name(ranking, other)
    main_name = quoted_name(ranking, ranking.main)
    count = len(ranking.in_order)
    terms = _terms(ranking, settings)
    if count == 2 or other.rank == ranking.main.rank:
        sentence = f"{other_name} {_claim(ranking, settings, main_name)}"
        return f"{terms.capitalize()}, {sentence}" if terms else sentence

    is_shared = sum(row.rank == 1 for row in ranking.in_order) > 1
    first = "joint first" if is_shared else "first"
    place = f"{first} of {count}{_BY_METRIC.get(ranking.ranked_by, '')} {terms}".strip()
    if ranking.best.is_main:
        return f"{main_name} ranks {place}: the next, {other_name}, {_claim(ranking, settings, '')}"
    return f"{other_name} ranks {place}: it {_claim(ranking, settings, main_name)}"


def _sentence_without_match(ranking: Ranking, settings: Settings) -> str:
    other_name = quoted_name(ranking, ranking.best_other)
    main_name = quoted_name(ranking, ranking.main)
    if settings.compare_at is None and settings.has_threshold_rule:
        failure = "meet the threshold's rule"
        claim = _claim(ranking, settings, main_name)
    else:
        failure = f"match the {_held_equal(settings)} of {main_name}"
        claim = _claim(ranking, settings, "")
    if len(ranking.in_order) == 2:
        return f"{other_name} cannot {failure}: it {claim}"
    return f"No other detector can {failure}: the nearest, {other_name}, {claim}"


def _held_equal(settings: Settings) -> str:
    if settings.compare_at == "cost" and not settings.costs_are_stated:
        return "errors"
    return settings.compare_at or "alerts"


def _terms(ranking: Ranking, settings: Settings) -> str:
    """Such as "at equal alerts", unless a given threshold or tied scores make that untrue."""
    if any(row.has_given_threshold for row in ranking.in_order):
        return ""
    compare_at = settings.compare_at
    if compare_at is None:
        is_exact = is_matched_on_alerts_unasked(settings) and not ranking.best_other.caveat
        return "at equal alerts" if is_exact else ""
    if compare_at == "cost":
        return "for no more cost" if settings.costs_are_stated else "with no more errors"
    if ranking.best_other.caveat:
        return "with no more alerts" if compare_at == "alerts" else "at no lower recall"
    return f"at equal {compare_at}"


def _claim(ranking: Ranking, settings: Settings, reference: str) -> str:
    """What the best other detector does, led by the figure that ranks it. `reference` may be left unsaid."""
    gap = ranking.gap_of(ranking.best_other)

    def against(phrase: str, difference: float) -> str:
        if not reference:
            return phrase
        return f"{phrase} than {reference}" if difference else f"{phrase} as {reference}"

    costs = _cost_phrase(gap.cost, ranking.main.cost, settings)
    catches = f"catches {more_or_fewer(gap.caught)}"
    false_alarms = more_or_fewer(gap.false_alarms, "false alarm")
    if ranking.ranked_by is RankedBy.COST:
        return against(costs, gap.cost)
    if settings.costs_are_stated:
        return f"{against(catches, gap.caught)}, and {costs}"
    if ranking.ranked_by is RankedBy.FALSE_ALARMS:
        raises = f"raises {false_alarms}"
        return f"{against(raises, gap.false_alarms)}, and {catches}"
    return f"{against(catches, gap.caught)}, with {false_alarms}"


def _cost_phrase(difference: float, main_cost: float, settings: Settings) -> str:
    if not difference:
        return "costs the same"
    size = cost_text(abs(difference), settings, beside=(main_cost,))
    if main_cost > 0:
        size += f" ({format_percent(abs(difference) / main_cost)})"
    return f"costs {size} {'more' if difference > 0 else 'less'}"


def thresholds_sentence(ranking: Ranking) -> str:
    """How the other detectors' thresholds were set."""
    rows_by_way: dict[str, list[RankedDetector]] = {}
    for row in ranking.in_order[1:]:
        rows_by_way.setdefault(row.how_set, []).append(row)
    if len(rows_by_way) == 1 and len(ranking.in_order) > 2:
        return f"Each other detector's threshold is set {ranking.best_other.how_set}."
    sentences = []
    for how_set, rows in rows_by_way.items():
        names = _listed(ranking, rows)
        subject = f"The threshold of {names} is" if len(rows) == 1 else f"The thresholds of {names} are"
        sentences.append(f"{subject} set {how_set}.")
    return join_sentences(*sentences)


def _listed(ranking: Ranking, rows: list[RankedDetector]) -> str:
    names = [quoted_name(ranking, row) for row in rows]
    if len(names) > _MOST_NAMES_LISTED:
        names[_MOST_NAMES_LISTED - 1 :] = [f"{len(names) - _MOST_NAMES_LISTED + 1} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def caveat_sentences(ranking: Ranking) -> str:
    """For each detector that could not be matched exactly, why not."""
    if len(ranking.in_order) == 2:
        return ranking.best_other.caveat
    return join_sentences(*(f"{quoted_name(ranking, row)}: {row.caveat}" for row in ranking.rows if row.caveat))


def terms_sentences(evaluation: ScoredEvaluation, ranking: Ranking) -> str:
    """What a reader must know to take the table rightly, other than how the thresholds were set."""
    return join_sentences(
        _same_parts(evaluation, ranking), _opposite_directions(ranking), cases_in_common(evaluation, ranking)
    )


def _everyone(ranking: Ranking) -> str:
    return "Both" if len(ranking.in_order) == 2 else "All"


def _same_parts(evaluation: ScoredEvaluation, ranking: Ranking) -> str:
    parts = evaluation.policy.parts
    if parts.is_bare:
        return ""
    sentence = f"{_everyone(ranking)} run under the other parts of the proposed policy"
    if parts.acts_without_review:
        sentence += ", and as many rows reach each one's automatic threshold"
    areas = POLICY_AREAS if parts.changes_flags else ""
    return join_sentences(f"{sentence}.", areas)


def cases_in_common(evaluation: ScoredEvaluation, ranking: Ranking) -> str:
    """Explains why the main detector's counts here are not those of the matrix."""
    total = ranking.main.outcome.counts.total
    if total == evaluation.outcome.counts.total:
        return ""
    cases = format_count(total, "case")
    return f"{_everyone(ranking)} are judged on the same {cases}, since they did not score the same ones."


def _opposite_directions(ranking: Ranking) -> str:
    main_is_low = ranking.main.detector.direction.lower
    opposed = [row for row in ranking.in_order if row.detector.direction.lower != main_is_low]
    if not opposed:
        return ""
    main_name = quoted_name(ranking, ranking.main)
    if main_is_low:
        return f"{main_name} flags low scores, and {_listed(ranking, opposed)} high ones."
    return f"{main_name} flags high scores, and {_listed(ranking, opposed)} low ones."
