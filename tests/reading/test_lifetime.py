"""Files that change, threads that share a table, cancelling, and what is left behind."""

import gc
import gzip
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest

from misslens.core.errors import Cancelled, InputError
from misslens.core.progress import Progress
from misslens.reading.cases.datasets import read_dataset
from misslens.reading.engine import column_cache
from misslens.reading.engine.database import Database
from misslens.reading.engine.file_signatures import FileChanged
from misslens.reading.inputs import Inputs
from misslens.settings.settings import Settings
from tests.reading.files import CLEAN, SCORES, opened_table, read, rows_of, workbook

pytestmark = pytest.mark.usefixtures("fresh_duckdb")


@pytest.mark.parametrize(
    "text", [CLEAN, CLEAN.replace(",", ";").replace(".", ","), CLEAN.replace("A2", '"a, b, c, d\ne"')]
)
def test_the_quick_scan_holds_no_text(write, as_if_large, text):
    with closing(Inputs(write(text))) as inputs:
        opened = inputs.open(Settings())
        assert read_dataset(inputs, opened).dataset.score.tolist() == SCORES
        assert not any(opened.table.holds([column]) for column in opened.table.all_columns)


def append_a_row(path):
    path.write_text(CLEAN + "A5,1,0.1\n")


def delete(path):
    path.unlink()


@pytest.mark.parametrize("change", [append_a_row, delete])
def test_a_file_that_changes_between_passes_is_refused(write, as_if_large, change):
    path = write(CLEAN)
    with closing(Inputs(path)) as inputs:
        opened = inputs.open(Settings())
        read_dataset(inputs, opened)
        change(path)
        with pytest.raises(FileChanged, match=r"data\.csv was changed"):
            opened.table.hold([0])
        assert not opened.table.holds([0])


def test_a_table_held_whole_outlives_its_file(write):
    path = write(CLEAN)
    with opened_table(path) as table:
        path.unlink()
        assert rows_of(table)[0] == ("A1", "1", "0.9")
        assert table.first(2, "c2 = '0.4'") == (3, "0.4")


def test_held_columns_can_be_queried_while_more_are_read(write, as_if_large):
    width = 12
    header = ",".join(f"x{column}" for column in range(width))
    lines = [",".join([str(number)] * width) for number in range(100, 3000)]
    text = "\n".join([header, *lines]) + "\n"
    with opened_table(write(text)) as table, ThreadPoolExecutor(1) as pool:
        sql = f"SELECT c0 FROM {table.hold([0])} WHERE rowid = 2000"
        holding = pool.submit(lambda: [table.hold([column]) for column in table.all_columns])
        seen = set()
        while not holding.done():
            seen.update(table.database.rows(sql))
        holding.result()
        seen.update(table.database.rows(sql))
        assert seen == {("2100",)}


def test_changing_settings_does_not_pile_up_tables_or_copies(write):
    path = write(gzip.compress(CLEAN.encode("utf-16")))
    labels_path = write("id,label\nA1,1\n", "labels.csv")
    with closing(Inputs(path)) as inputs:
        first_opened = inputs.open(Settings())
        scratch_folder = inputs.database.scratch_file().parent
        table_counts = set()
        copy_counts = set()
        for number in range(6):
            inputs.open(Settings(sheet=str(number), labels=str(labels_path)))
            gc.collect()
            inputs.database.free_expired_leases()
            table_counts.add(len(inputs.database.rows("SHOW TABLES")))
            copy_counts.add(len(list(scratch_folder.iterdir())))
        assert len(table_counts) == 1
        assert len(copy_counts) == 1
        assert len(rows_of(first_opened.table)) == 4


def test_the_column_cache_forgets_what_is_least_used(monkeypatch):
    monkeypatch.setattr(column_cache, "MAX_BYTES", 8000)
    cache = column_cache.ColumnCache()
    for number in range(50):
        cache.get(("often",), lambda: np.zeros(100))
        cache.get((number,), lambda: np.zeros(100))
    assert len(cache) == 10
    assert ("often",) in cache
    assert (49,) in cache
    assert (0,) not in cache


def folder_contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


def test_twenty_files_leave_nothing_behind(write, tmp_path, monkeypatch):
    packed = gzip.compress(CLEAN.encode("utf-16"))
    paths = [write(packed, f"in/{number}.gz") for number in range(20)]
    contents_before = folder_contents(tmp_path / "in")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    read(paths[0])
    gc.collect()
    process = psutil.Process()
    threads_before = process.num_threads()
    open_files_before = len(process.open_files())

    for path in paths:
        assert read(path).scores == SCORES
    assert process.num_threads() <= threads_before
    assert len(process.open_files()) <= open_files_before
    assert list(scratch.iterdir()) == []
    assert folder_contents(tmp_path / "in") == contents_before


def test_duckdb_fetches_no_extensions():
    with closing(Database()) as database:
        sql = "SELECT current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')"
        assert database.rows(sql) == [(False, False)]


def test_running_out_of_memory_is_an_input_error():
    with closing(Database()) as database, pytest.raises(InputError, match="memory"):
        database.run("SET memory_limit = '2MB'")
        database.rows("SELECT list(range) FROM range(10000000)")


def test_cancelled_work_stops_and_can_be_done_again(write, tmp_path):
    workbook_path = workbook(tmp_path / "data.xlsx", Cases=[line.split(",") for line in CLEAN.split()])
    gzip_path = write(gzip.compress(CLEAN.encode()), "data.gz")
    for path in (write(CLEAN), gzip_path, workbook_path):
        progress = Progress()
        progress.cancel()
        with closing(Inputs(path)) as inputs:
            with pytest.raises(Cancelled), progress.watching():
                inputs.open(Settings())
            opened = inputs.open(Settings())
            assert len(rows_of(opened.table)) == 4


def test_a_cancel_just_before_a_query_is_not_lost():
    progress = Progress()
    threads_before = threading.active_count()
    with closing(Database()) as database, pytest.raises(Cancelled), progress.watching(), database.cursor() as cursor:
        progress.cancel()
        cursor.execute("SELECT sum(hash(range)) FROM range(3000000000)").fetchall()
    assert threading.active_count() == threads_before
