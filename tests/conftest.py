import gc
import zlib
from collections import defaultdict
from types import SimpleNamespace

import duckdb
import pytest
from hypothesis import HealthCheck, settings

from misslens.reading.engine import database
from tests.postgres_server import running_postgres
from tests.reused_duckdb import ReusedDuckDB

_ONE_IN = 4
_BLANK_CHART = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>'

# The same examples on every run and machine, so that a failure can be repeated and a slow machine causes none.
settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps every test, and each process that it starts, out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def reused_duckdb(request):
    with pytest.MonkeyPatch.context() as patch:
        if not request.config.getoption("--thorough"):
            patch.setattr(database, "duckdb", SimpleNamespace(**vars(duckdb) | {"connect": ReusedDuckDB}))
        yield


@pytest.fixture
def fresh_duckdb(monkeypatch):
    """For a test that changes DuckDB's settings, forks, or looks at what closing leaves behind."""
    monkeypatch.setattr(database, "duckdb", duckdb)


@pytest.fixture
def blank_charts(monkeypatch):
    """Leaves a PDF's charts blank, since drawing is slow. Its value lists their titles."""
    titles = []

    def draw(chart, **_size):
        titles.append(chart.title)
        return _BLANK_CHART

    monkeypatch.setattr("misslens.reports.writers.pdf.drawn_charts.as_svg", draw)
    return titles


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="run every case of the grids, and a long random walk")


def pytest_collection_finish():
    """The modules and the thousands of collected tests live to the end, so no garbage collection need visit them."""
    gc.freeze()


def pytest_collection_modifyitems(config, items):
    """Keeps a fixed quarter of each grid, by a hash: every fourth case would always have the same options."""
    if config.getoption("--thorough"):
        return
    grids = defaultdict(list)
    for item in items:
        if item.get_closest_marker("grid"):
            grids[item.function].append(item)
    left_out = set()
    for cases in grids.values():
        kept = [case for case in cases if zlib.crc32(case.name.encode()) % _ONE_IN == 0]
        # The hash may pick no case of a small grid.
        left_out.update(set(cases).difference(kept or cases[:1]))
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]
