"""The warnings that go with a result: short, specific, and most serious first."""

import math
from collections.abc import Iterator

from misslens.core.formatting import (
    format_amount,
    format_count,
    format_percent,
    format_percent_ends,
    money_format,
    quoted,
)
from misslens.core.result_warning import NEVER_RETRIEVED, ResultWarning
from misslens.evaluation.change.sure_changes import differ_in_prevalence
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.metrics.selection import suits_the_data
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.evaluation.warnings.bands import band_warnings
from misslens.evaluation.warnings.cooldown import cooldown_warnings
from misslens.evaluation.warnings.counted_remedies import with_remedy_for_counted_rows
from misslens.evaluation.warnings.detection_limits import limit_warnings
from misslens.evaluation.warnings.detectors import detector_warnings
from misslens.evaluation.warnings.dropped_cases import dropped_case_warnings
from misslens.evaluation.warnings.tuning import tuning_caveat
from misslens.evaluation.warnings.worse_than_chance import chance_warnings
from misslens.settings.unused_options import unused_option_warnings

FEW_POSITIVES = 30
_NEARLY_ALL = 0.95
_FEWEST_CASES_FOR_CIRCULAR = 10
_NEAR_CHANCE = 0.8
"""Random flags that catch this share of what the detector does make it no better than they are."""

Warnings = Iterator[ResultWarning]


def result_warnings(evaluation: Evaluation) -> list[ResultWarning]:
    """All of them, for programs. Those that can mislead the most come first."""
    warnings = [*_about_result(evaluation), *unused_option_warnings(evaluation.settings)]
    if evaluation.hides_cases:
        warnings = [with_remedy_for_counted_rows(warning) for warning in warnings]
    return sorted(dict.fromkeys(warnings), key=lambda warning: warning.rank)


def shown_warnings(evaluation: Evaluation) -> list[ResultWarning]:
    """Those that people are shown, in the same order. None draws a conclusion from costs that nobody stated."""
    is_shown = {
        "silent-cheaper": evaluation.settings.costs_are_stated,
        "silent-as-accurate": suits_the_data("accuracy", evaluation.settings),
    }
    return [warning for warning in result_warnings(evaluation) if is_shown.get(warning.code, True)]


def _about_result(evaluation: Evaluation) -> Warnings:
    if isinstance(evaluation, ScoredEvaluation):
        yield from _about_scored_data(evaluation)
    elif isinstance(evaluation, DataEvaluation):
        yield from evaluation.prepared.warnings
    else:
        yield from _about_counts(evaluation, held_out=None)


def _about_scored_data(evaluation: ScoredEvaluation) -> Warnings:
    yield from _about_unlabelled_cases(evaluation)
    yield from limit_warnings(evaluation)
    yield from _about_ranking(evaluation)
    yield from detector_warnings(evaluation)
    yield from _about_unscored_positives(evaluation)
    yield from dropped_case_warnings(evaluation)
    yield from _about_reviews(evaluation)
    yield from _about_guarantee(evaluation)
    yield from _about_counts(evaluation, evaluation.held_out.outcome if evaluation.held_out else None)
    yield from _about_choice_of_threshold(evaluation)
    yield from _about_held_out_rows_left_out(evaluation)
    yield from _about_held_out_scale(evaluation)
    yield from _about_held_out_data(evaluation)
    yield from _about_incidents(evaluation)
    yield from evaluation.opening_warnings
    yield from band_warnings(evaluation.validation)
    yield from cooldown_warnings(evaluation)
    yield from evaluation.prepared.warnings


