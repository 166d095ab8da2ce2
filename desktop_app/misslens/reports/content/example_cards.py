"""A group of example cases, as a block of the report."""

from dataclasses import dataclass
from typing import NamedTuple

from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.table_spec import TableSpec
from misslens.review.content.blocks import Block as Paragraph


class SmallPicture(NamedTuple):
    """A picture that has been shrunk for print."""

    jpeg: bytes
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Card:
    """One case: its name, where it stands, what there is to see of it, and what its reviewer said."""

    title: str
    standing: str
    note: str = ""
    pictures: tuple[SmallPicture | str, ...] = ()
    """A text says why a picture cannot be shown."""
    paragraphs: tuple[Paragraph, ...] = ()
    chart: Chart | None = None
    table: TableSpec | None = None


@dataclass(frozen=True, eq=False)
class Examples:
    """Cases that belong together. They are cards or, if they have only fields to show, the rows of one table."""

    title: str = ""
    summary: str = ""
    cards: tuple[Card, ...] = ()
    table: TableSpec | None = None
    notes: tuple[str, ...] = ()
    """What reviewers said of the table's cases."""

    @property
    def size(self) -> int:
        return len(self.cards) if self.table is None else self.table.size

    @property
    def charts(self) -> list[Chart]:
        return [card.chart for card in self.cards if card.chart is not None]
