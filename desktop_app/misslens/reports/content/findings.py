"""What the deeper sections of an evaluation found, in sentences. Each is empty where its section is."""

from misslens.core.formatting import (
    format_amount,
    format_coefficient,
    format_count,
    format_duration,
    format_percent,
    format_percent_ends,
)
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.agreement import Agreement
from misslens.evaluation.labels.audit import Audit
from misslens.evaluation.metrics.selection import suits_the_data
from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.warnings.result_warnings import baseline_warnings
from misslens.reports.content.policy.words import policy_line
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.intervals import rounded_outwards
from misslens.reports.content.words.wording import how_chosen, join_sentences, proposal_name, threshold_text
from misslens.settings.settings import Settings


def baseline(evaluation: Evaluation) -> str:
    """How well flagging nothing does, but for what a warning already says of it."""
    nothing = evaluation.baseline
    accuracy = nothing.metrics["accuracy"].value
    if accuracy is None:
        return ""
    warned_of = {warning.code for warning in baseline_warnings(evaluation)}
    phrases = []
    if "silent-as-accurate" not in warned_of and suits_the_data("accuracy", evaluation.settings):
        phrases.append(f"is {format_percent(accuracy)} accurate")
    if nothing.cost and evaluation.settings.costs_are_stated and "silent-cheaper" not in warned_of:
        phrases.append(f"costs {cost_text(nothing.cost.total, evaluation.settings)}")
    return f"Flagging nothing {' and '.join(phrases)}." if phrases else ""


def projection(evaluation: Evaluation) -> str:
    """What the result becomes at another prevalence."""
    projected = evaluation.projection
    if projected is None:
        return ""
    opening = f"Projection, not a measurement: at a prevalence of {format_percent(projected.prevalence)}"
    if projected.alerts is None:
        return f"{opening}, nothing can be said, since a class is empty."
    precision = "undefined (no alerts)" if projected.precision is None else format_percent(projected.precision)
    if projected.alerts_per_finding:
        precision += f", or {format_amount(projected.alerts_per_finding)} alerts per finding"
    workload = f"1,000 cases would raise {format_amount(projected.alerts)} alerts"
    if projected.cost is not None and evaluation.settings.costs_are_stated:
        workload += f" and cost {cost_text(projected.cost, evaluation.settings)}"
    caveat = ""
    if isinstance(evaluation, DataEvaluation) and evaluation.split.parts.review_capacity is not None:
        caveat = "This takes the reviewers to reach the same share of the alerts as they do here."
    return join_sentences(f"{opening}, precision would be {precision}; {workload}.", caveat)


def held_out(evaluation: ScoredEvaluation) -> str:
    """How the threshold came to be applied to the held-out rows."""
    if evaluation.prepared.held_out is None:
        return ""
    if evaluation.held_out is None:
        return f"The held-out result stays hidden until the {proposal_name(evaluation)} is locked."
    if evaluation.settings.has_threshold_rule:
        origin = "The threshold was chosen by rule without the held-out rows, and then applied to them."
    else:
        origin = f"The threshold is {how_chosen(evaluation)}. It is applied to the held-out rows unchanged."
    if evaluation.policy.parts.rules:
        origin += " They test a rule only if it was written without sight of them."
    if not evaluation.locks:
        return origin
    if not evaluation.locks.are_bare:
        policies = [
            policy_line(tried, evaluation if tried == evaluation.policy else None) for tried in evaluation.locks.tried
        ]
        return (
            f"{origin} {format_count(len(policies), 'policy was', 'policies were')} tried there: {'; '.join(policies)}."
        )
    # An earlier try may have been typed, or been another detector's, so it keeps its digits.
    tried = [
        threshold_text(policy.threshold, evaluation if policy == evaluation.policy else None)
        for policy in evaluation.locks.tried
    ]
    return f"{origin} {format_count(len(tried), 'threshold was', 'thresholds were')} tried there: {', '.join(tried)}."


def detection(point: OperatingPoint | None) -> str:
    """How many incidents are caught, and how soon."""
    if point is None or point.detection is None:
        return ""
    detected = point.detection
    tally = (
        f"Of {format_count(len(detected.incidents), 'incident')}, {detected.in_time:,} caught in time, "
        f"{detected.late:,} late and {detected.never:,} never."
    )
    median_delay = detected.delay(0.5)
    long_delay = detected.delay(0.9)
    if median_delay is None or long_delay is None:
        return tally
    return (
        f"{tally} Delay: median {format_duration(median_delay)}, 90th percentile {format_duration(long_delay)}, "
        f"leaving out the {detected.never:,} never detected."
    )


def false_alarm_load(point: OperatingPoint | None) -> str:
    """How much alerting it takes to catch the incidents, and what as much alerting at random would catch."""
    if point is None or point.detection is None:
        return ""
    detected = point.detection
    false_alarms = format_count(detected.false_alarms, "false alarm")
    days = detected.incidents.days
    if detected.false_alarms_per_day is not None and days is not None:
        days_with_data = f"{format_count(round(days, 2), 'day')} with data"
        false_alarms += f" ({format_amount(detected.false_alarms_per_day)} a day, over {days_with_data})"
    return (
        f"{false_alarms}; alerting {format_percent(detected.alert_share or 0)} of the time. "
        f"Random flags at that rate would catch {format_amount(round(detected.caught_by_chance, 1))} in time."
    )


