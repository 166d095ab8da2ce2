import hashlib
import math
from itertools import pairwise
from unittest.mock import Mock

import pytest
import typst

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.reports.content.document import Figure, Section, Subsection
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.content.summary.trust import LAPSED_AUDIT
from misslens.reports.content.words.wording import printable
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.pdf.fonts import fonts_for
from misslens.reports.writers.pdf.report import _encode_section, render_pdf
from misslens.reports.writers.text_report import render_text
from misslens.settings.report_sections import SectionName
from tests.project.scenes import write_csv
from tests.reports.scenes import BASIC, Pdf, build_report_data, open_report, without_spaces

TYPST_MARKUP = '#panic("x") $a$ *b* <c> @d \\ // e'
TYPED_COUNTS = (8, 92, 2, 9898)


def read_back_pdf(data, **options):
    with open_report(data, **options) as report_data:
        return Pdf(render_pdf(report_data))


def text_left_edges(page):
    """Returns where each piece of text begins, in points from the page's left edge."""
    left_edges = []

    def record_left_edge(text, page_matrix, text_matrix, *_):
        if not text.strip():
            return
        text_x, text_y = text_matrix[4:6]
        left_edges.append(text_x * page_matrix[0] + text_y * page_matrix[2] + page_matrix[4])

    page.extract_text(visitor_text=record_left_edge)
    return left_edges


@pytest.mark.parametrize(("paper", "width", "height"), [("a4", 595, 842), ("letter", 612, 792)])
def test_paper_title_and_author(paper, width, height):
    reader = read_back_pdf(None, counts=TYPED_COUNTS, paper=paper, title="Trial", author="Risk team").reader
    page_box = reader.pages[0].mediabox
    assert round(page_box.right) == width
    assert round(page_box.top) == height
    assert reader.metadata.title == "Trial"
    assert reader.metadata.author == "Risk team"


def test_a_crowded_summary_shrinks_and_an_endless_conclusion_runs_on():
    def last_page_of_conclusion(word_count):
        conclusion = "word " * word_count + "The end."
        return read_back_pdf(None, counts=TYPED_COUNTS, conclusion=conclusion).page_of("The end.")

    assert last_page_of_conclusion(700) == 1
    assert last_page_of_conclusion(2500) > 1


def test_awkward_names_and_huge_counts_stay_text_and_on_the_page(tmp_path):
    slice_names = [TYPST_MARKUP, "Подозрительно", "x" * 200, "bell\x07", "معاملات"]
    score_column = "long_name_" * 12
    weights = [10**11 + number for number in range(40)]
    rows = []
    for number, weight in enumerate(weights):
        label = "<no>" if number % 3 == 0 else "$sí$"
        rows.append([f"r{number}", number / 40, label, slice_names[number % 5], weight])
    data = write_csv(tmp_path / "данные.csv", ["id", score_column, "label", "kind", "n"], rows)
    free_texts = dict.fromkeys(("title", "conclusion", "cost_rationale", "positive_means"), TYPST_MARKUP)

    pdf = read_back_pdf(
        data,
        score=score_column,
        label="label",
        positive="$sí$",
        negative="<no>",
        weight="n",
        slice="kind",
        cost_fn=123456,
        cost_unit="<$€$>",
        **free_texts,
    )

    all_text = "".join(pdf.pages)
    assert all_text.count(without_spaces(TYPST_MARKUP)) >= len(free_texts) + 1
    for text in ("Подозрительно", "x" * 200, "is $sí$", "cost (<$€$>)", f"{sum(weights):,}"):
        assert pdf.page_of(text), text
    for page in pdf.reader.pages:
        for left_edge in text_left_edges(page):
            assert 50 < left_edge < 545


@pytest.mark.usefixtures("blank_charts")
def test_tables_of_every_metric_stay_on_the_page(data):
    pdf = read_back_pdf(data, **BASIC, slice="channel", time="time", period="week", metric=list(metric_specs()))
    text = "".join(pdf.pages)
    headings = ("Flag when", "Slices", "Periods", "Other thresholds", "What was counted")
    for start, end in pairwise(text.index(without_spaces(heading)) for heading in headings):
        assert without_spaces("Negative likelihood ratio") in text[start:end]
    for page in pdf.reader.pages:
        for left_edge in text_left_edges(page):
            assert 50 < left_edge < 545


