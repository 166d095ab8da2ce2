"""The pages of a document, as paper on a desk."""

import io
from collections.abc import Mapping, Sequence
from enum import StrEnum

from PySide6.QtCore import QBuffer, QByteArray, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from misslens.gui.widgets.theme import colour

# The wider and the taller of A4 and US Letter.
_PAPER_WIDTH_INCHES = 8.5
_PAPER_HEIGHT_INCHES = 11.7
_ENLARGEMENT = 1.2
"""Only the margins leave the view, so that lines can be read without scrolling sideways."""
_LEAST_PIXELS_PER_INCH = 10
# In pixels.
_GAP = 12
_SCROLL_STEP = 40


class Zoom(StrEnum):
    """How large the pages are shown."""

    WHOLE_PAGES = "Whole pages"
    PAGE_WIDTH = "Page width"
    ENLARGED = "Enlarged"


class PageView(QAbstractScrollArea):
    """Shows PNG pictures of pages. Only those in sight are unpacked, as each takes megabytes."""

    scale_changed = Signal()
    """The pictures are stretched until others of `sharp_resolution` come."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The report's pages")
        self.setFrameShape(QFrame.Shape.NoFrame)
        # Its coming and going would change the width, and with that the pages.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(_SCROLL_STEP)
        self.horizontalScrollBar().setSingleStep(_SCROLL_STEP)
        self.pages: Sequence[bytes] = ()
        self.zoom = Zoom.PAGE_WIDTH
        self.message = ""
        self._picture_size = QSize()
        self._resolution = 1.0
        self._unpacked: Mapping[int, QImage] = {}

    @property
    def sharp_resolution(self) -> float:
        """The pixels per inch at which a picture has one for each of the screen's."""
        across = (self.viewport().width() - 2 * _GAP) / _PAPER_WIDTH_INCHES
        if self.zoom is Zoom.WHOLE_PAGES:
            half_across = (self.viewport().width() - 3 * _GAP) / (2 * _PAPER_WIDTH_INCHES)
            per_inch = min(half_across, (self.height() - 2 * _GAP) / _PAPER_HEIGHT_INCHES)
        elif self.zoom is Zoom.ENLARGED:
            per_inch = across * _ENLARGEMENT
        else:
            per_inch = across
        return max(int(per_inch), _LEAST_PIXELS_PER_INCH) * self.devicePixelRatioF()

    @property
    def numbers_in_sight(self) -> list[int]:
        """Counted from 0."""
        return list(self._unpacked) or [0]

    def show_pages(self, pages: Sequence[bytes], resolution: float, unpacked: Mapping[int, QImage]) -> None:
        """`unpacked` has, by number, those that a job has unpacked already."""
        self.pages = pages
        self._unpacked = unpacked
        self._resolution = resolution
        first_page = QBuffer()
        first_page.setData(QByteArray(pages[0]))
        self._picture_size = QImageReader(first_page).size()
        self._fit_scroll_bars()

    def show_message(self, message: str) -> None:
        """In place of any pages."""
        self.pages = ()
        self.message = message
        self._fit_scroll_bars()

    def set_zoom(self, zoom: Zoom) -> None:
        """Keeps the reader's place."""
        down = self.verticalScrollBar()
        across = self.horizontalScrollBar()
        share_above = down.value() / (down.maximum() + down.pageStep())
        self.zoom = zoom
        self._fit_scroll_bars()
        down.setValue(round(share_above * (down.maximum() + down.pageStep())))
        across.setValue(across.maximum() // 2)
        self.scale_changed.emit()

    def scroll_to(self, pages_before: float) -> None:
        number, share = divmod(pages_before, 1)
        area = self._page_areas()[int(number)]
        self.verticalScrollBar().setValue(area.top() + round(share * area.height()) - _GAP)

    def _page_areas(self) -> list[QRect]:
        """Before any scrolling."""
        size = self._picture_size * (self.sharp_resolution / self._resolution / self.devicePixelRatioF())
        per_row = min(len(self.pages), 2 if self.zoom is Zoom.WHOLE_PAGES else 1)
        row_width = per_row * (size.width() + _GAP) - _GAP
        left = max(_GAP, (self.viewport().width() - row_width) // 2)
        areas = []
        for number in range(len(self.pages)):
            row, place = divmod(number, per_row)
            corner = QPoint(left + place * (size.width() + _GAP), _GAP + row * (size.height() + _GAP))
            areas.append(QRect(corner, size))
        return areas

    def _fit_scroll_bars(self) -> None:
        areas = self._page_areas()
        width = max((area.right() + _GAP for area in areas), default=0)
        height = max((area.bottom() + _GAP for area in areas), default=0)
        room = self.viewport().size()
        self.horizontalScrollBar().setRange(0, max(0, width - room.width()))
        self.horizontalScrollBar().setPageStep(room.width())
        self.verticalScrollBar().setRange(0, max(0, height - room.height()))
        self.verticalScrollBar().setPageStep(max(1, room.height()))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bars()
        self.scale_changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        in_sight = {}
        view = self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, colour("line"))
            if not self.pages:
                painter.setPen(colour("muted"))
                text_area = view.adjusted(4 * _GAP, 0, -4 * _GAP, 0)
                painter.drawText(text_area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for number, area in enumerate(self._page_areas()):
                area.translate(-self.horizontalScrollBar().value(), -self.verticalScrollBar().value())
                if area.intersects(view):
                    in_sight[number] = self._unpacked.get(number) or unpack_page(self.pages[number])
                    self._draw_page(painter, in_sight[number], area)
        self._unpacked = in_sight

    def _draw_page(self, painter: QPainter, picture: QImage, area: QRect) -> None:
        if self._resolution == self.sharp_resolution:
            # An area of whole points could be half a pixel off on a fine screen, which blurs the text.
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            painter.drawImage(area.topLeft(), picture)
        else:
            painter.drawImage(area, picture)


def unpack_page(png: bytes) -> QImage:
    """Pillow lets other threads run meanwhile, which `QImage.fromData` does not."""
    from PIL import Image

    picture = Image.open(io.BytesIO(png)).convert("RGBA")
    pixels = picture.tobytes()
    # The first QImage only borrows the pixels.
    return QImage(pixels, *picture.size, QImage.Format.Format_RGBX8888).copy()
