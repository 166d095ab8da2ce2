"""Where an analysis gets its rows: a file, a folder of part files, a DataFrame, or a table in an engine."""

import hashlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias, Union

from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.reading.engine.database import Database
from misslens.reading.engine.table import Table
from misslens.reading.formats.folders import part_files
from misslens.reading.formats.frames.arrow_tables import ArrowTable, arrow_as_frame
from misslens.reading.formats.frames.dataframes import frame_fingerprint, frame_table
from misslens.reading.formats.opening import open_table
from misslens.reading.project_homes import BesideFile, InUserFolder
from misslens.reading.search.trec import as_run, open_run
from misslens.reading.warehouse.databases import check_has_drivers
from misslens.reading.warehouse.source import WarehouseSource
from misslens.settings.settings import Settings
from misslens.typed_paths import typed_path

if TYPE_CHECKING:
    import pandas as pd

_HASH_CHUNK_BYTES = 1 << 22


class DataSource(Protocol):
    """The main data of an analysis."""

    @property
    def name(self) -> str:
        """What titles and reports call it."""

    @property
    def path(self) -> Path | None:
        """What a project stores to find the data again. None if a project cannot refer to it."""

    def open_table(self, database: Database, settings: Settings) -> Table: ...

    def fingerprint(self) -> str:
        """A SHA-256 digest of the content, in hexadecimal."""

    def project_home(self) -> BesideFile | InUserFolder:
        """Where the window keeps the settings and reviews of this data."""


@dataclass(frozen=True)
class FileSource:
    """A file, or a folder of part files."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @visits_rows
    def open_table(self, database: Database, settings: Settings) -> Table:
        if settings.qrels:
            return open_run(database, self.path, settings)
        return open_table(database, self.path, settings)

    @visits_rows
    def fingerprint(self) -> str:
        """A folder's is that of its parts, one after another."""
        digest = hashlib.sha256()
        for part_file in part_files(self.path):
            with part_file.open("rb") as stream:
                while chunk := stream.read(_HASH_CHUNK_BYTES):
                    report_progress()
                    digest.update(chunk)
        return digest.hexdigest()

    def project_home(self) -> BesideFile:
        return BesideFile(self.path)


@dataclass(frozen=True, eq=False)
class FrameSource:
    """A pandas DataFrame. Having no path, it is recognised by its content."""

    frame: "pd.DataFrame"
    may_be_rescored: bool = False
    """Whether its project also serves other frames of the same cases."""

    @property
    def name(self) -> str:
        return "DataFrame"

    @property
    def path(self) -> None:
        return None

    @visits_rows
    def open_table(self, database: Database, settings: Settings) -> Table:
        table = frame_table(database, self.frame)
        return as_run(table) if settings.qrels else table

    @visits_rows
    def fingerprint(self) -> str:
        return frame_fingerprint(self.frame)

    def project_home(self) -> InUserFolder:
        return InUserFolder.named_after("dataframe", self.fingerprint())


SourceLike: TypeAlias = Union[DataSource, "pd.DataFrame", ArrowTable, str, os.PathLike[str]]
"""What a caller may give as the data."""


def as_source(data: SourceLike) -> DataSource:
    """The only place that tells the kinds of data apart."""
    if isinstance(data, FileSource | FrameSource | WarehouseSource):
        return data
    if isinstance(data, str | os.PathLike):
        return FileSource(typed_path(data))
    if _is_ibis_table(data):
        from misslens.reading.warehouse.ibis_engine import ibis_source

        return ibis_source(data)
    if _is_spark_frame(data):
        check_has_drivers()
        from misslens.reading.warehouse.spark import SparkEngine

        return WarehouseSource(SparkEngine(data), "Spark DataFrame")
    frame = as_frame(data)
    if frame is None:
        raise InputError(
            f"The data must be a DataFrame, an Arrow table or a path, not a {type_name(data)}.", _remedy(data)
        )
    return FrameSource(frame)


def _is_ibis_table(data: object) -> bool:
    """Without importing Ibis. Such a table also offers Arrow's stream, which would fetch every row."""
    ibis = sys.modules.get("ibis")
    return ibis is not None and isinstance(data, ibis.Table)


def _is_spark_frame(data: object) -> bool:
    spark = sys.modules.get("pyspark.sql")
    return spark is not None and isinstance(data, spark.DataFrame)


def as_frame(data: object) -> "pd.DataFrame | None":
    """None unless it is a table. The frame is a lazy copy, so the caller's later changes do not show in it."""
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return data.copy(deep=False)
    is_one_column = hasattr(type(data), "to_frame") or hasattr(type(data), "chunks")
    if isinstance(data, ArrowTable) and not is_one_column:
        return arrow_as_frame(data)
    return None


def type_name(value: object) -> str:
    package = type(value).__module__.partition(".")[0]
    return f"{package}.{type(value).__name__}".removeprefix("builtins.")


def _remedy(data: object) -> str:
    if hasattr(data, "collect"):
        return "Collect it first."
    return "Give arrays by their roles, as in evaluate(label=y, score=p)."
