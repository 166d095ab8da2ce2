"""Every figure that a requirement can name, laid out as in the JSON.

It does not depend on the data, which is what tells a misspelt figure from one that this data lacks.
"""

from collections.abc import Mapping
from enum import Enum, auto
from functools import cache
from typing import TypeAlias

from misslens.evaluation.comparison.judgement import INTERVAL_FIGURES
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import Style
from misslens.evaluation.search.differences import SEARCH_MEASURES

ANY_NAME = "*"
"""Stands for a name from the data, such as a column or its value, or for the number of an item in a list."""


class Scale(Enum):
    """What sort of number a figure is."""

    SHARE = auto()
    COEFFICIENT = auto()
    """Between −1 and 1."""
    MONEY = auto()
    NUMBER = auto()


Branch: TypeAlias = Mapping[str, "Branch | Scale"]

_SCALE_OF_STYLE = {Style.PERCENT: Scale.SHARE, Style.COEFFICIENT: Scale.COEFFICIENT, Style.RATIO: Scale.NUMBER}


def _all(scale: Scale, names: str) -> Branch:
    return dict.fromkeys(names.split(), scale)


def _numbers(names: str) -> Branch:
    return _all(Scale.NUMBER, names)


def _shares(names: str) -> Branch:
    return _all(Scale.SHARE, names)


def _money(names: str) -> Branch:
    return _all(Scale.MONEY, names)


def _each(branch: Branch | Scale) -> Branch:
    return {ANY_NAME: branch}


def _metrics(*, with_areas: bool = True) -> Branch:
    specs = [spec for spec in metric_specs().values() if with_areas or not spec.needs_scores]
    metrics = {spec.name: _all(_SCALE_OF_STYLE[spec.style], "value low high") for spec in specs}
    if with_areas:
        metrics["roc_auc"] = {**metrics["roc_auc"], "delong": _all(Scale.COEFFICIENT, "low high")}
    return metrics


_COUNTS = dict.fromkeys(CELLS, Scale.NUMBER)
_COST_PARTS = _money("total false_alarms misses reviews")
_COST = {**_COST_PARTS, **_money("per_thousand low high")}
_ENDS = _numbers("low high")
_CHEAPEST: Branch = {"total": Scale.MONEY, "threshold": Scale.NUMBER, "ratio_range": _ENDS, "range": _ENDS}
_OUTCOME: Branch = {"counts": _COUNTS, "metrics": _metrics(), "cost": _COST}
_GROUP: Branch = {"counts": _COUNTS, "metrics": _metrics(with_areas=False), "cost": _COST_PARTS}
_ROWS = _numbers("read filtered unlabelled unscored evaluated")
_DETECTION: Branch = {
    **_OUTCOME,
    **_numbers("total detected in_time late never median_delay_s p90_delay_s false_alarms_per_day caught_by_chance"),
    "alert_share": Scale.SHARE,
}
_PAGES = _numbers("total false incidents_paged incidents_muted incidents_paged_late median_delay_s")
_OPERATING_POINT: Branch = {
    **_OUTCOME,
    "incidents": _DETECTION,
    "pages": _PAGES,
    "bands": dict.fromkeys(("automatic", "reviewed", "unreached"), _numbers("positives negatives")),
    "blocked": {"amount": Scale.MONEY, "without_amount": Scale.NUMBER},
}
_GAINS: Branch = {
    "saving": {**_money("value low high"), "more_cases_needed": Scale.NUMBER},
    "difference": dict.fromkeys(("tp", "fp"), _numbers("value low high")),
}
_CROSS_VALIDATED: Branch = {**_OUTCOME, **_GAINS}
_SAVING: Branch = {
    **_GAINS,
    "changed": _numbers("newly_missed newly_caught new_false_alarms spared_false_alarms"),
}
_CURRENT: Branch = {
    **_OPERATING_POINT,
    **_SAVING,
    "incidents": {**_DETECTION, **_SAVING},
    "pages": {**_PAGES, **_numbers("incidents_lost incidents_later")},
}
_POLICY: Branch = {"threshold": Scale.NUMBER, "parts": _numbers("hold_s auto_threshold reviews_per_day cooldown_s")}
_PART_CHANGE: Branch = {**_numbers("tp fp"), "cost": Scale.MONEY}
_PARTS = _each({"change": _PART_CHANGE, "change_by_incident": _PART_CHANGE})
_PER_THOUSAND = "per_thousand per_thousand_low per_thousand_high"
_DISCORDANT = _numbers("only_first only_second p")
_PAIRED_TESTS: Branch = {
    "roc_auc": {"difference": Scale.COEFFICIENT, "p": Scale.NUMBER},
    "positives": _DISCORDANT,
    "negatives": _DISCORDANT,
}
_AGREEMENT: Branch = {
    **_numbers("raters rated_twice disputed"),
    **_all(Scale.COEFFICIENT, "krippendorff_alpha cohen_kappa fleiss_kappa"),
}
_BY_LABELS = _each({"counts": _COUNTS, "metrics": _metrics()})


