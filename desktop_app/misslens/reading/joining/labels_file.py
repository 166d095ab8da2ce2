"""Labels that come in a file of their own: finding its id and label columns, and joining it to the scores."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted_list
from misslens.reading.columns import roles
from misslens.reading.columns.candidates import choose_candidate
from misslens.reading.columns.categories import id_sql
from misslens.reading.columns.id_columns import guess_id
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table import Table
from misslens.reading.formats.opening import open_table
from misslens.reading.joining.join_checks import NoIdMatches
from misslens.reading.joining.joins import JoinedLabels, join_labels, pair_labels
from misslens.reading.joining.row_order import offering_row_order, open_in_row_order
from misslens.reading.open_files import OpenFiles
from misslens.reading.search.judgements import check_queries_are_shared, open_judgements
from misslens.settings.settings import Settings


@dataclass
class LabelsJoiner:
    """Joins a labels file to a table of scores. On the way it fills in the id and label of its `settings`."""

    files: OpenFiles
    scores: Table
    path: str
    settings: Settings
    held_out: bool
    guessed: dict[str, str] = field(default_factory=dict)
    """The column of each role that had to be guessed."""

    def join(self) -> JoinedLabels:
        is_by_row = self.settings.pair_by_row and not self.settings.qrels
        joined = self._pair_by_row() if is_by_row else self._join_by_id()
        if not self.settings.rater:
            self.settings = replace(self.settings, label=joined.label)
        return joined

    def _pair_by_row(self) -> JoinedLabels:
        labels, notes = open_in_row_order(self.files, self.scores, self.path, self.settings)
        arguments = (self.scores, labels, self._find_label_in_row_order(labels), notes)
        return self.files.open_once(
            purpose=("joined", self.held_out), made_from=arguments, make=lambda: pair_labels(*arguments)
        )

    def _find_label_in_row_order(self, labels: Table) -> int | None:
        if self.settings.rater:
            return None
        if self.held_out and len(labels.names) == 1:
            return 0
        if self.settings.label:
            return labels.find_column(self.settings.label, "label")
        candidates = [0] if len(labels.names) == 1 else roles.label_candidates(labels, self.settings.id)
        self.guessed["label"] = choose_candidate(labels, "label", candidates)
        return labels.find_column(self.guessed["label"])

    def _join_by_id(self) -> JoinedLabels:
        labels = self._open_labels()
        if not self.settings.id:
            self.guessed["id"] = self._guess_id(labels)
            self.settings = replace(self.settings, id=(self.guessed["id"],))
        ids = [self.scores.find_column(name, "id") for name in self.settings.id]

        if len(labels.names) == len(ids) == 1:
            labels = self._as_id_list(labels, ids)
            label_ids = [0]
        else:
            label_ids = self._find_id_columns(labels)
        if len(label_ids) != len(ids):
            raise InputError("The two files need the same number of id columns.", "Match --labels-id to --id.")

        label = self._find_label_column(labels, label_ids)
        raters = [labels.find_column(name) for name in self.settings.rater if labels.has_column(name)]
        arguments = (self.scores, ids, labels, label_ids, label, raters, self.settings.missing)
        try:
            return self.files.open_once(
                purpose=("joined", self.held_out), made_from=arguments, make=lambda: join_labels(*arguments)
            )
        except NoIdMatches as error:
            if not self.settings.qrels:
                raise self._offering_row_order(error) from None
            check_queries_are_shared(self.scores, labels)
            raise InputError(error.cause, "Give this run's judgements with --qrels.") from None

    def _find_id_columns(self, labels: Table) -> list[int]:
        try:
            return [labels.find_column(name, "labels_id") for name in self.settings.labels_id or self.settings.id]
        except Question as question:
            raise self._offering_row_order(question) from None

    def _offering_row_order(self, error: InputError) -> InputError:
        return offering_row_order(error, self.scores, self._open_labels(), self.path)

    def _open_labels(self) -> Table:
        if not self.settings.qrels:
            return self.files.side_file(self.path, self.settings)
        return self.files.open_once(
            purpose="qrels",
            made_from=(self.path,),
            make=lambda: open_judgements(self.files.database, Path(self.path)),
        )

    def _guess_id(self, labels: Table) -> str:
        shared_names = [name for name in self.scores.names if labels.has_column(name)]
        named_id = next((name for name in shared_names if name.lower() == "id"), None)
        guess = guess_id(self.scores) or named_id
        labels_id_is_known = len(labels.names) == 1 or bool(self.settings.labels_id)
        if guess is not None and (guess in shared_names or labels_id_is_known):
            return guess
        in_common = f"Both have {quoted_list(shared_names)}." if shared_names else "They have no column name in common."
        question = Question(
            f"Which column joins {self.scores.name} to {labels.name}? {in_common}",
            "Name it with --id.",
            [(name, {"id": name}) for name in shared_names],
        )
        raise self._offering_row_order(question)

    def _as_id_list(self, labels: Table, ids: list[int]) -> Table:
        """A bare list of ids has no header to tell by its looks, but its first line is then one of the ids."""

        def reopen_if_headless() -> Table:
            if self._header_is_an_id(labels, ids):
                return open_table(self.files.database, Path(self.path), Settings(header_row=0))
            return labels

        return self.files.open_once(
            purpose=("list", self.held_out), made_from=(self.scores, ids, labels), make=reopen_if_headless
        )

    def _header_is_an_id(self, labels: Table, ids: list[int]) -> bool:
        header = labels.names[0]
        if self.scores.has_column(header):
            return False
        sql = f"SELECT 1 FROM {self.scores.hold(ids)} WHERE {id_sql(self.scores, ids)} = {sql_literal(header)} LIMIT 1"
        if self.files.database.rows(sql):
            return True
        return not labels.unnamed_columns and _has_digit(header) and _has_digit(labels.sample[0][0])

    def _find_label_column(self, labels: Table, label_ids: list[int]) -> int | None:
        """None when raters give the labels, or the file only lists the positives."""
        if self.settings.rater:
            return None
        may_be_list = self.settings.unlisted == "negative"
        stated_label = self.settings.label
        has_more_than_ids = len(labels.names) > len(label_ids)
        if stated_label and has_more_than_ids and (labels.has_column(stated_label) or not may_be_list):
            return labels.find_column(stated_label, "label")

        id_names = [labels.names[column] for column in label_ids]
        candidates = roles.label_candidates(labels, id_names, by_name_only=may_be_list)
        if candidates:
            self.guessed["label"] = choose_candidate(labels, "label", candidates)
            return labels.find_column(self.guessed["label"])
        if may_be_list:
            return None
        namesakes = [name for name in labels.names if name not in id_names and self.scores.has_column(name)]
        question = Question(
            f"{labels.name} has no column that looks like a label. Is it a list of the positives?",
            "If so, give --unlisted negative; if not, name the column with --label.",
            [
                ("Yes: all other cases are negative", {"unlisted": "negative", "label": None}),
                *[(f"No: the label is {name}", {"label": name}) for name in namesakes],
            ],
        )
        raise question if has_more_than_ids else self._offering_row_order(question)


def _has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)
