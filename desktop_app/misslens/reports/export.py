"""Writing reports to disk: all files or none, and never over a source."""

import csv
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from misslens.analysis.analysis import is_project
from misslens.analysis.queues import Selection, queue
from misslens.evaluation.refusal import Refusal
from misslens.project.atomic import replacing, unwritable
from misslens.reports.dossier import Dossier
from misslens.reports.sheets import Sheet, review_sheet, sheets_of

_FORMULA = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?")


def inert(value: Any) -> str:
    """A cell that no spreadsheet runs as a formula. Numbers stay numbers."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _write_csv(sheet: Callable[[], Sheet], path: Path) -> None:
    # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream:
        csv.writer(stream).writerows(map(inert, row) for row in sheet())


def _write_pdf(dossier: Dossier, path: Path) -> None:
    from misslens.reports.pdf_report import as_pdf

    path.write_bytes(as_pdf(dossier))


def check_targets(sources: Iterable[Path], paths: Iterable[Path]) -> None:
    sources = [source.resolve() for source in sources if source.exists()]
    for path in paths:
        if path.is_dir():
            raise Refusal(f"{path} is a folder. Name a file.")
        same = path.exists() and any(map(path.samefile, sources))
        if same or is_project(path) or any(map(path.resolve().is_relative_to, sources)):
            raise Refusal(f"Writing {path} would change the data or a project. Choose another name or folder.")


def _write(writers: dict[Path, Callable[[Path], None]]) -> list[Path]:
    with ExitStack() as drafts:
        for path, write in writers.items():
            write(drafts.enter_context(replacing(path)))
    return list(writers)


def export(dossier: Dossier, pdf: Path | None, csv_folder: Path | None) -> list[Path]:
    writers: dict[Path, Callable[[Path], None]] = {pdf: partial(_write_pdf, dossier)} if pdf else {}
    if csv_folder:
        writers |= {csv_folder / f"{name}.csv": partial(_write_csv, one) for name, one in sheets_of(dossier).items()}
    check_targets(dossier.files, writers)
    if csv_folder:
        try:
            csv_folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(csv_folder, error) from None
    return _write(writers)


def export_sheet(dossier: Dossier, selection: Selection, path: Path) -> int:
    """Writes a queue as a review sheet, and returns its number of cases."""
    assert dossier.analysis.loaded is not None
    check_targets(dossier.files, [path])
    handles = queue(dossier.analysis.loaded, dossier.evaluation, selection)
    _write({path: partial(_write_csv, partial(review_sheet, dossier, handles, blind=selection.kind == "audit"))})
    return len(handles)
