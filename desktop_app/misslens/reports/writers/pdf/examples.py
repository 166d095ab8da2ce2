"""A group of example cases as the data that resources/report/cases.typ lays out."""

import base64
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.document import Table
from misslens.reports.content.example_cards import Card, Examples, SmallPicture
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.wording import printable
from misslens.reports.writers.pdf.drawn_charts import DrawnCharts
from misslens.review.content.blocks import Block as Paragraph

_JsonObject = dict[str, Any]

_PICTURES_ACROSS = 6
_CHARTS_ACROSS = 2
_CHART_HEIGHT_INCHES = 1.9
_LETTERS_IN_A_NARROW_TABLE = 45
"""A longer row does not fit in half the page's width."""
_RIGHT_TO_LEFT_CLASSES = ("R", "AL")


@dataclass(frozen=True)
class ExamplesEncoder:
    """Encodes lines and tables as the rest of the report does."""

    drawn: DrawnCharts
    encode_line: Callable[[str], str]
    encode_table: Callable[[TableSpec], _JsonObject]

    def encode(self, examples: Examples, page_width_inches: float) -> _JsonObject:
        return {
            "kind": "examples",
            "title": self.encode_line(examples.title),
            "summary": printable(examples.summary),
            "table": self._table(examples.table),
            "notes": list(map(printable, examples.notes)),
            "across": _cards_across(examples),
            "cards": [self._card(card, page_width_inches / _CHARTS_ACROSS) for card in examples.cards],
        }

    def _card(self, card: Card, chart_width_inches: float) -> _JsonObject:
        return {
            "title": self.encode_line(card.title),
            "standing": self.encode_line(card.standing),
            "note": printable(card.note),
            "pictures": [picture if isinstance(picture, str) else _picture(picture) for picture in card.pictures],
            "paragraphs": list(map(_paragraph, card.paragraphs)),
            "table": self._table(card.table),
            "chart": None if card.chart is None else self._chart(card.chart, chart_width_inches),
        }

    def _table(self, table: TableSpec | None) -> _JsonObject | None:
        return None if table is None else self.encode_table(Table(table).trimmed())

    def _chart(self, chart: Chart, width_inches: float) -> _JsonObject:
        # The card has the title, and more room for it.
        svg = self.drawn.as_svg(replace(chart, title=""), width_inches=width_inches, height_inches=_CHART_HEIGHT_INCHES)
        return {"svg": svg, "alt": printable(chart.title)}


def _cards_across(examples: Examples) -> int:
    if any(card.paragraphs or _is_wide(card.table) for card in examples.cards):
        return 1
    return _PICTURES_ACROSS if any(card.pictures for card in examples.cards) and not examples.charts else _CHARTS_ACROSS


def _is_wide(table: TableSpec | None) -> bool:
    rows = [] if table is None else table.shown(table.size)
    return any(sum(len(str(cell)) for cell in row) > _LETTERS_IN_A_NARROW_TABLE for row in rows)


def _picture(picture: SmallPicture) -> _JsonObject:
    """Only text reaches the template, and Typst reads base64 only within an SVG."""
    size = f'width="{picture.width}" height="{picture.height}"'
    link = f"data:image/jpeg;base64,{base64.b64encode(picture.jpeg).decode()}"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{link}"/></svg>'
    return {"svg": svg, "width": picture.width, "height": picture.height}


def _paragraph(paragraph: Paragraph) -> _JsonObject:
    return {
        "style": paragraph.style.name.lower(),
        "key": printable(paragraph.key),
        "text": printable(paragraph.text),
        "depth": paragraph.depth,
        "is_right_to_left": _is_right_to_left(paragraph.key + paragraph.text),
    }


def _is_right_to_left(text: str) -> bool:
    """By its first letter, as Unicode's own rule for a paragraph has it."""
    first_letter = next((character for character in text if character.isalpha()), "a")
    return unicodedata.bidirectional(first_letter) in _RIGHT_TO_LEFT_CLASSES
