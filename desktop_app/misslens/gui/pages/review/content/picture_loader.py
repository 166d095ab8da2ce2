"""Loads pictures in the background, and keeps the latest."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter

from misslens.core.progress import report_progress
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.review.content.picture_paths import picture_folder
from misslens.review.content.pictures import NoPicture, Picture, read_picture

MOST_CACHED_BYTES = 64 * 2**20
_MOST_CACHED_PICTURES = 4000
_SECONDS_PER_BATCH = 0.05
_CRISP_FROM_SCALE = 2
"""From this enlargement on, pixels are drawn as squares and not blurred into each other."""

Loaded = QImage | NoPicture


class _Request(NamedTuple):
    """A cell's picture at one size."""

    cell: str
    longest_side: int


class PictureLoader(QObject):
    """Reads only what was last asked for, one batch at a time, so that no queue builds up behind a scroll.

    The worker makes no Qt object. It runs as a job, during which the garbage collector leaves Qt's objects alone.
    """

    loaded = Signal()

    def __init__(self, workspace: Workspace, lane: Lane, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._lane = lane
        self._cache: dict[_Request, Loaded] = {}
        """The least recently wanted first."""
        self._cached_bytes = 0
        self._wanted: list[_Request] = []

    def picture(self, cell: str, longest_side: int) -> Loaded | None:
        """None until it is loaded."""
        return self._cache.get(_Request(cell, longest_side))

    def want(self, cells: Sequence[str], longest_side: int) -> None:
        """Replaces any earlier wish. A picture that failed is tried again when it is wanted anew."""
        wanted = [_Request(cell, longest_side) for cell in dict.fromkeys(cells)]
        for request in set(self._wanted).difference(wanted):
            if isinstance(self._cache.get(request), NoPicture):
                del self._cache[request]
        self._wanted = wanted
        for request in wanted:
            if request in self._cache:
                self._cache[request] = self._cache.pop(request)
        self._start_batch()

    def _start_batch(self) -> None:
        loaded = self._workspace.loaded
        missing = [request for request in self._wanted if request not in self._cache]
        if loaded is not None and missing and not self._workspace.jobs.is_running(self._lane):
            read = partial(_read_batch, missing, picture_folder(loaded.path))
            self._workspace.jobs.start(self._lane, "", read, self._take_batch)

    def _take_batch(self, batch: dict[_Request, Picture | NoPicture]) -> None:
        for request, picture in batch.items():
            self._cache[request] = _as_image(picture) if isinstance(picture, Picture) else picture
            self._cached_bytes += _bytes_of(self._cache[request])
        self._drop_oldest()
        self._start_batch()
        self.loaded.emit()

    def _drop_oldest(self) -> None:
        """What is on screen stays, or it would be loaded over and over."""
        wanted = set(self._wanted)
        for request in [request for request in self._cache if request not in wanted]:
            if self._cached_bytes <= MOST_CACHED_BYTES and len(self._cache) <= _MOST_CACHED_PICTURES:
                return
            self._cached_bytes -= _bytes_of(self._cache.pop(request))


def _read_batch(requests: Sequence[_Request], folder: Path) -> dict[_Request, Picture | NoPicture]:
    deadline = monotonic() + _SECONDS_PER_BATCH
    batch = {}
    for request in requests:
        report_progress()
        batch[request] = read_picture(request.cell, folder, request.longest_side)
        if monotonic() > deadline:
            break
    return batch


def _as_image(picture: Picture) -> QImage:
    borrowed = QImage(picture.pixels, picture.width, picture.height, QImage.Format.Format_RGBA8888)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _bytes_of(picture: Loaded) -> int:
    return picture.sizeInBytes() if isinstance(picture, QImage) else 0


def draw_picture(painter: QPainter, area: QRect, image: QImage) -> None:
    """Draws the picture as large as fits, in the middle of the area. A small one is enlarged by a whole number."""
    ratio = painter.device().devicePixelRatioF()
    room = area.size() * ratio
    scale = min(room.width() // image.width(), room.height() // image.height())
    if scale >= _CRISP_FROM_SCALE:
        scaled = image.scaled(image.size() * scale, mode=Qt.TransformationMode.FastTransformation)
    else:
        size = image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
        scaled = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    scaled.setDevicePixelRatio(ratio)
    target = QRect(area.topLeft(), scaled.deviceIndependentSize().toSize())
    target.moveCenter(area.center())
    painter.drawImage(target.topLeft(), scaled)
