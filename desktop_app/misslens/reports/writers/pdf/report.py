"""The report as a PDF. The Typst template is fixed, and all text reaches it as JSON data, never as markup."""

import json
from dataclasses import asdict
from datetime import date
from typing import Any

import typst

from misslens.core.formatting import format_amount
from misslens.core.progress import report_progress
from misslens.core.text import shortened, shortened_in_middle
from misslens.evaluation.evaluation import DataEvaluation
from misslens.reports.content.charts.chart import COLOURS
from misslens.reports.content.document import Block, Facts, Figure, Matrix, Section, Table, Text, TextStyle
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.paper.cohorts import is_for_a_paper
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.content.table_spec import Cell, Gauge, TableSpec
from misslens.reports.content.words.wording import counted_by, printable
from misslens.reports.writers.pdf.drawn_charts import DrawnCharts
from misslens.reports.writers.pdf.examples import ExamplesEncoder
from misslens.reports.writers.pdf.fonts import boxes_sentence, fonts_for
from misslens.reports.writers.pdf.svg_text import keep_figures_in_order
from misslens.resources import resource
from misslens.settings.report_sections import SectionName

_JsonObject = dict[str, Any]

_TEXT_WIDTH_INCHES = 6.7
"""Of an A4 page, within the template's margins."""

_MAX_TITLE_LENGTH = 300
_MAX_DATA_NAME_LENGTH = 70
_MAX_CLASS_NAME_LENGTH = 28
_MAX_COLUMN_NAME_LENGTH = 60
_MAX_CELL_LENGTH = 300
_MAX_FACT_LENGTH = 3000


def render_pdf(report: ReportData) -> bytes:
    pdf: bytes = typst.compile(**_typst_inputs(report))
    return pdf


def render_pages(report: ReportData, pixels_per_inch: float) -> list[bytes]:
    """The pages of that PDF, each as a PNG picture."""
    pages = typst.compile(**_typst_inputs(report), format="png", ppi=pixels_per_inch)
    # Typst gives a list only if there are several.
    return pages if isinstance(pages, list) else [pages]


def place_of_section(report: ReportData, name: SectionName) -> float | None:
    """How many pages lie before its heading, such as 1.5. None if it has no heading of its own."""
    anchors = json.loads(typst.query(**_typst_inputs(report), selector=f"<{name}>", field="value"))
    return anchors[0]["page"] - 1 + anchors[0]["down"] if anchors else None


def _typst_inputs(report: ReportData) -> dict[str, Any]:
    encoded = _encode_report(report)
    if sentence := boxes_sentence(json.dumps(encoded, ensure_ascii=False)):
        last_subsection = encoded["sections"][-1]["subsections"][-1]
        last_subsection["blocks"].append(_encode_paragraph(Text(sentence, TextStyle.NOTE)))
    report_json = json.dumps(encoded, allow_nan=False, ensure_ascii=False)
    return {
        "input": str(resource("report.typ")),
        "font_paths": fonts_for(report_json),
        "sys_inputs": {"report": report_json},
    }


def _encode_report(report: ReportData) -> _JsonObject:
    settings = report.evaluation.settings
    title = settings.title or _usual_title(report)
    unit = f"Counted {counted_by(settings)}" if isinstance(report.evaluation, DataEvaluation) else "Not measured"
    drawn = DrawnCharts(report.drawn_charts)
    return {
        "title": printable(shortened(title, _MAX_TITLE_LENGTH)),
        "author": _encode_line(settings.author or ""),
        "data": _encode_line(shortened_in_middle(report.name, _MAX_DATA_NAME_LENGTH)),
        "date": date.today().isoformat(),
        "unit": unit,
        "paper": "us-letter" if settings.paper == "letter" else "a4",
        "colours": COLOURS,
        "sections": [_encode_section(section, drawn) for section in build_sections(report, for_print=True)],
    }


def _usual_title(report: ReportData) -> str:
    if report.evaluation.settings.qrels:
        return "Search evaluation"
    return "Diagnostic test evaluation" if is_for_a_paper(report.evaluation) else "Detector evaluation"


def _encode_section(section: Section, drawn: DrawnCharts) -> _JsonObject:
    subsections = []
    for subsection in section.subsections:
        blocks = [_encode_block(block, drawn) for block in subsection.blocks]
        subsections.append({"title": _encode_line(subsection.title), "remark": subsection.remark, "blocks": blocks})
    return {"name": section.name, "title": section.name.heading, "subsections": subsections}


def _encode_block(block: Block, drawn: DrawnCharts) -> _JsonObject:
    report_progress()
    match block:
        case Text():
            return _encode_paragraph(block)
        case Facts():
            return _encode_facts(block)
        case Table():
            return _encode_table(block)
        case Matrix():
            return _encode_matrix(block)
        case Figure():
            return _encode_figure(block, drawn)
        case Examples():
            return ExamplesEncoder(drawn, _encode_line, _encode_table_spec).encode(block, _TEXT_WIDTH_INCHES)


def _encode_paragraph(paragraph: Text) -> _JsonObject:
    if paragraph.style == TextStyle.QUOTE:
        return {"kind": paragraph.style, "text": printable(paragraph.text)}
    return {"kind": paragraph.style, "text": _encode_text(paragraph.text), "headline": paragraph.headline}


def _encode_facts(facts: Facts) -> _JsonObject:
    pairs = []
    for name, value in facts.with_values().items():
        pairs.append([name, _encode_text(shortened(value, _MAX_FACT_LENGTH))])
    return {"kind": "facts", "pairs": pairs}


def _encode_table(table: Table) -> _JsonObject:
    omission_note = None
    if table.omitted_rows:
        omission_note = f"The first {table.max_rows:,} of {table.table_spec.size:,} rows. The CSV report has them all."
    return {"kind": "table", **_encode_table_spec(table.trimmed()), "rest": omission_note}


def _encode_matrix(matrix: Matrix) -> _JsonObject:
    return {
        "kind": "matrix",
        "counts": {cell: format_amount(count) for cell, count in asdict(matrix.counts).items()},
        "classes": [_encode_text(shortened_in_middle(name, _MAX_CLASS_NAME_LENGTH)) for name in matrix.classes],
        "words": asdict(matrix.words),
        "metrics": _encode_table_spec(Table(matrix.metrics).trimmed()),
    }


def _encode_figure(figure: Figure, drawn: DrawnCharts) -> _JsonObject:
    width_inches = _TEXT_WIDTH_INCHES / len(figure.charts)
    charts = []
    for chart in figure.charts:
        svg = drawn.as_svg(chart, width_inches=width_inches, height_inches=figure.height)
        charts.append({"svg": svg, "alt": printable(chart.title)})
    return {"kind": "figure", "charts": charts}


def _encode_table_spec(table_spec: TableSpec) -> _JsonObject:
    columns = []
    for column in table_spec.columns:
        name = shortened_in_middle(column.name, _MAX_COLUMN_NAME_LENGTH)
        columns.append({"name": _encode_line(name), "kind": column.kind})
    rows = []
    for cells in table_spec.shown(table_spec.size):
        rows.append([_encode_cell(cell) for cell in cells])
    return {"columns": columns, "rows": rows}


def _encode_cell(cell: Cell) -> _JsonObject | str:
    if isinstance(cell, Gauge):
        return asdict(cell)
    return _encode_line(cell)


def _encode_line(text: str) -> str:
    single_line = " ".join(text.split())
    return _encode_text(shortened(single_line, _MAX_CELL_LENGTH))


def _encode_text(text: str) -> str:
    return keep_figures_in_order(printable(text))
