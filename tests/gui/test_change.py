"""The change since an earlier file keeps up with what the analyst does."""

from PySide6.QtCore import QPoint

from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.gui.pages.compare.earlier_run import EarlierRun
from misslens.gui.pages.ids import PageId
from misslens.gui.state.causes import set_conditions
from tests.change.scenes import PRICED, month, rescored, saved


def test_it_follows_a_cause_a_corrected_label_and_a_rule_that_the_earlier_file_cannot_answer(analyst, tmp_path):
    before = month(1)
    now = rescored(before).reset_index(drop=True)
    earlier_file = saved(before.drop(columns="country"), tmp_path / "before.csv")
    analyst.open(saved(now, tmp_path / "now.csv"), **PRICED, id="id", against=earlier_file, corrected_labels=True)
    analyst.page(PageId.COMPARE)
    workspace = analyst.workspace

    set_conditions(workspace, "Tablets", [Criterion("fn", "device=tablet")], workspace.report_error)
    analyst.settle()
    missed_before = before.query("label == 1 and score < 0.5")
    assert workspace.evaluation.change.causes[0].before.errors == (missed_before.device == "tablet").sum()

    newly_missed = now.index[(now.label == 1) & (now.score < 0.5) & ~now.id.isin(missed_before.id)]
    assert workspace.evaluation.change.newly_missed == len(newly_missed)
    workspace.journal.write(
        lambda index, who: index.review([CaseRef.of_row(newly_missed[0])], who, verdict="label-wrong")
    )
    analyst.settle()
    assert workspace.evaluation.change.newly_missed == len(newly_missed) - 1

    analyst.change(also_flag="country=DE")
    assert workspace.evaluation.change is None
    assert [warning.code for warning in workspace.analysis.earlier_warnings] == ["earlier-run-unread"]
    analyst.change(also_flag=None)
    assert workspace.evaluation.change.shared_cases == len(now)


def test_the_intervals_of_shared_cases_follow_the_threshold_and_name_their_method(analyst, tmp_path):
    before = month(1)
    earlier_file = saved(before, tmp_path / "before.csv")
    analyst.open(saved(rescored(before), tmp_path / "now.csv"), **PRICED, id="id", against=earlier_file)
    page = analyst.page(PageId.COMPARE)
    table = next(source for source in page.sources if isinstance(source, EarlierRun)).overview
    shown = set()
    for threshold in ("0.4", "0.7"):
        analyst.set_threshold(threshold)
        analyst.settle()
        recall = analyst.workspace.evaluation.change.differences["recall"]
        interval = next(row[-1] for row in table.table_spec.shown(20) if row[0] == "Recall")
        assert interval.endswith(f" to +{100 * recall.high:.1f}")
        assert "paired where the runs share their cases" in interval.tip
        shown.add(interval)
    assert len(shown) == 2
    assert not table.horizontalScrollBar().maximum()


def test_the_tables_stay_in_place_when_the_verdict_shortens(analyst, tmp_path):
    earlier_file = saved(month(1), tmp_path / "before.csv")
    analyst.open(saved(month(2, takeovers=0.15), tmp_path / "now.csv"), **PRICED, against=earlier_file)
    analyst.window.resize(analyst.window.minimumSize())
    source = analyst.page(PageId.COMPARE).shown_source
    analyst.settle()
    words = source.summary.words
    needed = words.heightForWidth(words.width())
    place = source.overview.mapTo(analyst.window, QPoint())
    analyst.set_threshold("0.01")
    analyst.settle()
    assert words.heightForWidth(words.width()) < needed
    assert source.overview.mapTo(analyst.window, QPoint()) == place
