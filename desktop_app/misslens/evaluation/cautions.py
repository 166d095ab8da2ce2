"""The warnings: short, specific, and most serious first."""

from collections.abc import Iterator

from misslens.evaluation.dataset import Caution
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.intervals import wilson
from misslens.evaluation.metrics import Metric
from misslens.evaluation.numerals import amount, coefficient, counted, percent
from misslens.evaluation.study import Study

FEW_POSITIVES = 30
F1_CAVEAT = "F1 knows nothing of costs, severity, timing or correct rejections."


def cautions_of(evaluation: Evaluation) -> list[Caution]:
    study, found = evaluation.study, list[Caution]()
    if study is not None and evaluation.basis is None:
        return list(study.parts.cautions)
    if study is not None:
        found += _about_labels(evaluation, study)
    promise = evaluation.promise
    if promise and (promise.level is None or not evaluation.level <= promise.level):
        text = f"Recall of {percent(promise.recall)} is met here, but cannot be promised for new data."
        found.append(Caution("recall-not-promised", text))
    found += _about_counts(evaluation)
    if study is not None:
        found += [*_about_choice(evaluation, study), *study.parts.cautions]
    return found


def _about_labels(evaluation: Evaluation, study: Study) -> Iterator[Caution]:
    part, counts = study.part, evaluation.outcome.counts
    sweep, unlabelled = part.rows.sweep, part.unlabelled
    hidden = int(unlabelled.index(evaluation.level))
    below_all_labels = unlabelled.index(sweep.lowest_flagged(-float("inf")), "right")
    if hidden and (not counts.unflagged or below_all_labels >= 0.95 * len(unlabelled.score) > FEW_POSITIVES):
        audit = evaluation.audit
        if audit and audit.recall and audit.total("reviewed"):
            low, high = map(percent, audit.recall)
            text = f"Only flagged cases have labels. The audit puts recall between {low} and {high}."
        else:
            text = f"Only flagged cases have labels, so recall has no evidence: audit the {hidden:,} unflagged ones."
        yield Caution("labels-only-for-alerts", text)
    if evaluation.settings.labels_independent == "no":
        yield Caution("circular-labels", "The labels depend on the detector, so they flatter it.")
    elif (part.rows.areas[1].value or 0) > 1 - 1e-12 and sweep.positives.total + sweep.negatives.total >= 10:
        text = "The labels equal the detector's own decisions at some threshold. Check that they did not come from it."
        yield Caution("circular-labels", text)
    area = evaluation.outcome.metrics.roc_auc
    if area.value is not None and area.value < 0.5 and part.dataset.query is None:
        text = f"Scores rank worse than chance (ROC area {coefficient(area.value)}). Check the direction and class."
        yield Caution("worse-than-chance", text)
    if part.positives_left_out:
        by_row = sweep.counts(evaluation.level)
        recall = percent(by_row.tp / (by_row.positives + part.positives_left_out))
        which = counted(part.positives_left_out, "positive has no score and is", "positives have no score and are")
        yield Caution("unscored-positives", f"{which} left out. Counted as missed, recall is {recall}.")
    elif sweep.positives.never:
        which = counted(sweep.positives.never, "positive has no score and counts", "positives have no score and count")
        yield Caution("unscored-positives", f"{which} as missed at every threshold.")
    if evaluation.reviewed and evaluation.reviewed.only_errors(evaluation.level):
        text = "Only errors were re-reviewed, so the corrections can only flatter the result."
        yield Caution("only-errors-reviewed", text)
    if evaluation.reviewed and evaluation.reviewed.unmatched:
        which = counted(evaluation.reviewed.unmatched, "review matches", "reviews match")
        yield Caution("unmatched-reviews", f"{which} no case in this data. Nothing was deleted.")


def _about_counts(evaluation: Evaluation) -> Iterator[Caution]:
    outcome, silent = evaluation.outcome, evaluation.silent
    counts, recall = outcome.counts, outcome.metrics.recall
    if not counts.total:
        return
    if not counts.positives or not counts.negatives:
        missing = "negatives" if counts.positives else "positives"
        yield Caution("one-class", f"There are no {missing}, so most figures say nothing about the detector.")
        return
    baseline = percent(silent.metrics.accuracy.value or 0)
    if not counts.alerts:
        yield Caution("silent-as-accurate", f"Nothing is flagged: {baseline} accurate, and every positive is missed.")
    elif counts.fp >= counts.tp:
        verb = "as" if counts.fp == counts.tp else "more"
        yield Caution("silent-as-accurate", f"Flagging nothing is {verb} accurate ({baseline}), and catches nothing.")
    if outcome.cost and silent.cost and silent.cost.total < outcome.cost.total:
        costs = f"{amount(silent.cost.total)} against {amount(outcome.cost.total)}"
        advice = "." if evaluation.model.stated else ", at costs that were not stated."
        yield Caution("silent-cheaper", f"Flagging nothing is cheaper: {costs}{advice}")
    yield from _too_few(counts.positives, recall, "")
    if evaluation.held_out:
        held = evaluation.held_out.outcome
        yield from _too_few(held.counts.positives, held.metrics.recall, "held-out ")
        if not held.counts.positives:
            yield Caution("few-positives", "The held-out data has no positives, so it says nothing about recall.")
    if recall.reason:
        yield Caution("no-intervals", f"There is {recall.reason}.")


def _too_few(positives: float, recall: Metric, which: str) -> Iterator[Caution]:
    if positives < FEW_POSITIVES and recall.low is not None and recall.high is not None:
        span = f"{percent(recall.low)} to {percent(recall.high)}"
        text = f"Too few {which}positives to tell: with {amount(positives)}, recall could be {span}."
        yield Caution("few-positives", text)


def _about_choice(evaluation: Evaluation, study: Study) -> Iterator[Caution]:
    settings, held_out = evaluation.settings, evaluation.held_out
    tuned = settings.has_rule or (evaluation.chosen and evaluation.threshold == study.best.threshold)
    if tuned and held_out is None and evaluation.threshold is not None:
        text = "The threshold was tuned on the data it is judged on, so new data will likely do worse."
        yield Caution("tuned-on-same-data", text)
    if settings.choose == "f1":
        yield Caution("chosen-by-f1", f"The threshold was chosen by F1. {F1_CAVEAT}")
    if held_out is not None:
        ours, theirs = evaluation.outcome.counts, held_out.outcome.counts
        (low, high), (other_low, other_high) = (wilson(side.positives, side.total) for side in (ours, theirs))
        if high < other_low or other_high < low:
            shares = f"{percent(theirs.positives / theirs.total)} against {percent(ours.positives / ours.total)}"
            yield Caution("held-out-prevalence", f"Held-out prevalence differs: {shares} in validation.")
    if evaluation.locks and len(evaluation.locks.tried) > 1:
        text = f"{len(evaluation.locks.tried)} thresholds were tried on the held-out data, so it is no longer unseen."
        yield Caution("held-out-reused", text)
    if settings.unit == "rows" and (settings.has_incidents or settings.entity or settings.keep_together):
        shared = "incidents" if settings.has_incidents else "entities"
        yield Caution("rows-not-independent", f"Rows share {shared}, so intervals by row are too narrow.")
    judged = evaluation.validation
    if judged and (detection := judged.detection) and detection.in_time:
        chance = detection.caught_by_chance
        if chance >= 0.8 * detection.in_time:
            caught = f"{amount(round(chance, 1))} incidents in time; the detector catches {detection.in_time:,}"
            yield Caution("no-better-than-random", f"Random flags at the same rate would catch {caught}.")
