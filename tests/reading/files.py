"""Writing small synthetic files and reading them as the product does."""

from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pytest

from misslens.analysis.plan import with_options
from misslens.core.errors import InputError
from misslens.reading.cases.datasets import read_dataset
from misslens.reading.engine.database import Database
from misslens.reading.inputs import Inputs
from misslens.settings.settings import Settings

SAMPLES = Path(__file__).parent.parent / "files"
HEADER = "id,label,score\n"
BODY = "A1,1,0.9\nA2,0,0.2\nA3,1,0.4\nA4,0,0.7\n"
CLEAN = HEADER + BODY
LABELS = [1, 0, 1, 0]
SCORES = [0.9, 0.2, 0.4, 0.7]


@dataclass(frozen=True)
class ReadResult:
    """What reading hands on, with its columns as plain lists."""

    dataset: Any
    labelling: Any
    labels: list[int]
    scores: list[float | None]
    """A missing score is None."""
    names: tuple[str, ...]
    rows: list[tuple[str, ...]]
    encoding: str | None
    guessed: dict[str, str]
    joined: Any
    warnings: dict[str, str]
    """The text of each warning, by its code."""


def workbook(path, **sheets):
    """Writes a workbook. Each keyword names a sheet and gives its rows."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def parquet(path, query):
    """Writes the result of an SQL query as a Parquet file."""
    with closing(Database()) as database:
        database.run(f"COPY ({query}) TO '{path}' (FORMAT parquet)")
    return path


def rows_of(table):
    """Every row of the table, as trimmed text."""
    select_list = ", ".join(map(table.trimmed_sql, table.all_columns))
    return table.database.rows(f"SELECT {select_list} FROM {table.hold(table.all_columns)}")


@contextmanager
def opened_table(path, **options):
    with closing(Inputs(path)) as inputs:
        yield inputs.scores(Settings().changed(**options))


def read(source, **options):
    """Reads a file, a folder or a DataFrame with these settings."""
    with closing(Inputs(source)) as inputs:
        opened = inputs.open(with_options(Settings(), options))
        result = read_dataset(inputs, opened)
        dataset = result.dataset
        return ReadResult(
            dataset=dataset,
            labelling=result.labelling,
            labels=dataset.label.tolist(),
            scores=[None if np.isnan(score) else score for score in dataset.score.tolist()],
            names=opened.table.names,
            rows=rows_of(opened.table),
            encoding=opened.table.encoding,
            guessed=opened.guessed,
            joined=opened.joined,
            warnings={warning.code: warning.text for warning in dataset.warnings},
        )


def read_error(source, *phrases, kind=InputError, **options):
    """The error that reading raises, whose message must hold all these phrases."""
    with pytest.raises(kind) as caught:
        read(source, **options)
    for phrase in phrases:
        assert phrase in str(caught.value)
    return caught.value


def answers(question):
    """The settings that each of a question's choices stands for."""
    return [dict(change) for _, change in question.choices]
