"""The blocks that a report's sections are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from misslens.evaluation.data.counts import Counts
from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.table_spec import Cell, TableSpec
from misslens.settings.report_sections import SectionName


class TextStyle(StrEnum):
    """How a paragraph is set. The PDF template knows the styles by these values."""

    PLAIN = "plain"
    LEAD = "lead"
    VERDICT = "verdict"
    HEADING = "heading"
    NOTE = "note"
    QUOTE = "quote"
    WARNING = "warning"
    CODE = "code"


@dataclass(frozen=True)
class Text:
    """A paragraph or a heading."""

    text: str
    style: TextStyle = TextStyle.PLAIN
    headline: str = ""
    """A few words that open a warning, and stand out."""


@dataclass(frozen=True)
class Facts:
    """A list of names, each with its value. A fact without a value is left out."""

    pairs: dict[str, str | None]

    def with_values(self) -> dict[str, str]:
        return {name: value for name, value in self.pairs.items() if value}


@dataclass(frozen=True)
class Table:
    """A table, of which the report shows the first rows."""

    table_spec: TableSpec
    max_rows: int = 40

    @property
    def omitted_rows(self) -> int:
        return max(0, self.table_spec.size - self.max_rows)

    def trimmed(self) -> TableSpec:
        """Returns the rows to show, without the columns that are empty in all of them."""
        rows = self.table_spec.shown(self.max_rows)
        columns = self.table_spec.columns
        kept_indexes = [index for index in range(len(columns)) if not _is_blank_column(rows, index)]
        kept_columns = tuple(columns[index] for index in kept_indexes)
        trimmed_rows = []
        for row in rows:
            trimmed_rows.append([row[index] for index in kept_indexes])
        return TableSpec(kept_columns, len(trimmed_rows), trimmed_rows.__getitem__)


def _is_blank_column(rows: Sequence[Sequence[Cell]], index: int) -> bool:
    if not rows:
        return False
    return all(row[index] == "" for row in rows)


@dataclass(frozen=True)
class MatrixWords:
    """What a confusion matrix calls its two rows, and its cells."""

    results: tuple[str, str]
    cells: dict[str, str]


_DETECTOR_WORDS = MatrixWords(
    results=("flagged", "not flagged"),
    cells={"tp": "caught", "fp": "false alarms", "fn": "missed", "tn": "rightly ignored"},
)


@dataclass(frozen=True)
class Matrix:
    """The confusion matrix, with the table of its metrics."""

    counts: Counts
    classes: tuple[str, str]
    """The names of the positive and the negative class."""
    metrics: TableSpec
    words: MatrixWords = _DETECTOR_WORDS


@dataclass(frozen=True)
class Figure:
    """One or more charts side by side."""

    charts: tuple[Chart, ...]
    height: float = 2.2
    """In inches."""


Block = Text | Facts | Table | Matrix | Figure | Examples


@dataclass(frozen=True)
class Subsection:
    """A run of blocks on one subject. Without a title, it goes straight under its section's."""

    title: str
    blocks: list[Block]
    remark: str = ""
    """A few words shown beside the title, such as which rows the figures are of."""


@dataclass(frozen=True)
class Section:
    """One of the few parts of a report, which the analyst may leave out by its name."""

    name: SectionName
    subsections: list[Subsection]

    @property
    def blocks(self) -> list[Block]:
        return [block for subsection in self.subsections for block in subsection.blocks]


def heading(text: str) -> Text:
    return Text(text, TextStyle.HEADING)


def note(text: str) -> Text:
    return Text(text, TextStyle.NOTE)


def build_blocks(*contents: Block | TableSpec | str | None) -> list[Block]:
    """Turns the contents into blocks, leaving out what is empty and any heading with nothing under it."""
    candidates = [_as_block(content) for content in contents if content is not None]
    non_empty = [block for block in candidates if not _is_empty(block)]
    return _drop_bare_headings(non_empty)


def _as_block(content: Block | TableSpec | str) -> Block:
    if isinstance(content, str):
        return Text(content)
    if isinstance(content, TableSpec):
        return Table(content)
    return content


def _is_empty(block: Block) -> bool:
    if isinstance(block, Text):
        return not block.text
    if isinstance(block, Facts):
        return not block.with_values()
    if isinstance(block, Table):
        return not block.table_spec.size
    return False


def _drop_bare_headings(candidates: list[Block]) -> list[Block]:
    kept: list[Block] = []
    waiting_heading = None
    for block in candidates:
        if isinstance(block, Text) and block.style == TextStyle.HEADING:
            waiting_heading = block
            continue
        if waiting_heading is not None:
            kept.append(waiting_heading)
            waiting_heading = None
        kept.append(block)
    return kept
