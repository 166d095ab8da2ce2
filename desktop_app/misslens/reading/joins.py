"""Joining labels that come in a file of their own to the scored rows, by id or by row order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from misslens.core.formatting import format_count
from misslens.core.text import DATABASE_NULL, MISSING_MARKS, label_key, name_key
from misslens.reading.columns.categories import id_sql
from misslens.reading.columns.cells import is_missing_sql
from misslens.reading.engine.database import Lease
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.join_checks import (
    DifferingLabels,
    JoinSide,
    NearMisses,
    check_ratings_share_a_row,
    count_repeated_ids,
    find_differing_labels,
    find_near_misses,
    no_match_error,
)

LISTED_COLUMN_NAME = "listed"
"""The name of the joined table's last column, which says whether the labels file names the row."""
SCORES_FILE_SUFFIX = " (scores file)"
"""What is added to the name of a column of the scores file that is named like the label."""


@dataclass(frozen=True)
class JoinedLabels:
    """The scores file joined with the labels file, and an account of how well their ids matched."""

    table: Table
    """The scored rows in their order, then the labels that have no scored row."""
    scores_file_columns: tuple[str, ...]
    """The names of the columns of the scores file."""
    label: str
    """The name of the joined table's label column."""
    matched: int
    without_label: int = 0
    without_score: int = 0
    repeated_in_scores: int = 0
    repeated_in_labels: int = 0
    differing: tuple[DifferingLabels, ...] = ()
    near_misses: NearMisses = field(default_factory=NearMisses)
    is_by_row: bool = False
    """Whether the files were paired by row order. The table then has no column of listed rows."""

    @property
    def summary(self) -> str:
        if self.is_by_row:
            return f"{format_count(self.matched, 'row was', 'rows were')} paired with the labels by row order."
        return (
            f"{format_count(self.matched, 'row')} matched a label; {self.without_label:,} did not; "
            f"{format_count(self.without_score, 'label has', 'labels have')} no scored row. Repeated ids: "
            f"{self.repeated_in_scores:,} among the scores, {self.repeated_in_labels:,} among the labels."
        )


class _JoinedColumn(NamedTuple):
    """One column of the joined table."""

    name: str
    sql_type: str
    sql: str
    """An expression over the relations `scores` and `labels`."""
    origin: str
    """What wrote the column, as in `Table.origins`."""
    is_derived: bool = False


class _MatchCounts(NamedTuple):
    """How many rows of the joined table come from both files, and how many from only one."""

    matched: int
    without_label: int
    without_score: int


_LISTED_COLUMN = _JoinedColumn(
    LISTED_COLUMN_NAME, TEXT, sql="CASE WHEN labels.place IS NULL THEN 'no' ELSE 'yes' END", origin=""
)


def join_labels(
    scores: Table,
    ids: Sequence[int],
    labels: Table,
    label_ids: Sequence[int],
    label: int | None,
    raters: Sequence[int] = (),
    missing: Sequence[str] = (),
) -> JoinedLabels:
    """Joins the two tables where the columns `ids` of `scores` equal the columns `label_ids` of `labels`.

    `label` and `raters` are columns of `labels`. Without either, that file is a list of the positives.
    `missing` has further words for no label.
    """
    lease = scores.database.lease()
    score_side = _build_side(scores, ids)
    label_side = _build_side(labels, label_ids)
    label_name = LISTED_COLUMN_NAME if label is None else labels.names[label]
    columns = [
        *_columns_from_scores(score_side, label_side, label_name),
        *_columns_from_labels(score_side, label_side, label),
        _LISTED_COLUMN,
    ]
    label_columns = raters if label is None else [label]
    repeated_in_labels = count_repeated_ids(label_side)
    differing: list[DifferingLabels] = []
    if repeated_in_labels:
        for column in label_columns:
            differing += find_differing_labels(label_side, column)
    missing_spellings = _missing_spellings(differing, missing)
    label_rows = _one_row_per_id_sql(label_side, label_columns, missing_spellings)
    scores.database.run(f"CREATE TABLE {lease.name} AS {_join_sql(columns, score_side.sql, label_rows)}")

    counts = _count_matches(score_side, lease.name, listed_column=len(columns) - 1)
    if not counts.matched:
        raise no_match_error(score_side, label_side)

    repeated_in_scores = count_repeated_ids(score_side)
    if repeated_in_labels and raters:
        check_ratings_share_a_row(label_side, raters, missing_spellings)
        check_ratings_share_a_row(label_side, raters, [*missing_spellings, *MISSING_MARKS])
    near_misses = NearMisses()
    if counts.without_label and counts.without_score:
        near_misses = find_near_misses(score_side, label_side)

    return JoinedLabels(
        table=_build_table(scores, labels, columns, lease),
        scores_file_columns=scores.names,
        label=label_name,
        matched=counts.matched,
        without_label=counts.without_label,
        without_score=counts.without_score,
        repeated_in_scores=repeated_in_scores,
        repeated_in_labels=repeated_in_labels,
        differing=tuple(differing),
        near_misses=near_misses,
    )


def pair_labels(scores: Table, labels: Table, label: int | None, notes: Sequence[str] = ()) -> JoinedLabels:
    """Puts two tables of the same length side by side. `label` is None when raters give the labels."""
    lease = scores.database.lease()
    score_side = JoinSide(scores, id_columns=(), sql=scores.hold(scores.all_columns))
    label_side = JoinSide(labels, id_columns=(), sql=labels.hold(labels.all_columns))
    label_name = LISTED_COLUMN_NAME if label is None else labels.names[label]
    columns = [
        *_columns_from_scores(score_side, label_side, label_name),
        *_columns_from_labels(score_side, label_side, label),
    ]
    scores.database.run(
        f"CREATE TABLE {lease.name} AS SELECT {_select_list(columns)} "
        f"FROM {score_side.sql} scores POSITIONAL JOIN {label_side.sql} labels"
    )
    return JoinedLabels(
        table=_build_table(scores, labels, columns, lease, notes),
        scores_file_columns=scores.names,
        label=label_name,
        matched=scores.database.scalar(f"SELECT count(*) FROM {lease.name}"),
        is_by_row=True,
    )


