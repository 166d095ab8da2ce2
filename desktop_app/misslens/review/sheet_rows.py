"""Reads the rows of a filled-in review sheet, and checks each."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import name_key
from misslens.evaluation.data.counts import CELL_NAMES
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.labels.case_review import FINDINGS, VERDICTS
from misslens.reading.engine.database import Database
from misslens.reading.engine.table import Table
from misslens.reading.formats.opening import open_table
from misslens.reading.loading import LoadedData
from misslens.review.identity.respelling import may_become
from misslens.review.label_classes import LabelClasses
from misslens.review.sheet_checks import CHECK_COLUMN, SentCase
from misslens.review.sheet_columns import OUTCOME_COLUMN, SHEET_COLUMNS, review_column_name
from misslens.settings.settings import Settings

WORKSHEET_NAME = "Review"

_REVIEW_COLUMNS = ("verdict", "cause", "note")
_FURTHER_COLUMNS = ("other_causes", "right_label", "declined_causes")
"""They hold parts of a review too, but a sheet need not have them."""
_LABEL_BY_OUTCOME = {
    CELL_NAMES["tp"]: POSITIVE,
    CELL_NAMES["fn"]: POSITIVE,
    CELL_NAMES["fp"]: NEGATIVE,
    CELL_NAMES["tn"]: NEGATIVE,
    "unlabelled": UNKNOWN,
}
_FORMULA_GUARD = re.compile(r"^'(?='*[-=+@\t\r])")
"""Exports put an apostrophe before text that a spreadsheet would run as a formula."""


class SheetRow(NamedTuple):
    """One row of a review sheet. The uid of an imported review is made from these names and cells, in this order."""

    id: str = ""
    verdict: str = ""
    cause: str = ""
    note: str = ""
    reviewer: str = ""
    time: str = ""
    """Only an export of existing reviews has this column."""
    other_causes: str = ""
    right_label: str = ""
    declined_causes: str = ""

    @property
    def holds_review(self) -> bool:
        return any(getattr(self, name) for name in (*_REVIEW_COLUMNS, *_FURTHER_COLUMNS))

    @property
    def for_digest(self) -> dict[str, str]:
        """Without the further columns while they are empty, so that a sheet from before them keeps its uids."""
        return {name: cell for name, cell in self._asdict().items() if cell or name not in _FURTHER_COLUMNS}


class ReturnedRow(NamedTuple):
    """A row that holds a review, with what is known of the row that was sent."""

    place: str
    """The words by which a message names the row."""
    cells: SheetRow
    """With the id as it was sent, if the row has a check."""
    sent: SentCase | None
    """None if the row has no check."""
    label_shown: int | None
    source_cells: dict[str, str] | None = None
    """The data's own cells, as a sheet that was sent out showed them."""


def read_sheet_rows(
    path: Path, loaded: LoadedData, source_columns: Sequence[str] = (), *, among_runs: bool = False
) -> list[ReturnedRow]:
    """The rows that hold a review, with their cells in these columns of the data.

    A sheet without checks goes by its ids alone, unless `among_runs`, where only its cells can tell which run it is of.
    """
    label_column = _label_column_in_sheet(loaded)
    own_names = (*SHEET_COLUMNS, OUTCOME_COLUMN, CHECK_COLUMN)
    source_names = [name for name in source_columns if name_key(name) not in own_names]
    row_columns = _row_columns(loaded)
    classes = LabelClasses.of(loaded.labelling)
    with closing(Database()) as database:
        table = _open_sheet(database, path)
        has_checks = table.has_column(CHECK_COLUMN)
        all_rows = _read_cells(table, [*row_columns, CHECK_COLUMN, OUTCOME_COLUMN, label_column, *source_names])

    rows = []
    for index, cell_by_name in enumerate(all_rows):
        row = SheetRow._make(_without_guard(cell_by_name[name]) for name in row_columns)
        if not row.holds_review:
            continue
        place = table.describe_row(index)
        row = row._replace(verdict=_parse_verdict(place, row.verdict))
        if cell_by_name[CHECK_COLUMN]:
            # In a sheet that was sent out, a column called time is one of the data's.
            row = row._replace(time="")
        if row.right_label:
            row = _with_right_label_checked(place, row, classes)
        if not row.id:
            raise InputError(f"{place}, has a review but no id. Nothing was imported.")
        source_cells = {name: _without_guard(cell_by_name[name]) for name in source_names}
        if cell_by_name[CHECK_COLUMN]:
            sent = _verify_check(place, row.id, cell_by_name[CHECK_COLUMN])
            rows.append(ReturnedRow(place, row._replace(id=sent.id), sent, sent.label, source_cells))
        else:
            label = _label_shown(loaded, cell_by_name[OUTCOME_COLUMN], cell_by_name[label_column])
            # Here a column called time may be the review's.
            source_cells = {name: cell for name, cell in source_cells.items() if name_key(name) != "time"}
            # A row whose check was emptied may have been given another id.
            is_as_sent = among_runs and not has_checks and any(source_cells.values())
            rows.append(ReturnedRow(place, row, None, label, source_cells if is_as_sent else None))
    return rows


