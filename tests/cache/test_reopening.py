"""A project opens from the cache with exactly the result that its files give, or else from its files."""

import os
import shutil
from pathlib import Path

import pytest

from misslens.analysis import related_rows
from misslens.analysis.analysis import open_analysis
from misslens.analysis.cache import folder, keys
from misslens.reading import file_states, loading
from misslens.reading.engine import table
from misslens.reading.engine.passes import Passes
from misslens.reading.loading import load_data
from tests.cache.conftest import let_the_clock_tick

pytestmark = pytest.mark.usefixtures("cache", "user_folder")

ROLES = "--id id --score score --label label"
REAL_JOB = f"{ROLES} --time time --period week --slice channel --cost-fn-column amount --cost-fp 12"
JOBS = [
    f"{ROLES} --choose cost --cost-fn 9 --current 0.8 --cluster host --cross channel --cross host",
    f"{ROLES} --time time --incident incident --entity host --unit incidents --hold 1h --cooldown 4h --period day",
    f"{ROLES} --compare rival --min-recall 0.6 --held-out-share 0.25 --weight amount --where amount>5",
    f"{ROLES} --also-flag channel=atm --auto-threshold 0.9 --time time --review-capacity 5/day --current 0.7",
    f"{ROLES} --held-out copy.csv --never-flag amount<20 --threshold 0.5",
    "--id id --score score --labels copy.csv --label label --slice channel",
    "--score score --rater label --rater other --consensus any",
    "--score score --label label --query query --top 5 --compare rival",
]
SCORES = "id,score,label\na,0.9,1\nb,0.2,1\nc,0.1,0\n"
RESCORED = SCORES.replace("0.2", "0.8")


def save(run, source, options=ROLES):
    return run("evaluate", source, *options.split(), "--json", "--save-project", "job.misslens").json


def reopen(run, options=""):
    return run("evaluate", "job.misslens", *options.split(), "--json").json


def reopen_without_cache(run, options=""):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folder, "is_on", lambda: False)
        return reopen(run, options)


def rewrite_keeping_its_time(path, text):
    status = path.stat()
    let_the_clock_tick()
    path.write_text(text)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture
def as_if_large(monkeypatch):
    """No column is read until it is needed."""
    monkeypatch.setattr(table, "SMALL_BYTES", 0)
    monkeypatch.setattr(related_rows, "_MOST_ROWS", 0)


