"""Keeps a project's sorted cases, and the rows of its reviews, and hands them to the next opening."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from misslens.analysis.cache.flattening import Flattener, NotPlainData
from misslens.analysis.cache.keys import digest, entry_for
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.threshold_analysis import ThresholdAnalysis
from misslens.project.records import CaseKey
from misslens.reading.columns.labels import Labelling
from misslens.reading.earlier_reading import todays_names
from misslens.reading.engine.column_cache import Key
from misslens.reading.held_out_file import open_held_out_file
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.reading.loading import LoadedData, load_data
from misslens.reading.policies import PolicyReader
from misslens.reading.policy_loading import PolicyReaders
from misslens.review.index import ReviewIndex
from misslens.settings.settings import Settings
from misslens.settings.spec import Stage

_CASES = "cases"
_REVIEWED_ROWS = "reviewed rows"


class _Cases(NamedTuple):
    """What an entry holds of loaded data. The tables are opened again, and read only when they are needed."""

    analysis: ThresholdAnalysis
    labelling: Labelling
    held_out_labelling: Labelling | None
    columns: dict[Key, Any]
    """The converted columns that the analysis has anyway. Converting them again would take twice the memory."""
    notes: tuple[str, ...]


def keep(loaded: LoadedData | None, review_index: ReviewIndex | None) -> None:
    """Writes what the cache lacks of a project's data."""
    if loaded is not None and review_index is not None:
        _keep_cases(loaded, review_index.project.settings)
        _keep_reviewed_rows(review_index)


def _keep_cases(loaded: LoadedData, saved: Settings) -> None:
    """Not those that a command's options have taken away from the project's `saved` settings."""
    corrections = loaded.prepared.corrections
    if not loaded.serves(saved) or saved.corrected_labels != (corrections is not None):
        return
    entry = entry_for(_CASES, loaded.inputs, loaded.table, loaded.settings)
    log = loaded.prepared.read.log
    depends_on_other_runs = log is not None and log.of_other_times is not None
    if entry is None or depends_on_other_runs:
        return
    corrected_rows = None if corrections is None else sorted(corrections.by_row.items())
    edition = digest((loaded.settings.key(Stage.ANALYSIS), corrected_rows))
    with suppress(NotPlainData):
        entry.write(_cases_of(loaded)._asdict(), edition)


def _cases_of(loaded: LoadedData) -> _Cases:
    # A rule holds functions, and `load_data` applies it again in any case.
    analysis = replace(loaded.threshold_analysis, rule=None)
    flattener = Flattener()
    flattener.flatten(analysis)
    held_out_reader = loaded.policy_readers.held_out_file
    return _Cases(
        analysis=analysis,
        labelling=loaded.labelling,
        held_out_labelling=held_out_reader.labelling if held_out_reader else None,
        columns=loaded.table.cache.made_of(flattener.arrays),
        notes=loaded.table.notes,
    )


@visits_rows
def has_cases(inputs: Inputs, settings: Settings) -> bool:
    opened = inputs.open(settings)
    entry = entry_for(_CASES, inputs, opened.table, opened.settings)
    return entry is not None and entry.exists()


@visits_rows
def load_from_cache(inputs: Inputs, settings: Settings) -> LoadedData | None:
    """None if the files must be read. Its corrected labels may be any project's, until `open_reviews` has seen it."""
    opened = inputs.open(settings)
    recalled = _recall_cases(inputs, opened)
    if recalled is None:
        return None
    try:
        return load_data(inputs, opened.settings, recalled)
    except InputError:
        if recalled.prepared.corrections is None:
            raise
        # Those corrections may be what leaves a rule nothing to choose by.
        return None


def _recall_cases(inputs: Inputs, opened: OpenedTable) -> LoadedData | None:
    """The same cases, perhaps with another policy, slices or corrected labels."""
    settings = opened.settings
    entry = entry_for(_CASES, inputs, opened.table, settings)
    value = entry.read() if entry else None
    if value is None:
        return None
    cases = _Cases(**value)
    # An irregular file must be read again to give its notes.
    if cases.notes == opened.table.notes:
        for key, column in cases.columns.items():
            opened.table.cache.put(key, column)
    held_out_reader = None
    if cases.held_out_labelling is not None:
        held_out_file = open_held_out_file(inputs, settings)
        held_out_reader = PolicyReader(inputs, held_out_file, cases.held_out_labelling, is_held_out=True)
    readers = PolicyReaders(PolicyReader(inputs, opened, cases.labelling), held_out_reader)
    names = todays_names(opened.table, inputs.source.path)
    return LoadedData(inputs, opened, settings, cases.labelling, cases.analysis, names, readers)


def _keep_reviewed_rows(review_index: ReviewIndex) -> None:
    """They change at every sitting, so they have a small entry of their own."""
    loaded = review_index.loaded
    known_rows = review_index.keys.known_rows.copy()
    entry = entry_for(_REVIEWED_ROWS, loaded.inputs, loaded.table, loaded.settings)
    if entry is not None and known_rows:
        rows = [(key.scheme, key.text, None if case is None else case.row) for key, case in known_rows.items()]
        entry.write(rows, edition=digest(rows))


def recall_reviewed_rows(loaded: LoadedData) -> dict[CaseKey, CaseRef | None]:
    """Finding them again would take a pass over the ids."""
    entry = entry_for(_REVIEWED_ROWS, loaded.inputs, loaded.table, loaded.settings)
    rows = entry.read() if entry else None
    return {CaseKey(scheme, text): None if row is None else CaseRef.of_row(row) for scheme, text, row in rows or ()}
