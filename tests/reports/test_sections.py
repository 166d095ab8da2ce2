"""Which sections a report has, and what its first page leads with. No PDF is made."""

import re
from datetime import date, timedelta

import pandas as pd
import pytest

from misslens.analysis.analysis import open_analysis
from misslens.core.errors import InputError
from misslens.reports.content.document import Facts, Figure, Matrix, Table, Text, TextStyle
from misslens.reports.content.sections.outline import build_sections, possible_sections
from misslens.reports.content.summary.page import summary_blocks
from misslens.reports.writers.gate import with_gate
from misslens.settings.settings import SPECS
from tests.project.scenes import write_csv
from tests.reports.scenes import BASIC, INCIDENTS, open_report, subsections_by_title


def of_kind(blocks, kind):
    return [block for block in blocks if isinstance(block, kind)]


def prose_of(sections):
    blocks = [block for section in sections for block in section.blocks]
    texts = [block.text for block in of_kind(blocks, Text) if block.style != TextStyle.CODE]
    return " ".join(texts + [value for facts in of_kind(blocks, Facts) for value in facts.with_values().values()])


def test_a_section_that_is_left_out_is_named_and_its_terms_are_not_defined(data):
    with open_report(data, **BASIC, slice="channel", without_section=["Thresholds", "queries"]) as report:
        sections = build_sections(report, for_print=True)
        defined = subsections_by_title(report, for_print=True)["Definitions"].blocks[0].pairs
        assert {"breakdowns", "thresholds"} <= set(possible_sections(report))
        assert "queries" not in possible_sections(report)
    assert [section.name for section in sections] == ["summary", "breakdowns", "notes"]
    assert "Sections left out by the author: Thresholds and metrics." in prose_of(sections)
    assert list(defined) == ["Recall (sensitivity)", "Precision", "F1", "Accuracy", "Prevalence"]


@pytest.mark.parametrize("name", ["summary", "notes", "slices"])
def test_only_an_optional_section_can_be_left_out(name):
    with pytest.raises(InputError, match="breakdowns"):
        SPECS["without_section"].parse(name)


def test_page_one_opens_with_the_conclusion_and_any_unmet_requirement(data):
    options = {"conclusion": "Keep it.", "require": "recall>=99%", "without_section": "requirements"}
    with open_report(data, **BASIC, **options) as report:
        conclusion, requirement, lead, *_ = summary_blocks(with_gate(report), for_print=True)
    assert conclusion.text == "Keep it."
    assert requirement.headline == "The requirement is unmet"
    assert requirement.text.startswith("Recall must be at least 99%, and is ")
    assert lead.text == "Flag when score ≥ 0.5"


@pytest.mark.parametrize(
    ("options", "title", "metric"),
    [
        (BASIC, "Precision and recall", "Accuracy"),
        (BASIC | {"cost_fn_column": "amount"}, "Cost by threshold", "Money caught"),
        (BASIC | {"held_out_share": 0.3}, "Precision and recall, on the validation data", "F1"),
        (BASIC | {"threshold": None, "query": "query", "top": 10}, "nDCG@10 by query", "nDCG@10"),
        (INCIDENTS, "Detected by time since onset", "Median delay"),
    ],
)
def test_page_one_suits_the_job_and_its_plot_is_not_repeated(data, options, title, metric):
    with open_report(data, **options) as report:
        summary, *others = build_sections(report, for_print=True)
    (figure,) = of_kind(summary.blocks, Figure)
    (matrix,) = of_kind(summary.blocks, Matrix)
    assert [chart.title for chart in figure.charts] == [title]
    assert metric in [row[0] for row in matrix.metrics.shown(5)]
    later = [chart.title for each in others for figure in of_kind(each.blocks, Figure) for chart in figure.charts]
    assert title.partition(",")[0] not in later


def test_page_one_accounts_for_the_held_out_rows_and_keeps_the_warnings_of_a_section_left_out(tmp_path):
    rows = [["a", 0.1, 1], ["b", 0.2, 0], ["c", 0.3, 0]]
    first = write_csv(tmp_path / "a.csv", ["id", "score", "label"], rows)
    second = write_csv(tmp_path / "b.csv", ["id", "score", "label"], [["d", 0.9, 1], ["e", "", 1], ["f", 0.1, ""]])
    with open_report(first, **BASIC, held_out=second, metric="recall", without_section="thresholds") as report:
        page_one = prose_of(build_sections(report, for_print=True)[:1])
    assert "Another 3 are held out: 1 evaluated, 1 unlabelled, 1 without a score." in page_one
    assert "1 held-out positive has no score and is left out. Counted as missed, recall is 50.0%." in page_one
    assert "Nothing is flagged: 66.7% accurate" in page_one


def test_the_command_names_the_project_that_holds_the_corrected_labels(data, tmp_path):
    project = tmp_path / "payments.misslens"
    with open_analysis(data, BASIC) as unsaved:
        unsaved.saved_as(project)
    with open_report(project, corrected_labels=True) as report:
        command = build_sections(report, for_print=True)[-1].blocks[-1].text
    assert command.startswith("misslens evaluate payments.misslens ")


def test_no_command_is_said_to_repeat_a_data_frame(data):
    with open_report(pd.read_csv(data), **BASIC) as report:
        assert "The data came from Python" in prose_of(build_sections(report, for_print=True))


def test_print_names_no_option_and_the_terminal_does(data):
    with open_report(data, **BASIC | {"threshold": None}, min_recall=0.8, weight_kind="sampling") as report:
        assert "--held-out-share" in prose_of(build_sections(report, for_print=False))
        printed = prose_of(build_sections(report, for_print=True))
    assert "has no effect without the setting" in printed
    assert re.findall("--[a-z-]+", printed) == []
    assert printed.count("Not stated") == 1


@pytest.mark.parametrize(("days", "listed"), [(30, 30), (90, 12)])
def test_periods_are_in_order_of_time_and_a_long_series_keeps_its_worst(tmp_path, days, listed):
    dates = [date(2025, 1, 1) + timedelta(days=day) for day in range(days)]
    bad_day = dates[-3]
    rows = [[day, 0.9 if label and day != bad_day else 0.1, label] for day in dates for label in (0, 1) * 10]
    data = write_csv(tmp_path / "days.csv", ["time", "score", "label"], rows)
    with open_report(data, threshold=0.5, time="time", period="day") as report:
        (table,) = of_kind(subsections_by_title(report)["Periods"].blocks, Table)
    names = [row[0] for row in table.trimmed().shown(days)]
    assert len(names) == listed
    assert names == sorted(names)
    assert str(bad_day) in names