@pytest.fixture
def scores(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text(SCORES)
    return path


@pytest.mark.grid
@pytest.mark.parametrize("options", JOBS)
def test_each_kind_of_job_is_the_same_from_the_cache(run, data, readings, options):
    shutil.copy(data, "copy.csv")
    save(run, data.name, options)
    readings.clear()
    cached = reopen(run)
    assert not readings
    assert cached == reopen_without_cache(run)


@pytest.mark.grid
@pytest.mark.parametrize(
    "options",
    [
        "--threshold 0.7",
        "--slice host --period day",
        "--unset slice --choose cost",
        "--also-flag channel=atm --current 0.6",
        "--cost-fn-rate 0.5",
        "--where channel=web",
        "--score rival",
        "--timezone Asia/Tokyo",
    ],
)
def test_options_over_a_cached_project_count_and_leave_its_entry_alone(run, data, readings, options):
    saved = save(run, data, REAL_JOB)
    assert reopen(run, options) == reopen_without_cache(run, options)
    readings.clear()
    assert reopen(run) == saved
    assert not readings


def test_the_real_job_with_reviews_opens_without_a_pass_over_the_file(run, data, as_if_large, monkeypatch):
    save(run, data, REAL_JOB)
    first_id = data.read_text().splitlines()[1].partition(",")[0]
    Path("sheet.csv").write_text(f"id,verdict,reviewer\n{first_id},label-wrong,Ann\n")
    assert run("reviews", "import", "job.misslens", "sheet.csv").status == 0
    expected = [reopen_without_cache(run, options) for options in ("", "--corrected-labels")]
    assert expected[0]["counts"] != expected[1]["counts"]
    for reading in ("_replace_held", "scan_and_hold"):
        monkeypatch.setattr(Passes, reading, lambda *_: pytest.fail("the file was read"))
    assert [reopen(run), reopen(run, "--corrected-labels")] == expected


def test_an_irregular_file_keeps_its_notes_through_a_change_of_settings(run, scores, readings, as_if_large):
    scores.write_text(SCORES + "d,0.1,0\n" * 30_000 + "# page 2\n" + "d,0.1,0\n" * 30_000)
    save(run, scores)
    with open_analysis("job.misslens", {}) as analysis:
        assert len(readings) == 1
        loaded = analysis.loaded
        changed = load_data(loaded.inputs, loaded.settings.changed(lower_is_positive=True), loaded)
    assert changed.dataset.warnings == loaded.dataset.warnings != ()


def test_cached_corrections_follow_the_reviews(run, scores, readings):
    save(run, scores)
    for case_id, positive_count in (("a", 1), ("c", 2)):
        Path("sheet.csv").write_text(f"id,verdict,reviewer\n{case_id},label-wrong,Ann\n")
        run("reviews", "import", "job.misslens", "sheet.csv")
        counts = reopen(run, "--corrected-labels --save-project job.misslens")["counts"]
        assert counts["tp"] + counts["fn"] == positive_count
    assert reopen(run, "--unset corrected-labels")["counts"] == {"tp": 1, "fp": 0, "fn": 1, "tn": 1}
    assert len(readings) == 1


def test_another_projects_corrections_do_not_keep_a_rule_from_choosing(run, scores):
    expected = run("evaluate", scores, *ROLES.split(), "--min-recall", 1, "--json", "--save-project", "other.misslens")
    save(run, scores)
    Path("sheet.csv").write_text("id,verdict,reviewer\na,label-wrong,Ann\nb,label-wrong,Ann\n")
    run("reviews", "import", "job.misslens", "sheet.csv")
    assert reopen(run, "--corrected-labels --save-project job.misslens")["counts"]["fn"] == 0
    assert run("evaluate", "other.misslens", "--json").json == expected.json


def test_a_file_rewritten_with_its_size_and_time_is_read_again(run, scores):
    assert save(run, scores)["counts"]["tp"] == 1
    rewrite_keeping_its_time(scores, RESCORED)
    assert reopen(run)["counts"]["tp"] == 2


def test_a_file_of_labels_is_watched_too(run, scores):
    labels = scores.with_name("labels.csv")
    labels.write_text("id,truth\na,1\nb,1\nc,0\n")
    assert save(run, scores, "--id id --score score --labels labels.csv --label truth")["counts"]["tp"] == 1
    rewrite_keeping_its_time(labels, "id,truth\na,0\nb,1\nc,0\n")
    assert reopen(run)["counts"]["tp"] == 0


def test_a_folder_is_read_again_when_a_part_comes_changes_or_goes(run, tmp_path):
    parts = tmp_path / "parts"
    parts.mkdir()
    (parts / "part-0.csv").write_text(SCORES)
    assert save(run, parts)["counts"]["tp"] == 1
    (parts / "part-1.csv").write_text(SCORES)
    assert reopen(run)["counts"]["tp"] == 2
    rewrite_keeping_its_time(parts / "part-1.csv", RESCORED)
    assert reopen(run)["counts"]["tp"] == 3
    (parts / "part-0.csv").unlink()
    assert reopen(run)["counts"]["tp"] == 2


@pytest.mark.skipif(os.name == "nt", reason="a link takes a privilege")
def test_a_link_that_is_pointed_elsewhere_is_followed(run, scores, tmp_path):
    rescored = scores.with_name("rescored.csv")
    rescored.write_text(RESCORED)
    link = tmp_path / "parts" / "part-0.csv"
    link.parent.mkdir()
    link.symlink_to(scores)
    assert save(run, link.parent)["counts"]["tp"] == 1
    link.unlink()
    link.symlink_to(rescored)
    assert reopen(run)["counts"]["tp"] == 2


def test_a_file_that_changes_while_it_is_read_is_not_kept(run, scores, cache):
    save(run, scores)
    folder.clear()
    read_cases = loading.read_cases

    def read_while_it_changes(inputs, settings):
        cases = read_cases(inputs, settings)
        rewrite_keeping_its_time(scores, RESCORED)
        return cases

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "read_cases", read_while_it_changes)
        reopen(run)
    assert not list(cache.iterdir())
    assert reopen(run)["counts"]["tp"] == 2


@pytest.mark.grid
@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (file_states, "_SETTLING_NS", 3600 * 10**9),
        (file_states, "_time_of_change", lambda _: 1_700_000_000 * 10**9),
        (keys, "LEAST_BYTES", len(SCORES) * 2),
        (keys, "code_identity", lambda: None),
    ],
    ids=["just written", "coarse clock", "small", "code changed under it"],
)
def test_what_cannot_be_vouched_for_or_is_small_is_not_kept(run, scores, cache, monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    save(run, scores)
    assert not cache.exists()


def test_a_file_without_a_project_neither_fills_nor_uses_the_cache(run, scores, cache, readings):
    run("evaluate", scores, *ROLES.split())
    assert not cache.exists()
    save(run, scores)
    run("evaluate", scores, *ROLES.split())
    assert len(readings) == 3


def test_other_code_reads_the_file_again(run, scores, readings, monkeypatch):
    save(run, scores)
    monkeypatch.setattr(keys, "code_identity", lambda: "the next release")
    reopen(run)
    reopen(run)
    assert len(readings) == 2


def test_the_command_shows_clears_and_turns_off_the_cache(run, scores, cache, readings):
    save(run, scores)
    assert run("cache").out == f"The cache is on, and holds 1 MB of at most 4,000 MB.\nFolder: {cache}\n"
    assert "on, and is empty" in run("cache", "clear").out
    reopen(run)
    assert "off, and is empty" in run("cache", "off").out
    reopen(run)
    assert "on, and is empty" in run("cache", "on").out
    reopen(run)
    reopen(run)
    assert len(readings) == 4
    assert "clear" in run("cache", "empty").refusal
