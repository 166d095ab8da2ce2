"""The report as plain text, for a terminal."""

import textwrap
import unicodedata
from collections.abc import Iterator

from misslens.core.formatting import format_amount
from misslens.core.text import shortened
from misslens.reports.content.document import Block, Facts, Matrix, Section, Subsection, Table, Text, TextStyle
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.content.table_spec import ColumnKind, TableSpec
from misslens.reports.content.words.wording import printable
from misslens.reports.writers.gate import with_gate

_LINE_WIDTH = 100
_INDENT = "  "
_COLUMN_GAP = "  "
_WIDE_CHARACTER_CLASSES = ("W", "F")


def render_text(report: ReportData) -> str:
    lines = [report.name]
    for section in build_sections(with_gate(report), for_print=False):
        for subsection in section.subsections:
            lines.append("")
            lines.append(_title(section, subsection))
            for block in subsection.blocks:
                lines.extend(_block_lines(block))
    return printable("\n".join(lines))


def _title(section: Section, subsection: Subsection) -> str:
    """A terminal has one level of titles, and the narrower says more."""
    title = subsection.title or section.name.heading
    return ", ".join(phrase for phrase in (title.upper(), subsection.remark) if phrase)


def _block_lines(block: Block) -> Iterator[str]:
    """Yields nothing for a figure, which a terminal cannot show."""
    if isinstance(block, Text):
        yield _paragraph(block)
    elif isinstance(block, Facts):
        yield from _fact_lines(block)
    elif isinstance(block, Matrix):
        yield from _matrix_lines(block)
    elif isinstance(block, Table):
        yield from _table_lines(block)
    elif isinstance(block, Examples):
        yield from _example_lines(block)


def _example_lines(examples: Examples) -> Iterator[str]:
    """Without the cases' content, which only the PDF has."""
    if examples.summary:
        yield _hanging(": ".join(filter(None, (examples.title, examples.summary))))
    if examples.table is not None:
        yield from _table_lines(Table(examples.table))
        yield from map(_hanging, examples.notes)
    for card in examples.cards:
        yield _hanging(f"{card.title}: {card.standing}")
        if card.table is not None:
            yield from aligned_lines(Table(card.table).trimmed())


def _paragraph(block: Text) -> str:
    if block.style == TextStyle.WARNING:
        return _hanging(f"! {block.headline}. {block.text}")
    if block.style == TextStyle.QUOTE:
        return _hanging(f"Conclusion: {block.text}")
    wrapped = textwrap.fill(block.text, _LINE_WIDTH)
    if block.style == TextStyle.HEADING:
        return f"\n{wrapped}:"
    return wrapped


def _fact_lines(facts: Facts) -> Iterator[str]:
    for name, value in facts.with_values().items():
        yield _hanging(f"{name}: {value}")


def _hanging(text: str) -> str:
    """An option such as --held-out-share stays on one line, to be copied."""
    return textwrap.fill(text, _LINE_WIDTH, subsequent_indent=_INDENT, break_on_hyphens=False)


def _matrix_lines(matrix: Matrix) -> Iterator[str]:
    column_names = ["", *(f"is {name}" for name in matrix.classes)]
    rows = [
        [matrix.words.results[0], _describe_count(matrix, "tp"), _describe_count(matrix, "fp")],
        [matrix.words.results[1], _describe_count(matrix, "fn"), _describe_count(matrix, "tn")],
    ]
    yield ""
    yield from aligned_lines(TableSpec.from_rows(column_names, rows))
    yield ""
    yield from aligned_lines(matrix.metrics)
    yield ""


def _describe_count(matrix: Matrix, cell: str) -> str:
    title = matrix.words.cells[cell]
    count = format_amount(getattr(matrix.counts, cell))
    return f"{title} ({cell.upper()}) {count}"


def _table_lines(table: Table) -> Iterator[str]:
    yield ""
    yield from aligned_lines(table.trimmed())
    if table.omitted_rows:
        yield f"{_INDENT}… and {table.omitted_rows:,} more; the CSV report has them all."


def aligned_lines(table_spec: TableSpec) -> Iterator[str]:
    """Yields the heading and every row, with text columns aligned left and numbers right."""
    rows = [_single_line_cells(table_spec.heading)]
    for cells in table_spec.shown(table_spec.size):
        rows.append(_single_line_cells(table_spec.texts(cells)))

    widths = [max(map(_display_width, column_cells)) for column_cells in zip(*rows, strict=True)]
    columns = [column for column in table_spec.columns if column.kind != ColumnKind.GAUGE]
    for row in rows:
        padded_cells = []
        for cell, width, column in zip(row, widths, columns, strict=True):
            padded_cells.append(_pad(cell, width, align_left=column.kind == ColumnKind.TEXT))
        yield _INDENT + _COLUMN_GAP.join(padded_cells).rstrip()


def _single_line_cells(cells: list[str]) -> list[str]:
    return [shortened(" ".join(cell.split()), _LINE_WIDTH) for cell in cells]


def _pad(text: str, width: int, *, align_left: bool) -> str:
    padding = " " * (width - _display_width(text))
    return text + padding if align_left else padding + text


def _display_width(text: str) -> int:
    """Returns the number of terminal columns that the text takes."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in _WIDE_CHARACTER_CLASSES:
        return 2
    return 1
