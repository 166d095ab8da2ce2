"""An entry comes back as it went in, or not at all."""

import errno
import math
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pytest

import misslens
from misslens.analysis.cache import entries, folder, keys
from misslens.analysis.cache.entries import Entry
from misslens.analysis.cache.flattening import NotPlainData, Rebuilder
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import Times
from misslens.settings.threshold_value import FLAG_NOTHING

ENTRY = Entry("name", "key")
on_posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")


def test_values_keep_their_types_and_what_they_share(cache):
    instants = np.arange(5)[::-1]
    plain = [None, 2**70, "é\ud800\n", -math.inf, np.float32(0.1), date(2025, 1, 2), FLAG_NOTHING, {(1,): {CaseRef(3)}}]
    arrays = [np.zeros((0, 3)), np.eye(2, 3, dtype=bool).T, np.array(2.5), np.broadcast_to(1.0, 4)]
    ENTRY.write((Times(instants, instants, None), plain, arrays), "first")
    times, plain_read, arrays_read = ENTRY.read()
    assert times.wall is times.instant
    assert times.wall.tolist() == [4, 3, 2, 1, 0]
    assert repr(plain_read) == repr(plain)
    for array_read, array in zip(arrays_read, arrays, strict=True):
        np.testing.assert_array_equal(array_read, array, strict=True)


@pytest.mark.parametrize("value", [print, np.array([None]), ENTRY])
def test_what_is_not_plain_data_is_not_kept(cache, value):
    ENTRY.write([value], "first")
    assert ENTRY.read() is None


@pytest.mark.parametrize(
    "flat",
    [
        ["record", "pathlib:Path", {}],
        ["record", "misslens.core.errors:Sequence", {}],
        ["record", "misslens.reading.columns.numbers:Table", {}],
        ["array", 0, "O", [1]],
    ],
)
def test_only_records_and_numbers_are_rebuilt(flat):
    with pytest.raises(NotPlainData):
        Rebuilder([np.zeros(8, np.uint8)]).rebuild(flat)


def test_any_cut_or_changed_byte_makes_an_entry_absent(cache):
    ENTRY.write([np.arange(2), 0.5], "first")
    (path,) = cache.iterdir()
    whole = path.read_bytes()
    for place in range(len(whole)):
        changed = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in (whole[:place], changed):
            path.write_bytes(damaged)
            assert ENTRY.read() is None
            assert not path.exists()


def test_another_edition_replaces_an_entry_and_another_key_ends_it(cache):
    ENTRY.write("a", "first")
    ENTRY.write("b", "first")
    assert ENTRY.read() == "a"
    ENTRY.write("b", "second")
    assert ENTRY.read() == "b"
    assert ENTRY.exists()
    assert not Entry("name", "other").exists()
    assert Entry("name", "other").read() is None
    assert not list(cache.iterdir())


def test_the_entry_used_longest_ago_makes_room(cache, monkeypatch):
    monkeypatch.setattr(folder, "MOST_BYTES", 25_000)
    first, second, third = (Entry(name, "key") for name in "abc")
    for age, entry in ((1, first), (2, second)):
        entry.write(np.zeros(10_000, np.uint8), "")
        os.utime(cache / f"{entry.name}.entry", (age, age))
    first.read()
    third.write(np.zeros(10_000, np.uint8), "")
    ENTRY.write(np.zeros(25_000, np.uint8), "")
    assert sorted(path.stem for path in cache.iterdir()) == ["a", "c"]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failed_write_leaves_nothing(cache, monkeypatch, code):
    def fail(path, _pieces):
        path.write_bytes(b"half")
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(entries, "_write_pieces", fail)
    ENTRY.write("a", "first")
    assert not list(cache.iterdir())


def test_a_nearly_full_disk_is_left_alone(cache, monkeypatch):
    monkeypatch.setattr(folder, "_BYTES_LEFT_FREE", shutil.disk_usage(cache.parent).total)
    ENTRY.write("a", "first")
    assert ENTRY.read() is None


def test_writers_and_readers_at_once_see_only_whole_entries(cache):
    def write_and_read(number):
        ENTRY.write((number, np.full(10_000, number)), str(number))
        return ENTRY.read()

    with ThreadPoolExecutor(4) as pool:
        values = list(filter(None, pool.map(write_and_read, range(40))))
    assert values
    assert all((array == number).all() for number, array in values)


@on_posix
def test_only_the_user_can_read_it_and_an_open_folder_is_not_trusted(cache):
    ENTRY.write("a", "first")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache, *cache.iterdir())] == [0o700, 0o600]
    cache.chmod(0o777)
    assert ENTRY.read() is None
    Entry("other", "key").write("b", "first")
    assert folder.is_private()
    assert ENTRY.read() is None


def test_the_codes_identity_follows_its_source(tmp_path, monkeypatch):
    source = tmp_path / "__init__.py"
    monkeypatch.setattr(misslens, "__file__", str(source))
    identity = keys.code_identity.__wrapped__
    source.write_text("one")
    assert identity() is None
    monkeypatch.setattr(keys, "_IMPORTED_AT_NS", math.inf)
    before = identity()
    source.write_text("another")
    assert identity() not in (None, before)
