"""A table of one or more parts, whose columns are read only when they are needed."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from misslens.core.arrays import Array, Mask
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import PADDING, name_key
from misslens.reading.engine.answers import EngineAnswers
from misslens.reading.engine.column_cache import ColumnCache
from misslens.reading.engine.counted_part import CountedPart
from misslens.reading.engine.database import Database, sql_literal
from misslens.reading.engine.derived_columns import DerivedColumn, DerivedColumns
from misslens.reading.engine.file_signatures import FileSignatures
from misslens.reading.engine.passes import Passes, numbered_list
from misslens.reading.engine.sheet_rows import describe_sheet_row
from misslens.reading.engine.stacked_parts import StackedParts
from misslens.reading.engine.table_part import SHEET, TEXT, TablePart

T = TypeVar("T")
SAMPLE_ROWS = 1000
SMALL_BYTES = 8 * 2**20
"""Below this size, holding every column at once is quicker than choosing."""
PACKED_BYTES = 256 * 2**20
"""From this size on, holding every column as it is would take more memory than all the rest."""

_MIN_SAMPLE_ROWS = 20
_SAMPLE_CELLS = 50_000
_MAX_PART_NOTES = 4
_MAX_NAMES_LISTED = 30


class MatchingCell(NamedTuple):
    """A cell that a message points to."""

    row_number: int
    """Counted from 1."""
    text: str


class Table:
    """The rows of a file, a folder of parts or a DataFrame.

    Rows are counted from 0, in file order, and SQL names the columns c0, c1 … A column is *held* once it has been
    copied from the file into the database.
    """

    _REMEDY_FOR_NO_ROWS = "Export the data again."

    def __init__(
        self,
        database: Database,
        name: str,
        parts: Sequence[TablePart],
        notes: Sequence[str] = (),
        signatures: FileSignatures | None = None,
        derived: Sequence[DerivedColumn] = (),
    ) -> None:
        self.database = database
        self.name = name
        self.signatures = signatures or FileSignatures()
        self.cache = ColumnCache()
        self.counted: CountedPart | None = None
        """None unless an engine has counted some of its rows in place of sending them."""
        self.answers: EngineAnswers[Table] | None = None
        """None unless it has counted rows."""
        self.is_first_rows = False
        """Whether it only shows how a larger table in an engine begins, so that roles can be guessed."""

        first_part = parts[0]
        written_names = [written.strip() for written in first_part.names]
        self.names = tuple(written or f"column {column + 1}" for column, written in enumerate(written_names))
        self.names += tuple(column.name for column in derived)
        self.names_in_file = dict(first_part.names_in_file)
        """The file's own name for each column that is read under another, by that other name."""
        self._derived = DerivedColumns(derived, first_index=len(written_names))
        self.derived_columns = first_part.derived_columns.union(self._derived.by_index)
        """The columns that no file holds: a folder's file name, and the items of lists."""
        self.file_column = first_part.file_column
        """The column that names each row's file. None unless the table is a folder."""
        self.unnamed_columns = frozenset(column for column, written in enumerate(written_names) if not written)
        self.separator = first_part.separator
        self.sheets = first_part.sheets
        are_all_sheets = all(part.sheet_rows for part in parts)
        self.sheet_rows = tuple(rows for part in parts for rows in part.sheet_rows if are_all_sheets)
        self.empty_lines = first_part.empty_lines
        self.encoding: str | None = first_part.encoding
        """The text encoding, detected or stated, of the file or of a folder's first part. None if it is not text."""
        self.origins = _column_origins(first_part) + (SHEET,) * len(derived)
        """What wrote each column, which tells how it writes numbers. A list, like a sheet, has decimal points."""

        self._stack = StackedParts(parts)
        self.types = self._stack.types + tuple(column.sql_type for column in derived)
        self._table_notes = tuple(notes)
        self.passes = Passes(database, name, self._stack, self._derived, self.signatures)

        if not self.names:
            raise InputError(f"{name} is empty: it has no rows. Export the data again.")
        if len(parts) == 1 and first_part.is_stored and not derived:
            self.passes.take_as_held(first_part.sql, self.all_columns)
        elif self.size < SMALL_BYTES and not derived:
            self.hold(self.all_columns)
        if not self.sample:
            raise InputError(f"{name} has column names but no rows. {self._REMEDY_FOR_NO_ROWS}")

    @property
    def size(self) -> int:
        """The bytes that a pass over the files must read."""
        return sum(part.size for part in self._stack.parts)

    @property
    def all_columns(self) -> range:
        """The indexes of all the columns."""
        return range(len(self.names))

    @property
    def written_columns(self) -> list[int]:
        """The indexes of the columns that are not derived."""
        return [column for column in self.all_columns if column not in self.derived_columns]

    @property
    def notes(self) -> tuple[str, ...]:
        """What the analyst should know about how the table was read."""
        part_notes: list[str] = []
        for part in self._stack.parts:
            part_notes.extend(part.notes)
        notes = [*self._table_notes, *part_notes[:_MAX_PART_NOTES]]
        left_out = len(part_notes) - _MAX_PART_NOTES
        if left_out > 0:
            notes.append(f"{left_out:,} more such remarks on {self.name} are left out.")
        return tuple(notes)

    def with_derived(self, derived: Sequence[DerivedColumn]) -> "Table":
        """The same rows with these columns after their own."""
        return type(self)(self.database, self.name, self._stack.parts, self._table_notes, self.signatures, derived)

    def rename(self, column: int, name: str) -> None:
        """Only for a table that was just opened, and is not yet in use."""
        self.names_in_file[name] = self.names[column]
        self.names = (*self.names[:column], name, *self.names[column + 1 :])

    def name_in_file(self, column: int) -> str:
        return self.names_in_file.get(self.names[column], self.names[column])

    def has_column(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.names)

    def find_column(self, name: str, setting: str | None = None) -> int:
        """The index of a column. `setting` is the one that named it, for which the error offers a way out."""
        key = name_key(name)
        matches = [column for column in self.all_columns if name_key(self.names[column]) == key]
        exact_matches = [column for column in matches if self.names[column] == name.strip()]
        if exact_matches:
            matches = exact_matches
        if not matches:
            raise self._missing_column_question(name, setting)
        if len(matches) > 1:
            raise InputError(f"{self.name} has {len(matches)} columns named {quoted(name)}. Rename all but one.")
        return matches[0]

    def _missing_column_question(self, name: str, setting: str | None) -> Question:
        known_names = quoted_list(self.names, _MAX_NAMES_LISTED)
        cause = f"{self.name} has no column {quoted(name)}. Its columns are {known_names}."
        remedy = ""
        choices = []
        if setting:
            remedy = f"Name one of them with --{setting.replace('_', '-')}."
            choices.append(("Do without it", {setting: None}))
        if len(self.unnamed_columns) == len(self.names):
            remedy += " Its first row was taken for data; if it is a header, give --header-row 1."
        return Question(cause, remedy, choices)

    def text_sql(self, column: int) -> str:
        """SQL for the column as text."""
        if self.types[column] == TEXT:
            return f"c{column}"
        return f"CAST(c{column} AS VARCHAR)"

    def trimmed_sql(self, column: int) -> str:
        """SQL for the column as text without padding, and with '' for NULL."""
        text = self.text_sql(column)
        # Nearly every cell begins and ends with visible ASCII, and this test is much quicker than trimming.
        is_bare = f"ascii({text}) BETWEEN 33 AND 126 AND ascii(right({text}, 1)) BETWEEN 33 AND 126"
        return f"CASE WHEN {is_bare} THEN {text} ELSE coalesce(trim({text}, {sql_literal(PADDING)}), '') END"

    def holds(self, columns: Iterable[int]) -> bool:
        return self.passes.holds(columns)

    def hold(self, columns: Iterable[int]) -> str:
        """Reads these columns into the database in one pass, and returns the name of the table that has them.

        The name never changes and the table only gains columns, so other threads may query it meanwhile.
        """
        return self.passes.hold(columns)

    def hold_for_browsing(self) -> None:
        """Holds every column, packed if the files are large."""
        if self.size >= PACKED_BYTES:
            self.passes.try_to_pack(self.all_columns)
        self.hold(self.all_columns)

    def select(self, expressions: Sequence[str], columns: Iterable[int]) -> list[Array]:
        """One array for each expression over `columns`, in row order. No expression may be NULL."""
        return self.database.arrays(f"SELECT {numbered_list(expressions)} FROM {self.hold(columns)}")

    def first(self, column: int, condition: str) -> MatchingCell:
        """The column's cell in the first row that meets an SQL condition."""
        row = self.database.scalar(f"SELECT min(rowid) FROM {self.hold([column])} WHERE {condition}")
        return MatchingCell(row_number=row + 1, text=self.cell(column, row))

    def cell(self, column: int, row: int) -> str:
        sql = f"SELECT {self.trimmed_sql(column)} FROM {self.hold([column])} WHERE rowid = {int(row)}"
        return str(self.database.scalar(sql))

    @property
    def hides_cases(self) -> bool:
        """As `Dataset.hides_cases`."""
        return self.counted is not None and self.counted.hides_cases

    def count_rows(self, rows: Mask) -> int:
        """With all those for which any counted rows among them stand."""
        return int(rows.sum() if self.counted is None else self.counted.rows.stands_for[rows].sum())

    def describe_row(self, row: int) -> str:
        """The words by which a message names a row. A workbook's row has the number that its sheet shows."""
        return describe_sheet_row(self.sheet_rows, row) or f"{self.name}, row {row + 1:,}"

    def describe_cell(self, column: int, row: int) -> str:
        """The words by which a message names a cell."""
        return f"{self.describe_row(row)}, column {quoted(self.names[column])}"

    @cached_property
    def sample(self) -> list[tuple[str, ...]]:
        """The first rows, as text. A wide table gives fewer."""
        select_list = ", ".join(f"coalesce({self.text_sql(column)}, '')" for column in self.all_columns)
        return self._first_rows(select_list, self.all_columns)

    def first_values(self, expression: str, columns: Sequence[int]) -> list[Any]:
        """The value of an SQL expression over `columns` in each row of the `sample`."""
        return [value for (value,) in self._first_rows(expression, columns)]

    def _first_rows(self, select_list: str, columns: Sequence[int]) -> list[tuple[Any, ...]]:
        affordable_rows = _SAMPLE_CELLS // len(self.written_columns)
        row_count = max(_MIN_SAMPLE_ROWS, min(SAMPLE_ROWS, affordable_rows))
        return self.passes.first_rows(select_list, columns, row_count)

    def column_sample(self, column: int) -> list[str]:
        return [row[column] for row in self.sample]

    def cached(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        return self.cache.get(key, compute)


def _column_origins(part: TablePart) -> tuple[str, ...]:
    if part.origins:
        return part.origins
    origin = SHEET if part.sheets else part.separator
    return (origin,) * len(part.names)
