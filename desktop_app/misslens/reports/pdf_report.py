"""The report as a PDF. The template is fixed, and every word reaches it as data."""

import json
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import matplotlib
import typst

from misslens.evaluation.numerals import amount
from misslens.reading.database import tick
from misslens.reports.chart import COLOURS
from misslens.reports.document import Block, Facts, Figure, Matrix, Table, Text
from misslens.reports.dossier import Dossier
from misslens.reports.listing import Cell, Gauge, Listing
from misslens.reports.print_chart import as_svg
from misslens.reports.sections import sections_of
from misslens.reports.wording import counted_by, printable
from misslens.resources import resource

_TEXT_INCHES = 6.7
_LONGEST_CELL = 300


def _cell(cell: Cell) -> Any:
    if isinstance(cell, Gauge):
        return asdict(cell)
    return printable(cell if len(cell) <= _LONGEST_CELL else cell[:_LONGEST_CELL] + "…")


def _table(listing: Listing, most: int) -> dict[str, Any]:
    return {
        "columns": [{"name": _cell(column.name), "kind": column.kind} for column in listing.columns],
        "rows": [list(map(_cell, row)) for row in listing.shown(most)],
    }


def _block(block: Block) -> dict[str, Any]:
    tick()
    match block:
        case Text(text, style):
            return {"kind": style, "text": printable(text)}
        case Facts(pairs):
            return {"kind": "facts", "pairs": [[name, printable(value)] for name, value in pairs.items() if value]}
        case Table(listing, most):
            rest = f"The first {most:,} of {listing.size:,} rows. The CSV report has them all."
            return {"kind": "table", **_table(listing, most), "rest": rest if listing.size > most else None}
        case Matrix(counts, classes, metrics):
            return {
                "kind": "matrix",
                "counts": {cell: amount(size) for cell, size in asdict(counts).items()},
                "classes": [printable(name[:40]) for name in classes],
                "metrics": _table(metrics, metrics.size),
            }
        case Figure(charts):
            inches = (_TEXT_INCHES / len(charts), 2.35 if len(charts) > 1 else 1.9)
            return {"kind": "figure", "charts": [{"svg": as_svg(c, inches), "alt": printable(c.title)} for c in charts]}


def as_pdf(dossier: Dossier) -> bytes:
    settings = dossier.evaluation.settings
    report = {
        "title": printable(settings.title or "Detector evaluation"),
        "author": printable(settings.author or ""),
        "data": _cell(dossier.name),
        "date": date.today().isoformat(),
        "unit": f"Counted {counted_by(settings)}" if dossier.evaluation.study else "Typed counts",
        "paper": "us-letter" if settings.paper == "letter" else "a4",
        "colours": COLOURS,
        "sections": [
            {"title": section.title, "blocks": list(map(_block, section.blocks))}
            for section in sections_of(dossier, for_print=True)
        ],
    }
    fonts = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    inputs = {"report": json.dumps(report, allow_nan=False)}
    pdf: bytes = typst.compile(str(resource("report.typ")), font_paths=[str(fonts)], sys_inputs=inputs)
    return pdf
