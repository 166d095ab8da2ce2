"""The evaluation as strict JSON. Released keys never change their meaning."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from misslens import __version__
from misslens.analysis.analysis import Analysis
from misslens.evaluation.basis import Outcome
from misslens.evaluation.breakdown import Groups
from misslens.evaluation.cautions import cautions_of
from misslens.evaluation.choice import rule_in_words
from misslens.evaluation.cost import Cheapest, Cost
from misslens.evaluation.counts import plain
from misslens.evaluation.evaluation import Evaluation, Judged
from misslens.evaluation.metrics import METRICS, Metrics, metrics_of
from misslens.evaluation.periods import TESTED
from misslens.evaluation.retrieval import Retrieval

Json = dict[str, Any]


def strict(value: Any) -> Any:
    """NaN becomes null, an infinity a string, and NumPy's numbers Python's."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [strict(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else repr(value)
    return value


def _metrics(metrics: Metrics) -> Json:
    found = {name: getattr(metrics, name) for name in METRICS}
    return {name: {"value": m.value, "low": m.low, "high": m.high, "reason": m.reason} for name, m in found.items()}


def _cost(cost: Cost | None) -> Json:
    return {"total": None} if cost is None else {"total": cost.total, **asdict(cost)}


def _outcome(outcome: Outcome, best: Cheapest | None = None) -> Json:
    cost = _cost(outcome.cost) | {"per_thousand": outcome.cost_per_thousand}
    if best is not None:
        cost["best"] = {"total": best.total, "threshold": best.threshold, "ratio_range": best.ratio_range}
    return {"counts": asdict(outcome.counts), "metrics": _metrics(outcome.metrics), "cost": cost}


def _groups(groups: Groups, beta: float) -> Json:
    found = {}
    for index, name in enumerate(groups.breakdown.names):
        counts = groups.tally.counts(index)
        metrics = _metrics(metrics_of(counts, beta, groups.no_intervals))
        del metrics["average_precision"], metrics["roc_auc"]
        found[name] = {"counts": asdict(counts), "metrics": metrics, "cost": _cost(groups.cost(index))}
    return found


def _incidents(judged: Judged, best: Cheapest | None = None) -> Json:
    detection, outcome = judged.detection, judged.by_incident
    if detection is None or outcome is None:
        return {}
    delays = [plain(delay) if detection.timed and not math.isnan(delay) else None for delay in detection.delays]
    section = {
        "total": len(detection.incidents),
        **{name: getattr(detection, name) for name in ("detected", "in_time", "late", "never")},
        "delays_s": delays,
        "median_delay_s": detection.delay(0.5),
        "p90_delay_s": detection.delay(0.9),
        **{name: getattr(detection, name) for name in ("false_alarms_per_day", "alert_share", "caught_by_chance")},
    }
    return {"incidents": section | _outcome(outcome, best)}


def _retrieval(retrieval: Retrieval) -> Json:
    groups, queries = retrieval.groups, retrieval.queries
    precision, recall = retrieval.precision, groups.rate("recall")
    by_query = {
        name: {
            "average_precision": queries.average_precision[index],
            "precision_at_top": precision[index],
            "recall_at_top": recall[index],
            "counts": asdict(groups.tally.counts(index)),
            "never_retrieved": queries.never_retrieved[index],
        }
        for index, name in enumerate(groups.breakdown.names)
    }
    return {
        "queries": len(groups),
        "mean_average_precision": retrieval.mean_average_precision,
        "precision_at_top": retrieval.mean_precision,
        "recall_at_top": retrieval.mean_recall,
        "without_relevant": retrieval.without_relevant,
        "unjudged_share": queries.unjudged_share,
        "by_query": by_query,
    }


def _review(evaluation: Evaluation) -> Json:
    reviewed, found = evaluation.reviewed, dict[str, Any]()
    if reviewed is None:
        return found
    after = evaluation.after_review or evaluation.outcome
    found["review"] = {
        "reviewed": len(reviewed.reviews),
        "causes": dict(reviewed.causes),
        "counts": asdict(after.counts),
        "metrics": _metrics(after.metrics),
        "unexplained_misses": evaluation.causes[-1].misses,
        "disputed": reviewed.disputed,
        "unmatched": reviewed.unmatched,
        "agreement": reviewed.agreement and asdict(reviewed.agreement),
    }
    if audit := evaluation.audit:
        found["audit"] = {
            "threshold": audit.threshold,
            "seed": audit.seed,
            "bands": [asdict(band) for band in audit.bands],
            "hidden_misses": audit.hidden,
            "recall": audit.recall,
            "cost": audit.cost,
        }
    return found


