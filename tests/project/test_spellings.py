"""A file is the same file under any spelling that its drive accepts."""

import os
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

import pytest

from misslens.core.errors import InputError
from misslens.project.places import find_project, save_to_writable_project
from misslens.project.stored_paths import real_path
from misslens.reports.writers.targets import check_targets
from misslens.settings.settings import Settings
from tests.project.scenes import write_csv

pytestmark = pytest.mark.skipif(os.name == "nt", reason="imitates a Mac's drive")


@pytest.fixture
def mac_drive(tmp_path, monkeypatch):
    """Within this folder, looking a file up or listing a folder ignores case and the form of accents."""

    def found(path):
        if isinstance(path, int) or not Path(path).is_relative_to(tmp_path):
            return path
        place = tmp_path
        for part in Path(path).relative_to(tmp_path).parts:
            names = {}
            with suppress(OSError):
                names = {normalize("NFC", name).lower(): name for name in list_folder(place)}
            place /= names.get(normalize("NFC", part).lower(), part)
        return place

    list_folder = os.listdir
    for name in ("stat", "lstat", "listdir", "scandir"):
        call = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, call=call, **options: call(found(path), **options))
    (tmp_path / "Março").mkdir()
    return tmp_path


def test_a_path_is_spelled_as_its_folders_list_it(mac_drive):
    data = write_csv(mac_drive / "Março/Scores.csv")
    assert real_path(mac_drive / normalize("NFD", "MARÇO/scores.CSV")) == data
    assert real_path(mac_drive / "março/New.csv") == mac_drive / "Março/New.csv"


def test_files_that_differ_only_in_case_stay_apart(tmp_path):
    paths = [write_csv(tmp_path / name) for name in ("a.csv", "A.CSV")]
    if paths[0].samefile(paths[1]):
        pytest.skip("this drive ignores case")
    assert [real_path(path) for path in paths] == paths


def test_another_spelling_of_the_data_finds_its_project(mac_drive):
    data = write_csv(mac_drive / "Março/Scores.csv")
    project = save_to_writable_project(mac_drive / "março/SCORES.csv", Settings(title="Mine"), None)
    assert project.path == data.with_suffix(".misslens")
    assert find_project(mac_drive / "MARÇO/scores.csv").settings.title == "Mine"


@pytest.mark.parametrize(("source", "target"), [("Março/Scores.csv", "março/scores.csv"), ("Março", "MARÇO/new.csv")])
def test_no_spelling_of_a_source_can_be_written_to(mac_drive, source, target):
    write_csv(mac_drive / "Março/Scores.csv")
    with pytest.raises(InputError, match="would change the data"):
        check_targets([mac_drive / source], [mac_drive / target])
