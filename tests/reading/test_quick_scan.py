"""The quick scan of a large file gives what the usual readers give of the same file held whole."""

import random
from contextlib import closing

import pytest

from misslens.core.errors import InputError
from misslens.reading.cases.datasets import read_dataset
from misslens.reading.columns.categories import read_slices
from misslens.reading.engine import table
from misslens.reading.engine.passes import Passes
from misslens.reading.inputs import Inputs
from misslens.settings.settings import Settings

HEADER = "label,score,time,amount,source"
SETTINGS = Settings(label="label", score="score", time="time", cost_fn_column="amount", slice=("source",))
SAMPLED_ROWS = 60
ROWS = 80
TIME_LAYOUTS = ["2025-03-{:02} 10:00:07", "2025-03-{:02}T10:00:07.25", "2025-03-{:02}T10:00:07+02:00", "{:02} Mar 2025"]
LATE_LINES = [
    ",,,,",
    HEADER,
    ",,2025-03-01 10:00:07,5,web",
    "yes,0.5,,5,web",
    "1,50%,NA,$5,web",
    "1,0.5,,5, web",
    "1,0.5,,5,Web",
    "1,0.5,,5,",
    "1,0.5,,-5,phone",
    "1,0.5,2025-03-01 01:00:07 PM,5,web",
    "1,0.5,2025-02-30 10:00:07,5,web",
    "1,0.5,25-03-01 10:00:07.0,5,web",
    "1,0.5,2025-03-01 10:00+02,5,web",
    "1,0.5,2025-03-01T10:00:07,5,web",
    "1,0.5,infinity,5,web",
]


def lines_with(time_layout, sources):
    draw = random.Random(1)
    lines = [HEADER]
    for _ in range(ROWS):
        time = time_layout.format(draw.randint(1, 28))
        lines.append(f"{draw.randint(0, 1)},{draw.random():.4f},{time},{draw.randint(1, 99)}.5,{draw.choice(sources)}")
    return lines


def reading_of(path):
    """What was read, or why it was refused; and the names of the columns that were held."""
    with closing(Inputs(path)) as inputs:
        opened = inputs.open(SETTINGS)
        try:
            dataset = read_dataset(inputs, opened).dataset
        except InputError as error:
            return str(error), None
        slices = read_slices(opened.table, 4, None)
        held = [name for column, name in enumerate(opened.table.names) if opened.table.holds([column])]
    arrays = (dataset.label, dataset.score, dataset.times.instant, dataset.cost_fn, slices.codes)
    return ([array.astype(float).tobytes() for array in arrays], dataset.times.zone, slices.values), held


@pytest.fixture
def held_when_large(write, monkeypatch):
    """Checks that both ways of reading agree."""

    def read_both_ways(lines):
        path = write("\n".join(lines) + "\n")
        monkeypatch.setattr(table, "SAMPLE_ROWS", SAMPLED_ROWS)
        expected, _ = reading_of(path)
        monkeypatch.setattr(table, "SMALL_BYTES", 0)
        reading, held = reading_of(path)
        assert reading == expected
        return held

    return read_both_ways


@pytest.mark.parametrize("time_layout", TIME_LAYOUTS)
def test_only_times_that_need_their_text_are_held(held_when_large, time_layout):
    held = held_when_large(lines_with(time_layout, ["web", "it's", "", "007", "a\\b%"]))
    assert held == (["time"] if "Mar" in time_layout else [])


@pytest.mark.parametrize("sources", [[f"shop {number}" for number in range(50)], range(500)], ids=["rare", "banded"])
def test_a_column_of_many_values_is_held_in_the_same_pass(held_when_large, monkeypatch, sources):
    lines = lines_with(TIME_LAYOUTS[0], sources)
    replace_held = Passes._replace_held

    def replace_unless_large(held_table, columns):
        assert table.SMALL_BYTES, "a second pass"
        replace_held(held_table, columns)

    monkeypatch.setattr(Passes, "_replace_held", replace_unless_large)
    assert held_when_large(lines) == ["source"]


@pytest.mark.grid
@pytest.mark.parametrize("sources", [["web", "app"], range(500)], ids=["coded", "held"])
@pytest.mark.parametrize("line", LATE_LINES)
def test_an_oddity_below_the_first_rows_is_read_as_in_a_small_file(held_when_large, line, sources):
    lines = lines_with(TIME_LAYOUTS[0], sources)
    lines.insert(ROWS - 5, line)
    held_when_large(lines)


def test_a_late_value_costs_only_its_own_column(held_when_large):
    lines = lines_with(TIME_LAYOUTS[0], ["web", "app"])
    assert held_when_large([*lines, "1,0.5,,5,phone"]) == ["source"]
