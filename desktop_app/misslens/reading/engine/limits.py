"""The limits past which input is rejected at once. Each is far above real use."""

import psutil

from misslens.core.errors import InputError

MEGABYTE = 2**20

LINE_BYTES = 2_000_000
COLUMNS = 5_000
NESTING = 32
COLUMNS_PER_LIST = 32
LIST_COLUMNS = 128
"""The most columns that all the lists of a table give. Further lists stay whole."""
UNPACKED_BYTES = 32 * 2**30
FREELY_UNPACKED_BYTES = 256 * MEGABYTE
PACKING_RATIO = 500
"""Past `FREELY_UNPACKED_BYTES`, a gzip or zip file may unpack to this many times its packed size."""
WHOLE_DOCUMENT_BYTES = 2**30
"""For what must be parsed in one piece: a JSON document, or an unpacked workbook."""
PART_FILES = 10_000
LABEL_VALUES = 1_000
POSITIVES = 2_000_000
"""The most that are fetched from an engine."""
GROUPS = 200_000
"""An engine groups the scores finely enough to give about this many counted rows, and never more than `MOST_GROUPS`."""
MOST_GROUPS = 2_000_000
BYTES_PER_ROW = 40
"""The least memory that evaluating one row takes."""


def check_columns(name: str, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {COLUMNS:,}. Export only those you need.")


def check_document_size(name: str, size: int, *, better_formats: str) -> None:
    if size > WHOLE_DOCUMENT_BYTES:
        megabytes = WHOLE_DOCUMENT_BYTES // MEGABYTE
        raise InputError(f"{name} holds more than {megabytes:,} MB. Save it as {better_formats}.")


def check_unpacked_size(name: str, unpacked_bytes: int, *, packed_bytes: int) -> None:
    allowed_by_ratio = max(FREELY_UNPACKED_BYTES, PACKING_RATIO * packed_bytes)
    allowed_bytes = min(UNPACKED_BYTES, allowed_by_ratio)
    if unpacked_bytes > allowed_bytes:
        raise InputError(
            f"{name} unpacks to more than {allowed_bytes // MEGABYTE:,} MB, past the limit for a file of "
            "its size. Unpack it yourself, or save it as Parquet."
        )


def check_memory(name: str, rows: float) -> None:
    if rows * BYTES_PER_ROW > psutil.virtual_memory().total:
        raise out_of_memory(name)


def check_positives(name: str, positives: int) -> None:
    if positives > POSITIVES:
        raise InputError(
            f"{name} has {positives:,} positives. Each is fetched, and the limit is {POSITIVES:,}.",
            "Check --positive, or keep fewer rows with --where, --from or --until.",
        )


def too_many_groups(name: str) -> InputError:
    return InputError(
        f"The rows of {name} fall into more than {MOST_GROUPS:,} groups of score, slice, day and weight, "
        "which is the limit.",
        "Use fewer slices, or keep fewer rows with --where, --from or --until.",
    )


def line_too_long(name: str, line_number: int) -> InputError:
    return InputError(
        f"{name}, line {line_number:,}, is longer than the limit of {LINE_BYTES:,} bytes. "
        "Check that the file is a table with one case a line."
    )


def out_of_memory(name: str) -> InputError:
    return InputError(
        f"{name} will not fit in this machine's memory. Export fewer rows, or group them by score and label "
        "and use the count as a weight."
    )
