"""Workbooks as people keep them, and summary rows under any table."""

import zipfile

import openpyxl
import pytest

from misslens.reading.formats.csv import delimited
from tests.reading.files import BODY, CLEAN, HEADER, LABELS, SCORES, answers, read, read_error, workbook

NAMES = ["id", "label", "score"]
CASES = [[f"A{number}", *case] for number, case in enumerate(zip(LABELS, SCORES, strict=True), start=1)]
SHEET_XML = "xl/worksheets/sheet1.xml"


def merged_workbook(tmp_path, rows, *ranges):
    path = workbook(tmp_path / "data.xlsx", Cases=rows)
    book = openpyxl.load_workbook(path)
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def edit_xml(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in members[SHEET_XML]
    members[SHEET_XML] = members[SHEET_XML].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def ods_cell(value, attributes=""):
    if isinstance(value, str):
        attributes += ' office:value-type="string"'
    else:
        attributes += f' office:value-type="float" office:value="{value}"'
    return f"<table:table-cell {attributes}><text:p>{value}</text:p></table:table-cell>"


def ods_row(values, more_cells="", repeats=1):
    cells = "".join(map(ods_cell, values)) + more_cells
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


def ods(tmp_path, rows):
    path = tmp_path / "data.ods"
    table = f'<table:table table:name="Cases">{"".join(rows)}</table:table>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return path


def column_of(result, name):
    return [row[result.names.index(name)] for row in result.rows]


def test_a_merged_cell_holds_for_its_rows_wherever_the_table_lies(tmp_path):
    regions = ["EU", None, "US", None]
    cases = [[None, *case, region] for case, region in zip(CASES, regions, strict=True)]
    result = read(merged_workbook(tmp_path, [[], [None, *NAMES, "region"], *cases], "E3:E4"))
    assert column_of(result, "region") == ["EU", "EU", "US", ""]
    assert "merged cell in “region”" in result.warnings["reading"]


def test_a_case_drawn_two_rows_high_counts_once(tmp_path):
    rows = [NAMES, CASES[0], [], *CASES[1:]]
    assert read(merged_workbook(tmp_path, rows, "A2:A3", "B2:B3", "C2:C3")).scores == SCORES


def test_titles_group_headings_and_banners_are_neither_header_nor_cases(tmp_path):
    cases = [[*case, 0.5] for case in CASES]
    rows = [["Score by label"], ["id", "label", "Score"], [None, None, "new", "old"], ["Ward 1"], *cases]
    result = read(merged_workbook(tmp_path, rows, "A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:D4"), score="new")
    assert result.names == ("id", "label", "new", "old")
    assert result.scores == SCORES


def test_group_headings_saved_as_text_are_not_the_header(write):
    result = read(write("Outcome,,Score,\ngos,poor,new,old\n5,0,0.2,0.1\n1,1,0.9,0.8\n"), label="poor", score="new")
    assert result.scores == [0.2, 0.9]


def test_a_name_under_two_headings_takes_its_heading(tmp_path):
    cases = [[*case[1:], 3, 0.5, 4] for case in CASES]
    rows = [[None, "New", None, "Old"], ["label", "score", "ms", "score", "ms"], *cases]
    assert read(merged_workbook(tmp_path, rows, "B1:C1", "D1:E1"), score="New score").scores == SCORES


def test_merged_cells_and_errors_in_opendocument(tmp_path):
    error = ods_cell("#REF!", 'office:string-value="" calcext:value-type="error"')
    rows = [
        ods_row([*NAMES, "region"]),
        ods_row(CASES[0], ods_cell("EU", 'table:number-rows-spanned="2"')),
        ods_row(CASES[1], "<table:covered-table-cell/>"),
        ods_row(CASES[2], error, repeats=2),
    ]
    assert column_of(read(ods(tmp_path, rows)), "region") == ["EU", "EU", "#REF!", "#REF!"]


@pytest.mark.parametrize(
    ("written", "digits", "may_be_rounded"),
    [
        ("4000123412341001", "4000123412341001", False),
        ("4.000123412341001E+15", "4000123412341001", False),
        ("1234567890123456789", "1234567890123456789", False),
        ("4000123412341000", "4000123412341000", True),
        ("1.23456789012346E+18", "1234567890123460000", True),
        ("9007199254740992", "9007199254740992", True),
    ],
)
def test_long_whole_numbers_keep_the_digits_that_the_file_holds(tmp_path, written, digits, may_be_rounded):
    path = workbook(tmp_path / "data.xlsx", Cases=[NAMES, [777, 1, 0.9], *CASES[1:]])
    result = read(edit_xml(path, ">777<", f">{written}<"))
    assert result.rows[0][0] == digits
    assert ("last digits" in result.warnings.get("reading", "")) == may_be_rounded


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#VALUE!"])
def test_an_error_is_refused_by_the_sheets_own_row(tmp_path, error):
    rows = [[], [None, "Title"], [], *([None, *row] for row in [NAMES, *CASES]), [], [None, "A5", 1, error]]
    path = workbook(tmp_path / "data.xlsx", Notes=[["Read me"]], Cases=rows)
    read_error(path, "data.xlsx, sheet “Cases”, row 10, column “score”", error)


def test_an_error_among_labels_is_not_a_negative(tmp_path):
    cases = [["Poor", 0.9], ["Good", 0.2], ["#REF!", 0.4], ["Good", 0.7]]
    path = workbook(tmp_path / "data.xlsx", Cases=[["label", "score"], *cases])
    read_error(path, "#REF!", "row 4", positive=["Poor"], rest_negative=True)
    assert read(path, positive=["Poor"], missing=["#REF!"]).labels == [1, 0, -1, 0]


def test_an_error_among_decisions_is_named_and_can_be_declared_missing(tmp_path):
    path = workbook(tmp_path / "data.xlsx", Cases=[["label", "flagged"], [1, "yes"], [0, "no"], [1, "#REF!"]])
    question = read_error(path, "#REF!", "row 4", score="flagged")
    assert read(path, score="flagged", **answers(question)[0]).scores == [1, 0, None]


def test_errors_that_do_not_matter(tmp_path):
    cases = [[*case, "#DIV/0!"] for case in [*CASES, ["A5", 1, "#N/A"]]]
    copied_formulas = [[None, None, None, "#DIV/0!"]] * 30
    result = read(workbook(tmp_path / "data.xlsx", Cases=[[*NAMES, "ratio"], *cases, *copied_formulas]))
    assert result.scores == [*SCORES, None]


SUMMARIES = [
    [["Total", 2, 2.2], ["Average", 0.5, 0.55], ["Count", 4, 4], ["Min", 0, 0.2], ["SD", 0.58, 0.31]],
    [[], ["Min", 0, 0.2], ["Max", 1, 0.9], [], ["Source: the ward's own records", None, None]],
    [[None, "Mean", 0.55], [None, "SD", 0.31]],
    [[None, 2, "Total"]],
    [["n = 4"], ["Mean (SD)", None, "0.55 (0.31)"]],
    [["n=4"]],
    [["Average", "#DIV/0!", 0.55], ["Sensitivity", None, 0.5]],
    [["Median", 0, 0.55]],
]


@pytest.mark.parametrize("summary", SUMMARIES)
@pytest.mark.parametrize("copies", [1, pytest.param(4000, marks=pytest.mark.grid)])
def test_summary_rows_are_left_out_of_text(write, summary, copies):
    lines = [",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in summary]
    result = read(write(HEADER + BODY * copies + "".join(lines)))
    assert result.scores == SCORES * copies
    assert "Skipped" in result.warnings["reading"]


@pytest.mark.parametrize("summary", SUMMARIES)
def test_summary_rows_are_left_out_of_a_sheet(tmp_path, summary):
    result = read(workbook(tmp_path / "data.xlsx", Cases=[NAMES, *CASES, *summary]))
    assert result.scores == SCORES
    assert "Skipped" in result.warnings["reading"]


@pytest.mark.parametrize("name", ["Total", "Max", "SD", "Average Joe"])
@pytest.mark.parametrize("summary", ["", "Total,3,2.8\n"])
def test_a_last_case_with_the_name_of_a_statistic_stays(write, name, summary):
    assert read(write(f"{CLEAN}{name},1,0.6\n{summary}")).scores == [*SCORES, 0.6]


def test_a_last_answer_of_n_keeps_a_file_on_the_quick_reader(write, monkeypatch):
    monkeypatch.setattr(delimited, "read_forgivingly", lambda *_, **__: pytest.fail("The slow reader was used"))
    assert len(read(write("member,label,score\n" + "Y,1,0.9\nN,0,0.2\n" * 2000)).scores) == 4000


@pytest.mark.parametrize("claim", ["A1:C5", "A1:XFD1048576"])
def test_a_far_cell_is_refused_whatever_the_sheet_claims(tmp_path, claim):
    path = workbook(tmp_path / "data.xlsx", Cases=[NAMES, *CASES])
    edit_xml(path, 'ref="A1:C5"', f'ref="{claim}"')
    assert read(path).scores == SCORES
    edit_xml(path, "</sheetData>", '<row r="1000000"><c r="T1000000"><v>1</v></c></row></sheetData>')
    read_error(path, "row 1,000,000 and column T", "stray cells")


@pytest.mark.parametrize(
    "far_rows",
    [
        [ods_row([], "<table:table-cell/>", repeats=1_000_000), ods_row([1] * 20)],
        [ods_row([1] * 20, repeats=1_000_000)],
        [ods_row(["long" * 100], repeats=1_000_000)],
    ],
)
def test_a_far_or_endlessly_repeated_cell_in_opendocument_is_refused(tmp_path, far_rows):
    read_error(ods(tmp_path, [*map(ods_row, [NAMES, *CASES]), *far_rows]), "stray cells")


def test_a_damaged_sheet_is_refused(tmp_path):
    path = workbook(tmp_path / "data.xlsx", Cases=[NAMES, *CASES])
    read_error(edit_xml(path, "</sheetData>", "<c"), "not a workbook that can be read")