def _lacks_evidence_of_misses(evaluation: ScoredEvaluation, split: Split, outcome: Outcome) -> bool:
    if not split.count_unflagged_unlabelled(evaluation.cutoff):
        return False
    # The labels were made before any proposed rule, so it is the detector's own scores that they would follow.
    bare = split.bare
    lowest_labelled_score = bare.row_sweep.lowest_flagged(-math.inf)
    first_above = int(bare.unlabelled.position(lowest_labelled_score, "right"))
    below_all_labels = bare.unlabelled_count - bare.count_unlabelled_from(first_above)
    nearly_all_unlabelled = _NEARLY_ALL * bare.unlabelled_count
    labels_stop_at_a_score = below_all_labels >= nearly_all_unlabelled > FEW_POSITIVES
    bare_sweep = bare.sweep(evaluation.settings.unit)
    bare_counts = bare_sweep.counts(bare_sweep.cutoff(evaluation.threshold))
    return labels_stop_at_a_score or not outcome.counts.unflagged or not bare_counts.unflagged


def _about_unlabelled_cases(evaluation: ScoredEvaluation) -> Warnings:
    # The few labels that an audit adds below the threshold are no evidence for the rest.
    split = evaluation.prepared.imported.validation
    if not _lacks_evidence_of_misses(evaluation, split, evaluation.as_imported):
        return
    unflagged_unlabelled = split.count_unflagged_unlabelled(evaluation.cutoff)
    audit = evaluation.audit
    if audit and audit.recall and audit.total("reviewed"):
        low, high = format_percent_ends(*audit.recall)
        text = f"Only flagged cases have labels. The audit puts recall between {low} and {high}."
    else:
        text = (
            "Only flagged cases have labels, so recall has no evidence: "
            f"any of the {unflagged_unlabelled:,} unflagged ones could be a miss."
        )
    yield ResultWarning("labels-only-for-alerts", text)


def _about_ranking(evaluation: ScoredEvaluation) -> Warnings:
    """These are faults of the detector, which no rule can cause or cure."""
    by_row = evaluation.validation.by_row
    separates_perfectly = (evaluation.split.row_sweep.bare.ranking_metrics["roc_auc"].value or 0) > 1 - 1e-12
    if evaluation.settings.labels_independent == "no":
        yield ResultWarning("circular-labels", "The labels depend on the detector, so they flatter it.")
    elif separates_perfectly and by_row.counts.total >= _FEWEST_CASES_FOR_CIRCULAR:
        text = "The labels equal the detector's own decisions at some threshold, which real labels seldom do."
        yield ResultWarning("circular-labels", text)
    if evaluation.prepared.queries is None:
        yield from chance_warnings(evaluation.sweep.bare)


def _left_out_text(evaluation: ScoredEvaluation, point: OperatingPoint, noun: str) -> str:
    left_out = point.split.positives_left_out
    counts = point.by_row.counts
    recall = format_percent(counts.tp / (counts.positives + left_out))
    metric = "recall"
    if evaluation.settings.unit == "incidents":
        noun = f"{noun} row"
        metric = "recall by row"
    subject = format_count(left_out, f"{noun} has no score and is", f"{noun}s have no score and are")
    return f"{subject} left out. Counted as missed, {metric} is {recall}."


def _about_unscored_positives(evaluation: ScoredEvaluation) -> Warnings:
    counted_as_missed = evaluation.split.row_sweep.bare.positives.unscored_weight
    if evaluation.split.positives_left_out:
        yield ResultWarning("unscored-positives", _left_out_text(evaluation, evaluation.validation, "positive"))
    elif counted_as_missed and evaluation.retrieval is not None:
        subject = format_count(counted_as_missed, "relevant document is", "relevant documents are")
        run = quoted(evaluation.split.detector.title) if evaluation.comparisons else "the run"
        yield ResultWarning(
            "unscored-positives", f"{subject} not in {run}, and so missed at every depth.", NEVER_RETRIEVED
        )
    elif counted_as_missed:
        subject = format_count(
            counted_as_missed, "positive has no score and counts", "positives have no score and count"
        )
        exception = ", unless a rule flags it" if counted_as_missed == 1 else ", unless a rule flags them"
        ending = exception if evaluation.split.direction.flags_by_rule else ""
        yield ResultWarning("unscored-positives", f"{subject} as missed at every threshold{ending}.")


