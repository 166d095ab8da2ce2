"""Joining labels that come in a file of their own to the scored rows, by id or by row order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from misslens.core.formatting import format_count
from misslens.core.text import DATABASE_NULL, MISSING_MARKS, label_key, name_key
from misslens.reading.columns.cells import is_missing_sql
from misslens.reading.engine.database import Lease
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.joining.join_checks import (
    DifferingLabels,
    NearMisses,
    check_ratings_share_a_row,
    count_repeated_ids,
    find_differing_labels,
    find_near_misses,
    no_match_error,
)
from misslens.reading.joining.join_sides import JoinSide, copy_side

LISTED_COLUMN_NAME = "listed"
"""The name of the joined table's last column, which says whether the labels file names the row."""
SCORES_FILE_SUFFIX = " (scores file)"
"""What is added to the name of a column of the scores file that is named like the label."""
_BYTES_PER_CELL = 16
"""What DuckDB takes for a short text. A joined table has no file whose size would say whether it is large."""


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
    LISTED_COLUMN_NAME, TEXT, sql="CASE WHEN labels.is_listed IS NULL THEN 'no' ELSE 'yes' END", origin=""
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
    score_side = copy_side(scores, ids)
    label_side = copy_side(labels, label_ids)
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
    label_rows = label_side.sql
    if repeated_in_labels:
        label_rows = _one_row_per_id_sql(label_side, label_columns, missing_spellings)

    if not repeated_in_labels and _have_same_ids(score_side, label_side):
        aligned_labels = label_side.rows
        counts = _MatchCounts(matched=score_side.row_count, without_label=0, without_score=0)
        repeated_in_scores = 0
    else:
        aligned_labels = _align_labels(score_side, label_side, label_rows)
        counts = _count_matches(score_side, aligned_labels)
        repeated_in_scores = count_repeated_ids(score_side)
    if not counts.matched:
        raise no_match_error(score_side, label_side)

    if repeated_in_labels and raters:
        check_ratings_share_a_row(label_side, raters, missing_spellings)
        check_ratings_share_a_row(label_side, raters, [*missing_spellings, *MISSING_MARKS])
    near_misses = NearMisses()
    if counts.without_label and counts.without_score:
        near_misses = find_near_misses(score_side, label_side)

    return JoinedLabels(
        table=_build_table(score_side, labels, aligned_labels, columns),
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
    score_side = copy_side(scores, id_columns=())
    label_side = copy_side(labels, id_columns=())
    label_name = LISTED_COLUMN_NAME if label is None else labels.names[label]
    columns = [
        *_columns_from_scores(score_side, label_side, label_name),
        *_columns_from_labels(score_side, label_side, label),
    ]
    return JoinedLabels(
        table=_build_table(score_side, labels, label_side.rows, columns, notes),
        scores_file_columns=scores.names,
        label=label_name,
        matched=score_side.row_count,
        is_by_row=True,
    )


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


def _have_same_ids(scores: JoinSide, labels: JoinSide) -> bool:
    """Whether each row of the labels file has the id of the scored row at its place."""
    if scores.row_count != labels.row_count:
        return False
    pairs = f"{scores.rows.name} scores POSITIONAL JOIN {labels.rows.name} labels"
    return not scores.table.database.rows(f"SELECT 1 FROM {pairs} WHERE (scores.id = labels.id) IS NOT TRUE LIMIT 1")


def _align_labels(scores: JoinSide, labels: JoinSide, label_rows: str) -> Lease:
    """A table with the label's row, or an empty one, for each scored row; then the labels that have no scored row."""
    aligned = scores.table.database.lease()
    label_columns = ", ".join(f"labels.c{column}" for column in labels.table.all_columns)
    scores.table.database.run(
        f"CREATE TABLE {aligned.name} AS SELECT {label_columns}, labels.is_listed "
        f"FROM {scores.sql} scores FULL JOIN {label_rows} labels ON scores.id = labels.id "
        f"ORDER BY coalesce(scores.place, {scores.row_count} + labels.place)"
    )
    return aligned


def _count_matches(scores: JoinSide, aligned_labels: Lease) -> _MatchCounts:
    scored_rows = scores.row_count
    sql = f"SELECT count(*) FILTER (rowid < {scored_rows} AND is_listed), count(*) FROM {aligned_labels.name}"
    matched, joined_rows = scores.table.database.rows(sql)[0]
    return _MatchCounts(matched, without_label=scored_rows - matched, without_score=joined_rows - scored_rows)


def _build_table(
    score_side: JoinSide,
    labels: Table,
    aligned_labels: Lease,
    columns: Sequence[_JoinedColumn],
    notes: Sequence[str] = (),
) -> Table:
    """The two tables lie side by side, and a column is copied only when it is needed."""
    scores = score_side.table
    select_list = ", ".join(f"{column.sql} AS c{index}" for index, column in enumerate(columns))
    joined_rows = TablePart(
        names=tuple(column.name for column in columns),
        types=tuple(column.sql_type for column in columns),
        sql=f"(SELECT {select_list} FROM {score_side.rows.name} scores POSITIONAL JOIN {aligned_labels.name} labels)",
        size=score_side.row_count * len(columns) * _BYTES_PER_CELL,
        separator=scores.separator,
        encoding=scores.encoding,
        sheets=scores.sheets,
        sheet_rows=tuple(rows._replace(place=f"{rows.place} with {labels.name}") for rows in scores.sheet_rows),
        origins=tuple(column.origin for column in columns),
        derived_columns=frozenset(index for index, column in enumerate(columns) if column.is_derived),
        names_in_file=tuple((labels.names_in_file | scores.names_in_file).items()),
        file_column=scores.file_column,
        leases=(score_side.rows, aligned_labels),
    )
    return Table(
        scores.database, f"{scores.name} with {labels.name}", [joined_rows], (*scores.notes, *labels.notes, *notes)
    )
