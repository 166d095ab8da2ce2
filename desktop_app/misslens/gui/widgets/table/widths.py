"""Chooses the widths of a table's columns from the rows on screen."""

from collections.abc import Mapping, Sequence

from misslens.gui.widgets.table.painting import PADDING, CellText
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Growth

_FEWEST_BARE_COLUMNS = 2
# All in pixels.
LEAST_TEXT_WIDTH = 150
_LEAST_BARE_TEXT_WIDTH = 110
_SLACK = 3
_MAX_STARTING_WIDTH = 300
_MIN_GAUGE_WIDTH = 70
_MAX_GAUGE_GROWTH = 400
_MAX_GROWTH = 70


class ColumnWidths:
    """Columns grow to fit the rows on screen and never shrink, so that they hold still while numbers change."""

    def __init__(self, columns: Sequence[Column], cell_text: CellText, *, has_header: bool) -> None:
        self._columns = columns
        self._cell_text = cell_text
        self._needed = [self._starting_width(column, has_header=has_header) for column in columns]

    def fit(
        self,
        rows: Sequence[Sequence[Cell]],
        room: int,
        shown_columns: Sequence[int],
        user_widths: Mapping[int, int],
        least_text_width: int,
    ) -> dict[int, int]:
        """The width of each shown column of a table that can scroll sideways."""
        for number in shown_columns:
            cells = [row[number] for row in rows]
            self._needed[number] = max(self._needed[number], self.width_of_longest(cells))
        return self._share_room(room, shown_columns, user_widths, least_text_width)

    def fit_bare(self, rows: Sequence[Sequence[Cell]], room: int) -> dict[int, int]:
        """The width of each column of a table that cannot scroll. Columns that outgrow the room start afresh."""
        numbers = range(len(self._columns))
        needed_now = [self.width_of_longest(_confined_cells(rows, number)) for number in numbers]
        self._needed = list(map(max, self._needed, needed_now))
        # The text lines up with that of the neighbouring widgets, so the outer padding hangs outside the table.
        padded_room = room + 2 * PADDING
        if sum(self._needed) > padded_room:
            self._needed = needed_now
        kept = list(numbers)
        widths = self._share_room(padded_room, kept, {}, _LEAST_BARE_TEXT_WIDTH)
        while sum(widths.values()) > padded_room and len(kept) > _FEWEST_BARE_COLUMNS:
            # Half a number would be misread, so the last details go whole.
            kept.pop()
            widths = self._share_room(padded_room, kept, {}, _LEAST_BARE_TEXT_WIDTH)
        if widths:
            widths[kept[0]] -= PADDING
            widths[kept[-1]] -= PADDING
        return dict.fromkeys(numbers, 0) | widths

    def _starting_width(self, column: Column, *, has_header: bool) -> int:
        width = self._cell_text.width(column.widest_text)
        if has_header:
            width = max(width, self._cell_text.width(column.name))
        if column.kind == ColumnKind.GAUGE:
            width = max(width, _MIN_GAUGE_WIDTH)
        return width

    def width_of_longest(self, cells: Sequence[Cell]) -> int:
        texts = [cell for cell in cells if isinstance(cell, str)]
        longest = max(texts, key=len, default="")
        return self._cell_text.width(longest) + _SLACK

    def _share_room(
        self, room: int, shown_columns: Sequence[int], user_widths: Mapping[int, int], least_text_width: int
    ) -> dict[int, int]:
        """Spare room goes to cut texts, then to gauges or else to all. Long texts give way when room is short."""
        widths = {}
        for number in shown_columns:
            starting_width = min(self._needed[number], _MAX_STARTING_WIDTH)
            widths[number] = user_widths.get(number, starting_width)
        automatic = [number for number in shown_columns if number not in user_widths]
        spare = room - sum(widths.values())
        if spare < 0:
            self._squeeze_long_texts(widths, automatic, -spare, least_text_width)
            return widths
        greedy = [number for number in automatic if self._columns[number].growth == Growth.ALL]
        if greedy:
            widths[greedy[0]] += spare
            return widths
        for number in automatic:
            growth = min(spare, self._needed[number] - widths[number])
            widths[number] += growth
            spare -= growth
        self._spread(widths, automatic, spare)
        return widths

    def _spread(self, widths: dict[int, int], automatic: Sequence[int], spare: int) -> None:
        gauges = [number for number in automatic if self._columns[number].kind == ColumnKind.GAUGE]
        growing = gauges or [number for number in automatic if self._columns[number].growth != Growth.NONE]
        max_growth = _MAX_GAUGE_GROWTH if gauges else _MAX_GROWTH
        for number in growing:
            widths[number] += min(spare // len(growing), max_growth)

    def _squeeze_long_texts(self, widths: dict[int, int], automatic: Sequence[int], excess: int, least: int) -> None:
        """The widest give way first, until all that were cut are equally wide. The main text gets a double share."""
        texts = [number for number in automatic if self._columns[number].kind == ColumnKind.TEXT]
        room = sum(widths[number] for number in texts) - excess
        shares = {number: 2 if self._columns[number].growth == Growth.ALL else 1 for number in texts}
        for number in sorted(texts, key=lambda number: widths[number] / shares[number]):
            fair_width = room * shares[number] // sum(shares.values())
            del shares[number]
            widths[number] = min(widths[number], max(least, fair_width))
            room -= widths[number]


def _confined_cells(rows: Sequence[Sequence[Cell]], number: int) -> list[Cell]:
    """The cells of a column that have no empty cell on their left to run on over."""
    return [cells[number] for cells in rows if number == 0 or cells[number - 1]]
