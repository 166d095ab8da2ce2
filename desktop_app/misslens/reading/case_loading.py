"""Reads the main file and any held-out file, and ranks their cases under a bare threshold."""

from collections.abc import Mapping
from typing import NamedTuple

from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.prepared_data import PreparedData, prepare_data
from misslens.reading.cases.datasets import read_dataset
from misslens.reading.cases.label_arrival import with_held_out_immaturity
from misslens.reading.columns.labels import Labelling
from misslens.reading.earlier_reading import todays_names
from misslens.reading.engine import limits
from misslens.reading.held_out_file import open_held_out_file
from misslens.reading.inputs import Inputs, OpenedTable
from misslens.reading.joining.shared_labels import SplitFile, without_labels_of
from misslens.reading.policies import PolicyReader
from misslens.reading.policy_loading import PolicyReaders
from misslens.reading.table_opening import open_in_full
from misslens.settings.settings import Settings


class ReadCases(NamedTuple):
    """The result of the steps up to `Stage.CASES`."""

    opened: OpenedTable
    labelling: Labelling
    prepared: PreparedData
    todays_names: Mapping[str, str]
    policy_readers: PolicyReaders


@visits_rows
def read_cases(inputs: Inputs, settings: Settings) -> ReadCases:
    opened = open_in_full(inputs, settings)
    try:
        main = read_dataset(inputs, opened)
        validation, held_out, held_out_reader = _with_held_out_file(
            inputs, SplitFile(main.dataset, opened.joined), opened.settings
        )
        report_progress()
        prepared = prepare_data(validation, held_out, opened.settings)
        readers = PolicyReaders(PolicyReader(inputs, opened, main.labelling), held_out_reader)
        return ReadCases(opened, main.labelling, prepared, todays_names(opened.table, inputs.source.path), readers)
    except MemoryError:
        raise limits.out_of_memory(opened.table.name) from None


def _with_held_out_file(
    inputs: Inputs, main: SplitFile, settings: Settings
) -> tuple[Dataset, Dataset | None, PolicyReader | None]:
    if not settings.held_out:
        return main.dataset, None, None
    opened = open_held_out_file(inputs, settings)
    labelled = read_dataset(inputs, opened)
    held_out = SplitFile(labelled.dataset, opened.joined)
    reader = PolicyReader(inputs, opened, labelled.labelling, is_held_out=True)
    main = main._replace(dataset=with_held_out_immaturity(main.dataset, held_out.dataset))
    if settings.qrels:
        return main.dataset, held_out.dataset, reader
    return without_labels_of(held_out, main), without_labels_of(main, held_out), reader