def _causes(errors: str) -> Branch:
    return {
        **_numbers(f"unexplained_{errors} {errors}_with_several_causes"),
        f"{errors}_by_cause": _each({**_numbers(f"{errors} by_rule"), "cost": Scale.MONEY}),
    }


def _search_run() -> Branch:
    at_top = _all(Scale.COEFFICIENT, "ndcg_at_top precision_at_top recall_at_top")
    of_query = _all(Scale.COEFFICIENT, "average_precision reciprocal_rank")
    return {
        **at_top,
        **_all(Scale.COEFFICIENT, "mean_average_precision mean_reciprocal_rank"),
        **_numbers("queries without_relevant"),
        "unjudged_share": Scale.SHARE,
        "by_query": _each({**at_top, **of_query, "counts": _COUNTS, "never_retrieved": Scale.NUMBER}),
    }


def _search_difference() -> Branch:
    measures = [measure.name for measure in SEARCH_MEASURES]
    return {
        **{name: {**_all(Scale.COEFFICIENT, "mean low high"), **_numbers("better worse p")} for name in measures},
        **_numbers("queries lost gained more_cases_needed"),
        "by_query": _each({**dict.fromkeys(measures, Scale.COEFFICIENT), **_numbers("lost gained")}),
    }


def _retrieval() -> Branch:
    return {**_search_run(), "runs": _each({**_search_run(), "difference": _search_difference()})}


def _change() -> Branch:
    group = {**_COUNTS, "cost": Scale.MONEY}
    differences = {name: _SCALE_OF_STYLE[spec.style] for name, spec in metric_specs().items()}
    return {
        **_numbers("newly_missed newly_caught dropped shared_cases relabelled held_out_test"),
        "difference": {**differences, **_COUNTS},
        "metrics": _metrics(),
        "cost": _money(f"total volume prevalence detector amounts low high {_PER_THOUSAND}"),
        "retrieval": _search_difference(),
        "errors": _numbers(f"total volume prevalence detector low high {_PER_THOUSAND}"),
        "before": {**_OUTCOME, "incidents": _DETECTION, "rows": _ROWS, "threshold": Scale.NUMBER},
        "score_shift": dict.fromkeys(
            ("all", "positives", "negatives"), _numbers("psi shifted median_before median_now")
        ),
        "slices": _each(_each({"cost_change": Scale.MONEY, "before": group, "now": group})),
    }


def _detector() -> Branch:
    scales = {"tp": Scale.NUMBER, "fp": Scale.NUMBER, "cost": Scale.MONEY}
    return {
        **_OUTCOME,
        "incidents": _DETECTION,
        **_numbers("threshold rank main matched caught_alone only_it_catches only_main_catches more_cases_needed"),
        "intervals": {name: _all(scales.get(name, Scale.COEFFICIENT), "low high") for name in INTERVAL_FIGURES},
        "difference": _PART_CHANGE,
        "tests": _PAIRED_TESTS,
    }


