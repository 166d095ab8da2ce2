"""Adding runs to a project, what they share, and finding them again."""

import re
import shutil

import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.plan import plan_opening
from misslens.analysis.runs.next_run import add_run
from misslens.core.errors import InputError, Question
from misslens.gui import start
from misslens.project import places
from misslens.project.locks import read_locks
from misslens.project.runs import Run, default_run_name
from misslens.project.saving import save_project
from misslens.project.store import Project
from tests.api.frames import counts_of
from tests.change.scenes import saved
from tests.project.months import ROLES, command, month, notes_by_row, start_project, two_runs, write_notes


@pytest.fixture
def path(tmp_path):
    return two_runs(tmp_path, month(9), month(10), cost_fn=20)


def names(path):
    return [run.name for run in Project(path).runs]


def change(path, run, **options):
    project = Project(path, run)
    project.save_changes(before=project.settings, after=project.settings.changed(**options))


@pytest.mark.parametrize(
    ("file", "name"), [("2025-10.csv.gz", "2025-10"), ("model.v1.2.parquet", "model.v1.2"), ("2025.10", "2025.10")]
)
def test_a_run_is_named_after_its_file(tmp_path, file, name):
    assert default_run_name(tmp_path / file) == name


@pytest.mark.parametrize("rule", [{"choose": "f1"}, {}])
def test_a_threshold_that_was_not_typed_is_frozen_on_the_run_before(tmp_path, capsys, rule):
    path = start_project(month(9), tmp_path, cost_fn=5, **rule)
    before = misslens.evaluate(path)
    chosen = float(re.search(r"Flag when score ≥ ([0-9.]+)", command(capsys, "evaluate", path))[1])
    october = month(10)
    added = add_run(path, saved(october, tmp_path / "oct.csv"))
    assert misslens.evaluate(path, run="sept").counts == before.counts
    assert "the one that stood when the run “oct” was added" in command(capsys, "evaluate", path, "--run", "sept")
    assert "set by the analyst" in command(capsys, "evaluate", path, "--run", "sept", "--threshold", "0.77")
    assert f"fixed at {chosen}" in added.notes[0]
    flagged = october[october.score >= chosen]
    assert misslens.evaluate(path).counts.tp == flagged.label.sum()
    settings = added.project.settings
    assert (settings.threshold, settings.choose) == (chosen, None)
    assert added.project.run.was_added_under(settings.changed(cost_fn=9))

    copy = shutil.copy(path, tmp_path / "copy.misslens")
    change(copy, "oct", threshold=0.77)
    change(path, "oct", cost_fn=9)
    for each in (path, copy):
        Project(each).remove_run(Project(each).run)
    freed = Project(path).settings
    assert (freed.threshold, freed.choose, freed.cost_fn) == (None, rule.get("choose"), 9)
    assert Project(copy).settings.threshold == 0.77
    assert not added.project.run.was_added_under(settings.changed(also_flag=["amount>800"]))


def test_the_thresholds_that_a_rule_chose_for_compared_columns_are_frozen_too(tmp_path):
    def counts(**options):
        return {name: detector.counts for name, detector in misslens.evaluate(path, **options).detectors.items()}

    september = month(9).assign(other=month(3).score)
    october = month(10).assign(other=month(4).score)
    path = start_project(september, tmp_path, choose="youden", compare=["other", "amount"])
    before = counts()
    added = add_run(path, saved(october, tmp_path / "oct.csv"))
    assert counts(run="sept") == before
    fixed = float(re.fullmatch(r"That of “other” is fixed at (.+)\.", added.notes[1])[1])
    flagged = october[october.other >= fixed]
    other = counts()["other"]
    assert (other.tp, other.fp) == (flagged.label.sum(), (1 - flagged.label).sum())


def test_costs_and_the_policy_are_shared_and_the_rest_is_each_runs_own(tmp_path):
    own = {"time": "time", "until": "2025-09-20", "held_out_share": 0.3, "conclusion": "Ship it", "separator": "comma"}
    path = two_runs(tmp_path, month(9), month(10), **own)
    october = Project(path).settings
    assert (october.until, october.has_held_out, october.conclusion, october.separator) == (None, False, None, "comma")
    change(path, "oct", cost_fn=7, threshold=0.4, separator=None)
    september = Project(path, "sept")
    assert september.settings.stated().items() >= (own | {"cost_fn": 7, "threshold": 0.4}).items()
    assert read_locks(september, {}).locked is not None
    assert read_locks(Project(path), {}).tried == ()


