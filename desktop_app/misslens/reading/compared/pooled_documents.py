"""Adding to the main table the documents that only a compared search run retrieved."""

from collections.abc import Sequence
from dataclasses import dataclass

from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import label_key, name_key
from misslens.reading.columns.categories import id_sql
from misslens.reading.columns.cells import is_missing_sql
from misslens.reading.columns.roles import label_candidates
from misslens.reading.compared.other_runs import open_other_run, pairs_by_row, run_key
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.joining.joins import LISTED_COLUMN_NAME
from misslens.reading.open_files import OpenFiles
from misslens.reading.search import run_columns
from misslens.reading.search.judgements import check_queries_are_shared
from misslens.reading.search.trec import FILLER_COLUMNS
from misslens.settings.settings import Settings

_NAMES_OF_OUTPUTS = (*run_columns.SCORE_NAMES, *run_columns.RANK_NAMES, *run_columns.FILLER_NAMES, *FILLER_COLUMNS)


@visits_rows
def with_documents_of_other_runs(files: OpenFiles, table: Table, settings: Settings, *, has_labels_file: bool) -> Table:
    """The table's own rows keep their places. With a labels file, that alone judges the documents."""
    if not settings.query or pairs_by_row(settings):
        return table
    for path in settings.compare_file:
        other = open_other_run(files, table, path, settings)
        key = run_key(table, other, settings)
        if not key:
            continue
        pool = _Pool(
            main=table,
            other=other,
            key=key,
            label=None if has_labels_file else _shared_label(table, other, settings),
            own_columns=_own_columns(settings, has_labels_file=has_labels_file),
            needed=tuple(filter(None, (settings.weight, settings.cost_fp_column))),
            missing=settings.missing,
        )
        table = files.open_once(purpose=("pooled", path), made_from=(pool,), make=pool.build)
    return table


def _shared_label(main: Table, other: Table, settings: Settings) -> int | None:
    candidates = [main.find_column(settings.label, "label")] if settings.label else label_candidates(main, settings.id)
    return candidates[0] if len(candidates) == 1 and other.has_column(main.names[candidates[0]]) else None


def _own_columns(settings: Settings, *, has_labels_file: bool) -> frozenset[str]:
    names = [settings.score, settings.confidence_of, settings.predicted, *settings.compare]
    # A detector may be named as COLUMN in FILE.
    names += [name.rpartition(" in ")[0] for name in names if name]
    if has_labels_file:
        names += [settings.label, LISTED_COLUMN_NAME, *settings.rater]
    return frozenset(map(name_key, filter(None, names)))


