import errno
import hashlib
import os
import re
import shutil

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.runs.next_run import add_run
from misslens.core.errors import Cancelled, InputError
from misslens.reports.writers import export as export_module
from misslens.reports.writers.csv.files import escape_formula
from misslens.reports.writers.csv.tables import CSV_TABLE_NAMES, csv_tables
from misslens.reports.writers.export import export_report
from misslens.reports.writers.json.values import round_sum
from tests.analysis.test_classes import classified
from tests.project.held_files import held_open
from tests.project.scenes import write_csv
from tests.reports.scenes import BASIC, INCIDENTS, open_report, read_csv, read_figures


def snapshot(folder):
    """Returns the bytes of every file under the folder, and None for every folder, by relative path."""
    contents = {}
    for path in folder.rglob("*"):
        contents[path.relative_to(folder)] = path.read_bytes() if path.is_file() else None
    return contents


def export_csv(data, folder, **options):
    with open_report(data, **BASIC | options) as report_data:
        return export_report(report_data, pdf=None, csv_folder=folder)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", "\r=1", "'=1", "-", "-1|x"])
def test_formulas_are_disarmed(text):
    assert escape_formula(text) == f"'{text}"


@pytest.mark.parametrize(
    ("value", "text"),
    [(-3, "-3"), (-1e-7, "-1e-07"), ("-0.50", "-0.50"), ("-1,5", "-1,5"), (65.0, "65"), (True, "true"), (None, "")],
)
def test_numbers_stay_numbers(value, text):
    assert escape_formula(value) == text


def test_no_file_holds_a_live_formula(tmp_path):
    rows = []
    for number in range(10):
        kind = "@x" if number < 5 else "-y"
        rows.append([f"=id{number}", number - 5.5, number % 2, kind])
    data = write_csv(tmp_path / "=data.csv", ["id", "score", "label", "=kind"], rows)

    paths = export_csv(data, tmp_path / "out", threshold=-1, slice="=kind", title="=1+1", with_cases=True)

    cells = set()
    for path in paths:
        for row in read_csv(path):
            cells.update(row.keys())
            cells.update(row.values())
    assert {"'=data.csv", "'=kind", "'@x", "'-y", "'=1+1", "'=id1", "-4.5", "-1"} <= cells
    live_formulas = [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]
    assert not live_formulas


def test_sums_carry_no_binary_noise(data, tmp_path):
    folder = tmp_path / "out"
    export_csv(data, folder, cost_fn_column="amount", cost_fp=0.1, slice="channel", threshold=1)
    for name in ("thresholds.csv", "slices.csv"):
        for row in read_csv(folder / name):
            assert re.fullmatch(r"\d+(\.\d\d?)?", row["cost"])
    assert read_figures(folder / "summary.csv")["threshold"] == "1"


@pytest.mark.parametrize(
    ("number", "expected"),
    [(47481.89000000003, 47481.89), (1234567890123.45, 1234567890123.45), (1e-20, 1e-20), (2.0, 2)],
)
def test_only_binary_noise_is_rounded_away(number, expected):
    assert round_sum(number) == expected


def test_the_same_inputs_give_the_same_files(project, tmp_path):
    for name in ("first", "second"):
        with open_report(project, with_cases=True) as report_data:
            export_report(report_data, pdf=None, csv_folder=tmp_path / name)
    first_files = snapshot(tmp_path / "first")
    assert first_files == snapshot(tmp_path / "second")
    assert len(first_files) > 15


def test_every_table_is_known_to_the_next_export(project, data):
    def table_names(source, **options):
        with open_report(source, **options) as report_data:
            return set(csv_tables(report_data))

    names = table_names(project, with_cases=True)
    names |= table_names(data, **INCIDENTS)
    names |= table_names(data, **BASIC, query="query", compare="rival", require="recall>=0.5")
    names |= table_names(classified(), with_section="paper")
    policy = {"also_flag": "channel=atm", "review_capacity": "5/day", "cooldown": "4h", "suggest_rules": True}
    names |= table_names(data, **INCIDENTS, **policy)
    with open_analysis(project, {}) as analysis:
        own_project = analysis.save_copy(data.with_name("own.misslens")).path
    add_run(own_project, shutil.copy(data, data.with_name("next.csv")), {"also_flag": "amount>90", "slice": "channel"})
    names |= table_names(own_project)
    assert names == set(CSV_TABLE_NAMES)


def test_a_second_export_clears_its_own_stale_files_only(data, tmp_path):
    folder = tmp_path / "out"
    export_csv(data, folder, slice="channel", with_cases=True)
    notes = write_csv(folder / "notes.csv")

    *table_paths, manifest_path = export_csv(data, folder)

    assert set(folder.iterdir()) == {*table_paths, manifest_path, notes}
    assert not (folder / "cases.csv").exists()
    listed_hashes = {row["file"]: row["sha256"] for row in read_csv(folder / "report_files.csv")}
    actual_hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in (data, *table_paths)}
    assert listed_hashes == actual_hashes