def _row_columns(loaded: LoadedData) -> list[str]:
    """The column of each field of a `SheetRow`."""
    return [review_column_name(name, loaded.columns) if name in _FURTHER_COLUMNS else name for name in SheetRow._fields]


def is_blank_sheet(path: Path, loaded: LoadedData) -> bool:
    """Whether the file is surely a review sheet that nobody has filled in, or else holds nothing."""
    if path.stat().st_size == 0:
        return True
    try:
        with closing(Database()) as database:
            # Read as data, the header shows even if the sheet has no cases.
            headless = open_table(database, path, Settings(quotes="keep", pad_rows=True, header_row=0))
            if len(headless.sheets) > 1:
                return False
            if len(headless.sample) == 1:
                return headless.sample[0][: len(SHEET_COLUMNS)] == SHEET_COLUMNS
            further_columns = [review_column_name(name, loaded.columns) for name in _FURTHER_COLUMNS]
            rows = _read_cells(_open_sheet(database, path), [*_REVIEW_COLUMNS, *further_columns])
    except InputError:
        return False
    return not any(any(row.values()) for row in rows)


def _open_sheet(database: Database, path: Path) -> Table:
    try:
        table = open_table(database, path, Settings(quotes="keep", pad_rows=True))
    except Question as question:
        # The reviewer may have added worksheets of their own.
        if not any(answer.get("sheet") == WORKSHEET_NAME for _label, answer in question.choices):
            raise
        table = open_table(database, path, Settings(sheet=WORKSHEET_NAME))
    if not table.has_column("id") or not any(table.has_column(name) for name in _REVIEW_COLUMNS):
        needed = ", ".join(SHEET_COLUMNS)
        raise InputError(
            f"{path.name} is not a review sheet: it needs the columns {needed}, and has {quoted_list(table.names)}."
        )
    return table


def _read_cells(table: Table, names: Sequence[str]) -> list[dict[str, str]]:
    """Each row's cells by these names. Those of a column that the sheet lacks are empty."""
    column_by_name = {name: table.find_column(name) for name in names if table.has_column(name)}
    select_list = ", ".join(table.trimmed_sql(column) for column in column_by_name.values())
    rows = table.database.rows(f"SELECT {select_list} FROM {table.hold(column_by_name.values())}")
    empty_row = dict.fromkeys(names, "")
    return [empty_row | dict(zip(column_by_name, cells, strict=True)) for cells in rows]


def _without_guard(cell: str) -> str:
    return _FORMULA_GUARD.sub("", cell)


def _verify_check(place: str, returned_id: str, check: str) -> SentCase:
    sent = SentCase.from_check(check)
    if sent is None:
        raise InputError(
            f"{place}, has a changed {CHECK_COLUMN} cell, so its case is not certain. Nothing was imported. "
            "Copy that cell from the sheet as it was sent."
        )
    # A workbook's cells are written without a guard, so an apostrophe there is the id's own.
    if not may_become(sent.id, returned_id) and returned_id != _without_guard(sent.id):
        raise InputError(
            f"{place}, has the id {quoted(returned_id)}, but was sent as case {quoted(sent.id)}. Nothing was imported. "
            f"If some columns were sorted without the others, undo that. Otherwise put the id back or, if the review "
            f"is of {quoted(returned_id)}, empty the row's {CHECK_COLUMN} cell."
        )
    return sent


def _label_column_in_sheet(loaded: LoadedData) -> str:
    name = loaded.settings.label or ""
    if name_key(name) in (*SHEET_COLUMNS, OUTCOME_COLUMN):
        return f"source_{name}"
    return name


def _label_shown(loaded: LoadedData, outcome: str, label_text: str) -> int | None:
    """The label that a row without a check shows, if its outcome and its label cell agree.

    They disagree if the reviewer has corrected the cell, or if another class has been made positive since.
    """
    label = _LABEL_BY_OUTCOME.get(name_key(outcome))
    if label is None or label != loaded.labelling.meaning(label_text):
        return None
    return label


def _with_right_label_checked(place: str, row: SheetRow, classes: LabelClasses) -> SheetRow:
    """Naming the right label is enough to say that the label is wrong."""
    if row.verdict not in ("", "label-wrong"):
        raise InputError(
            f"{place}, names a right label but has the verdict {quoted(row.verdict)}. Nothing was imported. "
            "Write label-wrong, or empty the right label."
        )
    # An export may name a class that has since left the data.
    if not row.time:
        try:
            classes.check_is_label(row.right_label)
        except InputError as error:
            raise InputError(f"{place}: {error.cause} Nothing was imported.") from None
    return row._replace(verdict="label-wrong", right_label=classes.spell(row.right_label))


def _parse_verdict(place: str, text: str) -> str:
    verdict = re.sub("[ _]", "-", name_key(text))
    if verdict not in ("", *VERDICTS, *FINDINGS):
        raise InputError(
            f"{place}, has the verdict {quoted(text)}. Nothing was imported. Write "
            f"{', '.join(VERDICTS)} or, for a case without a label, {' or '.join(FINDINGS)}."
        )
    return verdict
