"""A short run of the simulation. It catches an interval that is far off; the long run measures those that are not."""

import pytest

from tests.uncertainty.coverage import CHECKS, measure
from tests.uncertainty.populations import Scene

RUNS = 25
HARD_SCENES = [Scene(30, "partly blind", "clusters"), Scene(30, "strong", "unequal weights")]


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize("scene", HARD_SCENES, ids=str)
@pytest.mark.grid
def test_no_interval_misses_more_than_a_few_times(scene, name):
    for figure, coverage in measure(name, RUNS, scene).items():
        misses = round(coverage.runs * (1 - coverage.held_or_marked))
        assert misses <= 5, figure