@pytest.mark.parametrize(
    ("has_earlier_report", "name", "message"),
    [
        (True, "cases.csv", "has been edited"),
        (True, "audit.csv", "would pass for"),
        (False, "reviews.csv", "overwritten"),
    ],
)
def test_someones_own_work_in_the_folder_is_never_lost(data, tmp_path, has_earlier_report, name, message):
    if has_earlier_report:
        export_csv(data, tmp_path, with_cases=True)
    write_csv(tmp_path / name)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        export_csv(data, tmp_path)
    assert snapshot(tmp_path) == before


def test_data_named_like_an_unused_table_is_left_alone(data, tmp_path):
    source = data.rename(tmp_path / "cases.csv")
    assert source not in export_csv(source, tmp_path)
    with pytest.raises(InputError, match="would change the data"):
        export_csv(source, tmp_path, with_cases=True)
    assert len(read_csv(source)) == 800


@pytest.mark.usefixtures("blank_charts")
@pytest.mark.parametrize(
    ("pdf_name", "folder_name", "message"),
    [
        ("payments.csv", None, "would change the data"),
        ("link.pdf", None, "would change the data"),
        ("work.misslens", None, "or a project"),
        (".", None, "is a folder"),
        ("nowhere/report.pdf", "new/csv", "cannot be written"),
        (None, "notes.txt", "is a file"),
        (None, "notes.txt/csv", "cannot be written"),
        ("out", "out", "cannot be both"),
        ("out/Summary.csv", "out", "cannot be both"),
        ("x" * 300, None, "cannot be written"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_target_is_refused_and_nothing_changes(data, tmp_path, pdf_name, folder_name, message):
    (tmp_path / "link.pdf").hardlink_to(data)
    (tmp_path / "notes.txt").write_text("mine")
    pdf = tmp_path / pdf_name if pdf_name else None
    csv_folder = tmp_path / folder_name if folder_name else None
    before = snapshot(tmp_path)
    with open_report(data, **BASIC) as report_data, pytest.raises(InputError, match=message):
        export_report(report_data, pdf, csv_folder)
    assert snapshot(tmp_path) == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open_report(None, counts=(1, 2, 3, 4)) as report_data, pytest.raises(InputError, match="not an ordinary file"):
        export_report(report_data, pdf=pipe, csv_folder=None)
    assert pipe.is_fifo()


@pytest.mark.parametrize(
    ("fault", "expected_error"), [(OSError(errno.ENOSPC, "No space left"), InputError), (Cancelled(), Cancelled)]
)
def test_a_failure_half_way_leaves_the_earlier_report(data, tmp_path, monkeypatch, fault, expected_error):
    pdf = tmp_path / "report.pdf"
    folder = tmp_path / "out"
    export_csv(data, folder, slice="channel")
    pdf.write_bytes(b"earlier")
    before = snapshot(tmp_path)

    write_csv = export_module.write_csv
    written_paths = []

    def fail_after_the_third_file(table, path):
        write_csv(table, path)
        written_paths.append(path)
        if len(written_paths) == 3:
            raise fault

    monkeypatch.setattr(export_module, "write_csv", fail_after_the_third_file)
    monkeypatch.setattr("misslens.reports.writers.pdf.report.render_pdf", lambda _: b"later")
    with open_report(data, **BASIC | {"threshold": 0.2}) as report_data, pytest.raises(expected_error):
        export_report(report_data, pdf, folder)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["report.pdf", "out/summary.csv", "out/slices.csv", "out/report_files.csv"])
def test_a_file_that_is_open_elsewhere_is_named_and_nothing_changes(data, tmp_path, monkeypatch, name):
    pdf = tmp_path / "report.pdf"
    folder = tmp_path / "out"
    export_csv(data, folder, slice="channel")
    pdf.write_bytes(b"earlier")
    before = snapshot(tmp_path)
    monkeypatch.setattr(export_module, "_write_pdf", lambda _, path: path.write_bytes(b"later"))

    with open_report(data, **BASIC | {"threshold": 0.2}) as report_data:
        with held_open(tmp_path / name), pytest.raises(InputError) as refusal:
            export_report(report_data, pdf, folder)
        assert refusal.value.cause.startswith(f"{tmp_path / name} is open in another program. Close it")
        assert snapshot(tmp_path) == before
        export_report(report_data, pdf, folder)
    assert pdf.read_bytes() == b"later"
    assert not (folder / "slices.csv").exists()


@pytest.mark.parametrize("changed_name", ["scores/part-0.csv", "scores/part-1.csv", "labels.csv", "later.csv"])
def test_a_source_that_changed_since_it_was_read_is_refused(tmp_path, changed_name):
    scores = tmp_path / "scores"
    scores.mkdir()
    write_csv(scores / "part-0.csv", ["id", "score"], [["a", 0.9], ["b", 0.1]])
    held_out = write_csv(tmp_path / "later.csv", ["id", "score", "label"], [["c", 0.9, 1], ["d", 0.1, 0]])
    labels = write_csv(tmp_path / "labels.csv", ["id", "label"], [["a", 1], ["b", 0]])
    with open_report(scores, **BASIC, labels=labels, held_out=held_out) as report_data:
        write_csv(tmp_path / changed_name, ["id", "score"], [["z", 0.5]])
        with pytest.raises(InputError, match="after it was opened"):
            export_report(report_data, pdf=None, csv_folder=tmp_path / "out")
    assert not (tmp_path / "out").exists()
