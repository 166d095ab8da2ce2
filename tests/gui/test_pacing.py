import gc
import math
import sys
import threading
import weakref

import pytest
from PySide6.QtTest import QTest

from misslens.gui.state import pacing


class Cycle:
    """An object that refers to itself, so that only the garbage collector can free it."""

    def __init__(self):
        self.itself = self


def make_old_garbage():
    """Returns a weak reference to garbage in the oldest generation, which only a full collection frees."""
    cycle = Cycle()
    gc.collect(generation=1)
    return weakref.ref(cycle)


def allocations_for_a_full_collection():
    """Python waits until each generation has passed its threshold, and the old objects have grown by a quarter."""
    past_thresholds = math.prod(threshold + 2 for threshold in gc.get_threshold())
    return 2 * max(past_thresholds, len(gc.get_objects()))


@pytest.fixture(autouse=True)
def short_rest(monkeypatch):
    monkeypatch.setattr(pacing, "REST_MS", 1)


def test_old_garbage_waits_for_jobs_to_end_and_is_then_freed(analyst):
    workspace = analyst.workspace
    job_may_end = threading.Event()
    with pacing.paced(workspace):
        garbage = make_old_garbage()
        workspace.open(None)
        workspace.jobs.start("work", "", job_may_end.wait, lambda _: None)
        QTest.qWait(20)
        survived_during_job = garbage() is not None
        job_may_end.set()
        assert survived_during_job
        analyst.until(lambda: garbage() is None)


def test_much_allocation_leaves_the_full_collection_for_a_rest(analyst):
    allocations = allocations_for_a_full_collection()
    with pacing.paced(analyst.workspace):
        garbage = make_old_garbage()
        _allocated = [[] for _ in range(allocations)]
        assert garbage() is not None
        analyst.workspace.changed.emit()
        analyst.until(lambda: garbage() is None)


def test_the_host_program_gets_its_interpreter_back(analyst):
    gc_thresholds = gc.get_threshold()
    switch_interval = sys.getswitchinterval()
    with pacing.paced(analyst.workspace):
        assert gc.get_threshold() != gc_thresholds
        assert sys.getswitchinterval() != switch_interval
    assert gc.get_threshold() == gc_thresholds
    assert sys.getswitchinterval() == pytest.approx(switch_interval)
