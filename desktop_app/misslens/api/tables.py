"""The CSV report's tables as DataFrames."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy, deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any

from misslens.api.source_rows import SourceRows
from misslens.reading.engine.file_signatures import FileChanged
from misslens.reading.loading import LoadedData
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cases import LEADING_CASE_COLUMNS, cases_table
from misslens.reports.writers.csv.cells import CsvTable, Undefined
from misslens.reports.writers.csv.tables import csv_tables
from misslens.review.case_rows import first_rows
from misslens.review.identity.keys import CaseKeys

if TYPE_CHECKING:
    import pandas as pd

_CASES = "cases"
_ROLES_IN_TABLES = ("query", "entity", "incident")
"""A table's column of such a name holds values of the source column that has this role."""


class Tables(Mapping[str, "pd.DataFrame"]):
    """Each table is built when it is first asked for. `cases` is listed only if the report is one with cases."""

    def __init__(self, source_rows: SourceRows) -> None:
        self._source_rows = source_rows
        report = source_rows.report
        self._loaded = report.analysis.loaded
        self._builders = csv_tables(report)
        self._built: dict[str, pd.DataFrame] = {}
        # The source is still open, and need not be read again.
        self._indexed_cases = _cases_frame(report) if report.with_cases else None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Tables":
        """The copy has its own DataFrames. It shares the report, which never changes and holds a database."""
        tables = copy(self)
        tables._built = deepcopy(self._built, memo)
        tables._indexed_cases = deepcopy(self._indexed_cases, memo)
        return tables

    @property
    def indexed_cases(self) -> "pd.DataFrame":
        if self._indexed_cases is None:
            with self._source_rows.reopened() as report:
                self._indexed_cases = _cases_frame(report)
        return self._indexed_cases

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self._built:
            self._built[name] = self._build(name)
        return self._built[name]

    def _build(self, name: str) -> "pd.DataFrame":
        if self._loaded is None:
            return _as_frame(self._builders[name]())
        if name == _CASES:
            return self.indexed_cases.reset_index(drop=True)
        table = self._source_rows.made(partial(self._untyped, name))
        _type_roles(table, self._loaded)
        if "id" in table.columns:
            # The figures outlive their file. Without it, there is nothing to join the ids to.
            with suppress(FileChanged), self._source_rows.reopened() as report:
                _type_ids(table, report)
        return table

    def _untyped(self, name: str, report: ReportData) -> "pd.DataFrame":
        if report is not self._source_rows.report:
            # The builders share the JSON, so these spare the next table a reading of its own.
            self._builders = csv_tables(report)
        return _as_frame(self._builders[name]())

    def __contains__(self, name: object) -> bool:
        return name in self._builders

    def get(self, name: str, default: Any = None) -> Any:
        """Unlike indexing, it gives `cases` only if that is listed."""
        if name not in self:
            return default
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._builders)

    def __len__(self) -> int:
        return len(self._builders)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return f"<tables: {', '.join(self)}>"


def _cases_frame(report: ReportData) -> "pd.DataFrame":
    from misslens.api.source_types import SourceTypes

    loaded = report.analysis.loaded
    assert loaded is not None
    table = _as_frame(cases_table(report))
    types = SourceTypes(loaded)
    rows = first_rows(loaded, report.errors_and_reviewed)
    for place, name in enumerate(loaded.columns, start=len(LEADING_CASE_COLUMNS)):
        heading = table.columns[place]
        table[heading] = types.cells(name, table[heading].tolist(), rows)
    _type_ids(table, report)
    index = types.index(rows)
    # A named index is among the columns already, and pandas refuses to join on a name that is both.
    return table.set_axis(index.set_names([None] * index.nlevels), axis="index")


def _type_ids(table: "pd.DataFrame", report: ReportData) -> None:
    """A compound id stays one text. Its parts are among the source's columns."""
    from misslens.api.source_types import SourceTypes

    loaded = report.analysis.loaded
    assert loaded is not None
    id_names = CaseKeys(loaded).id_names
    if len(id_names) == 1:
        table["id"] = SourceTypes(loaded).values(id_names[0], table["id"].tolist())


def _type_roles(table: "pd.DataFrame", loaded: LoadedData) -> None:
    from misslens.api.source_types import SourceTypes, typed_like

    for role in _ROLES_IN_TABLES:
        name = getattr(loaded.settings, role)
        if not name or role not in table.columns:
            continue
        column = SourceTypes(loaded).frame_column(name)
        if column is not None:
            table[role] = typed_like(column, table[role].fillna("").tolist())


def _as_frame(table: CsvTable) -> "pd.DataFrame":
    import pandas as pd

    header, *rows = table
    return pd.DataFrame([_undefined_as_none(row) for row in rows], columns=list(header))


def _undefined_as_none(row: Iterable[object]) -> list[object]:
    return [None if isinstance(cell, Undefined) else cell for cell in row]
