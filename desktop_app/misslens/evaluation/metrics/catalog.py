"""Every metric, one entry each. An entry added here reaches the window, the reports, the JSON and the API."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

from misslens.core.formatting import format_exact
from misslens.evaluation.metrics.areas import average_precision, roc_auc
from misslens.evaluation.metrics.intervals import Fraction
from misslens.evaluation.metrics.rates import (
    FALSE_POSITIVE_RATE,
    MISS_RATE,
    RECALL,
    SPECIFICITY,
    alerts_per_finding_bounds,
    difference_bounds,
    f1_bounds,
    f_beta,
    f_beta_bounds,
    matthews_bounds,
    matthews_correlation,
    ratio_bounds,
)
from misslens.evaluation.metrics.spec import (
    ALERTS,
    CASES,
    NEGATIVES,
    POSITIVES,
    UNFLAGGED,
    Better,
    CountFormula,
    Margin,
    MetricSpec,
    RankingFormula,
    Style,
    proportion,
)
from misslens.evaluation.metrics.value_recall import VALUE_RECALL

F1_CAVEAT = "F1 knows nothing of costs, severity, timing or correct rejections."

_F1_DENOMINATOR = Margin(lambda counts: 2 * counts.tp + counts.errors, "no alerts and no positives")
_CAUGHT = Margin(lambda counts: counts.tp, "nothing caught")
_FALSE_ALARMS = Margin(lambda counts: counts.fp, "no false alarms")
_RIGHTLY_IGNORED = Margin(lambda counts: counts.tn, "every negative is flagged")


@lru_cache(maxsize=16)
def metric_specs(beta: float = 2.0) -> Mapping[str, MetricSpec]:
    """By name. Only F-beta depends on `beta`.

    A new entry goes at the end, because the columns of the CSV files follow this order and must keep their places.
    """
    specs = [
        MetricSpec(
            name="recall",
            title="Recall",
            other_name="sensitivity",
            meaning="The share of the positives that are caught: TP / (TP + FN).",
            formula=proportion(lambda counts: counts.tp, out_of=POSITIVES),
        ),
        MetricSpec(
            name="precision",
            title="Precision",
            meaning="Positive predictive value, the share of the alerts that are real: TP / (TP + FP).",
            formula=proportion(lambda counts: counts.tp, out_of=ALERTS),
        ),
        MetricSpec(
            name="f1",
            title="F1",
            meaning=f"Precision and recall in one: 2 TP / (2 TP + FP + FN). {F1_CAVEAT}",
            formula=replace(proportion(lambda counts: 2 * counts.tp, out_of=_F1_DENOMINATOR), bounds=f1_bounds),
        ),
        MetricSpec(
            name="accuracy",
            title="Accuracy",
            meaning="The share of all cases that are called rightly: (TP + TN) / all. Rare events barely move it.",
            formula=proportion(lambda counts: counts.tp + counts.tn, out_of=CASES),
        ),
        MetricSpec(
            name="prevalence",
            title="Prevalence",
            meaning="The share of all cases that are positive.",
            formula=proportion(lambda counts: counts.positives, out_of=CASES),
            better=Better.NEITHER,
        ),
        MetricSpec(
            name="alerts_per_finding",
            title="Alerts per finding",
            meaning="How many alerts must be looked at to find one real case: (TP + FP) / TP.",
            formula=CountFormula(
                value=lambda counts: counts.alerts / counts.tp,
                bounds=alerts_per_finding_bounds,
                margins=[ALERTS, _CAUGHT],
                fraction=lambda counts: Fraction(counts.alerts, counts.tp),
            ),
            style=Style.RATIO,
            better=Better.LOWER,
        ),
        MetricSpec(
            name="specificity",
            title="Specificity",
            meaning="The share of the negatives that are left alone: TN / (TN + FP).",
            formula=proportion(lambda counts: counts.tn, out_of=NEGATIVES),
        ),
        MetricSpec(
            name="false_positive_rate",
            title="False-positive rate",
            meaning="The share of the negatives that are flagged: FP / (FP + TN).",
            formula=proportion(lambda counts: counts.fp, out_of=NEGATIVES),
            better=Better.LOWER,
        ),
        MetricSpec(
            name="alert_rate",
            title="Alert rate",
            meaning="The share of all cases that are flagged: (TP + FP) / all.",
            formula=proportion(lambda counts: counts.alerts, out_of=CASES),
            better=Better.NEITHER,
        ),
        MetricSpec(
            name="npv",
            title="Negative predictive value",
            narrow_title="NPV",
            meaning="The share of the unflagged that are negative: TN / (TN + FN).",
            formula=replace(proportion(lambda counts: counts.tn, out_of=UNFLAGGED), margins=[CASES, UNFLAGGED]),
        ),
        MetricSpec(
            name="mcc",
            title="Matthews correlation",
            narrow_title="MCC",
            meaning="Matthews correlation between flags and labels: 1 is perfect, 0 is chance.",
            formula=CountFormula(
                value=matthews_correlation,
                bounds=matthews_bounds,
                margins=[CASES, ALERTS, UNFLAGGED, POSITIVES, NEGATIVES],
            ),
            style=Style.COEFFICIENT,
        ),
        MetricSpec(
            name="f_beta",
            title=f"F{format_exact(beta)}",
            meaning=f"Like F1, with recall counting {format_exact(beta)} times as much as precision.",
            formula=CountFormula(
                value=partial(f_beta, beta),
                bounds=partial(f_beta_bounds, beta),
                margins=[_F1_DENOMINATOR],
            ),
        ),
        MetricSpec(
            name="youden_j",
            title="Youden's J",
            meaning="Recall + specificity − 1: 1 is perfect, 0 is chance.",
            formula=CountFormula(
                value=lambda counts: RECALL.value(counts) - FALSE_POSITIVE_RATE.value(counts),
                bounds=partial(difference_bounds, RECALL, FALSE_POSITIVE_RATE),
                margins=[POSITIVES, NEGATIVES],
            ),
            style=Style.COEFFICIENT,
        ),
        MetricSpec(
            name="positive_likelihood_ratio",
            title="Positive likelihood ratio",
            narrow_title="Likelihood ratio +",
            meaning="The factor by which an alert changes the odds of a positive: recall / false-positive rate.",
            formula=CountFormula(
                value=lambda counts: RECALL.value(counts) / FALSE_POSITIVE_RATE.value(counts),
                bounds=partial(ratio_bounds, RECALL, FALSE_POSITIVE_RATE),
                margins=[POSITIVES, NEGATIVES, _FALSE_ALARMS],
            ),
            style=Style.RATIO,
        ),
        MetricSpec(
            name="negative_likelihood_ratio",
            title="Negative likelihood ratio",
            narrow_title="Likelihood ratio −",
            meaning="The factor by which no alert changes the odds of a positive: (1 − recall) / specificity.",
            formula=CountFormula(
                value=lambda counts: MISS_RATE.value(counts) / SPECIFICITY.value(counts),
                bounds=partial(ratio_bounds, MISS_RATE, SPECIFICITY),
                margins=[POSITIVES, NEGATIVES, _RIGHTLY_IGNORED],
            ),
            style=Style.RATIO,
            better=Better.LOWER,
        ),
        MetricSpec(
            name="average_precision",
            title="Average precision",
            meaning="Precision averaged over the positives, across all thresholds. Chance gives the prevalence.",
            formula=RankingFormula(average_precision),
            style=Style.COEFFICIENT,
        ),
        MetricSpec(
            name="roc_auc",
            title="ROC area",
            meaning="The chance that a positive outranks a negative, across all thresholds. Chance gives 0.5.",
            formula=RankingFormula(roc_auc),
            style=Style.COEFFICIENT,
        ),
        MetricSpec(
            name="value_recall",
            title="Money caught",
            meaning="The share of the positives' cost that is caught, each counting for what its miss would cost.",
            formula=VALUE_RECALL,
        ),
    ]
    return {spec.name: spec for spec in specs}
