"""Opening a file or a folder of parts. A file's content decides its format, not its name."""

from dataclasses import replace
from pathlib import Path

from misslens.core.errors import InputError, Question
from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, Lease
from misslens.reading.engine.file_signatures import FileSignatures
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TablePart
from misslens.reading.formats.closed_formats import PROBED_BYTES, check_format_is_open
from misslens.reading.formats.csv.delimited import read_delimited
from misslens.reading.formats.folders import check_same_columns, part_files, with_file_column, with_partition_columns
from misslens.reading.formats.gzip_files import GZIP_MAGIC, unpack_gzip
from misslens.reading.formats.json.json_files import is_json, read_json
from misslens.reading.formats.lists.list_columns import with_list_columns
from misslens.reading.formats.numpy_files import NPY_MAGIC, read_npy, read_npz
from misslens.reading.formats.parquet import read_parquet
from misslens.reading.formats.text_files import open_text_file
from misslens.reading.formats.zip_files import ZIP_MAGIC, ZipKind, question_within, unpack_table, zip_kind
from misslens.settings.settings import Settings

_PARQUET_MAGIC = b"PAR1"
_WORKBOOK_MAGICS = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")


def open_table(database: Database, path: Path, settings: Settings) -> Table:
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the name and the folder.")
        files = part_files(path)
        signatures = FileSignatures(files)
        if path.is_dir():
            parts = _open_folder(database, path, files, settings)
        else:
            parts = [_open_file(database, path.name, path, settings)]
        return with_list_columns(Table(database, path.name, parts, signatures=signatures))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except UnicodeError:
        raise InputError(f"{path.name} holds text that is not valid Unicode. Save it again as UTF-8.") from None
    except MemoryError:
        raise limits.out_of_memory(path.name) from None


def _open_folder(database: Database, folder: Path, files: list[Path], settings: Settings) -> list[TablePart]:
    if not files:
        raise InputError(f"The folder {folder} holds no part files.")
    parts = []
    for file in files:
        name = str(file.relative_to(folder.parent))
        part = _open_file(database, name, file, settings)
        parts.append(with_partition_columns(part, file.relative_to(folder)))
    check_same_columns(folder, files, parts)
    return [with_file_column(part, file.relative_to(folder)) for part, file in zip(parts, files, strict=True)]


def _open_file(database: Database, name: str, path: Path, settings: Settings) -> TablePart:
    report_progress()
    if not path.is_file():
        raise InputError(f"{name} is not an ordinary file. Save the data to a file first.")
    magic = _read_magic(path)
    if magic.startswith(GZIP_MAGIC):
        return _read_copy(database, name, unpack_gzip(database, name, path), settings)
    if magic.startswith(ZIP_MAGIC) and zip_kind(name, path) is ZipKind.ARCHIVE:
        return _read_archive(database, name, path, settings)
    return _read_by_format(database, name, path, settings)


def _read_archive(database: Database, name: str, path: Path, settings: Settings) -> TablePart:
    member = unpack_table(database, name, path, settings.sheet)
    try:
        return _read_copy(database, f"{name}/{member.name}", member.copy, replace(settings, sheet=member.sheet))
    except Question as question:
        raise question_within(member, question) from None


def _read_copy(database: Database, name: str, copy: Lease, settings: Settings) -> TablePart:
    part = _read_by_format(database, name, copy.path, settings)
    if part.is_stored:
        return part
    return replace(part, leases=(*part.leases, copy))


def _read_by_format(database: Database, name: str, path: Path, settings: Settings) -> TablePart:
    magic = _read_magic(path)
    if magic.startswith(NPY_MAGIC):
        return read_npy(database, name, path)
    kind = zip_kind(name, path) if magic.startswith(ZIP_MAGIC) else None
    if kind is ZipKind.ARRAYS:
        return read_npz(database, name, path, settings.sheet)
    if kind is ZipKind.ARCHIVE:
        raise InputError(f"{name} is a zip archive inside another archive. Unpack it first.")
    check_format_is_open(name, magic)
    if magic.startswith(_PARQUET_MAGIC):
        return read_parquet(database, name, path)
    if magic.startswith(_WORKBOOK_MAGICS):
        from misslens.reading.formats.sheets.workbooks import read_workbook

        return read_workbook(database, name, path, settings)
    file = open_text_file(database, name, path, settings.encoding)
    if is_json(file):
        return read_json(database, file, settings)
    return read_delimited(database, file, settings)


def is_parquet(path: Path) -> bool:
    """Whether it is one Parquet file, neither packed nor a folder."""
    return path.is_file() and _read_magic(path).startswith(_PARQUET_MAGIC)


def _read_magic(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(PROBED_BYTES)
