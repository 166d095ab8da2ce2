"""The report's first page as a piece of HTML, for a notebook. It takes its colours from the page around it."""

from collections.abc import Iterable, Sequence
from html import escape

from misslens.core.formatting import format_amount
from misslens.reports.content.document import Block, Facts, Matrix, Table, Text, TextStyle, note
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.sections.rough_note import has_rough_interval
from misslens.reports.content.summary.page import summary_blocks
from misslens.reports.content.table_spec import ColumnKind, TableSpec
from misslens.reports.content.words.intervals import ROUGH_NOTE
from misslens.reports.content.words.wording import printable

_LINE = "1px solid rgba(128,128,128,.35)"
_CELL = f"padding:.2em .7em;border:0;border-bottom:{_LINE};font-variant-numeric:tabular-nums"
_ROW = "background:none"
_QUIET = "opacity:.75;font-weight:normal"
_TEXT_STYLES = {
    TextStyle.LEAD: "font-size:1.15em;font-weight:600",
    TextStyle.VERDICT: "font-weight:600",
    TextStyle.HEADING: "font-weight:600",
    TextStyle.NOTE: _QUIET,
    TextStyle.QUOTE: "font-style:italic",
}
_ERROR_TINTS = {"fn": "background:rgba(213,94,0,.16)", "fp": "background:rgba(230,159,0,.16)"}
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
"""Without these classes, Jupyter sets what lies between two dollar signs as a formula."""


def render_html(report: ReportData) -> str:
    """All up to the matrix shows, and each warning's headline. The rest folds away."""
    blocks = summary_blocks(report)
    warnings = [block for block in blocks if isinstance(block, Text) and block.style == TextStyle.WARNING]
    others = [block for block in blocks if block not in warnings]
    shown_count = next((place + 1 for place, block in enumerate(others) if isinstance(block, Matrix)), len(others))
    shown = others[:shown_count]
    if any(map(has_rough_interval, blocks)):
        shown.append(note(ROUGH_NOTE))
    parts = [*map(_block, shown), *map(_warning, warnings)]
    folded = others[shown_count:]
    if folded:
        parts.append(_folded("More", "".join(map(_block, folded))))
    style = "max-width:56em;line-height:1.4;overflow-wrap:anywhere"
    return printable(f'<div class="{_NO_MATHS}" style="{style}">{"".join(parts)}</div>')


def _block(block: Block) -> str:
    if isinstance(block, Text):
        return _paragraph(escape(block.text), _TEXT_STYLES.get(block.style, ""))
    if isinstance(block, Facts):
        facts = block.with_values().items()
        return "".join(_paragraph(f"<b>{escape(name)}:</b> {escape(value)}") for name, value in facts)
    if isinstance(block, Matrix):
        style = "display:flex;flex-wrap:wrap;gap:0 2.5em;align-items:flex-start"
        return f'<div style="{style}">{_matrix(block)}{_table(block.metrics)}</div>'
    if isinstance(block, Table):
        return _table(block.trimmed())
    return ""


def _paragraph(markup: str, style: str = "") -> str:
    return f'<div style="margin:.25em 0;{style}">{markup}</div>'


def _warning(warning: Text) -> str:
    return _folded(f"⚠ {escape(warning.headline)}", _paragraph(escape(warning.text)))


def _folded(title: str, markup: str) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item">{title}</summary>'
    return f'<details>{summary}<div style="margin-left:1.2em">{markup}</div></details>'


def _matrix(matrix: Matrix) -> str:
    rows = [[_heading(""), *(_heading(f"is {name}") for name in matrix.classes)]]
    for decision, cells in zip(matrix.words.results, (("tp", "fp"), ("fn", "tn")), strict=True):
        rows.append([_heading(decision), *(_count(matrix, cell) for cell in cells)])
    return _rows(rows)


def _count(matrix: Matrix, cell: str) -> str:
    count = format_amount(getattr(matrix.counts, cell))
    title = f'<div style="{_QUIET}">{matrix.words.cells[cell].capitalize()}</div>'
    style = f"{_CELL};text-align:right;{_ERROR_TINTS.get(cell, '')}"
    return f'<td style="{style}">{title}<b style="font-size:1.5em">{count}</b></td>'


def _table(table: TableSpec) -> str:
    kinds = [column.kind for column in table.columns if column.kind != ColumnKind.GAUGE]
    sides = ["left" if kind == ColumnKind.TEXT else "right" for kind in kinds]
    rows = [list(map(_heading, table.heading, sides))]
    for cells in table.shown(table.size):
        rows.append(list(map(_cell, table.texts(cells), sides)))
    return _rows(rows)


def _heading(text: str, side: str = "right") -> str:
    return f'<th style="{_CELL};text-align:{side}"><span style="{_QUIET}">{escape(text)}</span></th>'


def _cell(text: str, side: str) -> str:
    return f'<td style="{_CELL};text-align:{side}">{escape(text)}</td>'


def _rows(rows: Iterable[Sequence[str]]) -> str:
    body = "".join(f'<tr style="{_ROW}">{"".join(cells)}</tr>' for cells in rows)
    style = "border-collapse:collapse;margin:.5em 0;color:inherit;table-layout:auto;overflow-wrap:normal"
    return f'<table style="{style}">{body}</table>'
