"""Fetches the texts that are kept in other files, and offers to add such a file."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from misslens.core.errors import InputError
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import label, row
from misslens.review.content.joined_texts import JoinedTexts, Subject, id_columns, join_texts

_HINT = "A file with an id and a text for each: a table, JSON Lines, or lines of id, tab and text"


class TextsLine(QWidget):
    """One line, which shows only while texts are being read, cannot be used, or are lacking in a search."""

    texts_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.texts = JoinedTexts()
        self._request: object = None
        self._is_reading = False
        self._was_cancelled = False
        self.words = label(tone="muted", wrap=True)
        self.add = link("", self._add_file, _HINT)
        self.retry = link("Read again", self._read_again)
        self.remove = link("Remove", self._remove_file, "Stop looking for texts in this file")
        self.setLayout(row(self.add, (self.words, 1), self.retry, self.remove))

    def follow_settings(self) -> None:
        """Starts to read, if the files or the data have changed."""
        loaded = self._workspace.loaded
        if loaded is None:
            return
        paths = self._workspace.settings.texts
        request = (loaded.table, loaded.settings.id, loaded.settings.query, paths)
        if request == self._request:
            return
        self._request = request
        self.texts = JoinedTexts()
        self._is_reading = bool(paths)
        self._was_cancelled = False
        if paths:
            join = partial(join_texts, loaded, paths)
            self._workspace.jobs.start(Lane.TEXTS, "Reading the texts", join, self._take, self._fail)
        else:
            self._workspace.jobs.drop(Lane.TEXTS)

    def _take(self, texts: JoinedTexts) -> None:
        self.texts = texts
        self._is_reading = False
        if texts.files:
            self._workspace.announced.emit(" ".join(file.account for file in texts.files))
        self.texts_changed.emit()

    def _fail(self, error: InputError | None) -> None:
        self._is_reading = False
        self._was_cancelled = True
        if error is not None:
            self._workspace.refused.emit(error)
        self.texts_changed.emit()

    def show_state(self, lacking: list[Subject]) -> None:
        """`lacking` has the subjects of a search for which neither the data nor a file has texts."""
        loaded = self._workspace.loaded
        problem = self.texts.problems[0][1] if self.texts.problems else ""
        if self._was_cancelled:
            problem = "The texts were not read."
        offered = [subject for subject in lacking if loaded is not None and subject in id_columns(loaded)]
        is_offering = bool(offered) and not problem and not self._is_reading
        self.words.setText("Reading the texts…" if self._is_reading else problem)
        self.add.setText(f"Add the texts of the {' or '.join(offered)}…")
        self.add.setVisible(is_offering)
        self.retry.setVisible(bool(problem))
        self.remove.setVisible(bool(self.texts.problems))
        self.setVisible(is_offering or bool(self.words.text()))

    def _add_file(self) -> None:
        loaded = self._workspace.loaded
        path = files.ask_file_to_open(self, "Texts by id", loaded.path if loaded else None)
        if path is not None:
            self._workspace.change({"texts": [*self._workspace.settings.texts, path]})

    def _remove_file(self) -> None:
        unusable_path, _problem = self.texts.problems[0]
        self._workspace.change({"texts": [path for path in self._workspace.settings.texts if path != unusable_path]})

    def _read_again(self) -> None:
        self._request = None
        self.texts_changed.emit()