def _build_side(table: Table, id_columns: Sequence[int]) -> JoinSide:
    case_id = f"nullif({id_sql(table, id_columns)}, '')"
    sql = f"(SELECT *, rowid AS place, {case_id} AS id FROM {table.hold(table.all_columns)})"
    return JoinSide(table, id_columns, sql)


def _columns_from_scores(scores: JoinSide, labels: JoinSide, label_name: str) -> list[_JoinedColumn]:
    """Every column of the scores file. One that has the name of the label gives that name up."""
    table = scores.table
    reserved_names = (name_key(label_name), LISTED_COLUMN_NAME)
    columns = []
    for column, name in enumerate(table.names):
        joined_name = name + SCORES_FILE_SUFFIX if name_key(name) in reserved_names else name
        if column in scores.id_columns:
            # A label without a scored row still needs its id.
            label_id_column = labels.id_columns[scores.id_columns.index(column)]
            sql = f"coalesce(CAST(scores.c{column} AS VARCHAR), CAST(labels.c{label_id_column} AS VARCHAR))"
            sql_type = TEXT
        else:
            sql = f"scores.c{column}"
            sql_type = table.types[column]
        columns.append(
            _JoinedColumn(joined_name, sql_type, sql, table.origins[column], column in table.derived_columns)
        )
    return columns


def _columns_from_labels(scores: JoinSide, labels: JoinSide, label: int | None) -> list[_JoinedColumn]:
    """The label and the other named columns of the labels file, without its ids."""
    table = labels.table
    columns = []
    for column, name in enumerate(table.names):
        is_label = column == label
        if column in labels.id_columns or (column == table.file_column and not is_label):
            continue
        if column in table.unnamed_columns and not is_label:
            continue
        name_is_taken = scores.table.has_column(name) or name_key(name) == LISTED_COLUMN_NAME
        joined_name = f"{name} (labels file)" if name_is_taken and not is_label else name
        sql = f"labels.c{column}"
        is_derived = column in table.derived_columns
        columns.append(_JoinedColumn(joined_name, table.types[column], sql, table.origins[column], is_derived))
    return columns


def _missing_spellings(differing: Sequence[DifferingLabels], missing: Sequence[str]) -> list[str]:
    """How the repeats spell the words for no label: -999 may be -999.0."""
    missing_keys = {"", DATABASE_NULL, *map(label_key, missing)}
    return sorted({text for _, texts in differing for text in texts if label_key(text) in missing_keys})


def _one_row_per_id_sql(labels: JoinSide, label_columns: Sequence[int], missing: Sequence[str]) -> str:
    """SQL for the rows of the labels file. Of an id's repeats, the first with the fewest missing labels is kept."""
    texts = [labels.table.trimmed_sql(column) for column in label_columns] or ["''"]
    missing_labels = " + ".join(f"({is_missing_sql(text, missing)})::INTEGER" for text in texts)
    # A dash may be a label or none, so it ranks between the two.
    marks = " + ".join(f"({is_missing_sql(text, MISSING_MARKS)})::INTEGER" for text in texts)
    rank_among_repeats = f"row_number() OVER (PARTITION BY id ORDER BY {missing_labels}, {marks}, place)"
    return f"(SELECT * FROM {labels.sql} QUALIFY id IS NULL OR {rank_among_repeats} = 1)"


def _select_list(columns: Sequence[_JoinedColumn]) -> str:
    return ", ".join(f"{column.sql} AS c{index}" for index, column in enumerate(columns))


def _join_sql(columns: Sequence[_JoinedColumn], score_rows: str, label_rows: str) -> str:
    selected = _select_list(columns)
    return (
        f"SELECT {selected} FROM {score_rows} scores FULL JOIN {label_rows} labels ON scores.id = labels.id "
        "ORDER BY scores.place NULLS LAST, labels.place"
    )


def _count_matches(scores: JoinSide, joined_name: str, *, listed_column: int) -> _MatchCounts:
    database = scores.table.database
    scored_rows = database.rows(f"SELECT count(*) FROM {scores.sql}")[0][0]
    is_match = f"rowid < {scored_rows} AND c{listed_column} = 'yes'"
    matched, joined_rows = database.rows(f"SELECT count(*) FILTER ({is_match}), count(*) FROM {joined_name}")[0]
    return _MatchCounts(matched, without_label=scored_rows - matched, without_score=joined_rows - scored_rows)


def _build_table(
    scores: Table, labels: Table, columns: Sequence[_JoinedColumn], lease: Lease, notes: Sequence[str] = ()
) -> Table:
    joined_rows = TablePart(
        names=tuple(column.name for column in columns),
        types=tuple(column.sql_type for column in columns),
        sql=lease.name,
        separator=scores.separator,
        encoding=scores.encoding,
        sheets=scores.sheets,
        sheet_rows=tuple(rows._replace(place=f"{rows.place} with {labels.name}") for rows in scores.sheet_rows),
        origins=tuple(column.origin for column in columns),
        derived_columns=frozenset(index for index, column in enumerate(columns) if column.is_derived),
        names_in_file=tuple((labels.names_in_file | scores.names_in_file).items()),
        file_column=scores.file_column,
        leases=(lease,),
    )
    return Table(
        scores.database, f"{scores.name} with {labels.name}", [joined_rows], (*scores.notes, *labels.notes, *notes)
    )
