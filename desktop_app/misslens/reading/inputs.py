"""From the open files to one table of scores and labels, whose columns have their roles."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from misslens.core.errors import InputError, Question
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.comparison.names import file_of
from misslens.reading.compared.file_columns import joined_with_file_columns, with_file_columns
from misslens.reading.compared.other_runs import own_ranking, score_of_search
from misslens.reading.compared.pooled_documents import with_documents_of_other_runs
from misslens.reading.engine.table import Table
from misslens.reading.file_states import FileStates, files_behind_figures
from misslens.reading.guessing.settled_roles import settle_roles
from misslens.reading.joining.joined_scores import check_file_of_guessed_score, with_detector_columns_of
from misslens.reading.joining.joins import SCORES_FILE_SUFFIX, JoinedLabels
from misslens.reading.joining.labels_file import LabelsJoiner
from misslens.reading.open_files import OpenFiles
from misslens.reading.search.run_signs import ask_for_judgements_if_named_like_run, ask_for_judgements_if_run
from misslens.reading.search.trec import ID_COLUMNS, SCORE_FROM_RANK, without_repeated_documents
from misslens.settings.settings import Settings


@dataclass(frozen=True)
class OpenedTable:
    """A file of scores, joined to its labels if they come apart."""

    table: Table
    joined: JoinedLabels | None
    settings: Settings
    """With every needed role filled in, and columns named as the file spells them."""
    guessed: dict[str, str]
    """The column of each role that had to be guessed."""


class Inputs(OpenFiles):
    """The files of one analysis, which it can put together under any settings."""

    @cached_property
    def file_states(self) -> FileStates:
        return FileStates()

    @visits_rows
    def side_file(self, path: str, settings: Settings) -> Table:
        self.file_states.note([Path(path)])
        return super().side_file(path, settings)

    @visits_rows
    def scores(self, settings: Settings, path: str | None = None) -> Table:
        self.file_states.note(files_behind_figures(self.source.path, settings))
        try:
            return super().scores(settings, path)
        except InputError:
            # A run need not make sense as a table: in JSON, each document would be a column.
            self._ask_for_judgements(settings)
            raise

    @visits_rows
    def open(self, settings: Settings, *, held_out: bool = False) -> OpenedTable:
        """Opens the main data, or else the held-out file."""
        opened = self._open_labelled(settings, held_out=held_out)
        if _score_is_another_files(opened.settings):
            return opened
        has_labels_file = opened.joined is not None
        table = with_documents_of_other_runs(self, opened.table, opened.settings, has_labels_file=has_labels_file)
        return replace(opened, table=table)

    def without_absent_label_time(self, settings: Settings, *, held_out: bool = False) -> Settings:
        """For a held-out or an earlier file, which can be judged without the dates of its labels."""
        if settings.label_time is None:
            return settings
        tables = [self.scores(settings, settings.held_out if held_out else None)]
        labels_path = _labels_path(tables[0], settings, held_out=held_out)
        if labels_path and not settings.qrels:
            tables.append(self.side_file(labels_path, settings))
        has_dates = any(table.has_column(settings.label_time) for table in tables)
        return settings if has_dates else settings.changed(label_time=None)

    def _open_labelled(self, settings: Settings, *, held_out: bool) -> OpenedTable:
        table = self.scores(settings, settings.held_out if held_out else None)
        self._ask_for_judgements(settings, table)
        if settings.qrels:
            score = score_of_search(table, settings)
            settings = replace(settings, id=ID_COLUMNS, query="query", score=score, label="relevance")
            table = self._ranked_once(table, settings, held_out=held_out)

        if held_out and settings.held_out_labels and settings.pair_by_row and len(table.names) == 1:
            # An npy file's column is named after the file.
            settings = replace(settings, score=table.names[0])

        labels_path = _labels_path(table, settings, held_out=held_out)
        if not labels_path:
            if _score_is_another_files(settings):
                table = with_documents_of_other_runs(self, table, settings, has_labels_file=False)
            table = with_file_columns(self, table, settings)
            roles = settle_roles(table, with_detector_columns_of(table, settings))
            return OpenedTable(table, None, roles.settings, roles.guessed)

        joiner = LabelsJoiner(files=self, scores=table, path=labels_path, settings=settings, held_out=held_out)
        joined = joiner.join()
        if _score_is_another_files(settings):
            pooled = with_documents_of_other_runs(self, joined.table, joiner.settings, has_labels_file=True)
            joined = replace(joined, table=pooled)
        joined = joined_with_file_columns(self, joined, joiner.settings)
        roles = settle_roles(joined.table, with_detector_columns_of(joined.table, joiner.settings))
        if "score" in roles.guessed and not roles.settings.predicted:
            check_file_of_guessed_score(table, joined, roles.settings)
        return OpenedTable(joined.table, joined, roles.settings, joiner.guessed | roles.guessed)

    def _ask_for_judgements(self, settings: Settings, table: Table | None = None) -> None:
        says_where_labels_are = settings.qrels or settings.label or settings.labels or settings.rater
        if says_where_labels_are or settings.positive or settings.has_incidents:
            return
        if self.source.path is not None:
            ask_for_judgements_if_run(self.source.path, settings.sheet)
        if table is not None:
            ask_for_judgements_if_named_like_run(table)

    def _ranked_once(self, run: Table, settings: Settings, *, held_out: bool) -> Table:
        score, lower_is_better = own_ranking(run, settings)
        if lower_is_better and score == SCORE_FROM_RANK:
            raise Question(
                f"{run.name} has ranks, which are read with the lowest first already. Flagging low scores would turn "
                "them upside down.",
                "Leave out --lower-is-positive.",
                [("Put the first ranks first", {"lower_is_positive": False})],
            )
        return self.open_once(
            purpose=("run", held_out),
            made_from=(run, score, lower_is_better),
            make=lambda: without_repeated_documents(run, score, lower_is_better=lower_is_better),
        )


def _score_is_another_files(settings: Settings) -> bool:
    """That search run's documents must then be in the table before its scores are. Otherwise the roles come first."""
    return file_of(settings.score, settings.compare_file) is not None


def _labels_path(table: Table, settings: Settings, *, held_out: bool) -> str | None:
    """The file that holds this table's labels, if they come apart."""
    if settings.qrels:
        return settings.qrels
    if not held_out:
        return settings.labels
    if settings.held_out_labels:
        return settings.held_out_labels
    if not settings.labels or not settings.label:
        return None
    namesake = settings.label + SCORES_FILE_SUFFIX
    outputs = filter(None, (settings.score, settings.predicted, settings.confidence_of))
    namesake_is_output = name_key(namesake) in map(name_key, outputs)
    if table.has_column(settings.label) and not namesake_is_output:
        return None
    if settings.pair_by_row:
        raise InputError(
            f"{table.name} needs labels of its own, since the files are paired by row.",
            "Give them with --held-out-labels.",
        )
    return settings.labels
