"""The row filters of the settings: which rows they keep, and which incidents of a log."""

from collections.abc import Sequence
from typing import NamedTuple

from misslens.core.arrays import Mask
from misslens.core.formatting import quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.text import name_key
from misslens.reading.columns.conditions.comparisons import ComparedTable
from misslens.reading.columns.conditions.filters import ConditionReader, meeting
from misslens.reading.engine.table import Table
from misslens.settings.conditions.mistakes import ConditionError
from misslens.settings.conditions.tree import AllOf, AnyOf, Comparison, Condition, comparisons_in, required_parts
from misslens.settings.settings import Settings


class Kept(NamedTuple):
    """What passes the row filters. None where no filter applies."""

    rows: Mask | None
    incidents: Mask | None
    mistake: ConditionError | None
    """A value that no row has, although some rows are left."""

    @property
    def warnings(self) -> list[ResultWarning]:
        return [] if self.mistake is None else [ResultWarning("filter-value-absent", self.mistake.cause)]


class RowFilters:
    """Each part that `and` joins filters the table, the log or both: whichever has all of its columns."""

    def __init__(self, table: Table, log: Table | None, settings: Settings) -> None:
        self._reader = ConditionReader(table, settings, log)
        # An engine has applied them already, and only the whole table can tell how they are meant.
        self._condition = self._reader.parse_all(() if table.answers else settings.where)
        self._parts = list(required_parts(self._condition))
        for part in self._parts:
            self._check_is_about_one_table(part)

    @property
    def columns(self) -> list[str]:
        return [comparison.column for comparison in comparisons_in(self._condition)]

    @property
    def narrowed_columns(self) -> set[str]:
        """The `name_key` of each column of which only some named values are kept."""
        narrowed: set[str] = set()
        for part in self._parts:
            choices = part.parts if isinstance(part, AnyOf) else (part,)
            columns = {_equated_column(choice) for choice in choices}
            if len(columns) == 1:
                narrowed.update(filter(None, columns))
        return narrowed

    def apply(self) -> Kept:
        answers = self._reader.rows.table.answers
        if answers is not None:
            return Kept(answers.matching, None, answers.filter_mistake)
        self._reader.hold(self._condition)
        rows = self._meeting_in(self._reader.rows)
        incidents = self._meeting_in(self._reader.log)
        is_met = rows is None or bool(rows.any())
        return Kept(rows, incidents, self._reader.check_filter(self._condition, is_met=is_met))

    def _meeting_in(self, compared: ComparedTable | None) -> Mask | None:
        if compared is None:
            return None
        parts = tuple(part for part in self._parts if not _lacking_in(compared, part))
        return meeting(AllOf(parts), compared.rows_meeting) if parts else None

    def _check_is_about_one_table(self, part: Condition) -> None:
        log = self._reader.log
        if log is None:
            return
        only_in_log = _lacking_in(self._reader.rows, part)
        only_in_rows = _lacking_in(log, part)
        if only_in_log and only_in_rows:
            raise ConditionError(
                f"{quoted(only_in_log[0].column)} filters the log's incidents and {quoted(only_in_rows[0].column)} "
                "filters rows, so only “and” can join them.",
                only_in_log[0].column_place,
            )


def _lacking_in(compared: ComparedTable, condition: Condition) -> Sequence[Comparison]:
    return [comparison for comparison in comparisons_in(condition) if not compared.table.has_column(comparison.column)]


def _equated_column(condition: Condition) -> str | None:
    if isinstance(condition, Comparison) and condition.sign == "=" and not condition.function:
        return name_key(condition.column)
    return None
