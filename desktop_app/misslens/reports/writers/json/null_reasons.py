"""Why a figure is undefined, where the JSON has no room to say so."""

WHY_UNDEFINED = {
    **dict.fromkeys(("total", "false_alarms", "misses", "per_thousand", "cost"), "needs cases"),
    **dict.fromkeys(("median_delay_s", "p90_delay_s"), "nothing detected, or no times"),
    **dict.fromkeys(("precision", "alerts_per_finding", "alerts"), "no alerts, nothing caught, or a class is empty"),
    **dict.fromkeys(("krippendorff_alpha", "cohen_kappa", "fleiss_kappa"), "does not apply, or ratings do not vary"),
    **dict.fromkeys(("recall", "difference"), "a class is empty"),
    "false_alarms_per_day": "no times",
    "p": "too few cases, or weights that are not counts",
}
"""By key, for the figures that are a bare null in the JSON."""
