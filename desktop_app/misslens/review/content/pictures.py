"""Reads local pictures, within limits of size."""

import stat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from misslens.review.content.picture_paths import local_path

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_MEGABYTES = 50
MOST_MEGAPIXELS = 64
_RASTER_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM")
_DEEP_MODES = ("I", "F")
"""Pillow's modes of more than eight bits a pixel begin so."""


class Picture(NamedTuple):
    """Upright pixels, row by row, with four bytes for each: red, green, blue and opacity."""

    pixels: bytes
    width: int
    height: int


class NoPicture(NamedTuple):
    """Why a cell's picture cannot be shown."""

    headline: str
    """Two or three words, for a thumbnail."""
    reason: str


_TOO_MANY_PIXELS = NoPicture("too large", f"Pictures of more than {MOST_MEGAPIXELS} megapixels are not shown.")


def read_picture(cell: str, folder: Path, longest_side: int) -> Picture | NoPicture:
    """The picture that a cell names, made smaller if need be. A relative path starts in the folder."""
    if not cell.strip():
        return NoPicture("no picture", "This case names no picture.")
    path = local_path(cell, folder)
    if path is None:
        return NoPicture("not fetched", "URLs and network paths are never fetched.")
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return NoPicture("not found", f"There is no file at {path}.")
    except OSError as error:
        return NoPicture("unreadable", f"The file cannot be read: {error.strerror}.")
    if not stat.S_ISREG(status.st_mode):
        return NoPicture("not a file", "This is not an ordinary file.")
    if status.st_size > MOST_MEGABYTES * 10**6:
        return NoPicture("too large", f"Files of more than {MOST_MEGABYTES} MB are not shown.")
    return _decode(path, longest_side)


def _decode(path: Path, longest_side: int) -> Picture | NoPicture:
    from PIL import Image, ImageOps, UnidentifiedImageError

    Image.init()
    formats = [name for name in _RASTER_FORMATS if name in Image.OPEN]
    try:
        with Image.open(path, formats=formats) as stored:
            if stored.width * stored.height > MOST_MEGAPIXELS * 10**6:
                return _TOO_MANY_PIXELS
            # A JPEG can be decoded at a fraction of its size, which is several times quicker.
            stored.draft(None, (longest_side, longest_side))
            ImageOps.exif_transpose(stored, in_place=True)
            picture = _with_eight_bits(stored)
            picture.thumbnail((longest_side, longest_side))
            return Picture(picture.convert("RGBA").tobytes(), picture.width, picture.height)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning, MemoryError):
        return _TOO_MANY_PIXELS
    except PermissionError as error:
        return NoPicture("unreadable", f"The file cannot be read: {error.strerror}.")
    except UnidentifiedImageError:
        return NoPicture("not a picture", "The file is not a PNG, JPEG, GIF, BMP, WebP, TIFF or PPM picture.")
    except Exception:
        # Pillow's decoders raise errors of many types on a damaged file.
        return NoPicture("damaged", "The picture is damaged.")


def _with_eight_bits(picture: "Image") -> "Image":
    """In a mode that can be resampled. Scans of 16 bits are stretched, where Pillow would clip them to white."""
    from PIL import Image

    if not picture.mode.startswith(_DEEP_MODES):
        is_ready = picture.mode in ("L", "RGB") and not picture.has_transparency_data
        return picture if is_ready else picture.convert("RGBA")
    levels = np.nan_to_num(np.array(picture, np.float32), copy=False, posinf=0, neginf=0)
    levels -= levels.min()
    levels *= 255 / (levels.max() or 1)
    return Image.fromarray(levels.round().astype(np.uint8))