def _period() -> Branch:
    precision_change = _all(Scale.COEFFICIENT, "prevalence detector")
    return {**_GROUP, "precision_change": precision_change, "unlabelled_share": Scale.SHARE}


def _classes() -> Branch:
    return {
        "accuracy": Scale.SHARE,
        "macro": _shares("precision recall f1"),
        "without_prediction": Scale.NUMBER,
        "by_class": _each(_OUTCOME),
        "matrix": _each(_each(Scale.NUMBER)),
    }


def _review() -> Branch:
    return {
        **_OUTCOME,
        **_numbers("reviewed corrected disputed unmatched doubtful"),
        **_causes("misses"),
        **_causes("false_alarms"),
        "causes": _each(Scale.NUMBER),
        "agreement": _AGREEMENT,
        "by_labels": _BY_LABELS,
    }


def _audit() -> Branch:
    ranges = {"hidden_misses": _numbers("low high"), "recall": _shares("low high"), "cost": _money("low high")}
    return {**ranges, **_numbers("threshold seed")}


@cache
def figure_catalog() -> Branch:
    """The commonest figures come first, which is the order in which they are suggested."""
    cost: Branch = {**_COST, "best": _CHEAPEST}
    return {
        "metrics": _metrics(),
        **_OPERATING_POINT,
        "cost": cost,
        "incidents": {**_DETECTION, "cost": cost},
        "change": _change(),
        "held_out": {
            **_OPERATING_POINT,
            "change": {"metrics": _metrics(), "cost": _money(_PER_THOUSAND)},
            "current": _CURRENT,
            "rows": _ROWS,
            **_numbers("thresholds_tried unlocks"),
        },
        "current": {**_CURRENT, **_causes("misses"), "threshold": Scale.NUMBER, "policy": _POLICY},
        "cross_validated": {**_CROSS_VALIDATED, "incidents": _CROSS_VALIDATED, **_numbers("folds folds_out_of_reach")},
        "retrieval": _retrieval(),
        "classes": _classes(),
        "detectors": _each(_detector()),
        "slices": _each(_each({**_GROUP, "rank": Scale.NUMBER})),
        "periods": _each(_period()),
        "periods_without_labels": Scale.NUMBER,
        "comparison": {**_OUTCOME, **_PAIRED_TESTS, "threshold": Scale.NUMBER, "incidents": _DETECTION},
        "rows": _ROWS,
        "clusters": _numbers("count"),
        "warehouse": _numbers(
            "rows_fetched whole_rows unlisted_false_alarms score_digits roc_auc_error average_precision_error"
        ),
        "threshold": Scale.NUMBER,
        "policy": _POLICY,
        "rules": _PARTS,
        "parts": _PARTS,
        "score_alone": {name: _metrics()[name] for name in ("roc_auc", "average_precision")},
        "review_load": _numbers("mean peak days_over_capacity least_cost_capacity"),
        "calibration": _numbers("brier"),
        "recall_promise": {"recall": Scale.SHARE, **_numbers("supported positives_needed threshold")},
        "precision_promise": {"precision": Scale.SHARE, **_numbers("supported threshold")},
        "at_prevalence": {**_shares("prevalence precision"), **_numbers("alerts alerts_per_finding"), **_money("cost")},
        "what_if": _OUTCOME,
        "review": _review(),
        "corrected_labels": _numbers("corrected rows_left_out"),
        "agreement": {**_AGREEMENT, "by_labels": _BY_LABELS},
        "audit": _audit(),
        "label_delays": dict.fromkeys(("positive", "negative"), _numbers("labels median_days p95_days")),
        "weak_slices": _numbers("tried"),
        "rule_search": _shares("judged_share"),
    }
