"""The JSON section on labels that arrive late."""

from misslens.core.times import DAY
from misslens.evaluation.data.label_delays import MATURE_SHARE
from misslens.evaluation.evaluation import DataEvaluation
from misslens.reports.writers.json.values import Json


def maturity_section(evaluation: DataEvaluation) -> Json:
    maturity = evaluation.split.dataset.maturity
    if not maturity.delays and not maturity.sign:
        return {}
    section: Json = {"mature_after": None if maturity.wait is None else maturity.wait.option_value}
    for name, delays in maturity.delays.items():
        section[name] = {
            "labels": delays.labels,
            "median_days": delays.within(0.5) / DAY,
            "p95_days": delays.within(MATURE_SHARE) / DAY,
        }
    return {"label_delays": section}