def retrieval(evaluation: ScoredEvaluation) -> str:
    """The means over the queries."""
    results = evaluation.retrieval
    if results is None:
        return ""
    judged_queries = format_count(len(results.groups), "judged query", "judged queries")
    depth = "at the threshold" if results.top is None else f"in the top {results.top:,}"
    sentences = [
        f"Over {judged_queries}, mean average precision is {results.mean_average_precision:.4f}; {depth}, mean "
        f"precision is {format_percent(results.mean_precision)} and mean recall {format_percent(results.mean_recall)}.",
        f"{NDCG.title_at(results.top)} is {results.mean_ndcg:.4f}, and mean reciprocal rank "
        f"{results.mean_reciprocal_rank:.4f}.",
    ]
    return join_sentences(*sentences, unjudged(results))


def unjudged(results: QueryResults) -> str:
    """What the means over the queries take for granted."""
    sentences = [
        f"{format_percent(results.queries.unjudged_share)} of the retrieved documents are unjudged, "
        "and count as not relevant.",
    ]
    if results.without_relevant:
        subject = format_count(results.without_relevant, "query has", "queries have")
        sentences.append(f"{subject} nothing relevant, which counts as 0.")
    return join_sentences(*sentences)


def after_review(evaluation: Evaluation) -> str:
    """The counts with the reviews' corrections, if those change any; or without, when they are in use."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.after_review is None:
        return ""
    if evaluation.after_review.counts == evaluation.as_imported.counts:
        return ""
    if evaluation.prepared.corrections is None:
        labels = "After label corrections"
        counts = evaluation.after_review.counts
    else:
        labels = "Before label corrections"
        counts = evaluation.as_imported.counts
    return (
        f"{labels}: {format_amount(counts.tp)} caught, {format_amount(counts.fn)} missed, "
        f"{format_count(counts.fp, 'false alarm')}, {format_amount(counts.tn)} rightly ignored."
    )


def audit(evaluation: DataEvaluation) -> str:
    """What the sample of unflagged cases shows about hidden misses."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.audit is None:
        return ""
    sample = evaluation.audit
    drawn = (
        f"{sample.total('drawn'):,} of the {sample.total('population'):,} unflagged, unlabelled cases were drawn "
        f"with seed {sample.seed}."
    )
    return join_sentences(drawn, audit_result(evaluation), _audited_cost(sample, evaluation.settings))


def audit_result(evaluation: ScoredEvaluation) -> str:
    sample = evaluation.audit
    if sample is None:
        return ""
    fewest_hidden, most_hidden = sample.hidden
    conclusions = f"{fewest_hidden:,} to {most_hidden:,} misses are hidden among the unlabelled"
    if sample.recall:
        conclusions += f", and recall is {' to '.join(format_percent_ends(*sample.recall))}"
    return (
        f"{sample.total('found'):,} of {format_count(sample.total('reviewed'), 'reviewed case')} in the sample proved "
        f"positive. With 95% confidence, at threshold {threshold_text(sample.threshold, evaluation)}, {conclusions}."
    )


def _audited_cost(sample: Audit, settings: Settings) -> str:
    if not sample.cost or not settings.costs_are_stated:
        return ""
    low, high = rounded_outwards(*sample.cost)
    cost = f"The cost is then {low} to {high} {settings.cost_unit or ''}".rstrip()
    if sample.guessed_amounts:
        unpriced = format_count(sample.guessed_amounts, "case")
        return f"{cost}, but only if the {unpriced} without an amount cost as the labelled positives do."
    if settings.cost_fn_column:
        return f"{cost}, which allows for the dearest cases being misses."
    return f"{cost}."


def unlike_the_audit(evaluation: DataEvaluation) -> str:
    """Why the recall after review can lie far above the audit's."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.audit is None or not evaluation.audit.recall:
        return ""
    return "This table leaves out any misses that still have no label. For recall, go by the audit, which counts them."


def agreement(measured: Agreement | None) -> str:
    """How often the raters disagree, with the coefficients that are defined."""
    if measured is None:
        return ""
    coefficients = {
        "Krippendorff's alpha": measured.krippendorff_alpha,
        "Cohen's kappa": measured.cohen_kappa,
        "Fleiss's kappa": measured.fleiss_kappa,
    }
    figures = [f"{name} {format_coefficient(value)}" for name, value in coefficients.items() if value is not None]
    strength = ", ".join(figures) or "Agreement is undefined: the shared ratings do not vary"
    return (
        f"{format_count(len(measured.raters), 'rater')} disagree on {measured.disputed:,} of the "
        f"{measured.rated_twice:,} cases rated more than once. {strength}."
    )
