"""Turning a file's bytes into UTF-8 that DuckDB and the parsers can read."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, Lease
from misslens.reading.formats.text_encoding import (
    codec_name,
    detect_encoding,
    sample_for_detection,
    undecodable_question,
)

CHUNK_BYTES = 2**19
QUICK_IN_PYTHON_BYTES = 2**18
"""Python reads a smaller file in less time than it takes to learn whether DuckDB can."""
_LINES_PER_REPORT = 2000
_SURELY_SHORT_LINE = limits.LINE_BYTES // 4
"""A character takes at most four bytes."""
_QUOTE = ord('"')
_LINE_FEED = ord("\n")
_CARRIAGE_RETURN = ord("\r")


@dataclass(frozen=True)
class TextFile:
    """A text file that is ready to be parsed."""

    name: str
    path: Path
    """The file itself or a converted copy: UTF-8, with or without a byte-order mark."""
    encoding: str
    """The encoding that the original file was read in."""
    has_open_quote: bool
    """Whether some line may end inside quotes."""
    notes: tuple[str, ...] = ()
    leases: tuple[Lease, ...] = ()
    """These keep a converted copy alive."""

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def read_start(self, characters: int) -> str:
        """The beginning of the text, for telling its format. Undecodable bytes are left for the parser to report."""
        with self.path.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(characters)

    def read_end(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(max(0, self.size - size))
            return stream.read()

    def lines(self) -> Iterator[str]:
        """The lines, each with its line end as written."""
        size = self.size
        with self.path.open("rb") as raw, io.TextIOWrapper(raw, "utf-8-sig", newline="") as stream:
            read_line = partial(stream.readline, limits.LINE_BYTES + 1)
            try:
                for line_number, line in enumerate(iter(read_line, ""), start=1):
                    if len(line) > _SURELY_SHORT_LINE and len(line.encode()) > limits.LINE_BYTES:
                        raise limits.line_too_long(self.name, line_number)
                    if line_number % _LINES_PER_REPORT == 0:
                        report_progress(raw.tell() / size)
                    yield line
            except UnicodeDecodeError as error:
                raise undecodable_question(self.name, "UTF-8", error) from None


class _QuoteTracker:
    """Follows the chunks of a file to learn whether any line ends after an odd number of quotes."""

    def __init__(self) -> None:
        self.has_open_quote = False
        self._is_inside_quotes = False

    def feed(self, chunk: bytes) -> None:
        if self.has_open_quote:
            return
        if not self._is_inside_quotes and b'"' not in chunk:
            return
        data = np.frombuffer(chunk, np.uint8)
        marks = data[(data == _QUOTE) | (data == _LINE_FEED) | (data == _CARRIAGE_RETURN)]
        is_quote = marks == _QUOTE
        # The first element carries over the state in which the previous chunk ended.
        is_inside = np.logical_xor.accumulate(np.append(self._is_inside_quotes, is_quote))
        self.has_open_quote = bool((is_inside[1:] & ~is_quote).any())
        self._is_inside_quotes = bool(is_inside[-1])


def open_text_file(database: Database, name: str, path: Path, stated_encoding: str | None) -> TextFile:
    """One pass finds any open quote, and the text that tells the encoding, however deep in the file it lies."""
    quotes = _QuoteTracker()
    sample = b""
    offset = 0
    for chunk in _read_chunks(path):
        # JSON is full of quotes, which would take long to follow, and its readers do not ask.
        if offset == 0 and chunk.removeprefix(codecs.BOM_UTF8).startswith(b"{"):
            quotes.has_open_quote = True
        quotes.feed(chunk)
        if not sample and not stated_encoding:
            sample = sample_for_detection(path, chunk, offset)
        offset += len(chunk)

    encoding = "utf-8"
    if stated_encoding:
        encoding = codec_name(stated_encoding)
    elif sample:
        encoding = codec_name(detect_encoding(name, sample))
    if encoding in ("utf-8", "utf-8-sig"):
        return TextFile(name=name, path=path, encoding=encoding, has_open_quote=quotes.has_open_quote)

    notes: tuple[str, ...] = ()
    if not stated_encoding and not encoding.startswith("utf"):
        notes = (f"{name} was read as {encoding} text. If its accents or letters look wrong, name its encoding.",)
    return _convert_to_utf8(database, name, path, encoding, notes)


def _convert_to_utf8(database: Database, name: str, path: Path, encoding: str, notes: tuple[str, ...]) -> TextFile:
    copy = database.lease()
    # In other encodings the byte of a quote can be part of another character, so the copy is checked anew.
    quotes = _QuoteTracker()
    try:
        with copy.path.open("wb") as stream:
            for text in codecs.iterdecode(_read_chunks(path), encoding):
                chunk = text.encode()
                stream.write(chunk)
                quotes.feed(chunk)
    except UnicodeError as error:
        raise undecodable_question(name, encoding, error) from None
    return TextFile(
        name=name, path=copy.path, encoding=encoding, has_open_quote=quotes.has_open_quote, notes=notes, leases=(copy,)
    )


def _read_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb", buffering=0) as stream:
        for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
            report_progress()
            yield chunk
