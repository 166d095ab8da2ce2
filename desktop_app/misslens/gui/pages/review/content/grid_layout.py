"""Where the tiles of a grid are. It is arithmetic alone, so ten million tiles cost no more than ten."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect


class GridLayout(NamedTuple):
    """Tiles in rows from left to right. Pixels count from the top of the view, which shows `top_row` first."""

    tile_count: int
    columns: int
    tile_width: int
    tile_height: int
    top_row: int
    view_height: int

    @property
    def row_count(self) -> int:
        return -(-self.tile_count // self.columns)

    @property
    def whole_rows_in_view(self) -> int:
        return max(1, self.view_height // self.tile_height)

    @property
    def places_in_view(self) -> range:
        row_after_view = self.top_row - (-self.view_height // self.tile_height)
        return range(self.top_row * self.columns, min(row_after_view * self.columns, self.tile_count))

    def tile(self, place: int) -> QRect:
        row, column = divmod(place, self.columns)
        top = (row - self.top_row) * self.tile_height
        return QRect(column * self.tile_width, top, self.tile_width, self.tile_height)

    def _column_at(self, point: QPoint) -> int:
        return max(0, min(point.x() // self.tile_width, self.columns - 1))

    def _row_at(self, point: QPoint) -> int:
        return max(0, self.top_row + point.y() // self.tile_height)

    def place_at(self, point: QPoint) -> int | None:
        place = self._row_at(point) * self.columns + self._column_at(point)
        return place if place < self.tile_count else None

    def places_under(self, band: QRect) -> list[range]:
        """The tiles that a rubber band touches."""
        first_column = self._column_at(band.topLeft())
        last_column = self._column_at(band.bottomRight())
        ranges = []
        for row in range(self._row_at(band.topLeft()), self._row_at(band.bottomRight()) + 1):
            row_start = row * self.columns
            ranges.append(range(row_start + first_column, min(row_start + last_column + 1, self.tile_count)))
        return merged(ranges)


def merged(ranges: list[range]) -> list[range]:
    """The same places in order, with none twice."""
    joined: list[range] = []
    for places in sorted(filter(None, ranges), key=lambda places: places.start):
        if joined and places.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, places.stop))
        else:
            joined.append(places)
    return joined