@dataclass(frozen=True)
class _Pool:
    """The main table and another run, and how their rows are put together."""

    main: Table
    other: Table
    key: tuple[str, ...]
    """The query's column, and then the document's."""
    label: int | None
    """The main table's column, if the other run has judgements of its own."""
    own_columns: frozenset[str]
    """The `name_key` of each that the other run must not fill, though it has one of that name."""
    needed: tuple[str, ...]
    """The columns without which a document cannot be counted."""
    missing: tuple[str, ...]

    def build(self) -> Table:
        main = self.main
        database = main.database
        check_queries_are_shared(self.other, main, query=self.key[0], remedy="Compare runs of the same queries.")
        added = database.scalar(f"SELECT count(*) FROM {self._added_rows}")
        notes = self._notes_on_judgements()
        if not added and self.label is None:
            return main
        if added:
            self._check_needed_columns(added)

        types = [self._pooled_type(column) for column in main.all_columns]
        lease = database.lease()
        database.run(f"CREATE TABLE {lease.name} AS {self._pooled_sql(types)}")
        part = TablePart(
            names=main.names,
            types=tuple(types),
            sql=lease.name,
            separator=main.separator,
            encoding=main.encoding,
            sheets=main.sheets,
            origins=main.origins,
            derived_columns=main.derived_columns,
            names_in_file=tuple(main.names_in_file.items()),
            file_column=main.file_column,
            leases=(lease,),
        )
        return Table(database, f"{main.name} with {self.other.name}", [part], (*main.notes, *notes))

    def _rows_of(self, table: Table) -> str:
        key = [table.find_column(name) for name in self.key]
        ids = f"{id_sql(table, key)} AS id, {id_sql(table, key[:1])} AS query"
        return f"(SELECT *, rowid AS place, {ids} FROM {table.hold(table.all_columns)})"

    @property
    def _added_rows(self) -> str:
        """A query that nobody judged counts in no run, so it is left out."""
        main_rows = self._rows_of(self.main)
        is_added = f"id <> '' AND id NOT IN (SELECT id FROM {main_rows})"
        if self.label is None:
            is_added += f" AND query IN (SELECT query FROM {main_rows})"
        return f"(SELECT * FROM {self._rows_of(self.other)} WHERE {is_added})"

    def _source_of(self, column: int) -> int | None:
        """The other run's column that fills this one of the main table."""
        name = self.main.names[column]
        is_output = name_key(name) in self.own_columns or run_columns.run_together(name) in _NAMES_OF_OUTPUTS
        is_wanted = name in self.key or column == self.label or not is_output
        return self.other.find_column(name) if is_wanted and self.other.has_column(name) else None

    def _pooled_type(self, column: int) -> str:
        source = self._source_of(column)
        own_type = self.main.types[column]
        return own_type if source is None or self.other.types[source] == own_type else TEXT

    def _pooled_sql(self, types: Sequence[str]) -> str:
        own_values = []
        added_values = []
        for column, sql_type in enumerate(types):
            source = self._source_of(column)
            own_values.append(self._value_sql(self.main, column, sql_type))
            added_values.append("NULL" if source is None else self._value_sql(self.other, source, sql_type))
        own_rows = self._rows_of(self.main)
        if self.label is not None:
            own_label = own_values[self.label]
            is_unjudged = f"{self._is_unjudged(self.main)} AND judgement IS NOT NULL"
            own_values[self.label] = f"if({is_unjudged}, CAST(judgement AS {types[self.label]}), {own_label})"
            own_rows += f" LEFT JOIN {self._judgements} USING (id)"
        own = f"SELECT {', '.join(own_values)}, 0, place FROM {own_rows}"
        added = f"SELECT {', '.join(added_values)}, 1, place FROM {self._added_rows}"
        names = ", ".join(f"c{column}" for column in self.main.all_columns)
        return f"SELECT {names} FROM ({own} UNION ALL {added}) AS pooled({names}, part, place) ORDER BY part, place"

    def _value_sql(self, table: Table, column: int, sql_type: str) -> str:
        if table.types[column] == sql_type:
            return f"c{column}"
        return id_sql(table, [column]) if table.names[column] in self.key else table.text_sql(column)

    def _label_sql(self, table: Table) -> str:
        assert self.label is not None
        return table.trimmed_sql(table.find_column(self.main.names[self.label]))

    def _is_unjudged(self, table: Table) -> str:
        return is_missing_sql(self._label_sql(table), self.missing)

    @property
    def _judgements(self) -> str:
        """The other run's, by id."""
        judged = f"{self._rows_of(self.other)} WHERE id <> '' AND NOT {self._is_unjudged(self.other)}"
        return f"(SELECT id, arg_min({self._label_sql(self.other)}, place) AS judgement FROM {judged} GROUP BY id)"

    def _notes_on_judgements(self) -> list[str]:
        if self.label is None:
            return []
        judged = f"{self._rows_of(self.main)} WHERE NOT {self._is_unjudged(self.main)}"
        own = f"(SELECT DISTINCT id, {self._label_sql(self.main)} AS own FROM {judged})"
        pairs = self.main.database.rows(
            f"SELECT own, judgement, count(*), min(id) FROM {self._judgements} LEFT JOIN {own} USING (id) GROUP BY ALL"
        )
        new = 0
        differing = {}
        for own_label, other_label, count, example in pairs:
            if own_label is None:
                new += count
            elif label_key(own_label) != label_key(other_label):
                differing[example] = count
        notes = []
        if new:
            notes.append(
                f"{self.other.name} judges {format_count(new, 'more document')}. Every run is judged on all the "
                "judgements, so the main run's figures can differ from those that it has alone."
            )
        if differing:
            notes.append(
                f"{self.other.name} judges {format_count(sum(differing.values()), 'document')} differently, such as "
                f"{quoted(min(differing))}. The judgement of the earlier file stands."
            )
        return notes

    def _check_needed_columns(self, added: int) -> None:
        for name in self.needed:
            if not self.other.has_column(name):
                raise InputError(
                    f"{self.other.name} has no column {quoted(name)}, so there is no amount for the "
                    f"{format_count(added, 'document')} that only it retrieved.",
                    "Add the column, or compare the runs without it.",
                )