def test_last_months_list_of_positives_never_labels_this_month_unasked(tmp_path):
    def chargebacks(frame, name):
        return saved(frame.loc[frame.label == 1, ["id"]], tmp_path / name)

    september = month(9)
    october = month(10, first_id=2000, size=30)
    options = {"label": None, "id": "id", "labels": chargebacks(september, "c9.csv"), "unlisted": "negative"}
    path = start_project(september.drop(columns="label"), tmp_path, threshold=0, **options)
    data = saved(october.drop(columns="label"), tmp_path / "oct.csv")
    with pytest.raises(Question, match=r"c9\.csv.*--labels"):
        add_run(path, data)
    add_run(path, data, {"labels": chargebacks(october, "c10.csv")})
    assert misslens.evaluate(path).counts.tp == 15
    with open_analysis(path, {"run": "sept"}) as analysis:
        assert analysis.evaluation().outcome.counts.tp == 20


def test_a_setting_about_one_runs_log_waits_while_another_has_none(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("start,end\n2025-09-03,2025-09-05\n")
    path = start_project(month(9), tmp_path, threshold=0.5, time="time", incidents=log, deadline="1h")
    data = saved(month(10), tmp_path / "oct.csv")
    with pytest.raises(Question, match="--incidents"):
        add_run(path, data)
    add_run(path, data, {"incidents": None})
    change(path, "oct", cost_fn=3)
    assert Project(path).settings.deadline is None
    assert Project(path, "sept").settings.deadline == "1h"


def test_a_run_that_is_refused_stores_nothing(path, tmp_path):
    before = path.read_bytes()
    november = saved(month(11), tmp_path / "nov.csv")
    refused = [
        (tmp_path / "oct.csv", None, "already the run"),
        (november, " OCT ", "already has a run"),
        (november, " ", "needs a name"),
        (tmp_path / "none.csv", None, "does not exist"),
        (saved(month(11).drop(columns="score"), tmp_path / "bad.csv"), None, "score"),
    ]
    for data, name, message in refused:
        with pytest.raises(InputError, match=message):
            add_run(path, data, name=name)
    with pytest.raises(InputError, match="holds 2 runs"):
        save_project(path, november, Project(path).settings)
    assert path.read_bytes() == before


def test_the_answer_about_a_renamed_column_is_stored(path, tmp_path):
    data = saved(month(11).rename(columns={"score": "risk"}), tmp_path / "nov.csv")
    with pytest.raises(Question) as asked:
        add_run(path, data)
    add_run(path, data, asked.value.choices[0][1])
    assert misslens.evaluate(path).counts == misslens.evaluate(month(11), threshold=0.5, **ROLES).counts


def test_a_compared_detector_that_the_next_run_lacks_can_be_left_behind(tmp_path):
    path = start_project(month(9).eval("other = 1 - score / 2"), tmp_path, threshold=0.5, compare="other")
    data = saved(month(10), tmp_path / "oct.csv")
    with pytest.raises(Question, match="other") as asked:
        add_run(path, data)
    added = add_run(path, data, asked.value.choices[0][1])
    assert added.project.settings.compare == ()
    assert Project(path, "sept").settings.compare == ("other",)


def test_a_window_on_an_earlier_run_keeps_a_run_that_was_added_meanwhile(path, tmp_path):
    window = Project(path)
    add_run(path, saved(month(11), tmp_path / "nov.csv"))
    window.save_changes(before=window.settings, after=window.settings.changed(cost_fp=2, conclusion="October's"))
    assert window.reopened().run.name == "oct"
    latest = Project(path)
    assert (latest.run.name, latest.settings.cost_fp, latest.settings.conclusion) == ("nov", 2, None)


def test_the_commands_rename_remove_and_bring_back_a_run(path, tmp_path, capsys):
    write_notes(path, "oct", [3], "kept")
    command(capsys, "runs", "rename", path, "oct", "October")
    assert "It has “October”, “sept”" in command(capsys, "evaluate", path, "--run", "oct", status=2)
    assert "1 case are kept" in command(capsys, "runs", "remove", path, "October")
    assert "only run" in command(capsys, "runs", "remove", path, "sept", status=2)
    assert notes_by_row(path, "sept") == {}
    assert "Added the run “again”" in command(capsys, "runs", "add", path, tmp_path / "oct.csv", "--name", "again")
    assert notes_by_row(path, "again") == {3: "kept"}


def test_the_list_has_the_figures_of_each_run_that_can_be_read(path, tmp_path, capsys):
    add_run(path, saved(month(11), tmp_path / "nov.csv"))
    change(path, "nov", threshold=0.6)
    (tmp_path / "oct.csv").unlink()
    _heading, september, october, november, remark = command(capsys, "runs", "list", path).splitlines()
    for line, frame in ((september, month(9)), (november, month(11))):
        tp, fp, fn, _ = counts_of(frame.label, frame.score, threshold=0.6)
        assert line.split()[2:6] == [str(figure) for figure in (tp, fn, fp, 20 * fn + fp)]
    assert october.split()[0] == "oct"
    assert october.endswith("oct.csv (missing)")
    assert "no longer at" in remark


def test_a_removed_run_stays_removed_in_a_copy_though_another_has_its_name(tmp_path):
    path = start_project(month(9), tmp_path, threshold=0.5)
    copy = Project(shutil.copy(path, tmp_path / "copy.misslens"))
    mistaken = Project(path).add_run(Run("oct", tmp_path / "wrong.csv"), copy.settings)
    mistaken.remove_run(mistaken.run)
    copy.take_in(Project(path).add_run(Run("oct", tmp_path / "oct.csv"), copy.settings))
    assert [run.data_path.name for run in copy.runs] == ["sept.csv", "oct.csv"]


def test_a_moved_run_is_located_by_its_name(path, tmp_path, capsys):
    moved = (tmp_path / "sept.csv").rename(tmp_path / "archive.csv")
    assert "locate sept.misslens FILE --run sept" in command(capsys, "evaluate", path, "--run", "sept", status=2)
    command(capsys, "reviews", "locate", path, moved, "--run", "sept")
    assert "is the data of the run “sept”" in command(capsys, "reviews", "locate", path, moved, status=2)
    assert [run.data_path.name for run in Project(path).runs] == ["archive.csv", "oct.csv"]


def test_a_copy_and_a_moved_folder_keep_every_run(path, tmp_path, tmp_path_factory):
    with open_analysis(path, {"run": "sept"}) as analysis:
        copy = analysis.save_copy(tmp_path / "copy.misslens")
    assert (copy.run.name, names(copy.path)) == ("sept", ["sept", "oct"])
    folder = shutil.copytree(tmp_path, tmp_path_factory.mktemp("elsewhere").resolve() / "work")
    assert {run.data_path.parent for run in Project(folder / path.name).runs} == {folder}


def test_the_data_of_any_run_leads_to_its_project(path, tmp_path, tmp_path_factory):
    elsewhere = saved(month(11), tmp_path_factory.mktemp("november") / "nov.csv")
    save_project(elsewhere.with_suffix(".misslens"), elsewhere, Project(path).settings)
    add_run(path, elsewhere)
    for data in (tmp_path / "sept.csv", tmp_path / "oct.csv", elsewhere):
        found = places.find_project(data)
        assert (found.path, found.run.name) == (path, data.stem)
    Project(path).remove_run(Project(path, "oct").run)
    assert places.find_project(tmp_path / "oct.csv") is None


def test_the_window_opens_on_the_run_that_was_saved(path, tmp_path, monkeypatch):
    plans = []
    monkeypatch.setattr(start, "_run_until_closed", lambda *opening, **_: plans.append(plan_opening(*opening)))
    start.run_window(tmp_path / "sept.csv", ROLES, save_project=path)
    assert [plan.project.run.name for plan in plans] == ["sept"]


def test_all_runs_of_a_read_only_project_share_one_private_copy(path, tmp_path, monkeypatch, user_folder):
    monkeypatch.setattr(places, "_seems_writable", lambda place: place.is_relative_to(user_folder))
    data = tmp_path / "oct.csv"
    shared = places.find_project(data)
    copy = places.save_to_writable_project(data, shared.settings, shared)
    write_notes(copy.path, "oct", [1], "mine")
    add_run(path, saved(month(11), tmp_path / "nov.csv"))
    for name in ("sept", "oct", "nov"):
        found = places.find_project(tmp_path / f"{name}.csv")
        assert (found.path, found.run.name) == (copy.path, name)
    assert notes_by_row(copy.path, "oct") == {1: "mine"}


def test_a_run_that_was_a_data_frame_is_no_typed_matrix(path):
    add_run(path, month(11))
    with pytest.raises(InputError, match="was a DataFrame"):
        misslens.evaluate(path)
    with open_analysis(month(11), {"project": path}) as analysis:
        assert (analysis.project.run.name, analysis.settings.cost_fn) == ("DataFrame", 20)


def test_a_policy_on_another_files_scores_follows_that_file_from_run_to_run(tmp_path):
    def vendor(number):
        """It catches as many as the number of its month."""
        scores = month(number).assign(risk=lambda frame: frame.label * (frame.index < 2 * number) * 0.9)
        return saved(scores[["id", "risk"]], tmp_path / f"vendor-{number}.csv")

    policy = {"id": "id", "score": "risk in vendor-9.csv", "threshold": 0.5, "compare": "score"}
    path = start_project(month(9), tmp_path, compare_file=vendor(9), **policy)
    with pytest.raises(InputError, match=r"scores from vendor-9\.csv.*--compare-file"):
        add_run(path, saved(month(10), tmp_path / "10.csv"))
    for number in (10, 11):
        add_run(path, saved(month(number), tmp_path / f"{number}.csv"), {"compare_file": vendor(number)})
    change(path, "10", cost_fn=3)
    assert [misslens.evaluate(path, run=name).counts.tp for name in names(path)] == [9, 10, 11]
    latest = Project(path)
    assert latest.run.was_added_under(latest.settings)


def test_a_slice_by_a_new_column_does_not_bar_an_earlier_run(tmp_path):
    path = two_runs(tmp_path, month(9), month(10).assign(region="north"), slice=["channel"])
    assert Project(path).settings.slice == ("channel",)
    change(path, "oct", slice=["region"])
    assert list(misslens.evaluate(path, run="sept").json["slices"]) == ["channel"]


def warning_codes(path, **options):
    return [warning.code for warning in misslens.evaluate(path, **options).warnings]


def test_a_threshold_that_names_a_compared_file_follows_it(tmp_path):
    def vendor(number):
        return saved(month(number)[["id", "score"]], tmp_path / f"vendor{number}.csv")

    compared = {"id": "id", "compare_file": vendor(9), "compare_threshold": "vendor9=0.3"}
    path = start_project(month(9), tmp_path, threshold=0.5, **compared)
    add_run(path, saved(month(10), tmp_path / "oct.csv"), {"compare_file": vendor(10)})
    assert misslens.evaluate(path).json["comparison"]["threshold"] == 0.3


def test_a_run_that_lacks_a_column_of_todays_settings_opens_under_its_former_ones(tmp_path):
    path = two_runs(tmp_path, month(9), month(10).assign(fee=3), cost_fn=20)
    before = misslens.evaluate(path, run="sept")
    change(path, "oct", also_flag=["fee>2"], cost_fp_column="fee", threshold=0.9)
    today = Project(path).settings

    with open_analysis(path, {"run": "sept"}) as analysis:
        assert analysis.evaluation().outcome.cost.total == before.cost
        assert [warning.code for warning in analysis.earlier_warnings] == ["run-stands-apart"]
        analysis.project.reopened().save_changes(before=analysis.settings, after=analysis.settings.changed(cost_fn=7))
    assert Project(path).settings == today
    assert misslens.evaluate(path, run="sept").cost == 7 * before.counts.fn + before.counts.fp
    with pytest.raises(InputError):
        misslens.evaluate(path, run="sept", slice="nope")


def test_a_run_whose_file_was_overwritten_says_so_until_that_is_accepted(path, tmp_path, capsys):
    saved(month(9), tmp_path / "sept.csv")
    assert "run-file-changed" not in warning_codes(path)
    saved(month(11), tmp_path / "sept.csv")
    assert "run-file-changed" in warning_codes(path)
    with pytest.raises(InputError, match="overwritten"):
        add_run(path, tmp_path / "sept.csv")
    command(capsys, "reviews", "locate", path, tmp_path / "sept.csv", "--run", "sept")
    assert "run-file-changed" not in warning_codes(path)
