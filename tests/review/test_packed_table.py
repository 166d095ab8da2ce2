"""The columns of a large file, held compressed for browsing."""

from contextlib import closing

import pytest

from misslens.reading.engine import table as table_module
from misslens.reading.engine.database import Database
from misslens.reading.inputs import Inputs
from misslens.reading.sources import FileSource
from misslens.review.source_rows import fetch_texts
from misslens.settings.settings import Settings

ROWS = [(f"00{row}", str(row % 2), f"0.{row}0", "é'x" * (row % 3)) for row in range(3000)]


@pytest.mark.parametrize("obstacle", [None, "no disk", "footer"])
def test_a_packed_table_has_the_same_rows_under_the_same_name(tmp_path, monkeypatch, obstacle):
    monkeypatch.setattr(table_module, "SMALL_BYTES", 0)
    monkeypatch.setattr(table_module, "PACKED_BYTES", 0)
    if obstacle == "no disk":
        monkeypatch.setattr(Database, "packed_name", lambda _self, name: f"nowhere.{name}")
    lines = ["id,label,score,text", *map(",".join, ROWS), "end of export" if obstacle == "footer" else ""]
    path = tmp_path / "scores.csv"
    path.write_text("\n".join(lines), encoding="utf-8")

    with closing(Inputs(FileSource(path))) as inputs:
        table = inputs.scores(Settings())
        name = table.hold([0])
        table.hold_for_browsing()
        assert fetch_texts(table, [2999, 0, 1700]) == [ROWS[2999], ROWS[0], ROWS[1700]]
        assert table.database.rows(f"SELECT c0, c1, c2, coalesce(c3, '') FROM {name}") == ROWS
        if obstacle != "footer":
            homes = table.database.rows(f"SELECT database_name FROM duckdb_tables() WHERE table_name = '{name}'")
            assert homes == [("memory" if obstacle else "packed",)]
