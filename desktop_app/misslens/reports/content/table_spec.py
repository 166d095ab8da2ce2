"""A table for people, described once for the window, the terminal and the PDF."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from misslens.core.arrays import Array


@dataclass(frozen=True)
class Gauge:
    """A small plot in a cell, on a scale of 0 to 1: an interval against a reference, or else a bar."""

    value: float
    interval: tuple[float, float] | None = None
    reference: float | None = None
    colour: str = "ink"


class MutedText(str):
    """A cell that the window draws less strongly than its neighbours."""


class ExplainedText(MutedText):
    """A muted cell with a tooltip of its own, such as an interval with its method."""

    tip: str

    def __new__(cls, text: str, tip: str) -> "ExplainedText":
        cell = super().__new__(cls, text)
        cell.tip = tip
        return cell


class LinkedCount(str):
    """A count that leads to its cases, in a column whose other cells need not."""

    opens: str
    """The review queue that holds them."""

    def __new__(cls, text: str, opens: str) -> "LinkedCount":
        count = super().__new__(cls, text)
        count.opens = opens
        return count


Cell = str | Gauge


class ColumnKind(StrEnum):
    """What a column's cells hold, which decides how they are aligned and drawn."""

    NUMBER = "number"
    TEXT = "text"
    GAUGE = "gauge"


class Growth(StrEnum):
    """How much of a table's spare width a column takes in the window."""

    NONE = "none"
    SHARE = "share"
    ALL = "all"


@dataclass(frozen=True)
class Column:
    """The name of a column, and how it is drawn, sorted and opened."""

    name: str
    kind: ColumnKind = ColumnKind.NUMBER
    key: Callable[[], Array] | None = None
    """Returns the values to sort the rows by."""
    widest_text: str = ""
    """A text to leave room for from the start."""
    opens: str | None = None
    """The cell of the confusion matrix whose cases this column counts."""
    title: str = ""
    """What menus and screen readers call a column whose name is blank."""
    growth: Growth = Growth.SHARE
    gives_way: bool = False
    """Whether the window hides it rather than scroll sideways."""


@dataclass(frozen=True, eq=False)
class TableSpec:
    """A table whose rows are made on demand, so that a screenful of a long table costs no more than a short one.

    An *index* counts rows as `row` does. A *place* counts them in the order shown.
    """

    columns: tuple[Column, ...]
    size: int
    row: Callable[[int], Sequence[Cell]]
    """Returns the cells of the row with this index."""
    order: Array | None = None
    """The indexes of the rows in the order to show them, or None for their own order."""

    @classmethod
    def from_rows(cls, names: Sequence[str], rows: Sequence[Sequence[Cell]], texts: int = 1) -> "TableSpec":
        """Builds a table from finished rows. The first `texts` columns hold text, and the others numbers."""
        text_columns = [Column(name, ColumnKind.TEXT) for name in names[:texts]]
        number_columns = [Column(name, ColumnKind.NUMBER) for name in names[texts:]]
        return cls(columns=(*text_columns, *number_columns), size=len(rows), row=rows.__getitem__)

    def index(self, place: int) -> int:
        """The index of the row shown at this place."""
        if self.order is None:
            return place
        return int(self.order[place])

    def shown(self, most: int) -> list[Sequence[Cell]]:
        """The first rows in the order shown, up to `most` of them."""
        row_count = min(most, self.size)
        return [self.row(self.index(place)) for place in range(row_count)]

    def texts(self, cells: Sequence[Cell]) -> list[str]:
        """The cells of one row, without its gauges."""
        return [str(cell) for cell, column in zip(cells, self.columns, strict=True) if column.kind != ColumnKind.GAUGE]

    @property
    def heading(self) -> list[str]:
        """The names of the columns that `texts` keeps."""
        return self.texts([column.name for column in self.columns])
