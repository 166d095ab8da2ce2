"""A project whose policy no longer fits its data can still be opened."""

import pytest

ROWS = """time,score,label,zone
2025-01-01 00:00,0.9,1,a
2025-01-01 01:00,0.8,0,a
2025-01-01 02:00,0.2,1,b
2025-01-01 03:00,0.1,0,a
"""
WITHOUT_ZONE = ROWS.replace("zone", "area")
WITH_A_GAP = ROWS.replace("2025-01-01 01:00", "")
WITHOUT_TIMES = "\n".join(line.partition(",")[2] for line in ROWS.splitlines())
CHANGES = {
    "current rule": ({"current": 0.5, "current_with": "also-flag=zone=b"}, WITHOUT_ZONE, ["Unpin"]),
    "undated row": ({"hold": "1h"}, WITH_A_GAP, ["Do without what needs times"]),
    "undated row under the current policy": ({"current": 0.5, "current_with": "hold=1h"}, WITH_A_GAP, ["Unpin"]),
    "no times": ({"hold": "1h"}, WITHOUT_TIMES, ["Do without it", "Do without it"]),
}


@pytest.mark.parametrize(
    ("policy", "new_rows", "answers"),
    [
        pytest.param({"also_flag": "zone=b"}, WITHOUT_ZONE, ["Switch the rule off"], id="rule"),
        *(pytest.param(*change, id=name, marks=pytest.mark.grid) for name, change in CHANGES.items()),
    ],
)
def test_the_import_step_offers_to_do_without_the_part(analyst, tmp_path, policy, new_rows, answers):
    path = tmp_path / "d.csv"
    path.write_text(ROWS)
    analyst.open(path, score="score", label="label", **policy)
    analyst.workspace.open(None)
    path.write_text(new_rows)

    analyst.open(path)
    for answer in answers:
        analyst.click(answer)
    analyst.click(analyst.dialog.ok)
    assert analyst.matrix == ("1", "1", "1", "1")