@pytest.mark.parametrize(
    ("rows", "sentence"),
    [
        ([[0.2, 0], [0.7, 0]], "It has no positives to catch"),
        ([[0.2, 1], [0.7, 1]], "There are no negatives"),
        ([[math.inf, 1], [-math.inf, 0], [math.inf, 0], [-math.inf, 1]], "It catches 1 of 2 positives"),
    ],
)
def test_degenerate_data(tmp_path, rows, sentence):
    data = write_csv(tmp_path / "odd.csv", ["score", "label"], rows)
    pdf = read_back_pdf(data, threshold=0.5)
    assert pdf.page_of(sentence) == 1


@pytest.mark.parametrize(("scores", "is_decision"), [((1, 0, 1, 0), True), ((1, 0, 1, 0.2), False)])
def test_a_decision_has_no_thresholds_curves_or_areas(tmp_path, scores, is_decision):
    data = write_csv(tmp_path / "flags.csv", ["score", "label"], list(zip(scores, (1, 1, 0, 0), strict=True)))
    with open_report(data) as report_data:
        blocks = [block for section in build_sections(report_data, for_print=True) for block in section.blocks]
        text = render_text(report_data)
    assert any(isinstance(block, Figure) for block in blocks) != is_decision
    for words in ("score ≥ 0.5", "a default, not chosen", "fewest errors", "ROC area"):
        assert (words in text) != is_decision


def test_no_unseen_character_turns_the_words_after_it_around():
    assert printable("a\u202eb \u202b12\u2067 of 30") == "a\ufffdb 12 of 30"


def test_labels_without_scores(tmp_path):
    data = write_csv(tmp_path / "raters.csv", ["one", "two"], [[1, 1], [0, 1], [0, 0], [1, 1]])
    pdf = read_back_pdf(data, rater=["one", "two"])
    assert pdf.page_of("2 raters disagree on 1 of the 4 cases") == 1


@pytest.mark.usefixtures("blank_charts")
def test_a_plain_report_names_its_source_but_no_case_or_folder(data):
    pdf = read_back_pdf(data, **BASIC, slice="channel", held_out=data)
    repeated_pdf = read_back_pdf(data, **BASIC, slice="channel", held_out=data)
    assert pdf.pages == repeated_pdf.pages
    assert pdf.page_of(hashlib.sha256(data.read_bytes()).hexdigest())
    assert pdf.page_of("Weakest slice channel = atm") == 1
    assert pdf.page_of("--held-out payments.csv")
    assert not pdf.page_of(data.parent.name)
    assert pdf.page_of("Example cases are left out")
    assert "Errors and reviewed cases" not in pdf.bookmarks


def test_a_lapsed_audit_is_said_to_be_one(project):
    with open_analysis(project, {"where": "channel=atm"}) as analysis:
        report_data = build_report_data(analysis)
        json_report = as_json(analysis, report_data.evaluation)
        text_report = render_text(report_data)
    assert json_report["review"]["audit_lapsed"]
    assert "audit" not in json_report
    assert without_spaces(text_report).count(without_spaces(LAPSED_AUDIT)) == 2


@pytest.mark.usefixtures("blank_charts")
@pytest.mark.parametrize(
    ("title", "needs_system_fonts"), [("Trial ≥ 2 × 3", False), ("Подозрительно", False), ("不正検知", True)]
)
def test_the_systems_fonts_are_searched_only_for_scripts_that_need_them(data, monkeypatch, title, needs_system_fonts):
    compile_spy = Mock(wraps=typst.compile)
    monkeypatch.setattr(typst, "compile", compile_spy)
    pdf = read_back_pdf(data, **BASIC, title=title)
    assert pdf.reader.metadata.title == title
    assert (compile_spy.call_args.kwargs["font_paths"] is not fonts_for("")) is needs_system_fonts


def test_a_run_that_is_named_in_a_subheading_cannot_turn_it_around():
    section = Section(SectionName.MISSES, [Subsection("Misses of “a\u202eb\x1b”", [])])
    (subsection,) = _encode_section(section, drawn=None)["subsections"]
    assert subsection["title"] == "Misses of “a\ufffdb\ufffd”"