def _about_reviews(evaluation: ScoredEvaluation) -> Warnings:
    reviewed = evaluation.reviewed
    if reviewed is None:
        return
    if reviewed.only_errors(evaluation.cutoff) or _only_confusions(evaluation, reviewed):
        text = "Every reviewed case was an error, so the corrections can only flatter the result."
        yield ResultWarning("only-errors-reviewed", text)
    if reviewed.unmatched:
        text = reviewed.misfits.unmatched_text
        if evaluation.split.dataset.is_reduced:
            text += " A row that was only counted is no case: try a higher --keep-negatives, or fewer filters."
        yield ResultWarning("unmatched-reviews", text)
    if reviewed.misfits.doubtful:
        yield ResultWarning("doubtful-reviews", reviewed.misfits.doubtful_text)
    if reviewed.case_causes.faults:
        yield ResultWarning("cause-condition", reviewed.case_causes.faults_text)


def _only_confusions(evaluation: ScoredEvaluation, reviewed: ReviewedCases) -> bool:
    """One class taken for another is an error of the class matrix, even where neither class is positive."""
    classes = reviewed.split.dataset.classes
    if classes is None or not evaluation.prepared.corrections:
        return False
    rows = reviewed.cases.rows(for_incidents=0)
    return bool((classes.true[rows] != classes.predicted[rows]).all())


def _about_guarantee(evaluation: ScoredEvaluation) -> Warnings:
    guarantee = evaluation.guarantee
    if guarantee is not None and not guarantee.holds_at(evaluation.cutoff):
        goal = f"{guarantee.metric.capitalize()} of {format_percent(guarantee.floor)}"
        text = f"{goal} is met here, but cannot be promised for new data."
        if guarantee.metric == "recall":
            yield ResultWarning("recall-not-promised", text)
        else:
            yield ResultWarning("precision-not-promised", text)


def _about_counts(evaluation: Evaluation, held_out: Outcome | None) -> Warnings:
    outcome = evaluation.outcome
    if not outcome.counts.total:
        return
    if not outcome.counts.positives or not outcome.counts.negatives:
        missing = "negatives" if outcome.counts.positives else "positives"
        yield ResultWarning("one-class", f"There are no {missing}, so most figures say nothing about the detector.")
        return
    yield from baseline_warnings(evaluation)
    yield from _about_few_positives(outcome, "positive")
    if held_out is not None:
        yield from _about_few_positives(held_out, "held-out positive")
        if not held_out.counts.positives:
            yield ResultWarning("few-positives", "The held-out data has no positives, so it says nothing about recall.")
    if outcome.metrics.why_no_intervals:
        yield ResultWarning("no-intervals", f"There is {outcome.metrics.why_no_intervals}.")


def baseline_warnings(evaluation: Evaluation) -> Warnings:
    """Where flagging nothing does as well."""
    counts = evaluation.outcome.counts
    if not counts.positives or not counts.negatives:
        return
    accuracy = format_percent(evaluation.baseline.metrics.accuracy.value or 0)
    if not counts.alerts:
        text = f"Nothing is flagged: {accuracy} accurate, and every positive is missed."
        yield ResultWarning("silent-as-accurate", text)
    elif counts.fp >= counts.tp:
        degree = "as" if counts.fp == counts.tp else "more"
        text = f"Flagging nothing is {degree} accurate ({accuracy}), and catches nothing."
        yield ResultWarning("silent-as-accurate", text)

    cost = evaluation.outcome.cost
    baseline_cost = evaluation.baseline.cost
    if cost and baseline_cost and baseline_cost.total < cost.total:
        write = money_format([baseline_cost.total, cost.total])
        costs = f"{write(baseline_cost.total)} against {write(cost.total)}"
        verb = "costs" if evaluation.settings.costs_are_stated else "makes fewer errors:"
        yield ResultWarning("silent-cheaper", f"Flagging nothing {verb} {costs} for this {_what_flags(evaluation)}.")


def _what_flags(evaluation: Evaluation) -> str:
    has_parts = isinstance(evaluation, DataEvaluation) and not evaluation.split.parts.is_bare
    return "policy" if has_parts else "detector"


