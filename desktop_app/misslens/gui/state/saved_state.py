"""Saves only what this window changed, since the project may have gained another window's changes."""

from contextlib import suppress

from misslens.analysis.analysis import Analysis
from misslens.core.errors import InputError


class SavedState:
    """The settings and the reviewer's place, as this window opened or last saved them."""

    def __init__(self, analysis: Analysis) -> None:
        self._settings = analysis.settings
        self._view = dict(analysis.project.view) if analysis.project else {}

    def lacks_settings_of(self, analysis: Analysis) -> bool:
        return analysis.settings != self._settings

    def save_changes(self, analysis: Analysis) -> None:
        project = analysis.project
        if project is None:
            return
        if self.lacks_settings_of(analysis):
            project.save_changes(before=self._settings, after=analysis.settings)
            self._settings = analysis.settings
        if project.view != self._view:
            # The place in the queue is not worth an interruption, and the next review will meet the same error.
            with suppress(InputError):
                project.save_view()
                self._view = dict(project.view)
