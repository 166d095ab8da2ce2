"""The forms that are made from the settings' specs."""

from PySide6.QtCore import Qt

from misslens.gui.dialogs import ids
from misslens.gui.dialogs.fields import DATA_TABS, DIALOGS, PROVENANCE, REPORT
from misslens.gui.dialogs.ids import THRESHOLD_RULE_DIALOGS, DialogId
from misslens.settings.settings import SPECS

ON_THE_PAGES = {"corrected_labels", "threshold", "choose", "counts", "unit", "slice", "cross", "period", "metric"}
ON_THE_PAGES |= {"suggest_rules", "weak_slices", "search_column", "search_also", "search_skip"}
ON_THE_PAGES |= {"try_alert_rules", "require"}
ON_THE_POLICY_CARD = {"also_flag", "never_flag", "rule_off", "auto_threshold", "cost_review", "review_capacity"}
ON_THE_POLICY_CARD |= {"hold", "cooldown"}
SET_BY_PINNING = {"current_with"}
SECTION_TICKS = {"with_section", "without_section"}
LABEL_VALUES = {"positive", "negative", "unknown"}


def open_dialog(analyst, dialog_id):
    analyst.workspace.dialog_wanted.emit(dialog_id)
    analyst.wait()
    return analyst.dialog


def test_every_option_has_a_control():
    forms = [*DATA_TABS.values(), PROVENANCE, REPORT]
    forms += [content.specs for content in DIALOGS.values()]
    on_a_form = set()
    for specs in forms:
        on_a_form |= {spec.name for spec in specs}
    assert SPECS.keys() - on_a_form == ON_THE_PAGES | ON_THE_POLICY_CARD | SET_BY_PINNING | LABEL_VALUES | SECTION_TICKS


def test_every_id_opens_something():
    own_dialogs = {DialogId.EXPORT, DialogId.METRICS, DialogId.REQUIREMENTS, DialogId.NEXT_RUN, DialogId.RUN_NAME}
    assert set(DialogId) <= {*DATA_TABS, *DIALOGS, *own_dialogs}


def test_each_rule_that_takes_a_number_has_a_dialog():
    assert {"Recall floor", "Precision floor", "Specificity floor", "Alert budget"} <= set(THRESHOLD_RULE_DIALOGS)
    assert set(THRESHOLD_RULE_DIALOGS) <= DIALOGS.keys()


def test_a_new_rule_gets_an_id_by_itself(monkeypatch):
    monkeypatch.setitem(ids._OWN_DIALOG_TITLES, "min_luck", "Luck floor")
    assert DialogId("Luck floor") == "Luck floor"


def test_clearing_the_second_detector_clears_its_settings(analyst, loans):
    controls = open_dialog(analyst, DialogId.OTHER_DETECTORS).form.controls
    assert not controls["compare_threshold"].isVisible()
    analyst.fill(controls["compare"], "rival")
    analyst.fill(controls["compare_direction"], "low")
    analyst.fill(controls["compare_confidence_of"], "none")
    analyst.fill(controls["compare_threshold"], "rival=0.4")
    analyst.pick(controls["compare_at"], "equal alerts")
    analyst.click("Apply")
    assert analyst.workspace.settings.compare_threshold == ("rival=0.4",)
    assert analyst.workspace.settings.compare_confidence_of == ("none",)

    controls = open_dialog(analyst, DialogId.OTHER_DETECTORS).form.controls
    analyst.fill(controls["compare"], "")
    assert not controls["compare_threshold"].isVisible()
    analyst.click("Apply")
    assert analyst.dialog is None
    assert not [name for name in analyst.workspace.settings.stated() if name.startswith("compare")]


def test_retyping_the_second_detectors_column_keeps_its_threshold(analyst, loans):
    controls = open_dialog(analyst, DialogId.OTHER_DETECTORS).form.controls
    analyst.fill(controls["compare"], "score")
    analyst.fill(controls["compare_threshold"], "0.4")
    analyst.fill(controls["compare"], "rival")
    analyst.click("Apply")
    assert analyst.dialog is None
    assert analyst.workspace.settings.compare == ("rival",)
    assert analyst.workspace.settings.compare_threshold == ("0.4",)


def test_clearing_the_capacity_clears_the_overload_factor(analyst, loans):
    controls = open_dialog(analyst, DialogId.COSTS).form.controls
    analyst.fill(controls["capacity"], "50")
    analyst.fill(controls["overload_factor"], "5", Qt.Key.Key_Return)
    assert analyst.workspace.settings.overload_factor == 5

    controls = open_dialog(analyst, DialogId.COSTS).form.controls
    analyst.fill(controls["capacity"], "", Qt.Key.Key_Return)
    assert analyst.dialog is None
    assert analyst.workspace.settings.capacity is None
    assert analyst.workspace.settings.overload_factor == 2


def test_an_encoding_can_be_picked_or_typed(analyst, loans):
    dialog = open_dialog(analyst, DialogId.LAYOUT)
    picker = dialog.forms[DialogId.LAYOUT].controls["encoding"]
    assert picker.currentText() == "detect"

    analyst.pick(picker, "Greek (cp1253)")
    assert dialog.preview.settings.encoding == "cp1253"

    analyst.fill(picker, "iso8859-7")
    assert dialog.preview.settings.encoding == "iso8859-7"
    assert picker.currentText() == "iso8859-7"

    analyst.fill(picker, "")
    assert dialog.preview.settings.encoding is None
    assert picker.currentText() == "detect"