def _about_few_positives(outcome: Outcome, what: str) -> Warnings:
    positives = outcome.counts.positives
    if positives >= FEW_POSITIVES:
        return
    recall = outcome.metrics.recall
    if recall.low is not None and recall.high is not None:
        interval = " to ".join(format_percent_ends(recall.low, recall.high))
        text = f"With only {format_count(positives, what)}, recall could be {interval}."
        yield ResultWarning("few-positives", text)


def _about_choice_of_threshold(evaluation: ScoredEvaluation) -> Warnings:
    text = tuning_caveat(evaluation)
    if text and evaluation.held_out is None:
        yield ResultWarning("tuned-on-same-data", text)
    if evaluation.settings.choose == "f1":
        yield ResultWarning("chosen-by-f1", "The threshold has the best F1, which weighs a miss like a false alarm.")


def _about_held_out_rows_left_out(evaluation: ScoredEvaluation) -> Warnings:
    """The held-out result leads the report, and newer rows are the likelier to lack a label or a score."""
    held_out = evaluation.held_out
    if held_out is None:
        return
    if held_out.split.positives_left_out:
        yield ResultWarning("held-out-unscored", _left_out_text(evaluation, held_out, "held-out positive"))
    if _lacks_evidence_of_misses(evaluation, held_out.split, held_out.outcome):
        unflagged_unlabelled = held_out.split.count_unflagged_unlabelled(evaluation.cutoff)
        text = (
            "Only flagged held-out cases have labels, so their recall has no evidence: "
            f"any of the {unflagged_unlabelled:,} unflagged ones could be a miss."
        )
        yield ResultWarning("held-out-unlabelled", text)


def _about_held_out_scale(evaluation: ScoredEvaluation) -> Warnings:
    """Only a second file can be written in other units, such as percentages against shares."""
    held_out = evaluation.held_out
    if held_out is None or not evaluation.settings.held_out or not held_out.by_row.counts.total:
        return
    held_out_is_narrow = held_out.split.row_sweep.holds_probabilities
    if held_out_is_narrow == evaluation.split.row_sweep.holds_probabilities:
        return
    narrow, wide = ("held-out", "validation") if held_out_is_narrow else ("validation", "held-out")
    text = f"The {narrow} scores all lie from 0 to 1, and the {wide} scores do not."
    yield ResultWarning("held-out-scale", text)


def _about_held_out_data(evaluation: ScoredEvaluation) -> Warnings:
    if evaluation.held_out is not None:
        validation = evaluation.outcome.counts
        held_out = evaluation.held_out.outcome.counts
        if differ_in_prevalence(evaluation.outcome, evaluation.held_out.outcome):
            held_out_share = format_percent(held_out.positives / held_out.total)
            validation_share = format_percent(validation.positives / validation.total)
            text = f"Prevalence in the held-out data is {held_out_share} against {validation_share} in validation."
            yield ResultWarning("held-out-prevalence", text)
    if evaluation.locks and len(evaluation.locks.tried) > 1:
        tried = evaluation.locks.tried
        noun = "thresholds" if evaluation.locks.are_bare else "policies"
        text = f"{len(tried)} {noun} were tried on the held-out data, so it is no longer unseen."
        yield ResultWarning("held-out-reused", text)
    if evaluation.current_awaits_lock:
        text = "The current policy is not part of the lock, so its held-out result stays hidden."
        yield ResultWarning("current-not-locked", text)


def _about_incidents(evaluation: ScoredEvaluation) -> Warnings:
    detection = evaluation.validation.detection
    if detection is None or not detection.in_time:
        return
    by_chance = detection.caught_by_chance
    if by_chance >= _NEAR_CHANCE * detection.in_time:
        text = (
            f"Random flags at the same rate would catch {format_amount(round(by_chance, 1))} incidents in time; "
            f"the {_what_flags(evaluation)} catches {detection.in_time:,}."
        )
        yield ResultWarning("no-better-than-random", text)
