"""The ids by which a dialog, or a tab of the import step, is asked for."""

from enum import StrEnum

from misslens.settings.settings import SPECS, THRESHOLD_RULES

_OWN_DIALOG_TITLES = {name: spec.own_dialog.title for name, spec in SPECS.items() if spec.own_dialog}


class DialogId(StrEnum):
    """A dialog, or a tab of the import step. Its value is its title."""

    COLUMNS = "Columns"
    LABELS = "Labels"
    SCORES = "Scores"
    ROWS_AND_TIME = "Rows and time"
    INCIDENTS = "Incidents"
    RETRIEVAL = "Retrieval"
    LAYOUT = "Layout"

    COSTS = "Costs"
    HELD_OUT = "Held-out data"
    OTHER_DETECTORS = "Other detectors"
    EARLIER_RUN = "Earlier run"
    PREVALENCE = "Another prevalence"
    CURRENT_THRESHOLD = "Current threshold"
    F_BETA = "F-beta"
    RECALL_FLOOR = "Recall floor"
    PRECISION_FLOOR = "Precision floor"
    SPECIFICITY_FLOOR = "Specificity floor"
    ALERT_BUDGET = "Alert budget"
    METRICS = "Choose metrics"
    REQUIREMENTS = "Requirements"
    EXPORT = "Export"
    NEXT_RUN = "Add next run"
    RUN_NAME = "Rename the run"

    @classmethod
    def _missing_(cls, value: object) -> "DialogId | None":
        """Makes an id for a setting's own dialog, so that a new rule needs no entry above."""
        for name, title in _OWN_DIALOG_TITLES.items():
            if title == value:
                dialog_id = str.__new__(cls, title)
                dialog_id._name_ = name.upper()
                dialog_id._value_ = title
                return dialog_id
        return None


THRESHOLD_RULE_DIALOGS = tuple(
    DialogId(_OWN_DIALOG_TITLES[name]) for name in THRESHOLD_RULES if name in _OWN_DIALOG_TITLES
)
"""The dialogs of the threshold rules that take one number."""
