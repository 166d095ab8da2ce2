"""Turning a file's bytes into UTF-8 that DuckDB and the parsers can read."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from misslens.evaluation.refusal import Question, Refusal
from misslens.reading import limits
from misslens.reading.database import Database, tick

CHUNK = 2**19
ENCODINGS = ("utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949")
"""Among all the encodings there are, a few accented names are as likely to be read as Urdu."""


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    """UTF-8, with or without a byte-order mark."""
    has_open_quote: bool
    """Whether some line may end inside quotes."""
    notes: tuple[str, ...] = ()

    def lines(self) -> Iterator[str]:
        size = self.path.stat().st_size
        with self.path.open("rb") as raw, io.TextIOWrapper(raw, "utf-8-sig", newline="") as stream:
            try:
                for number, line in enumerate(iter(lambda: stream.readline(limits.LINE_BYTES + 1), ""), 1):
                    if len(line) > limits.LINE_BYTES:
                        raise limits.long_line(self.name, number)
                    if not number % 20_000:
                        tick(raw.tell() / size)
                    yield line
            except UnicodeDecodeError as error:
                raise _undecodable(self.name, "UTF-8", error) from None


def _odd_quotes(chunk: bytes, inside: bool) -> tuple[bool, bool]:
    """Whether a line ends after an odd number of quotes, and whether the chunk does."""
    if not inside and b'"' not in chunk:
        return False, False
    data = np.frombuffer(chunk, np.uint8)
    marks = data[(data == 34) | (data == 10) | (data == 13)]
    odd = np.logical_xor.accumulate(np.append(inside, marks == 34))
    return bool((odd[1:] & (marks != 34)).any()), bool(odd[-1])


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb", buffering=0) as stream:
        while chunk := stream.read(CHUNK):
            tick()
            yield chunk


def _undecodable(name: str, encoding: str, error: UnicodeDecodeError) -> Question:
    near = error.object[max(0, error.start - 20) : error.end + 20].decode("ascii", "replace").splitlines()
    return Question(
        f"{name} is not all {encoding} text, near “{' '.join(near)}”.",
        "Name its encoding with --encoding, or save it again as UTF-8.",
        [(f"Read it as {name}", {"encoding": name}) for name in ("cp1252", "cp1250", "cp1251", "latin-1")],
    )


def text_file(database: Database, name: str, path: Path, encoding: str | None) -> TextFile:
    """One pass finds the text that tells the encoding, however deep it lies, and any open quote."""
    sample, has_open_quote, inside = b"", False, False
    for number, chunk in enumerate(_chunks(path)):
        if not has_open_quote:
            has_open_quote, inside = _odd_quotes(chunk, inside)
        if not number and chunk[:2000].count(0) > 4:
            sample = chunk[:4096].rpartition(b"\n")[0] or chunk[:4096]
            sample = sample[: len(sample) // 4 * 4]
        elif not sample and not chunk.isascii():
            sample = _odd_lines(path, number * CHUNK)
    guessed = None
    if encoding is None:
        match = from_bytes(sample, cp_isolation=list(ENCODINGS), preemptive_behaviour=False).best()
        if match is None:
            raise Refusal(
                f"{name} is not a table of text: it holds binary data, or an unusual encoding.",
                "Export it as CSV or Parquet, or name the encoding with --encoding.",
            )
        guessed = match.encoding
    try:
        codec = codecs.lookup(encoding or guessed or "")
        "".encode(codec.name)
    except LookupError:
        raise Refusal(f"There is no encoding “{encoding}”.", "Give --encoding a name such as cp1252.") from None
    if codec.name in ("utf-8", "utf-8-sig"):
        return TextFile(name, path, has_open_quote)
    target = database.scratch_file()
    try:
        with target.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(codecs.iterdecode(_chunks(path), codec.name))
    except UnicodeDecodeError as error:
        raise _undecodable(name, codec.name, error) from None
    is_guess = guessed and not guessed.startswith("utf")
    return TextFile(name, target, True, (f"{name} was read as {codec.name} text.",) if is_guess else ())


def _odd_lines(path: Path, offset: int) -> bytes:
    """Whole lines from around `offset` that are not plain ASCII."""
    start = max(0, offset - CHUNK)
    with path.open("rb") as stream:
        stream.seek(start)
        lines = stream.read(3 * CHUNK).splitlines()
        lines = lines[bool(start) : -1 if stream.read(1) else None]
    return b"\n".join([line for line in lines if not line.isascii()][:200])


def unpacked(database: Database, name: str, path: Path) -> Path:
    allowed = min(limits.UNPACKED_BYTES, max(limits.FREELY_UNPACKED_BYTES, limits.PACKING_RATIO * path.stat().st_size))
    target, since_line_end = database.scratch_file(), 0
    try:
        with gzip.open(path) as packed, target.open("wb") as stream:
            while chunk := packed.read(CHUNK):
                tick()
                stream.write(chunk)
                since_line_end = 0 if b"\n" in chunk or b"\r" in chunk else since_line_end + len(chunk)
                if stream.tell() > allowed or since_line_end > limits.WHOLE_DOCUMENT_BYTES:
                    raise Refusal(
                        f"{name} unpacks to more than {stream.tell() // 2**20:,} MB, past the limit for a file of "
                        "its size. Unpack it yourself, or save it as Parquet."
                    )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Refusal(f"{name} is a damaged gzip file ({error}). Copy or export it again.") from None
    return target
