"""The blocks that a report's sections are made of."""

from dataclasses import dataclass

from misslens.evaluation.counts import Counts
from misslens.reports.chart import Chart
from misslens.reports.listing import Listing


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "plain"
    """Or "lead", "heading", "note", "quote", "warning" or "code"."""


@dataclass(frozen=True)
class Facts:
    pairs: dict[str, str | None]
    """A fact without a value is left out."""


@dataclass(frozen=True)
class Table:
    listing: Listing
    most: int = 40


@dataclass(frozen=True)
class Matrix:
    counts: Counts
    classes: tuple[str, str]
    metrics: Listing


@dataclass(frozen=True)
class Figure:
    """Charts side by side."""

    charts: tuple[Chart, ...]


Block = Text | Facts | Table | Matrix | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


def blocks(*parts: Block | Listing | str | None) -> list[Block]:
    """Leaves out what is empty, and a heading with nothing under it."""
    made = [
        Text(part) if isinstance(part, str) else Table(part) if isinstance(part, Listing) else part for part in parts
    ]
    kept = [block for block in made if block is not None and not (isinstance(block, Text) and not block.text)]
    return [b for b, after in zip(kept, [*kept[1:], heading("end")], strict=False) if not (_heads(b) and _heads(after))]


def _heads(block: Block) -> bool:
    return isinstance(block, Text) and block.style == "heading"


def heading(text: str) -> Text:
    return Text(text, "heading")


def note(text: str) -> Text:
    return Text(text, "note")