def _comparison(evaluation: Evaluation) -> Json:
    both = evaluation.comparison
    if both is None:
        return {}
    found = {"roc_auc": asdict(both.pair.roc_auc), "threshold": both.second.threshold, **_outcome(both.second.by_row)}
    if evaluation.discord:
        found |= dict(zip(("positives", "negatives"), map(asdict, evaluation.discord), strict=True))
    return {"comparison": found | _incidents(both.second)}


def _breakdowns(evaluation: Evaluation) -> Json:
    found, beta = dict[str, Any](), evaluation.settings.beta
    if evaluation.slices:
        found["slices"] = {name: _groups(groups, beta) for name, groups in evaluation.slices.items()}
    if periods := evaluation.periods:
        found["periods"] = _groups(periods.groups, beta)
        by_prevalence, by_detector = periods.precision_change
        for index, period in enumerate(found["periods"].values()):
            period["unusual"] = [rate for rate in TESTED if periods.unusual[rate][index]]
            period["precision_change"] = {"prevalence": by_prevalence[index], "detector": by_detector[index]}
            period["unlabelled_share"] = periods.calendar.unlabelled[index]
    if search := evaluation.search:
        findings = [asdict(finding) | {"sentence": finding.sentence} for finding in search.findings]
        found["weak_slices"] = {"tried": search.tried, "left_out": search.left_out, "findings": findings}
    if evaluation.retrieval:
        found["retrieval"] = _retrieval(evaluation.retrieval)
    return found


def _at_threshold(evaluation: Evaluation, judged: Judged) -> Json:
    assert evaluation.study is not None
    best, settings = evaluation.study.best_by_unit, evaluation.settings
    found: Json = {"threshold": evaluation.threshold, "threshold_chosen": evaluation.chosen}
    found |= {"rule": rule_in_words(settings), "unit": settings.unit, **_outcome(judged.by_row, best["rows"])}
    found |= _incidents(judged, best.get("incidents"))
    if calibration := judged.part.rows.calibration:
        found["calibration"] = asdict(calibration)
    if held := evaluation.held_out:
        found["held_out"] = {"rows": asdict(held.part.account), **_outcome(held.by_row), **_incidents(held)}
        if evaluation.locks:
            found["held_out"] |= {"thresholds_tried": len(evaluation.locks.tried), "unlocks": evaluation.locks.unlocks}
    if current := evaluation.current:
        found["current"] = {"threshold": current.threshold, **_outcome(current.by_row), **_incidents(current)}
    if evaluation.what_if:
        found["what_if"] = _outcome(evaluation.what_if)
    if promise := evaluation.promise:
        found["recall_promise"] = {
            "recall": promise.recall,
            "supported": promise.level is not None and evaluation.level <= promise.level,
            "positives_needed": promise.positives_needed,
            "threshold": None if promise.level is None else evaluation.study.basis.sweep.threshold(promise.level),
        }
    return found | _comparison(evaluation) | _breakdowns(evaluation) | _review(evaluation)


def as_json(analysis: Analysis, evaluation: Evaluation) -> Json:
    found: Json = {"version": __version__}
    study, judged = evaluation.study, evaluation.validation
    if study is None or judged is None:
        found |= _outcome(evaluation.outcome)
    else:
        found["rows"] = asdict(study.part.account)
        found |= _at_threshold(evaluation, judged) if evaluation.basis else {}
        if agreement := study.parts.agreement:
            by_rater = {name: asdict(sweep.counts(evaluation.level)) for name, sweep in study.parts.by_rater.items()}
            found["agreement"] = asdict(agreement) | {"counts_by_labels": by_rater}
    if "cost" in found:
        found["cost"]["stated"] = evaluation.model.stated
    if evaluation.projection:
        found["at_prevalence"] = asdict(evaluation.projection)
    if analysis.loaded and analysis.loaded.opened.guessed:
        found["guessed"] = analysis.loaded.opened.guessed
    found["warnings"] = [asdict(caution) for caution in cautions_of(evaluation)]
    result: Json = strict(found)
    return result
