import time

import pytest

from misslens.analysis.cache import folder, keys
from misslens.reading import file_states, loading
from tests.cli.conftest import data, run, user_folder

__all__ = ["data", "run", "user_folder"]

CLOCK_TICK_SECONDS = 0.02


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """The folder of an empty cache, which takes files of any size as soon as they are written."""
    home = tmp_path_factory.mktemp("user")
    monkeypatch.setattr(folder, "user_cache_path", lambda *_, **__: home / "cache")
    monkeypatch.setattr(folder, "user_config_path", lambda *_, **__: home / "config")
    monkeypatch.setattr(folder, "_BYTES_LEFT_FREE", 0)
    monkeypatch.setattr(keys, "LEAST_BYTES", 0)
    monkeypatch.setattr(keys, "code_identity", lambda: "this code")
    monkeypatch.setattr(file_states, "_SETTLING_NS", -(10**9))
    return home / "cache"


@pytest.fixture
def readings(monkeypatch):
    """A list that gains an item whenever the cases are read from their files."""
    read_cases = loading.read_cases
    calls = []

    def counting(inputs, settings):
        calls.append(settings)
        return read_cases(inputs, settings)

    monkeypatch.setattr(loading, "read_cases", counting)
    return calls


def let_the_clock_tick():
    time.sleep(CLOCK_TICK_SECONDS)
