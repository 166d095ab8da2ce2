"""The report's real pages, beside the export step's questions."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.gui.dialogs.fields import name_controls
from misslens.gui.state.jobs import Jobs, Lane
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.controls import column, label, row
from misslens.gui.widgets.page_view import PageView, Zoom, unpack_page
from misslens.reports.writers.draft import ReportDraft
from misslens.reports.writers.pdf.matplotlib_setup import import_matplotlib
from misslens.settings.report_sections import SectionName

PAUSE_MS = 300


class PagesWanted(NamedTuple):
    """All that decides what the pages say."""

    draft: ReportDraft
    wording: Mapping[str, Any]
    with_cases: bool


class _Pages(NamedTuple):
    """What a job made."""

    pictures: list[bytes]
    unpacked: dict[int, QImage]
    """Those in sight. On a fine screen, unpacking one would hold up the typing."""
    place_to_show: float | None


class ExportPreview(QWidget):
    """Sets the pages in a job, a moment after the last change. The earlier ones stay until then."""

    sections_found = Signal(object)
    """Carries the names of the sections that the report can have."""

    def __init__(self, jobs: Jobs, get_wanted: Callable[[], PagesWanted], paper: QWidget) -> None:
        super().__init__()
        self._jobs = jobs
        self._get_wanted = get_wanted
        self._asked_for: tuple[PagesWanted, float] | None = None
        self._is_stopped = False
        self._section_to_show: SectionName | None = None

        self.view = PageView()
        self.view.show_message("Setting the pages…")
        self.view.scale_changed.connect(self.follow)
        self.state = label(tone="muted")
        self.zoom = Segments("Size of the pages", self.view.set_zoom)
        self.zoom.offer({zoom: zoom.value for zoom in Zoom}, self.view.zoom)
        self.setLayout(column(row(paper, self.state, None, self.zoom), (self.view, 1), spacing=6))

        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._start)

    @property
    def is_at_rest(self) -> bool:
        return not self._pause.isActive() and not self._jobs.is_running(Lane.REPORT_PAGES)

    def follow(self) -> None:
        """Something may have changed."""
        if not self._is_stopped:
            self._pause.start()

    def turn_to(self, section: SectionName) -> None:
        """Once the next pages are set."""
        self._section_to_show = section

    def stop(self) -> None:
        self._is_stopped = True
        self._pause.stop()
        self._jobs.drop(Lane.REPORT_PAGES)

    def _start(self) -> None:
        wanted = self._get_wanted()
        resolution = self.view.sharp_resolution
        if self._asked_for == (wanted, resolution):
            return
        is_same_draft = self._asked_for is not None and self._asked_for[0].draft is wanted.draft
        if is_same_draft and self._jobs.is_running(Lane.REPORT_PAGES):
            # The figures of a large file take seconds, and would begin anew at every pause in the typing.
            return
        self._asked_for = (wanted, resolution)
        if self.view.pages:
            self.state.setText("Updating…")
        offer = partial(self._offer_sections, wanted, resolution)
        self._jobs.start(Lane.REPORT_PAGES, "", partial(_find_sections, wanted), offer, self._show_failure)

    def _offer_sections(self, wanted: PagesWanted, resolution: float, names: list[SectionName]) -> None:
        """They are known well before the pages are set."""
        self.sections_found.emit(names)
        work = partial(_set_pages, wanted, resolution, self.view.numbers_in_sight, self._section_to_show)
        if self._get_wanted() == wanted:
            self._section_to_show = None
        self._jobs.start(Lane.REPORT_PAGES, "", work, partial(self._show, resolution), self._show_failure)

    def _show(self, resolution: float, pages: _Pages) -> None:
        self.view.show_pages(pages.pictures, resolution, pages.unpacked)
        self.state.setText(format_count(len(pages.pictures), "page"))
        if pages.place_to_show is not None:
            self.view.scroll_to(pages.place_to_show)
        self._catch_up()

    def _show_failure(self, error: InputError | None) -> None:
        self.view.show_message("The pages could not be set." if error is None else name_controls(str(error)))
        self.state.clear()
        self._catch_up()

    def _catch_up(self) -> None:
        """With any change that was made during the job."""
        if not self._pause.isActive():
            self._start()


def _find_sections(wanted: PagesWanted) -> list[SectionName]:
    from misslens.reports.content.sections.outline import possible_sections

    return possible_sections(wanted.draft.version(wanted.wording, with_cases=wanted.with_cases))


def _set_pages(wanted: PagesWanted, resolution: float, in_sight: list[int], section: SectionName | None) -> _Pages:
    # matplotlib and Typst are slow to import, and only a report needs them.
    import_matplotlib()
    from misslens.reports.writers.pdf.report import place_of_section, render_pages

    report = wanted.draft.version(wanted.wording, with_cases=wanted.with_cases)
    pictures = render_pages(report, resolution)
    unpacked = {number: unpack_page(picture) for number, picture in enumerate(pictures) if number in in_sight}
    return _Pages(pictures, unpacked, None if section is None else place_of_section(report, section))
