"""The quick ways of sorting give what NumPy's plain ones do, also in several blocks and on two threads."""

import numpy as np
import pytest

import misslens
from misslens.core import arrays, parallel
from misslens.core.errors import Cancelled
from misslens.core.progress import Progress, report_progress
from misslens.evaluation.data.sorting import GroupCodes, select_by_group, sort_cases

SIZE = 600
EXTREMES = [-np.inf, -1e308, -5e-324, -0.0, 0.0, 5e-324, 1e308, np.inf]
SCORES = {
    "spread": lambda draw: draw.normal(size=SIZE),
    "single precision": lambda draw: draw.normal(size=SIZE).astype(np.float32),
    "tied": lambda draw: draw.integers(-2, 3, SIZE) / 2,
    "extreme": lambda draw: draw.choice(EXTREMES, SIZE),
    "apart in their last bits": lambda draw: draw.choice([-1, 1], SIZE) * (1 + draw.integers(5000, size=SIZE) * 2**-52),
}


def make_everything_large(monkeypatch):
    monkeypatch.setattr(arrays, "_BLOCK", 64)
    monkeypatch.setattr(parallel, "FEWEST_ROWS", 0)


@pytest.mark.parametrize("groups", [1, 7, 300])
@pytest.mark.parametrize("kind", SCORES)
def test_cases_are_sorted_by_group_and_then_by_score(monkeypatch, kind, groups):
    make_everything_large(monkeypatch)
    draw = np.random.default_rng(groups)
    scores = SCORES[kind](draw)
    members = draw.random(SIZE) < 0.8
    codes = draw.integers(groups, size=SIZE)

    cases, bounds = select_by_group(arrays.positions_up_to(SIZE), members, GroupCodes(codes, groups))
    ranked = sort_cases(scores, cases, bounds)

    assert sorted(cases) == np.flatnonzero(members).tolist()
    assert ranked.tolist() == scores[cases].tolist()
    assert list(zip(codes[cases], ranked, strict=True)) == sorted(zip(codes[members], scores[members], strict=True))
    assert np.diff(bounds).tolist() == np.bincount(codes[members], minlength=groups).tolist()


def test_running_totals_of_counts_do_not_overflow():
    counts = np.full(3, 2**31, np.uint32)
    assert arrays.totals_from(counts, np.array([0, 3])).tolist() == [3 * 2**31, 2**32, 2**31, 0]


def test_work_on_the_second_thread_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with progress.watching(), pytest.raises(Cancelled):
        parallel.both(int, report_progress, rows=parallel.FEWEST_ROWS)


@pytest.mark.parametrize("options", [{}, {"weight": "weight"}], ids=["counts", "weights"])
def test_blocks_and_threads_change_no_figure(tmp_path, monkeypatch, options):
    draw = np.random.default_rng(5)
    lines = ["label,score,weight,customer,shop,time"]
    for row in range(SIZE):
        cells = (draw.integers(2), draw.random(), 1 + row % 3, draw.integers(40), "abc"[row % 3])
        lines.append(",".join(map(str, cells)) + f",2025-03-{1 + row % 28:02}")
    path = tmp_path / "scores.csv"
    path.write_text("\n".join(lines))
    options = options | {"cluster": "customer", "slice": "shop", "time": "time", "period": "week", "choose": "f1"}

    expected = misslens.evaluate(path, **options).json
    make_everything_large(monkeypatch)
    assert misslens.evaluate(path, **options).json == expected
