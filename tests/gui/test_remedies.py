"""Each warning's link in the window leads to something that helps."""

from misslens.core.result_warning import WARNING_KINDS, ResultWarning
from misslens.evaluation.warnings.result_warnings import shown_warnings
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.shell.remedies import REMEDIES, remedy_of
from tests.gui.analyst import as_the_window

_NEED_OTHER_DATA = {"alerts-unreached", "unscored-positives"}
_WITHOUT_LINK = {"no-intervals"}


def codes_shown(analyst):
    return [warning.code for warning in shown_warnings(analyst.workspace.evaluation)]


@as_the_window()
def follow_remedy(analyst, code):
    assert code in codes_shown(analyst)
    remedy_of(ResultWarning(code, ""), analyst.workspace).action()
    analyst.wait()


def test_every_warning_has_a_link_and_the_links_mend_what_they_name(analyst, loans):
    assert set(REMEDIES) == set(WARNING_KINDS)
    for code in set(WARNING_KINDS) - _NEED_OTHER_DATA - _WITHOUT_LINK:
        assert len(remedy_of(ResultWarning(code, ""), analyst.workspace).text) <= 32, code

    analyst.change(lower_is_positive=True, cost_fp=5, consensus="all")
    for code in ("worse-than-chance", "option-unused", "silent-cheaper"):
        follow_remedy(analyst, code)
        assert code not in codes_shown(analyst)

    follow_remedy(analyst, "tuned-on-same-data")
    assert analyst.dialog.windowTitle() == DialogId.HELD_OUT
    analyst.dialog.reject()
    analyst.change(held_out_share=0.3)
    follow_remedy(analyst, "tuned-on-same-data")
    assert analyst.workspace.locked
    assert "tuned-on-same-data" not in codes_shown(analyst)
