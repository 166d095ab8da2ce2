"""From a frame to the window and back, through a project."""

import gc

import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.opening import open_for_window
from misslens.analysis.own_project import find_own_project
from misslens.analysis.runs.next_run import add_run
from misslens.api.projects import NamedProject
from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.store import Project
from misslens.reading.sources import FrameSource
from tests.api.frames import ROLES, counts_of, payments

FRAME = payments()
REVIEWED_ROWS = [3, 10, 42, 77, 90]


def review(frame, project):
    """Notes each of some rows' own amount on it."""
    with open_analysis(FrameSource(frame, may_be_rescored=True), {"project": project}) as analysis:
        for row in REVIEWED_ROWS:
            analysis.review_index.review([CaseRef.of_row(row)], "Ada", note=f"amount {frame.amount.iloc[row]}")


def rescored(frame):
    shuffled = frame.sample(frac=1, random_state=1).reset_index(drop=True)
    return shuffled.assign(score=payments(seed=5).score.to_numpy())


@pytest.fixture
def project(tmp_path):
    return tmp_path / "study.misslens"


@pytest.mark.parametrize("frame", [FRAME, FRAME.drop(columns="id")], ids=["by id", "by content"])
def test_settings_and_reviews_survive_rescoring(frame, project):
    misslens.evaluate(frame, **ROLES, cost_fn=7, project=project)
    review(frame, project)
    saved = project.read_bytes()

    later = rescored(frame)
    result = misslens.evaluate(later, project=project, cost_fp=2)
    _, fp, fn, _ = counts_of(later.label, later.score)
    assert result.cost == 7 * fn + 2 * fp
    noted = result.cases[result.cases.note != ""]
    assert len(noted) == len(REVIEWED_ROWS)
    assert list(noted.note) == [f"amount {amount}" for amount in later.amount[noted.index]]
    assert project.read_bytes() == saved


@pytest.mark.parametrize("columns", [list(FRAME), list(FRAME)[1:], ["label", "score", "amount"]])
def test_reviews_land_on_no_other_case(project, columns):
    misslens.evaluate(FRAME[columns], **ROLES, project=project)
    review(FRAME[columns], project)
    result = misslens.evaluate(payments(seed=2)[columns], project=project)
    assert (result.cases.note == "").all()
    assert result.json["review"]["unmatched"] == len(REVIEWED_ROWS)


def test_rows_that_differ_only_in_score_take_no_review_of_each_other(project):
    texts = [f"message number {row} of the day" for row in range(len(FRAME))]
    texts[REVIEWED_ROWS[0] + 1] = texts[REVIEWED_ROWS[0]]
    frame = FRAME[["label", "score"]].assign(text=texts, amount=5)
    misslens.evaluate(frame, **ROLES, project=project)
    review(frame, project)
    cases = misslens.evaluate(rescored(frame), project=project).cases
    assert set(cases.text[cases.note != ""]) == {texts[row] for row in REVIEWED_ROWS[1:]}


def test_a_second_frame_is_kept_with_a_new_project_only(project, tmp_path):
    scores = FRAME.drop(columns="label")
    labels = FRAME[["id", "label"]]
    with pytest.raises(misslens.Refusal, match="nope"):
        misslens.evaluate(scores, score="nope", labels=labels, project=project)
    assert not list(tmp_path.glob("study*"))

    first = misslens.evaluate(scores, **ROLES, labels=labels, held_out_share=0.3, project=project, run="March")
    misslens.evaluate(scores, labels=labels.assign(label=1 - labels.label), project=project)
    again = misslens.evaluate(scores, project=project, run="March")
    assert (again.counts, again.held_out) == (first.counts, first.held_out)
    assert first.held_out is not None
    assert len(list(tmp_path.glob("study-frames/*/*"))) == 1


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FRAME, {"project": "study.csv"}, "must end in .misslens"),
        (None, {"project": "absent.misslens"}, "Give the data too"),
        ("a.misslens", {"project": "b.misslens"}, "itself a project"),
        (FRAME, {"run": "March"}, "project"),
    ],
)
@pytest.mark.parametrize("call", [misslens.evaluate, misslens.show])
def test_refusals_come_before_any_window_or_file(call, data, options, message, tmp_path, monkeypatch):
    monkeypatch.setattr("misslens.gui.start.qt_application", lambda: pytest.fail("started Qt"))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(misslens.Refusal, match=message):
        call(data, **options)
    assert not list(tmp_path.glob("*.*"))


def test_show_adds_a_run_of_a_new_name_and_points_no_run_elsewhere(project, tmp_path, monkeypatch):
    monkeypatch.setattr("misslens.gui.start._run_until_closed", lambda *_, **__: None)
    march, april = tmp_path / "march.csv", tmp_path / "april.csv"
    FRAME.to_csv(march, index=False)
    payments(seed=3).to_csv(april, index=False)
    misslens.evaluate(march, **ROLES, project=project)
    with pytest.raises(misslens.Refusal, match="give a new name with run="):
        misslens.show(april, project=project)

    misslens.show(payments(seed=3), project=project, run="April")
    assert [(run.name, run.data_path) for run in Project(project).runs] == [("march", march), ("April", None)]
    assert misslens.evaluate(payments(seed=3), project=project).change.before.counts == misslens.evaluate(march).counts
    assert misslens.evaluate(march, project=project).change is None


@pytest.fixture
def no_window(monkeypatch):
    """`show` opens and saves as the window does, and closes at once."""

    def opened(source, options, *, keeps_data_open):
        return open_for_window(source, options, defaults={}, moved_to=None)

    monkeypatch.setattr("misslens.gui.start._run_until_closed", opened)


@pytest.mark.usefixtures("no_window")
def test_a_frame_leads_back_to_its_own_run(project):
    misslens.evaluate(FRAME, **ROLES, project=project, run="March")
    misslens.show(payments(seed=3), project=project, run="April")
    with open_analysis(*NamedProject(project, None).opening(FrameSource(FRAME), {})) as analysis:
        assert analysis.project.run.name == "March"
    with pytest.raises(misslens.Refusal, match="which of them"):
        misslens.show(rescored(FRAME), project=project)

    misslens.show(FRAME, **ROLES)
    own_project = find_own_project(FrameSource(FRAME))
    add_run(own_project.path, payments(seed=3))
    assert find_own_project(FrameSource(FRAME)).run.id == own_project.run.id


@pytest.mark.usefixtures("no_window")
def test_only_the_second_frames_that_a_named_project_needs_are_kept(project, tmp_path, user_folder):
    labels = FRAME[["id", "label"]]
    for flipped in (labels, labels.assign(label=1 - labels.label)):
        gc.collect()
        counts = misslens.show(FRAME.drop(columns="label"), **ROLES, labels=flipped, project=project).counts
    assert len(list(tmp_path.glob("study-frames/*/*"))) == 1
    assert misslens.evaluate(FRAME.drop(columns="label"), project=project).counts == counts

    assert misslens.show(FRAME, **ROLES, against=payments(seed=3)).change is not None
    assert [path.suffix for path in user_folder.iterdir()] == [".misslens"]
    assert find_own_project(FrameSource(FRAME)).settings.against is None
