"""A result lets go of the source's rows, which would double its memory, and reads them again when it needs them."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TypeVar

from misslens.api.second_files import FrameFiles
from misslens.reading.engine.database import DatabaseClosed
from misslens.reading.engine.file_signatures import FileSignatures
from misslens.reading.inputs import Inputs
from misslens.reading.warehouse.source import WarehouseSource
from misslens.reports.content.report_data import ReportData

T = TypeVar("T")


class SourceRows:
    """The means to give a report its rows back. It must be made while the report's data is still open."""

    def __init__(self, report: ReportData, frame_files: FrameFiles) -> None:
        self.report = report
        self._frame_files = frame_files
        """Held so that the copies of any second DataFrames last."""
        self._signatures: list[FileSignatures] = []
        loaded = report.analysis.loaded
        if loaded is not None:
            if isinstance(loaded.source, WarehouseSource):
                # Asked again, the engine might send other rows than those that the figures count.
                loaded.inputs.close_only_with(self)
            for path in loaded.files:
                self._signatures += loaded.inputs.signatures_of(path) or [FileSignatures([path])]

    def made(self, make: Callable[[ReportData], T]) -> T:
        """Reads the rows only if `make` turns out to need them, as it does to name a case."""
        try:
            return make(self.report)
        except DatabaseClosed:
            pass
        with self.reopened() as report:
            return make(report)

    @contextmanager
    def reopened(self) -> Iterator[ReportData]:
        """No figure is worked out again, and a file that has changed meanwhile is refused."""
        analysis = self.report.analysis
        loaded = analysis.loaded
        if loaded is None or isinstance(loaded.source, WarehouseSource):
            yield self.report
            return
        self._check_unchanged()
        with closing(Inputs(loaded.source)) as inputs:
            # The roles are all stated by now, so a fresh opening does not know which of them were guessed.
            opened = replace(inputs.open(loaded.settings), guessed=loaded.opened.guessed)
            loaded = replace(loaded, inputs=inputs, opened=opened)
            self._check_unchanged()
            yield replace(self.report, analysis=replace(analysis, loaded=loaded))

    def _check_unchanged(self) -> None:
        for signatures in self._signatures:
            signatures.check()
