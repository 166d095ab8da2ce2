"""What a folder's names say about its rows."""

from contextlib import closing

import pytest

from misslens.reading.formats.folders import names_mere_parts
from misslens.reading.inputs import Inputs
from misslens.review.identity.row_keys import RowKeys
from misslens.settings.settings import Settings
from tests.reading.files import SCORES, opened_table, read


def test_the_file_name_is_a_column_but_no_role(write, tmp_path):
    write("hit,score\nyes,0.9\n", "out/a.csv")
    write("hit,score\nno,0.2\n", "out/b.csv")
    result = read(tmp_path / "out")
    assert result.names == ("hit", "score", "file")
    assert [row[2] for row in result.rows] == ["a.csv", "b.csv"]
    with opened_table(tmp_path / "out") as table:
        assert table.file_column == 2
    with opened_table(tmp_path / "out/a.csv") as table:
        assert table.file_column is None


def test_the_file_column_gives_way_to_one_of_its_name(write, tmp_path):
    write("File,label,score\nx,1,0.9\ny,0,0.2\n", "out/day=1/a.csv")
    assert read(tmp_path / "out").names[3:] == ("day", "source file")
    assert read(tmp_path / "out").rows[0][4] == "day=1/a.csv"


def test_the_file_column_outlasts_the_forgiving_reader(write, tmp_path, as_if_large):
    write("label,score\n" + "1,0.9\n" * 30_000 + "# a remark\n0,0.2\n", "out/a.csv")
    assert read(tmp_path / "out").rows[-1] == ("0", "0.2", "a.csv")


@pytest.mark.parametrize("is_joined", [False, True])
def test_derived_columns_leave_the_keys_of_reviews_as_they_were(write, tmp_path, is_joined):
    write('n,label,score,p\n1,1,0.9,"[1, 2]"\n1,0,0.2,"[3, 4]"\n', "out/a.csv")
    write("n,truth\n1,1\n", "labels/a.csv")
    settings = Settings().changed(labels=str(tmp_path / "labels"), id=("n",)) if is_joined else Settings()
    with closing(Inputs(tmp_path / "out")) as inputs:
        table = inputs.open(settings).table
        assert table.names[table.file_column] == "file"
        scheme = RowKeys(table, ()).content_scheme
    joined_names = '"listed", "n", "p", "score", "truth"' if is_joined else '"n", "p", "score"'
    assert scheme == f'{{"row": ["label", {joined_names}]}}'


def test_names_that_only_number_parts():
    for name in ("part-00000-c000.csv", "day=1/part.0.parquet", "data_0.parquet", "000000_0", "test-00001-of-00004.pq"):
        assert names_mere_parts([name])
    for name in ("host0.csv", "partner1.csv", "ec2_cpu_utilization_24ae8d.csv", "2024-01-01.csv"):
        assert not names_mere_parts([name])


def test_partition_names_are_percent_encoded(write, tmp_path):
    values = ["Z%C3%BCrich", "a%2fb%20c+d", "100%25", "5%de"]
    for number, (value, score) in enumerate(zip(values, SCORES, strict=True)):
        write(f"label,score\n{number % 2},{score}\n", f"out/n={number}/home%20town={value}/part-0.csv")
    result = read(tmp_path / "out")
    assert result.names[3] == "home town"
    assert [row[3] for row in result.rows] == ["Zürich", "a/b c+d", "100%", "5%de"]
